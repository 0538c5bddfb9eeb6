"""What the wording of a cell shows it to be: a code, a relation, or a word for a kind of thing."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from factmill.core.segments import Ints
from factmill.tables.lookup import matches

_ROLES = """
    author capital child citizenship color colour country currency director employer father founder
    friend genre language location manager member mother nationality occupation owner parent sibling
    spouse type
"""
"""Nouns that often name a relation."""

_GENERAL = """
    a b actor animal article attribute birthplace book business category cause chemical city class
    code col column company compound concept customer did disease drug edge effect employee entity
    event field film firm first from full gene head home human id identifier institution item key
    kind label left link movie name no node number object of org organisation organization people
    person place predicate product property protein region rel relation relationship right school
    second source state student subject symptom tail target team term thing title to town
    university user value verb what where who whom word work
"""
"""With `_ROLES`, the words of which titles of columns and kinds of nodes are usually made."""

_GENERAL_WORDS = {*_GENERAL.split(), *_ROLES.split()}
_PREFIX = r"(.*[/#:])?"
_LOWER_CASE = r"\p{Ll}[^\d/#:]*"
_PREPOSITIONS = "in|of|by|to|for|at|on|with|from|as"
_PLAIN_RELATION = rf"{_PREFIX}({_LOWER_CASE}|\p{{Lu}}[\p{{Lu}}_ ]{{3,}}|([PRr]|rel_?)\d+>?)"
_SURE_RELATION = "|".join(
    [
        rf"{_PREFIX}(?i:[\pL_ -]+[_ -]({_PREPOSITIONS})|(has|is|was)[_ -].+|isa)>?",
        rf"{_PREFIX}(\pL+\p{{Ll}}({_PREPOSITIONS.title()})|(has|is|was)\p{{Lu}}\pL*)>?",
        rf"{_PREFIX}([a-z]+([^aiosu\PL]s|[^e\PL]ed)|[A-Z]{{2,}}([^AIOSU\PL]S|ED))>?",
        rf"{_PREFIX}({'|'.join(_ROLES.split())})>?",
        r"(/[a-z_]+\.?){3,}",
    ]
)
"""`born_in`, `bornIn`, `treats`, `spouse`, and Freebase's `/people/person/nationality`."""


def relation_likeness(cells: pd.Series) -> Ints:
    """2 for a cell that is worded as a relation, 1 for one that may be, 0 for a name or a code.

    >>> relation_likeness(pd.Series(["born_in", "TREATS", "aspirin", "P19", "Ada", "Q42"])).tolist()
    [2, 2, 1, 1, 0, 0]
    """
    return np.select([matches(cells, _SURE_RELATION), matches(cells, _PLAIN_RELATION)], [2, 1])


def is_code(cells: pd.Series) -> NDArray[np.bool_]:
    """Whether each cell is an IRI, a path, or one word with a digit in it."""
    return matches(cells, r"\S*(\d|://)\S*|/\S+")


def is_lower_case(cells: pd.Series) -> NDArray[np.bool_]:
    """Whether each cell is words, of which the first starts with a small letter."""
    return matches(cells, _LOWER_CASE)


def is_general(cell: str) -> bool:
    """Whether a cell has only such words as name a column or a kind, and no one thing.

    >>> [is_general(cell) for cell in ("Person", "relation_to", "DrugID", "Mexico City", "a")]
    [True, True, True, False, False]
    """
    words = words_of(cell)
    return any(len(word) > 1 for word in words) and _GENERAL_WORDS.issuperset(words)


def words_of(cell: str) -> list[str]:
    """The runs of letters in a cell, in lower case.

    >>> words_of("personID_2")
    ['person', 'id']
    """
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).casefold())
