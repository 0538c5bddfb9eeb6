"""Validated settings and vocabularies, as JSON files."""

from typing import Any

from factmill.candidates.options import AlignmentOptions
from factmill.candidates.pairing import Pairing
from factmill.core.section import Section
from factmill.datasets.files import JsonDataset, StoredDataset, reading
from factmill.decoding.options import DecodingOptions
from factmill.features.encoding import Encoding
from factmill.features.graph import GraphVocabulary
from factmill.models.stated import StatedCalibration

_KINDS: dict[str, type[Section]] = {
    kind.__name__: kind
    for kind in (
        AlignmentOptions,
        DecodingOptions,
        Encoding,
        GraphVocabulary,
        Pairing,
        StatedCalibration,
    )
}


class SectionDataset(StoredDataset[Section, Any]):
    """One object of the class that `schema` names."""

    def __init__(self, filepath: str, schema: str, metadata: dict[str, Any] | None = None) -> None:
        super().__init__(filepath, metadata)
        self._kind = _KINDS[schema]

    def load(self) -> Any:
        """The object."""
        with reading(self.filepath):
            return self._kind.model_validate(JsonDataset(str(self.filepath)).load())

    def save(self, data: Section) -> None:
        """Replace the file."""
        JsonDataset(str(self.filepath)).save(data.model_dump(mode="json"))
