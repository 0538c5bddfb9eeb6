"""All that a reader is given of the pairs, by bag."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from factmill.core.segments import Ints, bounds_of, ranges
from factmill.core.shards import Shards, take
from factmill.features.entities import EntityFeatures


@dataclass(frozen=True)
class EncodedPairs:
    """The bags of B pairs, whose N rows are numbered bag by bag. Only this index is in memory."""

    text: Shards
    edges: tuple[int, int]
    entities: EntityFeatures
    bounds: Ints
    """[B + 1] Each bag's first row."""
    places: Ints
    """[N] Where each row lies in the shards."""

    @classmethod
    def of(cls, text: Shards, entity_features: Shards, edges: tuple[int, int]) -> Self:
        """Index what `encode_text` and `encode_entities` made."""
        entities = EntityFeatures.of(entity_features)
        pair, passage = (np.concatenate([it[name] for it in text]) for name in ("pair", "passage"))
        bounds = bounds_of(np.bincount(pair, minlength=len(entities.types)))
        return cls(text, edges, entities, bounds, np.lexsort((passage, pair)))

    def sizes(self, pairs: Ints) -> Ints:
        """The number of rows in the bag of each of `pairs`."""
        return self.bounds[pairs + 1] - self.bounds[pairs]

    def rows(self, pairs: Ints) -> Ints:
        """All the rows of `pairs`, bag by bag."""
        return ranges(self.bounds[pairs], self.sizes(pairs))

    def column(self, name: str, rows: Ints) -> NDArray[Any]:
        """One of the arrays that `encode_text` lists, for these `rows`."""
        return take(self.text, name, self.places[rows])

    def has(self, name: str) -> bool:
        """Whether the encoding has one of the arrays that only some readers need."""
        return name in list(self.text[0])

    def tokens(self, windows: Ints) -> tuple[Ints, Ints, Ints]:
        """The tokens of `windows` [W, 4], each between its edges; their marks; and their bounds."""
        lengths = windows[:, 1::2] - windows[:, ::2]
        bounds = bounds_of(lengths.sum(axis=1) + 2)
        inside = np.ones(bounds[-1], np.bool_)
        inside[bounds[:-1]] = inside[bounds[1:] - 1] = False
        places = ranges(windows[:, ::2].ravel(), lengths.ravel())
        tokens = np.empty(bounds[-1], np.int64)
        tokens[inside] = take(self.text, "tokens", places)
        tokens[bounds[:-1]], tokens[bounds[1:] - 1] = self.edges
        marks = np.zeros((bounds[-1], 3 * self.has("marks")), np.int64)
        if self.has("marks"):
            marks[inside] = take(self.text, "marks", places)
        return tokens, marks, bounds
