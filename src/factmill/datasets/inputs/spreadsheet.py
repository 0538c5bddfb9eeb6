"""Tables as people save them: CSV and TSV, workbooks and Parquet, with every cell as text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from factmill.core.errors import FactmillError, extra
from factmill.core.segments import Ints
from factmill.datasets.inputs.columns import LIST_MARK, HeaderTest, Table, has_columns
from factmill.datasets.inputs.options import IngestionOptions
from factmill.datasets.inputs.source import File, UnreadableError

Row = tuple[int, Sequence[str]]
"""A line's number, and its cells."""

_Rows = tuple[Ints, pa.Array]
"""Many lines' numbers, and a list of cells for each."""

TOP_ROWS = 50
"""How far down a header is looked for, below titles and notes."""

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

_DELIMITERS = "\t;,|"
_QUOTED_CELL = re.compile(r'"(?<![^\t\n]")(?:[^"]++|"")*+"(?![^\t\n])')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_ROWS_AT_ONCE = 2**15
_SMALL_GRID = 5_000_000
_MOST_CELLS_PER_FILLED = 200

csv.field_size_limit(2**31 - 1)  # a cell may be a whole document


def read_columns(
    filepath: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    options: IngestionOptions | None = None,
    is_header: HeaderTest | None = None,
) -> pd.DataFrame:
    """The named columns of a file's tables, with each row's `place` for messages."""
    tables = headed(read_tables(File.at(filepath, options), is_header or has_columns(required)))
    return pd.concat(
        [
            table.select(required, optional).assign(
                place=[f"{table.file.name}, line {line}" for line in table.cells.index]
            )
            for table in tables
        ],
        ignore_index=True,
    )


def read_tables(file: File, is_header: HeaderTest) -> list[Table]:
    """A file's table, or one for each sheet, below the header that `is_header` finds."""
    if file.suffix == ".parquet":
        batches = list(parquet_batches(file))
        cells = pd.concat(batch.cells for batch in batches)
        return [replace(batches[0], cells=cells[(cells != "").any(axis=1)])]
    if file.suffix in WORKBOOKS:
        return _read_workbook(file, is_header)
    return [_read_delimited(file, is_header)]


def headed(tables: Sequence[Table]) -> Sequence[Table]:
    """The tables that have a header; without any, the first, to say what it lacks."""
    return [table for table in tables if table.header] or tables[:1]


def table_of(file: File, rows: Iterable[Row], is_header: HeaderTest) -> Table:
    """The table that `rows` hold."""
    return _under_header(file, _grid(file, _batches(rows)), is_header)


def _under_header(file: File, cells: pd.DataFrame, is_header: HeaderTest) -> Table:
    """The `cells` as a table. Without a header, only titles are left out."""
    top = cells.head(TOP_ROWS)
    filled = (top != "").to_numpy()
    for at, row in enumerate(top.to_numpy().tolist()):
        # Below two rows of its own shape, a row of words such as "source" is one more of them.
        if is_header(row) and not (at > 1 and (filled[at - 2 : at] == filled[at]).all()):
            below = cells.iloc[at + 1 :]
            differs = (below != row).any(axis=1)  # files that were joined repeat their header
            below = below if differs.all() else below[differs]
            return _numbered(file, row, below, int(cells.index[at]))
    is_filled = (cells != "").to_numpy(bool)
    start = int((is_filled.sum(axis=1) > 1).argmax()) if len(cells) else 0
    return _numbered(file, [], cells.iloc[start:, np.flatnonzero(is_filled[start:].any(axis=0))])


def _numbered(file: File, header: Sequence[str], cells: pd.DataFrame, line: int = 1) -> Table:
    """The table of `cells` whose columns go by their numbers in the file."""
    renumbered = cells.set_axis(range(cells.shape[1]), axis=1)
    return Table(file, header, renumbered, line, list(map(int, cells.columns)))


