import io
import os
import subprocess
import sys
import zlib

import pandas as pd
import pytest

from factmill.demo.world import generate


@pytest.fixture(scope="module")
def world():
    return generate(0)


def table(world, name):
    return pd.read_csv(io.BytesIO(world.files[name]), sep="\t", keep_default_na=False)


def test_the_seed_alone_decides_the_world(world):
    script = (
        "import zlib; from factmill.demo.world import generate;"
        "print(zlib.crc32(repr(generate(0).files).encode()))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    elsewhere = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert int(elsewhere) == zlib.crc32(repr(world.files).encode())
    assert generate(1).files != world.files


def test_missing_facts_are_in_the_text_and_their_pairs_are_not_in_the_kb(world):
    triples, names = table(world, "triples.tsv"), table(world, "entities.tsv").set_index("id")
    known = set(map(frozenset, triples[["head", "tail"]].to_numpy()))
    texts = {
        path.rpartition("/")[2]: text.decode()
        for path, text in world.files.items()
        if "register" not in path
    }
    assert len(world.missing) > 100
    for head, _, tail in world.missing.to_numpy():
        assert {head, tail} not in known
        stating = texts.get(f"{head}.txt", "") + texts["weddings.txt"]
        assert names["name"][tail] in stating.replace("\n", " ")


def test_the_kb_has_the_quirks_of_a_real_one(world):
    triples, entities = table(world, "triples.tsv"), table(world, "entities.tsv")
    assert entities["name"].duplicated().any()
    assert 0 < (entities["types"] == "").mean() < 0.3
    assert triples["relation"].value_counts().min() < 15
    assert triples.loc[triples["relation"] == "born_in", "head"].is_unique
    married = set(map(tuple, triples[triples["relation"] == "married_to"].to_numpy()))
    assert married == {fact[::-1] for fact in married}
