"""Which entities share a known fact: the context that tells namesakes apart."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from factmill.tables.lookup import positions


class Neighbours:
    """The known facts as an undirected graph on the row numbers of `ids`."""

    def __init__(self, ids: pd.Series, triples: pd.DataFrame) -> None:
        self._ids = ids
        ends = np.array([self.numbers(triples[role]) for role in ("head", "tail")])
        ends = ends[:, (ends[0] != ends[1]) & (ends >= 0).all(axis=0)]
        rows, columns = np.hstack([ends, ends[::-1]])
        self.graph = csr_array((np.ones(len(rows), np.bool_), (rows, columns)), (len(ids),) * 2)
        self.degrees = np.diff(self.graph.indptr)

    def numbers(self, ids: pd.Series) -> NDArray[np.intp]:
        """The row number of each id."""
        return positions(ids, self._ids)

    def of(self, entity: int) -> NDArray[np.int32]:
        """The entities that share a fact with this one, in order."""
        return np.asarray(self.graph.indices[slice(*self.graph.indptr[entity : entity + 2])])

    def joins(self, heads: NDArray[np.intp], tails: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether each pair shares a fact."""
        return np.asarray(self.graph[heads, tails]) if len(heads) else np.zeros(0, np.bool_)

    def closeness(self, entity: int, others: NDArray[np.intp]) -> float:
        """How many of the sorted `others` share a fact with the entity; a hub counts for little."""
        row = self.of(entity)
        few, many = (row, others) if len(row) < len(others) else (others, row)
        shared = few[many.take(many.searchsorted(few), mode="clip") == few]
        return float((self.degrees[shared] ** -0.5).sum())
