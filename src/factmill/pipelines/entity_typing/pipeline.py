"""The wiring of the `entity_typing` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.pipelines.entity_typing.nodes import assign_new_types, assign_types, find_contexts


def create_pipeline() -> Pipeline:
    """Entities, known facts and mentions in; a typing for each fold out."""
    inputs = ["entities", "known_triples", "contexts", "params:entity_typing", "params:seed"]
    return Pipeline(
        [
            Node(find_contexts, ["passages", "mentions"], "contexts", name="find_contexts"),
            Node(
                assign_types,
                inputs,
                ["entity_types", "typer", "typing_counts"],
                name="assign_types",
            ),
            Node(
                assign_new_types,
                ["found_entities", "contexts", "typer"],
                "new_types",
                name="assign_new_types",
            ),
        ]
    )
