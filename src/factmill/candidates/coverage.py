"""What alignment found and what it left out, in words for the user."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

import pandas as pd

from factmill.candidates.passages import mentions_in
from factmill.tables.lookup import is_among
from factmill.tables.partitioned import PartitionedTable, grouped_sum

FOUND = "entities found"

_EXAMPLES = 10
_SAMPLE = 10_000
_CAPITALISED = r"[A-ZÀ-ÖØ-ÞΑ-ΩЁА-Я]\w+"
_CAPITALISED_RUN = re.compile(rf"(?<=[\w,] ){_CAPITALISED}(?:[ -]{_CAPITALISED})*")

Row = tuple[str, int, str]
"""What was counted, how many, and examples."""


def name_counts(
    passages: PartitionedTable,
    mentions: PartitionedTable,
    kept: int,
    skipped_names: pd.DataFrame,
    entities: pd.DataFrame,
) -> Iterator[Row]:
    """The entities found, their mentions by kind, and the names that need the user's eye."""
    names = grouped_sum(passages.map(_count_names, mentions), ["kind", "name", "entity"])
    missed = entities.loc[~is_among(entities["id"], names["entity"]), "name"]
    yield FOUND, len(entities) - len(missed), ""
    yield "entities in no kept sentence", len(missed), "; ".join(missed.iloc[:_EXAMPLES])
    for kind, group in names.groupby("kind"):
        yield f"mentions by {kind}", int(group["mentions"].sum()), _commonest(group)
    for reason, group in skipped_names.groupby("reason"):
        yield f"names skipped that {reason}", len(group), _commonest(group)
    unlinked = passages.map(partial(_count_unlinked, 1 + kept // _SAMPLE), mentions)
    unknown = grouped_sum(unlinked, ["name"])
    known = pd.concat([entities["name"], names["name"], skipped_names["name"]])
    unknown = unknown[(unknown["mentions"] > 1) & ~is_among(unknown["name"], known)]
    yield "recurring names that the KB lacks, in a sample", len(unknown), _commonest(unknown)


def ordinary_name_count(entities: pd.DataFrame, ordinary_words: pd.DataFrame) -> Row:
    """The proper names that are never looked for, as the corpus uses them as ordinary words."""
    words = ordinary_words[ordinary_words["lower"] > ordinary_words["capital"]]
    names = words.assign(name=words["word"].str.capitalize(), mentions=words["lower"])
    names = names[is_among(names["name"], entities["name"])]
    return "names skipped that are ordinary words", len(names), _commonest(names)


def fact_counts(
    known_triples: pd.DataFrame,
    pairs: pd.DataFrame,
    relations: pd.DataFrame,
    test_facts: pd.DataFrame,
) -> Iterator[Row]:
    """The pairs and facts that have a sentence, and the relations with the least of theirs."""
    in_kb = relations["relation"].map(known_triples["relation"].value_counts()).fillna(0)
    shares = relations.assign(share=relations["facts"] / in_kb.clip(lower=1))
    least = shares.nsmallest(_EXAMPLES, "share")[["label", "share"]].itertuples(index=False)
    others = known_triples.loc[~known_triples["relation"].isin(relations["relation"]), "relation"]
    yield "ordered pairs with a sentence", len(pairs), ""
    yield "held-out facts with a sentence", len(test_facts), ""
    yield "training facts with a sentence", int(relations["facts"].sum()), ""
    yield (
        "training facts without a sentence",
        int(in_kb.sum() - relations["facts"].sum()),
        "; ".join(f"{label} ({share:.0%} have one)" for label, share in least),
    )
    yield "relations that only serve as context", others.nunique(), ""


def _count_names(passages: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    read = mentions_in(passages, mentions)
    return read.groupby(["kind", "name", "entity"]).size().reset_index(name="mentions")


def _count_unlinked(stride: int, passages: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """The runs of capitalised words that hold no mention, in about every `stride`-th passage."""
    sample = passages[pd.util.hash_array(passages["passage"].to_numpy()) % stride == 0]
    spans = defaultdict(list)
    for row, *span in mentions_in(sample, mentions)[["row", "start", "end"]].to_numpy().tolist():
        spans[row].append(span)
    counts: Counter[str] = Counter()
    for row, text in enumerate(sample["text"]):
        for run in _CAPITALISED_RUN.finditer(text):
            if not any(start < run.end() and run.start() < end for start, end in spans[row]):
                counts[run[0]] += 1
    return pd.DataFrame(counts.items(), columns=["name", "mentions"]).astype(
        {"name": "str", "mentions": "int64"}
    )


def _commonest(names: pd.DataFrame) -> str:
    counts = names.groupby("name")["mentions"].sum().nlargest(_EXAMPLES)
    return "; ".join(f"{name} ({count:,})" for name, count in counts.items())
