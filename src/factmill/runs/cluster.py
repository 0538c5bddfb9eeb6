"""Dask, for the runs that name a scheduler."""

import asyncio
import logging
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from factmill.core.errors import FactmillError, MachineError, extra
from factmill.core.parallel import parallel_backend
from factmill.runs.failures import in_worker
from factmill.runs.workers import MOST_WORKERS, WorkerPlan, cores, map_on_cores

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)

_SECONDS_TO_CONNECT = 10

_ONE_AT_A_TIME = threading.Lock()
"""A worker's threads share torch's random state, so tasks that overlapped would not repeat."""


@contextmanager
def connected(scheduler: str | None) -> Iterator[None]:
    """Let `parts.spread` use the workers of `scheduler`, or else this machine's cores."""
    if scheduler is None:
        with parallel_backend(map_on_cores):
            yield
        return
    with ExitStack() as stack:
        client = _connect(scheduler, stack)
        if not client.nthreads():
            logger.info("The scheduler has no workers yet. The run waits for one.")
        with parallel_backend(partial(_map, client)):
            yield


def _connect(scheduler: str, stack: ExitStack) -> "Client":
    with extra("dask", "`scheduler`"):
        import dask
        from distributed import Client, LocalCluster
    if scheduler == "local":
        # Dask would limit threads through this process's own environment, which changes results.
        stack.enter_context(dask.config.set({"distributed.nanny.pre-spawn-environ": {}}))
        cluster = LocalCluster(
            n_workers=min(cores(), MOST_WORKERS),
            threads_per_worker=1,
            memory_limit=0,  # Dask would kill a worker whose fold needs more than an even share
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            silence_logs=logging.ERROR,
        )
        scheduler = stack.enter_context(cluster).scheduler_address
    dasks_logger = logging.getLogger("distributed.client")
    dasks_logger.addFilter(_is_not_a_cancellation)
    stack.callback(dasks_logger.removeFilter, _is_not_a_cancellation)
    try:
        client: Client = stack.enter_context(Client(scheduler, timeout=_SECONDS_TO_CONNECT))
    except (OSError, TypeError, ValueError) as error:
        raise FactmillError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    return client


def _is_not_a_cancellation(record: logging.LogRecord) -> bool:
    """A client that is closed while it looks for a lost scheduler logs a long traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _map(client: "Client", function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """`function` of each item, on the workers.

    What the items share, such as the KB, is sent once. It goes as a task and not as scattered
    data, so the scheduler can hand it out again when a worker dies.
    """
    import cloudpickle
    import dask
    from distributed import KilledWorker

    items = list(items)
    message = cloudpickle.dumps((function, items))
    call = partial(_call, WorkerPlan.of(len(items)).threads)
    try:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            work = client.submit(pickle.loads, message, pure=False)
        calls = [client.submit(call, work, index, pure=False) for index in range(len(items))]
        return list(client.gather(calls))
    except KilledWorker:
        raise MachineError(
            "Dask's workers keep dying on one task, most likely for lack of memory."
        ) from None
    except Exception as error:
        if isinstance(error, CancelledError) or client.status != "running":
            raise MachineError("The Dask scheduler has gone away. Start it again.") from None
        raise


def _call(threads: int, work: tuple[Callable[[Any], Any], Sequence[Any]], index: int) -> Any:
    import torch

    function, items = work
    with _ONE_AT_A_TIME, in_worker():
        # The number of threads decides the order of torch's sums, and so the last digits.
        torch.set_num_threads(threads)
        return function(items[index])
