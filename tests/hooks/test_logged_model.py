"""The model that a run logs: loaded, served, and found again after later runs."""

import json
import os
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from http.client import HTTPConnection
from importlib.metadata import PathDistribution
from pathlib import Path

import mlflow
import pandas as pd
import psutil
import pytest
import yaml

from factmill.api import Model
from factmill.hooks import mlflow_model

# MLflow keeps its connections to SQLite open.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")

LATEST = "models:/factmill/latest"


@pytest.fixture(scope="module")
def texts(small_job):
    return [path.read_text() for path in sorted(small_job["corpus"].iterdir())[::5]]


@pytest.fixture(scope="module")
def demo_texts(demo_workdir):
    return [it.read_text() for it in sorted(demo_workdir.glob("01_raw/demo/corpus/firm/*"))[:9]]


@pytest.fixture
def demo_store(demo_workdir, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{demo_workdir}/mlflow.db")


def test_the_pyfunc_answers_as_the_api_does(demo_workdir, demo_store, demo_texts):
    logged, text = mlflow.pyfunc.load_model(LATEST), " ".join(demo_texts)
    expected = Model.load(demo_workdir).predict([text])
    assert len(expected)
    for given in (text, [text], pd.DataFrame({"id": ["a"], "content": [text]})):
        pd.testing.assert_frame_equal(logged.predict(given), expected)


def test_the_latest_model_is_the_work_folders(mill, workdir, texts, monkeypatch):
    def versions_after(**params):
        assert mill(workdir=workdir, tracking=True, **params).code == 0
        with monkeypatch.context() as reader:
            reader.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{workdir}/mlflow.db")
            found = mlflow.pyfunc.load_model(LATEST).predict(texts)
            pd.testing.assert_frame_equal(found, Model.load(workdir).predict(texts))
            assert set(found["reason"]) == {"Under the threshold of 0.9999"}
            return len(mlflow.search_model_versions())

    assert versions_after(decoding__threshold=0.9999) == 1
    # The run that trains is not recorded, as after a kill, and those that are train nothing.
    assert mill(workdir=workdir, tracking=False, training__epochs=1).code == 0
    assert versions_after(reporting__base_iri="urn:one:") == 2
    assert versions_after(reporting__base_iri="urn:two:") == 2


@pytest.fixture
def server(demo_store, tmp_path):
    """The port of `mlflow models serve` on the demo's model, once it answers."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "mlflow", "models", "serve", "--model-uri", LATEST]
    command += ["--env-manager", "local", "--host", "127.0.0.1", "--port", str(port)]
    # MLflow starts the uvicorn on the PATH.
    env = os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.defpath])}
    log, deadline = tmp_path / "server.log", time.monotonic() + 180
    with (
        log.open("w") as said,
        subprocess.Popen(command, env=env, cwd=tmp_path, stdout=said, stderr=said) as process,
    ):
        try:
            while "Uvicorn running" not in log.read_text():
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield port
        finally:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()


def test_a_served_model_answers_and_explains_a_bad_request(server, demo_workdir, demo_texts):
    def ask(**request):
        connection = HTTPConnection("127.0.0.1", server, timeout=120)
        headers = {"Content-Type": "application/json"}
        connection.request("POST", "/invocations", json.dumps(request), headers)
        answer = json.load(connection.getresponse())
        connection.close()
        return answer

    expected = Model.load(demo_workdir).predict(demo_texts)
    assert len(expected)
    rows = [{"id": at, "content": text} for at, text in enumerate(demo_texts)]
    for answer in (ask(inputs=demo_texts), ask(dataframe_records=rows)):
        pd.testing.assert_frame_equal(pd.DataFrame(answer["predictions"]), expected, atol=1e-5)
    assert "columns id, prose" in ask(dataframe_records=[{"id": 1, "prose": "x"}])["message"]


def test_the_environment_files_lead_to_the_requirements(demo_store, tmp_path):
    folder = Path(mlflow.artifacts.download_artifacts(LATEST, dst_path=str(tmp_path)))
    files = mlflow.models.Model.load(folder).flavors["python_function"]["env"]
    virtualenv, conda = (
        yaml.safe_load((folder / files[it]).read_text()) for it in ("virtualenv", "conda")
    )
    assert virtualenv["python"] == sys.version.split()[0]
    assert virtualenv["dependencies"] == conda["dependencies"][-1]["pip"] == ["-r requirements.txt"]
    assert (folder / "requirements.txt").read_text().startswith("factmill @ ")


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "file:///a/mill", "dir_info": {}}, "file:///a/mill"),
        ({"url": "file:///a", "vcs_info": {"vcs": "git", "commit_id": "f0"}}, "git+file:///a@f0"),
    ],
)
def test_factmill_is_required_from_where_it_was_installed(
    small_workdir, tmp_path, monkeypatch, origin, source
):
    (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(mlflow_model, "distribution", lambda _: PathDistribution(tmp_path))
    assert mlflow_model._requirement(small_workdir / "06_models/model") == f"factmill @ {source}"
