"""One run of a job in a work folder, from its checks to its last node."""

import logging
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from time import perf_counter
from typing import Any, cast

from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from kedro.runner import AbstractRunner

from factmill.config.options import flatten
from factmill.core.errors import FactmillError
from factmill.datasets.files import FolderDataset
from factmill.migration.folder import migrate
from factmill.pipeline_registry import MAIN_JOB, OTHER_JOBS, STAGES
from factmill.runs.cluster import connected
from factmill.runs.config import ConfigLoader
from factmill.runs.ledger import places_of
from factmill.runs.other_runners import guard
from factmill.runs.ownership import check_places, owning
from factmill.runs.parameters import FolderUse, Request
from factmill.runs.runner import FreshRunner
from factmill.runs.workers import one_blas_thread

logger = logging.getLogger(__name__)

_REQUIRED = {
    MAIN_JOB: ("corpus", "triples"),
    "benchmark": ("train", "test"),
    "predict": ("model", "corpus"),
    "experiments": ("study", "train", "test"),
}


class Session(KedroSession):
    """Runs stages as parts of their work folder's job, alone in that folder."""

    def run(  # type: ignore[override]
        self,
        *,
        pipeline_names: Iterable[str] | None = None,
        tags: Iterable[str] | None = None,
        runner: AbstractRunner | None = None,
        **filters: Any,
    ) -> dict[str, Any]:
        """Run the named stages or job; without names, the job that the inputs are for."""
        started = perf_counter()
        context = self.load_context()
        request = cast(ConfigLoader, context.config_loader).request
        folder, options = request.folder, request.options
        job, stages = _choose(request, set(pipeline_names or ()))
        _check_inputs(request, job)
        filters["node_names"] = _select(pipelines[job], stages, tags, filters)
        catalog = cast(DataCatalog, context.catalog)
        check_places(folder, places_of(pipelines[job], catalog))
        with owning(folder) as ownership, connected(options.scheduler), one_blas_thread():
            migrate(ownership, pipelines[job], catalog)
            if runner is None:
                runner = FreshRunner(ownership, pipelines[job], options.force)
            else:
                guard(runner, ownership, pipelines[job])
            _announce(request)
            folder.write("parameters", request.remembered)
            if request.kind is FolderUse.DEMO and not folder.demo.exists():
                from factmill.demo.world import generate

                FolderDataset(str(folder.demo)).save(generate(seed=0).files)
            tags = tags or stages  # hooks name the run by them
            outputs = super().run(pipeline_names=[job], tags=tags, runner=runner, **filters)
        logger.info("Done in %.1f s.", perf_counter() - started)
        return outputs


def _choose(request: Request, names: set[str]) -> tuple[str, list[str]]:
    """The job that `names` ask for, and which of its stages; none stands for all."""
    known = [*STAGES, *OTHER_JOBS]
    if unknown := sorted(names - {MAIN_JOB, *known}):
        meant = get_close_matches(unknown[0], known, n=1)
        hint = f"Did you mean `{meant[0]}`?" if meant else f"Choose from {', '.join(known)}."
        raise FactmillError(f"There is no pipeline `{unknown[0]}`. {hint}")
    jobs = sorted(names - set(STAGES))
    if len(jobs) > 1:
        raise FactmillError(f"{' and '.join(jobs)} are whole jobs. Run one at a time.")
    if jobs or not names:
        return jobs[0] if jobs and jobs != [MAIN_JOB] else request.job, []
    job = "benchmark" if request.kind is FolderUse.LABELLED else request.job
    for stage in sorted(names):
        if not pipelines[job].only_nodes_with_tags(stage).nodes:
            raise FactmillError(
                f"{request.folder.path} is for `{job}`, which has no {stage} stage."
            )
    return job, [stage for stage in STAGES if stage in names]


def _check_inputs(request: Request, job: str) -> None:
    folder, options = request.folder, request.options
    needed = [name for name in _REQUIRED[job] if getattr(options, name) is None]
    if job != MAIN_JOB and request.kind is FolderUse.DEMO:
        needed = list(_REQUIRED[job])
    if needed:
        example = ",".join(f"{name}=..." for name in needed)
        raise FactmillError(f"This job needs `{'` and `'.join(needed)}`: --params {example}")
    if request.kind is FolderUse.DEMO and request.has_users_results:
        raise FactmillError(
            f"No inputs are given, and the demo would replace the results in {folder.path}. "
            "Give `corpus` and `triples`, or choose another `workdir`."
        )
    if options.model == options.workdir:
        raise FactmillError("`predict` would replace its own model. Choose another `workdir`.")


def _select(
    job: Pipeline, stages: list[str], tags: Iterable[str] | None, filters: Mapping[str, Any]
) -> list[str]:
    """The names of the nodes in `stages` that pass all of Kedro's filters."""
    for name in ("namespaces", "load_versions"):
        if filters.get(name):
            raise FactmillError(
                f"--{name.replace('_', '-')} does not apply: factmill has no "
                f"{name.removeprefix('load_')}. Choose a stage with --pipeline, or a run with "
                "`workdir`."
            )
    known = {tag for node in job.nodes for tag in node.tags}
    if tags and not known.intersection(tags):
        raise FactmillError(f"No node has these --tags. Choose from {', '.join(sorted(known))}.")
    by_name = ("node_names", "from_nodes", "to_nodes", "from_inputs", "to_outputs")
    try:
        chosen = job.filter(tags, **{name: filters.get(name) for name in by_name})
    except ValueError as error:
        raise FactmillError(str(error)) from None
    if names := [node.name for node in (chosen & job.filter(stages)).nodes]:
        return names
    raise FactmillError(f"No node of {', '.join(stages)} passes the other filters. Drop one.")


def _announce(request: Request) -> None:
    demo = " (no inputs given, so this is the demo)" if request.kind is FolderUse.DEMO else ""
    logger.info("Working in %s%s", request.folder.path, demo)
    if given := flatten(request.remembered):
        logger.info("with %s", ", ".join(f"{name}={value}" for name, value in given.items()))
