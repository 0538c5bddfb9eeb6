"""The one parallel construct. A run decides where the work goes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

_mapper: ContextVar[Mapper] = ContextVar("mapper", default=map)

progress_line: ContextVar[int] = ContextVar("progress_line", default=0)
"""Tells apart the tasks that share a terminal, so that each has a line for its progress."""


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order: on the run's cores, or on its Dask scheduler."""
    return list(_mapper.get()(function, items))


@contextmanager
def parallel_backend(mapper: Mapper) -> Iterator[None]:
    """Let `parallel_map` hand its work to `mapper`, which acts like the built-in `map`."""
    token = _mapper.set(mapper)
    try:
        yield
    finally:
        _mapper.reset(token)
