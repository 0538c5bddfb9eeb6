"""OpenNRE's environment, and the labelled files as it needs them."""

import gzip
import json
import re
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.commands import run
from factmill.core.artifact import Artifact

_TOKEN = re.compile(r"\w+|\S")


def install(folder: Path) -> Path:
    """The Python of an environment with OpenNRE and the torch that factmill runs on."""
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        torch = version("torch").partition("+")[0]
        run(sys.executable, "-m", "venv", folder)
        run(python, "-m", "pip", "install", "-q", f"torch=={torch}", "open-nre==0.1.1", "six")
        ready.touch()
    return python


def convert(files: dict[str, Path], vectors: Artifact, folder: Path) -> None:
    """Write lower-cased tokens, as OpenNRE splits on spaces alone, and factmill's word vectors."""
    folder.mkdir(parents=True, exist_ok=True)
    relations = {"NA": 0}
    for split, path in files.items():
        with gzip.open(path) as lines, (folder / f"{split}.txt").open("w") as converted:
            for row in map(json.loads, lines):
                relations.setdefault(row["relation"], len(relations))
                print(ascii(_tokenised(row)), file=converted)
    words = {word: number for number, word in enumerate(vectors.description["words"])}
    (folder / "rel.json").write_text(json.dumps(relations))
    (folder / "words.json").write_text(json.dumps(words))
    np.save(folder / "words.npy", vectors.arrays["vectors"])


def _tokenised(row: dict[str, Any]) -> dict[str, Any]:
    text = row.pop("text")
    for entity in (row["h"], row["t"]):
        entity["pos"] = [len(_TOKEN.findall(text, 0, offset)) for offset in entity["pos"]]
    return row | {"token": [token.lower() for token in _TOKEN.findall(text)]}
