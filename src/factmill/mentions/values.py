"""The dates and numbers in a text."""

import re
from collections.abc import Collection, Iterator

from factmill.kb.dates import IN_DIGITS, IN_WORDS, YEAR, YEAR_FIRST, iso_date
from factmill.kb.units import unit_named
from factmill.kb.values import DATE, NUMBER, number_id
from factmill.mentions.mention import Mention

_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_VALUE = re.compile(
    r"(?=[\dADFJMNOS−])(?<![\w.,/])"
    rf"(?:(?P<date>{IN_WORDS}|{YEAR_FIRST}|{IN_DIGITS})\b"
    r"|(?P<number>−?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)(?![.,]?\d)"
    rf"(?: (?P<scale>{'|'.join(_SCALES)})\b)?)"
)
_UNITS = [re.compile(rf"[ -]?({it})(?!\w)") for it in (r"[\w.]+ [\w²³]+", r"[\w/^²³%]+")]
_YEAR = re.compile(rf"{YEAR}(?!\w| ?B\.?C)")


def find_values(text: str, types: Collection[str]) -> Iterator[Mention]:
    """The mentions of those `types` of value, in order.

    >>> text = "On 3 May 1901 it had 1,200 people on 4.5 sq mi, and 2 million by 1990."
    >>> [it.entity for it in find_values(text, ["date", "number"])]
    ['date:1901-05-03', 'number:1200', 'number:4.5 mile ** 2', 'number:2000000', 'date:1990']
    """
    done = 0
    for match in _VALUE.finditer(text) if types else ():
        if match.start() < done:
            continue
        if match["date"]:
            kind, done, value = DATE, match.end(), _date(match["date"])
        else:
            kind, done, value = _number(text, match, is_wanted=NUMBER in types)
        if value and kind in types:
            yield Mention(match.start(), done, value, text[match.start() : done], kind, kind)


def _date(text: str) -> str | None:
    """A date in digits counts only if its day cannot be taken for its month."""
    orders = (False, True) if re.fullmatch(IN_DIGITS, text) else (False,)
    readings = {iso_date(text, day_first) for day_first in orders}
    return f"{DATE}:{iso}" if len(readings) == 1 and (iso := readings.pop()) else None


def _number(text: str, match: re.Match[str], is_wanted: bool) -> tuple[str, int, str | None]:
    """The type, end and id of what starts with a number: a quantity, a year or a count."""
    number = float(match["number"].replace(",", "").replace("−", "-"))
    number *= _SCALES.get(match["scale"], 1)
    for pattern in _UNITS if is_wanted else ():
        if (after := pattern.match(text, match.end())) and (unit := unit_named(after[1])):
            return NUMBER, after.end(), number_id(number, unit)
    if (year := _YEAR.match(text, match.start())) and year.end() == match.end():
        return DATE, match.end(), f"{DATE}:{year[0]}"
    is_whole_word = not text[match.end() : match.end() + 1].isalnum()
    return NUMBER, match.end(), number_id(number) if is_wanted and is_whole_word else None
