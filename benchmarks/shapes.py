"""Inputs of awkward shapes. They are made up, so they measure time and memory, not accuracy."""

import json
import re
import tarfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import wiki_freebase

Inputs = dict[str, Path]


def ten_corpora(data: Path, folder: Path) -> Inputs:
    """The articles ten times, with other common words in each copy, so no sentence repeats."""
    inputs = wiki_freebase(data)
    with tarfile.open(inputs["corpus"]) as archive:
        files = ((member.name, archive.extractfile(member)) for member in archive)
        articles = {name: file.read().decode() for name, file in files if file}
    common = re.compile(r"(?<= )(?:of|in|and|to|a|is|was|by|with|for|as|on)(?= )")
    with (folder / "corpus.jsonl").open("w") as corpus:
        for copy in range(10):
            for name, text in articles.items():
                changed = common.sub(rf"\g<0>{'h' * copy}", text)
                print(json.dumps({"id": f"{copy}/{name}", "text": changed}), file=corpus)
    return inputs | {"corpus": folder / "corpus.jsonl"}


def _world(
    folder: Path,
    *,
    entities: int = 20_000,
    relations: int = 20,
    facts: int = 20_000,
    sentences: int = 40_000,
    files: int = 100,
    bend: Callable[[pd.DataFrame], pd.DataFrame] = lambda said: said,
) -> Inputs:
    """Random facts, and sentences of which half state one and half only name two entities."""
    random = np.random.default_rng(0)
    syllables = np.array([first + vowel for first in "bdfgklmnprstvz" for vowel in "aeiou"])
    digits = np.unravel_index(np.arange(entities), [len(syllables)] * 4)
    names = pd.Series(map("".join, syllables[np.stack(digits, axis=1)])).str.title()

    def draw(count: int, verbs: int) -> pd.DataFrame:
        heads, tails = (names.iloc[random.integers(entities, size=count)].array for _ in range(2))
        verb = pd.Series(random.integers(verbs, size=count)).astype(str)
        return pd.DataFrame({"head": heads, "relation": "verb" + verb, "tail": tails})

    kb = draw(facts, relations)
    stated = kb.head(sentences // 2)
    said = bend(pd.concat([stated, draw(sentences - len(stated), 1).assign(relation="met")]))
    days = np.arange(len(said)).astype(str)
    texts = "On day " + pd.Series(days, said.index) + ", " + said["head"] + " " + said["relation"]
    texts += " " + said["tail"] + " once more."
    (folder / "corpus").mkdir()
    for number, part in enumerate(np.array_split(texts.to_numpy(), files)):
        (folder / "corpus" / f"{number}.txt").write_text(" ".join(part))
    kb.to_csv(folder / "triples.tsv", sep="\t", index=False)
    return {"corpus": folder / "corpus", "triples": folder / "triples.tsv"}


def _one_pair(said: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([said, said.iloc[np.zeros(100_000, int)]])


def _one_entity(said: pd.DataFrame) -> pd.DataFrame:
    others = said.drop_duplicates("tail").assign(head=said["head"].iloc[0], relation="met")
    return pd.concat([said.head(5_000), others])


SHAPES: dict[str, Callable[[Path, Path], Inputs]] = {
    "ten-corpora": ten_corpora,
    "large-kb": lambda _, folder: _world(folder, entities=1_000_000, facts=5_000_000),
    "many-relations": lambda _, folder: _world(folder, relations=1_000),
    "huge-document": lambda _, folder: _world(folder, sentences=200_000, files=1),
    "tiny-files": lambda _, folder: _world(folder, sentences=200_000, files=200_000),
    "huge-bag": lambda _, folder: _world(folder, bend=_one_pair),
    "hub-entity": lambda _, folder: _world(folder, bend=_one_entity),
}
