"""What graph tools export as JSON or XML, as tables of edges and of nodes."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from pyoxigraph import QueryResultsFormat, QuerySolutions, parse_query_results

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.columns import LIST_MARK, HeaderTest, Table, has_columns
from factmill.datasets.inputs.jsonlines import Record
from factmill.datasets.inputs.source import File
from factmill.datasets.inputs.spreadsheet import table_of
from factmill.tables import FACT

_LAYOUT_ATTRIBUTES = {"viz", "x", "y", "r", "g", "b", "size"}
"""How Gephi draws a node or an edge."""


def json_tables(file: File, values: list[tuple[int, Any]], is_header: HeaderTest) -> list[Table]:
    """The tables in a file's JSON values: rows, records, columns, or one object with tables."""
    top = values[0][1]
    if len(values) == 1 and isinstance(top, dict) and (held := _held_tables(file, top, is_header)):
        return held
    if all(isinstance(value, list) for _, value in values):
        return [table_of(file, ((at, list(map(_cell, row))) for at, row in values), is_header)]
    for number, value in values:
        if not isinstance(value, dict):
            raise file.error(number, "is not a JSON object")
    if all(record.get("type") in ("node", "relationship") for _, record in values):
        return _apoc_tables(file, values)
    return [_records(file, ((at, row) for at, record in values for row in _zipped(record)))]


def _held_tables(file: File, top: Record, is_header: HeaderTest) -> list[Table]:
    """The tables in a file's only object; none, if that is a record which has lists of details."""
    own = [key for key, _ in _flat({key: it for key, it in top.items() if not _is_table(it)})]
    if has_columns(FACT)(list(top)) or (is_header(own) and file.suffix != ".json"):
        return []
    names = top.get("columns")
    tables = []
    for key, rows in top.items():
        if not _is_table(rows):
            continue
        part, numbered = _part(file, key), list(enumerate(rows, 1))
        # pandas numbers the columns that have no names.
        if isinstance(rows[0], list) and isinstance(names, list) and str in map(type, names):
            tables.append(_under_columns(part, list(map(_cell, names)), numbered))
        else:
            tables += json_tables(part, numbered, is_header)
    return tables if not is_header(own) or any(is_header(it.header) for it in tables) else []


def _under_columns(file: File, header: list[str], rows: list[tuple[int, Any]]) -> Table:
    """Rows whose header stands apart, as in pandas' `orient="split"`."""
    for number, row in rows:
        if not isinstance(row, list) or len(row) != len(header):
            raise file.error(number, f"is not a list of {len(header)} cells, as `columns` is")
    cells = [list(map(_cell, row)) for _, row in rows]
    return Table(file, header, pd.DataFrame(cells, range(1, len(rows) + 1), dtype="str"))


def _zipped(record: Record) -> list[Record]:
    """The rows of an object whose values are all lists of one length, or else the object."""
    columns = record.values()
    if all(isinstance(it, list) for it in columns) and len(set(map(len, columns))) == 1:
        return [dict(zip(record, row, strict=True)) for row in zip(*columns, strict=True)]
    return [record]


def split_apoc(table: Table) -> list[Table]:
    """A table as it is, or as two where Neo4j's APOC has written nodes and edges into one."""
    fields = {"_start": ":START_ID", "_end": ":END_ID", "_type": ":TYPE"}
    fields |= {"_id": ":ID", "_labels": ":LABEL"}
    if not fields.keys() <= set(table.header):
        return [table]
    header, cells = [fields.get(name, name) for name in table.header], table.cells
    labels, is_node = header.index(":LABEL"), cells[header.index(":ID")] != ""
    nodes = cells[is_node].copy()
    nodes[labels] = nodes[labels].str.lstrip(":").str.replace(":", LIST_MARK)
    of_nodes = ["" if name in (":START_ID", ":END_ID", ":TYPE") else name for name in header]
    return [
        replace(table, header=header, cells=cells[~is_node]),
        replace(table, header=of_nodes, cells=nodes),
    ]


