import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from factmill.corpus.tokens import split_words
from factmill.corpus.vectors import train_vectors
from factmill.tables.partitioned import PartitionedTable


@given(st.lists(st.text("aé1_ ,.北京😀\nж", max_size=20), max_size=6))
def test_tokens_cover_all_but_the_spaces_and_lie_where_they_say(texts):
    words, tokens = split_words(pd.Series(texts, dtype="str"))
    found = iter(zip(words.take(tokens.ids).to_pylist(), tokens.starts, tokens.ends, strict=True))
    for text, length in zip(texts, tokens.lengths, strict=True):
        own = [next(found) for _ in range(length)]
        assert "".join(word for word, *_ in own) == "".join(text.split())
        assert all(text[start:end] == word for word, start, end in own)


def test_words_that_are_used_alike_get_alike_vectors():
    texts = [f"the {pet} ate its food" for pet in ("cat", "dog")] * 5
    texts += [f"we drove to {town} by night" for town in ("ulm", "graz")] * 5
    table = pd.DataFrame({"passage": range(len(texts)), "text": texts})
    trained = train_vectors(PartitionedTable.of(table), size=8, seed=0)
    vector = dict(zip(trained.description["words"], trained.arrays["vectors"], strict=True))
    assert vector["cat"] @ vector["dog"] > 0.9 > 0.3 > vector["cat"] @ vector["ulm"]
    in_parts = train_vectors(PartitionedTable.of(table[:7], table[7:]), size=8, seed=0)
    np.testing.assert_equal(in_parts.arrays, trained.arrays)
