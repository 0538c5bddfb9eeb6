"""The sentences that best state each fact."""

import numpy as np
import pandas as pd

from factmill.model.signals import Block
from factmill.parts import Parts
from factmill.segments import Floats, Ints, bounds_of, owners, places, ranges
from factmill.tables import EVIDENCE, FACT, SPANS
from factmill.text.bags import visit
from factmill.text.clarity import Setting

MOST_SENTENCES = 3
STATED = 0.09
"""The support from which a sentence counts as stating a fact."""


def what_is_stated(block: Block, support: Floats, settings: Ints) -> Floats:
    """`support` [N, R], less what a wording only makes likely.

    Countries in one list tend to be neighbours, but the list does not say so: what it gives the
    reversed pair too is taken off. In "Osaka, Japan" the order does tell, and that part stays.
    And "died in" makes "lived in" likely, so each relation counts by its share of the best one.
    `settings` has the `Setting` of every row of the block's material.
    """
    bags = block.material.bags
    rows = bags.rows(block.pairs)
    sentence, starts = bags.sentence[rows], bags.characters[rows, ::2].T
    own, mirrored = (pd.MultiIndex.from_arrays([sentence, *it]) for it in (starts, starts[::-1]))
    first = np.flatnonzero(~own.duplicated())
    mirror = own[first].get_indexer(mirrored)
    setting = settings[rows]
    listed = np.flatnonzero((setting == Setting.SERIES) & (mirror >= 0))
    stated: Floats = support * (setting != Setting.LABEL)[:, None]
    stated[listed] -= np.minimum(support[listed], support[first[mirror[listed]]])
    stated *= np.sqrt(support / support.max(axis=1, keepdims=True).clip(min=1e-9))
    return stated


def best_sentences(block: Block, support: Floats, pair: Ints, relation: Ints) -> pd.DataFrame:
    """For each fact, by its number, the ids of the sentences with the most `support` [N, R]."""
    sizes = block.sizes[pair]
    rows, fact = ranges(bounds_of(block.sizes)[pair], sizes), owners(sizes)
    supports, rank = support[rows, relation[fact]], places(sizes) + 1
    best = np.lexsort((-supports, fact))[rank <= MOST_SENTENCES]
    bags = block.material.bags
    rows = bags.rows(block.pairs)[rows[best]]
    return pd.DataFrame(bags.characters[rows], columns=SPANS).assign(
        fact=fact[best],
        rank=rank[rank <= MOST_SENTENCES],
        support=supports[best].astype(float),
        sentence=bags.sentence[rows],
    )


def quote(best: pd.DataFrame, sentences: Parts) -> pd.DataFrame:
    """The `EVIDENCE` table: these sentences with their text and document in place of an id."""
    found = visit(
        sentences,
        best["sentence"].to_numpy(),
        lambda part, _, at: part[["document", "text"]].iloc[at],
    )
    texts = pd.concat(own.set_axis(rows) for rows, own in found)
    quoted = best.assign(document=texts["document"], sentence=texts["text"])
    # Supplied files can hold one pair in two splits.
    return quoted.drop_duplicates([*FACT, "rank"], ignore_index=True).filter(EVIDENCE.names)
