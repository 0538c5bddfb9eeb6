"""The whole job on worlds in other scripts, and on the least that it can learn from."""

import random
from itertools import product

import pandas as pd
import pytest

from factmill.tables import FACT

WORLDS = {
    "chinese": ("安 博 昌 德 恩 丰 广 华", "{}收购了{}。", "{}起诉了{}。", "记者走访了{}和{}。"),
    "cyrillic": ("ба во ги ду же зя ки лю", "{} купил {}.", "{} судит {}.", "Видны {} и {}."),
    "accented": ("bé çà dö ñu pï rø šá zł", "{} achète {}.", "{} gêne {}.", "Voilà {} et {}."),
}


def write_world(folder, script, relations):
    """Firms that buy, sue or only meet others. Returns the facts that the KB does not get."""
    syllables, *wordings = WORLDS[script]
    names = ["".join(it).title() for it in product(syllables.split(), repeat=3)]
    dice = random.Random(0)
    rows = [(*dice.sample(names, 2), dice.randrange(3)) for _ in range(900)]
    sentences = [wordings[kind].format(head, tail) for head, tail, kind in rows]
    (folder / "news.txt").write_text("\n".join(sentences), encoding="utf-8")
    facts = [(head, relations[kind], tail) for head, tail, kind in rows if kind < len(relations)]
    pd.DataFrame(facts[30:], columns=FACT).to_csv(folder / "kb.csv", index=False)
    pd.DataFrame({"id": names}).to_csv(folder / "firms.csv", index=False)
    return pd.DataFrame(facts[:30], columns=FACT)


@pytest.mark.parametrize(
    ("script", "relations"),
    [("chinese", ["收购", "起诉"]), ("cyrillic", ["купил", "судит"]), ("accented", ["achète"])],
)
def test_missing_facts_are_found_with_their_sentences(mill, small_job, tmp_path, script, relations):
    missing = write_world(tmp_path, script, relations)
    given = {"corpus": tmp_path / "news.txt", "triples": tmp_path / "kb.csv"}
    given |= {"entities": tmp_path / "firms.csv", "training.epochs": 8}
    code, said = mill(**small_job | given, workdir=tmp_path / "work")
    assert code == 0, said

    facts, evidence = (
        pd.read_parquet(tmp_path / "work" / "08_reporting" / f"{name}.parquet")
        for name in ("facts", "evidence")
    )
    assert len(facts.head(30).merge(missing)) >= 24
    for row in evidence.itertuples():
        assert row.sentence[row.head_start : row.head_end] == row.head
        assert row.sentence[row.tail_start : row.tail_end] == row.tail
