"""How plainly a sentence can state anything, whatever its words."""

import re
from enum import IntEnum

import numpy as np
import pandas as pd

from factmill.parts import Parts
from factmill.segments import Ints
from factmill.text.bags import visit

_CLOSED = r"[.!?。！？।؟][\s\"'”’»)\]^]*$"
_FRAGMENT_DOUBT = 0.9
_SEPARATOR = r"(?:[,;，；、和与及]|\b(?:and|or|und|et|y|и)\b)"
_ENDS_AN_ITEM = re.compile(rf"{_SEPARATOR} *(?:\w{{2,4}} +){{0,2}}$")
_FOLLOWER = re.compile(rf"\s*(?:({_SEPARATOR})|(\w*))")
_REACH = 16


def share_closed(sentences: Parts) -> float:
    """The share of the sentences that end in a full stop or the like."""
    return float(sentences.map(_shapes).concat()["closed"].mean())


def clarity(sentences: Parts, closed_share: float) -> pd.Series:
    """By sentence id: one for a whole sentence about two entities, less for lists and fragments.

    The more entities a sentence names, the less it says of any two. One that lacks a full stop
    is doubted as far as the training corpus uses them, which is its `closed_share`, since it is
    then mostly a caption or a label.

    >>> texts = ["Ulm is in Germany.", "Ulm, Graz, Linz, Bern.", "Ulm lies by Rome.", "German: Ulm"]
    >>> table = pd.DataFrame({"text": texts, "starts": [[0, 1], [0, 1, 2, 3], [0, 1], [0, 1]]})
    >>> clarity(Parts.of(table.reset_index(names="sentence")), 0.75).round(3).tolist()
    [1.0, 0.5, 1.0, 0.325]
    """
    shapes = sentences.map(_shapes).concat().set_index("sentence")
    doubt = _FRAGMENT_DOUBT * closed_share
    plain: pd.Series = 2 / shapes["mentions"].clip(lower=2) * (1 - doubt * ~shapes["closed"])
    return plain


class Setting(IntEnum):
    """How a pair's two names stand in a sentence."""

    PROSE = 0
    SERIES = 1
    """Both are items of one list."""
    LABEL = 2
    """One only introduces something else, as in "Chad (French: Tchad)"."""


def settings(sentences: Parts, sentence: Ints, spans: Ints) -> Ints:
    """The `Setting` of each row, which has a `sentence` id and `spans` [N, 4]."""

    def look(part: pd.DataFrame, rows: Ints, text: Ints) -> Ints:
        cases = pd.DataFrame(np.column_stack([text, np.sort(spans[rows])]))
        case = cases.groupby(list(cases), sort=False).ngroup()  # a pair's directions are one case
        text, *ends = cases[~case.duplicated()].to_numpy().T
        texts = part["text"].to_numpy(object)[text]
        return np.fromiter(map(_setting, texts, *(end.tolist() for end in ends)), np.int8)[case]

    found = np.zeros(len(sentence), np.int8)
    for rows, own in visit(sentences, sentence, look):
        found[rows] = own
    return found


def _setting(text: str, first: int, first_end: int, second: int, second_end: int) -> Setting:
    """In a series a separator leads to the second name, and the first is set off or alike.

    >>> text = "Chad borders Niger to the west, Sudan to the east (French: Soudan)."
    >>> [_setting(text, *it).name for it in [(13, 18, 32, 37), (0, 4, 32, 37), (32, 37, 51, 57)]]
    ['SERIES', 'PROSE', 'LABEL']
    """
    if text.startswith((":", "："), second_end) and "(" in text[first_end:second]:
        return Setting.LABEL
    if not _ENDS_AN_ITEM.search(text, max(first_end, second - _REACH), second):
        return Setting.PROSE
    after, after_second = (
        _FOLLOWER.findall(text, it, it + _REACH)[0] for it in (first_end, second_end)
    )
    before = _ENDS_AN_ITEM.search(text, max(0, first - _REACH), first)
    return Setting.SERIES if before or after[0] or after == after_second else Setting.PROSE


def _shapes(sentences: pd.DataFrame) -> pd.DataFrame:
    closed, mentions = sentences["text"].str.contains(_CLOSED), sentences["starts"].map(len)
    return sentences[["sentence"]].assign(closed=closed, mentions=mentions.astype(int))
