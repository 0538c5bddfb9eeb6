"""Tables that grow with the corpus, and work that can be spread over machines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

import pandas as pd

Item = TypeVar("Item")
Result = TypeVar("Result")
Loader = Callable[[], pd.DataFrame]
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

_mapper: ContextVar[Mapper] = ContextVar("mapper", default=map)

lane: ContextVar[int] = ContextVar("lane", default=0)
"""Tells apart the tasks that share a terminal, so that each has a line for its progress."""


def spread(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order: on the run's cores, or on its Dask scheduler."""
    return list(_mapper.get()(function, items))


@contextmanager
def spreading(mapper: Mapper) -> Iterator[None]:
    """Let `spread` hand its work to `mapper`, which acts like the built-in `map`."""
    token = _mapper.set(mapper)
    try:
        yield
    finally:
        _mapper.reset(token)


@dataclass(frozen=True)
class Parts:
    """A table as one or more partitions, each read or computed only when it is asked for."""

    loaders: Sequence[Loader]

    @classmethod
    def of(cls, *frames: pd.DataFrame) -> Self:
        """Partitions that are already in memory."""
        return cls([frame.copy for frame in frames])

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return (load() for load in self.loaders)

    def map(self, function: Callable[[pd.DataFrame], pd.DataFrame]) -> "Parts":
        """The table that `function` makes of each partition; nothing runs until it is read."""
        return Parts([partial(_apply, function, load) for load in self.loaders])

    def concat(self) -> pd.DataFrame:
        """The whole table in memory."""
        return pd.concat(spread(_read, self.loaders), ignore_index=True)


def _apply(function: Callable[[pd.DataFrame], pd.DataFrame], load: Loader) -> pd.DataFrame:
    return function(load())


def _read(load: Loader) -> pd.DataFrame:
    return load()
