"""Encoded rows are the same in any number of shards, in memory or mapped from disk."""

import pickle

import numpy as np
import pandas as pd

from factmill.datasets.stored.shards import ShardsDataset
from factmill.features import text
from factmill.features.pairs import EncodedPairs
from factmill.pipelines import training
from factmill.pipelines.memory import compute
from factmill.tables.partitioned import PartitionedTable


def test_shards_change_no_row(datasets_of, small_workdir, tmp_path, monkeypatch):
    pipeline = training.create_pipeline().only_nodes("encode_text", "encode_entities")
    given = datasets_of(small_workdir, pipeline)
    whole = compute(pipeline, given, *pipeline.outputs())

    cuts = np.array_split(given["passages"].concat()["passage"].to_numpy(), 5)
    for name in ("passages", "bags"):
        table = pd.concat(given[name])
        given[name] = PartitionedTable.of(*(table[table["passage"].isin(it)] for it in cuts))
    given["mentions"] = PartitionedTable.of(*[given["mentions"].concat()] * len(cuts))
    monkeypatch.setattr(text, "PARTITIONS_AT_ONCE", 2)
    stored = ShardsDataset(str(tmp_path / "shards"))
    stored.save(compute(pipeline, given, "encoded_text")["encoded_text"])
    mapped = stored.load()
    assert (len(whole["encoded_text"]), len(mapped)) == (1, 3)

    one, many = (
        EncodedPairs.of(it, whole["entity_features"], (0, 0))
        for it in (whole["encoded_text"], mapped)
    )
    rows = np.random.default_rng(0).permutation(one.bounds[-1])
    for name in ("passage", "spans", "characters", "clarity"):
        np.testing.assert_array_equal(many.column(name, rows), one.column(name, rows))
    np.testing.assert_equal(*(it.tokens(it.column("windows", rows)) for it in (one, many)))
    assert len(pickle.dumps(mapped)) < 2_000 < mapped[0]["tokens"].nbytes


def test_a_row_is_as_clear_as_its_two_names_are_sure(datasets_of, small_workdir):
    pipeline = training.create_pipeline().only_nodes("encode_text")
    given = datasets_of(small_workdir, pipeline)
    marked = {"mention_types": [""], "closed_share": None}
    given["encoding"] = given["encoding"].model_copy(update=marked)
    mentions, bags = given["mentions"].concat(), given["bags"].concat()
    sure = {entity: 1 / (2 + at) for at, entity in enumerate(mentions["entity"].unique())}
    given["mentions"] = PartitionedTable.of(
        mentions.assign(confidence=mentions["entity"].map(sure))
    )
    (shard,) = compute(pipeline, given, "encoded_text")["encoded_text"]
    expected = bags["head"].map(sure) * bags["tail"].map(sure)
    np.testing.assert_allclose(shard["clarity"], expected, rtol=1e-5)
