"""DNNRE's dynamic parameters (Equations 4 to 9 of its paper)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

EMBEDDING_SIZE = 50
_CELLS_IN_CACHE = 1 << 20


class Context(NamedTuple):
    """What is known of the two entities in N rows, which the rows of a pair share."""

    vectors: Tensor
    """[P, any]"""
    pair: Tensor
    """[N] Each row's place among the `vectors`."""

    def through(self, layer: nn.Module) -> Tensor:
        """[N, any]: what `layer` makes of each row's context."""
        outputs: Tensor = layer(self.vectors)
        return outputs.index_select(0, self.pair)


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Module:
    """A fully connected module whose outputs start about as large as its inputs."""
    first, second = nn.Linear(inputs, hidden), nn.Linear(hidden, outputs)
    nn.init.kaiming_normal_(first.weight)
    nn.init.kaiming_normal_(second.weight, nonlinearity="linear")
    return nn.Sequential(first, nn.ReLU(), second)


class Generator(nn.Module):
    """sentences [N, size] and their context -> [N, C], with weights made for each pair.

    The paper builds a [C, size] matrix for every bag. Here the first graph layer's type term is
    split off, and the sentence is projected down in place of the weights being projected up,
    which gives the same numbers.
    """

    graph: Tensor
    levels: Tensor

    def __init__(
        self, size: int, context_size: int, width: int, affinity: Tensor, levels: Tensor
    ) -> None:
        """`affinity` is [C, C]; `levels` [C, 3] numbers the parts of each class's name."""
        super().__init__()
        looped = affinity + torch.eye(len(affinity))
        scale = looped.sum(dim=1).rsqrt()
        self.register_buffer("graph", scale[:, None] * looped * scale)
        self.register_buffer("levels", levels)
        self.classes = nn.Parameter(torch.randn(len(affinity), width))
        self.from_context = two_layers(context_size, 2 * width, width)
        self.name_parts = nn.Embedding(int(levels.max()) + 1, EMBEDDING_SIZE)
        self.from_name = two_layers(3 * EMBEDDING_SIZE, 2 * width, width)
        self.first_layer = nn.Linear(width, width, bias=False)
        self.second_layer = nn.Linear(size, width, bias=False)
        nn.init.zeros_(self.second_layer.weight)

    def forward(self, sentences: Tensor, context: Context) -> Tensor:
        """Each sentence times the weights that its context gives each class."""
        classes = self.classes + self.from_name(self.name_parts(self.levels).flatten(1))
        static = self.graph @ self.first_layer(classes)  # [C, width]
        dynamic = self.first_layer(context.through(self.from_context))  # [N, width]
        reach = self.graph.sum(dim=1, keepdim=True)  # [C, 1]
        # A positive factor passes through the ReLU, so it is left to the small last product.
        static = (static / reach).T.contiguous()  # [width, C]
        step = max(1, _CELLS_IN_CACHE // static.numel())
        products = [
            (projected[:, None] @ (static + own[:, :, None]).relu_())[:, 0]  # [step, C]
            for projected, own in zip(
                self.second_layer(sentences).split(step), dynamic.split(step), strict=True
            )
        ]
        return (torch.cat(products) * reach.T) @ self.graph.T


class ClassWeights(nn.Module):
    """sentences [N, size] and their context -> [N, C]: static weights, plus a generator's.

    The static part keeps each class's own weights at full width, so the generator can be narrow.
    """

    def __init__(self, size: int, classes: int, generator: Generator | None = None) -> None:
        super().__init__()
        self.static, self.generator = nn.Linear(size, classes), generator

    def forward(self, sentences: Tensor, context: Context) -> Tensor:
        """Each sentence times each class's weights."""
        products: Tensor = self.static(sentences)
        if self.generator:
            products = products + self.generator(sentences, context)
        return products.float()
