"""Which files in a work folder factmill wrote. It replaces those alone, and only while unedited."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from factmill.core.errors import FactmillError
from factmill.datasets.files import draft_of, set_aside
from factmill.migration.files import find_unlisted
from factmill.runs.failures import is_refusal
from factmill.runs.fingerprints import digest
from factmill.runs.folder import WorkFolder

Listing = dict[str, list[str]]
"""A result's files, by their paths inside it, each with the digests of what factmill wrote there.

A result that is one file has the one path `.`. A file has two digests while it is being replaced,
and none if it is from a factmill that listed no files.
"""

_RECORD = "written"
_NAMED_IN_REFUSAL = 4


class Ownership:
    """The record of every file that a run has put in a result's place, whichever job it was for."""

    def __init__(self, folder: WorkFolder) -> None:
        self.folder = folder
        self._written = _read(folder)
        self._digests: dict[str, list[str]] = folder.read("digests")
        self._replaced: dict[Path, tuple[dict[str, Path], Listing]] = {}

    def content(self, place: Path) -> str:
        """The digest of a result as it is now, whatever else the user keeps in its folder."""
        found = {name: self._digest(place / name) for name in self._listing(place)}
        return digest({f"/{name}".removesuffix("/."): it for name, it in found.items() if it})

    def paths(self, place: Path) -> list[Path]:
        """Where a result's files belong."""
        return [place / name for name in self._listing(place)]

    def files_in(self, place: Path) -> list[Path]:
        """The files of every result at or below `place`."""
        places = (self.folder.path / name for name in self._written)
        return [path for it in places if it.is_relative_to(place) for path in self.paths(it)]

    def vouch(self, place: Path) -> None:
        """Take the files of a result that is known to be unedited for what factmill wrote."""
        for name, digests in self._listing(place).items():
            if not digests and (found := self._digest(place / name)):
                digests.append(found)

    def install(self, draft: Path, place: Path) -> None:
        """Move the file or the files of `draft` into a result's place."""
        found = sorted(draft.rglob("*")) if draft.is_dir() else [draft]
        files = {path.relative_to(draft).as_posix(): path for path in found if path.is_file()}
        listing = {name: [_sha256(path)] for name, path in files.items()}
        earlier = self._listing(place)
        moved = self._swap(place, files, listing)
        if draft.is_dir():
            place.mkdir(exist_ok=True)
        self._digests |= {
            self._key(place / name): [_marks(place / name), *listing[name]] for name in files
        }
        if earlier:
            self._replaced.setdefault(place, (moved, earlier))

    def put_back(self) -> None:
        """Bring back the results that were replaced, and the edited files that were set aside."""
        for place, (moved, listing) in self._replaced.items():
            self._swap(place, {name: it for name, it in moved.items() if it.exists()}, listing)

    def save(self) -> None:
        """Write down the files' digests, so that no unchanged file is read again."""
        self.folder.write(_RECORD, self._written)
        self.folder.write("digests", self._digests)

    def _swap(self, place: Path, files: Mapping[str, Path], listing: Listing) -> dict[str, Path]:
        """Exchange a result's files for `files`, and return where the former ones now lie."""
        earlier = self._listing(place)
        names = sorted({*earlier, *files})
        both = {name: [*earlier.get(name, []), *listing.get(name, [])] for name in names}
        self._note(place, both)  # first, so that no kill leaves a file that looks like the user's
        moved = {}
        for name in names:  # all go before any comes, so that no reader finds old among new
            path = place / name
            if self._digest(path) in both[name]:
                moved[name] = Path(shutil.move(path, draft_of(place)))
            elif os.path.lexists(path):
                # Whoever reads a folder of partitions as one table would read this file too.
                outside = place.suffix and path != place
                like = place.with_name(f"{place.stem}.{path.name}") if outside else path
                moved[name] = set_aside(path, like)
        for name, source in files.items():
            for folder in (place / name).parents:
                if folder.is_relative_to(place) and folder.is_file():
                    set_aside(folder)
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, place / name)
        self._note(place, listing)
        return moved

    def _note(self, place: Path, listing: Listing) -> None:
        self._written[self._key(place)] = listing
        self.folder.write(_RECORD, self._written)

    def _listing(self, place: Path) -> Listing:
        return self._written.get(self._key(place), {})

    def _digest(self, path: Path) -> str | None:
        if not path.is_file():
            return None
        key, marks = self._key(path), _marks(path)
        if key not in self._digests or self._digests[key][0] != marks:
            self._digests[key] = [marks, _sha256(path)]
        return self._digests[key][1]

    def _key(self, path: Path) -> str:
        return self.folder.name_of(path)


@contextmanager
def owning(folder: WorkFolder) -> Iterator[Ownership]:
    """Hold the folder for one run. If the run is refused, put back what it replaced."""
    with folder.occupied():
        ownership = Ownership(folder)
        ownership.save()  # before any other record, or the folder would look like one of 0.1.0
        try:
            yield ownership
        except Exception as error:
            if is_refusal(error):
                ownership.put_back()
            raise


def check_places(folder: WorkFolder, places: Iterable[Path]) -> None:
    """Refuse a folder in which a result's place is taken by something that factmill never wrote."""
    # The record is read last: a run that is going on notes each file before the file appears.
    taken = {folder.name_of(it) for it in places if it.is_file() or any(it.glob("[!.]*"))}
    if foreign := sorted(taken - _read(folder).keys()):
        raise FactmillError(
            f"{folder.path} holds files that factmill did not write, where its results go: "
            f"{_some(foreign)}.\nChoose another `workdir`, or move them away."
        )


def _read(folder: WorkFolder) -> dict[str, Listing]:
    if not folder.has(_RECORD) and (folder.has("made") or folder.has("parameters")):
        return {
            folder.name_of(place): {name: [] for name in names}
            for place, names in find_unlisted(folder.path).items()
        }
    return folder.read(_RECORD)


def _some(names: Collection[str]) -> str:
    more = len(names) - _NAMED_IN_REFUSAL
    return ", ".join(list(names)[:_NAMED_IN_REFUSAL]) + (f" and {more} more" if more > 0 else "")


def _marks(path: Path) -> str:
    """What changes whenever a file is written."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
