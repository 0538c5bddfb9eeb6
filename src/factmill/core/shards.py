"""Arrays that grow with the corpus, in shards that are mapped into memory and not read."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factmill.core.segments import Ints, bounds_of

Shard = Mapping[str, NDArray[Any]]
"""Named arrays. The next shard goes on where each of them ends."""

Shards = Sequence[Shard]


def take(shards: Shards, name: str, places: Ints) -> NDArray[Any]:
    """The rows at `places` of an array, as if its shards lay end to end.

    >>> shards = [{"x": np.array([5, 6])}, {"x": np.array([7])}]
    >>> take(shards, "x", np.array([2, 0, 2])).tolist()
    [7, 5, 7]
    """
    arrays = [shard[name] for shard in shards]
    if len(arrays) == 1:
        return arrays[0][places]
    bounds = bounds_of(np.array(list(map(len, arrays))))
    owner = bounds.searchsorted(places, side="right") - 1
    taken = np.empty((len(places), *arrays[0].shape[1:]), arrays[0].dtype)
    for number in np.flatnonzero(np.bincount(owner)):
        own = owner == number
        taken[own] = arrays[number][places[own] - bounds[number]]
    return taken
