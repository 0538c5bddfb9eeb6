"""Looking up and matching millions of strings, which pandas would each turn into an object."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from factmill.core.segments import Ints

Ids = pd.Series | pd.Index


def positions(ids: Ids, among: Ids) -> NDArray[np.intp]:
    """Where each id first stands `among` others, or -1.

    >>> positions(pd.Series(["b", "z"]), pd.Series(["a", "b"])).tolist()
    [1, -1]
    """
    found = pc.index_in(pa.array(ids, pa.large_string()), pa.array(among, pa.large_string()))
    return np.asarray(found.fill_null(-1), np.intp)


def is_among(ids: Ids, known: Ids) -> NDArray[np.bool_]:
    """Whether each id is one of the `known`."""
    return positions(ids, known) >= 0


def matches(texts: Ids | pa.Array, pattern: str) -> NDArray[np.bool_]:
    r"""Whether `pattern` is the whole of each text. Unlike `re`, Arrow knows Unicode's classes.

    >>> matches(pd.Series(["émile", "Émile"]), r"\p{Ll}+").tolist()
    [True, False]
    """
    found = pc.match_substring_regex(pa.array(texts, pa.large_string()), f"^(?:{pattern})$")
    return np.asarray(found, np.bool_)


def sorted_positions(numbers: Ints, among: Ints) -> Ints:
    """Where each number stands `among` sorted others, or -1.

    >>> sorted_positions(np.array([7, 4, 9]), np.array([2, 7])).tolist()
    [1, -1, -1]
    """
    places = among.searchsorted(numbers)
    found = places < len(among)
    found[found] = among[places[found]] == numbers[found]
    return np.where(found, places, -1)
