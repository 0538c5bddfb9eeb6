"""The one training loop, for the reader, the prior and the combiner alike."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from factmill.core.artifact import Artifact, CheckpointStore
from factmill.core.parallel import progress_line
from factmill.core.segments import Ints
from factmill.models.options import Schedule
from factmill.models.tensors import DEVICE, load_weights, mixed_precision, weights_of

FEWEST_STEPS = 40
WARM_UP = 0.05


class TrainingTask(Protocol):
    """A network with what it learns from."""

    @property
    def network(self) -> nn.Module:
        """What is trained."""

    def draw(self, random: np.random.Generator) -> list[Ints]:
        """The batches of examples of a new epoch, in the order in which they are learnt."""

    def loss(self, examples: Ints) -> Tensor:
        """The loss on some of the examples drawn last."""

    def validate(self) -> float:
        """The average precision on examples that are not learnt from; NaN if they hold no fact."""


def in_batches(examples: Ints, size: int) -> list[Ints]:
    """Batches of at most `size`; smaller, where an epoch would otherwise be very short."""
    steps = max(-(-len(examples) // size), FEWEST_STEPS)
    return np.array_split(examples, min(steps, len(examples)))


class Epoch(NamedTuple):
    """A row of the `history` table."""

    model: str
    epoch: int
    loss: float
    validation_ap: float
    seconds: float


@dataclass(frozen=True)
class Trainer:
    """Trains networks so that a broken run goes on from its last epoch to the same weights."""

    seed: int
    checkpoints: CheckpointStore
    fingerprint: str
    """Of the data and the settings; progress made on others is never taken up."""

    def train(self, name: str, task: TrainingTask, schedule: Schedule) -> list[Epoch]:
        """Leave the task's network with the weights of its best epoch."""
        progress = _Progress(task.network.to(DEVICE), schedule)
        key = f"{self.fingerprint}-{name.replace(' ', '-')}"
        if saved := self.checkpoints.get(key):
            progress.restore(saved)
        while not progress.finished():
            started, number = time.perf_counter(), len(progress.history)
            random = np.random.default_rng([self.seed, number, *name.encode()])
            loss = _run_epoch(f"{name}, epoch {number + 1}", task, progress, random)
            task.network.eval()
            with progress.averaged():
                score = task.validate()
                progress.record(Epoch(name, number + 1, loss, score, time.perf_counter() - started))
            self.checkpoints[key] = progress.save()
        progress.load(progress.best)
        task.network.eval()
        return progress.history


def _run_epoch(
    title: str, task: TrainingTask, progress: "_Progress", random: np.random.Generator
) -> float:
    """One pass over newly drawn examples; returns the mean loss."""
    torch.manual_seed(random.integers(2**63))
    batches = task.draw(random)
    task.network.train()
    total = torch.zeros((), device=DEVICE)
    for step, batch in enumerate(
        tqdm(batches, title, leave=False, disable=None, position=progress_line.get())
    ):
        with mixed_precision():
            loss = task.loss(batch)
        loss.backward()
        progress.step((step + 0.5) / len(batches))
        total += loss.detach()
    return float(total) / len(batches)


