"""Every kind of rule: what the KB shows for it, what it forbids, and how to say so.

A new kind is one more entry in `KINDS`. Mining, overrides and decoding all read that table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from factmill.kb.incidence import Floats, Incidence

ALIKE = 0.1
"""Two roles are never set apart if the other roles of their entities have this cosine."""
STRAY = 0.002
"""Two roles are never set apart if more than this share of either's facts show both."""


class PatternCounts(NamedTuple):
    """Of `cases` facts that could show a pattern, `shown` do; by relation, or by two relations."""

    shown: Floats
    cases: Floats
    doubt: Floats | float = 0
    """How many more facts to suspect of it, before it is forbidden."""


@dataclass(frozen=True)
class Ban:
    """Two facts clash if the `ends` of the one are the `other_ends` of the other."""

    ends: tuple[str, ...]
    other_ends: tuple[str, ...]
    words: str
    if_holds: bool = False
    """Whether the ban applies where the rule holds. The paper's five sets list what is allowed."""


@dataclass(frozen=True)
class RuleKind:
    """A kind of rule, about one relation or about it and an `other`."""

    count: Callable[[Incidence], PatternCounts]
    ban: Ban | None = None
    has_other: bool = False
    mutual: bool = False
    """Whether the relation and the other can change places."""


def _shared_entity(end: str, other_end: str, kb: Incidence) -> PatternCounts:
    """Facts whose entity has the other role too, seen from the side that gives the most doubt."""
    one, other = _second_roles(end, other_end, kb), _second_roles(other_end, end, kb)
    shown, cases, doubt = (np.stack([a, np.transpose(b)]) for a, b in zip(one, other, strict=True))
    alike = kb.likeness(end, other_end, kb.roles.sign()) >= ALIKE
    doubt = np.where(alike | (shown > STRAY * cases), cases, doubt)
    side = ((shown + doubt + 1) / (cases + 1)).argmax(axis=0, keepdims=True)
    return PatternCounts(
        *(np.take_along_axis(part, side, axis=0)[0] for part in (shown, cases, doubt))
    )


def _second_roles(end: str, other_end: str, kb: Incidence) -> PatternCounts:
    """Facts whose `end` is also the `other_end` of each relation."""
    cases, shown = kb.second_roles[end]
    # Good-Turing: as many facts will show a new role as have shown one that no other fact did.
    lone = sum((counts == 1).sum(axis=1, keepdims=True) for counts in shown.values())
    return PatternCounts(*np.broadcast_arrays(shown[other_end], cases[:, None], lone))


def _repeated(end: str, kb: Incidence) -> PatternCounts:
    """Facts that share their `end` with another fact of the same relation."""
    counts = kb.side(end)
    return PatternCounts((counts * (counts > 1)).sum(axis=0), counts.sum(axis=0))


def _mirrored(kb: Incidence) -> PatternCounts:
    """Facts that the KB has in both directions."""
    return PatternCounts(kb.shared_pairs(reverse=True).diagonal(), kb.side("head").sum(axis=0))


def _inverted(kb: Incidence) -> PatternCounts:
    """Facts of the larger of two relations that the other one has in reverse."""
    larger = np.maximum.outer(kb.sizes[: kb.targets], kb.sizes)
    return PatternCounts(kb.shared_pairs(reverse=True), larger)


def _included(kb: Incidence) -> PatternCounts:
    """Facts whose pair has the other relation too."""
    shown = kb.shared_pairs()[:, : kb.targets]
    return PatternCounts(shown, np.broadcast_to(shown.diagonal()[:, None], shown.shape))


KINDS = {
    "shared_head": RuleKind(
        partial(_shared_entity, "head", "head"),
        Ban(("head",), ("head",), "nothing is the head of both {relation} and {other}"),
        has_other=True,
        mutual=True,
    ),
    "shared_tail": RuleKind(
        partial(_shared_entity, "tail", "tail"),
        Ban(("tail",), ("tail",), "nothing is the tail of both {relation} and {other}"),
        has_other=True,
        mutual=True,
    ),
    "head_is_tail": RuleKind(
        partial(_shared_entity, "head", "tail"),
        Ban(("head",), ("tail",), "the head of {relation} is never the tail of {other}"),
        has_other=True,
    ),
    "many_heads": RuleKind(
        partial(_repeated, "tail"), Ban(("tail",), ("tail",), "{relation} has one head for a tail")
    ),
    "many_tails": RuleKind(
        partial(_repeated, "head"), Ban(("head",), ("head",), "{relation} has one tail for a head")
    ),
    "asymmetric": RuleKind(
        _mirrored,
        Ban(("head", "tail"), ("tail", "head"), "{relation} goes one way only", if_holds=True),
    ),
    "symmetric": RuleKind(_mirrored),
    "inverse": RuleKind(_inverted, has_other=True, mutual=True),
    "implies": RuleKind(_included, has_other=True),
}
