"""Steps that no command runs alone, timed inside the process."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from kedro.framework.project import configure_project
from kedro.io import DataCatalog

from factmill.config.presets import CONF
from factmill.decoding.decode import decode
from factmill.decoding.options import DecodingOptions
from factmill.pipelines import predict
from factmill.pipelines.memory import compute
from factmill.runs.cluster import connected
from factmill.runs.config import ConfigLoader
from factmill.tables import FACT
from factmill.tables.partitioned import PartitionedTable


def catalog_of(workdir: Path) -> DataCatalog:
    """The datasets of a work folder."""
    configure_project("factmill")
    loader = ConfigLoader(
        CONF, runtime_params={"workdir": str(workdir)}, base_env="base", default_run_env="base"
    )
    return DataCatalog.from_config(loader["catalog"])


def matrix_throughput() -> float:
    """The most floating-point operations a second that torch's matrix product reaches here."""
    matrix, times = torch.randn(2048, 2048), []
    for _ in range(8):
        started = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - started)
    return 2 * len(matrix) ** 3 / min(times)


def scoring_seconds(workdir: Path) -> float:
    """From the test file's sentences and a saved model to scores, tokenising included."""
    catalog, pipeline = catalog_of(workdir), predict.create_pipeline()
    bags, passages = catalog.load("bags").concat(), catalog.load("passages").concat()
    bags = bags.query("split == 'test'")
    given = vars(catalog.load("trained_model")) | {
        "passages": PartitionedTable.of(passages[passages["passage"].isin(bags["passage"])]),
        "mentions": PartitionedTable.of(catalog.load("mentions").concat()),
        "bags": PartitionedTable.of(bags),
        "new_types": catalog.load("new_types"),
        "pairs": catalog.load("pairs").query("split == 'test'").reset_index(drop=True),
    }
    started = time.perf_counter()
    with connected(None):
        compute(pipeline, given, "scores")
    return time.perf_counter() - started


def decoding_seconds(workdir: Path, count: int) -> float:
    """Decoding under a real KB and its rules, with every candidate over the threshold.

    They are the run's own candidates, multiplied with other tails.
    """
    catalog, random = catalog_of(workdir), np.random.default_rng(0)
    drawn = catalog.load("scores").sample(4 * count, replace=True, random_state=random)
    tails = drawn.groupby("relation")["tail"].transform(random.permutation)
    candidates: pd.DataFrame = drawn.assign(tail=tails).query("head != tail")
    candidates = candidates.drop_duplicates(FACT).head(count)
    if len(candidates) < count:
        raise ValueError(f"only {len(candidates)} distinct candidates could be drawn")
    candidates["probability"] = random.uniform(DecodingOptions().threshold, 1, count)
    candidates["stated"] = True
    names = ("triples", "rules", "reviews", "entities", "relation_names")
    tables = [catalog.load(name) for name in names]
    started = time.perf_counter()
    with connected(None):
        decode(candidates, *tables, DecodingOptions())
    return time.perf_counter() - started
