"""A work folder's model as an MLflow pyfunc, which names factmill's loader and holds no code."""

import json
import platform
from importlib.metadata import distribution
from pathlib import Path

from mlflow import MlflowClient
from mlflow.models import Model

from factmill.datasets.stored.model import MODEL_FOLDER, ModelDataset
from factmill.hooks.mlflow_files import log_result
from factmill.runs.fingerprints import fingerprint

_TAG = "model_digest"
_ENVIRONMENTS = {"virtualenv": "python_env.yaml", "conda": "conda.yaml"}


def log_model(client: MlflowClient, run_id: str, workdir: Path, name: str) -> None:
    """Log the model as the latest version of `name`, unless the experiment logged it last."""
    folder = workdir / MODEL_FOLDER
    run, digest = client.get_run(run_id).info, fingerprint(str(folder)).content
    last = client.search_runs([run.experiment_id], f"tags.{_TAG} != ''", max_results=1)
    if last and last[0].data.tags[_TAG] == digest:
        return
    log_result(client, run_id, workdir, folder, into="model")
    _log_environment(client, run_id, folder)
    if not client.search_registered_models(f"name = {name!r}"):
        client.create_registered_model(name)
    client.create_model_version(name, f"{run.artifact_uri}/model", run_id)
    client.set_tag(run_id, _TAG, digest)


def _log_environment(client: MlflowClient, run_id: str, folder: Path) -> None:
    python, pip = platform.python_version(), ["-r requirements.txt"]
    model = Model(artifact_path="model", run_id=run_id).add_flavor(
        "python_function",
        loader_module="factmill.pyfunc",
        data=folder.name,
        env=_ENVIRONMENTS,
        python_version=python,
    )
    environments: dict[str, dict[str, object]] = {
        "virtualenv": {"python": python, "dependencies": pip},
        "conda": {
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": pip}],
        },
    }
    client.log_text(run_id, model.to_yaml(), "model/MLmodel")
    client.log_text(run_id, f"{_requirement(folder)}\n", "model/requirements.txt")
    for manager, file in _ENVIRONMENTS.items():
        client.log_dict(run_id, environments[manager], f"model/{file}")


def _requirement(folder: Path) -> str:
    """How pip gets factmill for this model: from where the running one came.

    A bare name would send pip to PyPI, where factmill is not and anyone may take the name.
    """
    encoding = ModelDataset(str(folder)).load().encoding
    package = "factmill[transformer]" if encoding.pretrained else "factmill"
    installed = distribution("factmill")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if not origin:  # only an install from an index leaves no such record
        return f"{package}=={installed.version}"
    if vcs := origin.get("vcs_info"):
        return f"{package} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"{package} @ {origin['url']}"