def parquet_batches(file: File) -> Iterator[Table]:
    """A Parquet file's rows, some at a time, numbered from 1."""
    with file.open() as stream:
        try:
            parquet, done = pq.ParquetFile(stream), 0
            header = parquet.schema_arrow.names
            if not parquet.metadata.num_rows:
                yield Table(file, header, pd.DataFrame(columns=range(len(header)), dtype="str"))
            for batch in parquet.iter_batches(batch_size=4096):
                cells = pd.DataFrame(dict(enumerate(map(_as_text, batch.columns))))
                yield Table(file, header, cells.set_axis(cells.index + done + 1))
                done += len(batch)
        except pa.ArrowException as error:
            raise UnreadableError(f"{file.name}: is not valid Parquet: {error}") from None


def _as_text(column: pa.Array) -> pd.Series:
    try:
        if pa.types.is_nested(column.type):
            column = pc.binary_join(column.cast(pa.list_(pa.string())), LIST_MARK)
        text = pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        # Records and images have no text, and are no reason to refuse the other columns.
        text = pa.repeat("", len(column))
    return pd.Series(text, dtype="str")


def _batches(rows: Iterable[Row]) -> Iterator[_Rows]:
    """The rows in Arrow. No row's list is kept: so many would keep the garbage collector busy."""
    rows = iter(rows)
    while True:
        lines, ends = [], [0]
        cells: list[str] = []
        for line, row in islice(rows, _ROWS_AT_ONCE):
            cells += row
            lines.append(line)
            ends.append(len(cells))
        if not lines:
            return
        texts = pa.array(cells, pa.large_string())
        yield np.array(lines), pa.LargeListArray.from_arrays(np.array(ends), texts)


def _grid(file: File, rows: Iterable[_Rows]) -> pd.DataFrame:
    """The rows and columns that hold anything, by number. Empty cells cost nothing until then."""
    texts, lines, places = [], [], []
    for numbers, lists in rows:
        cells, offsets = pc.utf8_trim_whitespace(lists.values), np.asarray(lists.offsets)
        is_filled = pc.not_equal(cells, "")
        found = np.flatnonzero(np.asarray(is_filled))
        owners = np.asarray(lists.value_parent_indices())[found]
        texts.append(cells.filter(is_filled))
        lines.append(numbers[owners])
        places.append(found - offsets[owners] + 1)
    if not (size := sum(map(len, texts))):
        return pd.DataFrame(dtype="str")
    (row, used_lines), (column, used_places) = _ranks(lines), _ranks(places)
    _refuse_sparse(file, len(used_lines), len(used_places), size)
    sources = np.full((len(used_places), len(used_lines)), size)
    sources[column, row] = np.arange(size)
    filled = pa.concat_arrays([*texts, pa.array([""], pa.large_string())])
    columns = (pd.array(filled.take(source), "str") for source in sources)
    return pd.DataFrame(dict(zip(used_places.tolist(), columns, strict=True)), used_lines)


def _ranks(batches: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Each number's place among the distinct ones, and those in order."""
    numbers = np.concatenate(batches)
    is_used = np.bincount(numbers) > 0
    return (is_used.cumsum() - 1)[numbers], np.flatnonzero(is_used)


def _refuse_sparse(file: File, rows: int, columns: int, filled: int) -> None:
    if rows * columns > max(_SMALL_GRID, _MOST_CELLS_PER_FILLED * filled):
        raise FactmillError(
            f"{file.name}: has {filled:,} cells scattered over {rows:,} rows and {columns:,} "
            "columns. Delete those that lie far from the table."
        )


def _read_workbook(file: File, is_header: HeaderTest) -> list[Table]:
    with extra("excel", file.name):
        from python_calamine import CalamineError
    content = file.unzipped(file.read())
    try:
        if file.suffix.startswith(".xls") and zipfile.is_zipfile(content):
            _refuse_far_cells(file, zipfile.ZipFile(content))
        content.seek(0)
        # pandas calls calamine in a way that calamine has deprecated.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            sheets = pd.read_excel(
                content, None, header=None, dtype=str, na_filter=False, engine="calamine"
            )
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UnreadableError(f"{file.name}: is not a valid workbook: {error}.") from None
    tables = [
        table_of(
            replace(file, name=f"{file.name}, sheet {name}") if len(sheets) > 1 else file,
            enumerate(cells.fillna("").to_numpy().tolist(), 1),
            is_header,
        )
        for name, cells in sheets.items()
    ]
    return [table for table in tables if table.header or len(table.cells)] or tables[:1]


