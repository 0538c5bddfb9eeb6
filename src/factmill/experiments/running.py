"""Running a study: the searches with the first seed, then every model, seed by seed."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from factmill.core.errors import FactmillError
from factmill.core.parallel import parallel_map
from factmill.experiments.cells import Cells
from factmill.experiments.plan import Plan, Variant
from factmill.experiments.results import Outcome, Results, Trial
from factmill.experiments.study import ILP
from factmill.metrics.bootstrap import resample
from factmill.metrics.evaluation import (
    Truth,
    evaluate,
    mark_decided,
    of_split,
    validation_average_precision,
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Experiment:
    """A plan, with the data to carry it out on."""

    plan: Plan
    cells: Cells
    truth: Truth
    seeds: Sequence[int]
    resamples: int

    def run(self) -> Results:
        """Train what is not yet trained, and judge everything."""
        searched = [variant for variant in self.plan.variants if variant.searched]
        if searched and of_split(self.truth.labels, "val").empty:
            raise FactmillError("The validation pairs hold no fact, so a search cannot choose.")
        trials = parallel_map(self._try, searched)
        chosen = [self._choose(model, trials) for model in self.plan.study.models]
        judged = [
            rows for seed in self.seeds for rows in parallel_map(partial(self._judge, seed), chosen)
        ]
        return Results(self.plan.study, trials, [outcome for rows in judged for outcome in rows])

    def _try(self, variant: Variant) -> Trial:
        logger.info("%s, trying %s", variant.model, variant.searched)
        scores = self.cells.scores(variant.training, self.seeds[0])
        return Trial(variant, validation_average_precision(scores, self.truth) or 0.0)

    def _choose(self, model: str, trials: list[Trial]) -> Variant:
        if own := [trial for trial in trials if trial.variant.model == model]:
            return max(own, key=lambda trial: trial.validation_ap).variant
        return next(variant for variant in self.plan.variants if variant.model == model)

    def _judge(self, seed: int, variant: Variant) -> list[Outcome]:
        """A cell's row and, if the study asks for it, its row after ILP."""
        logger.info("%s, seed %d", variant.model, seed)
        decoding, key = self.plan.decoding, self.truth.key("test")
        scores = self.cells.scores(variant.training, seed)
        test = of_split(scores, "test")
        if self.plan.study.ilp:
            decisions = self.cells.decisions(variant.training, seed, decoding)
        else:
            decisions = test.assign(accepted=test["probability"] >= decoding.threshold)
        metrics = evaluate(scores, decisions, self.truth, decoding.threshold)
        marked = mark_decided(test, decisions, key, decoding.threshold)
        true_scores = key.facts.merge(marked, how="left")["score"].fillna(0).to_numpy()

        def outcome(decoded: bool) -> Outcome:
            ranked = marked[marked["ranked"]] if decoded else marked
            draws = resample(ranked, key, self.resamples, self.seeds[0])
            row = variant.model + ILP if decoded else variant.model
            return Outcome(row, variant, seed, decoded, metrics, draws, true_scores)

        return [outcome(False), outcome(True)] if self.plan.study.ilp else [outcome(False)]
