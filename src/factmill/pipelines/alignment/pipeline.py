"""The wiring of the `alignment` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.candidates.bags import list_pairs
from factmill.candidates.completeness import weigh_pairs
from factmill.candidates.pairing import Pairing
from factmill.pipelines.alignment.nodes import (
    collect_bags,
    join_sentences,
    label_bags,
    measure_coverage,
)


def create_pipeline() -> Pipeline:
    """From mentions and the KB to labelled bags, split into held-out pairs and folds."""
    limits = _settings("max_entities", "max_characters", "passage_characters")
    text, linked = ["passages", "mentions"], ["sentences", "mentions"]
    kb = ["triples", "reviews", "entities", "relation_names"]
    names = ["passages", "mentions", "skipped_names", "ordinary_words", "entities"]
    facts = ["known_triples", "pairs", "relations", "test_facts"]
    return Pipeline(
        [
            Node(
                Pairing.of,
                [*linked, "known_triples", "relation_names", *limits, *_settings("max_rows")],
                "pairing",
                name="choose_pairing",
            ),
            Node(
                join_sentences,
                [*linked, "pairing", *limits],
                ["passages", "sentence_counts"],
                name="choose_passages",
            ),
            Node(
                collect_bags,
                [*text, "pairing", "params:seed", *_settings("test_share")],
                "bags",
                name="collect_bags",
            ),
            Node(
                list_pairs,
                ["bags", "found_entities", "params:seed"],
                "listed_pairs",
                name="list_pairs",
            ),
            Node(
                label_bags,
                ["listed_pairs", *kb, *_settings("min_facts")],
                ["relations", "labels", "test_facts", "units"],
                name="label_bags",
            ),
            Node(
                weigh_pairs,
                ["listed_pairs", "labels", "known_triples", "passages", "bags", "params:seed"],
                "pairs",
                name="weigh_pairs",
            ),
            Node(
                measure_coverage,
                ["sentence_counts", *names, *facts],
                "coverage",
                name="measure_coverage",
            ),
        ]
    )


def _settings(*names: str) -> list[str]:
    return [f"params:alignment.{name}" for name in names]
