"""Units of measure as texts write them, by way of Pint."""

import re
from functools import cache
from typing import Any

import pandas as pd

from factmill.kb.values import NUMBER, number_id, plain, value_types

_SYMBOLS = (
    "mm cm m km ft mi yd ha mg g kg t lb lbs oz ml mL L mph kph W kW MW GW hp Hz kHz MHz GHz kB MB "
    "GB TB V kV J kJ kcal Pa kPa ms min h km/h m/s %"
)
"""Pint would also take "in" for an inch, "a" for a year and "at" for an atmosphere."""

_WORDS = {"sq": "square", "sq.": "square", "cu": "cubic", "per cent": "percent"}
_POWER = re.compile(r"(.+?) ?\^?([²2³3])$")


@cache
def unit_named(text: str) -> str | None:
    """Pint's name for the unit that all of `text` is, if it is one.

    >>> unit_named("sq mi"), unit_named("km²"), unit_named("people"), unit_named("in")
    ('mile ** 2', 'kilometer ** 2', None, None)
    >>> unit_named("amps"), unit_named("mins"), unit_named("kilometres")
    ('ampere', 'minute', 'kilometer')
    """
    if power := _POWER.match(text):
        return unit_named(f"{'square' if power[2] in '²2' else 'cubic'} {power[1]}")
    *before, word = (_WORDS.get(it, it) for it in _WORDS.get(text, text).split())
    is_spelt_out = len(word) > 3 and word.isalpha() and word.islower()
    is_symbol = word in _SYMBOLS.split()
    if before not in ([], ["square"], ["cubic"]) or not (is_spelt_out or is_symbol):
        return None
    registry = _registry()
    if not is_symbol:
        if not (readings := registry.parse_unit_name(word)):
            return None
        word = "".join(min(readings))  # "mins" has no prefix, though it could be milli-inches
    return str(registry.parse_units(" ".join([*before, word])))


def units_of(numbers: pd.Series) -> pd.Series:
    """The unit in each number's id; empty if it has none."""
    return numbers.str.extract("^[^ ]* ?(.*)")[0]


def converted(numbers: pd.Series, unit: str) -> pd.Series:
    """The ids of `numbers` as plain ones in `unit`; missing where they measure something else.

    >>> numbers = pd.Series(["number:2 mile", "number:3.14159 kilometer", "number:5"])
    >>> converted(numbers, "kilometer").tolist()
    ['number:3.21869', 'number:3.14159', nan]
    """
    distinct = numbers.drop_duplicates()
    ids = [_converted(text, unit) for text in plain(distinct)]
    return numbers.map(dict(zip(distinct, ids, strict=True))).astype("str")


def in_kb_units(facts: pd.DataFrame, units: pd.DataFrame) -> pd.Series:
    """The tails, with each number in its relation's unit; missing where it cannot be."""
    numbers = facts[value_types(facts["tail"]) == NUMBER]
    unit_of = dict(zip(units["relation"], units["unit"], strict=True))
    tails = facts["tail"].copy()
    for relation, own in numbers.groupby("relation")["tail"]:
        tails[own.index] = converted(own, unit_of.get(relation, ""))
    return tails


def _converted(text: str, unit: str) -> str | None:
    number, _, own = text.partition(" ")
    if own == unit:
        return number_id(float(number))
    factor = _factor(own, unit)
    return number_id(float(f"{float(number) * factor:.6g}")) if factor else None


@cache
def _factor(one: str, other: str) -> float | None:
    if not one or not other:
        return None
    quantity = _registry().Quantity(1.0, one)
    return float(quantity.m_as(other)) if quantity.is_compatible_with(other) else None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
