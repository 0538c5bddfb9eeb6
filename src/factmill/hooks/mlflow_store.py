"""What MLflow is told about a run, and where it keeps it."""

import json
import logging
import os
import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import DataCatalog
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from sqlalchemy import URL

from factmill.config.options import Options, flatten
from factmill.datasets.files import BytesDataset, FolderDataset, JsonDataset, TextDataset, replacing
from factmill.hooks.mlflow_files import log_result
from factmill.hooks.mlflow_model import log_model

_TITLE = "factmill"
"""The name of the experiment and of the registered model."""
_PAGES_AND_PLOTS = (BytesDataset, FolderDataset, JsonDataset, TextDataset)

# By default MLflow tries a server that does not answer again and again, for minutes.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "10")
logging.getLogger("mlflow").setLevel(logging.WARNING)


@dataclass(frozen=True)
class RunRecord:
    """A run that has ended."""

    name: str
    status: str
    started: float
    options: Options
    seconds: Mapping[str, float]
    """The time of each stage that did any work."""
    results: Collection[str]
    """The datasets to record, by their names in the catalog."""


def record(run: RunRecord, catalog: DataCatalog) -> None:
    """Log the run's parameters, stage times, losses, metrics, report and experiment cells."""
    workdir, title = Path(run.options.workdir), os.environ.get("MLFLOW_EXPERIMENT_NAME", _TITLE)
    client, experiment = _open_store(workdir, title)
    started = int(run.started * 1000)
    run_id = client.create_run(experiment, started, run_name=run.name).info.run_id
    metrics = _metrics({"seconds": run.seconds})
    if "history" in run.results:
        metrics += _by_epoch(catalog.load("history"))
    if "metrics" in run.results:
        metrics += _metrics(catalog.load("metrics"))
    client.log_batch(run_id, metrics, _params(run.options.model_dump(mode="json")))
    for name in sorted(run.results):
        if isinstance(dataset := catalog[name], _PAGES_AND_PLOTS):
            log_result(client, run_id, workdir, dataset.filepath)
    if "cells" in run.results:
        _log_cells(client, experiment, run_id, catalog.load("cells"))
    client.set_terminated(run_id, run.status)
    # A failed run's model may be taken back, so it waits for the run that finishes the job.
    if {"trained_model", "model_decoding"} & set(run.results) and run.status == "FINISHED":
        log_model(client, run_id, workdir, title)


def _open_store(workdir: Path, name: str) -> tuple[MlflowClient, str]:
    """A client and its experiment: at `MLFLOW_TRACKING_URI`, or else in the work folder.

    A deleted experiment keeps its name, and that of a moved or copied folder keeps its files in
    the old place. Then the experiment is the next of "name 2", "name 3" and so on.
    """
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    client = MlflowClient(uri or _local_store(workdir / "mlflow.db"))
    artifacts = None if uri else (workdir / "mlruns").as_uri()
    numbered, number = name, 1
    while found := client.get_experiment_by_name(numbered):
        if found.lifecycle_stage == "active" and artifacts in (None, found.artifact_location):
            return client, found.experiment_id
        number += 1
        numbered = f"{name} {number}"
    return client, client.create_experiment(numbered, artifacts)


def _local_store(database: Path) -> str:
    def url(path: Path) -> str:
        return str(URL.create("sqlite", database=str(path)))

    if not database.exists():  # a kill while MLflow builds its tables would spoil them for good
        with replacing(database) as draft:
            MlflowClient(url(draft)).search_experiments()
    return url(database)


def _log_cells(client: MlflowClient, experiment: str, parent: str, cells: pd.DataFrame) -> None:
    for cell in cells.to_dict("records"):
        name, seed, settings = (cell.pop(column) for column in ("cell", "seed", "settings"))
        tags = {"mlflow.parentRunId": parent}
        child = client.create_run(experiment, tags=tags, run_name=f"{name} #{seed}").info.run_id
        params = _params(json.loads(settings) | {"cell": name, "seed": seed})
        client.log_batch(child, _metrics(cell), params)
        client.set_terminated(child)


def _by_epoch(history: pd.DataFrame) -> list[Metric]:
    rows = history.to_dict("records")
    return [it for row in rows for it in _metrics({row.pop("model"): row}, row.pop("epoch"))]


def _metrics(figures: Mapping[Any, Any], step: int = 0) -> list[Metric]:
    """The numbers among nested `figures`, under names that MLflow accepts."""
    now = int(time.time() * 1000)
    return [
        Metric(re.sub(r"[^\w.\- ]", "_", name.replace("@", "_at_")), value, now, step)
        for name, value in flatten(figures).items()
        if isinstance(value, int | float) and pd.notna(value)
    ]


def _params(params: Mapping[str, Any]) -> list[Param]:
    """Parameters as text, without the passwords and tokens that a URL may hold."""
    secret = re.compile(r"(?<=://)[^/@]*@|\?.*")
    texts = {name: str(value) for name, value in flatten(params).items() if value is not None}
    return [Param(name, secret.sub("", it) if "://" in it else it) for name, it in texts.items()]
