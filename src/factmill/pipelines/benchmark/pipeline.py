"""The wiring of the benchmark pipeline."""

from kedro.pipeline import Node, Pipeline

from factmill.pipelines import (
    affinity,
    decoding,
    entity_typing,
    evaluation,
    ingestion,
    reporting,
    rule_mining,
    training,
)
from factmill.pipelines.benchmark.nodes import Tables, read_splits

_LATER_STAGES = (entity_typing, rule_mining, affinity, training, decoding, evaluation, reporting)


def create_pipeline() -> Pipeline:
    """From labelled files to the report, through the main job's own stages."""
    return Pipeline([reading_pipeline(), *(stage.create_pipeline() for stage in _LATER_STAGES)])


def reading_pipeline() -> Pipeline:
    """From labelled files to the tables that ingestion and alignment make in the main job."""
    files = ("train", "val", "test", "triples", "entities", "relations", "reviews")
    inputs = [*(f"{name}_file" for name in files), "params:seed"]
    reading = Node(read_splits, inputs, list(Tables._fields), name="read_splits")
    return Pipeline([reading, ingestion.create_pipeline().only_nodes("show_inputs")])
