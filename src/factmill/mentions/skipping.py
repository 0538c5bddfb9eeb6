"""Names whose links are taken back, judged by how the whole corpus uses them."""

from functools import partial

import numpy as np
import pandas as pd

from factmill.kb.neighbours import Neighbours
from factmill.tables import PAIR
from factmill.tables.lookup import is_among
from factmill.tables.partitioned import PartitionedTable, grouped_sum

_MISLEADING = "mostly mean something else"
_OFF_TOPIC = "have nothing to do with the listed relations"
_FIT = 0.1
"""A name misleads if it is beside its entity's neighbours under this share of the usual rate."""

_AMPLE_NEIGHBOURS = 10
"""With fewer, a proper name has that much less chance to stand beside one."""

_ON_TOPIC = 0.15
"""An entity is off topic if its like have listed relations under this share of the usual rate."""


def skipped_names(
    links: PartitionedTable,
    entities: pd.DataFrame,
    known_triples: pd.DataFrame,
    relation_names: pd.DataFrame,
    ordinary_words: pd.DataFrame,
) -> pd.DataFrame:
    """The `SKIPPED_NAMES`: "Paul" for a film of that name, or "July" when only places matter."""
    wanted = relation_names.loc[relation_names["wanted"], "relation"]
    is_wanted = known_triples["relation"].isin(wanted) | wanted.empty
    known = Neighbours(entities["id"], known_triples)
    on_topic = known if wanted.empty else Neighbours(entities["id"], known_triples[is_wanted])
    names = grouped_sum(links.map(partial(_count_fitting, known, on_topic)), ["name", "id"])
    usual = names["fitting"].sum() / max(1, names["mentions"].sum())
    numbers = known.numbers(names["id"])
    # Among proper names, a concept such as "history" must earn its pairs by a listed relation.
    lower = entities["name"].str.islower().to_numpy()
    is_concept = lower[numbers] & (2 * lower.sum() < len(lower))
    fitting = names["fitting"].mask(is_concept, names["wanted"])
    chances = np.minimum(1, known.degrees[numbers] / _AMPLE_NEIGHBOURS + is_concept)
    misleading = (fitting + 1 < _FIT * usual * chances * names["mentions"]) & _is_weak(
        names["name"], set(ordinary_words["word"])
    )
    off_topic = is_among(names["id"], _off_topic(known_triples, is_wanted))
    names["reason"] = np.where(off_topic, _OFF_TOPIC, _MISLEADING)
    skipped: pd.DataFrame = names[misleading | off_topic]
    return skipped.sort_values("mentions", ascending=False, kind="stable")


def without_skipped(skipped: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """The MENTIONS that stand: the `links` that are not by a `skipped` name."""
    taken_back = skipped[["name", "id"]].set_axis(["name", "entity"], axis=1)
    found = links[["name", "entity"]].merge(taken_back, how="left", indicator=True)["_merge"]
    return links[(found != "both").to_numpy()]


def _count_fitting(known: Neighbours, wanted: Neighbours, links: pd.DataFrame) -> pd.DataFrame:
    """For each name, its mentions beside another entity, and beside a neighbour in each graph."""
    mentions = links[["sentence", "name", "entity"]].set_axis(["row", "name", "id"], axis=1)
    mentions = mentions[known.numbers(mentions["id"]) >= 0]
    has_pair = mentions.groupby("row")["id"].transform("nunique") > 1
    mentions = mentions[has_pair].reset_index(drop=True).assign(mentions=1)
    numbered = pd.DataFrame({"row": mentions["row"], "entity": known.numbers(mentions["id"])})
    pairs = numbered.reset_index().merge(numbered.drop_duplicates(), on="row")
    for column, graph in {"fitting": known, "wanted": wanted}.items():
        joined = graph.joins(pairs["entity_x"].to_numpy(), pairs["entity_y"].to_numpy())
        mentions[column] = mentions.index.isin(pairs["index"][joined])
    return mentions.drop(columns="row").groupby(["name", "id"], as_index=False).sum()


def _is_weak(names: pd.Series, ordinary: set[str]) -> pd.Series:
    """Whether each name could be there by chance: one word, or nothing but ordinary ones."""
    return names.map(
        lambda name: (
            name.lower() != name.upper()
            and (" " not in name or ordinary.issuperset(name.lower().split()))
        )
    ).astype(bool)


def _off_topic(triples: pd.DataFrame, is_wanted: pd.Series) -> pd.Series:
    """The entities of a kind that the listed relations are not about. Other roles tell the kind."""
    roles = triples[~is_wanted].melt("relation", var_name="side", value_name="id")
    roles = roles.value_counts(sort=False).reset_index(name="facts")
    involved = pd.concat([triples.loc[is_wanted, role] for role in PAIR])
    roles["involved"] = is_among(roles["id"], involved)
    roles["like"] = roles["facts"] * roles.groupby(["relation", "side"])["involved"].transform(
        "mean"
    )
    kinds = roles.groupby("id", as_index=False)[["facts", "like", "involved"]].sum()
    share, is_involved = kinds["like"] / kinds["facts"], kinds["involved"] > 0
    ids: pd.Series = kinds["id"][~is_involved & (share < _ON_TOPIC * share[is_involved].median())]
    return ids
