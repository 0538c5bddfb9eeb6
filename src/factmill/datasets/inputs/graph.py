"""What a file says about a KB, whatever its format."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa

from factmill.core.errors import FactmillError
from factmill.kb.names import readable
from factmill.kb.values import is_value
from factmill.tables import FACT
from factmill.tables.lookup import is_among, positions

logger = logging.getLogger(__name__)

END_TYPES = ["head_type", "tail_type"]
ATTRIBUTES = ["id", "attribute", "value"]
_IRI = re.compile(r"[a-z][a-z0-9+.-]*://|urn:", re.IGNORECASE)
_ARTICLE = re.compile(r"https?://[^/]*(?:dbpedia|wikipedia|yago)[^/]*/(?:resource|page|wiki)/(.+)")
"""The IRIs that end in the title of a Wikipedia article, which may hold a slash."""

_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


def _empty(columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(columns=columns, dtype="str")


class Reading(NamedTuple):
    """How a file or sheet was read."""

    what: str
    size: int
    how: str
    first_fact: Sequence[str] = ()


@dataclass(frozen=True)
class Graph:
    """Facts, and what is known of the entities and relations in them.

    `attributes` has a row for each `value` of each `id`'s `name`, `aliases`, `types` and
    `description`, the preferred first. `left_out` counts what the file held besides.
    """

    triples: pd.DataFrame = field(default_factory=partial(_empty, FACT))
    attributes: pd.DataFrame = field(default_factory=partial(_empty, ATTRIBUTES))
    left_out: Mapping[str, int] = field(default_factory=dict)
    readings: Sequence[Reading] = ()

    @classmethod
    def join(cls, graphs: Sequence["Graph"]) -> "Graph":
        """All that the `graphs` say."""
        return cls(
            pd.concat([cls().triples, *(it.triples for it in graphs)], ignore_index=True),
            _attributes([cls(), *graphs]),
            sum((Counter(it.left_out) for it in graphs), Counter()),
            [reading for it in graphs for reading in it.readings],
        )

    def with_reading(self, source: str, how: str) -> "Graph":
        """The graph with a note of `how` its facts were taken from `source`, and of the first."""
        if self.triples.empty:
            return self
        first = self.triples[FACT].iloc[0].tolist()
        return replace(
            self, readings=[Reading(f"facts in {source}", len(self.triples), how, first)]
        )


def attributes_of(ids: pd.Series, attribute: str, values: pd.Series) -> pd.DataFrame:
    """The rows of `Graph.attributes` that give each id the value beside it."""
    return pd.DataFrame({"id": ids, "attribute": attribute, "value": values}, dtype="str")


def distinct_facts(triples: pd.DataFrame) -> pd.DataFrame:
    """TRIPLES, sorted, so that nothing downstream depends on the order of the user's rows."""
    return triples.groupby(FACT).size().index.to_frame(index=False)


def list_entities(triples: pd.DataFrame, *graphs: Graph) -> pd.DataFrame:
    """ENTITIES: all that `triples` and `graphs` name. The first graph to give a name decides."""
    attributes = _attributes(graphs)
    attributes = attributes[~is_among(attributes["id"], _distinct(triples["relation"]))]
    ids = _distinct(pd.concat([triples["head"], triples["tail"], attributes["id"]]))
    ids = ids[~is_value(ids)].reset_index(drop=True)
    attributes = _placed(attributes, ids)
    given = _first(attributes, "name", ids)
    names = _or_from_ids(given, ids)
    spelt_out = names[given == ""].map(_spelt_out).astype("str")
    aliases = pd.concat(
        [
            attributes.loc[attributes["attribute"].isin(["name", "aliases"]), ["place", "value"]],
            pd.DataFrame({"place": spelt_out.index, "value": spelt_out}),
        ]
    )
    return pd.DataFrame(
        {
            "id": ids,
            "name": names,
            "aliases": _lists(aliases[aliases["value"] != names.array.take(aliases["place"])], ids),
            "types": _lists(attributes[attributes["attribute"] == "types"], ids),
            "description": _first(attributes, "description", ids),
        }
    )


