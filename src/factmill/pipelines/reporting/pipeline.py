"""The wiring of the `reporting` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.pipelines.reporting import nodes
from factmill.report.facts import describe_new_entities, evidence_for, rank_facts


def create_pipeline(evaluated: bool = True) -> Pipeline:
    """Decisions in, all that a user takes away out. Unless `evaluated`, it needs no metrics."""
    metrics = ["metrics"] if evaluated else []
    reviewed = ["facts", "reviews", "relation_names"]
    background = ["rules", "affinity", "ingestion_counts", "coverage", "typing_counts"]
    settings = ["params:reporting", "params:seed"]
    page = [*reviewed, "entity_names", "evidence", "scores", *background, *settings]
    exported = [*reviewed, "evidence", "params:reporting"]
    summed_up = [*reviewed, "scores", "params:workdir"]
    plots = [Node(nodes.draw_plots, metrics, "plots", name="draw_plots")] if evaluated else []
    return Pipeline(
        [
            Node(
                rank_facts,
                ["decisions", "scores", "entity_names", "found_entities"],
                "facts",
                name="rank_facts",
            ),
            Node(evidence_for, ["facts", "sentence_support"], "evidence", name="gather_evidence"),
            Node(
                describe_new_entities,
                ["found_entities", "new_types"],
                "new_entities",
                name="describe_new_entities",
            ),
            Node(nodes.export_facts, exported, "exports", name="export_facts"),
            Node(nodes.render_report, [*page, *metrics], "report", name="render_report"),
            Node(nodes.show_summary, [*summed_up, *metrics], None, name="show_summary"),
            *plots,
        ]
    )
