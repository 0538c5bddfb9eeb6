"""Labelled pairs, and the samples of them that an epoch learns from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from factmill.candidates.splits import is_unseen, sample_pairs
from factmill.core.segments import Floats, Ints
from factmill.metrics.ranking import average_precision


@dataclass(frozen=True)
class TrainingData:
    """What is known of the B pairs, and which of them one model learns from."""

    heads: Ints
    tails: Ints
    labels: sparse.csr_array
    """[B, R] One for each fact."""
    train: Ints
    validation: Ints
    completeness: Floats
    """[B] How likely the KB is to have a fact that is stated of the pair."""
    closed: sparse.csr_array
    """[B, R] One where the head has the only tail that the relation allows."""

    @classmethod
    def of(
        cls,
        pairs: pd.DataFrame,
        labels: sparse.csr_array,
        closed: sparse.csr_array,
        fold: int,
        validation: int,
    ) -> Self:
        """The data of the model that never sees `fold`, with about so many `validation` pairs."""
        heads, tails = pd.factorize(pd.concat([pairs["head"], pairs["tail"]]))[0].reshape(2, -1)
        unseen = is_unseen(pairs, [fold])
        train = np.flatnonzero((pairs["split"] == "train") & ~unseen)
        checked = sample_pairs(pairs, unseen, validation)
        return cls(heads, tails, labels, train, checked, pairs["completeness"].to_numpy(), closed)

    def label_chances(self, pairs: Ints, frequency: float) -> Floats:
        """[pairs, R]: how likely each fact is to have a label if it is stated."""
        chances: Floats = np.maximum(
            frequency * self.completeness[pairs, None], self.closed[pairs].toarray()
        )
        return chances

    def unordered(self, pairs: Ints) -> Ints:
        """Numbers from zero for `pairs`, the same for both directions of one."""
        low, high = np.sort([self.heads[pairs], self.tails[pairs]], axis=0).astype(np.int64)
        numbers: Ints = pd.factorize(low << 32 | high)[0]
        return numbers

    def base_rates(self) -> Floats:
        """The share of the training pairs that have each relation, never zero."""
        rates: Floats = (self.labels[self.train].sum(axis=0) + 0.5) / (len(self.train) + 1)
        return rates

    def sample(self, units: Ints, na_share: float, random: np.random.Generator) -> Floats:
        """A weight for each training pair, which is zero for those that an epoch leaves out.

        Pairs of one unit come or go together. Units without a fact are sampled, and weigh more
        in return, so that the probabilities that are learnt stay those of all the pairs.
        """
        has_fact = np.bincount(units, self.labels[self.train].sum(axis=1)) > 0
        chance = np.where(has_fact, 1.0, na_share)
        weights: Floats = ((random.random(len(chance)) < chance) / chance)[units]
        return weights

    def average_precision(self, pairs: Ints, probabilities: Floats) -> float:
        """Of scores [pairs, R]; NaN where those pairs hold no fact."""
        hits = self.labels[pairs].toarray() > 0
        ranked = probabilities > 1e-4
        if not hits.any():
            return np.nan
        return average_precision(probabilities[ranked], hits[ranked], int(hits.sum()))
