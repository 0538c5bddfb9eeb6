"""Whatever happens to a file, its reader gives a result or the product's own error."""

import gzip
import io
import json
import tarfile
import zipfile

import fsspec
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from kedro.io import DatasetError

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.corpus import CorpusDataset
from factmill.datasets.inputs.graph import Graph
from factmill.datasets.inputs.kb import EntitiesDataset, RelationsDataset, TriplesDataset
from factmill.datasets.inputs.labelled import LabelledDataset
from factmill.datasets.inputs.reviews import ReviewsDataset
from factmill.pipelines.ingestion.nodes import read_kb

TABLE = pd.DataFrame(
    [["a", "r", "b,c", "accept"]] * 2, columns=["head", "relation", "tail", "verdict"]
)
ROW = {"text": "a b", "relation": "r", "h": {"id": 1, "pos": [0, 1]}, "t": {"pos": [2, 3]}}
TOKEN_ROW = ROW | {"token": ["a", "b", "c"], "h": {"name": "a", "pos": [0, 1], "type": "x"}}

INSERTIONS = st.sampled_from([b"", *(bytes([byte]) for byte in b'\t\n\r ",;|{}[]<>\\0-.\0\xff')])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), INSERTIONS), min_size=1, max_size=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 4) | st.floats(0, 3) | st.text("ab ", max_size=2),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.just("pos"), values),
    max_leaves=3,
)
quick = settings(
    max_examples=20, derandomize=True, deadline=None, database=None, phases=[Phase.generate]
)


def kb(url):
    read_kb(TriplesDataset(url).load(), Graph(), RelationsDataset(None).load())


def corpus(url):
    list(CorpusDataset(url).load())


def loading(dataset):
    return lambda url: dataset(url).load()


def archive(kind):
    content = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
            packed.writestr(zipfile.ZipInfo("a.txt"), "One.")
    else:
        with tarfile.open(fileobj=content, mode="w") as packed:
            entry = tarfile.TarInfo("a.txt")
            entry.size = 4
            packed.addfile(entry, io.BytesIO(b"One."))
    return content.getvalue()[:1024]


SAMPLES = {
    "kb.csv": (kb, TABLE.to_csv(index=False)),
    "kb.tsv": (kb, "a\tr\tb\nc\tr\td\n"),
    "query.csv": (kb, "a,aLabel,b,bLabel\n1,x,2,y\n"),
    "kb.tsv.gz": (kb, gzip.compress(b"a\tr\tb\n", mtime=0)),
    "kb.parquet": (kb, TABLE.to_parquet()),
    "kb.ttl": (kb, '@prefix : <urn:x:> .\n:a :r :b, "c"@en ; a :T .\n'),
    "kb.json": (kb, json.dumps({"nodes": [{"id": "a"}], "links": TABLE.to_dict("records")})),
    "apoc.jsonl": (kb, '{"type":"relationship","label":"R","start":{"id":1},"end":{"id":2}}\n'),
    "dump.json": (kb, '[\n{"id":"Q1","labels":{"en":{"value":"a"}},"claims":{"P1":[]}}\n]'),
    "kb.graphml": (kb, '<graphml><graph><edge source="a" target="b"/></graph></graphml>'),
    "entities.tsv": (loading(EntitiesDataset), "id\tname\ttypes\na\tAda\tx|y\n"),
    "reviews.csv": (loading(ReviewsDataset), TABLE.to_csv(index=False)),
    "docs.jsonl": (corpus, '{"id": 1, "text": "One."}\n{"text": "Two."}\n'),
    "docs.csv": (corpus, 'id,text\n1,"One.\nTwo."\n'),
    "page.md": (corpus, "# A\n<div><pre>b</pre></div>\n\n|a|\n|-|\n"),
    "docs.zip": (corpus, archive("zip")),
    "docs.tar": (corpus, archive("tar")),
    "train.jsonl": (loading(LabelledDataset), f"{json.dumps(ROW)}\n{json.dumps(TOKEN_ROW)}\n"),
    "train.tsv": (loading(LabelledDataset), "1\t2\ta\tb\tr\ta b ###END###\n" * 2),
    "train.txt": (loading(LabelledDataset), '1\t"<e1>a</e1> <e2>b</e2>"\nr(e2,e1)\nComment:\n'),
}


def read_as(name, content, read):
    fsspec.filesystem("memory").pipe(f"/damaged/{name}", content)
    try:
        read(f"memory://damaged/{name}")
    except (FactmillError, DatasetError) as error:
        if not isinstance(error.__cause__ or error, FactmillError):
            raise


@pytest.mark.parametrize("name", SAMPLES)
@quick
@given(edits=EDITS)
def test_damaged_files(name, edits):
    read, content = SAMPLES[name]
    content = content.encode() if isinstance(content, str) else content
    for place, removed, inserted in edits:
        at = int(place * len(content))
        content = content[:at] + inserted + content[at + removed :]
    read_as(name, content, read)


@settings(quick, max_examples=5 * quick.max_examples)
@given(st.sampled_from([ROW, TOKEN_ROW]), st.sampled_from([*TOKEN_ROW, "pos", "type"]), VALUES)
def test_any_value_in_a_labelled_row(row, key, value):
    changed = row | {"h": row["h"] | {key: value}} | {key: value}
    read_as("train.jsonl", json.dumps(changed).encode(), loading(LabelledDataset))
