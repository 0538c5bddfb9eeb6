"""Losses on pairs of bags that share an entity, after Ye et al. (2020).

Each is built from the rule sets, and maps a batch's `logits` [bags, classes] and the integer
ids of its `heads` and `tails` [bags] to a scalar. docs/methods/constraints.md has the reasoning.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

if TYPE_CHECKING:
    from factmill.kb.rules import RuleSets

TYPE_SETS = ("shared_head", "shared_tail", "head_is_tail")
CARDINALITY_SETS = ("many_heads", "many_tails")

LOG_FLOOR = -30.0
"""No probability counts as less than e^-30, so products of two, and of odds, fit in float32."""

LIKELY = 0.05
MOST_LIKELY = 512
"""`Forbidden` is exact among a batch's `MOST_LIKELY` best facts that are over `LIKELY`."""


def indicators(heads: Tensor, tails: Tensor) -> dict[str, Tensor]:
    """For each rule set, the bags (m, n) that it applies to, [bags, bags], each case once."""
    same_head, same_tail = heads[:, None] == heads, tails[:, None] == tails
    chained = (heads[:, None] == tails).fill_diagonal_(False)
    return {
        "shared_head": same_head.triu(1),
        "shared_tail": same_tail.triu(1),
        "head_is_tail": chained,
        "both_ways": (chained & chained.T).triu(1),
        "many_heads": (same_tail & ~same_head).triu(1),
        "many_tails": (same_head & ~same_tail).triu(1),
    }


class ConstraintLoss(nn.Module):
    """What the losses share: the rule sets as buffers, and full precision under autocast."""

    def __init__(self, rules: RuleSets) -> None:
        super().__init__()
        for kind, members in self.encode(rules).items():
            self.register_buffer(kind, members.float(), persistent=False)

    def forward(self, logits: Tensor, heads: Tensor, tails: Tensor) -> Tensor:
        """The loss of a batch; zero if no two of its bags share an entity."""
        with torch.autocast(logits.device.type, enabled=False):
            precise = logits.to(torch.promote_types(logits.dtype, torch.float32))
            return self.measure(precise, indicators(heads, tails))

    def encode(self, rules: RuleSets) -> dict[str, Tensor]:
        """The paper's vectors v, with NA last: NA breaks no rule, and a role has its own type."""
        allowed = {
            kind: torch.tensor(np.pad(getattr(rules, kind), (0, 1), constant_values=True))
            for kind in TYPE_SETS + CARDINALITY_SETS
        }
        allowed["shared_head"].fill_diagonal_(True)
        allowed["shared_tail"].fill_diagonal_(True)
        return allowed

    def measure(self, logits: Tensor, applies: dict[str, Tensor]) -> Tensor:
        """The loss, given the `indicators`."""
        raise NotImplementedError


class Coherent(ConstraintLoss):
    """Equations 1 to 3: the two predictions should fall somewhere in each rule set."""

    def measure(self, logits: Tensor, applies: dict[str, Tensor]) -> Tensor:
        """Minus the log of each pair's allowed probability, summed."""
        p = _softmax(logits)
        loss = p.new_zeros(())
        for kind, members in self.named_buffers():
            v = members.to(p.dtype)
            allowed = (p @ v if kind in TYPE_SETS else p * v) @ p.T  # [bags, bags]
            loss = loss - allowed[applies[kind]].log().sum()
        return loss


class Semantic(ConstraintLoss):
    """Equations 3 to 6: the two predictions should match exactly one rule of each set.

    A rule's score is prod(1 - q) times the odds q / (1 - q) of the relations that it names, so the
    sum over rules is a polynomial in the odds, and no rule needs a vector of its own.
    """

    def measure(self, logits: Tensor, applies: dict[str, Tensor]) -> Tensor:
        """Minus the log of each pair's summed rule scores, summed."""
        p = _softmax(logits)
        rest = _complement(p)
        loss = p.new_zeros(())
        for kind, members in self.named_buffers():
            log_scores = _log_type_scores if kind in TYPE_SETS else _log_cardinality_scores
            m, n = applies[kind].nonzero(as_tuple=True)
            loss = loss - log_scores(p, rest, m, n, members.to(p.dtype)).sum()
        return loss


