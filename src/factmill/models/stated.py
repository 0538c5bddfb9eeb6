"""From a passage's support to the chance that the documents state a fact."""

from typing import Self

import numpy as np
from scipy.special import expit, logit

from factmill.core.section import Section
from factmill.core.segments import Floats

LEAST_SUPPORT = 5e-3
_SURE = 1e-5
_EXPECTED = np.array([1.0, 0.0, 2.0])
_SPREAD = np.array([0.5, 1.0, 1.0])
"""What the slope, the shift and the logit of the label frequency are taken to be without data."""


class StatedCalibration(Section):
    """Platt's scaling, fitted to labels that stated facts have only some of the time."""

    slope: float = 1
    shift: float = 0
    label_frequency: float = 1
    """The share of the stated facts that the KB has, in the documents that it covers best."""
    follows_kb: bool = False
    """Whether the labels are taken for the whole truth, so that `kb_probability` is the answer."""

    @classmethod
    def fit(cls, support: Floats, completeness: Floats, hits: Floats) -> Self:
        """The likeliest one, if a fact has a label by frequency * completeness * probability.

        The frequency is where the share of `hits` levels off as `support` grows (Elkan and Noto).
        """
        from scipy.optimize import minimize

        used = (support >= LEAST_SUPPORT) & (completeness > 0)
        logits, completeness, hits = _logits(support[used]), completeness[used], hits[used]

        def surprise(weights: Floats) -> float:
            chances = expit(weights[2]) * completeness * expit(weights[0] * logits + weights[1])
            likelihood = np.log(np.where(hits > 0, chances, 1 - chances) + 1e-12).sum()
            return float((((weights - _EXPECTED) / _SPREAD) ** 2).sum() / 2 - likelihood)

        slope, shift, frequency = minimize(
            surprise, _EXPECTED, bounds=[(0.1, None), *[(None, None)] * 2]
        ).x
        return cls(slope=slope, shift=shift, label_frequency=expit(frequency))

    def __call__(self, support: Floats) -> Floats:
        """The chance that facts with this `support` are stated."""
        return np.asarray(expit(self.slope * _logits(support) + self.shift), np.float32)


def _logits(support: Floats) -> Floats:
    return np.asarray(logit(support.astype(float).clip(_SURE, 1 - _SURE)))
