"""The user's documents: a file, a folder or an archive, read as a stream and never unpacked."""

import logging
import posixpath
import tarfile
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, cast

import pandas as pd

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.documents import FORMATS, Document
from factmill.datasets.inputs.locations import list_files, locate
from factmill.datasets.inputs.options import IngestionOptions
from factmill.datasets.inputs.source import MEGABYTE, File, SourceDataset, UnreadableError

logger = logging.getLogger(__name__)

PARTITION_CHARACTERS = 8 * MEGABYTE
_LEAST_CHARACTERS = 400
"""A shorter document takes about as long to link as one of this length."""

Members = Iterator[tuple[str, File]]
"""Files, each with its path inside the folder or archive."""


@dataclass(frozen=True)
class Corpus:
    """The partitions of DOCUMENTS, read from the user's files one at a time.

    A file that is skipped has a row without text, by which it can be counted and named.
    """

    filepath: str
    options: IngestionOptions

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return numbered(self._partitions())

    def _partitions(self) -> Iterator[pd.DataFrame]:
        partition: list[Document] = []
        size, any_text = 0, False
        for name, text, columns in self.documents():
            cost = max(len(text), _LEAST_CHARACTERS)
            if size + cost > PARTITION_CHARACTERS and size:
                yield pd.DataFrame(partition, columns=list(Document._fields))
                partition, size = [], 0
            # Names are composed in the same way, so that an accent matches however it was typed.
            composed = "" if text.isspace() else unicodedata.normalize("NFC", text)
            partition.append(Document(_printable(name), composed, columns))
            size += cost
            any_text = any_text or bool(composed)
        if not any_text:
            raise FactmillError(
                f"{self.filepath}: holds no text. Documents are {' '.join(filter(None, FORMATS))} "
                "files, alone or in a folder, zip or tar archive. A scanned PDF has no text."
            )
        yield pd.DataFrame(partition, columns=list(Document._fields))

    def documents(self) -> Iterator[Document]:
        """Each document as its file has it."""
        if locate(self.filepath)[1]["type"] == "directory":
            for path, file in self._folder():
                if file.suffix in _ARCHIVES:
                    yield from _read_all(_ARCHIVES[file.suffix](file), f"{path}/")
                else:
                    yield from _read_all([(path, file)])
        elif (file := File.at(self.filepath, self.options)).suffix in _ARCHIVES:
            yield from _read_all(_ARCHIVES[file.suffix](file))
        else:
            yield from _read(file, posixpath.basename(self.filepath.partition("?")[0]))

    def _folder(self) -> Members:
        filesystem, folder = locate(self.filepath)
        root = folder["name"].rstrip("/")
        for name, info in list_files(filesystem, root).items():
            path = name[len(root) :].lstrip("/")
            shown = f"{self.filepath.rstrip('/')}/{path}"
            if not _is_hidden(path):
                yield path, File.on(filesystem, info, shown, self.options)


class CorpusDataset(SourceDataset[Corpus]):
    """The documents at a path or fsspec URL."""

    def load(self) -> Corpus:
        """The corpus, of which nothing is read until it is iterated."""
        if self.filepath is None:
            raise FactmillError("No documents are given. Name them with the parameter `corpus`.")
        locate(self.filepath)
        return Corpus(self.filepath, self.options)


def numbered(partitions: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """The partitions of some documents, with each document's `number`."""
    done = 0
    for documents in partitions:
        yield documents.assign(number=range(done, done := done + len(documents)))


def _read(file: File, path: str) -> Iterable[Document]:
    if file.suffix not in FORMATS:
        raise UnreadableError(
            f"{file.name}: is not one of the document formats, {' '.join(filter(None, FORMATS))}."
        )
    return FORMATS[file.suffix](file, path)


def _read_all(members: Iterable[tuple[str, File]], prefix: str = "") -> Iterator[Document]:
    for path, file in members:
        try:
            yield from _read(file, prefix + path)
        except UnreadableError as error:
            logger.debug("Skipped %s", error)
            yield Document(prefix + path, "")


def _zip_members(file: File) -> Members:
    with file.open() as stream, _open_zip(file, stream) as archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        file.allowance.spend(sum(entry.file_size for entry in entries))
        for entry in entries:
            if not entry.filename.endswith("/") and not _is_hidden(entry.filename):
                opener = partial(_open_entry, file, archive, entry)
                yield (
                    entry.filename,
                    replace(file, name=f"{file.name}/{entry.filename}", opener=opener),
                )


def _open_zip(file: File, stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except (NotImplementedError, ValueError) as error:
        raise FactmillError(f"{file.name}: cannot be read: {error}.") from None


def _open_entry(file: File, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(entry)
    except (RuntimeError, ValueError) as error:
        raise FactmillError(f"{file.name}: cannot be read: {error}.") from None


def _tar_members(file: File) -> Members:
    with file.open() as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            path = entry.name.removeprefix("./")
            if entry.issparse():
                file.allowance.spend(entry.size)
            if entry.isfile() and not _is_hidden(path):
                opener = partial(cast, "IO[bytes]", archive.extractfile(entry))
                yield path, replace(file, name=f"{file.name}/{path}", opener=opener)


def _is_hidden(path: str) -> bool:
    """Whether a file is the operating system's or a tool's, as `.DS_Store` and `.git/HEAD` are."""
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.split("/"))


def _printable(name: str) -> str:
    """A file's name without the bytes that are not text, which no table can hold."""
    return name.encode(errors="replace").decode()


_ARCHIVES = {".zip": _zip_members, ".tar": _tar_members}
