"""A Kedro runner that does only the work that is out of date, and never mixes old with new."""

import logging
from collections.abc import Iterable
from itertools import groupby
from time import perf_counter
from typing import Any, cast

from kedro.io import CatalogProtocol, DataCatalog
from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner, Task
from pluggy import PluginManager

from factmill.core.errors import FactmillError
from factmill.pipeline_registry import STAGES, stage_of
from factmill.runs.ledger import Ledger
from factmill.runs.ownership import Ownership

logger = logging.getLogger(__package__)
logging.getLogger(__name__).setLevel(logging.WARNING)  # where Kedro's base class reports progress

_SPENT = "checkpoints"
"""A store whose name ends so is of no more use once its node has saved its results."""


class FreshRunner(SequentialRunner):
    """Runs the chosen nodes of `job` in a work folder, stage by stage."""

    def __init__(self, ownership: Ownership, job: Pipeline, force: bool = False) -> None:
        super().__init__()
        self._ownership, self._job, self._force = ownership, job, force
        self._order = _in_stage_order(job)

    def run(self, pipeline: Pipeline, catalog: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Run `pipeline`, which is the job or a part of it."""
        for name in self._job.all_outputs():  # gives a place in memory to those without an entry
            catalog.get(name, fallback_to_runtime_pattern=True)
        return super().run(pipeline, catalog, *args, **kwargs)

    def _run(
        self,
        pipeline: Pipeline,
        catalog: "CatalogProtocol[Any, Any]",
        hook_manager: PluginManager | None = None,
        run_id: str | None = None,
    ) -> None:
        self._catalog, self._hook_manager, self._run_id = catalog, hook_manager, run_id
        self._ledger = Ledger(self._ownership, self._job, cast(DataCatalog, catalog))
        chosen = [node for node in self._order if node in set(pipeline.nodes)]
        self._ledger.check_sources(chosen)
        self._ledger.require_inputs(chosen if self._force else ())
        self._check_earlier_stages(chosen)
        for stage, nodes in groupby(chosen, stage_of):
            started = perf_counter()
            worked = [self._bring_up_to_date(node) for node in nodes]
            outcome = f"{perf_counter() - started:.1f} s" if any(worked) else "up to date"
            logger.info("%-14s %s", stage, outcome)
        self._ledger.save()
        if behind := self._stages(filter(self._ledger.has_run, self._ledger.outdated())):
            logger.info(
                "Now out of date: %s. Run without --pipeline to update them.", ", ".join(behind)
            )

    def _check_earlier_stages(self, chosen: list[Node]) -> None:
        needed = set(self._job.to_nodes(*(node.name for node in chosen)).nodes) - set(chosen)
        stale = needed & self._ledger.outdated(forced=chosen if self._force else ())
        if stages := self._stages(node for node in stale if self._ledger.results(node)):
            everything = ",".join(self._stages([*stale, *chosen]))
            raise FactmillError(
                f"The results of {', '.join(stages)} in {self._ownership.folder.path} are missing "
                f"or out of date.\nRun {stages[0]} first: repeat this command with "
                f"--pipelines {everything}"
            )

    def _bring_up_to_date(self, node: Node) -> bool:
        """Run `node` if it is due, and say whether that made new results."""
        results, stores = self._ledger.results(node), self._ledger.checkpoints(node)
        due = bool(results) and (self._force or not self._ledger.is_fresh(node))
        if due:
            for store in stores.values() if self._force else ():
                store.clear()
            self._execute(node)
            self._ledger.record(node)
        elif not results and not self._job.all_inputs().intersection(node.outputs):
            self._execute(node)  # it runs for its effect, such as a summary in the terminal
        for name, store in stores.items():
            if name.endswith(_SPENT):
                store.clear()
        self._release_inputs(node)
        return due

    def _execute(self, node: Node) -> None:
        """Run `node`, after the nodes whose outputs it needs in memory."""
        for parent, names in self._ledger.in_memory(node).items():
            if not all(map(self._catalog.exists, names)):
                self._execute(parent)
        with self._ledger.saving([node]):
            Task(node, self._catalog, False, self._hook_manager, self._run_id).execute()

    def _release_inputs(self, node: Node) -> None:
        later = self._order[self._order.index(node) + 1 :]
        still_needed = {name for other in later for name in other.inputs}
        for name in self._job.all_outputs().intersection(node.inputs) - still_needed:
            self._catalog.release(name)

    def _stages(self, nodes: Iterable[Node]) -> list[str]:
        among = set(nodes)
        return list(dict.fromkeys(stage_of(node) for node in self._order if node in among))


def _in_stage_order(job: Pipeline) -> list[Node]:
    """The nodes stage by stage, so that quick checks come before long work."""
    ranks: dict[Node, int] = {}
    parents = job.node_dependencies
    for node in job.nodes:
        own = STAGES.index(stage) if (stage := stage_of(node)) in STAGES else 0
        ranks[node] = max([own, *(ranks[parent] for parent in parents[node])])
    return sorted(ranks, key=ranks.__getitem__)
