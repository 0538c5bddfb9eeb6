from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
import torch

from factmill.corpus.tokens import split_words
from factmill.models.tagger import student
from factmill.models.tagger.student import UNLABELLED, Tagger, merge_labels
from factmill.models.tagger.words import Words, best_labels
from factmill.tables import TAGS


def is_valid(labels):
    return all(it == 0 or it % 2 or before in (it - 1, it) for before, it in pairwise([0, *labels]))


@pytest.mark.parametrize("seed", range(10))
def test_the_best_labels_are_those_of_brute_force(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(0, 5, 4)
    scores = random.normal(size=(lengths.sum(), 5))
    expected = []
    for own in np.split(scores, lengths.cumsum()[:-1]):
        valid = filter(is_valid, product(range(5), repeat=len(own)))
        expected += max(
            valid, key=lambda labels, own=own: sum(own[at, it] for at, it in enumerate(labels))
        )
    assert best_labels(scores, lengths).tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_tags_confidence_is_the_chance_of_just_that_span(seed):
    tokens = split_words(pd.Series(["a b c d", "e", "f g h"]))[1]
    words = Words(np.arange(3), tokens, tokens, np.arange(8))
    chances = np.random.default_rng(seed).dirichlet(np.ones(5), 8)
    tags = words.tags(np.log(chances), ["x", "y"])
    expected = []
    for first, stop in words.spans(tags):
        chance = chances[first, 1] + chances[first, 3]
        for word in range(first + 1, stop):
            chance *= chances[word, 2] + chances[word, 4]
        ends = 1 if stop in (4, 5, 8) else 1 - chances[stop, 2] - chances[stop, 4]
        expected.append(chance * ends)
    assert expected
    np.testing.assert_allclose(tags["confidence"], expected, rtol=1e-5)


def test_padding_changes_no_score():
    torch.manual_seed(0)
    tagger, pieces = Tagger(torch.randn(9, 4), 2).eval(), torch.randint(9, (1, 8))
    alone = tagger(pieces[:, :5], torch.ones(1, 5, dtype=torch.bool))
    torch.testing.assert_close(tagger(pieces, torch.arange(8)[None] < 5)[:, :5], alone)


def test_the_kbs_names_join_the_teachers_and_bring_the_types_that_it_lacks(monkeypatch):
    monkeypatch.setattr(student, "FEWEST_NAMES", 1)
    text = "Ulm Yards sent gout to Bay of Orr and zork"
    tokens = split_words(pd.Series([text]))[1]
    words = Words(np.array([7]), tokens, tokens, np.arange(len(tokens.ids)))

    def tags(**types):
        names = {name.replace("_", " "): kind for name, kind in types.items()}
        rows = [(7, text.index(it), text.index(it) + len(it), kind) for it, kind in names.items()]
        return pd.DataFrame(rows, columns=TAGS.names[:4])

    taught = tags(Ulm_Yards="organization", Orr="location")
    labels, kb_types, types = merge_labels(
        words, taught, tags(Ulm="", gout="illness", Bay_of_Orr="bay", zork="")
    )
    assert kb_types == {"bay": "location", "illness": "illness"}
    assert types[3:] == ["location", "illness"]
    assert labels.tolist() == [5, 6, 0, 9, 0, 7, 8, 8, 0, UNLABELLED]


def test_the_teachers_recall_is_measured_on_rare_names_alone():
    names = pd.DataFrame({"sentence": range(6), "start": 0, "end": 3, "name": [*"aaabcd"]})
    taught = names.drop(columns="name").assign(end=[3, 3, 3, 3, 2, 9])
    assert student.rare_name_recall(names, taught) == (1 + 1) / (3 + 1)
