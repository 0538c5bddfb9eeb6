"""The wiring of the `decoding` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.pipelines.decoding.nodes import (
    decide,
    decide_held_out,
    decide_withheld,
    keep_settings,
    name_entities,
)


def create_pipeline() -> Pipeline:
    """Scores in; decisions out, for delivery and for the metrics."""
    common = ["entity_names", "relation_names", "params:decoding"]
    delivered = ["scores", "triples", "rules", "reviews", *common]
    measured = ["scores", "known_triples", "rules", *common]
    return Pipeline(
        [
            Node(decide, delivered, "decisions", name="decide"),
            Node(decide_held_out, measured, "test_decisions", name="decide_held_out"),
            Node(
                decide_withheld,
                ["scores", "known_triples", "pairs", "rules", *common],
                "withheld_decisions",
                name="decide_withheld",
            ),
            Node(
                name_entities, ["entities", "found_entities"], "entity_names", name="name_entities"
            ),
            Node(keep_settings, "params:decoding", "model_decoding", name="keep_settings"),
        ]
    )
