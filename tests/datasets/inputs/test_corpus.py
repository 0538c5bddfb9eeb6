import gzip
import io
import os
import re
import shutil
import sys
import tarfile
import textwrap
import zipfile

import fsspec
import pandas as pd
import pytest

from factmill.core.errors import FactmillError
from factmill.corpus.sentences import split_document
from factmill.datasets.inputs import corpus
from factmill.datasets.inputs.corpus import CorpusDataset
from factmill.datasets.inputs.counts import counts_table
from factmill.pipelines.ingestion.nodes import count_inputs
from factmill.tables import REVIEWS
from factmill.tables.partitioned import PartitionedTable

MEGABYTE = 2**20
PDF = b"""%PDF-1.1
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 300 100] /Contents 4 0 R
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >> >> endobj
4 0 obj <</Length 70>> stream
BT /F 12 Tf 10 50 Td (Ada was born) Tj 0 -14 Td (in London.) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
"""


def read(path, **options):
    table = pd.concat(CorpusDataset(str(path), options).load())
    return dict(zip(table["document"], table["text"], strict=True))


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.mark.parametrize("packing", [None, "zip", "tar", "gztar", "xztar"])
def test_a_folder_and_its_archives_hold_the_same_documents(tmp_path, packing):
    files = {"b.TXT": "Zoé\r\nran.".encode("utf-16"), "a/c.txt.gz": gzip.compress(b"Two.")}
    path = write(tmp_path / "docs", files | {".git/HEAD": "ref", "a/logo.png": b"\x89"})
    if packing:
        path = shutil.make_archive(str(tmp_path / "docs"), packing, path)
    before = sorted(tmp_path.rglob("*"))
    documents = list(read(path).items())
    assert documents == [("a/c.txt.gz", "Two."), ("a/logo.png", ""), ("b.TXT", "Zoé\nran.")]
    assert sorted(tmp_path.rglob("*")) == before


def test_a_folder_may_hold_archives_links_and_pipes(tmp_path):
    elsewhere = write(tmp_path / "elsewhere", {"a.txt": "One."})
    shutil.make_archive(str(tmp_path / "docs/old"), "zip", elsewhere)
    (tmp_path / "docs/b.txt").symlink_to(elsewhere / "a.txt")
    os.mkfifo(tmp_path / "docs/pipe")
    assert read(tmp_path / "docs") == {"b.txt": "One.", "old.zip/a.txt": "One."}


def test_any_fsspec_url(tmp_path):
    url = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe(
        {f"{url}/x/a.txt": b"One.", f"{url}/b.jsonl": b'{"text": "2"}'}
    )
    assert read(url) == {"b.jsonl:1": "2", "x/a.txt": "One."}


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        (
            "a.html",
            "<title>Site</title><nav><pre>Home</pre></nav><h1>Ada</h1><script>x()</script><p>Ada "
            "<b>Love</b>lace &amp;\n\nco.<table><tr><td>Born<td>1815</table>",
            "Ada\n\nAda Lovelace & co.\n\nBorn 1815",
        ),
        (
            "a.md",
            "---\ntag: x\n---\n# Ada\n**Ada** left\n[London](l.html).\n\n```\ncode\n```\n- a\n- b",
            "Ada\n\nAda left London.\n\na\n\nb",
        ),
        ("a.pdf", PDF, "Ada was born\nin London."),
    ],
)
def test_markup_becomes_prose(tmp_path, name, content, text):
    assert read(write(tmp_path, {name: content}) / name) == {name: text}


def test_rows_are_documents_under_their_ids_or_lines(tmp_path):
    table = pd.DataFrame({"ID": ["007", None], "Body": ['One, "two".\n\nThree.', "Four."]})
    files = {
        "a.jsonl": table.to_json(orient="records", lines=True).encode("utf-16"),
        "a.json": table.to_json(orient="records", indent=2),
        "a.parquet": table.to_parquet(),
        "a.csv": table.to_csv(index=False),
        "a.tsv": table.to_csv(index=False, sep="\t"),
    }
    for name, line in zip(files, [2, 2, 2, 5, 5], strict=True):
        documents = read(write(tmp_path, files) / name)
        assert documents == {"007": table["Body"][0], f"{name}:{line}": "Four."}


def test_the_text_column_can_be_named(tmp_path):
    write(tmp_path, {"a.csv": "text,Story\nno,Yes; indeed.\n", "b.jsonl": '{"story": "Too."}'})
    assert list(read(tmp_path, text_column="story").values()) == ["Yes; indeed.", "Too."]


