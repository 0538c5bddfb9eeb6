"""The wiring of the `mentions` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.candidates.labels import known_facts
from factmill.corpus.ordinary_words import ordinary_words
from factmill.mentions.linking import Linker
from factmill.mentions.new_entities import list_new_entities
from factmill.mentions.skipping import skipped_names
from factmill.pipelines.mentions import nodes


def create_pipeline() -> Pipeline:
    """From documents and the KB to sentences, and the mentions in them."""
    kb = ["entities", "known_triples", "relation_names", "ordinary_words"]
    teaching = [f"params:mentions.{it}" for it in ("new_entities", "teacher", "teacher_characters")]
    taught = ["teacher_sample", "teacher_tags", "teacher_tokens"]
    return Pipeline(
        [
            Node(
                known_facts,
                ["triples", "reviews", "params:seed", "params:alignment.test_share"],
                "known_triples",
                name="hold_out_pairs",
            ),
            Node(
                nodes.split_sentences,
                ["documents", "entities", "params:alignment.language"],
                "sentences",
                name="split_sentences",
            ),
            Node(ordinary_words, "documents", "ordinary_words", name="find_ordinary_words"),
            Node(nodes.teach_tagger, ["sentences", *teaching], taught, name="teach_tagger"),
            Node(
                nodes.train_tagger,
                [*taught, *kb, "params:mentions.tagger_epochs", "params:seed"],
                "tagger",
                name="train_tagger",
            ),
            Node(nodes.tag_sentences, ["sentences", "tagger"], "tags", name="tag_sentences"),
            Node(
                Linker,
                [*kb, "tagger", "params:alignment.references"],
                "linker",
                name="build_linker",
            ),
            Node(
                nodes.link_names,
                ["sentences", "documents", "tags", "linker"],
                "links",
                name="link_documents",
            ),
            Node(skipped_names, ["links", *kb], "skipped_names", name="judge_names"),
            Node(nodes.keep_mentions, ["links", "skipped_names"], "mentions", name="keep_mentions"),
            Node(
                list_new_entities,
                ["mentions", "entities"],
                "found_entities",
                name="list_new_entities",
            ),
        ]
    )
