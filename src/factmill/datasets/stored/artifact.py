"""Trained things on disk: a folder with arrays as safetensors and their description as JSON."""

import json
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from factmill.core.artifact import Artifact, CheckpointStore
from factmill.core.errors import FactmillError
from factmill.datasets.files import (
    FORMAT,
    StoredDataset,
    check_format,
    reading,
    replacing,
    set_aside,
)

_ARRAYS = "arrays.safetensors"
_DESCRIPTION = "description.json"


class ArtifactDataset(StoredDataset[Artifact, Artifact]):
    """One artifact."""

    def load(self) -> Artifact:
        """The artifact, unless it is damaged or from a later factmill."""
        return _read(self.filepath)

    def save(self, data: Artifact) -> None:
        """Replace the artifact."""
        _write(self.filepath, data)


class CheckpointDataset(StoredDataset[None, CheckpointStore]):
    """A folder in which a node keeps its progress while it runs.

    Workers fill it, so no record lists its files: an artifact's checksum shows that it is unedited.
    """

    def load(self) -> CheckpointStore:
        """The store, which may be empty."""
        return _FolderStore(self.filepath)

    def save(self, data: None) -> None:
        """A store is filled through what `load` returns."""
        raise NotImplementedError

    def clear(self) -> None:
        """Delete the artifacts that were put in the store, and leave whatever else lies there."""
        for folder in filter(_is_as_stored, list(self.filepath.glob("*"))):
            for name in (_ARRAYS, _DESCRIPTION):
                (folder / name).unlink()
            with suppress(OSError):
                folder.rmdir()
        with suppress(OSError):
            self.filepath.rmdir()


@dataclass(frozen=True)
class _FolderStore:
    folder: Path

    def get(self, key: str) -> Artifact | None:
        path = self._path(key)
        try:
            return _read(path) if (path / _DESCRIPTION).exists() else None
        except FactmillError:  # it is made again
            set_aside(path)
            return None

    def __setitem__(self, key: str, artifact: Artifact) -> None:
        path = self._path(key)
        if {file.name for file in path.glob("*")} - {_ARRAYS, _DESCRIPTION}:
            set_aside(path)
        _write(path, artifact, name=path.name)

    def _path(self, key: str) -> Path:
        return self.folder / quote(key, safe="")


def _is_as_stored(folder: Path) -> bool:
    """Whether `folder` is a sound artifact, and not a copy that a user keeps under another name."""
    try:
        _read(folder)
    except FactmillError:
        return False
    return json.loads((folder / _DESCRIPTION).read_bytes()).get("name") in {None, folder.name}


def _write(folder: Path, artifact: Artifact, **more: str) -> None:
    arrays = safetensors.numpy.save(
        {name: np.asarray(array, order="C") for name, array in artifact.arrays.items()}
    )
    checksum = _checksum(arrays, artifact.description)
    header = {"format": FORMAT, "checksum": checksum, "description": artifact.description, **more}
    with replacing(folder) as draft:
        draft.mkdir()
        (draft / _ARRAYS).write_bytes(arrays)
        (draft / _DESCRIPTION).write_text(json.dumps(header), encoding="utf-8")


def _read(folder: Path) -> Artifact:
    with reading(folder, SafetensorError):
        header = json.loads((folder / _DESCRIPTION).read_bytes())
        check_format(folder, header["format"])
        arrays = (folder / _ARRAYS).read_bytes()
        if _checksum(arrays, header["description"]) != header["checksum"]:
            raise ValueError("its content does not match its checksum")
        return Artifact(header["description"], dict(sorted(safetensors.numpy.load(arrays).items())))


def _checksum(arrays: bytes, description: object) -> int:
    return zlib.crc32(arrays, zlib.crc32(json.dumps(description).encode()))
