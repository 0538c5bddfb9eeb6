"""Studies through the real command, on a few generated sentences."""

import json
import random
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from kedro.io import DatasetError

from factmill.core.errors import FactmillError
from factmill.datasets.study import StudyDataset
from factmill.experiments.plan import Plan
from factmill.pipelines.experiments.nodes import plan_study

WORDING = {
    "born_in": ("person", "was born in", "place"),
    "works_for": ("person", "works for", "firm"),
    "based_in": ("firm", "has its offices in", "place"),
    "NA": ("person", "once read about", "place"),
}

OWN_STUDY = """
title: Dropout
ilp: true
rule_mining: {mode: paper}
models:
  plain: {preset: apcnn}
  coherent:
    preset: apcnn
    training: {constraint: coherent}
    search: {constraint_weight: [100.0, 0.001]}
"""


def write_split(path, size, seed):
    draw, lines = random.Random(seed), []
    for _ in range(size):
        relation = draw.choice([*WORDING, "NA"])
        head_type, words, tail_type = WORDING[relation]
        head, tail = (
            f"{kind}{seed}x{draw.randrange(size // 4)}" for kind in (head_type, tail_type)
        )
        token = [head, *words.split(), tail, "."]
        ends = {
            "h": {"name": head, "id": head, "type": head_type, "pos": [0, 1]},
            "t": {
                "name": tail,
                "id": tail,
                "type": tail_type,
                "pos": [len(token) - 2, len(token) - 1],
            },
        }
        lines.append(json.dumps({"token": token, "relation": relation, **ends}))
    path.write_text("\n".join(lines))


def kept(workdir):
    """When each finished cell was written."""
    return {path: path.stat().st_mtime_ns for path in (workdir / "07_model_output/cells").iterdir()}


@pytest.fixture(scope="module")
def study_run(tmp_path_factory, factmill_run):
    """Runs a study in one work folder, and returns the folder of its results."""
    folder = tmp_path_factory.mktemp("studies")
    params = [f"workdir={folder / 'work'}", "training.epochs=2", "training.filters=16"]
    params += ["experiments.resamples=20", "decoding.threshold=0"]  # so that ILP has work to do
    for seed, (split, size) in enumerate({"train": 400, "val": 60, "test": 160}.items()):
        write_split(folder / f"{split}.jsonl", size, seed)
        params.append(f"{split}={split}.jsonl")
    (folder / "own.yml").write_text(OWN_STUDY)

    def run(study, *more):
        command = ",".join([*params, f"study={study}", *more])
        done = factmill_run("--pipeline", "experiments", "--params", command, cwd=folder)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "warning" not in (done.stdout + done.stderr).lower()
        return folder / "work" / "08_reporting" / study.removesuffix(".yml")

    return run


def test_the_built_in_studies_give_the_papers_tables_and_share_cells(study_run):
    results = study_run("constraint_loss", "experiments.seeds=1", "tracking=false")
    workdir, page = results.parents[1], (results / "tables.md").read_text()
    cells = pd.read_parquet(results / "cells.parquet").set_index("cell")

    assert len(cells) == 12
    assert all(f"| {row} |" in page for row in cells.index)
    assert cells.loc["APCNN", "violations"] > 0
    assert not cells.loc[cells.index.str.endswith("+ILP"), "violations"].any()
    assert (results / "curves.png").read_bytes().startswith(b"\x89PNG")
    # Two base models, three weights for each of the four others, and six decodings.
    earlier = kept(workdir)
    assert len(earlier) == 2 + 4 * 3 + 6

    page = (study_run("dnnre") / "tables.md").read_text()
    assert earlier.items() < kept(workdir).items()
    assert len(kept(workdir)) == len(earlier) + 7  # all eight models but APCNN
    assert all(words in page for words in ("| w/o affinity |", "Hits@10", "(person)"))


def test_a_users_study_is_searched_tracked_and_extended_by_a_seed(study_run):
    results = study_run("own.yml", "experiments.seeds=1", "tracking=false")
    workdir, first = results.parents[1], pd.read_parquet(results / "cells.parquet")
    earlier = kept(workdir)
    study_run("own.yml", "experiments.seeds=2", "tracking=true")
    cells = pd.read_parquet(results / "cells.parquet")

    assert earlier.items() < kept(workdir).items()
    assert len(kept(workdir)) == len(earlier) + 4  # two models and their decodings, no search
    pd.testing.assert_frame_equal(cells[cells["seed"] == 0], first)
    settings = cells.loc[cells["cell"] == "coherent", "settings"].map(json.loads)
    assert [chosen["constraint_weight"] for chosen in settings] == [0.001, 0.001]
    assert " ± " in (results / "tables.md").read_text()
    with closing(sqlite3.connect(workdir / "mlflow.db")) as store:
        nested = store.execute("select count(*) from tags where key = 'mlflow.parentRunId'")
        assert nested.fetchone() == (8,)


def plan_of(text, folder, **given):
    (folder / "study.yml").write_text(text)
    study = StudyDataset(str(folder / "study.yml")).load()
    return Plan.model_validate(plan_study(study, {"parameters": given}, 50))


def test_the_users_settings_lie_over_a_preset_and_under_a_model(tmp_path):
    text = """
    decoding: {threshold: 0.1, time_limit: 5}
    models: {a: {preset: acnn}, b: {preset: apcnn, training: {dropout: 0.1}}}
    """
    plan = plan_of(text, tmp_path, training={"dropout": 0.3}, decoding={"threshold": 0.5})

    trainings = [variant.training for variant in plan.variants]
    assert [(it.encoder, it.dropout) for it in trainings] == [("cnn", 0.3), ("pcnn", 0.1)]
    assert (plan.decoding.threshold, plan.decoding.time_limit) == (0.5, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "study.yml: Input should be a valid dict"),
        ("title: x\nmodels: {a: [}", "study.yml, line 2"),
        ("models: {a: {presett: acnn}}", "study.yml: models.a.presett"),
        ("models: {a: {preset: nope}}", "Model 'a': There is no preset `nope`"),
        ("models: {a: {search: {epoch: [1]}}}", "Model 'a': .* Did you mean `training.epochs`"),
        ("models: {a: {training: {word_size: 8}}}", "share one `word_size`"),
        ("models: {a: {}}\ndecoding: {threshold: 2}", "The study: `decoding.threshold=2`"),
        ("models: {a: {}}\ntables: [{title: t, rows: {a: a+ILP}}]", r"no row 'a\+ILP'"),
        ("models: {a: {}}\ntables: [{title: t, columns: [ap]}]", "no column 'ap'; choose from"),
    ],
)
def test_a_mistake_in_a_study_is_named(text, message, tmp_path):
    with pytest.raises((FactmillError, DatasetError), match=message):
        plan_of(text, tmp_path)


def test_an_unknown_study_lists_the_built_in_ones():
    with pytest.raises((FactmillError, DatasetError), match="constraint_loss, dnnre"):
        StudyDataset("dnre").load()
