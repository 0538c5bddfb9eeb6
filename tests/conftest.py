"""Fixtures that run the real command."""

import io
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings
from kedro.framework.project import configure_project

from factmill import cli
from factmill.demo.world import generate
from factmill.runs.session import Session

ROOT = Path(__file__).parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests never write to a developer's own tracking server.
os.environ.pop("MLFLOW_TRACKING_URI", None)


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of test names: an archive's hold the time, which differs between workers."""
    return argname if isinstance(val, bytes) else None


class Outcome(NamedTuple):
    code: int
    said: str


@pytest.fixture(scope="session")
def shared_data():
    """The real data sets that may lie beside the checkout."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are not here")
    return SHARED_DATA


@pytest.fixture(scope="session")
def factmill_run(tmp_path_factory):
    """Runs `factmill` with the given arguments, and returns the finished process."""
    elsewhere = tmp_path_factory.mktemp("cwd")

    def run(*args, cwd=None):
        command = [sys.executable, "-m", "factmill", *map(str, args)]
        return subprocess.run(
            command, cwd=cwd or elsewhere, capture_output=True, text=True, check=False
        )

    return run


@pytest.fixture(scope="session")
def demo_workdir(tmp_path_factory, factmill_run):
    """A finished run of the demo with `preset=fast`. Copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    workdir = shared / "demo"
    with FileLock(shared / "demo.lock"):
        if not (workdir / "mlflow.db").exists():
            done = factmill_run("--params", f"workdir={workdir},preset=fast")
            assert done.returncode == 0, done.stdout + done.stderr
    return workdir


@pytest.fixture(scope="session")
def mill():
    """Runs the command inside this process, where the libraries are loaded only once.

    `mill("--pipeline", "decoding", workdir=path, decoding__threshold=0.7)` returns the exit code
    and what was said. An error that would show a traceback is raised.
    """
    configure_project("factmill")
    logger = logging.getLogger("factmill")

    def run(*args, **params):
        pairs = ",".join(f"{name.replace('__', '.')}={value}" for name, value in params.items())
        said = logging.StreamHandler(io.StringIO())
        logger.addHandler(said)
        try:
            done = CliRunner().invoke(cli.run, [*args, "--params", pairs], catch_exceptions=False)
        finally:
            logger.removeHandler(said)
        return Outcome(done.exit_code, said.stream.getvalue() + done.output)

    return run


@pytest.fixture(scope="session")
def small_job(tmp_path_factory):
    """The parameters of a main job that takes seconds: part of the demo, and small networks."""
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "corpus").mkdir()
    for number, (name, content) in enumerate(sorted(generate(seed=1).files.items())):
        if not name.startswith("corpus/"):
            (folder / name).write_bytes(content)
        elif number % 4 == 0:
            (folder / "corpus" / Path(name).name).write_bytes(content)
    inputs = {"corpus": "corpus", "triples": "triples.tsv", "entities": "entities.tsv"}
    return {name: folder / file for name, file in inputs.items()} | {
        "preset": "fast",
        "training.epochs": 2,
        "training.prior_epochs": 1,
        "training.filters": 16,
        "training.generator_size": 8,
        "training.word_size": 8,
        "tracking": False,
    }


@pytest.fixture(scope="session")
def small_workdir(tmp_path_factory, mill, small_job):
    """A finished run of `small_job`. Copy it before changing it."""
    workdir = tmp_path_factory.mktemp("small")
    code, said = mill(**small_job, workdir=workdir)
    assert code == 0, said
    return workdir


@pytest.fixture
def workdir(small_workdir, tmp_path):
    """A copy of `small_workdir` that a test may change."""
    return shutil.copytree(small_workdir, tmp_path / "work")


@pytest.fixture(scope="session")
def datasets_of():
    """Loads the datasets and settings that `pipeline` takes from a work folder, by name."""

    def load(workdir, pipeline):
        configure_project("factmill")
        with Session.create(ROOT, runtime_params={"workdir": str(workdir)}) as session:
            catalog = session.load_context().catalog
        loaded = {name: catalog.load(name) for name in pipeline.inputs()}
        return loaded | {name: {} for name in loaded if name.endswith("checkpoints")}

    return load


@pytest.fixture(scope="session")
def results():
    """Reads the bytes of what a run delivers, by file name."""

    def read(workdir):
        names = ("facts.parquet", "evidence.parquet", "metrics.json", "test_scores.parquet")
        return {name: next(workdir.glob(f"0[78]_*/{name}")).read_bytes() for name in names}

    return read