def name_relations(relations: pd.Series, wanted: pd.DataFrame, *graphs: Graph) -> pd.DataFrame:
    """RELATION_NAMES. `wanted` is the user's list, which names a relation by its id or label."""
    relabelled = Graph(attributes=attributes_of(wanted["relation"], "name", wanted["label"]))
    labels = names_of(relations, relabelled, *graphs)
    short = labels.map(readable)
    labels = labels.where(short.duplicated(keep=False), short)
    table = pd.DataFrame({"relation": labels.index, "label": labels.array})
    unknown = wanted[~wanted["relation"].isin(pd.concat([table["relation"], table["label"]]))]
    for relation, place in zip(unknown["relation"], unknown["place"], strict=True):
        nearest = get_close_matches(relation, table["relation"].tolist(), n=1, cutoff=0)[0]
        message = f"{place}: the KB has no relation {relation!r}. The nearest is {nearest!r}."
        if len(unknown) == len(wanted):
            raise FactmillError(message)
        logger.warning(message)
    by_id, by_label = (positions(table[it], wanted["relation"]) for it in ("relation", "label"))
    row = np.where(by_id < 0, by_label, by_id)
    types = {it: wanted[it].array.take(row, allow_fill=True, fill_value="") for it in END_TYPES}
    return table.assign(wanted=row >= 0, **types)


def names_of(ids: pd.Series, *graphs: Graph) -> pd.Series:
    """The name of each distinct id: the first that the graphs give, or else one made from it."""
    ids = _distinct(ids)
    given = _first(_placed(_attributes(graphs), ids), "name", ids)
    return _or_from_ids(given, ids).set_axis(pd.Index(ids))


def name_from_id(identifier: str) -> str:
    """The last part of an IRI as words. Any other id is its own name.

    >>> name_from_id("http://dbpedia.org/resource/S%C3%A3o_Paulo"), name_from_id("AC/DC")
    ('São Paulo', 'AC/DC')
    >>> name_from_id("https://en.wikipedia.org/wiki/AC/DC")
    'AC/DC'
    """
    if not _IRI.match(identifier):
        return identifier
    if article := _ARTICLE.match(identifier):
        last = article[1]
    else:
        last = re.split("[/#]" if "/" in identifier else ":", identifier.rstrip("/#"))[-1]
    return unquote(last).replace("_", " ").strip() or identifier


def _spelt_out(name: str) -> str:
    """How a text would write an id such as `Ada_Lovelace` or `AdaLovelace`."""
    return name if " " in name else _INNER_CAPITAL.sub(" ", name.replace("_", " "))


def _attributes(graphs: Iterable[Graph]) -> pd.DataFrame:
    return pd.concat([graph.attributes for graph in graphs], ignore_index=True)


def _distinct(ids: pd.Series) -> pd.Series:
    return pd.Series(ids.unique(), dtype="str").sort_values(ignore_index=True)


def _placed(attributes: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    """The attributes that `ids` have, each with its id's `place` among them."""
    placed = attributes.assign(place=positions(attributes["id"], ids))
    placed = placed[(placed["place"] >= 0) & (placed["value"] != "")]
    return placed.assign(value=placed["value"].str.normalize("NFC"))


def _first(placed: pd.DataFrame, attribute: str, ids: pd.Series) -> pd.Series:
    rows = placed[placed["attribute"] == attribute].drop_duplicates("place")
    return rows.set_index("place")["value"].reindex(ids.index, fill_value="")


def _or_from_ids(names: pd.Series, ids: pd.Series) -> pd.Series:
    made = ids[names == ""].map(name_from_id).astype("str").str.normalize("NFC")
    return names.where(names != "", made)


def _lists(placed: pd.DataFrame, ids: pd.Series) -> pd.Series:
    """Each id's distinct values, in order."""
    rows = pa.table(placed[["place", "value"]].drop_duplicates().reset_index(drop=True))
    rows = rows.sort_by([("place", "ascending"), ("value", "ascending")])
    offsets = np.searchsorted(rows["place"], np.arange(len(ids) + 1))
    lists = pa.ListArray.from_arrays(offsets, rows["value"].combine_chunks())
    return pd.Series(pd.arrays.ArrowExtensionArray(lists))
