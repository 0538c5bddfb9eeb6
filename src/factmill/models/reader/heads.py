"""How the sentences of a bag become one score for each relation.

A head weighs the N sentences once for each of the C classes; the weights of a bag sum to one.
`bag` [N] numbers each sentence's bag from 0 to B - 1, in order.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_MOST_CELLS = 1 << 21


class RowLogits(NamedTuple):
    """What each sentence says alone, all [N, C]."""

    logits: Tensor
    attention: Tensor
    """How much the sentence should count for each class, before the bag is normalised."""
    wording: Tensor
    """The logits that its wording gives, without the names and the types."""
    salience: Tensor
    """The logits that the places of the two entities give, without any words.

    A reader that has no classifier for one of the last two gives `logits` in its place.
    """


def sum_by_bag(values: Tensor, bag: Tensor) -> Tensor:
    """[N, C] -> [B, C]."""
    return values.new_zeros(int(bag[-1]) + 1, values.shape[1]).index_add(0, bag, values)


def max_by_bag(values: Tensor, bag: Tensor) -> Tensor:
    """[N, C] -> [B, C], without a gradient."""
    highest = values.new_full((int(bag[-1]) + 1, values.shape[1]), -torch.inf)
    return highest.scatter_reduce_(0, bag[:, None].expand_as(values), values.detach(), "amax")


def selective_attention(attention: Tensor, bag: Tensor) -> Tensor:
    """A softmax over each bag (Lin et al. 2016; DNNRE's Equation 8)."""
    weights = (attention - max_by_bag(attention, bag).index_select(0, bag)).exp()
    return weights / sum_by_bag(weights, bag).index_select(0, bag)


def best_sentence(attention: Tensor, bag: Tensor) -> Tensor:
    """All the weight on the bag's best sentence (Zeng et al. 2015)."""
    best = (attention == max_by_bag(attention, bag).index_select(0, bag)).float()
    return best / sum_by_bag(best, bag).index_select(0, bag)


HEADS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "attention": selective_attention,
    "best_sentence": best_sentence,
    "soft_best": selective_attention,
}
"""Only `attention` has weights of its own. The others weigh the sentences by their logits."""


def softmax_under_each_class(weights: Tensor, logits: Tensor, bag: Tensor) -> Tensor:
    """[B, C]: each class's probability when the bag is weighed for that class."""
    sizes, classes = bag.bincount(), logits.shape[1]
    # A bag of one sentence weighs the same for every class.
    probabilities = logits[sizes.cumsum(0) - 1].softmax(dim=1).clone()
    several = (sizes > 1).nonzero()[:, 0]
    rows, starts = (sizes[bag] > 1).nonzero()[:, 0], sizes[several].cumsum(0) - sizes[several]
    step = max(1, _MOST_CELLS // max(1, len(rows) * classes))
    weights = weights[rows].T.contiguous()
    for tried in torch.arange(classes, device=bag.device).split(step):
        runs = torch.arange(len(tried), device=bag.device)
        pooled = functional.embedding_bag(
            rows.repeat(len(tried)),
            logits,
            (runs[:, None] * len(rows) + starts).flatten(),
            mode="sum",
            per_sample_weights=weights[tried].flatten(),
        ).view(len(tried), len(starts), classes)
        probabilities[several, tried[:, None]] = pooled.softmax(dim=2)[runs, :, tried]
    return probabilities
