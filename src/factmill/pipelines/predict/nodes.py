"""The nodes of the `predict` pipeline."""

from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from factmill.candidates.bags import list_pairs, make_bags
from factmill.candidates.pairing import Pairing
from factmill.candidates.splits import is_held_out
from factmill.datasets.inputs.counts import count_kb
from factmill.datasets.inputs.graph import Graph, distinct_facts
from factmill.datasets.inputs.literals import with_values
from factmill.datasets.inputs.reviews import match_reviews
from factmill.features.encoding import Encoding
from factmill.models.saved import SavedModel
from factmill.tables import FACT, NO_FOLD
from factmill.tables.partitioned import PartitionedTable

UNPACKED = [
    it.name for it in fields(SavedModel) if it.name not in {"triples", "reviews", "alignment"}
]


def unpack_model(model: SavedModel) -> list[Any]:
    """The networks, and the tables that they were trained with."""
    return [getattr(model, name) for name in UNPACKED]


def update_kb(
    model: SavedModel, kb: Graph, reviews: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The model's KB and reviews with any that are given now; a new verdict replaces an old one."""
    added = with_values(kb.triples[FACT], model.relation_names)
    triples = distinct_facts(pd.concat([model.triples, added]))
    # The earlier sample was drawn from other facts, so it says nothing of these.
    earlier = model.reviews.assign(sampled=False)
    given = match_reviews(reviews, model.entities, model.relation_names)
    reviews = pd.concat([earlier, given]).drop_duplicates(FACT, keep="last")
    return triples, reviews, count_kb(triples, model.entities, model.relation_names, kb)


def collect_new_bags(
    passages: PartitionedTable, mentions: PartitionedTable, pairing: Pairing, encoding: Encoding
) -> PartitionedTable:
    """Each passage's ordered pairs."""
    return passages.map(partial(make_bags, pairing, encoding.seed, 0), mentions)


def list_new_pairs(
    bags: PartitionedTable, found_entities: pd.DataFrame, encoding: Encoding
) -> pd.DataFrame:
    """The pairs, each in the fold whose model never learnt its label."""
    pairs = list_pairs(bags, found_entities, encoding.seed)
    unfolded = is_held_out(pairs, encoding.seed, encoding.unfolded_share)
    return pairs.assign(fold=np.where(unfolded, np.int8(NO_FOLD), pairs["fold"]))


def show_coverage(sentence_counts: pd.DataFrame) -> pd.DataFrame:
    """The sentences that were kept, and those that were left out, by reason."""
    return sentence_counts
