import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmill.candidates.completeness import facts_given, weigh_pairs
from factmill.tables import FACT, PAIR
from factmill.tables.partitioned import PartitionedTable


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 9)), min_size=1))
def test_each_fact_is_given_once_and_by_the_documents_that_have_it(places):
    document, fact = np.array(sorted(places)).T
    counts = facts_given(document, fact, 6)
    is_sole = np.bincount(fact)[fact] == 1
    assert counts.sum() == pytest.approx(len(set(fact)))
    assert (counts >= np.bincount(document, is_sole, 6) - 1e-9).all()
    assert (counts <= np.bincount(document, minlength=6) + 1e-9).all()


@pytest.fixture(scope="module")
def weighed():
    """400 documents with pairs of their own and one of 50 common facts. Half gave facts."""
    rows = [(n, f"own{n}", tail) for n in range(400) for tail in "abc"]
    rows += [(n, f"common{n % 50}", "a") for n in range(400)]
    bags = pd.DataFrame(rows, columns=["number", *PAIR]).sort_values("number")
    bags = bags.assign(passage=bags["number"] * 2**32, split="train")
    passages = bags.drop_duplicates("passage").assign(starts=[list(range(20))] * 400)
    passages["document"] = passages["number"].astype("str")
    pairs = bags.drop_duplicates(PAIR).assign(is_known=True).reset_index(drop=True)
    labels = pairs.query("number < 200 and tail != 'c'").assign(relation="r")
    tables = map(PartitionedTable.of, (passages, bags))
    return weigh_pairs(pairs, labels, labels[FACT], *tables, seed=0)


def test_a_fact_that_others_gave_does_not_make_a_document_covered(weighed):
    assert (weighed.query("number < 200")["completeness"] == 1).all()
    assert (weighed.query("number >= 200")["completeness"] < 0.1).all()


def test_common_pairs_are_held_out_no_more_often_than_others(weighed):
    shares = weighed.groupby(weighed["head"].str[:3])["is_withheld"].mean()
    assert shares.between(0.02, 0.2).all()
