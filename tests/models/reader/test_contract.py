"""What every encoder and head must do."""

import copy
from itertools import product

import numpy as np
import pytest
import torch

from factmill.models import tensors
from factmill.models.reader import reading
from factmill.models.reader.batch import Batch
from factmill.models.reader.heads import HEADS
from factmill.models.reader.network import ENCODERS, Reader
from factmill.models.reader.reading import read
from factmill.models.tensors import load_weights, weights_of

SIZES = [3, 1, 5, 2]


@pytest.fixture(params=list(product(ENCODERS, HEADS, ["sigmoid", "softmax"])), ids="-".join)
def case(request, make_reader, make_bags, monkeypatch):
    monkeypatch.setattr(tensors, "half_width", lambda: torch.float32)
    encoder, head, output = request.param
    reader, config = make_reader(encoder=encoder, head=head, output=output)
    return reader, config, make_bags(SIZES, reader.options)


def probabilities(reader, bags, chosen=range(len(SIZES))):  # noqa: B008
    chosen = np.array(chosen)
    return read(reader, bags, bags.rows(chosen), bags.sizes(chosen))[0]


def test_batched_equals_single(case):
    reader, _, bags = case
    singly = np.vstack([probabilities(reader, bags, [bag]) for bag in range(len(SIZES))])
    np.testing.assert_allclose(probabilities(reader, bags), singly, atol=1e-5)
    assert len(np.unique(singly, axis=0)) == len(SIZES)


def test_reading_in_pieces_changes_nothing(case, monkeypatch):
    reader, _, bags = case
    whole = probabilities(reader, bags)
    monkeypatch.setattr(reading, "_TOKENS_AT_ONCE", 20)
    np.testing.assert_allclose(probabilities(reader, bags), whole, atol=1e-5)


def test_saved_weights_give_the_same_scores(case):
    reader, config, bags = case
    loaded = Reader(type(config).model_validate_json(config.model_dump_json()))
    assert not np.allclose(probabilities(loaded.eval(), bags), probabilities(reader, bags))
    load_weights(loaded, weights_of(reader))
    np.testing.assert_array_equal(probabilities(loaded, bags), probabilities(reader, bags))


@pytest.mark.parametrize("switch", ["relation_names", "affinity"])
def test_an_ablation_ignores_what_it_switches_off(make_reader, make_bags, switch):
    blank = {"levels": [("x", "y", "z")] * 3, "affinity": np.eye(3).tolist()}
    field = "levels" if switch == "relation_names" else "affinity"
    for used in (True, False):
        reader, config = make_reader(**{switch: used})
        other = Reader(config.model_copy(update={field: blank[field]}))
        changed = copy.deepcopy(reader)
        for name, buffer in other.named_buffers():
            changed.get_buffer(name).copy_(buffer)
        bags = make_bags(SIZES, reader.options)
        assert np.allclose(probabilities(changed, bags), probabilities(reader, bags)) != used


def test_support_is_blind_to_types(make_reader, make_bags):
    reader, _ = make_reader()
    bags = make_bags(SIZES, reader.options)
    batch = Batch.of(bags, np.arange(sum(SIZES)), shared=False)
    typed, untyped = reader(batch), reader(batch._replace(types=batch.types * 0))
    assert torch.equal(reader.support(typed), reader.support(untyped))
    assert not torch.allclose(typed.logits, untyped.logits)


def test_rows_that_share_a_context_score_as_they_do_alone(make_reader, make_bags):
    reader, _ = make_reader()
    bags, rows = make_bags([150, 150], reader.options), np.arange(300)
    batch = Batch.of(bags, rows, shared=False)
    alone = [reader(Batch.of(bags, row, shared=False)).logits for row in rows[:, None]]
    assert 2 < len(batch.names) < len(rows)
    torch.testing.assert_close(reader(batch).logits, torch.cat(alone))
