"""The wiring of the `decoding` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.model.trained import TABLES
from factmill.pipelines.decoding.nodes import decide, decide_held_out, package_model


def create_pipeline() -> Pipeline:
    """Scores in; decisions out, for delivery and for the metrics, and the finished model."""
    common = ["entities", "relation_names", "params:decoding"]
    delivered = ["scores", "triples", "rules", "reviews", *common]
    measured = ["scores", "known_triples", "rules", *common]
    packaged = {name: name for name in ["extractor", *TABLES]}
    settings = {name: f"params:{name}" for name in ("alignment", "decoding")}
    return Pipeline(
        [
            Node(decide, delivered, "decisions", name="decide"),
            Node(decide_held_out, measured, "test_decisions", name="decide_held_out"),
            Node(package_model, packaged | settings, "trained_model", name="package_model"),
        ]
    )
