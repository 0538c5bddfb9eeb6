"""Rules from the counts of a KB."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from factmill.kb.incidence import Flags, Floats, Incidence
from factmill.kb.options import RuleOptions
from factmill.kb.rule_kinds import KINDS, PatternCounts, RuleKind

Z = 1.645
"""A bound this many standard errors out is right 95% of the time."""


def share_bounds(shown: Floats, cases: Floats) -> tuple[Floats, Floats]:
    """Wilson's lower and upper bound on a share. With no cases they are 0 and 1.

    >>> np.round(share_bounds(np.array([0, 0, 0]), np.array([0, 10, 1000]))[1], 3).tolist()
    [1.0, 0.213, 0.003]
    """
    spread = Z * np.sqrt(shown * (cases - shown) / np.maximum(cases, 1) + Z**2 / 4)
    centre, scale = shown + Z**2 / 2, cases + Z**2
    return (centre - spread) / scale, (centre + spread) / scale


def mine_rules(triples: pd.DataFrame, targets: Sequence[str], options: RuleOptions) -> pd.DataFrame:
    """The `RULES` of the `targets`. The KB's other relations serve as context and as inverses."""
    kb = Incidence(triples, targets)
    return pd.concat([_mine(name, kb, options) for name in KINDS], ignore_index=True)


def override_rules(mined: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """The `mined` rules, with each `given` one in place of the rule about the same thing."""
    if given.empty:
        return mined
    rules = pd.concat([given[mined.columns], mined], ignore_index=True)
    mutual = rules["kind"].isin([name for name, kind in KINDS.items() if kind.mutual])
    swap = mutual & (rules["other"] < rules["relation"])
    subject = rules[["kind"]].assign(
        first=rules["relation"].mask(swap, rules["other"]),
        second=rules["other"].mask(swap, rules["relation"]),
    )
    return rules[~subject.duplicated()].reset_index(drop=True)


def _mine(name: str, kb: Incidence, options: RuleOptions) -> pd.DataFrame:
    kind = KINDS[name]
    counts = kind.count(kb)
    if kind.ban:
        banned, hard = _bans(kind, counts, options)
        holds = banned == kind.ban.if_holds
        agreeing = np.where(banned, counts.cases - counts.shown, counts.shown)
        telling = banned | (counts.shown > 0)
    else:
        holds = share_bounds(counts.shown, counts.cases)[0] >= options.min_confidence
        hard, agreeing, telling = np.zeros_like(holds), counts.shown, holds
    cells = np.nonzero(_distinct(kind, telling))
    return pd.DataFrame(
        {
            "kind": name,
            "relation": kb.relations[cells[0]],
            "other": kb.relations[cells[1]] if kind.has_other else "",
            "holds": holds[cells],
            "hard": hard[cells],
            "support": agreeing[cells].astype(np.int64),
            "confidence": agreeing[cells] / np.maximum(counts.cases[cells], 1),
            "source": "mined",
        }
    )


def _bans(kind: RuleKind, counts: PatternCounts, options: RuleOptions) -> tuple[Flags, Flags]:
    """Where a pattern is forbidden, and where that is near certain."""
    if options.mode == "paper":
        in_paper = kind.ban is not None and not kind.ban.if_holds
        unseen = (counts.shown == 0) & in_paper
        return unseen, unseen
    exceptions = share_bounds(np.minimum(counts.shown + counts.doubt, counts.cases), counts.cases)[
        1
    ]
    hard = exceptions <= options.hard_exceptions
    return hard | (exceptions <= options.soft_exceptions), hard


def _distinct(kind: RuleKind, cells: Flags) -> Flags:
    """The `cells` without those that repeat another, or that say nothing of a relation itself."""
    if kind.mutual:
        return np.triu(cells, 1)
    if kind.has_other and not kind.ban:
        return cells & ~np.eye(len(cells), dtype=bool)
    return cells
