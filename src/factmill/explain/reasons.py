"""What in the graph suggests a fact, in words."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from factmill.core.segments import Floats, Ints, blocks, owners, ranges
from factmill.core.shards import Shard
from factmill.features.graph import GraphFeatures, GraphVocabulary
from factmill.kb.display import DisplayNames
from factmill.tables import PAIR

WEAKEST_PATH = 0.1
FEWEST_PEERS = 3
_BY_PATH = "The KB has “{}” and “{}”; {:.0%} of the pairs that are joined so have this relation."
_BY_PEERS = "{} is the {} of at least {:.0f} “{}” facts in the KB."
_PATHS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Reasons:
    """Words for what the graph features of the pairs hold."""

    graph: Shard
    vocabulary: GraphVocabulary
    entity_ids: pd.Index
    names: DisplayNames

    def of(self, facts: pd.DataFrame, confidence: Floats) -> NDArray[np.object_]:
        """For each fact its most confident path or, without one, its entities' facts of that kind.

        A fact has its `pair`, and its relation's `column` in the paths' `confidence` [paths, R].
        """
        reasons = self._peers(facts)
        fact, path, best = self._best_paths(facts, confidence)
        head, tail = (pd.Index(facts[role])[fact] for role in PAIR)
        via = self.entity_ids[self.graph["path_vias"][path]]
        kinds = np.array(self.vocabulary.paths, np.int64)[self.graph["path_columns"][path]]
        first, second = np.divmod(kinds, self.vocabulary.steps)
        edges = map(self.names.spell, (self._edge(head, first, via), self._edge(via, second, tail)))
        reasons[fact] = list(map(_BY_PATH.format, *edges, best))
        return reasons

    def _best_paths(self, facts: pd.DataFrame, confidence: Floats) -> tuple[Ints, Ints, Floats]:
        """The facts that have a confident path, that path's place, and its confidence."""
        pair, relation = facts["pair"].to_numpy(), facts["column"].to_numpy()
        bounds, columns = self.graph["path_bounds"], self.graph["path_columns"]
        counts = bounds[pair + 1] - bounds[pair]
        best, highest = np.zeros(len(pair), np.int64), np.zeros(len(pair), np.float32)
        for some in blocks(counts, _PATHS_AT_ONCE):
            fact, path = some.start + owners(counts[some]), ranges(bounds[pair[some]], counts[some])
            own = confidence[columns[path], relation[fact]]
            np.maximum.at(highest, fact, own)
            wins = own == highest[fact]
            best[fact[wins]] = path[wins]
        found = np.flatnonzero(highest >= WEAKEST_PATH)
        return found, best[found], highest[found]

    def _edge(self, start: pd.Index, step: Ints, end: pd.Index) -> pd.DataFrame:
        """A step of a path as the fact that it is."""
        head, tail = start.where(step % 2 == 0, end), end.where(step % 2 == 0, start)
        relation = pd.Index(self.graph["relations"])[step // 2]
        return pd.DataFrame({"head": head, "relation": relation, "tail": tail})

    def _peers(self, facts: pd.DataFrame) -> NDArray[np.object_]:
        """That the head, or the tail, is often in this place of this relation; else nothing."""
        features = GraphFeatures.of([self.graph])
        number = features.numbers(facts["relation"].tolist())
        edges = np.expm1(2 * features.counts(facts["pair"].to_numpy(), number)[:, :4]).round()
        reasons, most = np.full(len(facts), "", object), np.full(len(facts), FEWEST_PEERS - 1)
        for role, counts in zip(PAIR, (edges[:, 0], edges[:, 3]), strict=True):
            more = np.flatnonzero(counts > most)
            names = self.names.name(facts[role].iloc[more])
            labels = self.names.label(facts["relation"].iloc[more])
            reasons[more] = list(map(_BY_PEERS.format, names, repeat(role), counts[more], labels))
            most[more] = counts[more]
        return reasons
