"""A work folder's own records: its lock, its parameters, and what its results were made from."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from factmill.core.errors import FactmillError
from factmill.datasets.files import DRAFTS, FORMAT, JsonDataset, check_format, reading, remove
from factmill.migration.parameters import upgrade_parameters
from factmill.runs.failures import is_refusal

_PUT_BACK = ("parameters", "made", "seen")
"""The list of written files is not among these: it follows the files as they are put back."""


@dataclass(frozen=True)
class WorkFolder:
    """Where a job keeps its tables, in Kedro's layers, with its records in `.factmill`."""

    path: Path

    @property
    def demo(self) -> Path:
        """Where the demo's input files are written."""
        return self.path / "01_raw" / "demo"

    def parameters(self) -> dict[str, Any]:
        """What earlier commands gave."""
        return self.read("parameters")

    def has_unrecorded_results(self) -> bool:
        """Whether results lie here without a record of the parameters that made them."""
        return any(self.path.glob("08_reporting/*")) and not self.has("parameters")

    def name_of(self, path: Path) -> str:
        """What the records call `path`, wherever the folder is moved."""
        return (path.relative_to(self.path) if path.is_relative_to(self.path) else path).as_posix()

    def has(self, record: str) -> bool:
        """Whether one of the folder's records was ever written."""
        return self._record(record).exists()

    def read(self, record: str) -> dict[str, Any]:
        """One of the folder's records; empty if it was never written."""
        path = self._record(record)
        if not path.exists():
            return {}
        with reading(path):
            stored = json.loads(path.read_bytes())
            check_format(path, stored["format"])
            is_older = (record, stored["format"]) == ("parameters", 1)
            return upgrade_parameters(stored[record]) if is_older else dict(stored[record])

    def write(self, record: str, content: Mapping[str, Any]) -> None:
        """Replace one of the folder's records."""
        if not self.has(record) or content != self.read(record):
            JsonDataset(str(self._record(record))).save({"format": FORMAT, record: content})

    @contextmanager
    def occupied(self) -> Iterator[None]:
        """Hold the folder for one run. If the run is refused, put back its records."""
        self._records.mkdir(parents=True, exist_ok=True)
        try:  # the system frees this lock when its process dies
            lock = FileLock(self._records / "lock").acquire(blocking=False)
        except Timeout:
            raise FactmillError(
                f"Another run is using {self.path}. Wait for it, or choose another `workdir`."
            ) from None
        with lock:
            self._sweep()
            earlier = {name: self.read(name) for name in _PUT_BACK if self.has(name)}
            try:
                yield
            except Exception as error:
                if is_refusal(error):
                    for name, content in earlier.items():
                        self.write(name, content)
                    if "parameters" not in earlier:
                        remove(self._record("parameters"))
                raise
            finally:
                self._sweep()

    def _sweep(self) -> None:
        """Remove what a run needs only while it lasts."""
        layers = [self._records, *self.path.glob("0[1-8]_*")]
        drafts = [draft for layer in layers for draft in layer.rglob(DRAFTS)]
        for leftover in (*drafts, *self.path.glob(DRAFTS)):
            remove(leftover)

    def _record(self, name: str) -> Path:
        return self._records / f"{name}.json"

    @property
    def _records(self) -> Path:
        return self.path / ".factmill"
