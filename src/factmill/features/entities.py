"""The types and the profiles of each pair's head and tail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from factmill.core.segments import Floats, Ints
from factmill.core.shards import Shards
from factmill.features.encoding import Encoding
from factmill.tables import FOLDS, NO_FOLD, PAIR
from factmill.tables.lookup import positions

MOST_TYPES = 8
PROFILE_LENGTH = 3
"""The length that each part of a profile's vector is given, to weigh as much as the types."""


@dataclass(frozen=True)
class EntityFeatures:
    """What is known of the head and the tail of each of B pairs."""

    types: Ints
    """[B, 2, most types] Numbered from one; zero fills up."""
    profile: Ints
    """[B, 2] Their rows in `vectors`, the last of which is blank."""
    vectors: Floats

    @classmethod
    def of(cls, shards: Shards) -> Self:
        """The features that `encode_entities` made."""
        (shard,) = shards
        return cls(**shard)

    def __getitem__(self, pairs: Ints) -> "EntityFeatures":
        return EntityFeatures(self.types[pairs], self.profile[pairs], self.vectors)

    @property
    def profiles(self) -> Floats:
        """[B, 2, any]: the vectors of their profiles."""
        return self.vectors[self.profile]


def encode_entities(
    pairs: pd.DataFrame,
    entity_types: pd.DataFrame,
    new_types: pd.DataFrame,
    profiles: pd.DataFrame,
    encoding: Encoding,
) -> Shards:
    """The `EntityFeatures` of all pairs, as one shard."""
    vectors = np.stack(profiles["vector"].tolist()).astype(np.float32)
    features = EntityFeatures(
        _pair_types(pairs, entity_types, new_types, encoding.types) * encoding.uses_types,
        np.stack([positions(pairs[role], profiles["id"]) for role in PAIR], axis=1),
        np.pad(vectors * PROFILE_LENGTH, [(0, 1), (0, 0)]),
    )
    return [vars(features)]


def _pair_types(
    pairs: pd.DataFrame, entity_types: pd.DataFrame, new_types: pd.DataFrame, names: Sequence[str]
) -> Ints:
    """[pairs, 2, any]: the types that each pair's fold gives its head and its tail."""
    ends, ids = pd.factorize(pd.concat([pairs[role] for role in PAIR]))
    typing = pd.concat([entity_types, *(new_types.assign(fold=it) for it in range(NO_FOLD, FOLDS))])
    typing = pd.DataFrame(
        {
            "entity": positions(typing["id"], ids),
            "fold": typing["fold"].to_numpy(np.int64),
            "type": positions(typing["type"], pd.Index(list(names), dtype="str")) + 1,
        }
    )
    typing = typing[typing["entity"] >= 0].sort_values("type", kind="stable")
    place = typing.groupby(["entity", "fold"]).cumcount().to_numpy()
    typing, place = typing[place < MOST_TYPES], place[place < MOST_TYPES]
    table = np.zeros((len(ids), FOLDS + 1, place.max(initial=0) + 1), np.int16)
    table[typing["entity"], typing["fold"], place] = typing["type"]
    types: Ints = table[ends.reshape(2, -1).T, pairs[["fold"]].to_numpy()]
    return types
