"""Places that share a name, told apart by the place after it: "Sudbury, Massachusetts"."""

import re
from collections.abc import Iterator, Sequence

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
        number = self._numbers[place]
        around, within = self._neighbours.of(number), self._neighbours.of(self._numbers[region])
        as_small = (self._neighbours.degrees[within] <= len(around) + 1).sum()
        is_listed = as_small >= _MANY and 0 < _MANY * len(around) <= len(within)
        return bool(is_listed) and not np.isin([number, *around], within).any()


def without_namesakes(text: str, mentions: Sequence[Mention], places: Places) -> Iterator[Mention]:
    """The mentions, with a new entity for each place that its region sets apart.

    A bare name means what it did where the document first had it.
    """
    regions, first = _regions(text, mentions), dict[str, str]()
    for mention in mentions:
        meant = first.get(mention.entity, mention.entity)
        if region := regions.get(mention):
            is_one_word = mention.kind == NEW_NAME and "_" not in mention.entity
            is_apart = is_one_word or places.is_outside(mention.entity, region.entity)
            apart = f"{NEW}{name_key(mention.name)}.{name_key(region.name)}"
            meant = apart if is_apart else mention.entity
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
