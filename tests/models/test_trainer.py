import numpy as np
import pytest
import torch

from factmill.models.options import Schedule
from factmill.models.tensors import weights_of
from factmill.models.trainer import Trainer


class Task:
    """Fits noise, reports the given validation scores, and dies where one is None."""

    def __init__(self, scores):
        torch.manual_seed(0)
        table = torch.nn.Embedding(9, 3, sparse=True)
        self.network = torch.nn.Sequential(table, torch.nn.Dropout(), torch.nn.Linear(3, 1))
        self.scores, self.weights = iter(scores), []

    def draw(self, random):
        return list(random.integers(9, size=(10, 5)))

    def loss(self, examples):
        return (self.network(torch.from_numpy(examples)) - 1).square().mean()

    def validate(self):
        self.weights.append(weights_of(self.network))
        if (score := next(self.scores)) is None:
            raise KeyboardInterrupt
        return score


def test_training_stops_after_patience_and_keeps_the_best_epoch():
    task = Task([0.1, 0.3, 0.2, 0.4, 0.3, 0.3, 0.9])
    history = Trainer(0, {}, "").train("it", task, Schedule(epochs=7, patience=2))
    assert [epoch.epoch for epoch in history] == [1, 2, 3, 4, 5, 6]
    np.testing.assert_equal(weights_of(task.network), task.weights[3])


def test_training_runs_to_the_end_when_nothing_can_be_measured():
    task = Task([np.nan] * 4)
    assert len(Trainer(0, {}, "").train("it", task, Schedule(epochs=4, patience=1))) == 4
    np.testing.assert_equal(weights_of(task.network), task.weights[-1])


@pytest.mark.parametrize("optimizer", ["adam", "adadelta"])
def test_a_broken_run_goes_on_to_the_weights_of_an_unbroken_one(optimizer):
    schedule, store = Schedule(epochs=3, optimizer=optimizer), {}
    unbroken, resumed, other = Task([0.1, 0.2, 0.3]), Task([0.3]), Task([0.1, 0.2, 0.3])
    Trainer(0, {}, "data").train("it", unbroken, schedule)
    with pytest.raises(KeyboardInterrupt):
        Trainer(0, store, "data").train("it", Task([0.1, 0.2, None]), schedule)

    Trainer(0, store, "other data").train("it", other, schedule)
    Trainer(0, store, "data").train("it", resumed, schedule)
    assert (len(other.weights), len(resumed.weights)) == (3, 1)
    np.testing.assert_equal(weights_of(resumed.network), weights_of(unbroken.network))


def test_an_averaged_epoch_is_its_steps_mean_and_training_goes_on_from_its_end():
    plain = Task([0.1, 0.2])
    steps, loss = [], plain.loss
    plain.loss = lambda examples: steps.append(weights_of(plain.network)) or loss(examples)
    Trainer(0, {}, "").train("it", plain, Schedule(epochs=2))
    averaged = Task([0.1, 0.2])
    Trainer(0, {}, "").train("it", averaged, Schedule(epochs=2, average=True))
    expected = np.mean([it["2.weight"] for it in [*steps[11:], plain.weights[-1]]], axis=0)
    np.testing.assert_allclose(weights_of(averaged.network)["2.weight"], expected, atol=1e-6)
