"""The nodes of the `decoding` stage."""

from typing import Any

import pandas as pd

from factmill.bundle import Bundle
from factmill.decoding.decode import decode
from factmill.decoding.options import DecodingOptions
from factmill.model.trained import Trained
from factmill.tables import FLOOR, REVIEWS
from factmill.text.options import AlignmentOptions


def decide(
    scores: pd.DataFrame,
    triples: pd.DataFrame,
    rules: pd.DataFrame,
    reviews: pd.DataFrame,
    entities: pd.DataFrame,
    relation_names: pd.DataFrame,
    options: DecodingOptions,
) -> pd.DataFrame:
    """The decisions that are delivered: every score over the floor, against the whole KB."""
    candidates = scores[scores["probability"] >= FLOOR]
    return decode(candidates, triples, rules, reviews, entities, relation_names, options)


def decide_held_out(
    scores: pd.DataFrame,
    known_triples: pd.DataFrame,
    rules: pd.DataFrame,
    entities: pd.DataFrame,
    relation_names: pd.DataFrame,
    options: DecodingOptions,
) -> pd.DataFrame:
    """The decisions that are measured: on test pairs, with no fact or review that concerns them."""
    held_out, no_reviews = scores[scores["split"] == "test"], REVIEWS.empty_table().to_pandas()
    return decode(held_out, known_triples, rules, no_reviews, entities, relation_names, options)


def package_model(
    extractor: Bundle, alignment: AlignmentOptions, decoding: DecodingOptions, **tables: Any
) -> Trained:
    """The extractor with all that it needs to read new text and to decide on it as this run did."""
    return Trained(extractor, alignment, decoding, tables)
