"""Cross-fitting: a network for each fold, trained on the other folds and validated on its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Self

import joblib
import pandas as pd
import torch
from scipy import sparse
from torch import nn

from factmill.core.artifact import Artifact, CheckpointStore
from factmill.core.parallel import parallel_map
from factmill.core.section import Section
from factmill.core.shards import Shards
from factmill.models.config import PriorConfig, ReaderConfig
from factmill.models.options import Schedule
from factmill.models.prior import Prior
from factmill.models.reader.network import Reader
from factmill.models.tensors import DEVICE, load_weights, weights_of
from factmill.models.trainer import Epoch, Trainer, TrainingTask
from factmill.models.training_data import TrainingData
from factmill.tables import FOLDS, HISTORY, NO_FOLD

MakeTask = Callable[[TrainingData], TrainingTask]
"""Makes a new network, ready to learn from one fold model's data."""


@dataclass(frozen=True)
class CrossFitter:
    """Trains one kind of network for every fold."""

    pairs: pd.DataFrame
    labels: sparse.csr_array
    closed: sparse.csr_array
    folds: list[int]
    validation_pairs: int
    seed: int
    checkpoints: CheckpointStore

    def fit(
        self,
        name: str,
        config: Section,
        make_task: MakeTask,
        schedule: Schedule,
        inputs: Sequence[object],
    ) -> tuple[Artifact, pd.DataFrame]:
        """The networks with their `config`, and their HISTORY. They learn from `inputs` too."""
        pairs = pd.util.hash_pandas_object(self.pairs).to_numpy()
        settings = (config.model_dump_json(), schedule.model_dump_json(), self.validation_pairs)
        fingerprint = joblib.hash((settings, self.seed, pairs, self.labels, self.closed, inputs))
        trainer = Trainer(self.seed, self.checkpoints, str(fingerprint))
        # The first optimizer loads much of torch, which each forked worker would do again.
        torch.optim.SGD([torch.zeros(1)])
        train = partial(self._train, name, make_task, schedule, trainer)
        trained = parallel_map(train, self.folds)
        weights = weights_of(nn.ModuleList(network for network, _ in trained))
        description = {"config": config.model_dump(mode="json"), "count": len(trained)}
        history = [epoch for _, epochs in trained for epoch in epochs]
        return Artifact(description, weights), pd.DataFrame(history, columns=HISTORY.names)

    def _train(
        self, name: str, make_task: MakeTask, schedule: Schedule, trainer: Trainer, fold: int
    ) -> tuple[nn.Module, list[Epoch]]:
        torch.manual_seed(self.seed * FOLDS + fold + 1)
        task = make_task(
            TrainingData.of(self.pairs, self.labels, self.closed, fold, self.validation_pairs)
        )
        title = name if fold == NO_FOLD else f"{name} {fold + 1}"
        return task.network, trainer.train(title, task, schedule)


def arrays_of(shards: Shards) -> list[object]:
    """The content of `shards`, wherever they lie, for a fingerprint."""
    return [dict(shard) for shard in shards]


@dataclass(frozen=True)
class FoldModel:
    """The reader and the prior that were trained without one fold."""

    reader: Reader
    prior: Prior | None


@dataclass(frozen=True)
class FoldModels:
    """A model for each fold, or a single one. A reader of whole passages serves every fold."""

    models: Sequence[FoldModel]

    @classmethod
    def of(cls, readers: Artifact, priors: Artifact) -> Self:
        """The networks that `CrossFitter` trained."""
        reading = [
            Reader(ReaderConfig.model_validate(readers.description["config"]))
            for _ in range(readers.description["count"])
        ]
        guessing = [
            Prior(PriorConfig.model_validate(priors.description["config"]))
            for _ in range(priors.description.get("count", 0))
        ]
        for networks, trained in ((reading, readers), (guessing, priors)):
            load_weights(nn.ModuleList(networks).to(DEVICE).eval(), trained.arrays)
        if not guessing:
            return cls([FoldModel(reader, None) for reader in reading])
        return cls(list(map(FoldModel, cycle(reading), guessing)))

    def blind_to(self, fold: int) -> Sequence[FoldModel]:
        """The models that score a fold's pairs: those that did not learn their labels."""
        return self.models if fold == NO_FOLD or len(self.models) == 1 else [self.models[fold]]
