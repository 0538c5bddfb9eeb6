"""The one way to pack rows of bags for an encoder."""

from typing import NamedTuple, Self

import numpy as np
from torch import Tensor

from factmill.core.segments import Ints
from factmill.features.pairs import EncodedPairs
from factmill.models.tensors import tensor


class Batch(NamedTuple):
    """N rows, each a pair in a passage, over W windows of T tokens in all. Nothing is padded."""

    tokens: Tensor
    """[T] The windows end to end, each between its two edge tokens."""
    bounds: Tensor
    """[W + 1] Where each window starts."""
    window: Tensor
    """[N] Each row's window. Rows share one only where the encoder can."""
    spans: Tensor
    """[N, 4] Where the head starts and ends in `tokens`, then the tail."""
    types: Tensor
    """[N, 2, most types] The head's and the tail's types; 0 fills up."""
    profiles: Tensor
    """[N, 2, any] Their profiles' vectors."""

    @classmethod
    def of(cls, encoded: EncodedPairs, rows: Ints, *, shared: bool) -> Self:
        """The batch of `rows`. If `shared`, rows that read the same tokens get one window."""
        windows, window = encoded.column("windows", rows), np.arange(len(rows))
        if shared:
            windows, window = np.unique(windows, axis=0, return_inverse=True)
        tokens, bounds = encoded.tokens(windows)
        spans = encoded.column("spans", rows) + bounds[window, None] + 1
        entities = encoded.entities_of(rows)
        arrays = (tokens, bounds, window, spans, entities.types.astype(np.int64), entities.profiles)
        return cls(*map(tensor, arrays))
