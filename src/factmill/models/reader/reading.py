"""Scoring bags with a trained reader, in bounded pieces."""

import numpy as np
import torch

from factmill.core.segments import Floats, Ints, blocks, owners
from factmill.features.pairs import EncodedPairs
from factmill.models.reader.batch import Batch
from factmill.models.reader.heads import RowLogits
from factmill.models.reader.network import Reader
from factmill.models.tensors import mixed_precision, tensor

_TOKENS_AT_ONCE = 64_000
_LEAST_ROW_COST = 24
"""However short its passage, a row needs as much memory as this many tokens."""


@torch.inference_mode()
def read(reader: Reader, encoded: EncodedPairs, rows: Ints, sizes: Ints) -> tuple[Floats, Floats]:
    """Score the B bags that N `rows` make up, `sizes` of them at a time.

    Returns each bag's probabilities [B, R], and how clearly each row's wording states each
    relation [N, R].
    """
    windows = encoded.column("windows", rows)
    # Rows of one passage go together, since they share words or the whole window.
    order = np.argsort(windows[:, 0], kind="stable")
    row_cost = (windows[order] @ np.array([-1, 1, -1, 1])).clip(min=_LEAST_ROW_COST)
    with mixed_precision():
        pieces = [
            reader(Batch.of(encoded, rows[order[block]], shared=reader.shares_windows))
            for block in blocks(row_cost, _TOKENS_AT_ONCE)
        ]
    back = tensor(np.argsort(order))
    logits = RowLogits(*(torch.cat(it).index_select(0, back) for it in zip(*pieces, strict=True)))
    probabilities = reader.probabilities(logits, tensor(owners(sizes)))
    return probabilities.cpu().numpy(), reader.support(logits).cpu().numpy()
