"""Learning and calibration where a stated fact has its label only some of the time."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from factmill.models.reader.task import unlabelled_loss
from factmill.models.stated import StatedCalibration


@given(st.floats(-15, 15), st.sampled_from([0.0, 1.0]), st.sampled_from([0.0, 0.3, 1.0]))
def test_the_loss_is_that_of_a_label_that_may_be_missing(value, label, chance):
    logits, labels, chances = torch.tensor([[value], [label], [chance]], dtype=torch.float64)
    loss = unlabelled_loss(logits.requires_grad_(), labels, chances)
    p = 1 / (1 + math.exp(-value))
    assert loss.item() == pytest.approx(-math.log(p if label else 1 - chance * p), abs=1e-6)
    loss.backward()
    assert logits.grad.isfinite().all()


@pytest.mark.parametrize("frequency", [0.2, 0.9])
def test_the_chance_of_being_stated_is_found_whatever_share_the_kb_has(frequency):
    random = np.random.default_rng(0)
    support, completeness = expit(random.normal(0, 4, 20_000)), random.choice([0.1, 1], 20_000)
    stated = expit(0.8 * logit(support) - 0.5)
    hits = random.random(len(support)) < frequency * completeness * stated
    fitted = StatedCalibration.fit(support, completeness, hits)
    assert fitted.label_frequency == pytest.approx(frequency, abs=0.04)
    assert abs(fitted(support) - stated).max() < 0.07
