"""Which columns of a table hold its facts. A layout is taken only when no other would fit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from factmill.datasets.inputs.columns import Table, column_key, is_named_in
from factmill.datasets.inputs.headerless import first_row, has_relations_in_middle
from factmill.datasets.inputs.options import IngestionOptions
from factmill.datasets.inputs.wording import relation_likeness
from factmill.tables.lookup import matches

_SURE = [
    ("head", "relation", "tail"),
    (":startid", ":type", ":endid"),
    ("subject", "predicate", "object"),
    ("subj", "pred", "obj"),
    ("s", "p", "o"),
    ("h", "r", "t"),
    ("entity1", "relation", "entity2"),
    ("e1", "relation", "e2"),
    ("node1", "label", "node2"),
]
"""Names that mean nothing else when the head's and the tail's stand together."""

_PERIODS = [("from", "to"), ("start", "end")]
_LOOSE = [("source", "target"), ("src", "dst"), *_PERIODS, ("item", "value")]
"""Names that tables also give to a fact's origin, its time or its weight."""

_HEADS = [names[0] for names in (*_SURE, *_LOOSE)]
_TAILS = [names[-1] for names in (*_SURE, *_LOOSE)]
_ENDINGS = ("", "id", "iri", "uri", "entity", "node", "name")
_SURE_RELATIONS = {
    "relation", ":type", "predicate", "pred", "property", "prop", "rel", "relationship",
    "relationtype", "relationshiptype", "reltype", "edgetype",
}  # fmt: skip
_LOOSE_RELATIONS = {
    "type", "label", "kind", "p", "r", "edge", "interaction", "edgelabel", "relationid",
    "relationname", "predicateid", "propertyid",
}  # fmt: skip
_ASIDES = {
    "id", "key", "index", "row", "no", "edgeid", "weight", "confidence", "score", "probability",
    "count", "source", "sources", "origin", "provenance", "reference", "url", "evidence",
    "sentence", "document", "note", "notes", "comment", "comments", "description", "date", "year",
    "since", "until", "time", "timestamp", "timeset", "interval", "color", "colour", "dataset",
    "split", "graph",
}  # fmt: skip
"""Columns that say something about a fact, and are never a part of it."""

_DATE = r"(1[5-9]|20)\d\d(-\d\d(-\d\d([T ].*)?)?)?|\d\d?[./]\d\d?[./]\d{2,4}"
_NUMBER = r"[-+]?[\d.,]+([eE][-+]?\d+)?%?|(?i:true|false|yes|no)"
_DIRECTION = r"(?i:directed|undirected|mixed|mutual)"
_ENOUGH_ROWS = 10
"""In so many rows, a relation that only the first has is a sign of a header."""

_SETTINGS = (
    "Name the columns, by name or without a header by number, as in "
    "ingestion.head_column=A,ingestion.relation_column=B,ingestion.tail_column=C. "
    "For one relation throughout, give ingestion.relation=NAME in place of its column. "
    "For a relation in each of several columns, give ingestion.tail_column=B,C"
)


@dataclass(frozen=True)
class FactColumns:
    """Where a table has its facts. Without a `relation` column, each tail's name is one."""

    head: int
    relation: int | None
    tails: Sequence[int]


def is_fact_header(options: IngestionOptions, row: Sequence[str]) -> bool:
    """Whether `row` names the columns of facts, if only some of them."""
    given = [options.head_column, options.relation_column, options.tail_column]
    if any(is_named_in(row, text) for text in given):
        return True
    if _has_sure_names(row):
        return True
    keys = [key for key in map(column_key, row) if len(key) > 1]
    has_relation = bool((_SURE_RELATIONS | _LOOSE_RELATIONS).intersection(keys))
    return sum(_named_ends(options, row)) + has_relation > 1 or len(_variables(row)) > 1


def names_both_ends(options: IngestionOptions, row: Sequence[str]) -> bool:
    """Whether `row` has a column that may be the head, and one that may be the tail."""
    return all(_named_ends(options, row)) or _has_sure_names(row)


def find_fact_columns(table: Table) -> FactColumns:
    """The columns that the settings name, and for the rest those that are beyond doubt."""
    options = table.file.options
    heads, relations, tails = (table.given(f"{it}_column") for it in ("head", "relation", "tail"))
    if len(heads) > 1 or len(relations) > 1:
        raise table.doubt("a fact has one head and one relation", _SETTINGS)
    if relations and options.relation:
        raise table.doubt("ingestion.relation and relation_column are both given", "Drop one")
    if not table.header:
        return _by_position(table, heads, relations, tails)
    are_named = bool(heads and tails)
    if not are_named:
        ends = _ends(table, heads, tails)
        if ends is None and not (heads or relations or tails) and _is_query_result(table):
            head, *others = _variables(table.header)
            if options.relation and len(others) > 1:
                raise table.doubt("ingestion.relation may be meant for several columns", _SETTINGS)
            return FactColumns(head, None, others)
        if ends is None:
            raise table.doubt("it is not clear which columns are the head and the tail", _SETTINGS)
        heads, tails = [ends[0]], [ends[1]]
    if options.relation:
        _require_no_relation_column(table, heads[0], tails[0], are_named=are_named)
    if relations or options.relation or len(tails) > 1:
        return FactColumns(heads[0], next(iter(relations), None), tails)
    return FactColumns(heads[0], _relation(table, heads[0], tails[0]), tails)


