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
from factmill.models.reader.reading import read
from factmill.tables import LOWEST_SCORE, NO_FOLD, PASSAGE_SUPPORT, PRIOR_SCORES, READER_SCORES
from factmill.tables.partitioned import PartitionedTable

LEAST_CHANCE = 5e-4
MOST_CANDIDATES = 100
"""Of one pair, so that a thousand relations cost the combiner no more than a hundred."""
RANKS_KEPT = 20
"""A held-out pair keeps its reader's best relations, however low, for Hits@K."""
_ROWS_IN_BATCH = 16_000
_CELLS_IN_BATCH = 4_000_000


class PairBatch(NamedTuple):
    """Pairs of one split and fold, which the same models score."""

    pairs: Ints
    mirror: Ints
    """The place among `pairs` of each one's reverse, or -1."""
    fold: int
    is_held_out: bool


def score_out_of_fold(
    models: FoldModels, encoded: EncodedPairs, graph: Shards, pairs: pd.DataFrame, relations: int
) -> list[PartitionedTable]:
    """READER_SCORES, PRIOR_SCORES and PASSAGE_SUPPORT, with a partition for each batch."""
    score = partial(_score_batch, models, encoded, graph)
    scored = parallel_map(score, pair_batches(pairs, relations))
    empty = [it.empty_table().to_pandas() for it in (READER_SCORES, PRIOR_SCORES, PASSAGE_SUPPORT)]
    return [PartitionedTable.of(*frames) for frames in zip(*scored or [empty], strict=True)]


def pair_batches(pairs: pd.DataFrame, relations: int) -> Iterator[PairBatch]:
    """The pairs that some model is blind to, with both directions of each in one batch."""
    table = pairs.assign(pair=np.arange(len(pairs)), key=pair_hash(pairs))
    if model_folds(pairs) == [NO_FOLD]:
        table = table[table["split"] != "train"]
    mirrors, budget = mirror_pairs(pairs), min(_ROWS_IN_BATCH, _CELLS_IN_BATCH // relations)
    for _, group in table.sort_values("key", kind="stable").groupby(["split", "fold"]):
        units = group.groupby("key")["sentences"].agg(["size", "sum"])
        bounds, (split, fold) = (
            bounds_of(units["size"].to_numpy()),
            group.iloc[0][["split", "fold"]],
        )
        for block in blocks(units["sum"].to_numpy(), budget):
            own = np.sort(group["pair"].to_numpy()[bounds[block.start] : bounds[block.stop]])
            mirror = np.where(mirrors[own] < 0, -1, own.searchsorted(mirrors[own]))
            yield PairBatch(own, mirror, int(fold), split != "train")


def _score_batch(
    models: FoldModels, encoded: EncodedPairs, graph: Shards, batch: PairBatch
) -> list[pd.DataFrame]:
    scored = [_signals(model, encoded, graph, batch.pairs) for model in models.blind_to(batch.fold)]
    signals, supports = zip(*scored, strict=True)
    chance = np.max([np.maximum(it["text"], it["prior"]) for it in signals], axis=0)
    is_candidate = (chance > LEAST_CHANCE) & _among_best(chance, MOST_CANDIDATES)
    pair, relation = np.nonzero(_cells_to_keep(batch, is_candidate, signals))
    cells = {
        "pair": batch.pairs[pair].astype(np.int32),
        "relation": relation.astype(np.int32),
        "is_candidate": is_candidate[pair, relation],
    }
    table = pd.concat(
        pd.DataFrame(cells | {name: it[pair, relation] for name, it in own.items()}).assign(
            model=np.int8(number)
        )
        for number, own in enumerate(signals)
    ).reset_index(drop=True)
    support = np.mean(supports, axis=0)
    best = best_passages(encoded, batch.pairs, support, *np.nonzero(is_candidate))
    return [table.filter(READER_SCORES.names), table.filter(PRIOR_SCORES.names), best]


def _signals(
    model: FoldModel, encoded: EncodedPairs, graph: Shards, pairs: Ints
) -> tuple[dict[str, Floats], Floats]:
    """Each signal [B, R] by its column's name, and the support [N, R] of each row."""
    rows, sizes = encoded.rows(pairs), encoded.sizes(pairs)
    text, support = read(model.reader, encoded, rows, sizes)
    support *= encoded.column("clarity", rows)[:, None]
    signals = {"text": text, "support": np.maximum.reduceat(support, bounds_of(sizes)[:-1])}
    if not model.prior:  # the reader stands in for it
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
            kept |= (own["text"] >= LOWEST_SCORE) | _among_best(own["text"], RANKS_KEPT)
    return kept


def _among_best(values: Floats, count: int) -> NDArray[np.bool_]:
    """Whether each value is as high as the `count` highest of its row."""
    if values.shape[1] <= count:
        return np.ones(values.shape, np.bool_)
    return values >= np.partition(values, -count, axis=1)[:, -count, None]
