"""Many short runs kept end to end in one flat array."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def bounds_of(lengths: Ints) -> Ints:
    """Where each run starts, and where the last one ends.

    >>> bounds_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(lengths: Ints) -> Ints:
    """The run that each item is in.

    >>> owners(np.array([2, 0, 3])).tolist()
    [0, 0, 2, 2, 2]
    """
    return np.repeat(np.arange(len(lengths)), lengths)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The integers of each range, end to end.

    >>> ranges(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)


def places(lengths: Ints) -> Ints:
    """Each item's place in its run.

    >>> places(np.array([2, 0, 3])).tolist()
    [0, 1, 0, 1, 2]
    """
    return ranges(np.zeros_like(lengths), lengths)


def blocks(costs: Ints, budget: int) -> Iterator[slice]:
    """Consecutive items in blocks that overrun `budget` by less than their last item.

    >>> [(block.start, block.stop) for block in blocks(np.array([2, 2, 9, 1]), 4)]
    [(0, 2), (2, 3), (3, 4)]
    """
    firsts = np.flatnonzero(np.diff(bounds_of(costs)[:-1] // budget, prepend=-1))
    return (slice(start, stop) for start, stop in pairwise([*firsts.tolist(), len(costs)]))
