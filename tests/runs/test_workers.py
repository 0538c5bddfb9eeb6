"""Work on this machine's cores, in real forked processes."""

import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import ThreadpoolController

from factmill.core.errors import FactmillError
from factmill.core.parallel import parallel_map
from factmill.datasets.inputs import corpus
from factmill.pipelines.reporting import nodes
from factmill.runs import cluster, workers
from factmill.runs.workers import MOST_WORKERS, WorkerPlan

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or torch.cuda.is_available(), reason="one process does all here"
)


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with cluster.connected(None):
        yield


@pytest.fixture
def set_threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@given(st.integers(2, 100), st.integers(2, 128))
def test_a_plan_has_no_idle_worker_and_no_threads_beyond_the_cores(tasks, cores):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", str(cores))
        plan = WorkerPlan.of(tasks)
    assert min(tasks, cores, MOST_WORKERS) <= plan.workers <= min(tasks, MOST_WORKERS)
    assert plan.threads == 1 or plan.workers * plan.threads <= cores


def test_results_keep_their_order_and_inputs_are_not_copied(two_cores):
    def task(item):
        time.sleep(0.01 * (item[0] % 3))
        return item[0], os.getpid(), set(parallel_map(lambda _: os.getpid(), range(3)))

    cannot_be_pickled = threading.Lock()
    numbers, processes, nested = zip(
        *parallel_map(task, ((number, cannot_be_pickled) for number in range(9))), strict=True
    )
    assert numbers == tuple(range(9))
    assert os.getpid() not in processes
    assert list(nested) == [{process} for process in processes]


def test_one_task_or_one_core_needs_no_worker(two_cores, monkeypatch):
    assert parallel_map(lambda _: os.getpid(), [0]) == [os.getpid()]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert parallel_map(lambda _: os.getpid(), range(2)) == [os.getpid()] * 2


def test_a_refusal_stops_the_other_tasks(two_cores, tmp_path):
    def task(item):
        if not item:
            raise FactmillError("not this one")
        time.sleep(30)
        (tmp_path / "went on").touch()

    others = set(psutil.Process().children())
    with pytest.raises(FactmillError, match="not this one"):
        parallel_map(task, range(20))
    assert set(psutil.Process().children()) <= others
    assert not (tmp_path / "went on").exists()


def test_numpy_has_one_thread_while_a_run_lasts(mill, workdir, monkeypatch):
    pools = ThreadpoolController().select(threading_layer="pthreads")
    if not pools.info():
        pytest.skip("numpy has another BLAS here")
    during = []
    monkeypatch.setattr(nodes, "summarise", lambda *_, **__: during.extend(pools.info()) or "")
    with pools.limit(limits=2):
        assert mill(workdir=workdir).code == 0
        assert {pool["num_threads"] for pool in during} == {1}
        assert {pool["num_threads"] for pool in pools.info()} == {2}


def test_the_commands_idle_threads_sleep():
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    command = [sys.executable, "-c", "import factmill.cli, torch"]
    environment["OMP_DISPLAY_ENV"] = "verbose"
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert "GOMP_SPINCOUNT = '0'" in done.stderr


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGINT])
def test_no_worker_outlives_its_run(end):
    script = (
        "import os, signal, time; from factmill.runs.workers import map_on_cores\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "map_on_cores(lambda _: (os.write(1, b'at work\\n'), time.sleep(120)), range(2))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes) as run:
        assert [run.stdout.readline() for _ in range(2)] == [b"at work\n"] * 2
        run.send_signal(end)
        run.communicate(timeout=60)  # the pipe closes only when every worker has gone
    assert run.returncode == -end


def test_workers_have_threads_even_after_the_run_has_used_its_own(monkeypatch, set_threads):
    def work(_):
        return torch.get_num_threads(), int(torch.ones(10**6).relu().sum())

    set_threads(3)
    assert work(0) == (3, 10**6)
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    assert workers.map_on_cores(work, range(2)) == [(2, 10**6)] * 2


def test_workers_change_no_fact(mill, small_job, results, tmp_path, monkeypatch, set_threads):
    set_threads(1)
    monkeypatch.setattr(corpus, "PARTITION_CHARACTERS", 20_000)
    for cores in "12":
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        code, said = mill(**small_job, workdir=tmp_path / cores)
        assert code == 0, said
    assert len(list((tmp_path / "2" / "03_primary" / "sentences.parquet").iterdir())) > 1
    assert results(tmp_path / "1") == results(tmp_path / "2")
