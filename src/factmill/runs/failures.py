"""Whose failure it is, the user's or the machine's, and how to say so in a few lines."""

import errno
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import TypeVar

from factmill.core.errors import FactmillError, MachineError

Cause = TypeVar("Cause", bound=BaseException)

_NO_ACCESS = {errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST}
_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
_NO_RESOURCE = {errno.EAGAIN, errno.EMFILE, errno.ENFILE, errno.EIO}
_TORCH_HAS_NO_MEMORY = ("DefaultCPUAllocator", "out of memory")
"""torch raises a plain RuntimeError, whose message has one of these."""

_ONE_PROCESS = "With OMP_NUM_THREADS=1 in the environment, one process does all, in less memory."


def find_cause(error: BaseException | None, kind: type[Cause]) -> Cause | None:
    """`error` or the error behind it that is of `kind`: Kedro wraps what a dataset raises."""
    while error is not None and not isinstance(error, kind):
        error = error.__cause__
    return error


def is_refusal(error: BaseException) -> bool:
    """Whether the user made a mistake, which alone undoes a run."""
    return find_cause(error, FactmillError) is not None and not _machines_failure(error)


def explain(error: BaseException) -> str | None:
    """What to tell the user, or nothing for a bug, which deserves its traceback."""
    if failure := _machines_failure(error):
        return f"{failure}\nFinished work is kept: the same command goes on from here."
    if refusal := find_cause(error, FactmillError):
        return str(refusal)
    if (denial := find_cause(error, OSError)) and denial.errno in _NO_ACCESS:
        return f"Cannot use {denial.filename or 'a file'}: {denial.strerror}."
    return None


@contextmanager
def in_worker() -> Iterator[None]:
    """Around a task: name a failure of the machine, since an error travels without its causes."""
    try:
        yield
    except Exception as error:
        if failure := _machines_failure(error):
            raise MachineError(failure) from None
        raise


def _machines_failure(error: BaseException | None) -> str | None:
    """What the machine lacked, even if a reader took that for the fault of its file."""
    match error:
        case None:
            return None
        case MachineError():
            return str(error)
        case BrokenExecutor():
            return f"A worker process was killed, most likely for lack of memory. {_ONE_PROCESS}"
        case OSError() if error.errno in _NO_ROOM:
            return "The disk is full. Free some space."
        case OSError() if error.errno in _NO_RESOURCE:
            return f"The system failed: {error}."
        case _ if _lacks_memory(error):
            return f"There is not enough memory. {_ONE_PROCESS}"
    return _machines_failure(error.__cause__ or error.__context__)


def _lacks_memory(error: BaseException) -> bool:
    if isinstance(error, RuntimeError):
        return any(words in str(error) for words in _TORCH_HAS_NO_MEMORY)
    return isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
