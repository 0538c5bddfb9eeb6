"""The combiner: its features against literal loops, and its probabilities on a planted truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit, logit

from factmill.candidates.splits import fold_of, is_unseen
from factmill.core.artifact import Artifact
from factmill.models import scoring
from factmill.models.calibration import SIGNALS, CombinerInputs, combine, fit_combiner
from factmill.models.combiner import LOGIT_SCALE
from factmill.models.stated import StatedCalibration
from factmill.tables.partitioned import PartitionedTable


def pairs_of(count):
    """Pairs that all have their reverse, but for the last."""
    ends = [(f"a{n // 2}", f"b{n // 2}")[:: 1 - 2 * (n % 2)] for n in range(count)]
    pairs = pd.DataFrame(ends, columns=["head", "tail"]).assign(
        split="train", sentences=2, is_known=True, is_withheld=False
    )
    return pairs.assign(fold=fold_of(pairs, 0))


def table_of(signals, is_candidate, kept):
    pair, relation = kept.nonzero()
    cells = {"model": 0, "pair": pair, "relation": relation, "is_candidate": is_candidate[kept]}
    return pd.DataFrame(cells | {name: values[kept] for name, values in signals.items()})


def test_the_stored_scores_hold_all_that_a_candidate_is_compared_with():
    random, pairs = np.random.default_rng(0), pairs_of(41)
    signals = {name: random.random((41, 9), np.float32).round(1) * 0.9 + 0.05 for name in SIGNALS}
    is_candidate = random.random((41, 9)) < 0.15
    inputs = CombinerInputs.of(pairs, [], list("abcdefghi"))
    batch = scoring.PairBatch(np.arange(41), inputs.mirrors, 0, is_held_out=False, is_known=True)
    kept = scoring._cells_to_keep(batch, is_candidate, (signals,))
    assert not kept.all()

    plain = []
    for pair, relation in zip(*is_candidate.nonzero(), strict=True):
        mirror = None if pair == 40 else pair ^ 1
        views = [
            [it[pair, relation] for it in signals.values()],
            [max(np.delete(it[pair], relation)) for it in signals.values()],
            [1e-5 if mirror is None else it[mirror, relation] for it in signals.values()],
            [1e-5 if mirror is None else max(it[mirror]) for it in signals.values()],
        ]
        plain.append([*logit(np.ravel(views)) / LOGIT_SCALE, np.log(2)])
    np.testing.assert_allclose(inputs(table_of(signals, is_candidate, kept)), plain, atol=1e-4)


@pytest.fixture(scope="module")
def world():
    """Facts that are drawn with known chances, and two components that are far too sure."""
    random, pairs = np.random.default_rng(0), pairs_of(12_000)
    logits = random.normal(-1.5, 1.5, (len(pairs), 2))
    labels = sparse.csr_array(random.random(logits.shape) < expit(logits), dtype=np.float32)
    signals = {"text": expit(2 * logits + 3), "prior": expit(logits + 1)}
    signals |= {name: random.random(logits.shape) for name in ("path", "support", "stated")}
    everything = np.ones(logits.shape, bool)
    scores = PartitionedTable.of(table_of(signals, everything, everything))
    return pairs, labels, scores, CombinerInputs.of(pairs, [], ["a", "b"]), expit(logits)


def error_of(world, combiner):
    pairs, _, scores, inputs, chances = world
    found = combine(scores, inputs, pairs, combiner, StatedCalibration(follows_kb=True)).concat()
    return np.abs(found["probability"] - chances[found["pair"], found["relation"]]).mean()


def test_the_combiner_recovers_the_chances_that_its_components_overstate(world):
    pairs, labels, scores, inputs, _ = world
    combiner, history = fit_combiner(
        scores, inputs, pairs, labels, is_unseen(pairs, [0, 1, 2]), len(pairs), seed=0
    )
    assert len(history) > 1
    assert error_of(world, combiner) < 0.03
    assert error_of(world, Artifact({}, {})) > 0.2


def test_held_out_labels_do_not_reach_the_combiner(world):
    pairs, labels, scores, inputs, _ = world
    pairs = pairs.assign(split=np.where(pairs.index < 11_000, "test", "train"))
    blanked = sparse.csr_array(labels * (pairs["split"] == "train").to_numpy()[:, None])
    fitted = (
        fit_combiner(scores, inputs, pairs, it, is_unseen(pairs, [0, 1, 2]), 10**6, 0)[0]
        for it in (labels, blanked)
    )
    np.testing.assert_equal(*(it.arrays for it in fitted))
