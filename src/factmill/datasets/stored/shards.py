"""Shards on disk: a folder of .npy files for each, which workers map into memory."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factmill.core.shards import Shard, Shards
from factmill.datasets.files import FORMAT, StoredDataset, check_format, reading, replacing

_INDEX = "index.json"


class ShardsDataset(StoredDataset[Iterable[Shard], Shards]):
    """Any number of shards, of which one at a time is in memory as they are saved."""

    def load(self) -> Shards:
        """The shards, of which nothing is read yet."""
        with reading(self.filepath):
            index = json.loads((self.filepath / _INDEX).read_bytes())
            check_format(self.filepath, index["format"])
            return [
                _MappedShard(self.filepath / it, names) for it, names in index["shards"].items()
            ]

    def save(self, data: Iterable[Shard]) -> None:
        """Replace the shards."""
        with replacing(self.filepath) as draft:
            draft.mkdir()
            shards = {}
            for number, shard in enumerate(data):
                (folder := draft / f"shard-{number:06}").mkdir()
                shards[folder.name] = list(shard)
                for name, array in shard.items():
                    np.save(folder / f"{name}.npy", array, allow_pickle=False)
            (draft / _INDEX).write_text(json.dumps({"format": FORMAT, "shards": shards}))


class _MappedShard(Mapping[str, NDArray[Any]]):
    """It travels to a worker as its path."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self._folder, self._names = folder, names
        self._arrays: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            with reading(path := self._folder / f"{name}.npy"):
                self._arrays[name] = np.asarray(np.load(path, mmap_mode="c"))
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[type["_MappedShard"], tuple[Path, list[str]]]:
        return _MappedShard, (self._folder, self._names)
