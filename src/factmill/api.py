"""Finding facts from Python, with the model of a finished run."""

from os import PathLike, fspath
from pathlib import Path
from typing import Self

import pandas as pd

from factmill.datasets.inputs.texts import Texts, documents_of
from factmill.datasets.stored.model import MODEL_FOLDER, EarlierModelDataset, ModelDataset
from factmill.decoding.options import DecodingOptions
from factmill.models.saved import SavedModel
from factmill.pipelines import predict
from factmill.pipelines.memory import compute
from factmill.runs.folder import WorkFolder
from factmill.tables import FACT
from factmill.tables.partitioned import PartitionedTable


class Model:
    """The nodes of the `predict` pipeline, on texts in memory."""

    def __init__(self, model: SavedModel, decoding: DecodingOptions) -> None:
        self._pipeline, self._decoding = predict.create_pipeline(), decoding
        given = vars(model) | {"params:alignment": model.alignment}
        self._ready = compute(self._pipeline, given, "linker", "fold_models")

    @classmethod
    def load(cls, workdir: str | PathLike[str]) -> Self:
        """The model in a work folder."""
        model = EarlierModelDataset(fspath(workdir)).load()
        decoding = ModelDataset(str(Path(workdir, MODEL_FOLDER))).decoding()
        remembered = WorkFolder(Path(workdir)).parameters().get("decoding", {})
        return cls(model, decoding or DecodingOptions.model_validate(remembered))

    def predict(self, texts: Texts, threshold: float | None = None) -> pd.DataFrame:
        """The facts in `texts` that the KB lacks, best first; by default at the run's threshold.

        The columns are those of facts.parquet, then each fact's best `sentence`, and as
        `document` the place in `texts` that it is from.
        """
        options = self._decoding
        if threshold is not None:
            options = DecodingOptions.model_validate(dict(options, threshold=threshold))
        given = {"documents": PartitionedTable.of(documents_of(texts)), "params:decoding": options}
        made = compute(self._pipeline, self._ready | given, "facts", "evidence")
        facts: pd.DataFrame = made["facts"]
        best = made["evidence"].query("rank == 1")[[*FACT, "sentence", "document"]]
        return facts.merge(best.astype({"document": int}), on=FACT)
