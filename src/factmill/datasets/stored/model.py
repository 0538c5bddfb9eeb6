"""A trained model on disk: one folder that holds all that it needs, and no code."""

from pathlib import Path
from typing import Any

from factmill.core.errors import FactmillError
from factmill.datasets.files import StoredDataset, reading, replacing
from factmill.datasets.inputs.source import SourceDataset
from factmill.datasets.stored.artifact import ArtifactDataset
from factmill.datasets.stored.sections import SectionDataset
from factmill.datasets.stored.table import TableDataset
from factmill.decoding.options import DecodingOptions
from factmill.migration.model import upgrade_extractor
from factmill.migration.tables import upgrade_table
from factmill.models.saved import SavedModel

MODEL_FOLDER = Path("06_models", "model")

_SECTIONS = {
    "encoding": "Encoding",
    "graph_vocabulary": "GraphVocabulary",
    "alignment": "AlignmentOptions",
    "pairing": "Pairing",
    "stated_calibration": "StatedCalibration",
}
_ARTIFACTS = ("readers", "priors", "combiner", "tagger", "typer")
_TABLES = {
    "triples": "TRIPLES",
    "known_triples": "TRIPLES",
    "reviews": "REVIEWS",
    "entities": "ENTITIES",
    "relation_names": "RELATION_NAMES",
    "ordinary_words": "ORDINARY_WORDS",
    "skipped_names": "SKIPPED_NAMES",
    "entity_types": "ENTITY_TYPES",
    "entity_profiles": "ENTITY_PROFILES",
    "typing_counts": "COUNTS",
    "units": "UNITS",
    "rules": "RULES",
    "affinity": "AFFINITY",
}


class ModelDataset(StoredDataset[SavedModel, SavedModel]):
    """The networks as artifacts, the settings as JSON and a Parquet file for each table."""

    def load(self) -> SavedModel:
        """The model, unless it is damaged or from a later factmill."""
        datasets, parts = _contents(self.filepath), {}
        with reading(self.filepath):
            if not datasets["encoding"].exists() and (self.filepath / "extractor").exists():
                parts = upgrade_extractor(ArtifactDataset(f"{self.filepath}/extractor").load())
                names = self.filepath / "relation_names.parquet"
                parts["relation_names"] = upgrade_table("relation_names", names)
            parts |= {name: it.load() for name, it in datasets.items() if name not in parts}
            return SavedModel(**parts)

    def save(self, data: SavedModel) -> None:
        """Replace the model."""
        with replacing(self.filepath) as draft:
            for name, dataset in _contents(draft).items():
                dataset.save(getattr(data, name))

    def decoding(self) -> DecodingOptions | None:
        """The settings that the decoding stage has left beside the model, if it has."""
        stored = SectionDataset(f"{self.filepath}/decoding.json", "DecodingOptions")
        return stored.load() if stored.exists() else None


class EarlierModelDataset(SourceDataset[SavedModel]):
    """The model in another run's work folder."""

    def __init__(self, filepath: str | None, metadata: dict[str, Any] | None = None) -> None:
        super().__init__(filepath and str(filepath / MODEL_FOLDER), metadata=metadata)

    def load(self) -> SavedModel:
        """The model."""
        if self.filepath is None or not Path(self.filepath).is_dir():
            raise FactmillError(
                f"There is no model at {self.filepath}. Name the work folder of a finished run."
            )
        return ModelDataset(self.filepath).load()


def _contents(folder: Path) -> dict[str, StoredDataset[Any, Any]]:
    return {
        **{name: SectionDataset(f"{folder / name}.json", it) for name, it in _SECTIONS.items()},
        **{name: ArtifactDataset(str(folder / name)) for name in _ARTIFACTS},
        **{name: TableDataset(f"{folder / name}.parquet", it) for name, it in _TABLES.items()},
    }
