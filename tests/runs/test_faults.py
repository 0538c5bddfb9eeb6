"""Kills, full disks, busy folders and mistakes, through the command."""

import errno
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from factmill.runs.folder import WorkFolder


def snapshot(workdir):
    """Every file but the cache of fingerprints."""
    files = (it for it in workdir.rglob("*") if it.is_file() and it.name != "seen.json")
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
        ("reviews", "head\trelation\ttail\tverdict\na\tr\tb\taccept\na\tr\tb\treject\n", "line 3"),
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
    (workdir / ".factmill/made.json").write_text(json.dumps({"format": 2}))
    assert "Upgrade factmill" in mill(workdir=workdir).said
