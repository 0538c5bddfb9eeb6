"""Counts of what was read and what was left out."""

import logging
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import pandas as pd

from factmill.datasets.inputs.graph import Graph, Reading
from factmill.tables import COUNTS

logger = logging.getLogger(__name__)

Count = tuple[str, int, Iterable[str]]
"""What is counted, how many there are, and examples."""

_EXAMPLES = 10


def counts_table(rows: Iterable[Count]) -> pd.DataFrame:
    """COUNTS, without the rows that count nothing."""
    counted = [
        (what, count, ", ".join(islice(examples, _EXAMPLES)))
        for what, count, examples in rows
        if count
    ]
    return pd.DataFrame(counted, columns=COUNTS.names)


def count_kb(
    triples: pd.DataFrame, entities: pd.DataFrame, relation_names: pd.DataFrame, *files: Graph
) -> pd.DataFrame:
    """COUNTS: how a KB's files were read, its size, and what they held besides."""
    sizes = {"facts in the KB": triples, "entities": entities, "relations": relation_names}
    left_out = sum((Counter(file.left_out) for file in files), Counter())
    readings = [reading for file in files for reading in file.readings]
    return counts_table(
        [
            *((it.what, it.size, [_told(it, entities, relation_names)]) for it in readings),
            *((what, len(table), []) for what, table in sizes.items()),
            *((f"{what} left out", count, []) for what, count in sorted(left_out.items())),
        ]
    )


def count_verdicts(reviews: pd.DataFrame) -> pd.DataFrame:
    """COUNTS: the verdicts that a run uses."""
    kinds = (f"{count:,} {it}" for it, count in reviews["verdict"].value_counts().items())
    return counts_table([("verdicts used", len(reviews), kinds)])


def log_counts(counts: pd.DataFrame, level: int) -> None:
    """Tell the user each count, with its examples."""
    for what, count, examples in counts.itertuples(index=False):
        logger.log(level, "%s %s%s", f"{count:,}", what, examples and f": {examples}")


def _told(reading: Reading, entities: pd.DataFrame, relation_names: pd.DataFrame) -> str:
    """How a file was read, with its first fact in the names that the text is searched for."""
    if not reading.first_fact:
        return reading.how
    names: dict[str, str] = {}
    for table in entities[["id", "name"]], relation_names[["relation", "label"]]:
        names |= dict(table[table.iloc[:, 0].isin(reading.first_fact)].to_numpy().tolist())
    shown = (it if names.get(it, it) == it else f"{names[it]} ({it})" for it in reading.first_fact)
    return f"{reading.how}. The first is {' | '.join(shown)}"
