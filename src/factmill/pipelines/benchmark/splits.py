"""Supplied splits as one set of sentences and rows, and what a researcher should know of them."""

import logging
from collections.abc import Mapping

import pandas as pd

from factmill.candidates.labels import without_pairs
from factmill.candidates.splits import is_held_out
from factmill.datasets.inputs.counts import Count, counts_table, log_counts
from factmill.datasets.inputs.labelled import Labelled
from factmill.tables import PAIR


def join_splits(files: Mapping[str, Labelled], seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All rows, each with its `split`, and the distinct passages that they point to.

    Without a `val` file, some of the training pairs, in both directions, take its place.
    """
    sentences = pd.concat([file.sentences for file in files.values()], ignore_index=True)
    ids = pd.factorize(sentences["text"])[0]
    parts, first = [], 0
    for split, file in files.items():
        rows = file.rows.assign(split=split, passage=ids[file.rows["sentence"] + first])
        if split == "train" and "val" not in files:
            # Another seed than the folds', so that the two choices are independent.
            rows.loc[is_held_out(rows, seed + 1), "split"] = "val"
        parts.append(rows)
        first += len(file.sentences)
    distinct = sentences.assign(passage=ids).drop_duplicates("passage")
    return pd.concat(parts, ignore_index=True), distinct.reset_index(drop=True)


def marked_mentions(rows: pd.DataFrame, passages: pd.DataFrame) -> pd.DataFrame:
    """MENTIONS: every one that any row marks in a passage."""
    columns = ["sentence", "start", "end", "entity"]
    mentions = pd.concat(
        rows[["passage", f"{role}_start", f"{role}_end", role]]
        .set_axis(columns, axis=1)
        .drop_duplicates()
        for role in PAIR
    )
    mentions = mentions.drop_duplicates().sort_values(columns, ignore_index=True)
    document = passages["document"].array.take(mentions["sentence"].to_numpy())
    return mentions.assign(document=document, name="", kind="marked", type="", confidence=1.0)


def count_splits(
    files: Mapping[str, Labelled], rows: pd.DataFrame, pairs: pd.DataFrame, facts: pd.DataFrame
) -> pd.DataFrame:
    """COUNTS: the splits' sizes, their overlap, and the test facts that cannot be learnt."""
    by_split = {split: pairs[pairs["split"] == split] for split in ("train", "val", "test")}
    counts: list[Count] = []
    for split, own in by_split.items():
        counts.append((f"{split} pairs", len(own), []))
        counts.append((f"{split} facts", int((facts["split"] == split).sum()), []))
    warnings: list[Count] = []
    for split, other in (("test", "train"), ("val", "train"), ("test", "val")):
        shared = len(by_split[split]) - len(without_pairs(by_split[split], by_split[other]))
        warnings.append(
            (f"{split} pairs that are also in {other}, in either direction", shared, [])
        )
    learnt = facts.loc[facts["split"] == "train", "relation"]
    unseen = facts.loc[(facts["split"] == "test") & ~facts["relation"].isin(learnt), "relation"]
    missed = "test facts of relations that train lacks, which count as missed"
    warnings.append((missed, len(unseen), sorted(unseen.unique())))
    log_counts(counts_table(warnings), logging.WARNING)
    doubts = [line for file in files.values() for line in file.doubts]
    return counts_table(
        [
            ("sentences", rows["passage"].nunique(), []),
            *counts,
            *warnings,
            ("rows whose names are not where they should be", len(doubts), doubts),
        ]
    )
