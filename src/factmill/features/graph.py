"""What the prior is told of a pair: its place in the graph, and its entities' types and usage."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from factmill.core.section import Section
from factmill.core.segments import Floats, Ints, bounds_of
from factmill.core.shards import Shard, Shards
from factmill.features.entities import EntityFeatures
from factmill.features.neighbourhood import Neighbourhood, Paths
from factmill.kb.values import is_value
from factmill.tables import PAIR
from factmill.tables.lookup import positions

MOST_PATHS = 8_000
MOST_FAMILIAR = 5_000
FEWEST_PAIRS = 5
ENTITY_COUNTS, PAIR_COUNTS = 3, 5
GRAPH_COUNTS = 2 * (2 + ENTITY_COUNTS) + PAIR_COUNTS
COMPANION, COMPANION_STEPS = "", 2
"""The relation of an entity to its companions. It sorts first, so it has the first two steps."""

_MATRICES = ("head", "tail", "pair")


def neighbourhood_of(triples: pd.DataFrame, profiles: pd.DataFrame, seed: int) -> Neighbourhood:
    """The known facts, with an edge from each entity to those that it is most named with."""
    edges = profiles[["id", "companions"]].explode("companions").set_axis(PAIR, axis=1)
    edges = edges.assign(relation=COMPANION).astype("str")
    edges = pd.concat([triples, edges], ignore_index=True)
    return Neighbourhood(edges[~is_value(edges["head"]) & ~is_value(edges["tail"])], seed)


class GraphVocabulary(Section):
    """What the columns of the graph features stand for. A model without a prior has none."""

    steps: int = 0
    types: int = 0
    profile_size: int = 0
    paths: list[int] = []  # noqa: RUF012 - pydantic copies a default
    """The common kinds of path."""
    familiar: list[str] = []  # noqa: RUF012
    """The entities in enough pairs to have a vector of their own."""

    @classmethod
    def of(cls, steps: int, paths: Paths, profiles: pd.DataFrame, types: int) -> Self:
        """Choose the paths and entities that occur often enough to learn about."""
        return cls(
            steps=steps,
            types=types,
            profile_size=len(profiles["vector"].iloc[0]),
            paths=_commonest(pd.Series(paths.kind).value_counts(), MOST_PATHS).tolist(),
            familiar=_commonest(profiles.set_index("id")["partners"], MOST_FAMILIAR).tolist(),
        )

    @property
    def entity_size(self) -> int:
        """The number of features of one entity."""
        return self.steps + self.types + len(self.familiar) + ENTITY_COUNTS

    @property
    def pair_size(self) -> int:
        """The number of features of how two entities are joined."""
        return len(self.paths) + PAIR_COUNTS


def _commonest(counts: pd.Series, most: int) -> pd.Index:
    return counts[counts >= FEWEST_PAIRS].sort_index().nlargest(most).index


@dataclass(frozen=True)
class GraphFeatures:
    """Sparse matrices with a row for each known pair."""

    head: sparse.csr_array
    tail: sparse.csr_array
    pair: sparse.csr_array
    relations: NDArray[np.str_]
    """Those of the graph. An entity's first columns count its edges of each, out and in."""

    @classmethod
    def of(cls, shards: Shards) -> Self:
        """The features that `encode_graph` made. Nothing is copied."""
        (shard,) = shards
        head, tail, pair = (
            sparse.csr_array(
                tuple(shard[f"{name}_{part}"] for part in ("data", "indices", "indptr")),
                shape=tuple(shard[f"{name}_shape"]),
            )
            for name in _MATRICES
        )
        return cls(head, tail, pair, shard["relations"])

    def __getitem__(self, pairs: Ints) -> "GraphFeatures":
        return GraphFeatures(self.head[pairs], self.tail[pairs], self.pair[pairs], self.relations)

    def numbers(self, relations: list[str]) -> Ints:
        """Each relation's number in the graph, or -1 for one that the graph lacks."""
        return pd.Index(self.relations).get_indexer(pd.Index(relations))

    def counts(self, pair: Ints, relation: Ints) -> Floats:
        """[N, GRAPH_COUNTS]: both entities' edges of a relation, and the pair's other counts.

        `relation` is by its number in the graph. The edges are the first four, as log(1 + n) / 2.
        """
        distinct, pair = np.unique(pair, return_inverse=True)
        own = self[distinct]
        sides = (own.head, own.tail)
        steps = 2 * relation.clip(min=0)[:, None] + np.arange(2)
        facts = [side[pair[:, None], steps].toarray() * (relation >= 0)[:, None] for side in sides]
        others = [*(side[:, -ENTITY_COUNTS:] for side in sides), own.pair[:, -PAIR_COUNTS:]]
        return np.hstack([*facts, *(block.toarray()[pair] for block in others)])


