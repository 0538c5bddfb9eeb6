"""What a run writes is whole or absent, and is refused if it is damaged or too new."""

import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from kedro.io import DatasetError

from factmill import tables
from factmill.core.artifact import Artifact
from factmill.datasets.files import FolderDataset
from factmill.datasets.stored.artifact import ArtifactDataset, CheckpointDataset
from factmill.datasets.stored.table import PartitionedDataset, TableDataset
from factmill.runs.failures import explain
from factmill.tables.partitioned import PartitionedTable

FACTS = pd.DataFrame({"head": ["NA", "007"], "relation": ["r", "r"], "tail": ["null", ""]})
ARTIFACT = Artifact(
    {"words": ["é"]}, {"turned": np.arange(6).reshape(2, 3).T, "one": np.array(1.5)}
)


def refusal(dataset):
    with pytest.raises(DatasetError) as caught:
        dataset.load()
    return explain(caught.value)


def test_a_table_is_saved_with_its_schemas_columns(tmp_path):
    dataset = TableDataset(str(tmp_path / "t.parquet"), "TRIPLES")
    dataset.save(FACTS.assign(extra=1, relation=pd.Categorical(["r", "r"])).iloc[:, ::-1])
    assert pq.read_schema(dataset.filepath) == tables.TRIPLES
    pd.testing.assert_frame_equal(dataset.load(), FACTS)


@pytest.mark.parametrize("make", [list, lambda frames: PartitionedTable.of(*frames)])
def test_partitions_replace_all_the_old_ones(tmp_path, make):
    dataset = PartitionedDataset(str(tmp_path / "t.parquet"), "TRIPLES")
    dataset.save(make([FACTS] * 3))
    dataset.save(make([FACTS[1:], FACTS[:1]]))
    assert dataset.load().concat()["head"].tolist() == ["007", "NA"]
    dataset.save(make([]))
    assert pd.read_parquet(dataset.filepath).columns.tolist() == tables.FACT


def test_a_failed_save_leaves_the_old_table_and_nothing_else(tmp_path):
    dataset = PartitionedDataset(str(tmp_path / "t.parquet"), "TRIPLES")
    dataset.save([FACTS])
    with pytest.raises(DatasetError):
        dataset.save([FACTS[:1], FACTS[["head"]]])
    pd.testing.assert_frame_equal(dataset.load().concat(), FACTS)
    assert [path.name for path in tmp_path.iterdir()] == ["t.parquet"]


def test_missing_newer_and_damaged_tables_are_refused(tmp_path):
    dataset = TableDataset(str(tmp_path / "t.parquet"), "TRIPLES")
    assert "t.parquet is missing" in refusal(dataset)
    dataset.save(FACTS)
    whole = dataset.filepath.read_bytes()
    table = pq.read_table(dataset.filepath)
    pq.write_table(table.replace_schema_metadata({"factmill.format": "99"}), dataset.filepath)
    assert "format 99, which is newer" in refusal(dataset)
    for damaged in (whole[:-9], whole.replace(b"007", b"008", 1)):
        dataset.filepath.write_bytes(damaged)
        assert "t.parquet is damaged" in refusal(dataset)


def test_previews_show_lists_as_text(tmp_path):
    dataset = TableDataset(str(tmp_path / "t.parquet"), "ENTITIES")
    row = {"id": "q", "name": "Q", "aliases": ["a", "b"], "types": [], "description": ""}
    dataset.save(pd.DataFrame([row]))
    assert dataset.preview()["data"] == [["q", "Q", "a | b", "", ""]]
    dataset.save(pd.DataFrame())
    assert dataset.preview()["columns"] == list(row)


def test_a_folder_holds_only_what_was_saved_last(tmp_path):
    dataset = FolderDataset(str(tmp_path / "exports"))
    dataset.save({"old.csv": b"1"})
    dataset.save({"neo4j/nodes.csv": b"2"})
    assert dataset.load() == {"neo4j/nodes.csv": b"2"}


def test_checkpoints_give_back_what_was_saved(tmp_path):
    checkpoints = CheckpointDataset(str(tmp_path / "checkpoints")).load()
    assert checkpoints.get("fold/1") is None
    checkpoints["fold/1"] = ARTIFACT
    back = checkpoints.get("fold/1")
    assert back.description == ARTIFACT.description
    for name, array in ARTIFACT.arrays.items():
        np.testing.assert_array_equal(back.arrays[name], array, strict=True)


def test_newer_and_damaged_artifacts_are_refused(tmp_path):
    dataset = ArtifactDataset(str(tmp_path / "model"))
    arrays, description = (
        dataset.filepath / it for it in ("arrays.safetensors", "description.json")
    )
    dataset.save(ARTIFACT)
    arrays.write_bytes(arrays.read_bytes()[:-1] + b"!")
    assert "model is damaged" in refusal(dataset)
    description.write_text(json.dumps({"format": 99}))
    assert "format 99, which is newer" in refusal(dataset)
    description.write_text("[")
    assert "model is damaged" in refusal(dataset)
