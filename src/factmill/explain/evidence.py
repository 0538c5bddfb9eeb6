"""The passages that best state each fact."""

import numpy as np
import pandas as pd

from factmill.candidates.passages import passages_with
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
    quoted = best.reset_index(drop=True).assign(
        **dict(zip(SPANS, encoded.column("characters", rows).T, strict=True)),
        document=found["document"],
        sentence=found["text"],
    )
    # Supplied files can hold one pair in two splits.
    quoted = quoted.drop_duplicates([*FACT, "rank"], ignore_index=True)
    return quoted.filter(EVIDENCE.names).astype({"rank": np.int64, "support": float})
