from math import exp, log, log1p

import numpy as np
import pytest
import torch
from scipy import sparse

from factmill.models.reader import passage_task
from factmill.models.reader.batch import Batch
from factmill.models.reader.heads import RowLogits
from factmill.models.reader.reading import read, row_logits
from factmill.models.reader.salience import NEAR, salience_features
from factmill.models.training_data import TrainingData

KINDS = 3


def random_window(random):
    """Its length, and each mention as its start, entity and type. Each is two tokens long."""
    length = random.integers(12, 60)
    starts = 3 * np.sort(random.choice(length // 3 - 1, random.integers(2, length // 3), False)) + 1
    entities = random.integers(1, 5, len(starts))
    return length, [(at, it, it % 2 + 1) for at, it in zip(starts, entities, strict=True)]


def standing(length, mentions, entity, kind):
    own = [at for at, it, _ in mentions if it == entity]
    rivals = [it for _, it, other in mentions if other == kind]
    return [
        *(kind == it for it in range(KINDS)),
        log(len(own)),
        2 * len(own) / max(map(rivals.count, rivals)) - 1,
        log(len(set(rivals))) - 1,
        2 * exp(-own[0] / NEAR[-1]) - 1,
        1 - 2 * own[0] / length,
        2 * own[-1] / length - 1,
    ]


def nearness(mentions, head, tail):
    gaps = [abs(a - b) for a, h, _ in mentions for b, t, _ in mentions if (h, t) == (head, tail)]
    return [2 * log1p(sum(exp(-gap / it) for gap in gaps)) - 1 for it in NEAR]


@pytest.mark.parametrize("seed", range(10))
def test_the_features_are_those_of_plain_loops(seed):
    random = np.random.default_rng(seed)
    windows = [random_window(random) for _ in range(3)]
    bounds = np.cumsum([0, *(length for length, _ in windows)])
    marks, rows, expected = np.zeros((bounds[-1], 3), np.uint8), [], []
    for number, (length, mentions) in enumerate(windows):
        for at, entity, kind in mentions:
            marks[bounds[number] + at :][:2] = kind, entity, 1
        for head, tail in zip(mentions, mentions[::-1], strict=True):
            rows.append([number, *(bounds[number] + np.add.outer([head[0], tail[0]], [0, 2])).flat])
            ends = [standing(length, mentions, *it[1:]) for it in (head, tail)]
            expected.append([*ends[0], *ends[1], *nearness(mentions, head[1], tail[1])])
    rows = torch.tensor(rows)
    given = (torch.tensor(marks), torch.tensor(bounds), rows[:, 0].contiguous(), rows[:, 1:])
    batch = Batch(None, *given, *[None] * 4)
    np.testing.assert_allclose(salience_features(batch, KINDS), expected, atol=1e-5)


def test_its_share_blends_the_logits(make_reader, make_bags):
    reader, _ = make_reader(encoder="passage", head="soft_best", wording=False)
    bags, rows = make_bags([1] * 4, reader.options), np.arange(4)
    logits = row_logits(reader, bags, rows)
    reader.salience_share.fill_(0.25)
    expected = (0.75 * logits.logits + 0.25 * logits.salience).sigmoid()
    for scores in read(reader, bags, rows, np.ones(4, int)):
        np.testing.assert_allclose(scores, expected, atol=1e-6)
    assert not torch.allclose(logits.logits, logits.salience)


@pytest.mark.parametrize(("telling", "share"), [("logits", 0.0), ("salience", 0.6)])
def test_validation_gives_salience_a_share_only_if_it_helps(
    make_reader, make_bags, monkeypatch, telling, share
):
    reader, _ = make_reader(encoder="passage", head="soft_best", grouping="passage")
    bags, pairs = make_bags([1] * 200, reader.options), np.arange(200)
    random = np.random.default_rng(0)
    labels = sparse.csr_array(random.random((200, 3)) < 0.3, dtype=np.float32)
    data = TrainingData(pairs, pairs + 200, labels, pairs, pairs, np.ones(200), 0 * labels)

    def scripted(_, encoded, rows):
        noise = torch.tensor(random.normal(size=(len(rows), 3)), dtype=torch.float32)
        truth = torch.tensor(labels[encoded.column("pair", rows)].toarray())
        return RowLogits(*[noise] * 4)._replace(**{telling: truth + 0.2 * noise.flip(0)})

    monkeypatch.setattr(passage_task, "row_logits", scripted)
    assert passage_task.PassageTask(reader, bags, data, None).validate() > 0.5
    assert reader.salience_share == pytest.approx(share)
