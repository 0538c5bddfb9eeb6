"""The wiring of the `decoding` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.pipelines.decoding.nodes import decide, decide_held_out, keep_settings


def create_pipeline() -> Pipeline:
    """Scores in; decisions out, for delivery and for the metrics."""
    common = ["entities", "relation_names", "params:decoding"]
    delivered = ["scores", "triples", "rules", "reviews", *common]
    measured = ["scores", "known_triples", "rules", *common]
    return Pipeline(
        [
            Node(decide, delivered, "decisions", name="decide"),
            Node(decide_held_out, measured, "test_decisions", name="decide_held_out"),
            Node(keep_settings, "params:decoding", "model_decoding", name="keep_settings"),
        ]
    )
