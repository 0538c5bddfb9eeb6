"""From scored candidates to a set of facts that agree with each other and with the KB."""

import logging

import numpy as np
import pandas as pd

from factmill.decoding.conflicts import Conflicts
from factmill.decoding.groups import Groups, with_constants
from factmill.decoding.options import DecodingOptions
from factmill.decoding.problem import Problem
from factmill.decoding.reasons import explain
from factmill.decoding.solver import solve
from factmill.decoding.values import compare_values, repeated_values
from factmill.kb.display import DisplayNames
from factmill.kb.incidence import Flags
from factmill.kb.rules import mirror_images
from factmill.tables import FACT
from factmill.tables.scores import best_chance

logger = logging.getLogger(__name__)

_AT_THRESHOLD = 1e-9
"""The gain of a candidate that is exactly at the threshold, so that it is accepted if it can be."""


def decode(
    scores: pd.DataFrame,
    kb: pd.DataFrame,
    rules: pd.DataFrame,
    reviews: pd.DataFrame,
    entities: pd.DataFrame,
    relation_names: pd.DataFrame,
    options: DecodingOptions,
) -> pd.DataFrame:
    """`DECISIONS` on the scored facts and accepted `reviews` that the `kb` lacks, best first."""
    approved = reviews.loc[reviews["verdict"] == "accept", FACT]
    scores = scores[FACT].assign(
        probability=best_chance(scores) if options.suggestions else scores["probability"],
        is_grounded=scores["stated"] | options.suggestions,
    )
    scored = pd.concat([approved.assign(probability=1.0, is_grounded=True), scores])
    scored = scored.sort_values("probability", ascending=False, kind="stable").drop_duplicates(FACT)
    candidates = scored[~_among(scored, kb)].reset_index(drop=True)
    # A value that agrees with the KB's is new only if it is finer.
    beside = compare_values(candidates, kb)
    candidates["refines"] = beside.groupby("row")["other_row"].first()
    candidates = candidates.drop(beside["row"][beside["finer"] <= 0]).reset_index(drop=True)

    refused = reviews.loc[reviews["verdict"] == "reject", FACT]
    # A KB fact that a review rejects is not new, but it rules nothing out and implies nothing.
    kb = kb[~_among(kb, refused)] if len(refused) else kb
    is_approved = _among(candidates, approved)
    is_refused = _among(candidates, refused) & ~is_approved
    ruled = pd.concat([rules["relation"], rules["other"]]).unique()
    constants = pd.concat(
        [
            candidates.loc[is_approved, FACT].assign(standing="accepted in review"),
            kb.loc[kb["relation"].isin(ruled), FACT].assign(standing="in the KB"),
        ]
    )
    names = DisplayNames.of(entities, relation_names)

    reason = pd.Series(f"Under the threshold of {options.threshold:g}", index=candidates.index)
    is_likely = candidates["probability"] >= options.threshold
    reason[is_likely] = np.where(candidates["is_grounded"][is_likely], "", "No passage states it")
    reason[is_refused] = "Rejected in review"
    reason.update(repeated_values(candidates[(reason == "") | is_approved]))
    reason[is_approved] = ""
    # The likeliest finer value stands in for the KB's, and so clashes with nothing.
    refined = candidates["refines"].where(reason == "")
    is_open = (reason == "") & ~is_approved & (refined.isna() | refined.duplicated())
    reason[is_open] = _contest(candidates[is_open], constants, rules, names, options).array
    implied = _among(candidates, mirror_images(kb, rules))
    return candidates[FACT].assign(implied=implied, accepted=reason == "", reason=reason)


def _contest(
    candidates: pd.DataFrame,
    constants: pd.DataFrame,
    rules: pd.DataFrame,
    names: DisplayNames,
    options: DecodingOptions,
) -> "pd.Series[str]":
    """Why each of the `candidates`, which come best first, is rejected; empty if it is not."""
    table = with_constants(candidates.assign(standing="accepted"), constants)
    groups, rows = Groups(table), np.arange(len(table))
    hard, soft = (Conflicts.of(groups, rules[rules["hard"] == level]) for level in (True, False))
    is_constant = rows >= len(candidates)
    gain = np.zeros(len(table))
    gain[~is_constant] = candidates["probability"] - options.threshold + _AT_THRESHOLD
    problem = Problem(rows, gain, np.minimum(gain, options.soft_penalty), hard, soft)
    answer = solve(problem.after(is_constant), options.time_limit)

    # A loser is shown its strongest rival: a constant if it has one, else the likeliest winner.
    winners = np.concatenate([np.sort(answer.accepted)[::-1], rows[is_constant]])
    losers = np.delete(rows, winners)
    by_hard, by_soft = (explain(table, losers, winners, layer, names) for layer in (hard, soft))
    by_soft = by_soft[~by_soft.index.isin(by_hard.index)] + ", with few exceptions"
    reason = pd.concat([by_hard, by_soft])
    if len(answer.unproven):
        logger.warning(
            "Decoding ran out of time on %d candidates. Its answer keeps the rules, but may not be "
            "the best one; decoding.time_limit is %g s.",
            len(answer.unproven),
            options.time_limit,
        )
        reason = reason.mask(reason.index.isin(answer.unproven), reason + " (the solver timed out)")
    return reason.reindex(rows[~is_constant], fill_value="")


def _among(facts: pd.DataFrame, others: pd.DataFrame) -> Flags:
    """Whether each of the `facts` is one of the `others`."""
    others = others.loc[others["relation"].isin(facts["relation"].unique()), FACT]
    return pd.concat([others, facts[FACT]]).duplicated().to_numpy()[len(others) :]
