"""The wiring of the `training` stage: encode, train, score out of fold, calibrate, explain."""

from dataclasses import fields

from kedro.pipeline import Node, Pipeline

from factmill.features.entities import encode_entities
from factmill.features.profiles import profile_entities
from factmill.features.text import encode_text
from factmill.models.saved import SavedModel
from factmill.pipelines.training import encoding, fitting, scoring

GRAPH_INPUTS = ["pairs", "known_triples", "entities", "entity_profiles", "entity_features"]

_TEXT = ["encoded_text", "entity_features"]
_SCORES = ["reader_scores", "prior_scores", "graph_features", "encoding", "pairs"]


def create_pipeline() -> Pipeline:
    """Bags, labels and what the KB shows in; a model and its scores out."""
    return Pipeline([_learning_features(), _fitting(), applying_pipeline(), _keeping()])


def applying_pipeline() -> Pipeline:
    """The nodes that learn nothing, and so serve new text too."""
    support = ["probabilities", "passage_support"]
    graph = ["priors", "graph_features", "graph_vocabulary"]
    return Pipeline(
        [
            Node(
                encode_text,
                ["passages", "mentions", "bags", "pairs", "encoding"],
                "encoded_text",
                name="encode_text",
            ),
            Node(
                encode_entities,
                ["pairs", "entity_types", "new_types", "entity_profiles", "encoding"],
                "entity_features",
                name="encode_entities",
            ),
            Node(
                scoring.load_fold_models,
                ["readers", "priors"],
                "fold_models",
                name="load_fold_models",
            ),
            Node(
                scoring.read_rows,
                ["fold_models", *_TEXT, "encoding", "pairs"],
                "row_scores",
                name="read_passages",
            ),
            Node(
                scoring.score_pairs,
                ["fold_models", "row_scores", *_TEXT, "graph_features", "encoding", "pairs"],
                ["reader_scores", "prior_scores", "passage_support"],
                name="score_out_of_fold",
            ),
            Node(
                scoring.combine_scores,
                [*_SCORES, "combiner", "stated_calibration"],
                "probabilities",
                name="combine_scores",
            ),
            Node(
                scoring.quote_evidence,
                [*support, "passages", *_TEXT, "encoding", "pairs", "relation_names", "units"],
                "sentence_support",
                name="quote_evidence",
            ),
            Node(
                scoring.explain_scores,
                [*support, *graph, "encoding", "pairs", "entities", "relation_names", "units"],
                "scores",
                name="explain_scores",
            ),
        ]
    )


def _learning_features() -> Pipeline:
    tables = ["passages", "tagger", "pairs", "relations", "entity_types", "word_vectors"]
    settings = _settings(
        "encoder", "transformer", "layers", "max_length", "margin", "types", "wording"
    )
    return Pipeline(
        [
            Node(
                encoding.train_word_vectors,
                ["passages", "vectors_file", *_settings("word_size"), "params:seed"],
                "word_vectors",
                name="train_word_vectors",
            ),
            Node(
                profile_entities,
                ["passages", "mentions", "pairs", "word_vectors", "params:seed"],
                "entity_profiles",
                name="profile_entities",
            ),
            Node(
                encoding.choose_encoding,
                [*tables, *settings, "params:seed"],
                "encoding",
                name="choose_encoding",
            ),
            Node(
                encoding.learn_graph_features,
                [*GRAPH_INPUTS, "encoding", *_settings("prior")],
                ["graph_vocabulary", "graph_features"],
                name="encode_graph",
            ),
        ]
    )


def _fitting() -> Pipeline:
    labelled = ["pairs", "labels"]
    readers = [
        *_TEXT,
        "encoding",
        "word_vectors",
        *labelled,
        "relations",
        "rules",
        "affinity",
        "known_triples",
    ]
    priors = ["graph_features", "entity_features", "graph_vocabulary", "encoding", *labelled]
    length = _settings("prior_epochs", "patience", "validation_pairs")
    return Pipeline(
        [
            Node(
                fitting.train_readers,
                [*readers, "reader_checkpoints", "params:reader", "params:seed"],
                ["readers", "reader_history"],
                name="train_readers",
            ),
            Node(
                fitting.train_priors,
                [*priors, "prior_checkpoints", *length, "params:seed"],
                ["priors", "prior_history"],
                name="train_priors",
            ),
            Node(
                fitting.calibrate,
                [
                    *_SCORES,
                    "labels",
                    "readers",
                    *_settings("combiner", "calibration_pairs"),
                    "params:seed",
                ],
                ["combiner", "combiner_history"],
                name="calibrate",
            ),
            Node(
                fitting.calibrate_support,
                ["reader_scores", "encoding", *labelled, "readers"],
                "stated_calibration",
                name="calibrate_support",
            ),
        ]
    )


def _keeping() -> Pipeline:
    histories = ["reader_history", "prior_history", "combiner_history"]
    parts = {field.name: field.name for field in fields(SavedModel)}
    return Pipeline(
        [
            Node(fitting.join_histories, histories, "history", name="join_histories"),
            Node(scoring.keep_test_scores, "scores", "test_scores", name="keep_test_scores"),
            Node(
                SavedModel,
                parts | {"alignment": "params:alignment"},
                "trained_model",
                name="package_model",
            ),
        ]
    )


def _settings(*names: str) -> list[str]:
    return [f"params:training.{name}" for name in names]
