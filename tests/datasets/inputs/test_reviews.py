import pandas as pd
import pytest
from kedro.io import DatasetError

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.reviews import ReviewsDataset, match_reviews
from factmill.tables import REVIEWS

ENTITIES = pd.DataFrame(
    {"id": id_, "name": name, "aliases": aliases}
    for id_, name, *aliases in [
        ["a", "Mira Oss", "Oss"],
        ["b", "Pellia"],
        ["c", "Tarn"],
        ["d", "Tarn", "Pellia"],
        ["l1", "C"],
        ["l2", "C#"],
        ["l3", "B"],
        ["=1+1", "Sum"],
        ["'t Zand", "Zand"],
    ]
)
RELATIONS = pd.DataFrame(
    {"relation": ["r", "'@r", "lives_in"], "label": ["born in", "at", "home"], "tail_type": ""}
)


def read(tmp_path, *lines):
    (tmp_path / "reviews.csv").write_text("\n".join(lines))
    return match_reviews(ReviewsDataset(str(tmp_path / "reviews.csv")).load(), ENTITIES, RELATIONS)


def test_each_judged_fact_is_read_once(tmp_path):
    reviews = read(
        tmp_path,
        "head,head_name,relation,tail,Verdict,sampled",
        "a,Ada,r,b,Accept,false",
        "a,Ada,r,c,,true",
        "a,Ada,r,b,accept,TRUE",
        "a,Ada,r,d,REJECT,",
    )
    assert reviews.to_numpy().tolist() == [
        ["a", "r", "b", "accept", True],
        ["a", "r", "d", "reject", False],
    ]


def test_only_the_apostrophe_that_guards_a_formula_is_removed(tmp_path):
    reviews = read(tmp_path, "head,relation,tail,verdict", "'=1+1,''@r,'t Zand,accept")
    assert reviews.iloc[0].tolist()[:3] == ["=1+1", "'@r", "'t Zand"]


def test_no_verdicts_are_an_empty_table(tmp_path):
    none = match_reviews(ReviewsDataset(None).load(), ENTITIES, RELATIONS)
    for reviews in none, read(tmp_path, "head,relation,tail,verdict"):
        assert reviews.empty
        assert list(reviews) == REVIEWS.names


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("a,r,b,reject", r"line 4: contradicts line 2: \(a, r, b\) is both"),
        ("a,r,d,maybe", "line 4: the verdict 'maybe' is not accept or reject"),
        ("Mira Oss,born in,b,reject", "line 4: contradicts line 2"),
        (
            "Mira Os,r,b,reject",
            "line 4: the head 'Mira Os' is not in the KB. The nearest is 'Mira Oss'",
        ),
        ("a,died_in,b,accept", "line 4: the relation 'died_in' is not in the KB"),
        ("a,r,Tarn,accept", "line 4: the tail 'Tarn' may be 'c' or 'd'"),
        ("a,r,C++,accept", r"line 4: the tail 'C\+\+' is not in the KB"),
        ("a,,d,accept", "line 4: the relation is missing"),
    ],
)
def test_bad_reviews(tmp_path, last, message):
    with pytest.raises((DatasetError, FactmillError), match=message):
        read(tmp_path, "head,relation,tail,verdict", "a,r,b,accept", "a,r,c,reject", last)


def test_names_and_other_spellings_stand_for_their_ids(tmp_path):
    rows = ["mira oss,Lives in,Pellia,reject", "Oss,Born In,c,accept"]
    assert read(tmp_path, "head,relation,tail,verdict", *rows).to_numpy().tolist() == [
        ["a", "lives_in", "b", "reject", False],
        ["a", "r", "c", "accept", False],
    ]


def test_punctuation_tells_names_apart_and_an_exact_name_comes_first(tmp_path):
    rows = [f"a,r,{name},accept" for name in ("c#", "C", "B")]
    assert list(read(tmp_path, "head,relation,tail,verdict", *rows)["tail"]) == ["l2", "l1", "l3"]
