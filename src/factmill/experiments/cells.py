"""Training and decoding each cell once, whatever the number of runs and studies that ask for it."""

import hashlib
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import joblib
import numpy as np
import pandas as pd

from factmill.core.artifact import Artifact, CheckpointStore
from factmill.decoding.decode import decode
from factmill.decoding.options import DecodingOptions
from factmill.experiments.data import StudyData
from factmill.metrics.evaluation import of_split
from factmill.models.options import TrainingOptions
from factmill.pipelines import training as training_stage
from factmill.pipelines.memory import compute
from factmill.tables import FACT, REVIEWS, empty
from factmill.tables.partitioned import PartitionedTable


@dataclass(frozen=True)
class Cells:
    """The cells of one data set. A finished one is kept under a fingerprint of all that made it."""

    inputs: StudyData
    fingerprint: str
    finished: CheckpointStore
    checkpoints: CheckpointStore

    @classmethod
    def of(cls, inputs: StudyData, finished: CheckpointStore, checkpoints: CheckpointStore) -> Self:
        """The cells that are trained on `inputs`."""
        digest = hashlib.sha256()
        for content in _contents(inputs):
            digest.update(content)
        return cls(inputs, digest.hexdigest(), finished, checkpoints)

    def scores(self, training: TrainingOptions, seed: int) -> pd.DataFrame:
        """A cell's scores for the validation and test pairs."""

        def train() -> pd.DataFrame:
            given = vars(self.inputs) | {
                "params:training": training,
                "params:reader": training.reader(),
                "params:seed": seed,
                "reader_checkpoints": self.checkpoints,
                "prior_checkpoints": self.checkpoints,
            }
            scores: pd.DataFrame = compute(training_stage.create_pipeline(), given, "scores")[
                "scores"
            ]
            return scores[[*FACT, "split", "probability", "text_probability"]]

        return self._once(train, training.model_dump_json(), seed)

    def decisions(
        self, training: TrainingOptions, seed: int, decoding: DecodingOptions
    ) -> pd.DataFrame:
        """What ILP makes of a cell's test scores. As in the paper, it sees rules but no KB fact."""

        def solve() -> pd.DataFrame:
            test, tables = of_split(self.scores(training, seed), "test"), self.inputs
            return decode(
                test[test["probability"] >= decoding.threshold].assign(
                    kb_probability=np.nan, stated=True
                ),
                tables.known_triples.iloc[:0],
                tables.rules,
                empty(REVIEWS),
                tables.entities,
                tables.relation_names,
                decoding,
            )

        return self._once(solve, training.model_dump_json(), seed, decoding.model_dump_json())

    def _once(self, make: Callable[[], pd.DataFrame], *settings: str | int) -> pd.DataFrame:
        key = str(joblib.hash((self.fingerprint, *settings)))
        kept = self.finished.get(key)
        if kept is None:
            parquet = np.frombuffer(make().to_parquet(index=False), np.uint8)
            kept = self.finished[key] = Artifact({"settings": list(settings)}, {"parquet": parquet})
        return pd.read_parquet(io.BytesIO(kept.arrays["parquet"].tobytes()))


def _contents(inputs: StudyData) -> Iterator[bytes]:
    for table in vars(inputs).values():
        if isinstance(table, Artifact):
            yield str(joblib.hash(table)).encode()
        else:
            for part in table if isinstance(table, PartitionedTable) else [table]:
                yield part.to_parquet(index=False)