class Forbidden(ConstraintLoss):
    """For sigmoids: -log(1 - p_i p_j) over forbidden combinations, averaged over active pairs.

    The series x + x^2 / 2 of -log(1 - x) turns the sum into matrix products. It is within 0.1%
    unless both facts are `LIKELY`, and for those few the remainder is added one by one.
    """

    def encode(self, rules: RuleSets) -> dict[str, Tensor]:
        """What two different bags may not hold, [relations, relations], by what they share."""
        shared_head, shared_tail = ~rules.shared_head, ~rules.shared_tail
        np.fill_diagonal(shared_head, ~rules.many_tails)
        np.fill_diagonal(shared_tail, ~rules.many_heads)
        return {
            "many_tails": torch.tensor(shared_head),
            "many_heads": torch.tensor(shared_tail),
            "head_is_tail": torch.tensor(~rules.head_is_tail),
            "both_ways": torch.tensor(~rules.both_ways).diag(),
        }

    def measure(self, logits: Tensor, applies: dict[str, Tensor]) -> Tensor:
        """The series over all combinations, plus the remainder over the likely ones."""
        logits = logits.clamp(LOG_FLOOR, -LOG_FLOOR)
        p = logits.sigmoid()
        # Squares too small to matter are dropped, since subnormal products are very slow.
        squares = functional.threshold(p * p, 1e-15, 0.0)
        powers = torch.stack([p, squares * 0.5**0.5])  # two of the latter make x^2 / 2
        best, places = p.detach().flatten().topk(min(MOST_LIKELY, p.numel()))
        bag, relation = torch.unravel_index(places[best > LIKELY], p.shape)

        series = p.new_zeros(())
        broken = p.new_zeros(len(bag), len(bag))
        active = torch.zeros_like(applies["head_is_tail"])
        for kind, members in self.named_buffers():
            forbidden, pairs = members.to(p.dtype), applies[kind].to(p.dtype)
            paired = applies[kind].any(dim=1).nonzero()[:, 0]
            own, others = powers.index_select(1, paired), pairs[paired] @ powers
            series = series + (own @ forbidden * others).sum()
            broken += pairs[bag][:, bag] * forbidden[relation][:, relation]
            active |= applies[kind]

        remainder = (broken * _remainder(logits[bag, relation])).sum()
        return (series + remainder) / (active | active.T).triu().sum().clamp(min=1)


CONSTRAINTS: dict[str, type[ConstraintLoss]] = {
    "coherent": Coherent,
    "semantic": Semantic,
    "forbidden": Forbidden,
}


def _softmax(logits: Tensor) -> Tensor:
    return logits.log_softmax(-1).clamp(min=LOG_FLOOR).exp()


def _complement(p: Tensor) -> Tensor:
    """1 - p; for the top class it is the sum of the others, which stays exact as p nears 1."""
    top = p.argmax(-1, keepdim=True)
    return (1 - p).scatter(-1, top, p.scatter(-1, top, 0.0).sum(-1, keepdim=True))


def _log_type_scores(p: Tensor, rest: Tensor, m: Tensor, n: Tensor, v: Tensor) -> Tensor:
    """Log of Equation 5 summed over rules, [pairs]. A rule has no direction, and counts once."""
    bag_odds, log_none = p / rest, rest.log().sum(-1)
    first, second = bag_odds.index_select(0, m), bag_odds.index_select(0, n)
    odds = first + second + first * second  # [pairs, classes]
    polynomial = (torch.addmm(v.diagonal(), odds, torch.maximum(v, v.T).triu(1)) * odds).sum(-1)
    return log_none.index_select(0, m) + log_none.index_select(0, n) + polynomial.log()


def _log_cardinality_scores(p: Tensor, rest: Tensor, m: Tensor, n: Tensor, v: Tensor) -> Tensor:
    """Log of Equation 6 summed over rules, [pairs]."""
    first = p.index_select(0, m)
    not_both = rest.index_select(0, m) + first * rest.index_select(0, n)  # [pairs, classes]
    return not_both.log().sum(-1) + ((first * p.index_select(0, n) / not_both) @ v).log()


def _remainder(logits: Tensor) -> Tensor:
    """What x + x^2 / 2 lacks of -log(1 - x), for the product x of each two probabilities."""
    p, rest = logits.sigmoid(), (-logits).sigmoid()
    both, not_both = p[:, None] * p, rest[:, None] + p[:, None] * rest
    return -not_both.log() - both - both * both / 2
