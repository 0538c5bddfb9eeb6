"""The tables that a model is fitted on, or applied to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from factmill.bundle import Bundle
from factmill.lookup import is_among
from factmill.parts import Parts
from factmill.segments import Floats, Ints
from factmill.tables import BAG, PAIR

MOST_TYPES = 8
PROFILE_LENGTH = 3
"""The length that each part of a profile's vector is given, to weigh as much as the types."""


@dataclass(frozen=True)
class Aligned:
    """What a model scores, as the catalog's tables of these names."""

    sentences: Parts
    bags: Parts
    pairs: pd.DataFrame
    relation_names: pd.DataFrame
    entities: pd.DataFrame
    known_triples: pd.DataFrame
    entity_types: pd.DataFrame
    entity_profiles: pd.DataFrame

    @property
    def cross_fitted(self) -> bool:
        """Whether folds must stand in for validation pairs, which only supplied files have."""
        return not (self.pairs["split"] == "val").any()

    def pair_profiles(self) -> tuple[Ints, Floats]:
        """[pairs, 2]: the rows of the head and the tail in a table of vectors; -1 is blank."""
        ids = pd.Index(self.entity_profiles["id"])
        rows = np.stack([ids.get_indexer(pd.Index(self.pairs[role])) for role in PAIR], axis=1)
        vectors = np.stack(self.entity_profiles["vector"].tolist()).astype(np.float32)
        return rows, np.pad(vectors * PROFILE_LENGTH, [(0, 1), (0, 0)])

    def pair_types(self, names: Sequence[str]) -> Ints:
        """[pairs, 2, any]: the types that each pair's fold gives its head and its tail.

        Types are numbered from one in the order of `names`, and zero fills up.
        """
        named = pd.concat([self.pairs[role] for role in PAIR])
        typing = self.entity_types[is_among(self.entity_types["id"], named)]
        typing = typing.assign(type=pd.Index(names).get_indexer(pd.Index(typing["type"])) + 1)
        typing = typing.sort_values("type", kind="stable")
        by_entity = typing.groupby(["id", "fold"])
        owner, place = by_entity.ngroup().to_numpy(), by_entity.cumcount().to_numpy()
        kept = place < MOST_TYPES
        table = np.zeros((by_entity.ngroups + 1, place[kept].max(initial=0) + 1), np.int16)
        table[owner[kept], place[kept]] = typing["type"][kept]
        typed = by_entity.size().index
        ends = [pd.MultiIndex.from_frame(self.pairs[[role, "fold"]]) for role in PAIR]
        return np.stack([table[typed.get_indexer(end)] for end in ends], axis=1)


@dataclass(frozen=True)
class Inputs(Aligned):
    """With what it also learns from. No fact of a test pair is among these tables."""

    labels: pd.DataFrame
    relations: pd.DataFrame
    rules: pd.DataFrame
    affinity: pd.DataFrame
    word_vectors: Bundle

    def label_matrix(self) -> sparse.csr_array:
        """[pairs, relations], with a one for each label."""
        labels = self.labels.merge(self.pairs[BAG].assign(pair=np.arange(len(self.pairs))), on=BAG)
        relation = pd.Index(self.relations["relation"]).get_indexer(pd.Index(labels["relation"]))
        known = relation >= 0
        cells = (np.ones(known.sum(), np.float32), (labels["pair"][known], relation[known]))
        return sparse.csr_array(cells, shape=(len(self.pairs), len(self.relations)))
