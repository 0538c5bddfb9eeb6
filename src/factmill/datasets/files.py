"""Files and folders that a run writes. A reader finds the old one or the new one, never a part."""

import json
import logging
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NewType, TypeVar

from kedro.io import AbstractDataset, DatasetError
from kedro_datasets.json import JSONDataset

from factmill.core.errors import FactmillError

logger = logging.getLogger(__name__)

FORMAT = 2
"""The version of the layout of everything in a work folder."""

DRAFTS = ".factmill-*.draft"
"""The names of files and folders that a run is still writing, or has just replaced."""

# Kedro-Viz chooses how to draw a preview by the name of its type.
JSONPreview = NewType("JSONPreview", str)
TablePreview = NewType("TablePreview", dict[str, Any])

Saved = TypeVar("Saved")
Loaded = TypeVar("Loaded")


def draft_of(path: Path) -> Path:
    """An unused name beside `path`, which the end of a run clears."""
    return path.with_name(DRAFTS.replace("*", uuid.uuid4().hex))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write a file or folder to, which takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, old = draft_of(path), draft_of(path)
    try:
        yield draft
        if path.is_dir():  # only a file can be replaced in one step
            path.rename(old)
        draft.replace(path)
    finally:
        remove(draft)
        remove(old)


def remove(path: Path) -> None:
    """Delete a file or folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def set_aside(path: Path, like: Path | None = None) -> Path:
    """Rename what may be a user's work, from `facts.csv` to `facts.edited.csv`, and say so."""
    like = like or path
    marks = ("edited" if number == 1 else f"edited-{number}" for number in count(1))
    names = (like.with_name(f"{like.stem}.{mark}{like.suffix}") for mark in marks)
    aside = next(name for name in names if not os.path.lexists(name))
    shutil.move(path, aside)
    logger.warning("%s may hold your changes, so it is kept as %s", path, aside)
    return aside


def check_format(path: Path, version: int) -> None:
    """Refuse what a later factmill wrote."""
    if version > FORMAT:
        raise FactmillError(
            f"{path} has format {version}, which is newer than this factmill's {FORMAT}. "
            "Upgrade factmill to read it."
        )


@contextmanager
def reading(path: Path, *signs_of_damage: type[Exception]) -> Iterator[None]:
    """Turn a failure to read what an earlier run wrote into a short error."""
    if not path.exists():
        raise FactmillError(f"{path} is missing. Run the job that makes it.")
    signs_of_damage += (OSError, ValueError, KeyError, TypeError)
    try:
        yield
    except signs_of_damage as error:
        raise FactmillError(
            f"{path} is damaged ({error}). Restore it, or delete it and run the job that made it."
        ) from error


class StoredDataset(AbstractDataset[Saved, Loaded]):
    """Something that a run keeps in a file or folder of its work folder.

    A run points `filepath` at a draft while a node saves, so `save` must read it anew each time.
    """

    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self.filepath = Path(filepath)
        self.metadata = metadata

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.filepath)}

    def _exists(self) -> bool:
        return self.filepath.exists()


class BytesDataset(StoredDataset[bytes, bytes]):
    """One file of any kind."""

    def load(self) -> bytes:
        """The file's content."""
        return self.filepath.read_bytes()

    def save(self, data: bytes) -> None:
        """Replace the file."""
        with replacing(self.filepath) as draft:
            draft.write_bytes(data)


class TextDataset(StoredDataset[str, str]):
    """One UTF-8 file."""

    def load(self) -> str:
        """The file's text."""
        return self.filepath.read_bytes().decode()

    def save(self, data: str) -> None:
        """Replace the file."""
        with replacing(self.filepath) as draft:
            draft.write_bytes(data.encode())


class JsonDataset(StoredDataset[Any, Any]):
    """Kedro's JSON file, saved atomically."""

    def load(self) -> Any:
        """The file's value."""
        with reading(self.filepath, DatasetError):
            return JSONDataset(filepath=self.filepath.as_posix()).load()

    def save(self, data: Any) -> None:
        """Replace the file."""
        with replacing(self.filepath) as draft:
            JSONDataset(filepath=draft.as_posix()).save(data)

    def preview(self) -> JSONPreview:
        """The value, for Kedro-Viz."""
        return JSONPreview(json.dumps(self.load()))


class FolderDataset(StoredDataset[Mapping[str, bytes], dict[str, bytes]]):
    """A folder of files, by their paths inside it."""

    def load(self) -> dict[str, bytes]:
        """Every file's content."""
        files = sorted(path for path in self.filepath.rglob("*") if path.is_file())
        return {path.relative_to(self.filepath).as_posix(): path.read_bytes() for path in files}

    def save(self, data: Mapping[str, bytes]) -> None:
        """Replace the whole folder."""
        with replacing(self.filepath) as draft:
            draft.mkdir()
            for name, content in data.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
