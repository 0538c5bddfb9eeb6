"""Scoring bags with a trained reader, in bounded pieces."""

from functools import partial

import numpy as np
import torch
from scipy import sparse

from factmill.core.parallel import parallel_map
from factmill.core.segments import Floats, Ints, blocks, bounds_of, owners
from factmill.core.shards import Shard
from factmill.features.pairs import EncodedPairs
from factmill.models.reader.batch import Batch
from factmill.models.reader.heads import RowLogits
from factmill.models.reader.network import Reader
from factmill.models.tensors import mixed_precision, tensor
from factmill.tables import LOWEST_SCORE

_TOKENS_AT_ONCE = 64_000
_LEAST_ROW_COST = 24
"""However short its passage, a row needs as much memory as this many tokens."""
_SHARED_ROW_COST = 8
"""The same for a transformer's token, and for a row that shares its passage."""
_PARTS_IN_TASK = 4


@torch.inference_mode()
def read(reader: Reader, encoded: EncodedPairs, rows: Ints, sizes: Ints) -> tuple[Floats, Floats]:
    """Score the B bags that N `rows` make up, `sizes` of them at a time.

    Returns each bag's probabilities [B, R], and how clearly each row's wording states each
    relation [N, R].
    """
    logits = row_logits(reader, encoded, rows)
    probabilities = reader.probabilities(logits, tensor(owners(sizes)))
    return probabilities.cpu().numpy(), reader.support(logits).cpu().numpy()


@torch.inference_mode()
def row_logits(reader: Reader, encoded: EncodedPairs, rows: Ints) -> RowLogits:
    """What the reader makes of each of the `rows`."""
    order, parts = _in_parts(reader, encoded, rows)
    with mixed_precision():
        pieces = [reader(Batch.of(encoded, it, shared=reader.shares_windows)) for it in parts]
    back = tensor(np.argsort(order))
    return RowLogits(*(torch.cat(it).index_select(0, back) for it in zip(*pieces, strict=True)))


def read_passages(reader: Reader, encoded: EncodedPairs, rows: Ints) -> Shard:
    """What each of `rows` states, from one reading of each passage.

    The shard has a sparse matrix [all rows, R] of the probabilities that are worth keeping.
    """
    order, parts = _in_parts(reader, encoded, rows)
    tasks = [parts[it] for it in blocks(np.ones(len(parts), np.int64), _PARTS_IN_TASK)]
    found = parallel_map(partial(_read_parts, reader, encoded), tasks)
    stacked = sparse.vstack(
        [*found, sparse.csr_array((1, reader.relations), dtype=np.float32)], "csr"
    )
    places = np.full(encoded.bounds[-1], len(rows))
    places[rows[order]] = np.arange(len(rows))
    matrix = stacked[places]
    return {
        name: np.asarray(getattr(matrix, name)) for name in ("data", "indices", "indptr", "shape")
    }


def recall(row_scores: Shard, rows: Ints, sizes: Ints) -> tuple[Floats, Floats]:
    """As `read`, from what `read_passages` has kept. A bag has its best row's score."""
    parts = tuple(row_scores[name] for name in ("data", "indices", "indptr"))
    support = sparse.csr_array(parts, shape=tuple(row_scores["shape"]))[rows].toarray()
    return np.maximum.reduceat(support, bounds_of(sizes)[:-1]), support


@torch.inference_mode()
def _read_parts(reader: Reader, encoded: EncodedPairs, parts: list[Ints]) -> sparse.csr_array:
    found = []
    for rows in parts:
        with mixed_precision():
            support = reader.support(reader(Batch.of(encoded, rows, shared=reader.shares_windows)))
        found.append(sparse.csr_array((support * (support >= LOWEST_SCORE)).cpu().numpy()))
    return sparse.vstack(found, "csr")


def _in_parts(reader: Reader, encoded: EncodedPairs, rows: Ints) -> tuple[Ints, list[Ints]]:
    """An order of `rows` with each passage's together, and the rows in bounded parts."""
    windows = encoded.column("windows", rows)
    lengths = windows @ np.array([-1, 1, -1, 1])
    if not reader.shares_windows:
        order = np.argsort(windows[:, 0], kind="stable")
        costs = lengths[order].clip(min=_LEAST_ROW_COST)
        return order, [rows[order[it]] for it in blocks(costs, _TOKENS_AT_ONCE)]
    order = np.lexsort((windows[:, 0], lengths))
    bounds = np.flatnonzero(np.diff(windows[order, 0], prepend=-1, append=-1))
    costs = _SHARED_ROW_COST * (np.diff(bounds) + lengths[order[bounds[:-1]]])
    return order, [
        rows[order[bounds[it.start] : bounds[it.stop]]] for it in blocks(costs, _TOKENS_AT_ONCE)
    ]
