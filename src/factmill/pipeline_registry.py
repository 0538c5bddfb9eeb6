"""The stages, and the jobs that are made of them."""

from collections.abc import Mapping
from importlib import import_module

from kedro.pipeline import Node, Pipeline

STAGES = (
    "ingestion",
    "mentions",
    "alignment",
    "entity_typing",
    "rule_mining",
    "affinity",
    "training",
    "decoding",
    "evaluation",
    "reporting",
)
MAIN_JOB = "__default__"
OTHER_JOBS = ("benchmark", "predict", "experiments")


def register_pipelines() -> dict[str, Pipeline]:
    """Every pipeline by name, with each node tagged with its stage."""
    stages = {name: _create(name).tag(name) for name in STAGES}
    # To align is also to find the mentions, where they are out of date.
    stages["mentions"] = stages["mentions"].tag("alignment")
    jobs = {
        name: Pipeline([node.tag(_stages_of(node, stages) or name) for node in _create(name).nodes])
        for name in OTHER_JOBS
    }
    return {MAIN_JOB: Pipeline(stages.values()), **stages, **jobs}


def stage_of(node: Node) -> str:
    """The first stage whose work `node` does, or else the job that it belongs to."""
    return next(name for name in (*STAGES, *OTHER_JOBS) if name in node.tags)


def _create(name: str) -> Pipeline:
    pipeline: Pipeline = import_module(f"factmill.pipelines.{name}").create_pipeline()
    return pipeline


def _stages_of(node: Node, stages: Mapping[str, Pipeline]) -> list[str]:
    """The stages that a job's node is taken from, or stands in for by making their tables."""
    return [
        tag
        for stage in stages.values()
        for own in stage.nodes
        if own == node or set(own.outputs).intersection(node.outputs)
        for tag in own.tags
    ]
