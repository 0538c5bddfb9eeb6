"""The wiring of the `mentions` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.candidates.labels import known_facts
from factmill.corpus.ordinary_words import ordinary_words
from factmill.mentions.linking import Linker
from factmill.mentions.skipping import skipped_names
from factmill.pipelines.mentions.nodes import keep_mentions, link_names, split_sentences


def create_pipeline() -> Pipeline:
    """From documents and the KB to sentences, and the mentions in them."""
    kb = ["entities", "known_triples"]
    return Pipeline(
        [
            Node(
                known_facts,
                ["triples", "reviews", "params:seed"],
                "known_triples",
                name="hold_out_pairs",
            ),
            Node(
                split_sentences,
                ["documents", "params:alignment.language"],
                "sentences",
                name="split_sentences",
            ),
            Node(ordinary_words, "documents", "ordinary_words", name="find_ordinary_words"),
            Node(
                Linker,
                [*kb, "ordinary_words", "params:alignment.references"],
                "linker",
                name="build_linker",
            ),
            Node(link_names, ["sentences", "documents", "linker"], "links", name="link_documents"),
            Node(
                skipped_names,
                ["links", *kb, "relation_names", "ordinary_words"],
                "skipped_names",
                name="judge_names",
            ),
            Node(keep_mentions, ["links", "skipped_names"], "mentions", name="keep_mentions"),
        ]
    )
