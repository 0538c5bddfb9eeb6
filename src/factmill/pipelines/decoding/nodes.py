"""The nodes of the `decoding` stage."""

import pandas as pd

from factmill.candidates.labels import without_pairs
from factmill.decoding.decode import decode
from factmill.decoding.options import DecodingOptions
from factmill.decoding.values import compare_values
from factmill.tables import FLOOR, REVIEWS, empty
from factmill.tables.scores import as_guesses, best_chance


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
    candidates = scores[best_chance(scores) >= FLOOR]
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
    held_out, no_reviews = scores[scores["split"] == "test"], empty(REVIEWS)
    return decode(
        as_guesses(held_out), known_triples, rules, no_reviews, entities, relation_names, options
    )


def decide_withheld(
    scores: pd.DataFrame,
    known_triples: pd.DataFrame,
    pairs: pd.DataFrame,
    rules: pd.DataFrame,
    entities: pd.DataFrame,
    relation_names: pd.DataFrame,
    options: DecodingOptions,
) -> pd.DataFrame:
    """The decisions on held-out documents, made as if the KB had none of their facts."""
    withheld, no_reviews = scores[scores["is_withheld"]], empty(REVIEWS)
    kb = without_pairs(known_triples, pairs[pairs["is_withheld"]]).reset_index(drop=True)
    kb = kb.drop(compare_values(kb, withheld)["row"])
    return decode(withheld, kb, rules, no_reviews, entities, relation_names, options)


def name_entities(entities: pd.DataFrame, found_entities: pd.DataFrame) -> pd.DataFrame:
    """The `id` and `name` of the KB's entities and of the new ones."""
    return pd.concat([it[["id", "name"]] for it in (entities, found_entities)], ignore_index=True)


def keep_settings(options: DecodingOptions) -> DecodingOptions:
    """The settings, for the model to decide on new text as this run did."""
    return options
