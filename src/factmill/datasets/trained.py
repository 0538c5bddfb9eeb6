"""A trained model on disk: one folder that holds all that it needs, and no code."""

from pathlib import Path
from typing import Any

from factmill.datasets.bundle import BundleDataset
from factmill.datasets.files import JsonDataset, StoredDataset, reading, replacing
from factmill.datasets.source import SourceDataset
from factmill.datasets.table import TableDataset
from factmill.decoding.options import DecodingOptions
from factmill.errors import FactmillError
from factmill.model.trained import TABLES, Trained
from factmill.text.options import AlignmentOptions

MODEL_FOLDER = Path("06_models", "model")


class TrainedDataset(StoredDataset[Trained, Trained]):
    """The extractor's bundle, the settings as JSON and a Parquet file for each table."""

    def load(self) -> Trained:
        """The model, unless it is damaged or from a later factmill."""
        extractor, alignment, decoding, tables = _contents(self.filepath)
        with reading(self.filepath):
            return Trained(
                extractor.load(),
                AlignmentOptions.model_validate(alignment.load()),
                DecodingOptions.model_validate(decoding.load()) if decoding.exists() else None,
                {name: table.load() for name, table in tables.items()},
            )

    def save(self, data: Trained) -> None:
        """Replace the model."""
        with replacing(self.filepath) as draft:
            extractor, alignment, decoding, tables = _contents(draft)
            extractor.save(data.extractor)
            alignment.save(data.alignment.model_dump(mode="json"))
            if data.decoding:
                decoding.save(data.decoding.model_dump(mode="json"))
            for name, table in tables.items():
                table.save(data.tables[name])


class EarlierModelDataset(SourceDataset[Trained]):
    """The model in another run's work folder."""

    def __init__(self, filepath: str | None, metadata: dict[str, Any] | None = None) -> None:
        super().__init__(filepath and str(filepath / MODEL_FOLDER), metadata=metadata)

    def load(self) -> Trained:
        """The model."""
        if self.filepath is None or not Path(self.filepath).is_dir():
            raise FactmillError(
                f"There is no model at {self.filepath}. Name the work folder of a finished run."
            )
        return TrainedDataset(self.filepath).load()


def _contents(
    folder: Path,
) -> tuple[BundleDataset, JsonDataset, JsonDataset, dict[str, TableDataset]]:
    tables = {name: TableDataset(f"{folder / name}.parquet", it) for name, it in TABLES.items()}
    alignment, decoding = (JsonDataset(f"{folder / it}.json") for it in ("alignment", "decoding"))
    return BundleDataset(f"{folder}/extractor"), alignment, decoding, tables