def name_column(header: Sequence[str], at: int) -> int | None:
    """Where the names of a column's ids stand: `cityLabel` for `city`, `head_name` for `head_id`.

    >>> name_column(["head_id", "head_name", "relation"], 0)
    1
    """
    keys = [column_key(cell) for cell in header]
    stems = [keys[at], _stem(keys[at])] if any(map(str.isalpha, keys[at])) else []
    wanted = [stem + ending for ending in ("name", "label") for stem in stems if stem]
    return next((keys.index(key) for key in wanted if key in keys and key != keys[at]), None)


def _has_sure_names(row: Sequence[str]) -> bool:
    keys = set(map(column_key, row))
    return any(keys.issuperset(names) for names in _SURE)


def _named_ends(options: IngestionOptions, row: Sequence[str]) -> list[bool]:
    """Whether `row` names a head, and a tail. A single letter is as likely to be an id."""
    keys = [key for key in map(column_key, row) if len(key) > 1]
    return [
        is_named_in(row, text) or any(_place(keys, word) is not None for word in words)
        for text, words in ((options.head_column, _HEADS), (options.tail_column, _TAILS))
    ]


def _ends(table: Table, heads: Sequence[int], tails: Sequence[int]) -> tuple[int, int] | None:
    """The head's and the tail's column, if no other two could be."""
    keys = [column_key(cell) for cell in table.header]

    def pairs(names: Sequence[Sequence[str]]) -> list[tuple[int, int]]:
        found = {
            (
                heads[0] if heads else _place(keys, words[0]),
                tails[0] if tails else _place(keys, words[-1]),
            )
            for words in names
        }
        return [(head, tail) for head, tail in found if head is not None and tail is not None]

    def dates(ends: Sequence[int]) -> list[bool]:
        return [_all(table, at, _DATE) for at in ends]

    sure = pairs(_SURE[:1]) or pairs(_SURE)
    periods = [] if sure else [ends for ends in pairs(_PERIODS) if all(dates(ends))]
    mixed = [(head, tail) for head in _HEADS for tail in _TAILS]
    found = (
        sure
        or [ends for ends in pairs(_LOOSE) if ends not in periods]
        or [ends for ends in pairs(mixed) if not any(dates(ends))]
        or periods
    )
    if len(found) != 1 or any(keys.count(keys[at]) > 1 for at in found[0]):
        return None
    return found[0] if sure or not _has_rival(table, found[0]) else None


def _has_rival(table: Table, ends: tuple[int, int]) -> bool:
    """Whether another column may be the head or the tail, where loose names suggest the `ends`."""
    keys = [column_key(cell) for cell in table.header]
    others = _unexplained(table, ends)
    texts = [at for at in others if _is_text(table, at)]
    if any(_stem(keys[at]) in (*_HEADS, *_TAILS) for at in texts):
        return True
    if set(others) & set(_variables(table.header)):
        return True
    if texts and any(_all(table, at, _DATE) for at in ends) and _stem(keys[ends[0]]) != "source":
        return True
    # Two ends around their relation are a fact wherever they stand, unless two others could be.
    if ends[1] == ends[0] + 2 and keys[ends[0] + 1] in _SURE_RELATIONS and len(texts) < 2:
        return False
    # People put a fact first, and its origin and time after it.
    return any(at < max(ends) and not _all(table, at, _DATE) for at in others)


def _relation(table: Table, head: int, tail: int) -> int:
    found = _relation_columns(table, head, tail)
    if len(found) != 1:
        either = " or ".join(map(table.title, found))
        cause = f"the relation may be in {either}" if found else "no column holds the relation"
        raise table.doubt(cause, _SETTINGS)
    return found[0]


def _relation_columns(table: Table, head: int, tail: int) -> list[int]:
    """The columns that may hold the relation."""
    keys = [column_key(cell) for cell in table.header]
    others = [at for at in range(len(keys)) if at not in (head, tail)]
    own = {"relation", *(names[1] for names in _SURE if names[0] == _stem(keys[head]))}
    found = (
        [at for at in others if keys[at] in own & _SURE_RELATIONS]
        or [at for at in others if keys[at] in own]
        or [at for at in others if keys[at] in _SURE_RELATIONS]
    )
    # Biolink follows its `predicate` with a `relation`, which is the source's own term for it.
    if [keys[at] for at in found] == ["predicate", "relation"]:
        return found[:1]
    if not found:
        loose = [
            at
            for at in others
            if keys[at] in _LOOSE_RELATIONS
            and not _all(table, at, _DIRECTION)
            and (_is_text(table, at) or keys[at].endswith("id"))
        ]
        labels = {name_column(table.header, at) for at in loose}
        rivals = [at for at in _unexplained(table, (head, tail)) if _is_text(table, at)]
        found = loose and [at for at in (*loose, *rivals) if at not in labels]
    return found


