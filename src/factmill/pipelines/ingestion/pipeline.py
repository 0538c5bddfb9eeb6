"""The wiring of the ingestion stage."""

from kedro.pipeline import Node, Pipeline

from factmill.datasets.inputs.reviews import match_reviews
from factmill.pipelines.ingestion.nodes import count_inputs, read_corpus, read_kb, show_inputs


def create_pipeline() -> Pipeline:
    """From the user's files to the tables that every later stage reads."""
    return Pipeline(
        [
            Node(
                read_kb,
                ["triples_file", "entities_file", "relations_file"],
                ["triples", "entities", "relation_names", "kb_counts"],
                name="read_kb",
            ),
            Node(
                match_reviews,
                ["reviews_file", "entities", "relation_names"],
                "reviews",
                name="read_reviews",
            ),
            Node(read_corpus, "corpus_files", "documents", name="read_corpus"),
            Node(
                count_inputs,
                ["documents", "kb_counts", "reviews"],
                "ingestion_counts",
                name="count_inputs",
            ),
            Node(show_inputs, "ingestion_counts", None, name="show_inputs"),
        ]
    )
