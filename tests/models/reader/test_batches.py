import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from factmill.corpus.tokens import SPECIAL_WORDS
from factmill.kb.rules import RuleSets
from factmill.models.options import ReaderOptions
from factmill.models.reader.batch import Batch
from factmill.models.reader.reading import read
from factmill.models.reader.task import ReaderTask
from factmill.models.training_data import TrainingData
from factmill.tables import RULES, SPANS


def window_of(encode, text, characters, **settings):
    """The words that one row reads, and those of its head and its tail."""
    words = sorted(set(text.split()))
    row = pd.DataFrame([characters], columns=SPANS).assign(head="h", tail="t", split="a", passage=0)
    bags = encode([text], row, ReaderOptions(**settings), words)
    batch = Batch.of(bags, np.array([0]), shared=False)
    seen = [([""] * len(SPECIAL_WORDS) + words)[token] for token in batch.tokens]
    a, b, c, d = batch.spans[0].tolist()
    return seen[1:-1], seen[a:b], seen[c:d]


@given(st.data(), st.integers(2, 900), st.integers(16, 600), st.integers(1, 600))
def test_a_window_keeps_both_names_however_long_the_sentence(
    encode, data, length, max_length, margin
):
    words = [f"w{number:03}" for number in range(length)]
    starts = [data.draw(st.integers(0, length - 1)) for _ in range(2)]
    spans = [(start, data.draw(st.integers(start + 1, min(length, start + 8)))) for start in starts]
    characters = [offset for start, end in spans for offset in (5 * start, 5 * end - 1)]
    seen, *names = window_of(
        encode, " ".join(words), characters, max_length=max_length, margin=margin
    )
    assert names == [words[start:end] for start, end in spans]
    assert len(seen) <= max_length
    assert seen == sorted(set(seen))
    if length <= min(max_length, margin):
        assert seen == words


def test_spans_decide_between_a_name_and_the_longer_one_that_holds_it(encode):
    seen, head, tail = window_of(encode, "new york is not york or york", [24, 28, 0, 8], margin=1)
    assert (head, tail) == (["york"], ["new", "york"])
    assert len(seen) == 7


def test_a_huge_bag_is_sampled_in_training_and_read_whole(make_reader, make_bags):
    reader, _ = make_reader(bag_size=5, na_share=1)
    bags = make_bags([3000, 2], reader.options)
    labels = sparse.csr_array(np.array([[1, 1, 0], [0, 0, 0]], np.float32))
    both = np.arange(2)
    rules = RuleSets.of(RULES.empty_table().to_pandas(), ["a", "b", "c"])
    task = ReaderTask(
        reader,
        bags,
        TrainingData(both, both + 2, labels, both, both, np.ones(2, np.float32), 0 * labels),
        rules,
    )
    batches = []
    reader.register_forward_pre_hook(lambda _, arguments: batches.append(len(arguments[0].spans)))

    task.loss(np.concatenate(task.draw(np.random.default_rng(0))))
    assert batches.pop() == 5 + 2
    assert len(read(reader, bags, bags.rows(both), bags.sizes(both))[1]) == 3002
    assert max(batches) < 3000