def test_a_record_without_text_is_skipped(tmp_path):
    write(tmp_path, {"a.jsonl": '{"id": 1}\n{"id": 2, "text": "Two."}'})
    assert read(tmp_path) == {"1": "", "2": "Two."}


def test_accents_are_composed(tmp_path):
    assert read(write(tmp_path, {"a.txt": "Zoe\u0301"})) == {"a.txt": "Zo\u00e9"}


def test_partitions_are_bounded_and_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "PARTITION_CHARACTERS", 1_000)
    sizes = {"f": 1, "e": 1, "d": 1, "c": 3_000, "b": 500, "a": 500}
    write(tmp_path, {f"{name}.txt": "x" * size for name, size in sizes.items()})
    parts = [list(part["document"]) for part in CorpusDataset(str(tmp_path)).load()]
    assert parts == [["a.txt", "b.txt"], ["c.txt"], ["d.txt", "e.txt"], ["f.txt"]]


def test_skipped_files_are_counted_and_named(tmp_path):
    skipped = {"b.pdf": "damaged", "c.docx": "?", "d.csv": "x,y\n1,2", "e.txt": " \n", "f": b"\0\1"}
    documents = CorpusDataset(str(write(tmp_path, {"a.txt": "One."} | skipped))).load()
    counts = count_inputs(
        PartitionedTable.of(*documents), counts_table([]), REVIEWS.empty_table().to_pandas()
    )
    assert list(counts["count"]) == [1, 5]
    assert counts["examples"][1] == ", ".join(skipped)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "a.txt: holds no text"),
        ("a.doc", "x", "a.doc: is not one of the document formats"),
        ("a.docx", "x", "a.docx: is not a readable Word file"),
        ("a.csv", "abstract,body\nOne.,Two.", "the text may be in 'body' or 'abstract'"),
        ("a.json", '[\n{"text": "a"},\n', "a.json, line 2: is not valid JSON: its list never"),
        ("a.pdf", "x", "a.pdf: is not a readable PDF"),
        ("a.zip", "x", "a.zip: cannot be read"),
        ("a.tar.gz", gzip.compress(b"x"), "a.tar.gz: cannot be read"),
        ("a.csv", "x,y\n1,2", "a.csv, line 1: has no 'text'"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": \n', "a.jsonl, line 3: is not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n"b"', "a.jsonl, line 2: is not a JSON object"),
        ("a.jsonl", '{"story": "a"}', "(?s)a.jsonl, line 1: has no 'text'.*text_column"),
        ("a.jsonl", '{"text": 5}', "a.jsonl, line 1: the 'text' is not a string"),
    ],
)
def test_a_bad_corpus_is_named_with_its_line_and_cause(tmp_path, name, content, message):
    with pytest.raises(FactmillError, match=message):
        read(write(tmp_path, {name: content}) / name)


@pytest.mark.parametrize("form", ["a.txt|{}", 'a.jsonl|{{"text": "{}"}}', "a.csv|text\n{}"])
def test_a_document_past_the_limit_is_refused(tmp_path, form):
    name, content = form.format("x" * (MEGABYTE + 1)).split("|")
    with pytest.raises(FactmillError, match=rf"{name}.*ingestion\.max_document_mb"):
        read(write(tmp_path, {name: content}), max_document_mb=1)


@pytest.mark.parametrize("packing", ["zip", "gztar"])
@pytest.mark.parametrize("name", ["{}.txt", "{}.txt.gz"])
def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, packing, name):
    content = gzip.compress(b"x" * MEGABYTE) if name.endswith("gz") else b"x" * MEGABYTE
    folder = write(tmp_path / "docs", {name.format(at): content for at in range(4)})
    archive = shutil.make_archive(str(folder), packing, folder)
    assert len(read(archive, max_expansion=5)) == 4
    with pytest.raises(FactmillError, match=r"ingestion\.max_expansion"):
        read(archive, max_expansion=3)


def test_paths_and_links_in_an_archive_lead_nowhere(tmp_path):
    write(tmp_path, {"private.txt": "Private.", "in/.keep": ""})
    with tarfile.open(tmp_path / "in/a.tar", "w") as archive:
        link, escape = tarfile.TarInfo("link.txt"), tarfile.TarInfo("../private.txt")
        link.type, link.linkname, escape.size = tarfile.SYMTYPE, str(tmp_path / "private.txt"), 4
        archive.addfile(link)
        archive.addfile(escape, io.BytesIO(b"One."))
    assert read(tmp_path / "in/a.tar") == {"../private.txt": "One."}
    assert (tmp_path / "private.txt").read_text() == "Private."


