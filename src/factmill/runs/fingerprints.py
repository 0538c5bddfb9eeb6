"""Short names for content, which change when and only when the content does."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.locations import list_files, locate, open_file

# What file systems call the things that change whenever a file is written.
_MARKS = ("mtime", "created", "ino", "ETag", "etag", "LastModified", "Last-Modified", "updated")


class Fingerprint(NamedTuple):
    """The digests of a file's or folder's content, and of its listing, which is quick to get."""

    content: str
    listing: str | None


def digest(value: object) -> str:
    """The digest of a JSON value.

    >>> digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1}) != digest({"a": 2, "b": 1})
    True
    """
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]


def fingerprint(location: str, known: Fingerprint | None = None) -> Fingerprint:
    """What lies at a path or URL. It is read only if its listing differs from the `known` one."""
    filesystem, top = locate(location)
    is_folder = top["type"] == "directory"
    files = list_files(filesystem, top["name"]) if is_folder else {top["name"]: top}
    listing = _listing(files)
    if known and listing and listing == known.listing:
        return known
    contents = {}
    for name in files:
        content = hashlib.sha256()
        try:
            with open_file(filesystem, name) as stream:
                while piece := stream.read(2**16):  # `file_digest` is slow to start on tiny files
                    content.update(piece)
        except OSError as error:
            raise FactmillError(f"{name}: cannot be read: {error.strerror or error}.") from None
        contents[name.removeprefix(top["name"])] = content.hexdigest()
    return Fingerprint(digest(contents), listing)


def _listing(files: Mapping[str, Mapping[str, Any]]) -> str | None:
    """A digest of the files' names, sizes and marks; none if a write could go unnoticed."""
    marks = {name: [info[key] for key in _MARKS if key in info] for name, info in files.items()}
    if not all(marks.values()):
        return None
    return digest({name: [info["size"], *marks[name]] for name, info in files.items()})
