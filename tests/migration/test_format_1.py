"""What the first release stored, made here by that release's own code."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

from factmill.api import Model
from factmill.config.options import flatten
from factmill.runs.folder import WorkFolder
from factmill.tables import FACT

RELEASE = "8039c42"
AS_IT_WAS = {"preset": "fast", "decoding.suggestions": True}
SCRIPT = """
import json, pathlib, sys
import pandas as pd
from kedro.framework.project import configure_project
from factmill.api import Model
from factmill.cli import run

configure_project("factmill")
def mill(params):
    run(["--params", params], standalone_mode=False)

mill(f"{sys.argv[1]},workdir=work,decoding.threshold=0.4")
facts = pd.read_parquet("work/08_reporting/facts.parquet")[["head", "relation", "tail"]]
judged = facts.iloc[[0, 1, -1]].assign(verdict=["reject", "accept", "accept"])
judged.to_csv("reviews.csv", index=False)
mill("workdir=work,reviews=reviews.csv")
texts = [path.read_text() for path in sorted(pathlib.Path("inputs/corpus").iterdir())]
Model.load("work").predict(texts, threshold=0.4).to_parquet("predicted.parquet")
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory, small_job):
    """A folder with `inputs`, `reviews.csv`, the release's `work` and what it `predicted`."""
    archive = ["git", "archive", RELEASE, "src", "conf"]
    code = subprocess.run(archive, cwd=Path(__file__).parents[2], capture_output=True, check=False)
    if code.returncode:
        pytest.skip("this copy of the project lacks its history")
    if pd.__version__ == "3.0.0":
        pytest.skip("the release itself fails under this pandas")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "released"
    with FileLock(f"{folder}.lock"):
        if not (folder / "predicted.parquet").exists():
            with tarfile.open(fileobj=io.BytesIO(code.stdout)) as files:
                files.extractall(folder / "code", filter="data")
            shutil.copytree(small_job["corpus"].parent, folder / "inputs")
            inputs = {
                it: f"inputs/{small_job[it].name}" for it in ("corpus", "triples", "entities")
            }
            given = small_job | inputs | {"preset": "default"}
            params = ",".join(f"{name}={it}" for name, it in given.items())
            environment = os.environ | {"PYTHONPATH": str(folder / "code" / "src")}
            subprocess.run(
                [sys.executable, "-c", SCRIPT, params], cwd=folder, env=environment, check=True
            )
    return folder


@pytest.fixture
def old(released, tmp_path):
    """A copy of the release's work folder."""
    return shutil.copytree(released / "work", tmp_path / "work")


def worked(outcome):
    assert outcome.code == 0, outcome.said
    return re.findall(r"^(\w+) +[\d.]+ s$", outcome.said, re.MULTILINE)


def facts_in(workdir):
    return pd.read_parquet(workdir / "08_reporting" / "facts.parquet")


def parameters_of(workdir):
    return WorkFolder(workdir).parameters()


def assert_predicts_as_it_did(workdir, released):
    texts = [path.read_text() for path in sorted((released / "inputs/corpus").iterdir())]
    then, now = pd.read_parquet(released / "predicted.parquet"), Model.load(workdir).predict(texts)
    assert len(then) > 500
    assert now["kb_probability"].equals(now["probability"])
    pd.testing.assert_frame_equal(
        *(it[then.columns].set_index(FACT).sort_index() for it in (now, then)), atol=1e-4
    )


def test_its_model_predicts_as_it_did_and_is_only_read(mill, old, released, tmp_path):
    before = {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}
    assert_predicts_as_it_did(old, released)
    worked(mill(model=old, corpus=released / "inputs/corpus", workdir=tmp_path / "new"))
    assert set(facts_in(tmp_path / "new")["reason"]) > {"", "Under the threshold of 0.4"}
    assert {path: path.read_bytes() for path in old.rglob("*") if path.is_file()} == before


def test_its_folder_keeps_its_facts_parameters_verdicts_and_model(mill, old, released):
    readers = old / "06_models" / "readers"
    assert worked(mill(workdir=old)) == ["training", "decoding", "evaluation", "reporting"]
    assert not (readers.parent / "reader_history.parquet").exists()  # it only saved the model anew
    then = facts_in(released / "work")
    stored = json.loads((released / "work/.factmill/parameters.json").read_text())
    pd.testing.assert_frame_equal(facts_in(old)[then.columns], then)
    assert flatten(parameters_of(old)) == flatten(stored["parameters"]) | AS_IT_WAS
    judged = pd.read_csv(released / "reviews.csv").merge(facts_in(old))
    assert judged["accepted"].tolist() == [False, True, True]
    assert not list(old.rglob("*.edited*"))
    assert worked(mill(workdir=old)) == []
    assert_predicts_as_it_did(old, released)


def test_a_later_stage_runs_alone_even_after_the_inputs_have_gone(mill, old, tmp_path):
    record = old / ".factmill" / "parameters.json"
    record.write_text(record.read_text().replace("released/inputs", "gone"))
    (old / "08_reporting/exports/facts.csv").write_text("my notes")
    given = {"workdir": old, "decoding.threshold": 0.7}
    assert worked(mill("--pipelines", "decoding,evaluation,reporting", **given))[0] == "decoding"
    assert "Under the threshold of 0.7" in set(facts_in(old)["reason"])
    assert (old / "08_reporting/exports/facts.edited.csv").read_text() == "my notes"


@pytest.mark.parametrize("opened_first", [False, True])
def test_a_change_to_training_gives_what_a_new_folder_would(mill, old, tmp_path, opened_first):
    if opened_first:
        worked(mill(workdir=old))
    worked(mill(workdir=old, training__prior_epochs=2))
    worked(mill(**flatten(parameters_of(old)), workdir=tmp_path / "new"))
    pd.testing.assert_frame_equal(facts_in(old), facts_in(tmp_path / "new"))
    assert not list(old.rglob("*.edited*"))


def test_inputs_that_are_now_read_otherwise_are_not_taken_as_read(mill, old, monkeypatch):
    from factmill.datasets.inputs import documents

    monkeypatch.setitem(documents.FORMATS, ".txt", lambda file, path: [(path, file.text()[1:], "")])
    assert worked(mill("--pipeline", "ingestion", workdir=old)) == ["ingestion"]
    assert "Run mentions first" in mill("--pipeline", "decoding", workdir=old).said


def test_no_edit_is_lost_nor_a_result_that_a_kill_left_unrecorded(mill, old):
    record = old / ".factmill" / "made.json"
    stored = json.loads(record.read_text())
    del stored["made"]["facts"]
    record.write_text(json.dumps(stored))
    for name in ("08_reporting/exports/mine.txt", "04_feature/rules.parquet"):
        (old / name).write_text("mine")
    assert "rule_mining" in worked(mill(workdir=old))
    assert {it.name for it in old.rglob("*.edited*")} == {
        "facts.edited.parquet",
        "rules.edited.parquet",
    }
    assert (old / "08_reporting/exports/mine.txt").read_text() == "mine"
