"""The KB prior: a network that scores a pair from the graph around it, and reads no sentence."""

from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from factmill.core.segments import Floats, Ints
from factmill.core.shards import Shards
from factmill.features.entities import EntityFeatures
from factmill.features.graph import GraphFeatures
from factmill.models.config import PriorConfig
from factmill.models.options import Schedule
from factmill.models.tensors import dropout, hide_some, tensor
from factmill.models.trainer import in_batches
from factmill.models.training_data import TrainingData

SCHEDULE = Schedule(batch_size=256, learning_rate=0.004, weight_decay=0.05)
SIZE = 128
DROPOUT = 0.2
FEATURE_DROPOUT = 0.2
BLANK_PROFILES = 0.05
NA_SHARE = 0.5
DOUBT = 10
"""A path's confidence counts this many more pairs that it fails on, so that luck scores low."""


class Prior(nn.Module):
    """The features of B pairs -> logits [B, R]."""

    confidence: Tensor
    """[pair features, R] The share of the training pairs with a path that have a relation."""

    def __init__(self, config: PriorConfig) -> None:
        super().__init__()
        self.paths = config.paths
        self.entity = nn.Parameter(torch.randn(config.entity_size, SIZE) * 0.05)
        self.pair = nn.Parameter(torch.randn(config.pair_size, SIZE) * 0.05)
        self.profile = nn.Linear(config.profile_size, SIZE, bias=False)
        self.hidden = nn.Linear(4 * SIZE, 2 * SIZE)
        self.output = nn.Linear(2 * SIZE, config.relations)
        self.register_buffer("confidence", torch.zeros(config.pair_size, config.relations))

    @torch.no_grad()
    def start_from(self, graph: GraphFeatures, data: TrainingData) -> None:
        """Count the paths' confidences, and make each relation as likely as it is common."""
        has = graph.pair[data.train][:, : self.paths].sign()
        facts = (has.T @ data.labels[data.train]).toarray()
        self.confidence[: self.paths] = torch.from_numpy(facts / (has.sum(axis=0)[:, None] + DOUBT))
        self.output.bias[:] = torch.from_numpy(np.log(data.base_rates()))

    def forward(self, graph: GraphFeatures, entities: EntityFeatures) -> Tensor:
        """Score each pair."""
        profiles = tensor(entities.profiles)
        if self.training:
            profiles = dropout(hide_some(profiles, BLANK_PROFILES), FEATURE_DROPOUT)
        # One lookup for both ends makes one gradient of the whole table, and not two.
        ends = self._embed(sparse.vstack([graph.head, graph.tail], "csr"), self.entity)
        head, tail = self.profile(profiles.transpose(0, 1)) + ends.unflatten(0, (2, -1))
        both = [head, tail, head.tanh() * tail.tanh(), self._embed(graph.pair, self.pair).relu()]
        hidden = self.hidden(torch.cat(both, dim=1)).relu()
        logits: Tensor = self.output(dropout(hidden, DROPOUT) if self.training else hidden)
        return logits.float()

    @torch.inference_mode()
    def score(self, graph: GraphFeatures, entities: EntityFeatures) -> tuple[Floats, Floats]:
        """[B, R] twice: each relation's probability, and the highest confidence of a path in it."""
        columns, starts = tensor(graph.pair.indices), tensor(graph.pair.indptr[:-1])
        best = functional.embedding_bag(columns, self.confidence, starts, mode="max")
        return self.forward(graph, entities).sigmoid().cpu().numpy(), best.cpu().numpy()

    def _embed(self, features: sparse.csr_array, table: Tensor) -> Tensor:
        values = tensor(features.data)
        if self.training:
            values = dropout(values, FEATURE_DROPOUT)
        columns, starts = tensor(features.indices), tensor(features.indptr[:-1])
        return functional.embedding_bag(
            columns, table, starts, mode="sum", per_sample_weights=values
        )


class PriorTask:
    """The labels of the pairs that have a bag, so the prior learns what holds among those."""

    def __init__(
        self, network: Prior, graph: GraphFeatures, entities: EntityFeatures, data: TrainingData
    ) -> None:
        self.network, self.graph, self.entities, self.data = network, graph, entities, data
        self.weights = np.zeros(len(data.heads), np.float32)

    @classmethod
    def start(
        cls, config: PriorConfig, graph: Shards, entities: Shards, data: TrainingData
    ) -> Self:
        """The task of a new prior."""
        prior, features = Prior(config), GraphFeatures.of(graph)
        prior.start_from(features, data)
        return cls(prior, features, EntityFeatures.of(entities), data)

    def draw(self, random: np.random.Generator) -> list[Ints]:
        """All pairs with a fact and a sample of the others, shuffled."""
        train = self.data.train
        self.weights[train] = self.data.sample(np.arange(len(train)), NA_SHARE, random)
        return in_batches(random.permutation(np.flatnonzero(self.weights)), SCHEDULE.batch_size)

    def loss(self, examples: Ints) -> Tensor:
        """The mean cross-entropy of these pairs."""
        losses = functional.binary_cross_entropy_with_logits(
            self.network(self.graph[examples], self.entities[examples]),
            tensor(self.data.labels[examples].toarray()),
            tensor(self.weights[examples, None]),
            reduction="sum",
        )
        return losses / len(examples)

    def validate(self) -> float:
        """The average precision on the validation pairs."""
        pairs = self.data.validation
        probabilities, _ = self.network.score(self.graph[pairs], self.entities[pairs])
        return self.data.average_precision(pairs, probabilities)
