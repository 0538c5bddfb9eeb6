"""The steps of the alignment stage."""

import logging
from functools import partial

import pandas as pd

from factmill.candidates.bags import make_bags
from factmill.candidates.coverage import (
    FOUND,
    fact_counts,
    name_counts,
    ordinary_name_count,
)
from factmill.candidates.labels import choose_relations, infer_units, label_pairs, reviewed
from factmill.candidates.pairing import Pairing
from factmill.candidates.passages import choose_passages
from factmill.core.errors import FactmillError
from factmill.tables import COUNTS, FACT
from factmill.tables.partitioned import PartitionedTable

logger = logging.getLogger(__name__)

FEWEST_FACTS = 10
"""With fewer training facts in all, the folds have nothing to learn from or to be checked on."""


def join_sentences(
    sentences: PartitionedTable,
    mentions: PartitionedTable,
    pairing: Pairing,
    max_entities: int,
    max_characters: int,
    passage_characters: int,
) -> tuple[PartitionedTable, pd.DataFrame]:
    """The passages and their counts. Where no pair spans sentences, each is read alone."""
    longest = passage_characters if pairing.reach else 0
    return choose_passages(sentences, mentions, max_entities, max_characters, longest)


def collect_bags(
    passages: PartitionedTable,
    mentions: PartitionedTable,
    pairing: Pairing,
    seed: int,
    test_share: float,
) -> PartitionedTable:
    """Each passage's ordered pairs."""
    return passages.map(partial(make_bags, pairing, seed, test_share), mentions)


def label_bags(
    pairs: pd.DataFrame,
    triples: pd.DataFrame,
    reviews: pd.DataFrame,
    entities: pd.DataFrame,
    relation_names: pd.DataFrame,
    min_facts: int,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The relations to extract, their training labels, their held-out facts and their units."""
    listed = relation_names["wanted"].any()
    if not pairs["is_known"].any():
        examples = ", ".join(map(repr, entities["name"].iloc[:3]))
        raise FactmillError(
            f"No sentence of the corpus names two entities of the KB, such as {examples}. "
            "Give `entities` with the names as the text spells them, or other documents"
            + (", or list more `relations`." if listed else ".")
        )
    triples = reviewed(triples, reviews)
    units = infer_units(triples, pairs)
    facts = label_pairs(triples, pairs, units)
    relations = choose_relations(facts, pairs, relation_names, min_facts)
    aligned = int((facts["split"] == "train").sum())
    facts = facts[facts["relation"].isin(relations["relation"])]
    labels = facts[facts["split"] == "train"]
    if len(labels) < FEWEST_FACTS:
        remedy = "list more `relations`" if listed else "lower `alignment.min_facts`"
        raise FactmillError(
            f"Too little to learn from: {len(labels)} training facts of the relations to extract "
            f"have a sentence, and {FEWEST_FACTS} are needed. Add documents, facts or aliases"
            + (f", or {remedy}." if aligned >= FEWEST_FACTS else ".")
        )
    if len(labels) == len(relations) * (pairs["split"] == "train").sum():
        raise FactmillError(
            "Too little to learn from: the KB already has every relation to extract for every "
            "pair that shares a sentence, so there are no NA pairs. Add documents that name "
            "other pairs of its entities."
        )
    return relations, labels, facts.loc[facts["split"] == "test", FACT], units


def measure_coverage(
    sentence_counts: pd.DataFrame,
    passages: PartitionedTable,
    mentions: PartitionedTable,
    skipped_names: pd.DataFrame,
    ordinary_words: pd.DataFrame,
    entities: pd.DataFrame,
    known_triples: pd.DataFrame,
    pairs: pd.DataFrame,
    relations: pd.DataFrame,
    test_facts: pd.DataFrame,
) -> pd.DataFrame:
    """Count what was found and what was left out, and log the gist."""
    rows = list(sentence_counts.itertuples(index=False, name=None))
    kept = rows[0][1]
    rows += name_counts(passages, mentions, kept, skipped_names, entities)
    rows.append(ordinary_name_count(entities, ordinary_words))
    rows += fact_counts(known_triples, pairs, relations, test_facts)
    coverage = pd.DataFrame(rows, columns=COUNTS.names)
    found = next(count for what, count, _ in rows if what == FOUND)
    logger.info(
        f"{kept:,} sentences name {found:,} of "
        f"{len(entities):,} entities, in {len(pairs):,} ordered pairs. "
        f"{relations['facts'].sum():,} training and {len(test_facts):,} held-out facts of "
        f"{len(relations):,} relations have a sentence."
    )
    return coverage
