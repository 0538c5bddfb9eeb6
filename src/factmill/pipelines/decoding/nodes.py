"""The nodes of the `decoding` stage."""

import pandas as pd

from factmill.decoding.decode import decode
from factmill.decoding.options import DecodingOptions
from factmill.tables import FLOOR, REVIEWS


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


def keep_settings(options: DecodingOptions) -> DecodingOptions:
    """The settings, for the model to decide on new text as this run did."""
    return options
