"""This machine's cores, as forked processes that start with all that the run has in memory.

Processes scale where threads do not: linking is Python, and a reader's steps are too small to
share out well.
"""

import multiprocessing
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from threading import RLock, Thread
from typing import Any, NamedTuple, cast

from threadpoolctl import ThreadpoolController

from factmill.core.parallel import progress_line
from factmill.runs.failures import in_worker

MOST_WORKERS = 8
"""Each holds a partition, a fold or a block in memory."""


class WorkerPlan(NamedTuple):
    """How many processes take on some tasks, and how many of torch's threads each task has."""

    workers: int
    threads: int

    @classmethod
    def of(cls, tasks: int) -> "WorkerPlan":
        """The plan on this machine."""
        if min(tasks, cores()) < 2 or not _can_fork():
            torch = sys.modules.get("torch")
            return cls(1, torch.get_num_threads() if torch else 1)
        # Three folds on two cores end sooner if they all take turns than if one is left for last.
        workers = min(tasks if tasks < 2 * cores() else cores(), MOST_WORKERS)
        return cls(workers, max(1, cores() // workers))


def cores() -> int:
    """The cores that a run may use: `OMP_NUM_THREADS`, or else all that it is allowed."""
    import joblib

    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return max(1, int(asked)) if asked.isdecimal() else joblib.cpu_count(only_physical_cores=True)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep numpy's OpenBLAS to one thread: several spin as they wait, whatever the wait policy."""
    pools = ThreadpoolController().select(threading_layer="pthreads")
    return cast(AbstractContextManager[Any], pools.limit(limits=1))


def map_on_cores(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """`function` of each item. Only the results are copied between processes."""
    items = list(items)
    plan = WorkerPlan.of(len(items))
    if plan.workers == 1:
        return list(map(function, items))
    context = multiprocessing.get_context("fork")
    recalled, recall = context.Pipe(duplex=False)
    job = _Job(function, items, plan, recalled)
    with recalled, recall, ProcessPoolExecutor(plan.workers, context, _start, (job,)) as pool:
        try:
            tasks = deque(pool.submit(_work, index) for index in range(len(items)))
            return [pickle.loads(tasks.popleft().result()) for _ in items]
        except BaseException:
            recall.send("stop")
            raise


def _can_fork() -> bool:
    """Forking is safe on Linux alone, and a forked process cannot use its parent's GPU."""
    torch = sys.modules.get("torch")
    has_gpu = torch is not None and torch.cuda.is_available()
    return sys.platform == "linux" and not has_gpu and not multiprocessing.current_process().daemon


class _Job(NamedTuple):
    function: Callable[[Any], Any]
    items: Sequence[Any]
    plan: WorkerPlan
    recalled: Connection
    """Has something to read once the run has failed or is interrupted."""

    def do(self, index: int) -> bytes:
        progress_line.set(index % self.plan.workers)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(self.plan.threads)
        with in_worker():
            # multiprocessing's pickler would put tensors in shared memory, which containers lack.
            return pickle.dumps(self.function(self.items[index]))


_jobs: list[_Job] = []
"""In a worker, the one job that it was forked for."""


def _start(job: _Job) -> None:
    """Make a new worker one that only its parent stops, and that does not outlive it."""
    from tqdm import tqdm

    def leave_with(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    _jobs.append(job)
    tqdm.set_lock(RLock())  # another thread may have held the parent's at the fork
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=leave_with, args=[multiprocessing.parent_process()], daemon=True).start()


def _work(index: int) -> bytes:
    """Do one task, unless the job is recalled first."""
    (job,) = _jobs
    # The forked thread would wait for ever on its OpenMP team, which stayed in the parent.
    with ThreadPoolExecutor(1) as fresh:
        task = fresh.submit(job.do, index)
        while not job.recalled.poll():
            if wait([task], timeout=0.1).done:
                return task.result()
        os._exit(1)
