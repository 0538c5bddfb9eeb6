"""Which passage is quoted for a fact, and whether it counts as stating it."""

import numpy as np
import pandas as pd
import pytest

from factmill.explain.evidence import MOST_PASSAGES, STATED, best_passages, holds_shorter
from factmill.features.clarity import arrangements
from factmill.features.pairs import EncodedPairs
from factmill.tables import FACT


def best(rows):
    """The supports of each bag's best passages, for rows of (pair, text, head, tail, supports)."""
    pair, texts, heads, tails, supports = zip(*rows, strict=True)
    passage, distinct = pd.factorize(pd.Series(texts))
    characters = np.array(
        [
            [at for name in names for at in (text.index(name), text.index(name) + len(name))]
            for text, *names in zip(texts, heads, tails, strict=True)
        ]
    )
    shard = {"pair": np.array(pair), "passage": passage, "characters": characters}
    shard["arrangement"] = arrangements(pd.Series(distinct), passage, characters)
    pairs = np.arange(max(pair) + 1)
    entities = dict.fromkeys(("types", "profile", "vectors"), pairs)
    encoded = EncodedPairs.of([shard], [entities], (0, 0))
    support = np.array(supports, np.float32)[encoded.places]
    found = best_passages(
        encoded, pairs, support, *np.ones((len(pairs), support.shape[1])).nonzero()
    )
    found["text"] = distinct[encoded.column("passage", found["row"].to_numpy())]
    return found


def test_a_list_says_nothing_that_it_says_both_ways_but_an_address_does():
    towns, address = "We saw Orlo, Tarn and Pell.", "We saw Orlo, Pellia, in May."
    found = best(
        [
            (0, towns, "Orlo", "Tarn", [0.6]),
            (1, towns, "Tarn", "Orlo", [0.6]),
            (2, address, "Orlo", "Pellia", [0.8]),
            (3, address, "Pellia", "Orlo", [0.1]),
        ]
    )
    assert found["support"].tolist() == pytest.approx([0, 0, 0.7, 0])


def test_a_name_that_only_labels_an_aside_states_nothing():
    assert best([(0, "Orlo (Pellian: Orlu) is old.", "Orlo", "Pellian", [0.9])])["support"][0] == 0


def test_a_relation_that_a_wording_only_makes_likely_is_not_stated():
    died, lived = best([(0, "Mira died in Orlo.", "Mira", "Orlo", [0.9, 0.15])])["support"]
    assert died == pytest.approx(0.9)
    assert lived == pytest.approx(0.15 * (0.15 / 0.9) ** 0.5)
    assert lived < STATED


def test_each_relation_quotes_its_own_best_passages_in_order():
    supports = [[0.2, 0], [0.5, 0], [0, 0.4], [0.9, 0], [0.3, 0]]
    rows = [(0, f"Mira saw Orlo {n}.", "Mira", "Orlo", it) for n, it in enumerate(supports)]
    first, second = (own for _, own in best(rows).groupby("relation"))
    assert [text[-2] for text in first["text"]] == ["3", "1", "4"]
    assert first["rank"].tolist() == list(range(1, MOST_PASSAGES + 1))
    assert second["text"].iloc[0] == "Mira saw Orlo 2."


def test_a_run_marks_as_stated_what_its_first_sentence_supports(demo_workdir):
    facts, evidence = (
        pd.read_parquet(demo_workdir / f"08_reporting/{name}.parquet")
        for name in ("facts", "evidence")
    )
    first = facts.merge(evidence[evidence["rank"] == 1], on=FACT)
    assert len(first) == len(facts)
    assert (first["stated"] == (first["support"] >= STATED)).all()
    born = first[first["accepted"] & first["stated"] & (first["relation"] == "born_in")]
    assert len(born) > 10
    assert born["sentence"].str.contains("(?i)born|birth|native").mean() > 0.6


@pytest.mark.parametrize(("support", "expected"), [(0.8, [False, True, False]), (0.1, [False] * 3)])
def test_a_run_of_sentences_gives_way_to_a_shorter_one_that_states_the_fact(support, expected):
    runs = pd.DataFrame({"start": [10, 0, 0], "stop": [20, 20, 9], "support": [support, 0.9, 0.2]})
    assert holds_shorter(runs.assign(pair=0, column=0, passage=0)).tolist() == expected
