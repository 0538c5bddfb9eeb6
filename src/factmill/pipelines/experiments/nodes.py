"""The nodes of the `experiments` pipeline."""

from typing import Any

import pandas as pd

from factmill.config.options import Options, overlay
from factmill.config.presets import resolve
from factmill.core.artifact import CheckpointStore
from factmill.core.errors import FactmillError
from factmill.experiments.cells import Cells
from factmill.experiments.curves import plot_curves
from factmill.experiments.data import StudyData
from factmill.experiments.markdown import write_up
from factmill.experiments.options import ExperimentOptions
from factmill.experiments.plan import Plan, Variant
from factmill.experiments.running import Experiment
from factmill.experiments.study import Settings, Study
from factmill.experiments.style_shift import style_shift
from factmill.metrics.evaluation import Truth
from factmill.pipelines.rule_mining.nodes import find_rules


def plan_study(study: Study, record: dict[str, Any], word_size: int) -> dict[str, Any]:
    """Every model's settings: its preset's, then the user's, then its own; as a `Plan`'s JSON."""
    given = record["parameters"]
    shared = _resolve("The study", study.model_dump(include={"rule_mining", "decoding"}), given)
    variants = []
    for name, model in study.models.items():
        for searched in model.trials():
            own = {"preset": model.preset, "training": model.training | searched}
            training = _resolve(f"Model {name!r}", given, own).training
            if training.word_size != word_size:
                raise FactmillError(f"Model {name!r}: a study's models share one `word_size`.")
            variants.append(Variant(model=name, searched=searched, training=training))
    plan = Plan(
        study=study, variants=variants, rule_mining=shared.rule_mining, decoding=shared.decoding
    )
    return plan.model_dump(mode="json")


def find_study_rules(
    planned: dict[str, Any],
    triples: pd.DataFrame,
    relations: pd.DataFrame,
    relation_names: pd.DataFrame,
    given: pd.DataFrame,
) -> pd.DataFrame:
    """The rules, mined as the study says."""
    options = Plan.model_validate(planned).rule_mining
    return find_rules(triples, relations, relation_names, given, options)


def run_study(
    planned: dict[str, Any],
    inputs: StudyData,
    test_facts: pd.DataFrame,
    finished: CheckpointStore,
    checkpoints: CheckpointStore,
    options: ExperimentOptions,
    seed: int,
) -> tuple[str, bytes, pd.DataFrame]:
    """The study's tables as Markdown, its curves as a PNG, and a line for each cell."""
    plan = Plan.model_validate(planned)
    no_kb = inputs.known_triples.iloc[:0]
    truth = Truth(inputs.pairs, inputs.labels, test_facts, inputs.relations, inputs.rules, no_kb)
    cells, seeds = Cells.of(inputs, finished, checkpoints), range(seed, seed + options.seeds)
    results = Experiment(plan, cells, truth, seeds, options.resamples).run()
    blocks = list(write_up(results))
    if plan.study.style_shift:
        blocks.append(style_shift(plan.study.style_shift, results, truth.key("test"), inputs))
    return "\n\n".join(blocks) + "\n", plot_curves(results), results.cells()


def _resolve(owner: str, under: Settings, over: Settings) -> Options:
    try:
        return resolve(overlay(under, over))
    except FactmillError as error:
        raise FactmillError(f"{owner}: {error}") from None
