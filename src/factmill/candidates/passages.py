"""The passages that are worth reading: runs of sentences that name two entities, each said once."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from factmill.core.segments import Ints, bounds_of, owners, ranges
from factmill.kb.values import VALUE_TYPES
from factmill.tables import COUNTS, PASSAGES
from factmill.tables.lookup import sorted_positions
from factmill.tables.partitioned import Loader, PartitionedTable

KEPT = "sentences kept"
_NOT_PROSE = "headings, captions, table rows and list items left out"
_TOO_LONG = "sentences left out: longer than alignment.max_characters"
_TOO_FEW = "sentences left out: fewer than two entities"
_TOO_MANY = "sentences left out: more entities than alignment.max_entities"
_REPEATED = "sentences left out: repeated"
_EXAMPLE_CHARACTERS = 100


class _Screened(NamedTuple):
    """A partition's usable runs, with a hash of each, and the COUNTS of the other sentences."""

    runs: Ints
    """[runs, 2] The row of each one's first sentence, and its number of sentences."""
    hashes: NDArray[np.uint64]
    left_out: pd.DataFrame


def choose_passages(
    sentences: PartitionedTable,
    mentions: PartitionedTable,
    max_entities: int,
    max_characters: int,
    passage_characters: int,
) -> tuple[PartitionedTable, pd.DataFrame]:
    """The PASSAGES, and the COUNTS of the sentences that were kept and left out."""
    screen = partial(_screen, max_entities, max_characters, passage_characters)
    screened = sentences.apply(screen, mentions)
    is_new = ~pd.Series(np.concatenate([it.hashes for it in screened])).duplicated().to_numpy()
    shares = np.split(is_new, np.cumsum([len(it.runs) for it in screened])[:-1])
    kept = [it.runs[new] for it, new in zip(screened, shares, strict=True)]
    usable, read = (sum(map(_count, it)) for it in ([own.runs for own in screened], kept))
    totals = [(KEPT, read, ""), (_REPEATED, usable - read, "")]
    counts = pd.concat(
        [pd.DataFrame(totals, columns=COUNTS.names), *(it.left_out for it in screened)]
    )
    counts = counts.groupby("what", as_index=False).agg({"count": "sum", "examples": "first"})
    counts = counts[(counts["count"] > 0) | (counts["what"] == KEPT)]
    loaders = zip(kept, sentences.loaders, mentions.loaders, strict=True)
    return (
        PartitionedTable([partial(_passages, *it) for it in loaders]),
        counts.sort_values("what", key=lambda what: what != KEPT, kind="stable", ignore_index=True),
    )


def sentence_starts(passages: pd.DataFrame) -> tuple[Ints, Ints]:
    """The offsets of all the passages' sentences, end to end, and how many each one has."""
    starts = pa.array(passages["starts"], PASSAGES.field("starts").type)
    flat, sizes = pc.list_flatten(starts), pc.list_value_length(starts)
    return np.asarray(flat, np.int64), np.asarray(sizes, np.int64)


