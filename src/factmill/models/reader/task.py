"""What a reader learns from in an epoch, and its losses."""

from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from factmill.core.segments import Floats, Ints, owners, places, ranges
from factmill.features.pairs import EncodedPairs
from factmill.kb.rules import RuleSets
from factmill.models.config import ReaderConfig
from factmill.models.reader.batch import Batch
from factmill.models.reader.constraints import CONSTRAINTS
from factmill.models.reader.heads import RowLogits, selective_attention, sum_by_bag
from factmill.models.reader.network import Reader
from factmill.models.reader.reading import read
from factmill.models.tensors import DEVICE, tensor
from factmill.models.trainer import in_batches
from factmill.models.training_data import TrainingData

GROUP_SIZE = 4
"""Pairs that share an entity come in runs of this many, so that a batch stays varied."""


def unlabelled_loss(logits: Tensor, labels: Tensor, chances: Tensor) -> Tensor:
    """The cross-entropy where a stated fact has its label only with some chance c (Elkan and Noto).

    That is -log p for a label, and -log(1 - c p) without one.
    """
    excused = functional.softplus(logits + (-chances).log1p())
    return functional.softplus(logits) - torch.where(labels > 0, logits, excused)


class ReaderTask:
    """Distant supervision for a reader: bags, their labels and the rules."""

    def __init__(
        self, network: Reader, encoded: EncodedPairs, data: TrainingData, rules: RuleSets
    ) -> None:
        self.network, self.encoded, self.data = network, encoded, data
        self.options = options = network.options
        self.constraint = None
        if options.constraint != "none":
            self.constraint = CONSTRAINTS[options.constraint](rules).to(DEVICE)
        self.rows = np.arange(encoded.bounds[-1])
        self.passage = pd.factorize(encoded.column("passage", self.rows))[0]
        self.weights = np.zeros(len(data.heads), np.float32)

    @classmethod
    def start(
        cls,
        config: ReaderConfig,
        vectors: Floats,
        encoded: EncodedPairs,
        rules: RuleSets,
        data: TrainingData,
    ) -> Self:
        """The task of a new reader, which starts from these word `vectors`."""
        reader = Reader(config)
        reader.start_from(vectors, data.base_rates())
        return cls(reader, encoded, data, rules)

    def draw(self, random: np.random.Generator) -> list[Ints]:
        """Sample the epoch's bags and their passages, and order the bags."""
        bounds, train, grouping = self.encoded.bounds, self.data.train, self.options.grouping
        # Every bag prefers the same passages, so an epoch has fewer to read.
        luck = random.permutation(len(self.passage))[self.passage]
        self.rows = np.argsort((owners(np.diff(bounds)) << 32) + luck, kind="stable")
        units = self.data.unordered(train)
        if grouping == "sentence":
            units = pd.factorize(self.passage[self.rows[bounds[train]]])[0]

        weights = self.data.sample(units, self.options.na_share, random)
        drawn, units = train[weights > 0], units[weights > 0]
        self.weights[train] = weights * len(drawn) / len(train)
        if grouping == "entity":
            units = self._by_entity(drawn, units, random)
        order = np.argsort(random.permutation(len(train))[units], kind="stable")
        return in_batches(drawn[order], self.options.batch_size)

    def loss(self, examples: Ints) -> Tensor:
        """The mean cross-entropy of these bags, plus the weighted constraint loss."""
        first, sizes = self._first_rows(examples)
        logits, losses = self._losses(examples, self.rows[first], sizes)
        loss = (losses * tensor(self.weights[examples])).mean()
        return loss + self._constraint_loss(examples, logits)

    def validate(self) -> float:
        """The average precision on the validation bags, sampled alike after every epoch."""
        pairs = self.data.validation
        if not len(pairs):
            return np.nan
        probabilities, _ = read(self.network, self.encoded, *self._first_rows(pairs))
        return self.data.average_precision(pairs, probabilities)

    def _first_rows(self, pairs: Ints) -> tuple[Ints, Ints]:
        """The places of as many rows of each bag as an epoch takes, and how many those are."""
        sizes = self.encoded.sizes(pairs).clip(max=self.options.bag_size)
        return ranges(self.encoded.bounds[pairs], sizes), sizes

    def _by_entity(self, pairs: Ints, units: Ints, random: np.random.Generator) -> Ints:
        """Merge units into short runs that share an entity, for the constraint loss to compare."""
        _, firsts, unit = np.unique(units, return_index=True, return_inverse=True)
        heads, tails = self.data.heads[pairs[firsts]], self.data.tails[pairs[firsts]]
        entity = np.where(random.random(len(firsts)) < 1 / 2, heads, tails)
        order = np.lexsort((random.random(len(entity)), entity))
        runs = np.cumsum(places(np.bincount(entity)) % GROUP_SIZE == 0) - 1
        merged: Ints = runs[np.argsort(order)][unit]
        return merged

    def _losses(self, pairs: Ints, rows: Ints, sizes: Ints) -> tuple[Tensor, Tensor]:
        """The logits and the cross-entropy of bags of `pairs`, which have `sizes` of the `rows`."""
        row_logits = self.network(Batch.of(self.encoded, rows, shared=self.network.shares_windows))
        bag, labels = tensor(owners(sizes)), tensor(self.data.labels[pairs].toarray())
        if self.options.output == "softmax":
            return self._softmax(row_logits, bag, labels)
        chances = (
            tensor(self.data.label_chances(pairs, self.options.label_frequency))
            if self.options.unlabelled
            else torch.ones_like(labels)
        )
        return self._sigmoid(row_logits, bag, labels, chances)

    def _constraint_loss(self, pairs: Ints, logits: Tensor) -> Tensor | float:
        if not self.constraint:
            return 0
        entities = (self.data.heads[pairs], self.data.tails[pairs])
        loss: Tensor = self.constraint(logits, *map(tensor, entities))
        return self.options.constraint_weight * loss

    def _sigmoid(
        self, rows: RowLogits, bag: Tensor, labels: Tensor, chances: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each relation apart; the wording alone must explain the labels too."""
        logits = [sum_by_bag(self.network.weigh(rows.attention, bag) * rows.logits, bag)]
        if self.network.wording:
            logits.append(sum_by_bag(selective_attention(rows.wording, bag) * rows.wording, bag))
        if self.network.salience:
            logits.append(sum_by_bag(rows.salience, bag) / bag.bincount()[:, None])
        return logits[0], unlabelled_loss(torch.stack(logits), labels, chances).sum(dim=(0, 2))

    def _softmax(self, rows: RowLogits, bag: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """As published: the bag is weighed for its label, or a random one of several."""
        draws = labels * (1 + torch.rand_like(labels))
        label = functional.pad(draws, (0, 1), value=0.5).argmax(dim=1)
        weights = self.network.weigh(rows.attention.gather(1, label[bag, None]), bag)
        logits = sum_by_bag(weights * rows.logits, bag)
        return logits, functional.cross_entropy(logits, label, reduction="none")
