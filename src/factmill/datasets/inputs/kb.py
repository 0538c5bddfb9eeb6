"""The user's KB: its triples, its entities, and the relations to extract."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

import pandas as pd

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.columns import HeaderTest, Table, column_key, has_columns
from factmill.datasets.inputs.entity_columns import is_entity_header
from factmill.datasets.inputs.fact_columns import is_fact_header, names_both_ends
from factmill.datasets.inputs.graph import END_TYPES, Graph, Reading
from factmill.datasets.inputs.graph_exports import (
    json_tables,
    network_tables,
    sparql_table,
    split_apoc,
)
from factmill.datasets.inputs.jsonlines import read_values
from factmill.datasets.inputs.kb_tables import read_entities, read_facts
from factmill.datasets.inputs.rdf import RDF_SUFFIXES, graph_of, read_rdf
from factmill.datasets.inputs.source import File, SourceDataset
from factmill.datasets.inputs.spreadsheet import TOP_ROWS, WORKBOOKS, read_columns, read_tables
from factmill.datasets.inputs.wikidata import is_wikidata, wikidata_statements
from factmill.kb.values import VALUE_TYPES

_OPTIONAL = ["label", *END_TYPES]
_DETAILS = {"description", "pattern", "headtype", "tailtype"}
_JSON = (".json", ".jsonl", ".ndjson")


class TriplesDataset(SourceDataset[Graph]):
    """A KB as tables, RDF, or the export of a graph tool. Without a file, an empty one."""

    def load(self) -> Graph:
        """The facts, with the names and types that the file gives."""
        if self.filepath is None:
            return Graph()
        file = File.at(self.filepath, self.options)
        is_header = partial(is_fact_header, self.options)
        graph = _read(file, is_header, _facts_and_entities)
        if graph.triples.empty:
            raise FactmillError(f"{file.name}: holds no facts.")
        return graph


class EntitiesDataset(SourceDataset[Graph]):
    """Names, aliases, types and descriptions, in any format of a KB. Without a file, none."""

    def load(self) -> Graph:
        """A graph that has attributes and no facts."""
        if self.filepath is None:
            return Graph()
        file = File.at(self.filepath, self.options)
        graph = _read(file, partial(is_entity_header, self.options), _entities)
        if graph.attributes.empty:
            raise FactmillError(f"{file.name}: holds no entities.")
        readings = [it for it in graph.readings if not it.first_fact]
        return Graph(attributes=graph.attributes, readings=readings)


class RelationsDataset(SourceDataset[pd.DataFrame]):
    """The relations to extract: a table, or one a line with an optional label after a tab."""

    def load(self) -> pd.DataFrame:
        """`relation`, `label`, the two types, and the `place` of the line for messages."""
        rows = []
        if self.filepath is not None:
            file = File.at(self.filepath, self.options)
            is_binary = file.suffix in (*WORKBOOKS, ".parquet")
            lines = [] if is_binary else [line.strip() for line in file.text().split("\n")]
            if is_binary or _has_relations_header(file, lines):
                table = read_columns(
                    self.filepath, ["relation"], _OPTIONAL, self.options, _is_relations_header
                )
                rows = table.to_numpy().tolist()
            else:
                for number, line in enumerate(lines, 1):
                    relation, _, label = (cell.strip() for cell in line.partition("\t"))
                    rows.append([relation, label, "", "", f"{file.name}, line {number}"])
            rows = [row for row in rows if row[0] and not row[0].startswith("#")]
            if not rows:
                raise FactmillError(f"{file.name}: is empty. It needs one relation a line.")
        table = pd.DataFrame(rows, columns=["relation", *_OPTIONAL, "place"], dtype="str")
        lower = table["tail_type"].str.lower()
        table["tail_type"] = lower.where(lower.isin(VALUE_TYPES), table["tail_type"])
        return table.assign(relation=table["relation"].str.strip("<>"))


def _has_relations_header(file: File, lines: Sequence[str]) -> bool:
    """Whether a line names the column `relation`, and cannot be a relation with its label."""
    lines = [line for line in lines[:TOP_ROWS] if line and not line.startswith("#")]
    for at, line in enumerate(lines):
        row = line.split("\t") if "\t" in line else re.split("[;,|]", line)
        if len(row) == 1:
            is_table = at == 0 and file.suffix == ".csv"
        else:
            is_table = (
                "\t" not in line
                or len(row) > 2
                or column_key(row[1]) in _DETAILS
                or has_columns(["label"])(row)
            )
        if is_table and "relation" in map(column_key, row):
            return True
    return False


def _is_relations_header(row: Sequence[str]) -> bool:
    is_comment = "".join(row).startswith("#") and row[0] != "#"
    return has_columns(["relation"])(row) and not is_comment


def _read(
    file: File, is_header: HeaderTest, from_tables: Callable[[Sequence[Table]], Graph]
) -> Graph:
    """The graph in a file of any format. Most are tables, or can be seen as tables."""
    if file.suffix in (".srj", ".srx") or _is_sparql_xml(file):
        return from_tables([sparql_table(file)])
    if file.suffix in RDF_SUFFIXES:
        return read_rdf(file)
    if file.suffix in (".graphml", ".gexf"):
        return from_tables(network_tables(file))
    if file.suffix not in _JSON:
        is_either = partial(_is_header_or_entities, file, is_header)
        tables = read_tables(file, is_either if file.suffix in WORKBOOKS else is_header)
        return from_tables([part for table in tables for part in split_apoc(table)])
    rest = read_values(file)
    if (first := next(rest, None)) is None:
        return Graph()
    keys = first[1].keys() if isinstance(first[1], dict) else set()
    if keys & {"@context", "@graph", "@id"}:
        return read_rdf(file)
    if keys >= {"head", "results"}:
        return from_tables([sparql_table(file)])
    if is_wikidata(first[1]):
        graph = graph_of(wikidata_statements(file, chain([first], rest)), file.options.language)
        return graph.with_reading(file.short_name, "read as Wikidata's JSON")
    return from_tables(json_tables(file, [first, *rest], is_header))


def _is_sparql_xml(file: File) -> bool:
    return file.suffix == ".xml" and b"<sparql" in file.read(1000)


def _is_header_or_entities(file: File, is_header: HeaderTest, row: Sequence[str]) -> bool:
    """A workbook may keep its entities on a sheet of their own, with `id` among the columns."""
    return is_header(row) or ("id" in map(column_key, row) and is_entity_header(file.options, row))


def _facts_and_entities(tables: Sequence[Table]) -> Graph:
    """The facts of each table that has some, and the entities of the others."""
    of_facts = list(filter(_holds_facts, tables))
    # Beside tables with a header, one without is more likely notes than facts.
    of_facts = of_facts or [it for it in tables if not it.header and it.cells.shape[1] > 1]
    if not of_facts or len(tables) == 1:
        return read_facts(tables[0])
    graphs = []
    for table in tables:
        if any(table is it for it in of_facts):
            graphs.append(read_facts(table))
        elif table.header and is_entity_header(table.file.options, table.header):
            graphs.append(read_entities(table))
        else:
            graphs.append(_unread(table, "facts or entities"))
    return Graph.join(graphs)


def _entities(tables: Sequence[Table]) -> Graph:
    """The entities of each table that has some. A table of edges may have an `id` too."""
    options = tables[0].file.options
    wanted = [is_entity_header(options, it.header) and not _holds_facts(it) for it in tables]
    wanted[0] |= not any(wanted)
    return Graph.join(
        [
            read_entities(table) if is_wanted else _unread(table, "entities")
            for table, is_wanted in zip(tables, wanted, strict=True)
        ]
    )


def _holds_facts(table: Table) -> bool:
    """Beside `id` and `name`, columns such as `type` and `source` describe an entity."""
    options, header = table.file.options, table.header
    keys = set(map(column_key, header))
    is_of_entities = keys & {"id", ":id"} and keys & {"name", "label"}
    return names_both_ends(options, header) if is_of_entities else is_fact_header(options, header)


def _unread(table: Table, wanted: str) -> Graph:
    what = f"rows in {table.file.short_name} left out"
    return Graph(readings=[Reading(what, len(table.cells), f"it has no header of {wanted}")])
