"""A table of facts or of entities as a graph, with a note of how it was read."""

import json
import re
from contextlib import suppress
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from factmill.datasets.inputs.columns import LIST_MARK, Table, column_key, find_column
from factmill.datasets.inputs.entity_columns import are_names, find_entity_columns
from factmill.datasets.inputs.fact_columns import FactColumns, find_fact_columns, name_column
from factmill.datasets.inputs.graph import Graph, Reading, attributes_of
from factmill.datasets.inputs.headerless import sample
from factmill.datasets.inputs.rdf import Statement, are_plain_facts, graph_of
from factmill.tables import FACT
from factmill.tables.lookup import is_among, matches

_IRI = r"<?[a-z][a-z0-9+.-]*://\S+"
_LITERAL = re.compile(r'(".*")(?:@([\w-]+)|\^\^(\S+))?', re.DOTALL)
_TYPE_VARIABLES = {"type", "class", "instanceof"}


def read_facts(table: Table) -> Graph:
    """The facts of a table, and the names that it gives."""
    columns = find_fact_columns(table)
    graphs = [_facts_to(table, columns, tail) for tail in columns.tails]
    taken = [f"head from {table.title(columns.head)}"]
    if columns.relation is not None:
        taken.append(f"relation from {table.title(columns.relation)}")
    elif constant := table.file.options.relation:
        taken.append(f"relation {constant!r} from ingestion.relation")
    is_wide = columns.relation is None and not table.file.options.relation
    tails = ", ".join(map(table.title, columns.tails))
    taken.append(
        f"a relation and its tails from each of {tails}" if is_wide else f"tail from {tails}"
    )
    relation = [] if columns.relation is None else [columns.relation]
    ends = [at for at in columns.tails if not (is_wide and _holds_types(table, at))]
    for at in (columns.head, *relation, *ends):
        if (named := _names_column(table, at, always=is_wide or at in relation)) is not None:
            names = _attribute(table, at, "name", _text(table, named))
            graphs.append(Graph(attributes=names.drop_duplicates()))
            taken.append(f"names from {table.title(named)}")
    graph = Graph.join(graphs)
    return graph.with_reading(table.file.short_name, "; ".join(taken))


def read_entities(table: Table) -> Graph:
    """The names, aliases, types and descriptions in a table."""
    ids, names = find_entity_columns(table)
    parts = [_text(table, at) for at in names] or [pd.Series("", table.cells.index, dtype="str")]
    full_names = reduce(lambda name, part: (name + " " + part).str.strip(), parts)
    table.require(pd.DataFrame({"id": table.cells[ids]}))
    table.require_single_rows(pd.DataFrame({"name": full_names}))
    _require_no_lists(table, "id", table.cells[ids])
    rows = [_attribute(table, ids, "name", full_names)]
    taken = [f"id from {table.title(ids)}"]
    taken += [f"name from {' and '.join(map(table.title, names))}"] if names else []
    keys = [column_key(cell) for cell in table.header]
    for attribute, ending in (("aliases", "altlabel"), ("types", "type"), ("description",) * 2):
        own = keys[ids] + ending if keys else ""
        found = keys.index(own) if own in keys else find_column(table.header, attribute)
        if found is not None:
            values = _text(table, found)
            items = values if attribute == "description" else _items(table.header[found], values)
            rows.append(_attribute(table, ids, attribute, items))
            taken.append(f"{attribute} from {table.title(found)}")
    reading = Reading(
        f"rows of entities in {table.file.short_name}", len(table.cells), "; ".join(taken)
    )
    return Graph(attributes=pd.concat(rows), readings=[reading])


def _facts_to(table: Table, columns: FactColumns, tail: int) -> Graph:
    """The facts whose tails are in one column."""
    constant = table.file.options.relation
    rows = pd.DataFrame({"head": _text(table, columns.head), "tail": _text(table, tail)})
    if columns.relation is not None:
        rows["relation"] = _text(table, columns.relation)
    elif constant:
        rows["relation"] = constant
    else:
        rows = rows[(rows != "").all(axis=1)].assign(relation=table.header[tail].lstrip("?"))
    table.require(rows[FACT])
    _require_one_id_space(table, columns.head, tail)
    for role in ("head", "relation"):
        _require_no_lists(table, role, rows[role])
    if _are_lists(rows["tail"]).any():
        rows = rows.assign(tail=rows["tail"].str.split(LIST_MARK)).explode("tail").astype("str")
    if columns.relation is None and not constant:
        if _holds_types(table, tail):
            kinds = _text(table, name_column(table.header, tail) or tail)
            return Graph(attributes=_attribute(table, columns.head, "types", kinds))
    elif _are_statements(rows):
        return _statements_graph(rows[FACT], table.cells[tail], table.file.options.language)
    return Graph(rows[FACT])


def _statements_graph(rows: pd.DataFrame, written: pd.Series, language: str) -> Graph:
    """The graph of rows of RDF, whose tails the file has `written` with quotes and languages."""
    written = written if len(written) == len(rows) else written.loc[rows.index]
    is_link = matches(rows["tail"], _IRI) & ~written.str.startswith('"').to_numpy(bool)
    plain = is_link & ~rows["head"].str.startswith("_:").to_numpy(bool) & are_plain_facts(rows)
    others = (cells[~plain].tolist() for cells in (*(rows[role] for role in FACT), written))
    return graph_of(map(_statement, *others), language, rows[plain])


