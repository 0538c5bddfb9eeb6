"""The wiring of the `entity_typing` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.pipelines.entity_typing.nodes import assign_types


def create_pipeline() -> Pipeline:
    """Entities, known facts and mentions in; a typing for each fold out."""
    tables = ["entities", "known_triples", "passages", "mentions"]
    inputs = [*tables, "params:entity_typing", "params:seed"]
    return Pipeline(
        [Node(assign_types, inputs, ["entity_types", "typing_counts"], name="assign_types")]
    )
