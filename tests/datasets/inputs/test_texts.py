"""What the API and the MLflow model take as texts."""

import numpy as np
import pandas as pd
import pytest

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.texts import documents_of

TWO = ["Ulm is old.", "So is Graz."]


@pytest.mark.parametrize(
    "given",
    [
        TWO,
        iter(TWO),
        pd.Series(TWO, index=[7, 3], name="anything"),
        np.array(TWO),
        np.array(TWO)[:, None],
        pd.DataFrame({"anything": TWO}),
        pd.DataFrame({"id": ["a", "b"], "Content": TWO}, index=[7, 3]),
        {"id": np.array([1, 2]), "text": np.array(TWO)},
        [{"id": at, "body": text} for at, text in enumerate(TWO)],
    ],
)
def test_lists_and_tables_give_their_texts_by_place(given):
    expected = {"document": ["0", "1"], "text": TWO, "number": [0, 1]}
    assert documents_of(given).to_dict("list") == expected


@pytest.mark.parametrize("given", ["Ulm", np.array("Ulm"), {"id": 1, "text": np.array("Ulm")}])
def test_one_text_is_one_document(given):
    assert documents_of(given)["text"].tolist() == ["Ulm"]


def test_text_is_cleaned_as_a_corpus_is():
    assert documents_of(["Ine\u0301s\r\n\ud83d"])["text"].tolist() == ["Inés\n?"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (None, "not None"),
        (float("nan"), "not nan"),
        (["Ulm", 7], "place 1 is not a string: 7"),
        (b"Ulm", "not a string: b'Ulm'"),
        (pd.DataFrame({"id": ["a"], "prose": ["Ulm"]}), "columns id, prose"),
        ([["Ulm", "is", "old"]], "columns 0, 1, 2"),
    ],
)
def test_what_is_not_text_is_refused_with_the_cause(given, cause):
    with pytest.raises(FactmillError, match=cause):
        documents_of(given)
