"""Places that share a name, told apart by the place after it: "Sudbury, Massachusetts"."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from factmill.kb.neighbours import Neighbours
from factmill.mentions.mention import LOCATION, Mention
from factmill.mentions.new_entities import NEW_NAME, name_key
from factmill.tables import NEW

_MANY = 5
_LIST_GOES_ON = re.compile(r",? (?:and|or) ")


class Places:
    """The KB's places, and the facts that join them."""

    def __init__(self, ids: Sequence[str], triples: pd.DataFrame) -> None:
        self._numbers = {place: number for number, place in enumerate(ids)}
        self._neighbours = Neighbours(pd.Series(ids, dtype="str"), triples)

    def is_outside(self, place: str, region: str) -> bool:
        """Whether the KB puts the place elsewhere, though it lists many as small in the region."""
        if place not in self._numbers or region not in self._numbers:
            return False
        number, sizes = self._numbers[place], self._neighbours.degrees
        around, within = self._neighbours.of(number), self._neighbours.of(self._numbers[region])
        is_placed = (sizes[around] > len(around)).any() and _MANY * len(around) <= len(within)
        is_listed = (sizes[within] <= len(around) + 1).sum() >= _MANY
        return bool(is_placed and is_listed) and not np.isin([number, *around], within).any()

    def is_expected(self, place: str, named: Iterable[str]) -> bool:
        """Whether the KB joins the place to one of those that are `named`."""
        if place not in self._numbers:
            return False
        numbers = [self._numbers[it] for it in named if it in self._numbers]
        return bool(np.isin(numbers, self._neighbours.of(self._numbers[place])).any())


def without_namesakes(text: str, mentions: Sequence[Mention], places: Places) -> Iterator[Mention]:
    """The mentions, with a new entity for each place that its region sets apart.

    A bare name means the KB's place if the document names a neighbour of that, and otherwise what
    it did where the document first had it.
    """
    regions, first = _regions(text, mentions), dict[str, str]()
    named = {mention.entity for mention in mentions}
    for mention in mentions:
        meant = first.get(mention.entity, mention.entity)
        if region := regions.get(mention):
            is_one_word = mention.kind == NEW_NAME and "_" not in mention.entity
            is_apart = is_one_word or places.is_outside(mention.entity, region.entity)
            apart = f"{NEW}{name_key(mention.name)}.{name_key(region.name)}"
            meant = apart if is_apart else mention.entity
            if is_apart and places.is_expected(mention.entity, named):
                first.setdefault(mention.entity, mention.entity)
        first.setdefault(mention.entity, meant)
        yield mention if meant == mention.entity else mention._replace(entity=meant, kind=NEW_NAME)


def _regions(text: str, mentions: Sequence[Mention]) -> dict[Mention, Mention]:
    """For the first of some places with only commas between them, the second; not in a list."""
    runs: list[list[Mention]] = []
    for mention in (it for it in mentions if it.type == LOCATION):
        if runs and text[runs[-1][-1].end : mention.start] == ", ":
            runs[-1].append(mention)
        else:
            runs.append([mention])
    return {it[0]: it[1] for it in runs if it[1:] and not _LIST_GOES_ON.match(text, it[-1].end)}
