"""The one way to pack rows of bags for an encoder."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from torch import Tensor

from factmill.core.segments import Ints
from factmill.features.pairs import EncodedPairs
from factmill.models.tensors import tensor


class Batch(NamedTuple):
    """N rows, each a pair in a passage, over W windows of T tokens in all. Nothing is padded."""

    tokens: Tensor
    """[T] The windows end to end, each between its two edge tokens."""
    marks: Tensor
    """[T, 3] What `encode_text` notes of the mentions; [T, 0] if the encoder has no use for it."""
    bounds: Tensor
    """[W + 1] Where each window starts."""
    window: Tensor
    """[N] Each row's window. Rows share one only where the encoder can."""
    spans: Tensor
    """[N, 4] Where the head starts and ends in `tokens`, then the tail."""
    pair: Tensor
    """[N] Each row's pair among P. A pair counts once for each way in which its names are spelt."""
    names: Tensor
    """[P, 4] The `spans` of each pair's first row."""
    types: Tensor
    """[P, 2, most types] The head's and the tail's types; 0 fills up."""
    profiles: Tensor
    """[P, 2, any] Their profiles' vectors."""

    @classmethod
    def of(cls, encoded: EncodedPairs, rows: Ints, *, shared: bool) -> Self:
        """The batch of `rows`. If `shared`, rows that read the same tokens get one window."""
        windows, window = encoded.column("windows", rows), np.arange(len(rows))
        if shared:
            windows, window = np.unique(windows, axis=0, return_inverse=True)
        tokens, marks, bounds = encoded.tokens(windows)
        spans = encoded.column("spans", rows) + bounds[window, None] + 1
        pairs = encoded.column("pair", rows)
        first, pair = _spellings(pairs, tokens, spans)
        entities = encoded.entities[pairs[first]]
        of_pairs = (spans[first], entities.types.astype(np.int64), entities.profiles)
        return cls(*map(tensor, (tokens, marks, bounds, window, spans, pair, *of_pairs)))


def _spellings(pairs: Ints, tokens: Ints, spans: Ints) -> tuple[Ints, Ints]:
    """The first row with each pair and words in its two names, and each row's place among those."""
    sums = pd.util.hash_array(tokens).cumsum()[spans - 1]
    heads, tails = (sums[:, 1::2] - sums[:, ::2]).T
    keys = pd.util.hash_array(heads + pairs.astype(np.uint64)) + tails
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    return first, place
