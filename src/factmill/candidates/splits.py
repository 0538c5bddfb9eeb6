"""Which pairs are held out, and which fold each pair is in.

Both depend only on the seed and the unordered pair, so neither moves when the inputs change, and
a fact can never be on the other side from its mirror image.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from factmill.core.segments import Ints
from factmill.kb.values import is_value
from factmill.tables import BAG, FOLDS, NEW, NO_FOLD

TEST_SHARE = 0.15


def pair_hash(table: pd.DataFrame, seed: int = 0) -> NDArray[np.uint64]:
    """A 64-bit hash of each row's `head` and `tail`, the same in both directions."""
    heads, tails = (_entity_hash(table[role]) for role in ("head", "tail"))
    return pd.util.hash_array(pd.util.hash_array(heads + tails) + np.uint64(seed))


def is_held_out(table: pd.DataFrame, seed: int, share: float = TEST_SHARE) -> NDArray[np.bool_]:
    """Whether each row's pair is among the `share` of all pairs that are held out.

    One with a value or a new entity never is, since the KB may spell it in another way.
    """
    is_drawn: NDArray[np.bool_] = pair_hash(table, seed) < share * 2**64
    drawn = table[is_drawn]
    is_new = drawn["head"].str.startswith(NEW) | drawn["tail"].str.startswith(NEW)
    is_drawn[is_drawn] = ~(is_new.to_numpy(bool) | is_value(drawn["tail"]))
    return is_drawn


def fold_of(table: pd.DataFrame, seed: int) -> NDArray[np.int8]:
    """The fold that each row's pair is dealt into."""
    return (pair_hash(table, seed) % np.uint64(FOLDS)).astype(np.int8)


def model_folds(pairs: pd.DataFrame) -> list[int]:
    """The fold that each model never sees. With validation pairs, one model sees all folds."""
    return [NO_FOLD] if (pairs["split"] == "val").any() else list(range(FOLDS))


def is_unseen(pairs: pd.DataFrame, folds: list[int]) -> NDArray[np.bool_]:
    """Whether each pair has labels to check the models of `folds` by, which never learn them.

    A single model is checked on the validation pairs, or else on those of held-out documents.
    """
    unseen = pairs["fold"].isin(folds) | (pairs["is_withheld"] & (folds == [NO_FOLD]))
    return (unseen & (pairs["split"] != "test")).to_numpy()


def sample_pairs(pairs: pd.DataFrame, among: NDArray[np.bool_], most: int) -> Ints:
    """The rows of about `most` of the pairs that are `among` them, both directions of each."""
    found = np.flatnonzero(among)
    # The hash's low bits are as good as random, whatever made the split.
    draw = pair_hash(pairs.iloc[found]) % np.uint64(2**32)
    return found[draw < 2**32 * most / max(len(found), 1)]


def mirror_pairs(pairs: pd.DataFrame) -> Ints:
    """The row of each pair's reverse in its split, or -1."""
    reverse = pd.MultiIndex.from_frame(pairs[["split", "tail", "head"]])
    rows = pd.MultiIndex.from_frame(pairs[BAG]).get_indexer(reverse)
    return np.where(rows == np.arange(len(pairs)), -1, rows)


def _entity_hash(ids: pd.Series) -> NDArray[np.uint64]:
    codes, distinct = pd.factorize(ids)
    return pd.util.hash_array(distinct.to_numpy(dtype=object), categorize=False)[codes]
