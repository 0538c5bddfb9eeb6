"""Why a candidate lost, in words."""

import numpy as np
import pandas as pd

from factmill.decoding.conflicts import NOBODY, Conflicts
from factmill.kb.display import DisplayNames
from factmill.kb.incidence import Integers
from factmill.kb.rule_kinds import KINDS


def explain(
    table: pd.DataFrame,
    losers: Integers,
    winners: Integers,
    conflicts: Conflicts,
    wording: DisplayNames,
) -> "pd.Series[str]":
    """By row, the last of the `winners` that each loser clashes with, and the rule between them.

    `table` holds the facts and their `standing`. A loser with no such clash is left out.
    """
    rank = np.full(len(table), NOBODY)
    rank[winners] = np.arange(len(winners))
    rivals = conflicts.rivals(rank)
    losers = losers[rivals.rank[losers] != NOBODY]
    won, which = np.unique(winners[rivals.rank[losers]], return_inverse=True)
    facts = ("“" + wording.spell(table.iloc[won]) + "” (" + table["standing"].iloc[won] + ")").array
    own, theirs = table["relation"].iloc[losers], table["relation"].array[won[which]]
    first = rivals.is_first[losers]
    cases = pd.MultiIndex.from_arrays(
        [rivals.kind[losers], own.where(first, theirs), own.mask(first, theirs)]
    )
    rule = _rule_words(cases.unique(), wording).reindex(cases).set_axis(losers)
    return "Conflicts with " + pd.Series(facts[which], index=losers) + ": " + rule


def _rule_words(cases: pd.Index, wording: DisplayNames) -> "pd.Series[str]":
    """Each (kind, relation, other) as its kind puts it."""
    bans = [kind.ban.words if kind.ban else "" for kind in KINDS.values()]
    labels = wording.labels[wording.labels != ""].to_dict()
    words = [
        bans[kind].format(
            relation=f"“{labels.get(one, one)}”", other=f"“{labels.get(other, other)}”"
        )
        for kind, one, other in cases
    ]
    return pd.Series(words, index=cases, dtype="str")