def _refuse_far_cells(file: File, workbook: zipfile.ZipFile) -> None:
    """Calamine reserves memory for every cell between a sheet's corners."""
    for name in filter(re.compile(r"worksheets/[^/]+$").search, workbook.namelist()):
        if cells := _FILLED_CELL.findall(workbook.read(name)):
            letters, numbers = zip(*cells, strict=True)
            last = max(set(letters), key=lambda column: (len(column), column))
            columns = sum((letter - 64) * 26**power for power, letter in enumerate(last[::-1]))
            _refuse_sparse(file, max(map(int, numbers)), columns, len(cells))


def _read_delimited(file: File, is_header: HeaderTest) -> Table:
    text = file.text()
    top = [line[:10_000] for line in islice(io.StringIO(text[:1_000_000]), TOP_ROWS)]
    samples = {
        mark: [next(csv.reader([line], delimiter=mark)) for line in top] for mark in _DELIMITERS
    }
    delimiter = max(
        samples,
        key=lambda mark: (
            max((len(row) for row in samples[mark] if is_header(row)), default=0),
            sum(len(row) > 1 for row in samples[mark]),
        ),
    )
    table = _under_header(file, _grid(file, _split(file, text, delimiter)), is_header)
    # A cell beyond the header's last is the sign of a delimiter inside a cell without quotes.
    named = max((at + 1 for at, name in enumerate(table.header) if name), default=None)
    if named and (spilt := (table.cells.iloc[:, named:] != "").any(axis=1)).any():
        raise file.error(
            spilt.idxmax(),
            f"has more cells than the header. Put a cell that holds {delimiter!r} in double quotes",
        )
    return table


def _split(file: File, text: str, delimiter: str) -> Iterable[_Rows]:
    """The cells of `text`, by the line on which their row starts."""
    # Spreadsheets quote the cells of a TSV file, but most programs write them as they are.
    if '"' not in text or (delimiter == "\t" and '"' in _QUOTED_CELL.sub("", text)):
        lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").values
        return (
            (np.arange(len(some)) + start + 1, pc.split_pattern(some, delimiter))
            for start in range(0, len(lines), _ROWS_AT_ONCE)
            for some in [lines[start : start + _ROWS_AT_ONCE]]
        )
    return _batches(_quoted_rows(file, text.split("\n"), delimiter))


def _quoted_rows(file: File, lines: list[str], delimiter: str) -> Iterator[Row]:
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    while (line := reader.line_num + 1) <= len(lines):
        try:
            yield line, next(reader)
        except csv.Error as error:
            if reader.line_num > line or "end of data" in str(error):
                cause = "a quotation mark opens a cell and never closes it"
                raise file.error(line, cause) from None
            yield line, _typed_cells(lines[line - 1], delimiter)


def _typed_cells(line: str, delimiter: str) -> list[str]:
    """The cells of a line that has something after a closing quotation mark.

    >>> _typed_cells('"Red" Adair, "born in" ,Houston', ",")
    ['"Red" Adair', 'born in', 'Houston']
    """
    mark = re.escape(delimiter)
    cells = re.findall(rf' *"((?:[^"]|"")*+)" *{mark}|([^{mark}]*){mark}', line + delimiter)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]
