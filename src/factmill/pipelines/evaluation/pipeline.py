"""The wiring of the `evaluation` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.pipelines.evaluation.nodes import measure


def create_pipeline() -> Pipeline:
    """Scores and decisions in, metrics.json out."""
    truth = ["pairs", "labels", "test_facts", "relations", "rules", "known_triples"]
    inputs = [
        "scores",
        "test_decisions",
        *truth,
        "withheld_decisions",
        "decisions",
        "tagger",
        "stated_calibration",
        "params:decoding",
    ]
    return Pipeline([Node(measure, inputs, "metrics", name="measure")])
