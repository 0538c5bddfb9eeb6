"""The one scorer: what the readers and the priors make of pairs that they never learnt from."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from factmill.candidates.splits import mirror_pairs, model_folds, pair_hash
from factmill.core.parallel import parallel_map
from factmill.core.segments import Floats, Ints, blocks, bounds_of
from factmill.core.shards import Shards
from factmill.explain.evidence import best_passages
from factmill.features.graph import GraphFeatures
from factmill.features.pairs import EncodedPairs
from factmill.models.cross_fitting import FoldModel, FoldModels
from factmill.models.reader.reading import read, recall
from factmill.tables import (
    LOWEST_SCORE,
    NO_FOLD,
    PASSAGE_SUPPORT,
    PRIOR_SCORES,
    READER_SCORES,
    empty,
)
from factmill.tables.partitioned import PartitionedTable

LEAST_CHANCE = 5e-4
LEAST_NEW_CHANCE = 5e-3
"""For a pair with a new entity, of which the graph has nothing to add."""
MOST_CANDIDATES = 100
"""Of one pair, so that a thousand relations cost the combiner no more than a hundred."""
RANKS_KEPT = 20
"""A held-out pair keeps its reader's best relations, however low, for Hits@K."""
_ALIKE = ["split", "fold", "is_known"]
_ROWS_IN_BATCH = 16_000
_CELLS_IN_BATCH = 4_000_000


class PairBatch(NamedTuple):
    """Pairs of one split and fold, which the same models score."""

    pairs: Ints
    mirror: Ints
    """The place among `pairs` of each one's reverse, or -1."""
    fold: int
    is_held_out: bool
    is_known: bool


def score_out_of_fold(
    models: FoldModels,
    encoded: EncodedPairs,
    row_scores: Shards,
    graph: Shards,
    pairs: pd.DataFrame,
    relations: int,
) -> list[PartitionedTable]:
    """READER_SCORES, PRIOR_SCORES and PASSAGE_SUPPORT, with a partition for each batch."""
    score = partial(_score_batch, models, encoded, row_scores, graph)
    scored = parallel_map(score, pair_batches(pairs, relations))
    scored = scored or [list(map(empty, (READER_SCORES, PRIOR_SCORES, PASSAGE_SUPPORT)))]
    return [PartitionedTable.of(*frames) for frames in zip(*scored, strict=True)]


def scored_pairs(pairs: pd.DataFrame) -> Ints:
    """The rows of the pairs that get scores: all, but for the training pairs of supplied files."""
    return np.flatnonzero((pairs["split"] != "train") | (model_folds(pairs) != [NO_FOLD]))


def pair_batches(pairs: pd.DataFrame, relations: int) -> Iterator[PairBatch]:
    """The pairs that get scores, with both directions of each in one batch."""
    table = pairs.assign(pair=np.arange(len(pairs)), key=pair_hash(pairs)).iloc[scored_pairs(pairs)]
    mirrors, budget = mirror_pairs(pairs), min(_ROWS_IN_BATCH, _CELLS_IN_BATCH // relations)
    for _, group in table.sort_values("key", kind="stable").groupby(_ALIKE):
        units = group.groupby("key")["sentences"].agg(["size", "sum"])
        bounds = bounds_of(units["size"].to_numpy())
        split, fold, is_known = group.iloc[0][_ALIKE]
        for block in blocks(units["sum"].to_numpy(), budget):
            own = np.sort(group["pair"].to_numpy()[bounds[block.start] : bounds[block.stop]])
            mirror = np.where(mirrors[own] < 0, -1, own.searchsorted(mirrors[own]))
            yield PairBatch(own, mirror, int(fold), split != "train", bool(is_known))


def _score_batch(
    models: FoldModels, encoded: EncodedPairs, row_scores: Shards, graph: Shards, batch: PairBatch
) -> list[pd.DataFrame]:
    scored = [_signals(it, encoded, row_scores, graph, batch) for it in models.blind_to(batch.fold)]
    signals, supports = zip(*scored, strict=True)
    chance = np.max([np.maximum(it["text"], it["prior"]) for it in signals], axis=0)
    least = LEAST_CHANCE if batch.is_known else LEAST_NEW_CHANCE
    is_candidate = (chance > least) & _among_best(chance, MOST_CANDIDATES)
    kept = _cells_to_keep(batch, is_candidate, signals) if batch.is_known else is_candidate
    best = best_passages(encoded, batch.pairs, np.mean(supports, axis=0), *np.nonzero(is_candidate))
    pair, relation = np.nonzero(kept)
    cells = {
        "pair": batch.pairs[pair].astype(np.int32),
        "relation": relation.astype(np.int32),
        "is_candidate": is_candidate[pair, relation],
        "stated": np.zeros(len(pair), np.float32),
    }
    cells["stated"][cells["is_candidate"]] = best.loc[best["rank"] == 1, "support"]
    table = pd.concat(
        pd.DataFrame(cells | {name: it[pair, relation] for name, it in own.items()}).assign(
            model=np.int8(number)
        )
        for number, own in enumerate(signals)
    ).reset_index(drop=True)
    return [table.filter(READER_SCORES.names), table.filter(PRIOR_SCORES.names), best]


def _signals(
    model: FoldModel, encoded: EncodedPairs, row_scores: Shards, graph: Shards, batch: PairBatch
) -> tuple[dict[str, Floats], Floats]:
    """Each signal [B, R] by its column's name, and the support [N, R] of each row."""
    pairs = batch.pairs
    rows, sizes = encoded.rows(pairs), encoded.sizes(pairs)
    if row_scores:
        text, support = recall(row_scores[0], rows, sizes)
    else:
        text, support = read(model.reader, encoded, rows, sizes)
    if encoded.has("clarity"):
        support *= encoded.column("clarity", rows)[:, None]
    signals = {"text": text, "support": np.maximum.reduceat(support, bounds_of(sizes)[:-1])}
    if not (model.prior and batch.is_known):  # the reader stands in for it
        return signals | {"prior": text, "path": np.zeros_like(text)}, support
    prior, path = model.prior.score(GraphFeatures.of(graph)[pairs], encoded.entities[pairs])
    return signals | {"prior": prior, "path": path}, support


def _cells_to_keep(
    batch: PairBatch, is_candidate: NDArray[np.bool_], signals: tuple[dict[str, Floats], ...]
) -> NDArray[np.bool_]:
    """[B, R]: the candidates, and what the combiner compares them with.

    That is the same relation of the reversed pair, and each signal's two best relations.
    """
    kept = is_candidate | (is_candidate[batch.mirror] & (batch.mirror >= 0)[:, None])
    everyone = np.arange(len(kept))
    for own in signals:
        for values in map(np.copy, own.values()):
            for _ in range(2):
                best = values.argmax(axis=1)
                kept[everyone, best], values[everyone, best] = True, -1
        if batch.is_held_out:
            is_ranked = _among_best(own["text"], RANKS_KEPT) & (own["text"] > 0)
            kept |= (own["text"] >= LOWEST_SCORE) | is_ranked
    return kept


def _among_best(values: Floats, count: int) -> NDArray[np.bool_]:
    """Whether each value is as high as the `count` highest of its row."""
    if values.shape[1] <= count:
        return np.ones(values.shape, np.bool_)
    return values >= np.partition(values, -count, axis=1)[:, -count, None]
