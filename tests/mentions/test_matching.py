import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmill.mentions.matching import Matcher


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (["York", "New York"], "New Yorker in York", ["York"]),
        (["New York", "New York City"], "New York Cityscape", ["New York"]),
        (["Sao Paulo", "Orleans"], "São Paulo, Orléans, Orléansville", ["São Paulo", "Orléans"]),
        (["Москва", "Урал"], "Москва, Уральск", ["Москва"]),
        (["东方航空", "东方", "TCL"], "传东方航空与TCL及TCLX合并", ["东方航空", "TCL"]),
        (["Côte d'Ivoire"], "😀 Côte d’Ivoire", ["Côte d’Ivoire"]),
        ([], "Anything", []),
    ],
)
def test_names_are_whole_words_in_any_script(names, text, expected):
    matcher = pickle.loads(pickle.dumps(Matcher(names)))
    assert [text[start:end] for _, start, end in matcher.find(text)] == expected


@given(
    st.lists(
        st.sampled_from(["a", "b", "ab", "a b", "a-b", "b a b", "ab a"]), min_size=1, unique=True
    ),
    st.text("ab -", max_size=30),
)
def test_agrees_with_a_regular_expression(names, text):
    pattern = "|".join(sorted(names, key=len, reverse=True))
    expected = [(names.index(m[0]), *m.span()) for m in re.finditer(rf"\b(?:{pattern})\b", text)]
    assert Matcher(names).find(text) == expected
