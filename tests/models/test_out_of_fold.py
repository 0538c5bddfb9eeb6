"""A pair is scored by a model that never learnt its label, and held-out pairs are no exception."""

import pandas as pd
import pytest

from factmill.pipelines import training
from factmill.pipelines.memory import compute
from factmill.tables import FACT, FLOOR, FOLDS, PAIR

PIPELINE = training.create_pipeline()


@pytest.fixture(scope="module")
def given(datasets_of, small_workdir):
    """The stage's inputs. With one epoch, a fold's labels cannot even choose the best one."""
    loaded = datasets_of(small_workdir, PIPELINE)
    return loaded | {"params:reader": loaded["params:reader"].model_copy(update={"epochs": 1})}


@pytest.fixture(scope="module")
def trained(given):
    return compute(PIPELINE, given, "scores")


def components(made):
    """Both components' scores, with each pair's fold."""
    scores = made["reader_scores"].concat().merge(made["prior_scores"].concat())
    return scores.assign(fold=made["pairs"]["fold"].to_numpy()[scores["pair"]])


@pytest.mark.parametrize("fold", range(FOLDS))
def test_a_folds_labels_reach_every_score_but_its_own(given, trained, fold):
    labels = given["labels"].merge(given["pairs"][[*PAIR, "fold"]])
    own = labels["fold"] == fold
    labels.loc[own, "relation"] = labels.loc[own, "relation"].to_numpy()[::-1]
    relabelled = compute(PIPELINE, given | {"labels": labels}, "reader_scores")
    before, after = components(trained), components(relabelled)
    pd.testing.assert_frame_equal(
        *(it[it["fold"] == fold].reset_index(drop=True) for it in (before, after)), check_exact=True
    )
    others = before[before["fold"] != fold].merge(after, on=["pair", "relation"])
    for signal in ("text", "prior"):
        assert (others[f"{signal}_x"] != others[f"{signal}_y"]).mean() > 0.9


def test_a_held_out_pair_gets_the_score_that_it_would_be_delivered_with(trained):
    networks = (
        "encoding",
        "graph_vocabulary",
        "readers",
        "priors",
        "combiner",
        "stated_calibration",
    )
    kept = PIPELINE.inputs() | {*networks, "encoded_text", "entity_features", "graph_features"}
    given = {name: trained[name] for name in kept if name in trained}
    given["pairs"] = given["pairs"].assign(split="train")
    delivered = compute(PIPELINE, given, "scores")["scores"]
    held_out = trained["scores"].query(f"split == 'test' and probability > {1.01 * FLOOR}")
    both = held_out.merge(delivered, on=FACT)
    assert len(both) == len(held_out) > 50
    assert both["probability_x"].tolist() == pytest.approx(both["probability_y"].tolist(), abs=1e-5)
