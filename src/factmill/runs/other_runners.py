"""A runner that `--runner` names: it runs every chosen node, and spares a user's files too."""

from collections.abc import Callable
from functools import partial
from typing import Any

from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from kedro.runner import AbstractRunner

from factmill.runs.ledger import Ledger
from factmill.runs.ownership import Ownership


def guard(runner: AbstractRunner, ownership: Ownership, job: Pipeline) -> None:
    """Have `runner` save to drafts, which take the results' places when it ends."""
    # A wrapper would not do: Kedro chooses the kind of catalog by the runner's class.
    run = partial(type(runner).run, runner)
    runner.run = partial(_run, run, ownership, job)  # type: ignore[method-assign]


def _run(
    run: Callable[..., dict[str, Any]],
    ownership: Ownership,
    job: Pipeline,
    pipeline: Pipeline,
    catalog: DataCatalog,
    *args: Any,
    only_missing_outputs: bool = False,
    **kwargs: Any,
) -> dict[str, Any]:
    ledger = Ledger(ownership, job, catalog)
    nodes = pipeline.nodes
    if only_missing_outputs:  # the runner itself would find every draft missing
        nodes = [it for it in nodes if not it.outputs or not all(map(catalog.exists, it.outputs))]
    while feeding := {it for node in nodes for it in ledger.in_memory(node)} - set(nodes):
        nodes = [*nodes, *feeding]
    ledger.check_sources(nodes)
    with ledger.saving(nodes):
        return run(Pipeline(nodes), catalog, *args, **kwargs)