def _require_no_relation_column(table: Table, head: int, tail: int, *, are_named: bool) -> None:
    """Refuse to put `ingestion.relation` in the place of relations that the table gives.

    A column such as `type` may mean something else, so it gives way where the ends `are_named`.
    """
    for at in _relation_columns(table, head, tail):
        is_sure = column_key(table.header[at]) in _SURE_RELATIONS
        differs = not table.cells[at].isin(["", table.file.options.relation]).all()
        if differs and (is_sure or not are_named):
            remedy = "" if is_sure else ", or give ingestion.head_column and tail_column too"
            raise table.doubt(
                f"ingestion.relation would replace the relations in {table.title(at)}",
                f"Drop that setting{remedy}",
            )


def _unexplained(table: Table, ends: Sequence[int]) -> list[int]:
    """The named columns that are not about the `ends`, the relation or the fact as a whole."""
    keys = [column_key(cell) for cell in table.header]
    relations = _SURE_RELATIONS | _LOOSE_RELATIONS
    stems = [_stem(keys[at]) for at in ends] + [key for key in keys if key in relations]
    about = {stem + ending for stem in stems for ending in (*_ENDINGS, "label", "type")}
    known = {"", *about, *relations, *_ASIDES}
    prefixes = tuple(stem for stem in stems[: len(ends)] if len(stem) > 2)
    return [
        at
        for at, key in enumerate(keys)
        if at not in ends and key not in known and not key.startswith(("unnamed", *prefixes))
    ]


def _is_query_result(table: Table) -> bool:
    """Whether the first of some labelled variables is the head of all the others."""
    variables = _variables(table.header)
    keys = [_stem(column_key(cell)) for cell in table.header]
    return (
        len(variables) > 1
        and not _SURE_RELATIONS.intersection(keys)
        and not any(keys[at] in _TAILS for at in variables)
        and not any(_all(table, at, r".*wikidata\.org/.*/P\d+>?") for at in variables)
        and not any(
            _is_text(table, at) for at in _unexplained(table, variables) if at < variables[0]
        )
    )


def _by_position(
    table: Table, heads: Sequence[int], relations: Sequence[int], tails: Sequence[int]
) -> FactColumns:
    constant, width = table.file.options.relation, table.cells.shape[1]
    if heads and len(tails) == 1 and (relations or constant):
        cells = table.cells[[*heads, *relations, *tails]]
        row = first_row(cells)
        if row == "either" and relations and len(cells) > _ENOUGH_ROWS:
            row = "header" if _has_lone_relation(table, relations[0]) else row
        if row == "header":
            raise table.may_have_header()
        return FactColumns(heads[0], next(iter(relations), None), tails)
    # A row or two with a delimiter too many must not hide that the rest are triples.
    if width > 3 and 0 < (spilt := (table.cells.iloc[:, 3:] != "").any(axis=1)).mean() < 0.5:
        raise table.file.error(spilt.idxmax(), "has more cells than the other lines")
    if heads or relations or tails or constant or width != 3:
        raise table.lacks("needs the columns head, relation and tail", _SETTINGS)
    if not (has_relations_in_middle(table.cells) and _starts_with_a_fact(table)):
        raise table.lacks("has no known header, and may not be head, relation and tail", _SETTINGS)
    return FactColumns(0, 1, [2])


def _starts_with_a_fact(table: Table) -> bool:
    if (row := first_row(table.cells)) != "either":
        return row == "data"
    head, relation, tail = relation_likeness(table.cells.iloc[0])
    return bool(relation > max(head, tail)) and not _has_lone_relation(table, 1)


def _has_lone_relation(table: Table, at: int) -> bool:
    """Whether every relation recurs below the first row, whose own does not."""
    return bool(table.cells[at].iloc[1:].duplicated(keep=False).all())


def _variables(header: Sequence[str]) -> list[int]:
    """The columns that have a column of names, as `?city` has `?cityLabel`."""
    return [at for at in range(len(header)) if name_column(header, at) is not None]


def _place(keys: Sequence[str], word: str) -> int | None:
    endings = _ENDINGS if len(word) > 1 else [""]
    return next((keys.index(word + it) for it in endings if word + it in keys), None)


def _stem(key: str) -> str:
    return key if key.startswith(":") else re.sub(f"(?<=...)({'|'.join(_ENDINGS[1:])})$", "", key)


def _is_text(table: Table, at: int) -> bool:
    return not _all(table, at, f"{_NUMBER}|{_DATE}|{_DIRECTION}|")


def _all(table: Table, at: int, pattern: str) -> bool:
    """Whether a column has cells, and all that are filled match `pattern`."""
    cells = table.cells[at]
    if not matches(cells.head(_ENOUGH_ROWS), f"{pattern}|").all():  # spares most columns a scan
        return False
    fitting = matches(cells, pattern)
    return bool(fitting.any() and (fitting | (cells == "")).all())