def mentions_in(passages: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """The `mentions` that lie in `passages`, by the offsets there, with their passages' `row`."""
    starts, sizes = sentence_starts(passages)
    ids, among = ranges(passages["passage"].to_numpy(), sizes), mentions["sentence"].to_numpy()
    first = among.searchsorted(ids)
    counts = among.searchsorted(ids, side="right") - first
    found, shift = (
        mentions.iloc[ranges(first, counts)].reset_index(drop=True),
        starts.repeat(counts),
    )
    return found.assign(
        start=found["start"] + shift, end=found["end"] + shift, row=owners(sizes).repeat(counts)
    )


def passages_with(passages: PartitionedTable, ids: Ints) -> pd.DataFrame:
    """The passage that has each of the `ids`."""
    wanted, place = np.unique(ids, return_inverse=True)
    found = passages.map(partial(_among, wanted)).concat()
    return found.iloc[place].reset_index(drop=True)


def split_run(lengths: Ints, longest: int) -> list[tuple[int, int]]:
    """The first sentence and the size of each passage of a run. They are of about one length.

    Each starts with the last sentence of the one before, so any two neighbours are read together.

    >>> split_run(np.array([4, 4, 4, 4, 4]), 14), split_run(np.array([9, 9]), 14)
    ([(0, 3), (2, 3)], [(0, 1), (1, 1)])
    """
    bounds, found, first = bounds_of(lengths + 1), [], 0
    while True:
        left = bounds[-1] - bounds[first] - 1
        even = left / np.ceil(left / longest)
        most = bounds.searchsorted(bounds[first] + longest + 1, side="right") - 1
        stop = int(max(first + 1, min(most, bounds.searchsorted(bounds[first] + even) + 1)))
        found.append((first, stop - first))
        if stop == len(lengths):
            return found
        is_joinable = stop - first > 1 and bounds[stop + 1] - bounds[stop - 1] <= longest + 1
        first = stop - int(is_joinable)


def _among(ids: Ints, passages: pd.DataFrame) -> pd.DataFrame:
    return passages[sorted_positions(passages["passage"].to_numpy(), ids) >= 0]


def _screen(
    max_entities: int,
    max_characters: int,
    passage_characters: int,
    sentences: pd.DataFrame,
    mentions: pd.DataFrame,
) -> _Screened:
    ids, lengths = sentences["sentence"].to_numpy(), sentences["text"].str.len().to_numpy(np.int64)
    row, entity = ids.searchsorted(mentions["sentence"]), pd.factorize(mentions["entity"])[0]
    is_named = ~mentions["kind"].isin(VALUE_TYPES).to_numpy()
    faults = {
        _NOT_PROSE: ~sentences["is_prose"].to_numpy(bool),
        _TOO_LONG: lengths > max_characters,
        _TOO_MANY: count_distinct(row[is_named], entity[is_named], len(ids)) > max_entities,
    }
    runs = _runs(ids, lengths, ~np.any(list(faults.values()), axis=0), passage_characters)
    bounds = row.searchsorted([runs[:, 0], runs.sum(axis=1)])
    own, run = ranges(bounds[0], bounds[1] - bounds[0]), owners(bounds[1] - bounds[0])
    has_name = np.bincount(run, is_named[own], len(runs)) > 0
    runs = runs[has_name & (count_distinct(run, entity[own], len(runs)) >= 2)]
    rows, usable, left_out = ranges(*runs.T), np.zeros(len(ids), bool), []
    usable[rows] = True
    unexplained = ~usable
    for reason, fault in (faults | {_TOO_FEW: ~usable}).items():
        if (dropped := unexplained & fault).any():
            example = sentences["text"].iloc[dropped.argmax()][:_EXAMPLE_CHARACTERS]
            left_out.append((reason, dropped.sum(), example))
        unexplained &= ~fault
    # The entities count too: "He was born in Ulm" can say two things.
    hashes, is_read = np.zeros(len(ids), np.uint64), usable[row]
    hashes[usable] = _hash(sentences.loc[usable, ["text"]])
    np.add.at(hashes, row[is_read], _hash(mentions.loc[is_read, ["entity", "start"]]))
    sums = np.add.reduceat(hashes[rows], bounds_of(runs[:, 1])[:-1])
    return _Screened(runs, sums, pd.DataFrame(left_out, columns=COUNTS.names))


def _runs(ids: Ints, lengths: Ints, is_readable: NDArray[np.bool_], longest: int) -> Ints:
    """[runs, 2]: the first row and the size of each run of sentences that is read as one."""
    rows = np.flatnonzero(is_readable)
    if not longest or not len(rows):
        return np.stack([rows, np.ones_like(rows)], axis=1)
    breaks = np.flatnonzero(np.diff(ids[rows], prepend=-2, append=-2) != 1)
    return np.array(
        [
            (rows[start] + first, size)
            for start, stop in pairwise(breaks)
            for first, size in split_run(lengths[rows[start:stop]], longest)
        ]
    )


def count_distinct(groups: Ints, items: Ints, count: int) -> Ints:
    """How many distinct `items` each of `count` groups has."""
    return np.bincount(pd.unique(groups << 32 | items) >> 32, minlength=count)


def _count(runs: Ints) -> int:
    """The number of sentences in runs that may overlap."""
    return len(pd.unique(ranges(*runs.T)))


def _hash(table: pd.DataFrame) -> NDArray[np.uint64]:
    return np.asarray(pd.util.hash_pandas_object(table, index=False), np.uint64)


def _passages(runs: Ints, load_sentences: Loader, load_mentions: Loader) -> pd.DataFrame:
    sentences, bounds = load_sentences(), bounds_of(runs[:, 1])
    texts = sentences["text"].iloc[ranges(*runs.T)]
    offsets = bounds_of(texts.str.len().to_numpy(np.int64) + 1)
    starts = offsets[:-1] - offsets[bounds[:-1]].repeat(runs[:, 1])
    pieces = pa.chunked_array(pa.array(texts, pa.string())).combine_chunks()
    passages = sentences.iloc[runs[:, 0]].rename(columns={"sentence": "passage"})
    passages = passages.reset_index(drop=True).assign(
        text=pd.Series(pc.binary_join(pa.ListArray.from_arrays(bounds, pieces), " "), dtype="str"),
        starts=pd.arrays.ArrowExtensionArray(
            pa.ListArray.from_arrays(bounds, starts.astype(np.int32))
        ),
    )
    counts = np.bincount(mentions_in(passages, load_mentions())["row"], minlength=len(passages))
    return passages.assign(mentions=counts)[list(PASSAGES.names)]
