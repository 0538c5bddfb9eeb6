"""The formats of documents. To add one, write its reader and name it in `FORMATS`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, islice
from typing import NamedTuple

import pandas as pd
from bs4.dammit import EncodingDetector

from factmill.core.errors import FactmillError, extra
from factmill.datasets.inputs.columns import Table, find_column, has_columns
from factmill.datasets.inputs.jsonlines import read_records
from factmill.datasets.inputs.source import MEGABYTE, File, UnreadableError
from factmill.datasets.inputs.spreadsheet import (
    TOP_ROWS,
    WORKBOOKS,
    headed,
    parquet_batches,
    read_tables,
)


class Document(NamedTuple):
    """A row of DOCUMENTS."""

    document: str
    text: str
    columns: str = ""


Reader = Callable[[File, str], Iterable[Document]]
"""The documents of a file, given the file's path inside the corpus."""

_NOT_PROSE = (
    "head, script, style, noscript, template, svg, nav, pre, sup.reference, "
    "a[href^='#footnote-'], a[href^='#endnote-']"
)
_BLOCKS = (
    "p, div, li, dt, dd, tr, h1, h2, h3, h4, h5, h6, blockquote, caption, figcaption, "
    "section, article, header, footer, aside, table, ul, ol, hr"
)
_BLOCK_END = "\N{PARAGRAPH SEPARATOR}"
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def _plain(file: File) -> str:
    return file.decode(_content(file))


def _html(file: File) -> str:
    content = _content(file)
    charset = EncodingDetector.find_declared_encoding(content, is_html=True)
    # The HTML standard reads Latin-1 as its superset, which has the curly quotes.
    return _prose(file, file.decode(content, "cp1252" if charset == "iso-8859-1" else charset))


def _word(file: File) -> str:
    with extra("word", file.name):
        import mammoth
    content = file.unzipped(_content(file))
    try:
        html = mammoth.convert_to_html(content, convert_image=lambda _: []).value
    except Exception as error:  # noqa: BLE001 - a damaged file fails anywhere in the library
        raise UnreadableError(f"{file.name}: is not a readable Word file: {error}") from None
    return _prose(file, html)


def _markdown(file: File) -> str:
    from markdown_it import MarkdownIt

    source = _FRONT_MATTER.sub("", _plain(file))
    return _prose(file, MarkdownIt().enable("table").render(source))


def _prose(file: File, html: str) -> str:
    """The text that a page shows, a paragraph for each block, without its menus and code."""
    with extra("html", file.name):
        from selectolax.lexbor import LexborHTMLParser
    page = LexborHTMLParser(html)
    # The innermost go first, as removing an element frees all that it holds.
    for element in reversed(page.css(_NOT_PROSE)):
        element.decompose()
    for selector, gap in ((_BLOCKS, _BLOCK_END), ("td, th, br", " ")):
        for element in page.css(selector):
            element.insert_before(gap)
            element.insert_after(gap)
    blocks = (" ".join(block.split()) for block in page.text().split(_BLOCK_END))
    return "\n\n".join(filter(None, blocks))


def _pdf(file: File) -> str:
    with extra("pdf", file.name):
        from pypdfium2 import PdfDocument, PdfiumError
    try:
        with PdfDocument(_content(file)) as pdf:
            pages = [page.get_textpage().get_text_range() for page in pdf]
    except PdfiumError as error:
        raise UnreadableError(f"{file.name}: is not a readable PDF: {error}") from None
    # PDFium puts U+FFFE in the place of a hyphen and its line end. Before a capital, the hyphen is
    # part of a name. The line end stays, since lines of one width are the sign of wrapped prose.
    text = "\n".join(pages).replace("\r\n", "\n")
    return re.sub("\ufffe(?=(.?))", lambda it: "-" * it[1].isupper() + "\N{SOFT HYPHEN}\n", text)


def _content(file: File) -> bytes:
    """The bytes of one document, if it is within the limit."""
    content = bytearray()
    with file.open() as stream:
        # In small pieces, as asking for the limit at once reserves that much for each tiny file.
        while piece := stream.read(2**16):
            content += piece
            if len(content) > file.options.max_document_mb * MEGABYTE:
                raise FactmillError(
                    f"{file.name}: is larger than {file.options.max_document_mb} MB. "
                    "Split it, or raise ingestion.max_document_mb."
                )
    return bytes(content)


def _single(read: Callable[[File], str], file: File, path: str) -> Iterator[Document]:
    yield Document(path, read(file))


def _json_rows(file: File, path: str) -> Iterator[Document]:
    records = read_records(file)
    top = list(islice(records, TOP_ROWS))
    if not top:
        return
    keys = list(dict.fromkeys(key for _, record in top for key in record))
    _, columns = _text_column(Table(file, keys, pd.DataFrame(), top[0][0]))
    wanted = file.options.text_column or "text"
    for line, record in chain(top, records):
        text_key, id_key = _keys(tuple(record), wanted)
        text, name = record.get(text_key or wanted) or "", record.get(id_key or "")
        if not isinstance(text, str):
            raise file.error(line, f"the {text_key!r} is not a string")
        name = f"{path}:{line}" if name in (None, "") else str(name)
        yield Document(name, _line_ends(text), columns)


@lru_cache(maxsize=64)
def _keys(keys: tuple[str, ...], text: str) -> list[str | None]:
    """The keys under which a record holds its text and its id."""
    places = find_column(keys, text), find_column(keys, "document")
    return [None if at is None else keys[at] for at in places]


def _table_rows(file: File, path: str) -> Iterator[Document]:
    is_header = has_columns([file.options.text_column or "text"])
    is_streamed = file.suffix == ".parquet"
    for table in parquet_batches(file) if is_streamed else headed(read_tables(file, is_header)):
        at, columns = _text_column(table)
        texts, names = table.cells[at], table.select([], ["document"])["document"]
        sheet = table.file.name.removeprefix(file.name)
        for line, name, text in zip(texts.index, names, texts, strict=True):
            if len(text) > file.options.max_document_mb * MEGABYTE:
                raise table.file.error(line, "is longer than ingestion.max_document_mb allows")
            yield Document(name or f"{path}{sheet}:{line}", _line_ends(text), columns)


def _text_column(table: Table) -> tuple[int, str]:
    """Where the texts are, and in words which columns are taken."""
    wanted = table.file.options.text_column or "text"
    if (at := table.column(wanted)) is None:
        raise table.lacks(f"has no {wanted!r}", "Name the documents' one in ingestion.text_column")
    ids = find_column(table.header, "document")
    named = "their lines" if ids is None else table.title(ids)
    return at, f"text from {table.title(at)}; ids from {named}"


def _line_ends(text: str) -> str:
    return text.replace("\r\n", "\n")


FORMATS: dict[str, Reader] = {
    **dict.fromkeys([".txt", ".text", ""], partial(_single, _plain)),
    **dict.fromkeys([".md", ".markdown"], partial(_single, _markdown)),
    **dict.fromkeys([".html", ".htm", ".xhtml"], partial(_single, _html)),
    ".docx": partial(_single, _word),
    ".pdf": partial(_single, _pdf),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], _json_rows),
    **dict.fromkeys([".csv", ".tsv", ".parquet", *WORKBOOKS], _table_rows),
}
