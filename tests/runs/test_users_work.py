"""A run deletes and overwrites only what factmill wrote and nobody has edited."""

import shutil

import pandas as pd
import pytest

from factmill.core.artifact import Artifact
from factmill.core.errors import FactmillError
from factmill.datasets.stored.artifact import CheckpointDataset
from factmill.pipeline_registry import STAGES
from factmill.pipelines.reporting import nodes

CSV = "08_reporting/exports/facts.csv"


def files(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def put(folder, *names):
    """Writes a user's text to each file, and returns a check that it is still there."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"my {name}")
    return lambda: all(files(folder).get(name) == f"my {name}".encode() for name in names)


def test_a_users_own_files_stay_and_make_nothing_stale(mill, workdir):
    intact = put(
        workdir,
        "08_reporting/exports/reviews.parquet",
        "08_reporting/exports/neo4j/import.sh",
        "08_reporting/plots/for the talk/slide.svg",
        "06_models/model/README",
        "06_models/reader_checkpoints/epoch-3/weights.pt",
        "03_primary/bags.parquet/part-000000 copy.parquet",
    )
    assert mill(workdir=workdir).said.count("up to date") == len(STAGES)
    code, said = mill(workdir=workdir, force=True, decoding__threshold=0.1)
    assert code == 0, said
    assert intact()
    assert not list(workdir.rglob("*.edited*"))


def test_a_file_beside_the_exports_may_be_the_reviews(mill, workdir):
    reviews = workdir / "08_reporting/exports/verdicts.csv"
    fact = pd.read_csv(workdir / CSV, usecols=["head", "relation", "tail"]).head(1)
    fact.assign(verdict="reject").to_csv(reviews, index=False)
    code, said = mill(workdir=workdir, reviews=reviews)
    assert code == 0, said
    assert fact.merge(pd.read_csv(workdir / CSV)).empty
    assert reviews.exists()
    assert "would write to it" in mill(workdir=workdir, reviews=workdir / CSV).said


@pytest.mark.parametrize(
    ("result", "kept"),
    [
        (CSV, "08_reporting/exports/facts.edited.csv"),
        ("08_reporting/report.html", "08_reporting/report.edited.html"),
        ("06_models/model/alignment.json", "06_models/model/alignment.edited.json"),
        (
            "03_primary/bags.parquet/part-000000.parquet",
            "03_primary/bags.part-000000.edited.parquet",
        ),
    ],
)
def test_an_edited_result_is_kept_beside_the_new_one(mill, workdir, result, kept):
    whole = (workdir / result).read_bytes()
    for edit, name in [("first", kept), ("second", kept.replace("edited", "edited-2"))]:
        (workdir / result).write_text(edit)
        assert f"kept as {workdir / name}" in mill(workdir=workdir).said
        assert (workdir / name).read_text() == edit
        assert (workdir / result).read_bytes() == whole
    assert (workdir / kept).read_text() == "first"
    assert mill(workdir=workdir).said.count("up to date") == len(STAGES)


@pytest.mark.parametrize("runner", [None, "SequentialRunner", "ThreadRunner"])
def test_neither_force_nor_another_runner_costs_an_edit(mill, workdir, runner):
    intact = put(workdir, "08_reporting/exports/notes.csv")
    put(workdir, CSV)
    args = ["--runner", runner] if runner else []
    assert mill("-p", "reporting", *args, workdir=workdir, force=True).code == 0
    assert intact()
    assert [it.read_text() for it in workdir.rglob("*.edited*")] == [f"my {CSV}"]
    assert mill(workdir=workdir).said.count("up to date") == len(STAGES)


def test_what_took_the_place_of_a_results_file_or_subfolder_is_kept(mill, workdir):
    exports = workdir / "08_reporting/exports"
    before = files(exports)
    shutil.rmtree(exports / "neo4j")
    (exports / "facts.ttl").unlink()
    put(exports, "neo4j", "facts.ttl/inside")
    assert mill(workdir=workdir).code == 0
    assert files(exports) == before | {
        "neo4j.edited": b"my neo4j",
        "facts.edited.ttl": False,
        "facts.edited.ttl/inside": b"my facts.ttl/inside",
    }


def test_a_refusal_puts_back_an_edit_and_spares_what_was_saved_meanwhile(
    mill, workdir, monkeypatch
):
    def refuse(*_):
        put(workdir, "08_reporting/exports/notes.csv", "08_reporting/exports/facts.ttl")
        raise FactmillError("No.")

    put(workdir, CSV)
    before = files(workdir / "08_reporting")
    with monkeypatch.context() as patch:
        patch.setattr(nodes, "render_page", refuse)
        code, said = mill(workdir=workdir, decoding__threshold=0.1)
    assert (code, "facts.edited.csv" in said) == (1, True)
    assert files(workdir / "08_reporting") == before | {
        "exports/notes.csv": b"my 08_reporting/exports/notes.csv",
        "exports/facts.edited.ttl": b"my 08_reporting/exports/facts.ttl",
    }
    assert "facts.edited.csv" in mill(workdir=workdir).said


@pytest.mark.parametrize(
    "theirs",
    ["06_models/model/weights.pkl", "08_reporting/plots/loss.png", "08_reporting/report.html"],
)
@pytest.mark.parametrize("args", [[], ["-p", "ingestion"], ["--runner", "SequentialRunner"]])
def test_another_projects_folder_is_refused_untouched(mill, small_job, tmp_path, theirs, args):
    put(tmp_path, theirs)
    before = files(tmp_path)
    code, said = mill(*args, **small_job, workdir=tmp_path, force=True)
    assert (code, files(tmp_path)) == (1, before)
    assert f"did not write, where its results go: {'/'.join(theirs.split('/')[:2])}." in said


def test_the_demo_shares_a_folder_and_keeps_its_edited_inputs(mill, tmp_path):
    intact = put(tmp_path, "01_raw/companies.csv", "06_models/model/.gitkeep")
    demo = {"workdir": tmp_path, "tracking": False, "force": True}
    assert mill("-p", "ingestion", **demo).code == 0
    also = put(tmp_path, "01_raw/demo/corpus/mine.txt")
    assert mill("-p", "ingestion", **demo).code == 0
    assert intact()
    assert also()


def test_a_folder_passes_to_another_job_and_back(mill, workdir, small_workdir, small_job, results):
    put(workdir, "08_reporting/plots/calibration.svg", CSV)
    assert mill(workdir=workdir, model=small_workdir, corpus=small_job["corpus"]).code == 0
    assert mill(workdir=workdir, **small_job).code == 0
    assert {it.name for it in workdir.rglob("*.edited*")} == {
        "calibration.edited.svg",
        "facts.edited.csv",
    }
    assert results(workdir) == results(small_workdir)


def test_a_store_gives_up_only_the_artifacts_that_it_was_given(tmp_path):
    dataset = CheckpointDataset(str(tmp_path))
    store = dataset.load()
    for key in ("plain", "annotated", "edited", "overwritten"):
        store[key] = Artifact({}, {})
    shutil.copytree(tmp_path / "plain", tmp_path / "plain backup")
    intact = put(tmp_path, "annotated/notes", "edited/description.json", "other/weights.pt")
    put(tmp_path, "overwritten/notes")
    store["overwritten"] = Artifact({}, {})
    dataset.clear()
    assert intact()
    assert store.get("annotated") is store.get("edited") is None
    assert {path.name for path in tmp_path.iterdir()} == {
        "plain backup",
        "annotated",
        "edited.edited",
        "overwritten.edited",
        "other",
    }
