"""One calibrated probability from the reader's and the prior's."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from factmill.core.segments import Floats, Ints
from factmill.models.options import Schedule
from factmill.models.tensors import tensor
from factmill.models.trainer import in_batches

SCHEDULE = Schedule(epochs=6, patience=6, batch_size=512, learning_rate=0.005, weight_decay=0)
HIDDEN = 48
CAUTION = 5
LOGIT_SCALE = 4
"""The features hold the components' logits divided by this."""
_EXAMPLES_IN_EPOCH = 200_000


class Combiner(nn.Module):
    """features [N, size], relation [N] -> logits [N]: the first two logits' mean, corrected."""

    def __init__(self, relations: int, size: int) -> None:
        super().__init__()
        self.relation = nn.Embedding(relations, HIDDEN)
        self.hidden = nn.Linear(size, HIDDEN)
        self.output = nn.Linear(HIDDEN + size, 1)
        self.blend = nn.Linear(2, 1)
        for weight in (self.relation.weight, *self.output.parameters(), *self.blend.parameters()):
            nn.init.zeros_(weight)

    def forward(self, features: Tensor, relation: Tensor) -> Tensor:
        """Score each candidate."""
        hidden = functional.silu(self.hidden(features) + self.relation(relation))
        both = LOGIT_SCALE * features[:, :2]
        correction: Tensor = self.blend(both) + self.output(torch.cat([hidden, features], dim=1))
        return both.mean(dim=1) + correction[:, 0]

    def complexity(self) -> Tensor:
        """The squared size of all the weights that go beyond a blend of the two logits."""
        layers = (self.relation, self.hidden, self.output)
        return torch.stack([layer.weight.square().sum() for layer in layers]).sum()

    @torch.inference_mode()
    def probabilities(self, features: Floats, relation: Ints) -> Floats:
        """The probability of each candidate."""
        return self.forward(tensor(features), tensor(relation)).sigmoid().cpu().numpy()


class CombinerTask:
    """Candidates whose reader and prior never saw them, with whether the KB holds each."""

    def __init__(self, network: Combiner, features: Floats, relation: Ints, hits: Floats) -> None:
        self.network, self.features, self.relation, self.hits = network, features, relation, hits

    def draw(self, random: np.random.Generator) -> list[Ints]:
        """A shuffled sample of the candidates."""
        return in_batches(
            random.permutation(len(self.hits))[:_EXAMPLES_IN_EPOCH], SCHEDULE.batch_size
        )

    def loss(self, examples: Ints) -> Tensor:
        """The mean cross-entropy, plus a cost of complexity that fades as the candidates grow."""
        logits = self.network(tensor(self.features[examples]), tensor(self.relation[examples]))
        loss = functional.binary_cross_entropy_with_logits(logits, tensor(self.hits[examples]))
        return loss + CAUTION * self.network.complexity() / len(self.hits)

    def validate(self) -> float:
        """Nothing: so few weights need no stopping early, and every candidate helps."""
        return np.nan
