"""Entities, relations and facts in the words that a reader knows them by."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from factmill.kb.values import plain


@dataclass(frozen=True)
class DisplayNames:
    """The names of entities and the labels of relations, by id."""

    names: pd.Series
    labels: pd.Series

    @classmethod
    def of(cls, entities: pd.DataFrame, relation_names: pd.DataFrame) -> Self:
        """From the tables of these names. A name that entities share is followed by the id."""
        names = entities.set_index("id", drop=False)
        shared = names["name"].duplicated(keep=False) & (names["name"] != "")
        distinct = names["name"].mask(shared, names["name"] + " [" + names["id"] + "]")
        return cls(distinct, relation_names.set_index("relation")["label"])

    def name(self, ids: pd.Series | pd.Index) -> pd.Series:
        """The names of these entities, numbered from zero."""
        return _called(ids, self.names)

    def label(self, relations: pd.Series | pd.Index) -> pd.Series:
        """The labels of these relations, numbered from zero."""
        return _called(relations, self.labels)

    def spell(self, facts: pd.DataFrame) -> pd.Series:
        """Each fact as head, relation and tail."""
        head, tail = self.name(facts["head"]), self.name(facts["tail"])
        return (head + " – " + self.label(facts["relation"]) + " – " + tail).set_axis(facts.index)


def _called(ids: pd.Series | pd.Index, names: pd.Series) -> pd.Series:
    """Whatever has no name goes by its id."""
    found = names.reindex(ids).astype("str").reset_index(drop=True)
    return found.where(found.fillna("") != "", plain(pd.Series(ids.array, dtype="str")))
