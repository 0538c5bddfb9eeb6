"""Trained things as plain data, so that loading one never runs code."""

from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray


@dataclass(frozen=True)
class Artifact:
    """Named arrays and the JSON that describes them."""

    description: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def under(self, prefix: str) -> dict[str, NDArray[Any]]:
        """The arrays whose names start with `prefix`, by the rest of their names."""
        found = (name for name in self.arrays if name.startswith(prefix))
        return {name.removeprefix(prefix): self.arrays[name] for name in found}


class CheckpointStore(Protocol):
    """Where long work keeps its progress, under a fingerprint of all that it depends on."""

    def get(self, key: str) -> Artifact | None:
        """What was last put under `key`, if anything."""

    def __setitem__(self, key: str, artifact: Artifact) -> None:
        """Keep `artifact`, in place of what `key` held."""
