"""What the cells of a table without a known header say about its first row and its columns."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from factmill.datasets.inputs.wording import is_code, is_general, is_lower_case, relation_likeness
from factmill.tables.lookup import is_among

_SAMPLE = 5000
_MANY = 20
"""A column with over this many distinct cells, and ten times those of another, is of entities."""


def sample(cells: pd.DataFrame) -> pd.DataFrame:
    """The distinct ones among some thousand rows from all over a table, the first included."""
    return cells.iloc[:: len(cells) // _SAMPLE + 1].drop_duplicates()


def first_row(cells: pd.DataFrame) -> Literal["header", "data", "either"]:
    """What the first row looks like. The last column, of tails or names, may hold anything.

    >>> first_row(pd.DataFrame([["Kennung", "Wer"], ["Q1", "Ada"]]))
    'header'
    >>> first_row(pd.DataFrame([["Q2", "aspirin"], ["Q1", "Ada"]]))
    'data'
    """
    columns = range(cells.shape[1])
    cells = cells.set_axis(columns, axis=1)
    first = cells.iloc[0]
    # Files that were joined repeat their header.
    rest = cells[(cells != first).any(axis=1)]
    leading = columns[:-1] or columns
    if any((rest[at] == first[at]).any() for at in leading):
        return "data"
    if sum(map(is_general, first)) >= min(2, len(first)):
        return "header"
    some = sample(rest)
    if rest.empty or any(_continues_codes(first[at], some[at]) for at in columns):
        return "data"
    if any(is_among(rest[at], first[first != ""]).any() for at in columns):
        return "data"
    is_alike = (_styles(first)[at] in _styles(some[at]) for at in leading)
    return "either" if all(is_alike) else "header"


def has_relations_in_middle(cells: pd.DataFrame) -> bool:
    """Whether the second of three columns is likelier than either other to hold the relations.

    Relations are fewer than entities, are worded in another way, and are seldom entities too.
    """
    rows = sample(cells)
    distinct = [rows[at].drop_duplicates() for at in rows]
    sizes = list(map(len, distinct))
    likeness = [np.sort(relation_likeness(it))[(len(it) - 1) // 2] for it in distinct]

    def is_far_fewer(at: int, other: int) -> bool:
        return sizes[other] > max(_MANY, 10 * sizes[at])

    def beats(rival: int, end: int) -> bool:
        if is_far_fewer(1, rival):
            return True
        # Relations and entities may each be numbered from 0.
        entities = distinct[end][~distinct[end].str.isdigit()]
        shared = [is_among(distinct[at], entities).sum() for at in (rival, 1)]
        if votes := np.sign(likeness[1] - likeness[rival]) + np.sign(shared[0] - shared[1]):
            return bool(votes > 0)
        # Many facts about one head are common, and files that start with the relation are not.
        return not is_far_fewer(0, 1) if rival == 0 else sizes[1] < sizes[2] or len(rows) == 1

    return beats(0, 2) and beats(2, 0)


def _continues_codes(cell: str, below: pd.Series) -> bool:
    """Whether `cell` is a code that starts as one `below` does: `Q` for `Q42`, or an IRI's host."""
    start = re.match(r"[^/]*//[^/]*|/\w+/|\D*(?=\d)", cell)
    if start is None or not is_code(pd.Series([cell]))[0]:
        return False
    return bool(below.str.match(re.escape(start[0]) + ("" if "/" in start[0] else r"\d")).any())


def _styles(cells: pd.Series) -> list[str]:
    styles = np.select([is_code(cells), is_lower_case(cells)], ["code", "lower case"], "name")
    return list(styles)