def sparql_table(file: File) -> Table:
    """A SPARQL result in JSON or XML, with its terms as its TSV has them."""
    syntax = QueryResultsFormat.JSON if "j" in file.suffix else QueryResultsFormat.XML
    try:
        solutions = parse_query_results(file.text(), syntax)
        if not isinstance(solutions, QuerySolutions):
            raise SyntaxError("it has no rows")
        header = list(map(str, solutions.variables))
        rows = [[str(term or "") for term in solution] for solution in solutions]
    except SyntaxError as error:
        raise file.error(error.lineno or 1, f"is not a SPARQL result: {error.msg}") from None
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), range(len(header)), dtype="str")
    return Table(file, header, cells)


def network_tables(file: File) -> list[Table]:
    """The edges and the nodes of a GraphML or GEXF file."""
    import networkx as nx

    read = nx.read_gexf if file.suffix == ".gexf" else nx.read_graphml
    content = file.read()
    # networkx forgets which end is which in an undirected graph.
    for undirected in (b'edgedefault="undirected"', b'type="undirected"'):
        content = content.replace(undirected, undirected.replace(b'"un', b'"'))
    try:
        graph = read(io.BytesIO(content))
    except Exception as error:  # noqa: BLE001 - a damaged file fails anywhere in the library
        raise FactmillError(f"{file.name}: is not valid {file.suffix[1:]}: {error}.") from None
    edges = ({"head": head, "tail": tail} | _said(it) for head, tail, it in graph.edges(data=True))
    nodes = (_said(it) | {"id": node} for node, it in graph.nodes(data=True))
    return [
        _records(_part(file, "edges"), enumerate(edges, 1)),
        _records(_part(file, "nodes"), enumerate(nodes, 1)),
    ]


def _said(attributes: Record) -> Record:
    """The attributes that say something. APOC writes a node's labels as `:Person:Author`."""
    said = {key: it for key, it in attributes.items() if key not in _LAYOUT_ATTRIBUTES}
    if str(said.get("labels", "")).startswith(":"):
        said[":LABEL"] = said.pop("labels").split(":")[1:]
    return said


def _apoc_tables(file: File, records: list[tuple[int, Record]]) -> list[Table]:
    edges, nodes = [], []
    for line, record in records:
        ends = [record]
        if record["type"] == "relationship":
            ends = [_object(record.get(end)) for end in ("start", "end")]
            ids = {":START_ID": ends[0].get("id"), ":END_ID": ends[1].get("id")}
            edges.append((line, ids | {":TYPE": record.get("label")}))
        for node in ends:
            fields = {":ID": node.get("id"), ":LABEL": node.get("labels")}
            nodes.append((line, _object(node.get("properties")) | fields))
    return [_records(file, rows) for rows in (edges, nodes) if rows]


def _records(file: File, records: Iterable[tuple[int, Record]]) -> Table:
    rows = [(line, dict(_flat(record))) for line, record in records]
    header = list(dict.fromkeys(key for _, row in rows for key in row))
    places = {key: at for at, key in enumerate(header)}
    cells = pd.DataFrame([row for _, row in rows], columns=header, dtype="str")
    cells = cells.fillna("").rename(columns=places)
    # Several rows may come from one line, and rows are told apart by their index.
    lines = pd.Index([line for line, _ in rows])
    return Table(file, header, cells.set_axis(lines if lines.is_unique else cells.index + 1))


def _flat(record: Record, prefix: str = "") -> Iterator[tuple[str, str]]:
    """A record's cells. Those of an inner object are named as `head.id` and `head.name` are."""
    for key, value in record.items():
        if isinstance(value, Mapping):
            is_wrapper = key in ("properties", "attributes", "data")
            yield from _flat(dict(value), prefix if is_wrapper else f"{prefix}{key}.")
        else:
            yield prefix + key, _cell(value)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return LIST_MARK.join(filter(None, map(_cell, value)))
    return "" if value is None or isinstance(value, dict) else str(value).strip()


def _is_table(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


def _object(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def _part(file: File, name: str) -> File:
    return replace(file, name=f"{file.name}, {name}")
