"""Dates and numbers as tails. Inside a run each has a prefix, so that none is taken for an id.

A date is `date:1815-12-10`, or coarser. A number is `number:663.7` in the KB's unit; one that the
text gives may have its own unit after a space.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DATE, NUMBER = VALUE_TYPES = ("date", "number")
TOLERANCE = 0.02
"""Numbers that differ by this share are one value: texts round, and convert roughly."""

_PREFIX = f"^(?:{DATE}|{NUMBER}):"
_XSD_DATES = {4: "gYear", 7: "gYearMonth", 10: "date"}


def value_types(tails: pd.Series) -> NDArray[np.str_]:
    """`date` or `number` for each value, and empty text for each entity."""
    found = [tails.str.startswith(f"{kind}:").to_numpy(bool) for kind in VALUE_TYPES]
    return np.select(found, VALUE_TYPES, "")


def is_value(tails: pd.Series) -> NDArray[np.bool_]:
    """Whether each tail is a date or a number."""
    return tails.str.contains(_PREFIX).to_numpy(bool)


def plain(tails: pd.Series) -> pd.Series:
    """The tails as users see them.

    >>> plain(pd.Series(["date:1815-12", "Q7259", "number:1.5"])).tolist()
    ['1815-12', 'Q7259', '1.5']
    """
    return tails.astype("str").str.replace(_PREFIX, "", regex=True)


def datatypes(tails: pd.Series) -> pd.Series:
    """The short name of each value's XSD type, and empty text for each entity.

    >>> datatypes(pd.Series(["date:1815-12", "Q7259", "number:1.5", "number:2"])).tolist()
    ['gYearMonth', '', 'decimal', 'integer']
    """
    texts, kinds = plain(tails), value_types(tails)
    of_number = np.where(texts.str.contains(".", regex=False), "decimal", "integer")
    of_date = texts.str.len().map(_XSD_DATES).to_numpy(object)
    names = np.select([kinds == DATE, kinds == NUMBER], [of_date, of_number], "")
    return pd.Series(names, tails.index, dtype="str")


def number_id(number: float, unit: str = "") -> str:
    """The id of a number, which is never written with an exponent.

    >>> number_id(2e6), number_id(0.1 + 0.2, "meter")
    ('number:2000000', 'number:0.3 meter')
    """
    digits = np.format_float_positional(number, 15, fractional=False, trim="-")
    return f"{NUMBER}:{digits} {unit}".rstrip()


def agree(ones: pd.Series, others: pd.Series) -> NDArray[np.bool_]:
    """Whether each two values can be one: a date within the other, or numbers that are close.

    >>> ones = pd.Series(["date:1815", "date:1815-11", "number:100", "number:100"])
    >>> others = pd.Series(["date:1815-12-10", "date:1815-12-10", "number:101", "number:103"])
    >>> agree(ones, others).tolist()
    [True, False, True, False]
    """
    first, second = (np.asarray(it.fillna("?"), np.str_) for it in (ones, others))
    nested = np.strings.startswith(first, second) | np.strings.startswith(second, first)
    one, other = (
        pd.to_numeric(plain(it), errors="coerce").to_numpy(float) for it in (ones, others)
    )
    close = abs(one - other) <= TOLERANCE * np.maximum(abs(one), abs(other))
    return np.where(value_types(ones) == DATE, nested, close)
