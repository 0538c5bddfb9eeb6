"""Where a user's files lie: at a local path, or at a URL that fsspec can open."""

import io
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

import fsspec
from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from factmill.core.errors import FactmillError

Info = Mapping[str, Any]
"""A file system's description of a file or folder."""

_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


def locate(location: str) -> tuple[AbstractFileSystem, Info]:
    """The file system of a path or URL, and its description of what lies there."""
    with _reaching(location):
        is_url = "://" in location
        filesystem, path = fsspec.url_to_fs(location) if is_url else (LocalFileSystem(), location)
        info = filesystem.info(path)
    is_page = location.partition("?")[0].lower().endswith(_PAGE_SUFFIXES)
    if _is_web(filesystem) and info.get("mimetype") == "text/html" and not is_page:
        raise FactmillError(
            f"{location}: is a web page, such as a folder's index or a login form. "
            "Give the URL of a file or an archive, or download the files."
        )
    return filesystem, info


def list_files(filesystem: AbstractFileSystem, folder: str) -> dict[str, Info]:
    """Every file below a folder, by name in order. Links are followed, but not in circles."""
    with _reaching(folder):
        return dict(sorted(_files(filesystem, folder, ())))


def open_file(filesystem: AbstractFileSystem, name: str) -> IO[bytes]:
    """A file's bytes, as a stream that can seek."""
    if not _is_web(filesystem):
        with _reaching(name):
            stream: IO[bytes] = filesystem.open(name)
            return stream
    # Many web servers send a file only whole, and zip and Parquet are read from their ends.
    download = TemporaryFile()  # noqa: SIM115 - the caller closes it
    with _reaching(name), filesystem.open(name, block_size=0) as source:
        shutil.copyfileobj(source, download)
    download.seek(0, io.SEEK_SET)
    return download


def _files(
    filesystem: AbstractFileSystem, folder: str, above: tuple[str, ...]
) -> Iterator[tuple[str, Info]]:
    for name, listed in filesystem.find(folder, detail=True).items():
        # A listing describes a link itself, and not what it leads to.
        info = filesystem.info(name) if listed.get("islink") and filesystem.exists(name) else listed
        if info["type"] == "file":  # pipes and devices never end
            yield name, info
        elif info["type"] == "directory":
            target, way = os.path.realpath(name), (*above, os.path.realpath(folder))
            if not any(f"{step}/".startswith(f"{target}/") for step in way):
                yield from _files(filesystem, name, way)


def _is_web(filesystem: AbstractFileSystem) -> bool:
    return "http" in filesystem.protocol


@contextmanager
def _reaching(location: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - each file system has exceptions of its own
        # fsspec reports every refusal of a web server as a missing file, with the cause behind it.
        if isinstance(error, FileNotFoundError) and error.__cause__ is None:
            raise FactmillError(f"{location}: no such file or folder.") from None
        cause = error.__cause__ if isinstance(error, FileNotFoundError) else error
        raise FactmillError(f"{location}: cannot be opened: {cause}.") from None
