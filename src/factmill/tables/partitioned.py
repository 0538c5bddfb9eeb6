"""Tables that grow with the corpus, and so are read a partition at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar

import pandas as pd

from factmill.core.parallel import parallel_map

Loader = Callable[[], pd.DataFrame]
Result = TypeVar("Result")

PARTITIONS_AT_ONCE = 32


@dataclass(frozen=True)
class PartitionedTable:
    """A table as one or more partitions, each read or computed only when it is asked for.

    Tables that are made from one another have the same partitions, so a function can take the
    partitions of several side by side.
    """

    loaders: Sequence[Loader]

    @classmethod
    def of(cls, *frames: pd.DataFrame) -> Self:
        """Partitions that are already in memory."""
        return cls([partial(frame.copy, deep=False) for frame in frames])

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return (load() for load in self.loaders)

    def __len__(self) -> int:
        return len(self.loaders)

    def __getitem__(self, some: slice) -> "PartitionedTable":
        return PartitionedTable(self.loaders[some])

    def map(
        self, function: Callable[..., pd.DataFrame], *others: "PartitionedTable"
    ) -> "PartitionedTable":
        """The table that `function` makes of each partition; nothing runs until it is read."""
        return PartitionedTable([partial(_apply, function, it) for it in self._beside(others)])

    def apply(self, function: Callable[..., Result], *others: "PartitionedTable") -> list[Result]:
        """What `function` makes of each partition, computed now and in parallel."""
        return parallel_map(partial(_apply, function), self._beside(others))

    def concat(self) -> pd.DataFrame:
        """The whole table in memory."""
        return pd.concat(self.apply(pd.DataFrame), ignore_index=True)

    def _beside(self, others: Sequence["PartitionedTable"]) -> list[tuple[Loader, ...]]:
        return list(zip(self.loaders, *(other.loaders for other in others), strict=True))


def grouped_sum(counts: PartitionedTable, key: list[str]) -> pd.DataFrame:
    """The sums of the other columns, sorted by `key`, in memory that grows only with the keys."""
    totals: list[pd.DataFrame] = []
    for first in range(0, len(counts), PARTITIONS_AT_ONCE):
        some = counts[first : first + PARTITIONS_AT_ONCE].concat()
        totals = [pd.concat([*totals, some]).groupby(key).sum().reset_index()]
    return totals[0]


def _apply(function: Callable[..., Result], loaders: Sequence[Loader]) -> Result:
    return function(*(load() for load in loaders))
