"""The wiring of the `predict` pipeline."""

from kedro.pipeline import Node, Pipeline

from factmill.pipelines import alignment, decoding, ingestion, reporting, training
from factmill.pipelines.predict.nodes import (
    UNPACKED,
    collect_new_bags,
    count_sentences,
    unpack_model,
    update_kb,
)


def create_pipeline() -> Pipeline:
    """The main job without what learns or measures: the model brings what those nodes made."""
    given = ["earlier_model", "triples_file", "reviews_file"]
    reading = ["link_documents", "screen_links", "keep_sentences"]
    return Pipeline(
        [
            Node(unpack_model, "earlier_model", UNPACKED, name="unpack_model"),
            Node(update_kb, given, ["triples", "reviews", "kb_counts"], name="update_kb"),
            ingestion.create_pipeline().only_nodes("read_corpus", "count_inputs", "show_inputs"),
            alignment.create_pipeline().only_nodes(*reading),
            Node(
                collect_new_bags,
                ["sentences", "earlier_model"],
                ["bags", "pairs"],
                name="collect_new_bags",
            ),
            Node(count_sentences, "screened_links", "coverage", name="count_sentences"),
            training.create_pipeline().only_nodes("score_pairs"),
            decoding.create_pipeline().only_nodes("decide"),
            reporting.create_pipeline(evaluated=False),
        ]
    )
