"""A user's file, wherever it lies and however it is compressed, and the datasets that read one."""

import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from posixpath import splitext
from typing import IO, Any, NoReturn, Self, TypeVar

import fsspec
from bs4.dammit import UnicodeDammit
from fsspec.compression import compr
from kedro.io import AbstractDataset, DatasetError

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.locations import Info, locate, open_file
from factmill.datasets.inputs.options import IngestionOptions

Content = TypeVar("Content")

MEGABYTE = 2**20
_BINARY_SHARE = 0.1
"""Content is not text if more than this share of it is NUL."""

_COMPRESSIONS = {".gz": "gzip", ".tgz": "gzip", ".bz2": "bz2", ".xz": "xz"}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


class UnreadableError(FactmillError):
    """A file is not of a kind that can be read, so a corpus of many files goes on without it."""


class SourceDataset(AbstractDataset[None, Content]):
    """The base of the datasets that read a user's file. They never write.

    `filepath` is a path or an fsspec URL, or None where the user gave no such file.
    """

    def __init__(
        self,
        filepath: str | None,
        options: IngestionOptions | Mapping[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self.filepath = None if filepath is None else str(filepath)
        self.options = IngestionOptions.model_validate(options or {})
        self.metadata = metadata

    def save(self, data: None) -> NoReturn:  # noqa: ARG002
        """Refuse: the file is the user's."""
        raise DatasetError(f"{self.filepath} is an input, and is never written to")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.filepath, "options": self.options.model_dump()}


@dataclass
class Allowance:
    """The bytes that a file may still unpack to, with all that it holds."""

    name: str
    left: int

    def spend(self, size: int) -> None:
        """Take `size` bytes, or refuse the file."""
        self.left -= size
        if self.left < 0:
            raise FactmillError(
                f"{self.name}: unpacks to more than ingestion.max_expansion times its size. "
                "Raise that setting if the file is sound."
            )


@dataclass(frozen=True)
class File:
    """A file or an archive's member, not yet opened. Messages call it `name`."""

    name: str
    opener: Callable[[], IO[bytes]]
    allowance: Allowance
    options: IngestionOptions

    @classmethod
    def at(cls, filepath: str, options: IngestionOptions | None = None) -> Self:
        """The file at a path or fsspec URL."""
        filesystem, info = locate(filepath)
        if info["type"] == "directory":
            raise FactmillError(f"{filepath}: is a folder, where a file is needed.")
        return cls.on(filesystem, info, filepath, options or IngestionOptions())

    @classmethod
    def on(
        cls,
        filesystem: fsspec.AbstractFileSystem,
        info: Info,
        name: str,
        options: IngestionOptions,
    ) -> Self:
        """The file that a file system describes with `info`."""
        allowance = Allowance(name, options.max_expansion * max(info["size"] or 0, MEGABYTE))
        return cls(name, partial(open_file, filesystem, info["name"]), allowance, options)

    @property
    def suffix(self) -> str:
        """The end of the name that tells the format: `.tsv` for `kb.TSV.gz`."""
        stem, suffix = self._split_name()
        if suffix == ".tgz":
            return ".tar"
        return splitext(stem)[1] if suffix in _COMPRESSIONS else suffix

    @property
    def short_name(self) -> str:
        """The name for a report, which must not show a folder, or the password in a URL."""
        return re.sub(r"\?[^,]*", "", self.name).rpartition("/")[2]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, decompressed as it is read."""
        try:
            with ExitStack() as stack:
                stream = stack.enter_context(self.opener())
                if compression := _COMPRESSIONS.get(self._split_name()[1]):
                    unpacked = stack.enter_context(compr[compression](stream, mode="rb"))
                    stream = io.BufferedReader(_Metered(unpacked, self.allowance), MEGABYTE)
                yield stream
        except _DAMAGE as error:
            raise FactmillError(f"{self.name}: cannot be read: {error}.") from None

    def read(self, size: int = -1) -> bytes:
        """The content, or its first `size` bytes."""
        with self.open() as stream:
            return stream.read(size)

    def decode(self, content: bytes, charset: str | None = None, first_line: int = 1) -> str:
        r"""The file's `content` as text, with `\n` for every kind of line end.

        It must be Unicode, or in the `charset` that it declares, or in the one that the user named.
        """
        stated = ["utf-8", charset or self.options.encoding or "utf-8"]
        read = UnicodeDammit(content, user_encodings=stated)
        text = (content and read.unicode_markup) or ""
        # Anything else would be the library's guess.
        allowed = {read.detector.sniffed_encoding, *map(read.find_codec, stated)}
        is_guess = read.original_encoding not in allowed or read.contains_replacement_characters
        if text.count("\0") > _BINARY_SHARE * len(text) or (is_guess and b"\0" in content):
            raise UnreadableError(f"{self.name}: is not text.")
        if text and is_guess:
            raise self._not_unicode(content, stated[-1], first_line)
        return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")

    def text(self) -> str:
        """The whole content as text."""
        return self.decode(self.read())

    def error(self, line: object, cause: str) -> FactmillError:
        """The error for a mistake on one line."""
        return FactmillError(f"{self.name}, line {line}: {cause}.")

    def unzipped(self, packed: bytes) -> io.BytesIO:
        """A workbook or Word file as a stream, once what it unpacks to has been paid for."""
        content = io.BytesIO(packed)
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(content) as archive:
            self.allowance.spend(sum(part.file_size for part in archive.filelist))
        content.seek(0)
        return content

    def _not_unicode(self, content: bytes, tried: str, first_line: int) -> FactmillError:
        sound = re.split("[\udc80-\udcff]", content.decode(errors="surrogateescape"), maxsplit=1)[0]
        if sound.isascii():
            nor = "" if tried == "utf-8" else f", nor {tried}"
            cause = (
                f"is not UTF-8{nor}. Save it as UTF-8, or name its encoding, as in "
                "ingestion.encoding=windows-1252 (Western Europe), cp1251 or gb18030"
            )
        else:
            cause = (
                "has a byte that is not UTF-8, as the text before it is. Mend that character. "
                "ingestion.encoding is for files that are wholly in another encoding"
            )
        return self.error(first_line + len(f"{sound}.".encode().splitlines()) - 1, cause)

    def _split_name(self) -> tuple[str, str]:
        name = self.name.lower()
        return splitext(name.partition("?")[0] if "://" in name else name)


class _Metered(io.RawIOBase):
    """A stream that pays for what is read from an allowance."""

    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(len(buffer))
        self._allowance.spend(len(content))
        buffer[: len(content)] = content
        return len(content)