def encode_graph(
    pairs: pd.DataFrame,
    graph: Neighbourhood,
    paths: Paths,
    features: EntityFeatures,
    profiles: pd.DataFrame,
    entities: pd.DataFrame,
    vocabulary: GraphVocabulary,
) -> Shard:
    """The `GraphFeatures` of `pairs`, and those of their `paths` that a reason can quote.

    For each pair, `path_bounds` gives a run of `path_columns`, with an entity's row in `path_vias`.
    """
    rows, sentences = np.arange(len(pairs)), pairs["sentences"].to_numpy()
    features = features[rows]
    usage = np.vstack([profiles[["partners", "sentences"]], [1, 0]])
    matrices, shares = [], []
    for side, role in enumerate(PAIR):
        signatures = graph.signatures(pairs, role)
        partners, uses = usage[features.profile[:, side]].T
        # Both directions count in a profile. New text may name a pair more often than that.
        uses = np.maximum(uses / 2, sentences)
        typed = features.types[:, side].astype(np.int64) - 1
        familiar = positions(pairs[role], pd.Series(vocabulary.familiar, dtype="str"))
        blocks = [
            signatures.log1p() / 2,
            _cells(rows.repeat(typed.shape[1]), typed.ravel(), 1, (len(rows), vocabulary.types)),
            _cells(rows, familiar, 1, (len(rows), len(vocabulary.familiar))),
            np.log1p([signatures.sum(axis=1), partners, uses]).T / 4,
        ]
        matrices.append(_side_by_side(blocks))
        shares += [2 * np.sqrt(sentences / uses), sentences * partners / uses]

    columns = pd.Index(vocabulary.paths, dtype=np.int32).get_indexer(pd.Index(paths.kind))
    joins = _cells(paths.pair, columns, np.log1p(paths.ways), (len(rows), len(vocabulary.paths)))
    # Two well-known entities have hundreds of paths, which must not drown the other features.
    joins.data *= np.repeat((1 + np.diff(joins.indptr)) ** -0.25, np.diff(joins.indptr))
    matrices.append(_side_by_side([joins, np.log1p([sentences, *shares]).T]))

    vias = positions(graph.entities, entities["id"]).astype(np.int32)[paths.via]
    in_kb = np.minimum(*np.divmod(paths.kind, graph.steps)) >= COMPANION_STEPS
    quotable = in_kb & (columns >= 0) & (vias >= 0)
    shard: dict[str, NDArray[Any]] = {
        "relations": graph.relations.to_numpy(np.str_),
        "path_bounds": bounds_of(np.bincount(paths.pair[quotable], minlength=len(pairs))),
        "path_columns": columns[quotable].astype(np.int16),
        "path_vias": vias[quotable],
    }
    for name, matrix in zip(_MATRICES, matrices, strict=True):
        for part in ("data", "indices", "indptr", "shape"):
            shard[f"{name}_{part}"] = np.asarray(getattr(matrix, part))
    return shard


def _cells(
    rows: Ints, columns: Ints, values: Floats | float, shape: tuple[int, int]
) -> sparse.csr_array:
    """A matrix of these cells, less those in column -1."""
    kept = columns >= 0
    data = np.broadcast_to(values, kept.shape)[kept].astype(np.float32)
    places = tuple(axis[kept].astype(np.int32) for axis in (rows, columns))
    return sparse.csr_array((data, places), shape=shape)


def _side_by_side(blocks: list[sparse.csr_array | Floats]) -> sparse.csr_array:
    return sparse.hstack([sparse.csr_array(block, dtype=np.float32) for block in blocks], "csr")
