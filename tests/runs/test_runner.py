"""Freshness, on a job small enough to run thousands of times."""

import hashlib
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kedro.framework.hooks.manager import _create_hook_manager
from kedro.io import DataCatalog
from kedro.pipeline import Node, Pipeline

from factmill.core.artifact import Artifact
from factmill.core.errors import FactmillError
from factmill.datasets.files import TextDataset
from factmill.datasets.stored.artifact import CheckpointDataset
from factmill.runs.folder import WorkFolder
from factmill.runs.ownership import check_places, owning
from factmill.runs.runner import FreshRunner

STAGES = ["ingestion", "alignment", "training", "decoding"]
RESULTS = ["documents", "bags", "model", "facts"]


class Toy:
    """A source, a value that lives only in memory, a shelf, and two settings."""

    def __init__(self, root):
        self.source, self.folder = root / "source.txt", WorkFolder(root / "work")
        self.source.write_text("a")
        self.settings = {"epochs": 1, "threshold": 1}
        steps = {
            "read": (["source"], "documents", "ingestion"),
            "split": (["documents"], "words", "alignment"),
            "align": (["words"], "bags", "alignment"),
            "train": (["bags", "params:epochs", "checkpoints"], "model", "training"),
            "decode": (["model", "words", "params:threshold"], "facts", "decoding"),
        }
        self.job = Pipeline(
            Node(self._step(name), inputs, output, name=name, tags=stage)
            for name, (inputs, output, stage) in steps.items()
        )

    def _step(self, name):
        def step(*values):
            self.ran.append(name)
            if name == "train":
                *values, shelf = values
                shelf["epoch"] = Artifact({}, {})
            return f"{name}({' '.join(str(value).strip() for value in values)})"

        return step

    def run(self, *stages, force=False):
        datasets = {name: TextDataset(str(self.folder.path / name)) for name in RESULTS}
        catalog = DataCatalog(datasets | {"source": TextDataset(str(self.source))})
        catalog["checkpoints"] = CheckpointDataset(str(self.folder.path / "checkpoints"))
        for name, value in self.settings.items():
            catalog[f"params:{name}"] = value
        self.ran = []
        check_places(self.folder, [self.folder.path / name for name in RESULTS])
        with owning(self.folder) as ownership:
            runner = FreshRunner(ownership, self.job, force)
            runner.run(self.job.filter(tags=stages), catalog, _create_hook_manager())
        return self.ran

    def expected(self):
        words = f"split(read({self.source.read_text().strip()}))"
        model = f"train(align({words}) {self.settings['epochs']})"
        facts = f"decode({model} {words} {self.settings['threshold']})"
        return {"alignment": f"align({words})", "training": model, "decoding": facts}

    def found(self, stage):
        return (self.folder.path / RESULTS[STAGES.index(stage)]).read_text()


@pytest.fixture
def toy(tmp_path):
    toy = Toy(tmp_path)
    assert toy.run() == ["read", "split", "align", "train", "decode"]
    return toy


def test_only_what_a_change_reaches_runs_again(toy):
    toy.source.touch()
    assert toy.run() == []
    toy.settings["threshold"] = 2
    assert toy.run() == ["split", "decode"]
    toy.source.write_text("a ")
    assert toy.run() == ["read"]
    assert toy.run("training", force=True) == ["train"]


def test_a_change_that_keeps_size_and_time_is_seen(toy):
    before = toy.source.stat()
    toy.source.write_text("b")
    os.utime(toy.source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "train" in toy.run()


def test_unchanged_files_are_not_read_again(toy, monkeypatch):
    monkeypatch.delattr(hashlib, "file_digest")
    assert toy.run() == []


def test_checkpoints_go_once_the_model_is_saved(toy):
    assert not (toy.folder.path / "checkpoints").exists()


def test_a_stage_refuses_inputs_that_disagree(toy):
    toy.settings["epochs"] = 2
    with pytest.raises(FactmillError, match=r"Run training first.* training,decoding$"):
        toy.run("decoding")
    toy.source.write_text("b")
    with pytest.raises(FactmillError, match="Run alignment first"):
        toy.run("ingestion", "training")
    assert toy.ran == []


def test_later_stages_run_without_the_users_files(toy):
    toy.source.unlink()
    toy.settings["epochs"] = 2
    assert toy.run("training") == ["train"]
    with pytest.raises(FactmillError, match="no such file"):
        toy.run()


_STEPS = st.one_of(
    st.tuples(st.just("write"), st.sampled_from("ab")),
    st.tuples(st.sampled_from(["epochs", "threshold"]), st.integers(1, 2)),
    st.tuples(st.sampled_from(["delete", "spoil"]), st.sampled_from(RESULTS)),
    st.tuples(st.just("run"), st.lists(st.sampled_from(STAGES), max_size=2)),
)


@settings(max_examples=60)
@given(st.lists(_STEPS, min_size=4, max_size=12))
def test_every_run_that_is_not_refused_gives_what_a_run_from_scratch_gives(steps):
    with tempfile.TemporaryDirectory() as root:
        toy = Toy(Path(root))
        toy.run()
        for number, (action, value) in enumerate([*steps, ("run", [])]):
            if action == "write":
                toy.source.write_text(value)
            elif action == "delete":
                (toy.folder.path / value).unlink(missing_ok=True)
            elif action == "spoil":
                (toy.folder.path / value).write_text(f"edit {number}")
            elif action == "run":
                edits = _edits(toy)
                _check_run(toy, value)
                assert _edits(toy) == edits
            else:
                toy.settings[action] = value


def _edits(toy):
    texts = [path.read_text() for path in toy.folder.path.glob("[!.]*") if path.is_file()]
    return sorted(text for text in texts if text.startswith("edit"))


def _check_run(toy, stages):
    try:
        toy.run(*stages)
    except FactmillError:
        assert stages
        assert toy.ran == []
    else:
        for stage in toy.expected().keys() & set(stages or STAGES):
            assert toy.found(stage) == toy.expected()[stage]
