"""What the graph shows around a pair, without the pair's own facts.

Leaving out just the pair's own edges would give its label away: a country would have one fact
fewer exactly where the pair is one. So all pairs are dealt into slices, and a pair sees the graph
without its whole slice, which looks the same whether or not the pair is a fact.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from factmill.candidates.splits import pair_hash
from factmill.core.segments import Ints, blocks, owners, ranges
from factmill.tables import FOLDS

SLICES = 12 * FOLDS
MOST_NEIGHBOURS = 2_000
"""Paths between two entities that both have more edges than this are counted on this many."""
_EDGES_AT_ONCE = 500_000


class Paths(NamedTuple):
    """The two-step paths that join pairs: a row for each pair and kind of path, in that order."""

    pair: Ints
    kind: Ints
    """The first step times `Neighbourhood.steps`, plus the second."""
    ways: Ints
    via: Ints
    """One of the entities in the middle."""


class Neighbourhood:
    """A KB as edges both ways. Step 2r follows relation r, and step 2r + 1 goes against it."""

    def __init__(self, triples: pd.DataFrame, seed: int) -> None:
        triples = triples[triples["head"] != triples["tail"]]
        ends, self.entities = pd.factorize(pd.concat([triples["head"], triples["tail"]]), sort=True)
        relations, self.relations = pd.factorize(triples["relation"], sort=True)
        self.seed, self.steps = seed, 2 * len(self.relations)
        steps = np.concatenate([2 * relations, 2 * relations + 1])
        keys = ends << 32 | np.roll(ends, len(triples))
        order = np.lexsort((steps, keys))
        self.keys, self.step = keys[order], steps[order].astype(np.int32)
        self.slice = np.tile(self._slices(triples), 2)[order]
        # The extra entity has no edges, and stands for all that the KB does not hold.
        self.bounds = np.searchsorted(self.keys, np.arange(len(self.entities) + 2) << 32)

    def signatures(self, pairs: pd.DataFrame, role: str) -> sparse.csr_array:
        """[pairs, steps]: how many edges of each kind the pair's head, or its tail, has."""
        view, views = pd.factorize(self._numbers(pairs[role]) * SLICES + self._slices(pairs))
        entity, entities = pd.factorize(views // SLICES)
        degrees = self._degrees(entities)
        edges, owner = ranges(self.bounds[entities], degrees), owners(degrees)
        hider = pd.Index(views).get_indexer(pd.Index(entities[owner] * SLICES + self.slice[edges]))
        everything = self._count_steps(owner, edges, len(entities))
        hidden = self._count_steps(hider[hider >= 0], edges[hider >= 0], len(views))
        return (everything[entity] - hidden)[view]

    def paths(self, pairs: pd.DataFrame) -> Paths:
        """The paths from each pair's head to its tail through one other entity."""
        heads, tails = self._numbers(pairs["head"]), self._numbers(pairs["tail"])
        backwards = self._degrees(heads) > self._degrees(tails)
        near, far = np.where(backwards, [tails, heads], [heads, tails])
        degrees, slices = self._degrees(near).clip(max=MOST_NEIGHBOURS), self._slices(pairs)
        found = []
        for block in blocks(degrees + 1, _EDGES_AT_ONCE):
            pair = block.start + owners(degrees[block])
            first = ranges(self.bounds[near[block]], degrees[block])
            wanted = far[pair] << 32 | self.keys[first] & 0xFFFFFFFF
            starts = np.searchsorted(self.keys, wanted)
            meets = np.flatnonzero(self.keys.take(starts, mode="clip") == wanted)
            counts = np.searchsorted(self.keys, wanted[meets], side="right") - starts[meets]
            second, meets = ranges(starts[meets], counts), meets.repeat(counts)
            pair, first = pair[meets], first[meets]
            seen = (self.slice[first] != slices[pair]) & (self.slice[second] != slices[pair])
            edges = np.where(backwards[pair], [second, first], [first, second])
            found.append(self._count_paths(pair[seen], *edges[:, seen]))
        return Paths(*map(np.concatenate, zip(*found, strict=True)))

    def _count_paths(self, pair: Ints, from_head: Ints, from_tail: Ints) -> Paths:
        kind = self.step[from_head].astype(np.int64) * self.steps + (self.step[from_tail] ^ 1)
        _, first, ways = np.unique(pair * self.steps**2 + kind, True, return_counts=True)
        via = self.keys[from_head[first]] & 0xFFFFFFFF
        return Paths(*(column.astype(np.int32) for column in (pair[first], kind[first], ways, via)))

    def _count_steps(self, rows: Ints, edges: Ints, height: int) -> sparse.csr_array:
        cells = (np.ones(len(edges), np.float32), (rows, self.step[edges]))
        return sparse.csr_array(cells, shape=(height, self.steps))

    def _numbers(self, ids: pd.Series) -> Ints:
        numbers: Ints = self.entities.get_indexer(pd.Index(ids)) % (len(self.entities) + 1)
        return numbers

    def _degrees(self, entities: Ints) -> Ints:
        return self.bounds[entities + 1] - self.bounds[entities]

    def _slices(self, pairs: pd.DataFrame) -> Ints:
        return (pair_hash(pairs, self.seed) % np.uint64(SLICES)).astype(np.int8)
