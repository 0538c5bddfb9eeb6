"""Running a command as a user would, and what it cost."""

import argparse
import json
import os
import re
import sys
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE
from typing import Any

import pandas as pd
import psutil

ROOT = Path(__file__).parents[1]
FAST: dict[str, object] = {"preset": "fast"}


@dataclass(frozen=True)
class Cost:
    """What one command took."""

    seconds: float
    gigabytes: float
    """The peak resident memory, with that of its workers. Pages that they share count once."""
    said: str

    @property
    def stages(self) -> dict[str, float]:
        """The seconds that factmill reported for each stage."""
        lines = re.findall(r"^(\w+) +([\d.]+) s$", self.said, re.MULTILINE)
        return {stage: float(seconds) for stage, seconds in lines}

    @property
    def answer(self) -> Any:
        """The JSON on the last line of the output."""
        return json.loads(self.said.splitlines()[-1])


def run(*command: object, **settings: str) -> Cost:
    """Run a command to its end, with these `settings` in its environment."""
    started = time.perf_counter()
    arguments, environment = list(map(str, command)), os.environ | settings
    with (
        psutil.Popen(arguments, stdout=PIPE, text=True, cwd=ROOT, env=environment) as process,
        ThreadPoolExecutor(1) as reader,
    ):
        output, peak = reader.submit(process.stdout.read), 0
        while wait([output], timeout=1).not_done:
            peak = max(peak, _family_memory(process))
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed:\n{output.result()}")
    peak = max(peak, 1024 * usage.ru_maxrss)
    return Cost(time.perf_counter() - started, peak / 1e9, output.result())


def _family_memory(process: psutil.Process) -> int:
    """The bytes that a process and its workers hold now; zero where `ru_maxrss` tells as much."""
    try:
        workers = process.children(recursive=True)
        return sum(it.memory_full_info().pss for it in [process, *workers]) if workers else 0
    except psutil.Error:  # one of them has just ended
        return 0


def factmill(
    workdir: Path, params: Mapping[str, object], pipeline: str = "__default__", *filters: str
) -> Cost:
    """Run the `factmill` command."""
    given = ",".join(f"{name}={value}" for name, value in {"workdir": workdir, **params}.items())
    return run(
        sys.executable, "-m", "factmill", "--pipelines", pipeline, *filters, "--params", given
    )


def wiki_freebase(data: Path) -> dict[str, Path]:
    """The inputs of the main job."""
    files = {
        "corpus": "articles.tar.xz",
        "triples": "triples.tsv.gz",
        "entities": "entities.tsv",
        "relations": "target_relations.txt",
    }
    return {name: data / "wiki-freebase" / file for name, file in files.items()}


def labelled(folder: Path) -> dict[str, Path]:
    """The three files of a labelled data set."""
    return {split: folder / f"{split}.jsonl.gz" for split in ("train", "val", "test")}


def parser(description: str | None) -> argparse.ArgumentParser:
    """The options that every benchmark takes."""
    options = argparse.ArgumentParser(description=description)
    folder = {"type": lambda name: Path(name).resolve(), "metavar": "FOLDER"}
    options.add_argument("--data", default=ROOT.parent / "shared" / "data", **folder)
    options.add_argument("--work", default=ROOT / "data" / "benchmarks", **folder)
    return options


def show(rows: Iterable[Mapping[str, object]]) -> None:
    """Print figures as a table."""
    print(pd.DataFrame(rows).round(3).fillna("").to_string(index=False), end="\n\n", flush=True)
