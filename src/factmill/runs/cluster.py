"""Dask, for the runs that name a scheduler."""

import logging
import os
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from factmill.errors import FactmillError, extra
from factmill.parts import spreading
from factmill.runs.workers import MOST_WORKERS, Crew, map_on_cores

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
        with spreading(map_on_cores):
            yield
        return
    with ExitStack() as stack:
        client = _connect(scheduler, stack)
        if not client.nthreads():
            logger.info("The scheduler has no workers yet. The run waits for one.")
        client.run(_share_cores)
        with spreading(partial(_map, client)):
            yield


def _connect(scheduler: str, stack: ExitStack) -> "Client":
    with extra("dask", "`scheduler`"):
        import dask
        from distributed import Client, LocalCluster
    if scheduler == "local":
        # Dask would limit threads through this process's own environment, which changes results.
        stack.enter_context(dask.config.set({"distributed.nanny.pre-spawn-environ": {}}))
        cluster = LocalCluster(
            n_workers=min(os.cpu_count() or 1, MOST_WORKERS),
            threads_per_worker=1,
            memory_limit=0,  # Dask would kill a worker whose fold needs more than an even share
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            silence_logs=logging.ERROR,
        )
        scheduler = stack.enter_context(cluster).scheduler_address
    try:
        client: Client = stack.enter_context(Client(scheduler, timeout=_SECONDS_TO_CONNECT))
    except (OSError, TypeError, ValueError) as error:
        raise FactmillError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    return client


def _map(client: "Client", function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """`function` of each item, on the workers.

    What the items share, such as the KB, is sent once. It goes as a task and not as scattered
    data, so the scheduler can hand it out again when a worker dies.
    """
    import cloudpickle
    import dask

    items = list(items)
    message = cloudpickle.dumps((function, items))
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        work = client.submit(pickle.loads, message, pure=False)
    call = partial(_call, Crew.of(len(items)).threads)
    calls = [client.submit(call, work, index, pure=False) for index in range(len(items))]
    return list(client.gather(calls))


def _share_cores() -> None:
    """Let a worker's idle threads sleep: they would spin on cores that other workers need."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def _call(threads: int, work: tuple[Callable[[Any], Any], Sequence[Any]], index: int) -> Any:
    import torch

    function, items = work
    with _ONE_AT_A_TIME:
        # The number of threads decides the order of torch's sums, and so the last digits.
        torch.set_num_threads(threads)
        return function(items[index])