class _Progress:
    """All that changes while a network trains."""

    def __init__(self, network: nn.Module, schedule: Schedule) -> None:
        self.network, self.schedule = network, schedule
        self.optimizers = _optimizers(network, schedule)
        self.groups = [(group, group["lr"]) for o in self.optimizers for group in o.param_groups]
        self.history: list[Epoch] = []
        self.best: dict[str, Any] = {}
        self.weights = _weights_in(self.optimizers[0].param_groups)
        self.means = [it.detach().clone() for it in self.weights if schedule.average]
        self.steps = 0
        self.frozen = {
            name: it.cpu().numpy()
            for name, it in network.named_parameters()
            if not it.requires_grad
        }

    def step(self, part_of_epoch: float) -> None:
        done = (len(self.history) + part_of_epoch) / self.schedule.epochs
        for group, rate in self.groups:
            group["lr"] = rate * (min(done / WARM_UP, 1 - done) if self.schedule.anneal else 1)
        if largest := self.schedule.largest_gradient:
            nn.utils.clip_grad_norm_(self.weights, largest, foreach=True)
        with torch.sparse.check_sparse_tensor_invariants(enable=False):
            for optimizer in self.optimizers:
                optimizer.step()
                optimizer.zero_grad()
        self.steps += 1
        for mean, weight in zip(self.means, self.weights, strict=False):
            mean.lerp_(weight.detach(), 1 / self.steps)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Give the network the epoch's mean weights for a while, if the schedule keeps them."""
        self._swap()
        yield
        self._swap()
        self.steps = 0

    def _swap(self) -> None:
        for mean, weight in zip(self.means, self.weights, strict=False):
            mean.data, weight.data = weight.data, mean.data

    def record(self, epoch: Epoch) -> None:
        self.history.append(epoch)
        if self._epochs_without_gain() == 0:
            self.best = self._changing()

    def finished(self) -> bool:
        tired = self._epochs_without_gain() >= self.schedule.patience
        return tired or len(self.history) >= self.schedule.epochs

    def _epochs_without_gain(self) -> int:
        """Ties go to the later epoch, so training runs to the end when nothing can be measured."""
        latest_first = [epoch.validation_ap for epoch in reversed(self.history)]
        return int(np.argmax(np.nan_to_num(latest_first))) if latest_first else 0

    def _changing(self) -> dict[str, Any]:
        """A copy of the weights less the frozen ones, which are most of a transformer's."""
        return weights_of(self.network, without=self.frozen)

    def load(self, changing: dict[str, Any]) -> None:
        load_weights(self.network, changing | self.frozen)

    def save(self) -> Artifact:
        arrays = {f"now/{name}": array for name, array in self._changing().items()}
        arrays |= {f"best/{name}": array for name, array in self.best.items()}
        for number, optimizer in enumerate(self.optimizers):
            for place, state in optimizer.state_dict()["state"].items():
                arrays |= {
                    f"{number}/{place}/{k}": v.cpu().numpy().copy() for k, v in state.items()
                }
        return Artifact({"history": self.history}, arrays)

    def restore(self, saved: Artifact) -> None:
        self.history = [Epoch(*epoch) for epoch in saved.description["history"]]
        self.best = saved.under("best/")
        self.load(saved.under("now/"))
        for number, optimizer in enumerate(self.optimizers):
            for place, weight in enumerate(_weights_in(optimizer.param_groups)):
                state = saved.under(f"{number}/{place}/")
                optimizer.state[weight] = {
                    name: torch.tensor(array, device=DEVICE) for name, array in state.items()
                }


def _weights_in(groups: Sequence[dict[str, Any]]) -> list[Tensor]:
    return [weight for group in groups for weight in group["params"]]


def _optimizers(network: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """One optimizer for the dense weights, and one for tables with sparse gradients, if any."""
    tables, pretrained, others = (list[Tensor]() for _ in range(3))
    for name, weight in network.named_parameters():
        if not weight.requires_grad:
            continue
        if getattr(network.get_submodule(name.rpartition(".")[0]), "sparse", False):
            tables.append(weight)
        else:
            (pretrained if ".pretrained." in name else others).append(weight)
    groups: list[dict[str, Any]] = [
        {"params": others, "lr": schedule.learning_rate},
        {"params": pretrained, "lr": schedule.pretrained_rate},
    ]
    decay = schedule.weight_decay
    dense = (
        torch.optim.AdamW(groups, weight_decay=decay, fused=True)
        if schedule.optimizer == "adam"
        else torch.optim.Adadelta(groups, weight_decay=decay, foreach=True)
    )
    return [dense, torch.optim.Adagrad(tables, lr=schedule.word_rate)] if tables else [dense]
