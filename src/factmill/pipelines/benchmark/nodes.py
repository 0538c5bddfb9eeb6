"""The node that puts supplied splits in the place of the first three stages."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from factmill.candidates.bags import list_pairs
from factmill.candidates.labels import count_relations, reviewed, without_pairs
from factmill.candidates.pairing import Pairing
from factmill.core.artifact import Artifact
from factmill.core.errors import FactmillError
from factmill.datasets.inputs.counts import count_kb, count_verdicts
from factmill.datasets.inputs.graph import Graph, distinct_facts, list_entities, name_relations
from factmill.datasets.inputs.labelled import Labelled
from factmill.datasets.inputs.reviews import match_reviews
from factmill.kb.values import VALUE_TYPES
from factmill.pipelines.benchmark.splits import count_splits, join_splits, marked_mentions
from factmill.tables import (
    BAGS,
    FACT,
    NEW_ENTITIES,
    ORDINARY_WORDS,
    PAIR,
    SKIPPED_NAMES,
    UNITS,
    empty,
)
from factmill.tables.partitioned import PartitionedTable


class Tables(NamedTuple):
    """The tables that the later stages read, by their names in the catalog."""

    triples: pd.DataFrame
    entities: pd.DataFrame
    relation_names: pd.DataFrame
    reviews: pd.DataFrame
    ingestion_counts: pd.DataFrame
    known_triples: pd.DataFrame
    mentions: PartitionedTable
    passages: PartitionedTable
    bags: PartitionedTable
    pairs: pd.DataFrame
    relations: pd.DataFrame
    labels: pd.DataFrame
    test_facts: pd.DataFrame
    coverage: pd.DataFrame
    ordinary_words: pd.DataFrame
    skipped_names: pd.DataFrame
    found_entities: pd.DataFrame
    units: pd.DataFrame
    tagger: Artifact
    pairing: Pairing


def read_splits(
    train: Labelled | None,
    val: Labelled | None,
    test: Labelled | None,
    kb: Graph,
    described: Graph,
    wanted: pd.DataFrame,
    reviews: pd.DataFrame,
    seed: int,
) -> Tables:
    """The tables of labelled files. The KB is `kb` and the training facts, less held-out pairs."""
    if train is None or test is None:
        raise FactmillError("Name the labelled files with the parameters `train` and `test`.")
    files = {"train": train, "test": test} | ({} if val is None else {"val": val})
    rows, passages = join_splits(files, seed)
    mentions = marked_mentions(rows, passages)
    bags = PartitionedTable.of(rows.drop_duplicates([*PAIR, "split", "passage"])[BAGS.names])
    pairs = list_pairs(bags, empty(NEW_ENTITIES), seed)

    facts = rows.loc[rows["relation"] != "", [*FACT, "split"]].drop_duplicates()
    whole = distinct_facts(pd.concat([kb.triples, facts.loc[facts["split"] == "train", FACT]]))
    held_out = pairs[pairs["split"] != "train"]
    triples = without_pairs(whole, held_out)
    graphs = [described, kb, *(file.graph for file in files.values())]
    entities = list_entities(whole, *graphs)
    names = name_relations(pd.concat([whole["relation"], facts["relation"]]), wanted, *graphs)
    names["tail_type"] = names["tail_type"].mask(
        names["tail_type"].isin(VALUE_TYPES), ""
    )  # they are ids here
    if names["wanted"].any():
        facts = facts[facts["relation"].isin(names.loc[names["wanted"], "relation"])]
    labels = facts[facts["split"] != "test"].sort_values(FACT, ignore_index=True)
    relations = count_relations(labels, pairs, names)
    if relations.empty:
        raise FactmillError("The `train` file has no facts to learn from: all its labels are NA.")

    reviews = match_reviews(reviews, entities, names)
    counts = [count_kb(triples, entities, names, kb, described), count_verdicts(reviews)]
    return Tables(
        triples=triples,
        entities=entities,
        relation_names=names,
        reviews=reviews,
        ingestion_counts=pd.concat(counts, ignore_index=True),
        known_triples=without_pairs(reviewed(triples, reviews), held_out),
        mentions=PartitionedTable.of(mentions),
        passages=PartitionedTable.of(
            passages.assign(
                mentions=np.bincount(mentions["sentence"]), starts=pd.Series([[0]] * len(passages))
            )
        ),
        bags=bags,
        pairs=pairs,
        relations=relations,
        labels=labels[labels["relation"].isin(relations["relation"])],
        test_facts=distinct_facts(facts[facts["split"] == "test"]),
        coverage=count_splits(files, rows, pairs, facts),
        # Supplied files come linked, so they teach nothing about names.
        ordinary_words=empty(ORDINARY_WORDS),
        skipped_names=empty(SKIPPED_NAMES),
        found_entities=empty(NEW_ENTITIES),
        units=empty(UNITS),
        tagger=Artifact({}, {}),
        pairing=Pairing(),
    )
