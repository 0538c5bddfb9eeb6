"""The errors that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class FactmillError(Exception):
    """A mistake in the user's inputs or settings, shown as its message alone.

    The message names the file, the line and the cause where it can, and what to change.
    """


class MachineError(Exception):
    """A failure of the machine or the cluster, shown as its message alone. It undoes no work."""


@contextmanager
def extra(name: str, needed_by: str) -> Iterator[None]:
    """Around an import: name the install extra that is needed, should it be missing."""
    try:
        yield
    except ImportError:
        raise FactmillError(
            f"{needed_by} needs the `{name}` extra. In factmill's checkout: pip install '.[{name}]'"
        ) from None
