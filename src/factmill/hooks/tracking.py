"""The hook that has MLflow record each run that does any work."""

import logging
import time
from collections import defaultdict
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Node, Pipeline

from factmill.config.options import Options
from factmill.pipeline_registry import stage_of

logger = logging.getLogger(__name__)


class TrackingHook:
    """Watches a run, and records it once it has ended, so MLflow can never hold it up."""

    @hook_impl
    def before_pipeline_run(self) -> None:
        """Start the clock."""
        self._started = time.time()
        self._seconds: dict[str, float] = defaultdict(float)
        self._saved: set[str] = set()
        self._node: Node | None = None

    @hook_impl
    def before_dataset_loaded(self, node: Node) -> None:
        """A node's time starts with its first input."""
        if node != self._node:
            self._node, self._since = node, time.time()

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, node: Node) -> None:
        """A node's time ends with its last output, since partitions are computed as they save."""
        now = time.time()
        self._seconds[stage_of(node)] += now - self._since
        self._since = now
        self._saved.add(dataset_name)

    @hook_impl
    def after_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        """Record the run with its results, whether it made them or found them up to date."""
        self._record(run_params, catalog, pipeline.all_outputs(), "FINISHED")

    @hook_impl
    def on_pipeline_error(self, run_params: dict[str, Any], catalog: DataCatalog) -> None:
        """Record how far the run came."""
        self._record(run_params, catalog, self._saved, "FAILED")

    def _record(
        self, run_params: dict[str, Any], catalog: DataCatalog, results: set[str], status: str
    ) -> None:
        options = Options(**{name: catalog.load(f"params:{name}") for name in Options.model_fields})
        if not (options.tracking and self._saved):
            return
        name = ",".join(run_params["tags"] or run_params["pipeline_names"] or ()).strip("_")
        # The run that trained a study's cells is the one that holds them.
        results = results - ({"cells"} - self._saved)
        try:
            from factmill.hooks.mlflow_store import RunRecord, record

            run = RunRecord(name, status, self._started, options, self._seconds, results)
            record(run, catalog)
        except Exception as error:  # noqa: BLE001 - no failure of tracking may cost the run
            logger.warning("MLflow could not record this run: %s", str(error)[:200])