def _are_lists(cells: pd.Series) -> pd.Series:
    return cells.str.contains(LIST_MARK, regex=False)


def _require_no_lists(table: Table, role: str, cells: pd.Series) -> None:
    if (lists := _are_lists(cells)).any():
        raise table.file.error(
            lists.idxmax(),
            f"the {role} is a list. Give each {role} a record of its own, "
            "or make every column a list of the same length",
        )


def _holds_types(table: Table, at: int) -> bool:
    return column_key(table.header[at]) in _TYPE_VARIABLES


def _are_statements(rows: pd.DataFrame) -> bool:
    """Whether the rows are RDF, in which a tail that is no IRI is a literal."""
    some = sample(rows)
    return bool(
        matches(some["relation"], _IRI).all()
        and matches(rows["relation"].drop_duplicates(), _IRI).all()
        and (matches(some["tail"], _IRI).any() or matches(rows["tail"], _IRI).any())
        and matches(some["head"], _IRI).mean() > 0.5
    )


def _statement(head: str, relation: str, tail: str, written: str) -> Statement:
    literal = _LITERAL.fullmatch(written)
    is_literal = bool(literal) or not re.fullmatch(_IRI, tail)
    if head.startswith("_:") or (not literal and tail.startswith("_:")):
        return Statement(None, relation, tail)
    if not is_literal:
        return Statement(head, relation, tail)
    language, datatype = literal.groups()[1:] if literal else (None, None)
    # CSV leaves out a literal's type, and TSV leaves a number bare.
    is_number = not literal and re.fullmatch(r"[+-]?\d+(\.\d+)?", tail)
    return Statement.literal(
        head, relation, tail, language, "#decimal" if is_number else datatype or ""
    )


def _require_one_id_space(table: Table, head: int, tail: int) -> None:
    """Neo4j lets `:START_ID(Person)` and `:END_ID(City)` number their nodes apart."""
    titles = [table.header[at] for at in (head, tail) if table.header]
    spaces = {title.partition("_ID(")[2] for title in titles}
    if len(spaces) > 1 and (shared := is_among(table.cells[head], table.cells[tail])).any():
        line = table.cells.index[shared][0]
        raise table.file.error(
            line,
            f"the id {table.cells[head][line]!r} is in both {' and '.join(titles)}, for two "
            "entities. Export the graph with ids that are unique among all its nodes",
        )


def _names_column(table: Table, at: int, *, always: bool) -> int | None:
    named = name_column(table.header, at) if table.header else None
    if named is None or always or column_key(table.header[named]).endswith("name"):
        return named
    return named if are_names(table.cells[at], table.cells[named], presumed=False) else None


def _attribute(table: Table, ids: int, attribute: str, values: pd.Series) -> pd.DataFrame:
    """Each id with the value beside it. A list of ids goes with a list of as many values."""
    owners = _text(table, ids)
    owners = owners if owners.index.equals(values.index) else owners.loc[values.index]
    rows = attributes_of(owners, attribute, values)
    if (several := _are_lists(rows["id"]) & (rows["value"] != "")).any():
        uneven = rows["id"].str.count(LIST_MARK) != rows["value"].str.count(LIST_MARK)
        if (uneven := uneven & several).any():
            cause = f"the list in {table.title(ids)} and that of its names differ in length"
            raise table.file.error(uneven.idxmax(), cause)
        lists = {name: rows[name][several].str.split(LIST_MARK) for name in ("id", "value")}
        rows = pd.concat([rows[~several], rows[several].assign(**lists).explode(["id", "value"])])
        rows = rows.astype("str")
    if _are_lists(rows["value"]).any():
        rows = rows.assign(value=rows["value"].str.split(LIST_MARK)).explode("value").astype("str")
    return rows[(rows["id"] != "") & ~_are_lists(rows["id"])]


def _items(title: str, cells: pd.Series) -> pd.Series:
    """Each item of each cell's list. Neo4j and Wikidata's label service have their own marks."""
    mark = f"[|{LIST_MARK}]"
    if column_key(title) == ":label" or title.endswith("[]"):
        mark = f"[;{LIST_MARK}]"
    elif re.fullmatch(r"\W*\w+AltLabel", title) and not cells.str.contains(mark).any():
        mark = ", "
    lists = pc.split_pattern_regex(pa.array(cells), mark)
    items = pd.Series(pc.utf8_trim_whitespace(pc.list_flatten(lists)), dtype="str")
    items = items.set_axis(cells.index[np.asarray(pc.list_parent_indices(lists))])
    return items[items != ""]


def _text(table: Table, at: int) -> pd.Series:
    """A column without the brackets and quotes that SPARQL puts around IRIs and literals."""
    cells = table.cells[at].str.replace("\N{NO-BREAK SPACE}", " ")
    if cells.str.startswith("<").any():
        cells = cells.mask(matches(cells, r"<\w+:[^<>\s]+>"), cells.str.strip("<>"))
    if not cells.str.startswith('"').any():
        return cells
    is_sparql = bool(table.header) and table.header[at].startswith("?")
    literals = cells.str.fullmatch(r'".*"(@[\w-]+|\^\^\S+)' + ("?" if is_sparql else ""))
    return cells.mask(literals, cells[literals].map(_unquoted)) if literals.any() else cells


def _unquoted(literal: str) -> str:
    quoted = literal[: literal.rindex('"') + 1]
    with suppress(ValueError):
        return str(json.loads(quoted))
    return quoted[1:-1]
