"""The wiring of the `training` stage."""

from dataclasses import fields

from kedro.pipeline import Node, Pipeline

from factmill.model.inputs import Aligned, Inputs
from factmill.pipelines.training.nodes import (
    fit_extractor,
    keep_test_scores,
    score_pairs,
    train_word_vectors,
)
from factmill.text.profiles import profile_entities

TABLES = {field.name: field.name for field in fields(Inputs)}


def create_pipeline() -> Pipeline:
    """Bags, labels and what the KB shows in; an extractor and its scores out."""
    settings = {"options": "params:training", "seed": "params:seed", "shelf": "checkpoints"}
    scored = ["extractor", *(field.name for field in fields(Aligned))]
    return Pipeline(
        [
            Node(
                train_word_vectors,
                ["sentences", "vectors_file", "params:training.word_size", "params:seed"],
                "word_vectors",
                name="train_word_vectors",
            ),
            Node(
                profile_entities,
                ["sentences", "pairs", "word_vectors", "params:seed"],
                "entity_profiles",
                name="profile_entities",
            ),
            Node(fit_extractor, TABLES | settings, ["extractor", "history"], name="fit_extractor"),
            Node(
                score_pairs,
                {name: name for name in scored},
                ["scores", "sentence_support"],
                name="score_pairs",
            ),
            Node(keep_test_scores, "scores", "test_scores", name="keep_test_scores"),
        ]
    )
