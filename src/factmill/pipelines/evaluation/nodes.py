"""The nodes of the `evaluation` stage."""

import logging
from typing import Any

import pandas as pd

from factmill.core.artifact import Artifact
from factmill.decoding.options import DecodingOptions
from factmill.metrics.documents import document_figures, share_named_rightly
from factmill.metrics.evaluation import Truth, evaluate
from factmill.models.stated import StatedCalibration
from factmill.tables.scores import as_guesses

logger = logging.getLogger(__name__)


def measure(
    scores: pd.DataFrame,
    decisions: pd.DataFrame,
    pairs: pd.DataFrame,
    labels: pd.DataFrame,
    test_facts: pd.DataFrame,
    relations: pd.DataFrame,
    rules: pd.DataFrame,
    known_triples: pd.DataFrame,
    withheld_decisions: pd.DataFrame,
    delivered: pd.DataFrame,
    tagger: Artifact,
    calibration: StatedCalibration,
    decoding: DecodingOptions,
) -> dict[str, Any]:
    """The held-out figures, as the JSON of a `Metrics`."""
    truth = Truth(pairs, labels, test_facts, relations, rules, known_triples)
    metrics = evaluate(as_guesses(scores), decisions, truth, decoding.threshold)
    facts = pd.concat([labels, test_facts], ignore_index=True)
    named = share_named_rightly(delivered, tagger.description.get("recall", 1.0))
    frequency = calibration.label_frequency
    documents = document_figures(withheld_decisions, facts, pairs, frequency, named)
    if metrics.unseen_relations:
        logger.info(
            "%d test facts count as missed, as training never saw their %d relations",
            sum(metrics.unseen_relations.values()),
            len(metrics.unseen_relations),
        )
    if metrics.shared_pairs:
        logger.info(
            "%d of %d test pairs are in another split too (metrics.json: without_shared_pairs)",
            metrics.shared_pairs,
            metrics.test_pairs,
        )
    return metrics.model_copy(update={"documents": documents}).model_dump(mode="json")
