"""The wiring of the `predict` pipeline."""

from kedro.pipeline import Node, Pipeline

from factmill.pipelines import alignment, decoding, entity_typing, ingestion, mentions, reporting
from factmill.pipelines.predict import nodes
from factmill.pipelines.training.encoding import find_graph_features
from factmill.pipelines.training.pipeline import GRAPH_INPUTS, applying_pipeline


def create_pipeline() -> Pipeline:
    """The main job without what learns or measures: the model brings what those nodes made."""
    given = ["earlier_model", "triples_file", "reviews_file"]
    linking = [
        "split_sentences",
        "tag_sentences",
        "build_linker",
        "link_documents",
        "keep_mentions",
        "list_new_entities",
    ]
    return Pipeline(
        [
            Node(nodes.unpack_model, "earlier_model", nodes.UNPACKED, name="unpack_model"),
            Node(nodes.update_kb, given, ["triples", "reviews", "kb_counts"], name="update_kb"),
            ingestion.create_pipeline().only_nodes("read_corpus", "count_inputs", "show_inputs"),
            mentions.create_pipeline().only_nodes(*linking),
            alignment.create_pipeline().only_nodes("choose_passages"),
            Node(
                nodes.collect_new_bags,
                ["passages", "mentions", "pairing", "encoding"],
                "bags",
                name="collect_new_bags",
            ),
            Node(
                nodes.list_new_pairs,
                ["bags", "found_entities", "encoding"],
                "pairs",
                name="list_new_pairs",
            ),
            Node(nodes.show_coverage, "sentence_counts", "coverage", name="count_sentences"),
            Node(
                find_graph_features,
                [*GRAPH_INPUTS, "encoding", "graph_vocabulary"],
                "graph_features",
                name="encode_new_graph",
            ),
            entity_typing.create_pipeline().only_nodes("find_contexts", "assign_new_types"),
            applying_pipeline(),
            decoding.create_pipeline().only_nodes("name_entities", "decide"),
            reporting.create_pipeline(evaluated=False),
        ]
    )
