"""Which of the KB's relations have dates or numbers as tails, and what those tails say."""

import re

import pandas as pd

from factmill.core.errors import FactmillError
from factmill.kb.dates import IN_DIGITS, IN_WORDS, YEAR, YEAR_FIRST, iso_date
from factmill.kb.values import DATE, NUMBER, VALUE_TYPES, number_id
from factmill.tables.lookup import is_among, matches

_ISO = r"\d{4}(?:-\d\d){0,2}"
_TIME = r"(?:[T ]\d\d?:\d\d[\d:.]*(?: ?[AP]M)?)?(?:Z|[+-]\d\d:\d\d)?"
_DATE = rf"(?i:\+?({IN_WORDS}|{YEAR_FIRST}|{IN_DIGITS}|{_ISO}){_TIME})"
_WITH_POINT = r"[+-]?(?:\d{1,3}(?:[, ']\d{3})+|\d+)(?:\.\d+)?(?:[eE][+-]?\d\d?)?"
_WITH_COMMA = r"[+-]?(?:\d{1,3}(?:[. ']\d{3})+|\d+)(?:,\d+)?"
_SAMPLE = 10_000
_MOST = 0.7
"""A relation is of dates or numbers if this share of its tails are."""


def find_value_types(triples: pd.DataFrame, described: pd.Series, declared: pd.Series) -> pd.Series:
    """Each relation's tail type: the `declared` one, or `date` or `number`, or else empty text.

    An id that has facts of its own, or is `described`, is an entity's though it be a number. So is
    one with a leading zero, and any whole number in a KB that numbers its heads.
    """
    tails = triples["tail"]
    numeric = triples[
        matches(tails, r".{0,20}\d.{0,20}") & matches(tails, f"{_DATE}|{_WITH_POINT}|{_WITH_COMMA}")
    ]
    numeric = numeric[~is_among(numeric["tail"], pd.concat([triples["head"], described]))]
    is_numbered = (
        matches(triples["head"].iloc[:: 1 + len(triples) // _SAMPLE], r"\d+").mean() > 1 / 2
    )
    numeric = numeric[
        ~matches(numeric["tail"], r"\d+" if is_numbered and described.empty else r"0\d+")
    ]
    is_date = matches(numeric["tail"], _DATE) & (
        ~matches(numeric["tail"], r"[+-]?\d+") | matches(numeric["tail"], YEAR)
    )
    sizes = triples["relation"].value_counts()
    types = pd.Series("", sizes.index, dtype="str")
    for kind, own in ((NUMBER, numeric), (DATE, numeric[is_date])):
        counts = own["relation"].value_counts().reindex(sizes.index, fill_value=0)
        types[counts >= _MOST * sizes] = kind
    declared = declared.reindex(sizes.index, fill_value="")
    return declared.where(declared != "", types)


def with_values(facts: pd.DataFrame, relation_names: pd.DataFrame) -> pd.DataFrame:
    """`facts` with the id of each tail that is a value. Any other tail stays as it is."""
    kinds = relation_names.set_index("relation")["tail_type"]
    kinds = kinds[kinds.isin(VALUE_TYPES)]
    valued = facts[is_among(facts["relation"], kinds.index)]
    ids = [
        _dates(str(relation), own) if kinds[relation] == DATE else _numbers(own)
        for relation, own in valued.groupby("relation")["tail"]
    ]
    if not ids:
        return facts
    return facts.assign(
        tail=pd.concat(ids).astype("str").reindex(facts.index).fillna(facts["tail"])
    )


def _dates(relation: str, tails: pd.Series) -> pd.Series:
    texts = tails.str.extract(f"^{_DATE}$")[0].dropna()
    in_digits = texts[matches(texts, IN_DIGITS)]
    day_first = _is_day_first(relation, in_digits) if len(in_digits) else False
    others = texts[~matches(texts, _ISO)].unique()
    isos = {it: iso_date(it, day_first and not it[:4].isdigit()) for it in others}
    return f"{DATE}:" + texts.map(lambda text: isos.get(text, text)).dropna().astype("str")


def _is_day_first(relation: str, dates: pd.Series) -> bool:
    """Whether dates in digits start with the day. Those with dots always do."""
    first, second = (dates.str.extract(r"(\d+)\D(\d+)")[at].astype(int) for at in range(2))
    day_first = bool((first > 12).any() or dates.str.contains(".", regex=False).all())
    if day_first == (second > 12).any() and (first != second).any():
        raise FactmillError(
            f"The KB's dates of {relation!r}, such as {dates[first != second].iloc[0]!r}, may "
            "start with the day or with the month. Write them as year-month-day."
        )
    return day_first


def _numbers(tails: pd.Series) -> pd.Series:
    """The decimal mark is the one under which more of the tails are numbers."""
    with_point, with_comma = (tails[matches(tails, it)] for it in (_WITH_POINT, _WITH_COMMA))
    if len(with_comma) > len(with_point):
        with_point = with_comma.str.replace(".", "").str.replace(",", ".")
    return with_point.map(lambda text: number_id(float(re.sub("[, ']", "", text)))).astype("str")
