"""Bags: each ordered pair of entities, with every passage that names both."""

import numpy as np
import pandas as pd

from factmill.candidates.pairing import Pairing
from factmill.candidates.passages import mentions_in
from factmill.candidates.splits import fold_of, is_held_out
from factmill.tables import BAG, BAGS, NO_FOLD, PAIR
from factmill.tables.lookup import is_among
from factmill.tables.partitioned import PartitionedTable, grouped_sum


def make_bags(
    pairing: Pairing, seed: int, test_share: float, passages: pd.DataFrame, mentions: pd.DataFrame
) -> pd.DataFrame:
    """The `BAGS` rows of the ordered pairs in each passage, at their closest mentions."""
    mentions = mentions_in(passages, mentions)
    ends = dict(zip(PAIR, pairing(mentions), strict=True))
    rows = pd.DataFrame({role: mentions["entity"].array.take(it) for role, it in ends.items()})
    for role, places in ends.items():
        for edge in ("start", "end"):
            rows[f"{role}_{edge}"] = mentions[edge].to_numpy(np.int32)[places]
    rows["passage"] = passages["passage"].to_numpy()[mentions["row"].to_numpy()[ends["head"]]]
    rows["split"] = pd.array(["train", "test"], "str").take(
        is_held_out(rows, seed, test_share).astype(int)
    )
    return rows.filter(BAGS.names)


def list_pairs(bags: PartitionedTable, new_entities: pd.DataFrame, seed: int) -> pd.DataFrame:
    """PAIRS: a row for each bag, with its fold and its number of rows, as if the KB were complete.

    Test pairs are dealt into the folds too, so that they are scored as the delivered facts are.
    Supplied files have pairs to validate on, and need no folds for those or for the test.
    """
    pairs = grouped_sum(bags.map(_bag_sizes), BAG)
    is_supplied = (pairs["split"] == "val").any()
    unfolded = (pairs["split"] != "train").to_numpy() & is_supplied
    pairs = pairs.assign(
        fold=np.where(unfolded, np.int8(NO_FOLD), fold_of(pairs, seed)),
        is_known=~np.any([is_among(pairs[role], new_entities["id"]) for role in PAIR], axis=0),
        completeness=np.float32(1),
        is_withheld=False,
    )
    return pairs.sort_values("is_known", ascending=False, kind="stable", ignore_index=True)


def _bag_sizes(bags: pd.DataFrame) -> pd.DataFrame:
    return bags.groupby(BAG).size().reset_index(name="sentences")
