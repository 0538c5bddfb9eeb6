"""The nodes of the ingestion stage."""

import logging

import pandas as pd

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.corpus import Corpus
from factmill.datasets.inputs.counts import count_kb, count_verdicts, counts_table, log_counts
from factmill.datasets.inputs.graph import Graph, distinct_facts, list_entities, name_relations
from factmill.datasets.inputs.literals import find_value_types, with_values
from factmill.tables import FACT
from factmill.tables.lookup import is_among
from factmill.tables.partitioned import PartitionedTable


def read_kb(
    kb: Graph, described: Graph, wanted: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The KB's triples, entities and relation names, and counts of them."""
    if kb.triples.empty:
        raise FactmillError("No KB is given. Name it with the parameter `triples`.")
    triples = distinct_facts(kb.triples)
    ids = described.attributes["id"]
    if len(ids) and not any(is_among(triples[role], ids).any() for role in FACT):
        raise FactmillError(
            f"The `entities` file has ids such as {ids.iloc[0]!r}, but none that the KB uses, "
            f"such as {triples['head'][0]!r}."
        )
    relation_names = name_relations(triples["relation"], wanted, described, kb)
    declared = relation_names.set_index("relation")["tail_type"]
    named = pd.concat([ids, kb.attributes["id"]])
    relation_names["tail_type"] = relation_names["relation"].map(
        find_value_types(triples, named, declared)
    )
    if (valued := with_values(triples, relation_names)) is not triples:
        triples = distinct_facts(valued)
    entities = list_entities(triples, described, kb)
    repeats = Graph(left_out={"repeated facts": len(kb.triples) - len(triples)})
    counts = count_kb(triples, entities, relation_names, kb, described, repeats)
    return triples, entities, relation_names, counts


def read_corpus(corpus: Corpus) -> Corpus:
    """The documents, which stream from the user's files into partitions as they are saved."""
    return corpus


def count_inputs(
    documents: PartitionedTable, kb_counts: pd.DataFrame, reviews: pd.DataFrame
) -> pd.DataFrame:
    """What was read and what was skipped."""
    names = documents.map(_without_text).concat()
    skipped = names.loc[names["skipped"], "document"]
    counts = counts_table(
        [
            ("documents", len(names) - len(skipped), filter(None, names["columns"].unique())),
            ("files or rows skipped, with no text to read", len(skipped), skipped),
        ]
    )
    return pd.concat([counts, kb_counts, count_verdicts(reviews)], ignore_index=True)


def show_inputs(counts: pd.DataFrame) -> None:
    """Say how the inputs were read, so that a wrong column shows before the long work."""
    log_counts(counts, logging.INFO)


def _without_text(documents: pd.DataFrame) -> pd.DataFrame:
    return documents[["document", "columns"]].assign(skipped=documents["text"] == "")
