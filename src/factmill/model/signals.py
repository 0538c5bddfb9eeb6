"""What the readers and the priors make of pairs, a block of pairs at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from factmill.kb.neighbourhood import Neighbourhood, Paths
from factmill.kb.split import pair_hash
from factmill.model.clues import Clues
from factmill.model.combiner import features
from factmill.model.extractor import Blueprint, Member
from factmill.model.inputs import Aligned
from factmill.reader.bags import Bags, Ends
from factmill.reader.reading import read
from factmill.segments import Floats, Ints, blocks, bounds_of
from factmill.text.clarity import clarity

LEAST_CHANCE = 5e-4
MOST_CANDIDATES = 100
"""Of one pair, so that a thousand relations cost the combiner no more than a hundred."""
_ROWS_IN_BLOCK = 16_000
_CELLS_IN_BLOCK = 4_000_000


class Material:
    """The inputs as one model's numbers."""

    def __init__(self, inputs: Aligned, blueprint: Blueprint, graph: Neighbourhood | None) -> None:
        self.pairs, self.blueprint, self.graph = inputs.pairs, blueprint, graph
        self.profiles = inputs.entity_profiles[["partners", "sentences"]]
        lexicon, options = blueprint.lexicon, blueprint.options
        ends = Ends(inputs.pair_types(lexicon.types) * options.types, *inputs.pair_profiles())
        self.bags = Bags.of(
            inputs.sentences, inputs.bags, self.pairs, ends, lexicon.tokeniser(), options
        )
        by_sentence = clarity(inputs.sentences, blueprint.closed_share)
        self.clarity = by_sentence[self.bags.sentence].to_numpy(np.float32)

    def clues(self, pairs: Ints, paths: Paths) -> Clues:
        """What the prior is told of `pairs`, which have these `paths`."""
        assert self.graph
        assert self.blueprint.landmarks
        table, ends = self.pairs.iloc[pairs], self.bags.ends[pairs]
        return Clues.of(table, ends, paths, self.graph, self.profiles, self.blueprint.landmarks)

    def blocks(self, pairs: Ints) -> Iterator["Block"]:
        """`pairs` in blocks of one split and fold each, with both directions side by side."""
        table = self.pairs.iloc[pairs]
        table = table.assign(pair=pairs, key=pair_hash(table)).sort_values(["key", "head"])
        budget = min(_ROWS_IN_BLOCK, _CELLS_IN_BLOCK // len(self.blueprint.relations))
        for _, group in table.groupby(["split", "fold"]):
            units = group.groupby("key")["sentences"].agg(["size", "sum"])
            bounds = bounds_of(units["size"].to_numpy())
            for block in blocks(units["sum"].to_numpy(), budget):
                yield Block(
                    self, group["pair"].to_numpy()[bounds[block.start] : bounds[block.stop]]
                )


@dataclass(frozen=True)
class Signals:
    """What one member makes of a block's B pairs and N rows."""

    text: Floats
    """[B, R] The reader's probabilities."""
    prior: Floats
    """[B, R] The prior's or, without one, the reader's again."""
    confidence: Floats
    """[B, R] That of the best path."""
    support: Floats
    """[N, R] How clearly each sentence states each relation."""


@dataclass(frozen=True)
class Block:
    """Some pairs that the same members score."""

    material: Material
    pairs: Ints

    @cached_property
    def table(self) -> pd.DataFrame:
        """The block's rows of the `pairs` table."""
        return self.material.pairs.iloc[self.pairs]

    @cached_property
    def sizes(self) -> Ints:
        """The number of sentences in each bag."""
        return self.material.bags.sizes(self.pairs)

    @cached_property
    def paths(self) -> Paths:
        """The paths that join the pairs."""
        assert self.material.graph
        return self.material.graph.paths(self.table)

    @cached_property
    def clues(self) -> Clues:
        """What the prior is told of the pairs."""
        return self.material.clues(self.pairs, self.paths)

    @property
    def fold(self) -> int:
        """The fold that the pairs are in."""
        return int(self.table["fold"].iloc[0])

    def signals(self, member: Member) -> Signals:
        """Read the bags and weigh the clues."""
        rows = self.material.bags.rows(self.pairs)
        reading = read(member.reader, self.material.bags, rows, self.sizes)
        text, support = reading.probabilities, reading.support * self.material.clarity[rows, None]
        if not member.prior:
            return Signals(text, text, np.zeros_like(text), support)
        prior = member.prior
        return Signals(text, prior.probabilities(self.clues), prior.best_paths(self.clues), support)

    def features(self, signals: Signals, pair: Ints, relation: Ints) -> Floats:
        """What the combiner is told of these candidates."""
        support = np.maximum.reduceat(signals.support, bounds_of(self.sizes)[:-1])
        mirrored = np.flatnonzero(np.diff(pair_hash(self.table)) == 0)
        mirror = np.full(len(self.pairs), -1)
        mirror[mirrored], mirror[mirrored + 1] = mirrored + 1, mirrored
        stacked = np.stack([signals.text, signals.prior, signals.confidence, support], axis=2)
        counts = [np.log(self.sizes[pair, None])]
        if graph := self.material.graph:
            numbers = graph.relations.get_indexer(pd.Index(self.material.blueprint.relations))
            counts.append(self.clues.counts(pair, numbers[relation]))
        return features(stacked, mirror, np.hstack(counts), pair, relation)


def candidates(signals: list[Signals]) -> tuple[Ints, Ints]:
    """The pair and the relation of all that some reader or prior gives a chance."""
    chance = np.max([np.maximum(one.text, one.prior) for one in signals], axis=0)
    least = np.sort(chance, axis=1)[:, -MOST_CANDIDATES:][:, :1]
    pair, relation = np.nonzero((chance > LEAST_CHANCE) & (chance >= least))
    return pair, relation
