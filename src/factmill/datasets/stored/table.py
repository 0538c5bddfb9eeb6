"""Parquet tables with a declared schema: one file, or a folder of partitions."""

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from factmill import tables
from factmill.core.parallel import parallel_map
from factmill.datasets.files import (
    DRAFTS,
    FORMAT,
    Loaded,
    Saved,
    StoredDataset,
    TablePreview,
    check_format,
    reading,
    replacing,
)
from factmill.tables.partitioned import Loader, PartitionedTable

_FORMAT_KEY = b"factmill.format"
_PREVIEW_ROWS = 20
_PREVIEW_CHARACTERS = 200


class _ParquetDataset(StoredDataset[Saved, Loaded]):
    """`schema` is a name in `factmill.tables`; without one, columns are saved as they come."""

    def __init__(
        self, filepath: str, schema: str | None = None, metadata: dict[str, Any] | None = None
    ) -> None:
        super().__init__(filepath, metadata)
        self.schema = getattr(tables, schema) if schema else None


class TableDataset(_ParquetDataset[pd.DataFrame, pd.DataFrame]):
    """A table in one file."""

    def load(self) -> pd.DataFrame:
        """The whole table."""
        return _read(self.filepath, self.schema)

    def save(self, data: pd.DataFrame) -> None:
        """Replace the table with the schema's columns of `data`."""
        _write(self.filepath, self.schema, data)

    def preview(self) -> TablePreview:
        """The first rows, for Kedro-Viz."""
        return _preview(self.filepath)


class PartitionedDataset(_ParquetDataset[Iterable[pd.DataFrame], PartitionedTable]):
    """A table that grows with the corpus, as a folder of numbered files."""

    def load(self) -> PartitionedTable:
        """The partitions, none of them read yet."""
        with reading(self._part(0)):
            count = len(list(self.filepath.glob(f"part-{'[0-9]' * 6}.parquet")))
        return PartitionedTable(
            [partial(_read, self._part(number), self.schema) for number in range(count)]
        )

    def save(self, data: Iterable[pd.DataFrame]) -> None:
        """Replace the table, holding one partition in memory at a time."""
        with replacing(self.filepath) as draft:
            if isinstance(data, PartitionedTable):
                parallel_map(partial(_compute_part, draft, self.schema), enumerate(data.loaders))
            else:
                for number, frame in enumerate(data):
                    _write(draft / _part_name(number), self.schema, frame)
            for unfinished in draft.glob(DRAFTS):  # left by a worker that died
                unfinished.unlink()
            if not draft.exists():
                _write(draft / _part_name(0), self.schema, pd.DataFrame())

    def preview(self) -> TablePreview:
        """The first rows, for Kedro-Viz."""
        return _preview(self._part(0))

    def _part(self, number: int) -> Path:
        return self.filepath / _part_name(number)


def _part_name(number: int) -> str:
    return f"part-{number:06}.parquet"


def _compute_part(folder: Path, schema: pa.Schema | None, part: tuple[int, Loader]) -> None:
    number, load = part
    _write(folder / _part_name(number), schema, load())


def _write(path: Path, schema: pa.Schema | None, frame: pd.DataFrame) -> None:
    if schema is None:
        table = pa.Table.from_pandas(frame, preserve_index=False)
    elif frame.empty:
        table = schema.empty_table()
    else:
        table = pa.Table.from_pandas(frame[schema.names], preserve_index=False).cast(schema)
    with replacing(path) as draft:
        stamped = table.replace_schema_metadata({_FORMAT_KEY: str(FORMAT)})
        pq.write_table(stamped, draft, write_page_checksum=True)


def _read(path: Path, schema: pa.Schema | None) -> pd.DataFrame:
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        check_format(path, int((file.schema_arrow.metadata or {}).get(_FORMAT_KEY, FORMAT)))
        table = file.read()
        frame: pd.DataFrame = (table.select(schema.names) if schema else table).to_pandas()
    return frame


def _preview(path: Path) -> TablePreview:
    with pq.ParquetFile(path) as file:
        first = next(file.iter_batches(_PREVIEW_ROWS), file.schema_arrow.empty_table())
    cells = first.to_pandas().map(_cell)
    return TablePreview(json.loads(cells.to_json(orient="split")))


def _cell(value: Any) -> str:
    """A value as short text, since Kedro-Viz draws neither lists nor flags."""
    if isinstance(value, float):
        return f"{value:.4g}"
    text = " | ".join(map(str, value)) if pd.api.types.is_list_like(value) else str(value)
    return text[:_PREVIEW_CHARACTERS]
