"""All held-out figures of one model, before and after decoding."""

from dataclasses import dataclass

import pandas as pd

from factmill.candidates.labels import without_pairs
from factmill.decoding.conflicts import violations
from factmill.metrics.answers import AnswerKey
from factmill.metrics.figures import calibration, ranking_figures, relation_figures, selection
from factmill.metrics.summary import Figures, Metrics, Unshared, Violations
from factmill.tables import FACT

BEST_BY_TEXT = 2000


@dataclass(frozen=True)
class Truth:
    """The tables that a model's scores are judged against."""

    pairs: pd.DataFrame
    labels: pd.DataFrame
    test_facts: pd.DataFrame
    relations: pd.DataFrame
    rules: pd.DataFrame
    kb: pd.DataFrame

    def key(self, split: str) -> AnswerKey:
        """The answers for the `test` or the `val` pairs."""
        facts = self.test_facts if split == "test" else of_split(self.labels, split)
        return AnswerKey.of(of_split(self.pairs, split), facts, self.relations)


def evaluate(
    scores: pd.DataFrame, decisions: pd.DataFrame, truth: Truth, threshold: float
) -> Metrics:
    """Judge `scores`, and the `decisions` that decoding made of their test pairs."""
    key, test = truth.key("test"), of_split(scores, "test").reset_index(drop=True)
    marked = mark_decided(test, decisions, key, threshold)
    before, after = _around_decoding(test, marked, key, truth)
    unshared = _without_shared_pairs(test, decisions, truth, threshold)
    by_text = marked.assign(score=test["text_probability"])
    return Metrics(
        test_pairs=len(key.pairs),
        test_facts=len(key.facts),
        threshold=threshold,
        before_decoding=before,
        after_decoding=after,
        text_average_precision=key.rank(by_text).area() if len(key.facts) else None,
        text_violations=_count(violations(_best_by_text(test), truth.rules)),
        validation_average_precision=validation_average_precision(scores, truth),
        calibration=calibration(marked["score"].to_numpy(), marked["hit"].to_numpy()),
        relations=relation_figures(marked, marked[marked["accepted"]], key),
        unseen_relations=_by_name(key.relations.loc[~key.relations["seen"], "total"]),
        shared_pairs=len(key.pairs) - unshared.test_pairs if unshared else 0,
        without_shared_pairs=unshared,
    )


def of_split(table: pd.DataFrame, split: str) -> pd.DataFrame:
    """The rows of one split. Supplied splits may share a pair, so a pair alone does not tell."""
    return table[table["split"] == split]


def mark_decided(
    test: pd.DataFrame, decisions: pd.DataFrame, key: AnswerKey, threshold: float
) -> pd.DataFrame:
    """Marked scores, with which are `over` the threshold, `accepted`, and still `ranked`."""
    marked = key.mark(test)
    accepted = key.among(marked, key.mark(decisions[decisions["accepted"]], "accepted"))
    over = marked["score"] >= threshold
    return marked.assign(over=over, accepted=accepted, ranked=accepted | ~over)


def validation_average_precision(scores: pd.DataFrame, truth: Truth) -> float | None:
    """AP on the validation pairs, the only figure that tuning may look at."""
    key = truth.key("val")
    return key.rank(key.mark(of_split(scores, "val"))).area() if len(key.facts) else None


def _around_decoding(
    test: pd.DataFrame, marked: pd.DataFrame, key: AnswerKey, truth: Truth
) -> tuple[Figures, Figures]:
    def figures(ranked: pd.DataFrame, selected: pd.DataFrame) -> Figures:
        return Figures(
            **dict(ranking_figures(ranked, key)),
            selected=selection(selected["hit"].to_numpy(), len(key.facts)),
            violations=_count(violations(test.loc[selected.index, FACT], truth.rules, truth.kb)),
        )

    return (
        figures(marked, marked[marked["over"]]),
        figures(marked[marked["ranked"]], marked[marked["accepted"]]),
    )


def _without_shared_pairs(
    test: pd.DataFrame, decisions: pd.DataFrame, truth: Truth, threshold: float
) -> Unshared | None:
    held_out = truth.pairs["split"] == "test"
    own = without_pairs(truth.pairs[held_out], truth.pairs[~held_out])
    if len(own) == held_out.sum():
        return None
    key = AnswerKey.of(own, truth.test_facts, truth.relations)
    marked = mark_decided(test, decisions, key, threshold)
    before, after = _around_decoding(test, marked, key, truth)
    return Unshared(
        test_pairs=len(own), test_facts=len(key.facts), before_decoding=before, after_decoding=after
    )


def _best_by_text(test: pd.DataFrame) -> pd.DataFrame:
    best = test.nlargest(BEST_BY_TEXT, "text_probability", keep="all")
    return best.sort_values(["text_probability", *FACT], ascending=False)[FACT].head(BEST_BY_TEXT)


def _count(found: pd.DataFrame) -> Violations:
    return Violations(
        total=found["count"].sum(),
        hard=found.loc[found["hard"], "count"].sum(),
        by_rule=_by_name(found.groupby("kind")["count"].sum()),
        by_relation=_by_name(found.groupby("relation")["count"].sum()),
    )


def _by_name(counts: pd.Series) -> dict[str, int]:
    return {str(name): count for name, count in counts.items()}
