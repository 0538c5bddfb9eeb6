"""The wiring of the `alignment` stage."""

from kedro.pipeline import Node, Pipeline

from factmill.candidates.bags import list_pairs
from factmill.candidates.passages import choose_passages
from factmill.pipelines.alignment.nodes import collect_bags, label_bags, measure_coverage


def create_pipeline() -> Pipeline:
    """From mentions and the KB to labelled bags, split into held-out pairs and folds."""
    limits = ["params:alignment.max_entities", "params:alignment.max_characters"]
    kb = ["triples", "reviews", "entities", "relation_names"]
    names = ["passages", "mentions", "skipped_names", "ordinary_words", "entities"]
    facts = ["known_triples", "pairs", "relations", "test_facts"]
    return Pipeline(
        [
            Node(
                choose_passages,
                ["sentences", "mentions", *limits],
                ["passages", "sentence_counts"],
                name="choose_passages",
            ),
            Node(
                collect_bags, ["passages", "mentions", "params:seed"], "bags", name="collect_bags"
            ),
            Node(list_pairs, ["bags", "params:seed"], "pairs", name="list_pairs"),
            Node(
                label_bags,
                ["pairs", *kb, "params:alignment.min_facts"],
                ["relations", "labels", "test_facts"],
                name="label_bags",
            ),
            Node(
                measure_coverage,
                ["sentence_counts", *names, *facts],
                "coverage",
                name="measure_coverage",
            ),
        ]
    )