def test_a_damaged_member_names_its_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("b.txt", "Ada was born.")
    write(tmp_path, {"a.zip": (tmp_path / "a.zip").read_bytes().replace(b"Ada", b"Eve")})
    with pytest.raises(FactmillError, match=r"a\.zip/b\.txt: cannot be read"):
        read(tmp_path / "a.zip")


@pytest.mark.parametrize(("extra", "module"), [("pdf", "pypdfium2"), ("html", "selectolax.lexbor")])
def test_a_missing_library_stops_the_run_and_names_its_extra(tmp_path, monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(FactmillError, match=f"`{extra}` extra"):
        read(write(tmp_path, {"a.txt": "One.", f"b.{extra}": "Two."}))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"One.\r\n" + "Гоголь".encode("koi8-r"), "line 2: is not UTF-8.*encoding="),
        ("a.txt", "Zoé\n\n".encode() + b"\xa35", "line 3: has a byte that is not UTF-8"),
        ("a.html", "<p>Zoé ran.".encode("cp1252"), "line 1: is not UTF-8"),
        ("a.html", '<meta charset="utf-8">Zoé ran.'.encode("cp1252"), "line 1: is not UTF-8"),
        ("a.jsonl", '{"text": "a"}\n{"text": "Zoé"}'.encode("cp1252"), "line 2: is not UTF-8"),
    ],
)
def test_an_encoding_is_never_guessed_nor_its_file_skipped(tmp_path, name, content, message):
    with pytest.raises(FactmillError, match=f"{name}, {message}"):
        read(write(tmp_path, {name: content, "b.txt": "Sound."}))


def test_unicode_and_a_declared_charset_come_before_the_named_encoding(tmp_path):
    files = {
        "a.txt": "Гоголь".encode("koi8-r"),
        "b.txt": "Гоголь",
        "c.html": '<meta charset="windows-1251">Гоголь'.encode("cp1251"),
        "d.jsonl": '{"text": "Гоголь"}'.encode("koi8-r"),
    }
    assert list(read(write(tmp_path, files), encoding="koi8-r").values()) == ["Гоголь"] * 4


def test_a_page_that_declares_latin_1_keeps_its_curly_quotes(tmp_path):
    page = '<meta charset="ISO-8859-1">Zoé’s'.encode("cp1252")
    assert read(write(tmp_path, {"a.html": page})) == {"a.html": "Zoé’s"}


@pytest.mark.parametrize(
    "content",
    [
        '{"id": 1,\n"text": "a \\udc00 \\ud83d\\ude00 \\\\ud800"}',
        '[\n{"id": 1, "text": "a \\udc00 \\ud83d\\ude00 \\\\ud800"}\n]\n',
        '[{"id": 1,\n"text": "a \\udc00 \\ud83d\\ude00 \\\\ud800"}]',
    ],
)
def test_json_may_break_anywhere_and_hold_half_a_character(tmp_path, content):
    assert read(write(tmp_path, {"a.json": content})) == {"1": "a \ufffd 😀 \\ud800"}


def test_a_word_file_gives_its_text_as_it_stands(tmp_path):
    def run(text, tag="t"):
        return f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'

    body = (
        f"<w:p>{run('Mira O')}{run('ss lives in ')}<w:del>{run('Ulm', 'delText')}</w:del>"
        f"<w:ins>{run('Tarnwick')}</w:ins>{run('.')}</w:p>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('A &lt;b&gt; cell.')}</w:p></w:tc></w:tr></w:tbl>"
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    assert read(tmp_path) == {"a.docx": "Mira Oss lives in Tarnwick.\n\nA <b> cell."}


@pytest.mark.parametrize("width", [36, 44, 60])
def test_hyphens_in_a_pdf_cut_no_sentence(tmp_path, width):
    sentences = [
        "Mira Oss was the first extra-ordinary member of the Orlo-Pell Society in Tarnwick.",
        "After many long years of under-standing she moved to West Pellia with Jon Brel.",
        "There she founded the Velto Works and wrote an auto-biography for Brello Press.",
    ] * 2
    lines = textwrap.wrap(" ".join(sentences), width)
    assert any(line.endswith("-") for line in lines)
    lines = [re.sub(r"-(?=[a-z])", "", line) for line in lines]
    shown = " ".join(f"({line}) Tj 0 -14 Td" for line in lines).encode()
    pdf = re.sub(rb"10 50 Td .* ET", b"10 300 Td " + shown + b" ET", PDF).replace(
        b"300 100", b"600 400"
    )
    text = read(write(tmp_path, {"a.pdf": pdf}))["a.pdf"]
    assert [it.text for it in split_document(text, "en")] == [
        re.sub(r"-(?=[a-z])", "", it) for it in sentences
    ]
