"""The facts that the page lists, packed for its script."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from factmill.report.facts import labelled, numbered_evidence, verdicts_on
from factmill.tables import FACT
from factmill.tables.scores import best_chance

DEALT_AT_MOST = 1000
"""How many facts of the random order the page holds, wherever they rank."""

Packed = dict[str, dict[str, list[Any]]]


@dataclass(frozen=True)
class Listing:
    """The JSON inside the page; `unpack` in page/facts.js turns each table back into rows."""

    facts: Packed
    evidence: Packed
    reviews: Packed
    digest: str
    """Differs between lists of facts, so that the page can tell a reload from a rerun."""


def choose_facts(
    facts: pd.DataFrame, reviews: pd.DataFrame, dealing: pd.Index, limit: int
) -> pd.DataFrame:
    """The best `limit` facts, the reviewed ones, and the first to be dealt.

    `turn` counts the last from 1, and is 0 for the others. A sample of only the best facts would
    flatter the list, so the limit does not apply to it.
    """
    dealt = dealing[:DEALT_AT_MOST]
    best = best_chance(facts).nlargest(limit).index
    reviewed = facts.index[verdicts_on(facts, reviews) != ""]
    chosen = facts.loc[best.union(reviewed).union(dealt).sort_values()]
    turns = pd.Series(np.arange(1, len(dealt) + 1), index=dealt)
    return chosen.assign(turn=turns.reindex(chosen.index, fill_value=0))


def list_facts(
    facts: pd.DataFrame, evidence: pd.DataFrame, reviews: pd.DataFrame, labels: dict[str, str]
) -> Listing:
    """`facts` with their relations' labels and their sentences, and every earlier verdict."""
    return Listing(
        facts=_pack(
            facts.fillna({"kb_probability": 0}).assign(label=labelled(facts["relation"], labels))
        ),
        evidence=_pack(numbered_evidence(facts, evidence).drop(columns=[*FACT, "rank"])),
        reviews=_pack(reviews.assign(label=labelled(reviews["relation"], labels))),
        digest=str(pd.util.hash_pandas_object(facts).to_numpy().sum()),
    )


def _pack(table: pd.DataFrame) -> Packed:
    """Each column as its distinct values and a code a row, so that a sentence is stored once."""
    packed = {}
    for name, column in table.round(6).items():
        codes, values = pd.factorize(column)
        packed[str(name)] = {"values": values.tolist(), "codes": codes.tolist()}
    return packed
