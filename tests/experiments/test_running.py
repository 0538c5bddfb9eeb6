"""A study's figures, from planted scores in place of trained ones."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from factmill.core.errors import FactmillError
from factmill.experiments.curves import plot_curves
from factmill.experiments.markdown import write_up
from factmill.experiments.plan import Plan
from factmill.experiments.running import Experiment
from factmill.experiments.study import Study
from factmill.metrics.evaluation import Truth
from factmill.pipelines.experiments.nodes import plan_study
from factmill.tables import FACT, RULES

PAIRS = pd.DataFrame(
    {
        "head": [f"e{n % 590}" for n in range(600)],
        "tail": "t",
        "split": np.repeat(["val", "test"], 300),
    }
)
RELATIONS = pd.DataFrame({"relation": list("abc"), "label": list("ABC"), "sentences": 500})
CANDIDATES = PAIRS.merge(RELATIONS[["relation"]], how="cross")
TRUE = np.random.default_rng(99).random(len(CANDIDATES)) < 0.2
TEST = (CANDIDATES["split"] == "test").to_numpy()


def planted_scores(training, seed):
    """A model is as good as its `epochs` on validation pairs, and as its `patience` on test."""
    skill = np.where(TEST, training.patience, training.epochs) / 2
    values = 1 / (1 + np.exp(-np.random.default_rng(seed).normal(skill * TRUE - 1)))
    return CANDIDATES.assign(probability=values, text_probability=values)


def flawless_decisions(training, seed, decoding):
    scores = planted_scores(training, seed)
    return scores.assign(accepted=TRUE & (scores["probability"] >= decoding.threshold))[TEST]


def run(labels=CANDIDATES[TRUE & ~TEST], **study):
    plan = Plan.model_validate(plan_study(Study(**study), {"parameters": {}}, 50))
    facts, rules = CANDIDATES.loc[TRUE & TEST, FACT], RULES.empty_table().to_pandas()
    cells = SimpleNamespace(scores=planted_scores, decisions=flawless_decisions)
    return Experiment(
        plan, cells, Truth(PAIRS, labels, facts, RELATIONS, rules, facts[:0]), [0, 1], 100
    ).run()


def test_tables_give_mean_spread_and_each_gain_with_its_interval():
    models = {name: {"training": {"patience": skill}} for name, skill in [("weak", 1), ("a|b", 4)]}
    rows = {"weak": None, "a|b": "weak", "weak+ILP": "weak"}
    columns = ["average_precision", "hits_at_10_under_100"]
    table = {"title": "T", "rows": rows, "columns": columns, "gains": columns[:1]}
    results = run(models=models, ilp=True, tables=[table])
    page = "\n".join(write_up(results))

    def percent_ap(outcome):
        scores = planted_scores(outcome.variant.training, outcome.seed)["probability"]
        return 100 * average_precision_score(TRUE[TEST], scores[TEST])

    weak, strong = (list(map(percent_ap, results.of(row))) for row in models)
    gain = np.mean(strong) - np.mean(weak)
    shown = f"{np.mean(strong):.1f} ± {np.std(strong, ddof=1):.1f}"
    start = rf"| a\|b | {shown} | n/a | weak | **{gain:+.1f}** "
    low, high = map(float, re.search(re.escape(start) + r"\[(.+), (.+)\]", page).groups())
    assert gain - 10 < low < gain < high < gain + 10
    assert re.search(r"\| weak\+ILP \|.*\| weak \| \*\*\+", page)
    assert "Without the 10 test pairs that another split has too" in page
    assert plot_curves(results).startswith(b"\x89PNG")


def test_a_search_goes_by_validation_pairs_alone():
    results = run(models={"m": {"search": {"epochs": [1, 5, 2], "patience": [1, 5]}}})
    assert len(results.trials) == 6
    assert [o.variant.searched for o in results.outcomes] == [{"epochs": 5, "patience": 1}] * 2


def test_a_search_without_validation_facts_is_refused():
    with pytest.raises(FactmillError, match="validation pairs hold no fact"):
        run(labels=CANDIDATES[:0], models={"m": {"search": {"epochs": [1, 2]}}})
