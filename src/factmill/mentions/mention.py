"""A mention, and the spans that a tagger offers for one."""

from collections.abc import Iterable
from typing import NamedTuple

GENERAL_TYPES = OTHER, PERSON, ORGANIZATION, LOCATION = (
    "other",
    "person",
    "organization",
    "location",
)
"""What the tagger's teacher tells apart."""


class Mention(NamedTuple):
    """A span of a document, the entity or value that it means, and the name that led there."""

    start: int
    end: int
    entity: str
    name: str
    kind: str
    type: str = ""


class Tag(NamedTuple):
    """A span that is a name, and the type of its bearer."""

    start: int
    end: int
    type: str


def without_overlaps(*sources: Iterable[Mention]) -> list[Mention]:
    """The mentions in order. Of two that overlap, the longer stays, or else the earlier source's.

    >>> spans = [Mention(0, 4, "year", "", "")], [Mention(0, 13, "games", "", "")]
    >>> [it.entity for it in without_overlaps(*spans)]
    ['games']
    """
    kept: list[Mention] = []
    for mention in sorted((it for source in sources for it in source), key=lambda it: it.start):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
        elif mention.end - mention.start > kept[-1].end - kept[-1].start:
            kept[-1] = mention
    return kept
