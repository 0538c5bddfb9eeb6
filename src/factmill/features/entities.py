"""The types and the profiles of each pair's head and tail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from factmill.core.segments import Floats, Ints
from factmill.core.shards import Shards
from factmill.features.encoding import Encoding
from factmill.tables import PAIR
from factmill.tables.lookup import is_among, positions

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
    pairs: pd.DataFrame, entity_types: pd.DataFrame, profiles: pd.DataFrame, encoding: Encoding
) -> Shards:
    """The `EntityFeatures` of all pairs, as one shard."""
    vectors = np.stack(profiles["vector"].tolist()).astype(np.float32)
    features = EntityFeatures(
        _pair_types(pairs, entity_types, encoding.types) * encoding.uses_types,
        np.stack([positions(pairs[role], profiles["id"]) for role in PAIR], axis=1),
        np.pad(vectors * PROFILE_LENGTH, [(0, 1), (0, 0)]),
    )
    return [vars(features)]


def _pair_types(pairs: pd.DataFrame, entity_types: pd.DataFrame, names: Sequence[str]) -> Ints:
    """[pairs, 2, any]: the types that each pair's fold gives its head and its tail."""
    typing = entity_types[is_among(entity_types["id"], pd.concat([pairs[it] for it in PAIR]))]
    typing = typing.assign(type=pd.Index(names).get_indexer(pd.Index(typing["type"])) + 1)
    typing = typing.sort_values("type", kind="stable")
    by_entity = typing.groupby(["id", "fold"])
    owner, place = by_entity.ngroup().to_numpy(), by_entity.cumcount().to_numpy()
    kept = place < MOST_TYPES
    table = np.zeros((by_entity.ngroups + 1, place[kept].max(initial=0) + 1), np.int16)
    table[owner[kept], place[kept]] = typing["type"][kept]
    typed = by_entity.size().index
    ends = [pd.MultiIndex.from_frame(pairs[[role, "fold"]]) for role in PAIR]
    return np.stack([table[typed.get_indexer(end)] for end in ends], axis=1)
