"""Dates in words or digits, as ISO text that is no finer than they are."""

from datetime import datetime
from functools import lru_cache

from dateutil import parser

MONTH = (
    r"(?:(?:Jan|Febr?)(?:uary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sept?(?:ember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?)\.?"
)
DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
YEAR = r"(?:1\d|20)\d\d"
IN_WORDS = rf"(?:{DAY}(?: of)?[ -]{MONTH}|{MONTH}(?: {DAY})?(?: of)?),?[ -][12]?\d{{3}}"
IN_DIGITS = r"\d\d?[./-]\d\d?[./-]\d{4}"
"""These may have the day or the month first."""
YEAR_FIRST = r"\d{4}[./-]\d\d?[./-]\d\d?"

_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


@lru_cache(maxsize=2**16)
def iso_date(text: str, day_first: bool = False) -> str | None:
    """The date that `text` is, if it is one.

    >>> iso_date("10th of December, 1815"), iso_date("Dec. 1815"), iso_date("31 June 1815")
    ('1815-12-10', '1815-12', None)
    """
    try:
        one, other = (parser.parse(text, default=it, dayfirst=day_first) for it in _DEFAULTS)
    except (ValueError, OverflowError):
        return None
    # What the text leaves out is what comes from the defaults.
    length = 4 if one.month != other.month else 7 if one.day != other.day else 10
    return one.isoformat()[:length] if one.year == other.year else None
