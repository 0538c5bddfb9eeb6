"""Distant supervision: the KB's facts as the labels of the bags."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from factmill.candidates.splits import is_held_out
from factmill.kb.units import converted, in_kb_units, units_of
from factmill.kb.values import NUMBER, agree, is_value, value_types
from factmill.tables import BAG, FACT, PAIR, UNITS
from factmill.tables.lookup import positions

_UNITS_TRIED = 30


def without_pairs(triples: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """The triples that join none of `pairs`, in either direction."""
    mirrored = pairs[PAIR].rename(columns={"head": "tail", "tail": "head"})
    both = pd.concat([pairs[PAIR], mirrored])
    return triples[~_among(triples, both, PAIR)].reset_index(drop=True)


def reviewed(triples: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """The KB with the facts that a review accepts, and without those that one rejects."""
    if reviews.empty:
        return triples
    accepted = reviews["verdict"] == "accept"
    others = triples[~_among(triples, reviews, FACT)]
    return pd.concat([others, reviews.loc[accepted, FACT].drop_duplicates()], ignore_index=True)


def known_facts(
    triples: pd.DataFrame, reviews: pd.DataFrame, seed: int, share: float
) -> pd.DataFrame:
    """The reviewed KB less every held-out pair: all that may be learnt from."""
    facts = reviewed(triples, reviews)
    return facts[~is_held_out(facts, seed, share)].reset_index(drop=True)


def label_pairs(triples: pd.DataFrame, pairs: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    """The facts that have a bag, each with its bag's split. A value is as the text gives it."""
    of_entities = triples.loc[~is_value(triples["tail"]), FACT].merge(pairs[[*PAIR, "split"]])
    valued = _beside_values(triples, pairs)
    of_values = valued.loc[agree(in_kb_units(valued, units), valued["known"]), [*FACT, "split"]]
    return pd.concat([of_entities, of_values.drop_duplicates()]).sort_values(
        FACT, ignore_index=True
    )


def infer_units(triples: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """UNITS: of those in the text, the one that finds most of a relation's numbers there."""
    valued = _beside_values(triples, pairs)
    found = []
    for relation, own in valued[value_types(valued["tail"]) == NUMBER].groupby("relation"):
        hits = {
            unit: own["head"][agree(converted(own["tail"], unit), own["known"])].nunique()
            for unit in units_of(own["tail"]).value_counts().index[:_UNITS_TRIED]
        }
        found.append((relation, max(hits, key=hits.__getitem__)))
    return pd.DataFrame(found, columns=UNITS.names, dtype="str")


def bag_keys(table: pd.DataFrame) -> pd.Series:
    """A hash of each row's split and pair, by which its bag is found."""
    return pd.util.hash_pandas_object(table[BAG], index=False)


def label_matrix(
    labels: pd.DataFrame, pairs: pd.DataFrame, relations: list[str]
) -> sparse.csr_array:
    """[pairs, relations], with a one for each label."""
    labels = labels.merge(pairs[BAG].assign(pair=np.arange(len(pairs))), on=BAG)
    relation = pd.Index(relations).get_indexer(pd.Index(labels["relation"]))
    known = relation >= 0
    cells = (np.ones(known.sum(), np.float32), (labels["pair"][known], relation[known]))
    return sparse.csr_array(cells, shape=(len(pairs), len(relations)))


def closed_cells(
    triples: pd.DataFrame, pairs: pd.DataFrame, single: Sequence[str], relations: list[str]
) -> sparse.csr_array:
    """[pairs, relations]: one where the head has its tail for a `single`-valued relation."""
    known = triples[triples["relation"].isin(single)].drop_duplicates(["head", "relation"])
    head, heads = pd.factorize(known["head"])
    cells = (head, pd.Index(relations).get_indexer(pd.Index(known["relation"])))
    by_head = sparse.csr_array(
        (np.ones(len(known), np.float32), cells), (len(heads) + 1, len(relations))
    )
    return by_head[positions(pairs["head"], heads)]


def count_relations(
    labels: pd.DataFrame, pairs: pd.DataFrame, relation_names: pd.DataFrame
) -> pd.DataFrame:
    """The relations that have training labels, by id, with their facts and sentences."""
    training = labels[labels["split"] == "train"].merge(pairs, on=[*PAIR, "split"])
    sums = training.groupby("relation")["sentences"].agg(facts="size", sentences="sum")
    counts = sums.reset_index().merge(relation_names[["relation", "label"]], how="left")
    counts["label"] = counts["label"].fillna(counts["relation"])
    return counts[["relation", "label", "facts", "sentences"]]


def choose_relations(
    labels: pd.DataFrame, pairs: pd.DataFrame, relation_names: pd.DataFrame, min_facts: int
) -> pd.DataFrame:
    """The relations that the user listed; without a list, those with `min_facts` to train on."""
    counts = count_relations(labels, pairs, relation_names)
    if not relation_names["wanted"].any():
        return counts[counts["facts"] >= min_facts].reset_index(drop=True)
    wanted = relation_names.loc[relation_names["wanted"], ["relation", "label"]]
    listed = wanted.merge(counts.drop(columns="label"), how="left").fillna(0)
    listed = listed.astype({"facts": "int64", "sentences": "int64"})
    return listed.sort_values("relation", ignore_index=True)


def _beside_values(triples: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Each fact's `known` value beside each `tail` of that type that its head is paired with."""
    known, paired = (
        it[is_value(it["tail"])].assign(kind=lambda own: value_types(own["tail"]))
        for it in (triples[FACT], pairs[[*PAIR, "split"]])
    )
    return known.rename(columns={"tail": "known"}).merge(paired, on=["head", "kind"])


def _among(table: pd.DataFrame, others: pd.DataFrame, key: list[str]) -> NDArray[np.bool_]:
    found = table[key].merge(others[key].drop_duplicates(), how="left", indicator=True)
    return (found["_merge"] == "both").to_numpy()
