"""The passages that best state each fact."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from factmill.candidates.passages import passages_with, sentence_starts
from factmill.core.segments import Floats, Ints, bounds_of, owners, places, ranges
from factmill.features.clarity import Arrangement
from factmill.features.pairs import EncodedPairs
from factmill.tables import EVIDENCE, FACT, SPANS
from factmill.tables.partitioned import PartitionedTable

MOST_PASSAGES = 3
STATED = 0.09
"""The support from which a passage counts as stating a fact."""


def what_is_stated(support: Floats, passage: Ints, characters: Ints, arrangement: Ints) -> Floats:
    """`support` [N, R], less what a wording only makes likely.

    Countries in one list tend to be neighbours, but the list does not say so: what it gives the
    reversed pair too is taken off. In "Osaka, Japan" the order does tell, and that part stays.
    And "died in" makes "lived in" likely, so each relation counts by its share of the best one.
    """
    starts = characters[:, ::2].T
    own, mirrored = (pd.MultiIndex.from_arrays([passage, *it]) for it in (starts, starts[::-1]))
    first = np.flatnonzero(~own.duplicated())
    mirror = own[first].get_indexer(mirrored)
    listed = np.flatnonzero((arrangement == Arrangement.SERIES) & (mirror >= 0))
    stated: Floats = support * (arrangement != Arrangement.LABEL)[:, None]
    stated[listed] -= np.minimum(support[listed], support[first[mirror[listed]]])
    stated *= np.sqrt(support / support.max(axis=1, keepdims=True).clip(min=1e-9))
    return stated


def best_passages(
    encoded: EncodedPairs, pairs: Ints, support: Floats, pair: Ints, relation: Ints
) -> pd.DataFrame:
    """PASSAGE_SUPPORT: the rows of each candidate's bag that state it best.

    `support` [N, R] is that of all the rows of `pairs`, among which each `pair` is a place.
    """
    rows, sizes = encoded.rows(pairs), encoded.sizes(pairs)
    stated = support
    if encoded.has("arrangement"):
        of_rows = (encoded.column(name, rows) for name in ("passage", "characters", "arrangement"))
        stated = what_is_stated(support, *of_rows)
    own, candidate = ranges(bounds_of(sizes)[pair], sizes[pair]), owners(sizes[pair])
    supports, rank = stated[own, relation[candidate]], places(sizes[pair]) + 1
    # Supports lie between 0 and 1, so one key orders by candidate and then by falling support.
    best = np.argsort(2.0 * candidate - supports, kind="stable")[rank <= MOST_PASSAGES]
    return pd.DataFrame(
        {
            "pair": pairs[pair[candidate[best]]].astype(np.int32),
            "relation": relation[candidate[best]].astype(np.int32),
            "rank": rank[rank <= MOST_PASSAGES].astype(np.int8),
            "support": supports[best],
            "row": rows[own[best]],
        }
    )


def quote(best: pd.DataFrame, encoded: EncodedPairs, passages: PartitionedTable) -> pd.DataFrame:
    """EVIDENCE: rows of PASSAGE_SUPPORT that have their facts beside them, with their text."""
    rows = best["row"].to_numpy()
    found = passages_with(passages, encoded.column("passage", rows))
    spans = encoded.column("characters", rows)
    start, stop = _sentences_around(found, spans)
    texts = [
        text[a:b] for text, a, b in zip(found["text"], start.tolist(), stop.tolist(), strict=True)
    ]
    quoted = best.reset_index(drop=True).assign(
        **dict(zip(SPANS, (spans - start[:, None]).T.astype(np.int32), strict=True)),
        document=found["document"],
        sentence=pd.array(texts, "str"),
    )
    runs = best[["pair", "column", "support"]].assign(
        passage=found["passage"].array, start=start, stop=stop
    )
    quoted = quoted[~holds_shorter(runs)]
    # Supplied files can hold one pair in two splits, passages overlap, and numbers convert alike.
    quoted = quoted.iloc[np.argsort(-quoted["support"], kind="stable")]
    quoted = quoted.drop_duplicates([*FACT, "document", "sentence"])
    quoted = quoted.assign(rank=quoted.groupby(FACT).cumcount() + 1).sort_index()
    quoted = quoted[quoted["rank"] <= MOST_PASSAGES].reset_index(drop=True)
    return quoted.filter(EVIDENCE.names).astype({"support": float})


def holds_shorter(runs: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether each run of sentences holds a shorter one with half its support for the fact."""
    numbered = runs.assign(run=np.arange(len(runs)))
    both = numbered.merge(runs, on=["pair", "column", "passage"], suffixes=("", "_inner"))
    before, after = both["start_inner"] - both["start"], both["stop"] - both["stop_inner"]
    holds = (before >= 0) & (after >= 0) & (before + after > 0)
    return np.isin(
        numbered["run"], both["run"][holds & (2 * both["support_inner"] >= both["support"])]
    )


def _sentences_around(passages: pd.DataFrame, spans: Ints) -> tuple[Ints, Ints]:
    """The start and end of each passage's shortest run of sentences with both `spans`."""
    starts, sizes = sentence_starts(passages)
    keys, own = owners(sizes) << 32 | starts, np.arange(len(passages)) << 32
    first = keys.searchsorted(own | spans.min(axis=1), side="right") - 1
    past = keys.searchsorted(own | spans.max(axis=1))
    lengths = passages["text"].str.len().to_numpy(np.int64)
    return starts[first], np.where(
        past < sizes.cumsum(), starts.take(past, mode="clip") - 1, lengths
    )
