"""A table of facts or of entities as a graph, with a note of how it was read."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

import pandas as pd

from factmill.datasets.inputs.columns import (
    LIST_MARK,
    Table,
    column_key,
    find_column,
    given_columns,
)
from factmill.datasets.inputs.fact_columns import (
    FactColumns,
    find_fact_columns,
    is_verb,
    name_column,
)
from factmill.datasets.inputs.graph import Graph, Reading, attributes_of
from factmill.datasets.inputs.options import IngestionOptions
from factmill.datasets.inputs.rdf import Statement, graph_of
from factmill.tables import FACT
from factmill.tables.lookup import is_among, matches

_IRI = r"<?[a-z][a-z0-9+.-]*://\S+"
_LITERAL = re.compile(r'(".*")(?:@([\w-]+)|\^\^\S+)?', re.DOTALL)
_TYPE_VARIABLES = {"type", "class", "instanceof"}
_FEW = 20
"""Any more distinct labels, with at most two ids to each, are not the kinds of those ids."""

_SETTINGS = (
    "Name the columns, by name or without a header by number, as in "
    "ingestion.id_column=A,ingestion.name_column=B. Several, as in name_column=B,C, are joined"
)


def read_facts(table: Table) -> Graph:
    """The facts of a table, and the names that it gives."""
    columns = find_fact_columns(table)
    graphs = [_facts_to(table, columns, tail) for tail in columns.tails]
    taken = [f"head from {table.title(columns.head)}"]
    if columns.relation is not None:
        taken.append(f"relation from {table.title(columns.relation)}")
    is_wide = columns.relation is None and table.file.options.relation is None
    tails = ", ".join(map(table.title, columns.tails))
    taken.append(
        f"a relation and its tails from each of {tails}" if is_wide else f"tail from {tails}"
    )
    relation = [] if columns.relation is None else [columns.relation]
    ends = [at for at in columns.tails if not (is_wide and _holds_types(table, at))]
    for at in (columns.head, *relation, *ends):
        if (named := _names_column(table, at, always=is_wide or at in relation)) is not None:
            graphs.append(Graph(attributes=_attribute(table, at, "name", _text(table, named))))
            taken.append(f"names from {table.title(named)}")
    graph = Graph.join(graphs)
    return graph.with_reading(table.file.short_name, "; ".join(taken))


def is_entity_header(options: IngestionOptions, row: Sequence[str]) -> bool:
    """Whether `row` names the columns of entities."""
    given = (text for text in (options.id_column, options.name_column) if text)
    return any(find_column(row, name) is not None for name in ("id", "name")) or any(
        not text[0].isdigit() and given_columns(row, text) for text in given
    )


def read_entities(table: Table) -> Graph:
    """The names, aliases, types and descriptions in a table."""
    ids, names = _entity_columns(table)
    full_names = pd.Series("", table.cells.index, dtype="str")
    for at in names:
        full_names = (full_names + " " + _text(table, at)).str.strip()
    table.require(pd.DataFrame({"id": table.cells[ids]}))
    table.require_single_rows(pd.DataFrame({"name": full_names}))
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
    for role in FACT:
        if rows[role].str.contains(LIST_MARK, regex=False).any():
            rows = (
                rows.assign(**{role: rows[role].str.split(LIST_MARK)}).explode(role).astype("str")
            )
    if columns.relation is None and not constant:
        if _holds_types(table, tail):
            kinds = _text(table, name_column(table.header, tail) or tail)
            return Graph(attributes=_attribute(table, columns.head, "types", kinds))
    elif _are_statements(rows):
        written = table.cells[tail].loc[rows.index]
        statements = map(_statement, rows["head"], rows["relation"], rows["tail"], written)
        return graph_of(statements, table.file.options.language)
    return Graph(rows[FACT])


def _holds_types(table: Table, at: int) -> bool:
    return column_key(table.header[at]) in _TYPE_VARIABLES


def _are_statements(rows: pd.DataFrame) -> bool:
    """Whether the rows are RDF, in which a tail that is no IRI is a literal."""
    return bool(
        matches(rows["relation"].drop_duplicates(), _IRI).all()
        and matches(rows["tail"], _IRI).any()
        and matches(rows["head"], _IRI).mean() > 0.5
    )


def _statement(head: str, relation: str, tail: str, written: str) -> Statement:
    literal = _LITERAL.fullmatch(written)
    is_literal = bool(literal) or not re.fullmatch(_IRI, tail)
    if head.startswith("_:") or (not literal and tail.startswith("_:")):
        return Statement(None, relation, tail)
    return Statement(head, relation, tail, is_literal, literal[2] if literal else None)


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


def _entity_columns(table: Table) -> tuple[int, list[int]]:
    """The column of ids, and those that make the name."""
    ids, names = table.given("id_column"), table.given("name_column")
    if not table.header:
        if ids:
            return ids[0], names
        verbs = table.cells.apply(is_verb)
        unlike = len(verbs) > 1 and not (verbs.iloc[1:] == verbs.iloc[0]).all(axis=1).any()
        if table.cells.shape[1] != 2 or names or unlike:
            raise table.lacks("needs the column id, and may have name, aliases, types", _SETTINGS)
        return 0, [1]
    at = ids[0] if ids else table.column("id")
    if at is None and (at := table.column("name")) is None:
        raise table.lacks("needs the column id", _SETTINGS)
    if names:
        return at, names
    keys = [column_key(cell) for cell in table.header]
    named = table.column("name")
    named = name_column(table.header, at) if named is None else named
    if named is not None and (keys[named] != "label" or _are_names(table, at, named)):
        return at, [named]
    could_be = [place for place, key in enumerate(keys) if "name" in key and place != at]
    if could_be:
        either = " or ".join(map(table.title, could_be))
        raise table.doubt(f"the name may be in {either}", _SETTINGS)
    return at, [keys.index("title")] if "title" in keys else []


def _names_column(table: Table, at: int, *, always: bool) -> int | None:
    named = name_column(table.header, at) if table.header else None
    if named is None or always or column_key(table.header[named]).endswith("name"):
        return named
    return named if _are_names(table, at, named) else None


def _are_names(table: Table, ids: int, labels: int) -> bool:
    """Whether labels name their entities. In a property graph, they are kinds such as `Person`."""
    pairs = pd.DataFrame({"id": _text(table, ids), "label": _text(table, labels)})
    pairs = pairs[pairs["label"] != ""].drop_duplicates()
    kinds = pairs["label"].nunique()
    if 2 * kinds <= pairs["id"].nunique():
        return False
    if kinds > _FEW or not matches(pairs["id"], r"\p{Lu}\p{Ll}[^\d_]*").all():
        return True
    return any(map(str.__contains__, pairs["label"], pairs["id"]))


def _attribute(table: Table, ids: int, attribute: str, values: pd.Series) -> pd.DataFrame:
    rows = attributes_of(_text(table, ids).loc[values.index], attribute, values)
    return rows[rows["id"] != ""].drop_duplicates()


def _items(title: str, cells: pd.Series) -> pd.Series:
    """Each item of each cell's list. Neo4j and Wikidata's label service have their own marks."""
    mark = f"[|{LIST_MARK}]"
    if column_key(title) == ":label" or title.endswith("[]"):
        mark = f"[;{LIST_MARK}]"
    elif re.fullmatch(r"\W*\w+AltLabel", title) and not cells.str.contains(mark).any():
        mark = ", "
    return cells[cells != ""].str.split(mark, regex=True).explode().astype("str").str.strip()


def _text(table: Table, at: int) -> pd.Series:
    """A column without the brackets and quotes that SPARQL puts around IRIs and literals."""
    cells = table.cells[at].str.replace("\N{NO-BREAK SPACE}", " ")
    if cells.str.startswith("<").any():
        cells = cells.str.replace(r"^<(\w+:[^<>\s]+)>$", r"\1", regex=True)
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
