"""Dask, with a real scheduler and worker processes on this machine."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import joblib
import pytest
import torch

from factmill.core.errors import FactmillError, MachineError
from factmill.core.parallel import parallel_map
from factmill.runs import cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture
def two_workers(tmp_path):
    """A scheduler's address, and its two workers' processes."""
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", local_directory=tmp_path
    ) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=2", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path}"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_worker_killed_in_training_changes_no_fact(
    two_workers, mill, small_job, small_workdir, tmp_path, results
):
    address, (victim, _) = two_workers
    workdir, ended = tmp_path / "work", threading.Event()

    def kill_after_first_epoch():
        while not ended.is_set():
            if any(workdir.glob("06_models/reader_checkpoints/[!.]*")):
                victim.kill()
                return
            time.sleep(0.01)

    killer = threading.Thread(target=kill_after_first_epoch)
    killer.start()
    try:
        code, said = mill(**small_job, workdir=workdir, scheduler=address)
    finally:
        ended.set()
        killer.join()
    assert code == 0, said
    assert victim.poll() == -signal.SIGKILL
    assert results(workdir) == results(small_workdir)


def test_local_workers_keep_order_and_pass_on_a_refusal(monkeypatch):
    def refuse(item):
        raise FactmillError(f"not {item}")

    monkeypatch.setattr(cluster, "MOST_WORKERS", 1)
    with cluster.connected("local"):
        items, processes = zip(
            *parallel_map(lambda item: (item, os.getpid()), range(5)), strict=True
        )
        with pytest.raises(FactmillError, match="not 7"):
            parallel_map(refuse, [7])
    assert items == (0, 1, 2, 3, 4)
    assert os.getpid() not in processes


def test_local_workers_get_the_threads_of_a_local_run(monkeypatch):
    def threads(_):
        return torch.get_num_threads()

    monkeypatch.setattr(cluster, "MOST_WORKERS", 1)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(joblib, "cpu_count", lambda **_: 6)
    with cluster.connected(None):
        on_cores = parallel_map(threads, range(3))
    with cluster.connected("local"):
        assert parallel_map(threads, range(3)) == on_cores
    assert "OMP_NUM_THREADS" not in os.environ


def test_a_local_cluster_has_a_worker_for_each_core_that_the_run_may_use(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with cluster.connected("local"):
        assert len(distributed.get_client().nthreads()) == 1


def test_a_task_that_kills_its_workers_is_the_machines_failure(monkeypatch):
    import dask

    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        cluster.connected("local"),
        pytest.raises(MachineError, match="workers keep dying"),
    ):
        parallel_map(lambda _: os.kill(os.getpid(), signal.SIGKILL), [0])


@pytest.mark.parametrize("waits", [False, True], ids=["between tasks", "during a task"])
def test_a_scheduler_that_goes_away_is_the_machines_failure(monkeypatch, caplog, waits):
    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--host=127.0.0.1"]
    command += ["--port=0", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as scheduler:
        try:
            address = next(it for it in scheduler.stderr if "Scheduler at" in it).split()[-1]
            with cluster.connected(address):
                killer = threading.Timer(0.5 if waits else 0, scheduler.kill)
                killer.start()
                while not waits and distributed.get_client().status == "running":
                    time.sleep(0.01)
                with pytest.raises(MachineError, match="scheduler has gone away"):
                    parallel_map(str, range(2))  # no worker ever comes
        finally:
            scheduler.kill()
    assert "Traceback" not in caplog.text


def test_a_scheduler_that_does_not_answer_is_named(mill, workdir, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        code, said = mill(workdir=workdir, scheduler=address)
    assert code == 1
    assert f"No Dask scheduler answers at {address}" in said
