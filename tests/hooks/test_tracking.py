"""What MLflow holds after a run."""

import json
import shutil
import socket
import time
from urllib.parse import quote

import pandas as pd
import pytest
from kedro.io import DataCatalog
from mlflow import MlflowClient

from factmill.config.options import Options
from factmill.hooks.mlflow_store import RunRecord, record
from factmill.pipeline_registry import STAGES

# MLflow keeps its connections to SQLite open.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


def runs_in(database):
    client = MlflowClient(f"sqlite:///{quote(str(database))}")
    return client, client.search_runs([it.experiment_id for it in client.search_experiments()])


def test_a_run_is_recorded_in_its_work_folder(demo_workdir):
    client, [run] = runs_in(demo_workdir / "mlflow.db")
    history = pd.read_parquet(demo_workdir / "06_models/history.parquet")
    model, epochs = next(iter(history.groupby("model")))
    losses = client.get_metric_history(run.info.run_id, f"{model}.loss")
    assert run.info.status == "FINISHED"
    assert run.data.params["decoding.threshold"] == "0.5"
    assert {it.step: it.value for it in losses} == dict(epochs[["epoch", "loss"]].to_numpy())
    assert {f"seconds.{stage}" for stage in STAGES} <= run.data.metrics.keys()
    assert any("average_precision" in name for name in run.data.metrics)
    assert {it.path for it in client.list_artifacts(run.info.run_id)} >= {"report.html", "plots"}


def test_a_copied_folder_keeps_to_itself_and_records_only_work(mill, demo_workdir, tmp_path):
    workdir = shutil.copytree(demo_workdir, tmp_path / "copy")
    mill(workdir=workdir)
    mill("--pipeline", "evaluation", workdir=workdir, force=True)
    _, [latest, _] = runs_in(workdir / "mlflow.db")
    assert latest.info.run_name == "evaluation"
    assert latest.info.artifact_uri.startswith(workdir.as_uri())


def test_runs_are_recorded_after_their_experiment_was_deleted(mill, demo_workdir, tmp_path):
    workdir = shutil.copytree(demo_workdir, tmp_path / "copy")
    for _ in range(3):
        client, earlier = runs_in(workdir / "mlflow.db")
        client.delete_experiment(earlier[0].info.experiment_id)
        said = mill("--pipeline", "affinity", workdir=workdir, force=True).said
        assert [run.info.run_name for run in runs_in(workdir / "mlflow.db")[1]] == ["affinity"], (
            said
        )


def test_a_work_folder_may_hold_the_characters_of_a_url(mill, small_workdir, tmp_path):
    workdir = shutil.copytree(small_workdir, tmp_path / "only" / "my%20work é?#&@100%")
    said = mill(workdir=workdir, tracking=True, decoding__threshold=0.6).said
    assert "MLflow could not" not in said
    assert list(workdir.parent.iterdir()) == [workdir]
    client, [run] = runs_in(workdir / "mlflow.db")
    assert {it.path for it in client.list_artifacts(run.info.run_id)} >= {"report.html", "model"}
    assert list(workdir.glob("mlruns/*/artifacts/model/model/decoding.json"))


def test_a_users_own_files_among_the_results_are_not_logged(mill, workdir):
    for folder in ("08_reporting/plots", "06_models/model"):
        (workdir / folder / "private.txt").write_text("Mine.")
    mill(workdir=workdir, tracking=True, decoding__threshold=0.6)
    logged = {path.name for path in workdir.glob("mlruns/**/*.*")}
    assert {"calibration.svg", "rules.parquet"} < logged
    assert "private.txt" not in logged


def test_each_cell_is_a_child_run_at_the_tracking_uri(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'team.db'}")
    monkeypatch.chdir(tmp_path)
    catalog = DataCatalog()
    settings = json.dumps({"training": {"epochs": 2}})
    catalog["cells"] = pd.DataFrame({"cell": "a", "seed": [0, 1], "settings": settings, "P@9": 0.5})
    options = Options(workdir=str(tmp_path / "work"), train="sftp://me:word@host/a?token=1")
    record(RunRecord("experiments", "FINISHED", time.time() - 1, options, {}, {"cells"}), catalog)
    _, [*children, parent] = runs_in(tmp_path / "team.db")
    assert parent.data.params["train"] == "sftp://host/a"
    assert {child.data.params["seed"] for child in children} == {"0", "1"}
    for child in children:
        assert child.data.tags["mlflow.parentRunId"] == parent.info.run_id
        assert (child.data.params["training.epochs"], child.data.metrics) == ("2", {"P_at_9": 0.5})


def test_an_unreachable_server_does_not_cost_the_run(mill, workdir, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{unused.getsockname()[1]}")
        code, said = mill("--pipeline", "affinity", workdir=workdir, force=True, tracking=True)
    assert code == 0
    assert "MLflow could not record this run" in said
