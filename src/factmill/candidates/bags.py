"""Bags: each ordered pair of entities, with every passage that names both."""

import numpy as np
import pandas as pd

from factmill.candidates.passages import mentions_in
from factmill.candidates.splits import fold_of, is_held_out
from factmill.tables import BAG, BAGS, NO_FOLD
from factmill.tables.partitioned import PartitionedTable, grouped_sum


def make_bags(seed: int, passages: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """The `BAGS` rows of every ordered pair in each passage, at its two closest mentions."""
    mentions = mentions_in(passages, mentions)[["entity", "start", "end", "row"]]
    mentions["entity"], ids = pd.factorize(mentions["entity"], sort=True)
    heads, tails = (mentions.add_prefix(role) for role in ("head_", "tail_"))
    rows = heads.merge(tails, left_on="head_row", right_on="tail_row")
    rows = rows[rows["head_entity"] != rows["tail_entity"]]
    left = np.minimum(rows["head_end"], rows["tail_end"])
    rows = rows.assign(left=left, gap=np.maximum(rows["head_start"], rows["tail_start"]) - left)
    key = ["head_row", "head_entity", "tail_entity"]
    rows = rows.sort_values([*key, "gap", "left"]).drop_duplicates(key, ignore_index=True)
    rows["head"], rows["tail"] = (ids.take(rows[role].to_numpy()) for role in key[1:])
    rows["passage"] = passages["passage"].to_numpy()[rows["head_row"]]
    rows["split"] = np.where(is_held_out(rows, seed), "test", "train")
    return rows.filter(BAGS.names)


def list_pairs(bags: PartitionedTable, seed: int) -> pd.DataFrame:
    """PAIRS: a row for each bag, with its fold and its number of sentences.

    Test pairs are dealt into the folds too, so that they are scored as the delivered facts are.
    Supplied files have pairs to validate on, and need no folds for those or for the test.
    """
    pairs = grouped_sum(bags.map(_bag_sizes), BAG)
    is_supplied = (pairs["split"] == "val").any()
    unfolded = (pairs["split"] != "train").to_numpy() & is_supplied
    return pairs.assign(fold=np.where(unfolded, np.int8(NO_FOLD), fold_of(pairs, seed)))


def _bag_sizes(bags: pd.DataFrame) -> pd.DataFrame:
    return bags.groupby(BAG).size().reset_index(name="sentences")
