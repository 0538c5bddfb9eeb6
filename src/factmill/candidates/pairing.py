"""Which two mentions in a passage are worth reading as a pair."""

from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from factmill.candidates.passages import choose_passages, mentions_in
from factmill.core.section import Section
from factmill.core.segments import Ints, owners, ranges
from factmill.kb.names import wanted_relations
from factmill.kb.values import VALUE_TYPES, value_types
from factmill.tables import PAIR
from factmill.tables.lookup import is_among
from factmill.tables.partitioned import PartitionedTable, grouped_sum

RAREST = 0.002
"""Two types are not paired if under this share of the KB's facts are between such."""
FARTHEST = 1_000


class Pairing(Section):
    """The limits that the training corpus sets, which new text keeps to."""

    unrelated: list[tuple[str, str]] = []  # noqa: RUF012 - pydantic copies a default
    """The types of head and tail that no relation to extract joins."""
    reach: int = 0
    """How many sentences apart two mentions may be."""
    rows: int = 1
    """How many of a pair's closest mentions in a passage are read."""

    @classmethod
    def of(
        cls,
        sentences: PartitionedTable,
        mentions: PartitionedTable,
        triples: pd.DataFrame,
        relation_names: pd.DataFrame,
        max_entities: int,
        max_characters: int,
        passage_characters: int,
        max_rows: int,
    ) -> Self:
        """The widest limits that keep within `max_rows`, as the largest partition tells."""
        wanted = wanted_relations(relation_names)
        facts = triples[is_among(triples["relation"], wanted["relation"])]
        unrelated = _unrelated_types(mentions, facts)
        if not passage_characters:
            return cls(unrelated=unrelated)
        widest = cls(unrelated=unrelated, reach=FARTHEST, rows=3)
        sizes = sentences.apply(len)
        largest = slice(int(np.argmax(sizes)), int(np.argmax(sizes)) + 1)
        limits = (max_entities, max_characters, passage_characters)
        passages, _ = choose_passages(sentences[largest], mentions[largest], *limits)
        (counts,) = passages.apply(partial(_count_by_distance, widest), mentions[largest])
        fits = counts.cumsum() * sum(sizes) <= max_rows * max(sizes)
        return (
            widest
            if fits.all()
            else widest.model_copy(update={"reach": max(int(fits.sum()) - 1, 0)})
        )

    def __call__(self, mentions: pd.DataFrame) -> tuple[Ints, Ints]:
        """The head's and the tail's place among `mentions`, which have their passages' `row`.

        They come by passage, head and tail, and then the closest first.
        """
        row, sentence, start, end = (
            mentions[it].to_numpy(np.int64) for it in ("row", "sentence", "start", "end")
        )
        # Passages overlap, so a sentence is numbered by its passage and its place there.
        place = row << 32 | sentence & 0xFFFFFFFF
        first = place.searchsorted(place - np.minimum(self.reach, sentence & 0xFFFFFFFF))
        counts = place.searchsorted(place + self.reach, side="right") - first
        counts[mentions["kind"].isin(VALUE_TYPES)] = 0
        head, tail = owners(counts), ranges(first, counts)

        entity = pd.factorize(mentions["entity"], sort=True)[0]
        kind, kinds = pd.factorize(mentions["type"])
        related = np.array([[(a, b) not in self.unrelated for b in kinds] for a in kinds], np.bool_)
        kept = (entity[head] != entity[tail]) & related.reshape(len(kinds), len(kinds))[
            kind[head], kind[tail]
        ]
        head, tail = head[kept], tail[kept]
        left = np.minimum(end[head], end[tail])
        gap = np.maximum(start[head], start[tail]) - left
        apart = abs(sentence[head] - sentence[tail])
        order = np.lexsort((left, gap, apart, entity[tail], entity[head], row[head]))
        head, tail = head[order], tail[order]
        is_first = np.diff([row[head], entity[head], entity[tail]], prepend=-1).any(axis=0)
        rank = np.arange(len(head)) - np.flatnonzero(is_first)[is_first.cumsum() - 1]
        return head[rank < self.rows], tail[rank < self.rows]


def _unrelated_types(mentions: PartitionedTable, facts: pd.DataFrame) -> list[tuple[str, str]]:
    counts = grouped_sum(mentions.map(_count_types), ["entity", "type"])
    kinds = sorted(counts["type"].unique())
    usual = counts.sort_values("count").drop_duplicates("entity", keep="last")
    heads, tails = (facts[role].map(usual.set_index("entity")["type"]) for role in PAIR)
    tails = tails.mask((valued := value_types(facts["tail"])) != "", valued)
    shares = pd.DataFrame({"head": heads, "tail": tails}).value_counts(normalize=True)
    related = set(shares.index[shares >= RAREST])
    return [(a, b) for a in kinds for b in kinds if related and a and b and (a, b) not in related]


def _count_types(mentions: pd.DataFrame) -> pd.DataFrame:
    return mentions[mentions["type"] != ""].value_counts(["entity", "type"]).reset_index()


def _count_by_distance(pairing: Pairing, passages: pd.DataFrame, mentions: pd.DataFrame) -> Ints:
    found = mentions_in(passages, mentions)
    heads, tails = (found["sentence"].to_numpy()[it] for it in pairing(found))
    return np.bincount(abs(heads - tails))
