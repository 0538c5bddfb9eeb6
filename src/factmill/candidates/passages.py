"""The passages that are worth reading: sentences that name two entities, each said once."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from factmill.core.segments import Ints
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
    """A partition's usable sentences, with a hash of each, and the COUNTS of the others."""

    ids: Ints
    hashes: NDArray[np.uint64]
    left_out: pd.DataFrame


def choose_passages(
    sentences: PartitionedTable, mentions: PartitionedTable, max_entities: int, max_characters: int
) -> tuple[PartitionedTable, pd.DataFrame]:
    """The PASSAGES, and the COUNTS of the sentences that were kept and left out."""
    screened = sentences.apply(partial(_screen, max_entities, max_characters), mentions)
    is_new = ~pd.Series(np.concatenate([it.hashes for it in screened])).duplicated().to_numpy()
    shares = np.split(is_new, np.cumsum([len(it.ids) for it in screened])[:-1])
    kept = (it.ids[new] for it, new in zip(screened, shares, strict=True))
    loaders = zip(kept, sentences.loaders, mentions.loaders, strict=True)
    totals = [(KEPT, is_new.sum(), ""), (_REPEATED, (~is_new).sum(), "")]
    counts = pd.concat(
        [pd.DataFrame(totals, columns=COUNTS.names), *(it.left_out for it in screened)]
    )
    counts = counts.groupby("what", as_index=False).agg({"count": "sum", "examples": "first"})
    counts = counts[(counts["count"] > 0) | (counts["what"] == KEPT)]
    return (
        PartitionedTable([partial(_passages, *it) for it in loaders]),
        counts.sort_values("what", key=lambda what: what != KEPT, kind="stable", ignore_index=True),
    )


def mentions_in(passages: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """The `mentions` that lie in `passages`, each with its passage's place there as `row`."""
    row = sorted_positions(mentions["sentence"].to_numpy(), passages["passage"].to_numpy())
    return mentions.assign(row=row)[row >= 0].reset_index(drop=True)


def passages_with(passages: PartitionedTable, ids: Ints) -> pd.DataFrame:
    """The passage that has each of the `ids`."""
    wanted, place = np.unique(ids, return_inverse=True)
    found = passages.map(partial(_among, wanted)).concat()
    return found.iloc[place].reset_index(drop=True)


def _among(ids: Ints, passages: pd.DataFrame) -> pd.DataFrame:
    return passages[sorted_positions(passages["passage"].to_numpy(), ids) >= 0]


def _screen(
    max_entities: int, max_characters: int, sentences: pd.DataFrame, mentions: pd.DataFrame
) -> _Screened:
    ids = sentences["sentence"].to_numpy()
    row = ids.searchsorted(mentions["sentence"])
    is_first = ~mentions.duplicated(["sentence", "entity"]).to_numpy()
    entities = np.bincount(row[is_first], minlength=len(ids))
    faults = {
        _NOT_PROSE: ~sentences["is_prose"].to_numpy(bool),
        _TOO_LONG: sentences["text"].str.len().to_numpy() > max_characters,
        _TOO_FEW: entities < 2,
        _TOO_MANY: entities > max_entities,
    }
    usable, left_out = np.ones(len(ids), bool), []
    for reason, fault in faults.items():
        if (dropped := usable & fault).any():
            example = sentences["text"].iloc[dropped.argmax()][:_EXAMPLE_CHARACTERS]
            left_out.append((reason, dropped.sum(), example))
        usable &= ~fault
    # The entities count too: "He was born in Ulm" can say two things.
    hashes, own = np.zeros(len(ids), np.uint64), usable[row]
    hashes[usable] = _hash(sentences.loc[usable, ["text"]])
    np.add.at(hashes, row[own], _hash(mentions.loc[own, ["entity", "start"]]))
    return _Screened(ids[usable], hashes[usable], pd.DataFrame(left_out, columns=COUNTS.names))


def _hash(table: pd.DataFrame) -> NDArray[np.uint64]:
    return np.asarray(pd.util.hash_pandas_object(table, index=False), np.uint64)


def _passages(ids: Ints, load_sentences: Loader, load_mentions: Loader) -> pd.DataFrame:
    sentences = load_sentences().rename(columns={"sentence": "passage"})
    passages = _among(ids, sentences).reset_index(drop=True)
    counts = np.bincount(mentions_in(passages, load_mentions())["row"], minlength=len(passages))
    return passages.assign(mentions=counts)[list(PASSAGES.names)]
