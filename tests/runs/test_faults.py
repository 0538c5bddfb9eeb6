"""Kills, full disks, busy folders and mistakes, through the command."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import torch

from factmill.core.parallel import parallel_map
from factmill.datasets.files import reading
from factmill.models import scoring
from factmill.runs.folder import WorkFolder


def snapshot(workdir):
    """Every file but the caches of digests."""
    files = (it for it in workdir.rglob("*") if it.is_file() and it.stem not in {"seen", "digests"})
    return {path: path.read_bytes() for path in files}


def test_a_run_killed_in_every_stage_gives_the_same_facts(
    tmp_path, small_job, results, monkeypatch
):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # the renames are counted in one process
    params = ",".join(f"{name}={value}" for name, value in small_job.items())
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    command = [sys.executable, Path(__file__).with_name("kills.py"), "0", params, whole, broken]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert results(broken) == results(whole)
    assert {it.relative_to(broken) for it in broken.rglob("*")} == {
        it.relative_to(whole) for it in whole.rglob("*")
    }


def test_a_full_disk_is_said_briefly_and_the_run_goes_on_later(
    mill, workdir, small_workdir, results, monkeypatch
):
    def write_half(table, path, **options):
        path.write_bytes(b"PAR1")
        raise OSError(errno.ENOSPC, "No space left on device")

    shutil.rmtree(workdir / "08_reporting")
    with monkeypatch.context() as patch:
        patch.setattr(pq, "write_table", write_half)
        code, said = mill(workdir=workdir)
    assert code == 1
    assert "Error: The disk is full." in said
    assert "evaluation     up to date" in mill(workdir=workdir).said
    assert results(workdir) == results(small_workdir)


def _kill_a_worker():
    parallel_map(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(2))


def _blame_a_file(_=None):
    with reading(Path(__file__)):
        raise OSError(errno.EMFILE, "Too many open files")


_FORKS = pytest.mark.skipif(
    sys.platform != "linux" or torch.cuda.is_available(), reason="one process does all here"
)


@pytest.mark.parametrize(
    ("fail", "message"),
    [
        pytest.param(_kill_a_worker, "worker process was killed", marks=_FORKS),
        (lambda: bytearray(2**60), "not enough memory"),
        (lambda: torch.empty(2**56), "not enough memory"),
        (_blame_a_file, "Too many open files"),
        (lambda: parallel_map(_blame_a_file, range(2)), "Too many open files"),
    ],
    ids=["worker", "memory", "torch", "reader", "reader in a worker"],
)
def test_a_failure_of_the_machine_in_scoring_keeps_the_training(
    mill, workdir, monkeypatch, fail, message
):
    def failing(*_, **__):
        monkeypatch.setenv("OMP_NUM_THREADS", "2")
        fail()

    readers = workdir / "06_models/readers/arrays.safetensors"
    before = readers.read_bytes()
    monkeypatch.setattr(scoring, "parallel_map", failing)
    code, said = mill(workdir=workdir, training__epochs=1)
    monkeypatch.undo()
    assert (code, message in said, "Finished work is kept" in said) == (1, True, True), said
    assert readers.read_bytes() != before
    (workdir / "twin").hardlink_to(readers)
    assert mill("-p", "training", workdir=workdir).code == 0
    assert readers.samefile(workdir / "twin")


def test_a_run_that_ends_at_any_rename_leaves_nothing_that_looks_like_the_users(
    mill, workdir, small_workdir, monkeypatch
):
    def ending_at(left, rename):
        def counted(*paths):
            if (left.pop() if left else None) is None:
                raise SystemExit(9)  # at every later rename too, so that nothing is tidied up
            return rename(*paths)

        return counted

    exports, code, allowed = workdir / "08_reporting/exports", 9, 0
    while code:
        left = [True] * allowed
        with monkeypatch.context() as patch:
            patch.setattr(os, "rename", ending_at(left, os.rename))
            patch.setattr(os, "replace", ending_at(left, os.replace))
            iri = f"urn:test:{allowed}:"
            code, _ = mill("--nodes", "export_facts", workdir=workdir, reporting__base_iri=iri)
        assert mill("--nodes", "export_facts", workdir=workdir, reporting__base_iri="").code == 0
        assert list(snapshot(exports).values()) == [
            (small_workdir / it.relative_to(workdir)).read_bytes() for it in snapshot(exports)
        ]
        assert len(snapshot(exports)) == 4
        allowed += 1
    assert allowed > 8


def test_a_busy_folder_is_refused(mill, workdir):
    before = snapshot(workdir)
    with WorkFolder(workdir).occupied():
        code, said = mill(workdir=workdir, seed=1)
    assert (code, snapshot(workdir)) == (1, before)
    assert "Another run is using" in said


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("triples", None, "bad.tsv: no such file"),
        ("triples", "", "bad.tsv"),
        ("triples", "head\trelation\ttail\nxq\tr\tzq\n", "entities"),
        ("reviews", "head\trelation\ttail\tverdict\na\tr\tb\taccept\n", "line 2"),
        ("rules", "not\tthese\n1\t2\n", "bad.tsv"),
        ("vectors", None, "bad.tsv: no such file"),
    ],
)
def test_a_refused_run_leaves_results_and_parameters_as_they_were(
    mill, workdir, tmp_path, name, content, message
):
    if content is not None:
        (tmp_path / "bad.tsv").write_text(content)
    before = snapshot(workdir)
    code, said = mill(workdir=workdir, alignment__max_entities=3, **{name: tmp_path / "bad.tsv"})
    error = said.partition("Error: ")[2]
    assert (code, snapshot(workdir)) == (1, before)
    assert message in error
    assert len(error.splitlines()) <= 4


@pytest.mark.parametrize(
    ("args", "params", "message"),
    [
        (["--pipeline", "decodng"], {}, "no pipeline `decodng`. Did you mean `decoding`?"),
        (["--pipelines", "benchmark,predict"], {}, "Run one at a time"),
        (["--pipeline", "benchmark"], {}, "needs `train` and `test`"),
        (["--pipeline", "predict"], {}, "needs `model` and `corpus`"),
        (["--nodes", "nothing"], {}, "nothing"),
        ([], {"corpus": "docs"}, "needs `triples`"),
        ([], {"sead": 1}, "Did you mean `seed`?"),
    ],
)
def test_a_mistaken_command_writes_nothing(mill, tmp_path, args, params, message):
    code, said = mill(*args, workdir=tmp_path / "work", **params)
    assert code == 1
    assert message in said
    assert not list(tmp_path.iterdir())


def test_the_demo_never_replaces_a_users_results(mill, workdir):
    before = snapshot(workdir)
    assert "demo" not in mill(workdir=workdir).said.replace(str(workdir), "")
    assert "demo would replace" in mill(workdir=workdir, corpus="", triples="", entities="").said
    assert snapshot(workdir) == before
    shutil.rmtree(workdir / ".factmill")
    assert "demo would replace" in mill(workdir=workdir).said


def test_an_input_is_never_written_to(mill, workdir):
    before = snapshot(workdir)
    for inputs in ({"triples": workdir / "08_reporting/facts.parquet"}, {"corpus": workdir.parent}):
        assert "would write to it" in mill(workdir=workdir, **inputs).said
    assert snapshot(workdir) == before


def test_a_newer_work_folder_is_refused(mill, workdir):
    (workdir / ".factmill/made.json").write_text(json.dumps({"format": 99}))
    assert "Upgrade factmill" in mill(workdir=workdir).said
