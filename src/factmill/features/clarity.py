"""How plainly a sentence can state anything, whatever its words."""

import re
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from factmill.core.segments import Floats, Ints
from factmill.tables.partitioned import PartitionedTable

_CLOSED = r"[.!?。！？।؟][\s\"'”’»)\]^]*$"
_FRAGMENT_DOUBT = 0.9
_SEPARATOR = r"(?:[,;，；、和与及]|\b(?:and|or|und|et|y|и)\b)"
_ENDS_AN_ITEM = re.compile(rf"{_SEPARATOR} *(?:\w{{2,4}} +){{0,2}}$")
_FOLLOWER = re.compile(rf"\s*(?:({_SEPARATOR})|(\w*))")
_REACH = 16


def share_closed(passages: PartitionedTable) -> float:
    """The share of the passages that end in a full stop or the like."""
    return float(np.concatenate(passages.apply(_is_closed)).mean())


def clarity(passages: pd.DataFrame, closed_share: float) -> Floats:
    """One for a whole sentence about two entities, and less for lists and fragments.

    The more entities a passage names, the less it says of any two. One that lacks a full stop is
    mostly a caption or a label, and is doubted as far as the training corpus has full stops.

    >>> texts = ["Ulm is in Germany.", "Ulm, Graz, Linz, Bern.", "German: Ulm"]
    >>> clarity(pd.DataFrame({"text": texts, "mentions": [2, 4, 2]}), 0.75)
    array([1.   , 0.5  , 0.325], dtype=float32)
    """
    doubt = _FRAGMENT_DOUBT * closed_share * ~_is_closed(passages)
    plain: Floats = 2 / passages["mentions"].to_numpy().clip(min=2) * (1 - doubt)
    return plain.astype(np.float32)


class Arrangement(IntEnum):
    """How a pair's two names stand in a sentence."""

    PROSE = 0
    SERIES = 1
    """Both are items of one list."""
    LABEL = 2
    """One only introduces something else, as in "Chad (French: Tchad)"."""


def arrangements(texts: pd.Series, text: Ints, spans: Ints) -> Ints:
    """The `Arrangement` of each row, which has a place among the `texts` and `spans` [N, 4]."""
    cases = pd.DataFrame(np.column_stack([text, np.sort(spans)]))
    case = cases.groupby(list(cases), sort=False).ngroup()  # a pair's directions are one case
    text, *ends = cases[~case.duplicated()].to_numpy().T
    found = map(_arrangement, texts.to_numpy(object)[text], *(end.tolist() for end in ends))
    return np.fromiter(found, np.int8)[case]


def _arrangement(
    text: str, first: int, first_end: int, second: int, second_end: int
) -> Arrangement:
    """In a series a separator leads to the second name, and the first is set off or alike.

    >>> text = "Chad borders Niger to the west, Sudan to the east (French: Soudan)."
    >>> spans = [(13, 18, 32, 37), (0, 4, 32, 37), (32, 37, 51, 57)]
    >>> [_arrangement(text, *it).name for it in spans]
    ['SERIES', 'PROSE', 'LABEL']
    """
    if text.startswith((":", "："), second_end) and "(" in text[first_end:second]:
        return Arrangement.LABEL
    if not _ENDS_AN_ITEM.search(text, max(first_end, second - _REACH), second):
        return Arrangement.PROSE
    after, after_second = (
        _FOLLOWER.findall(text, it, it + _REACH)[0] for it in (first_end, second_end)
    )
    before = _ENDS_AN_ITEM.search(text, max(0, first - _REACH), first)
    return Arrangement.SERIES if before or after[0] or after == after_second else Arrangement.PROSE


def _is_closed(passages: pd.DataFrame) -> NDArray[np.bool_]:
    return passages["text"].str.contains(_CLOSED).to_numpy(np.bool_)
