"""Where the KB's silence means no. Elsewhere a pair without a fact is unlabelled, not negative.

docs/methods/alignment.md has the steps.
"""

from functools import partial

import numpy as np
import pandas as pd

from factmill.candidates.labels import bag_keys
from factmill.candidates.passages import count_distinct, sentence_starts
from factmill.core.segments import Floats, Ints
from factmill.kb.values import is_value
from factmill.tables import PAIR
from factmill.tables.lookup import sorted_positions
from factmill.tables.partitioned import PartitionedTable

HELD_OUT_SHARE = 0.1
SENTENCES_IN_PART = 256
"""A longer document counts as several."""
ROUNDS = 5
RAMP = (0.2, 0.5)
LEAST = 0.01
"""Completeness rises from the least to 1 between these shares of a covered document's facts."""
MOST_OPEN = 0.3
"""An entity is mostly missing from a KB because its facts are, so its pairs are never sure."""
DOUBT = 0.25
"""A document is taken to have, and to be expected to have, this many facts more."""


def weigh_pairs(
    pairs: pd.DataFrame,
    labels: pd.DataFrame,
    known_triples: pd.DataFrame,
    passages: PartitionedTable,
    bags: PartitionedTable,
    seed: int,
) -> pd.DataFrame:
    """PAIRS with their `completeness`, and with those of the held-out documents marked."""
    keys = pd.Index(bag_keys(pairs))
    found = pd.concat(passages.apply(partial(_pairs_by_document, keys, seed), bags))
    pair, (document, draws) = found["pair"].to_numpy(), pd.factorize(found["document"])
    has_fact = keys.isin(bag_keys(labels))
    facts = facts_given(document[has_fact[pair]], pair[has_fact[pair]], len(draws))
    ends = pd.factorize(pairs["head"])[0]
    entities = count_distinct(document, ends[pair], len(draws))
    covered = document_completeness(facts, entities)
    # A pair goes with its best covered document, so that common ones are not all held out.
    by_cover = np.argsort(covered, kind="stable")
    best = np.zeros(len(pairs), np.int64)
    np.maximum.at(best, pair, by_cover.argsort()[document])
    completeness, draw = covered[by_cover[best]], draws.to_numpy()[by_cover[best]]
    is_withheld = draw < HELD_OUT_SHARE * 2**64
    is_known = pairs["is_known"].to_numpy()
    completeness[~is_known] *= openness(labels, known_triples)
    # A sentence or two that stand alone are too little to tell that the KB passed them by.
    least = 1 / found.groupby("document")["sentences"].transform("max").to_numpy()
    np.maximum.at(completeness, pair, least * is_known[pair])
    return pairs.assign(completeness=completeness.astype(np.float32), is_withheld=is_withheld)


def facts_given(document: Ints, fact: Ints, documents: int) -> Floats:
    """How many facts each document gave the KB, from each `fact` that each `document` has.

    One that several have goes mostly to those that gave others, by expectation maximisation.

    >>> facts_given(np.array([0, 0, 1]), np.array([7, 8, 8]), 3).round(2)
    array([1.96, 0.04, 0.  ])
    """
    given: Floats = np.ones(documents)
    for _ in range(ROUNDS):
        claims = given[document] + LEAST
        shares = claims / np.bincount(fact, claims)[fact]
        given = np.bincount(document, shares, documents).astype(float)
    return given


def document_completeness(facts: Floats, entities: Ints) -> Floats:
    """How surely the KB covers each document, by its `facts` against those of a covered one.

    >>> document_completeness(np.array([8.0, 10.0, 0.5, 2.5]), np.array([10, 10, 10, 10])).round(2)
    array([1.  , 1.  , 0.01, 0.45])
    """
    sizes = np.sqrt(entities)
    rates = facts / sizes
    order = np.argsort(rates)
    # A quarter of the facts are in documents that are less dense than this.
    covered = rates[order][facts[order].cumsum().searchsorted(facts.sum() / 4)]
    shares: Floats = (facts + DOUBT) / (covered * sizes + DOUBT)
    return np.interp(shares, RAMP, (LEAST, 1))


def openness(labels: pd.DataFrame, known_triples: pd.DataFrame) -> float:
    """How readily the KB takes in a new entity for the sake of a fact.

    As in Good and Turing's estimate, the facts with an end that has no other fact tell.
    """
    degrees = pd.concat([known_triples[role] for role in PAIR]).value_counts()
    named = labels[~is_value(labels["tail"])]
    is_only = [named[role].map(degrees) <= 1 for role in PAIR]
    return min(MOST_OPEN, float(np.any(is_only, axis=0).sum()) / max(len(named), 1))


def _pairs_by_document(
    keys: pd.Index, seed: int, passages: pd.DataFrame, bags: pd.DataFrame
) -> pd.DataFrame:
    """Each `pair`'s row among `keys`, once for each `document`, which goes by a seeded hash."""
    ids = passages["passage"].to_numpy()
    parts = passages[["document"]].assign(part=(ids & 0xFFFFFFFF) // SENTENCES_IN_PART, seed=seed)
    hashes = pd.util.hash_pandas_object(parts, index=False).to_numpy()
    row = sorted_positions(bags["passage"].to_numpy(), ids)
    sentences = (ids & 0xFFFFFFFF) + sentence_starts(passages)[1]
    pair = keys.get_indexer(pd.Index(bag_keys(bags)))
    found = {"document": pd.util.hash_array(hashes)[row], "pair": pair, "sentences": sentences[row]}
    return pd.DataFrame(found).drop_duplicates(["document", "pair"], keep="last")
