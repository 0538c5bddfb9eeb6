import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmill.mentions.values import find_values


def values(text, types=("date", "number")):
    return [(text[it.start : it.end], it.entity) for it in find_values(text, types)]


@given(
    st.dates(),
    st.sampled_from(["{d} %B {y}", "%B {d}, {y}", "%b. {d} {y}", "{y}-%m-%d"]),
)
def test_any_day_is_found_in_any_spelling(day, spelling):
    day = day.replace(year=1000 + day.year % 400 + 600)
    written = day.strftime(spelling.format(d=day.day, y=day.year))
    assert values(f"It began on {written}, they say.") == [(written, f"date:{day}")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in May 1901", ["date:1901-05"]),
        ("(1815–1852)", ["date:1815", "date:1852"]),
        ("on 25/12/1901", ["date:1901-12-25"]),
        ("on 3/4/1901", []),
        ("the 1990s, the 3rd, an A380", []),
        ("1500 m up", ["number:1500 meter"]),
        ("12 in all", ["number:12"]),
        (
            "1.5 million square miles (3,900,000 km2)",
            ["number:1500000 mile ** 2", "number:3900000 kilometer ** 2"],
        ),
    ],
)
def test_values_in_context(text, expected):
    assert [value for _, value in values(text)] == expected


def test_only_the_wanted_types_are_found():
    assert values("12 ships in 1901", ["date"]) == [("1901", "date:1901")]
    assert values("12 ships in 1901", []) == []
