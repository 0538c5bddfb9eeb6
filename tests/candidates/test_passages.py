"""Passages and their pairs, against literal loops."""

from itertools import pairwise, permutations

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from factmill.candidates.bags import make_bags
from factmill.candidates.pairing import Pairing
from factmill.candidates.passages import choose_passages, split_run
from factmill.tables.partitioned import PartitionedTable

DOCUMENTS = st.lists(
    st.lists(st.text("ABCx", min_size=1, max_size=5), min_size=1, max_size=6),
    min_size=1,
    max_size=3,
)
"""Each letter is a word, and each capital an entity."""


def tables_of(documents):
    sentences, mentions = [], []
    for number, letters in (
        (d << 32 | s, it) for d, own in enumerate(documents) for s, it in enumerate(own)
    ):
        sentences.append((number, str(number >> 32), f"{' '.join(letters)} {number}.", True))
        mentions += [
            (number, 2 * at, 2 * at + 1, it, "name", it)
            for at, it in enumerate(letters)
            if it != "x"
        ]
    columns = ["sentence", "start", "end", "entity", "kind", "type"]
    return (
        pd.DataFrame(sentences, columns=["sentence", "document", "text", "is_prose"]),
        pd.DataFrame(mentions, columns=columns).astype(
            dict.fromkeys(columns[:3], int) | dict.fromkeys(columns[3:], "str")
        ),
    )


@given(st.lists(st.integers(1, 30), min_size=1, max_size=30), st.integers(1, 80))
def test_passages_hold_every_sentence_and_any_two_neighbours_that_fit(lengths, longest):
    runs = [range(first, first + size) for first, size in split_run(np.array(lengths), longest)]
    assert {at for run in runs for at in run} == set(range(len(lengths)))
    assert all(len(run) == 1 or sum(lengths[at] + 1 for at in run) <= longest + 1 for run in runs)
    assert all(one.start < other.start for one, other in pairwise(runs))
    for at, (one, other) in enumerate(pairwise(lengths)):
        assert one + 1 + other > longest or any(at in run and at + 1 in run for run in runs)


@given(DOCUMENTS, st.sampled_from([0, 45, 1000]), st.integers(0, 2), st.integers(1, 3))
def test_a_pairs_rows_are_its_closest_mentions_within_reach(documents, longest, reach, most):
    sentences, mentions = tables_of(documents)
    (passages,), _ = choose_passages(
        *map(PartitionedTable.of, (sentences, mentions)), 9, 99, longest
    )
    pairing = Pairing(unrelated=[("A", "C")], reach=reach, rows=most)
    bags = make_bags(pairing, 0, 0.15, passages, mentions)
    for passage, text in zip(passages["passage"], passages["text"], strict=True):
        own = bags[bags["passage"] == passage]
        for head, tail in permutations("ABC", 2):
            places = [[at for at, it in enumerate(text) if it == end] for end in (head, tail)]
            distances = sorted(
                (text.count(".", min(a, b), max(a, b)), abs(a - b))
                for a in places[0]
                for b in places[1]
            )
            expected = [gap for apart, gap in distances if apart <= reach and head + tail != "AC"]
            rows = own[(own["head"] == head) & (own["tail"] == tail)]
            assert (rows["head_start"] - rows["tail_start"]).abs().tolist() == expected[:most]
            assert all(text[at] == head for at in rows["head_start"])


def test_reach_shrinks_to_keep_the_rows_within_the_limit():
    tables = [PartitionedTable.of(it) for it in tables_of([["AB", "C", "xx"]] * 10)]
    kb = pd.DataFrame({"head": list("ABCABC"), "relation": "r", "tail": list("BCACAB")})
    names = pd.DataFrame({"relation": ["r"], "wanted": False})
    reaches = [Pairing.of(*tables, kb, names, 9, 99, 1000, it).reach for it in (10, 59, 60)]
    assert reaches[:2] == [0, 0]
    assert reaches[2] >= 1
