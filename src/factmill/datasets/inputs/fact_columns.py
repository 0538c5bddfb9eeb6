"""Which columns of a table hold its facts. A layout is taken only when no other would fit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from factmill.datasets.inputs.columns import Table, column_key, given_columns
from factmill.datasets.inputs.options import IngestionOptions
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

_LOOSE = [("source", "target"), ("src", "dst"), ("from", "to"), ("start", "end"), ("item", "value")]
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
    "since", "until", "time", "timestamp", "timeset", "interval", "color", "colour",
}  # fmt: skip
"""Columns that say something about a fact, and are never a part of it."""

_DATE = r"(1[5-9]|20)\d\d(-\d\d(-\d\d([T ].*)?)?)?|\d\d?[./]\d\d?[./]\d{2,4}"
_NUMBER = r"[-+]?[\d.,]+([eE][-+]?\d+)?%?|(?i:true|false|yes|no)"
_DIRECTION = r"(?i:directed|undirected|mixed|mutual)"
_VERB = r"(.*[/#:])?(\p{Ll}[^\d/#:]*|\p{Lu}[\p{Lu}_ ]{2,})"
"""Words such as `born_in` and `BORN_IN`, which a name or a code is not."""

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
    if any(text and not text[0].isdigit() and given_columns(row, text) for text in given):
        return True
    keys = [column_key(cell) for cell in row]
    # Single letters are as likely to be ids, unless they are all there.
    if any(set(names) <= set(keys) for names in _SURE):
        return True
    keys = [key for key in keys if len(key) > 1]
    roles = [
        any(_place(keys, word) is not None for word in _HEADS),
        any(_place(keys, word) is not None for word in _TAILS),
        bool((_SURE_RELATIONS | _LOOSE_RELATIONS).intersection(keys)),
    ]
    return sum(roles) > 1 or len(_variables(row)) > 1


def find_fact_columns(table: Table) -> FactColumns:
    """The columns that the settings name, and for the rest those that are beyond doubt."""
    options = table.file.options
    heads, relations, tails = (table.given(f"{it}_column") for it in ("head", "relation", "tail"))
    if len(heads) > 1 or len(relations) > 1:
        raise table.doubt("a fact has one head and one relation", _SETTINGS)
    if not table.header:
        return _by_position(table, heads, relations, tails)
    if not (heads and tails):
        ends = _ends(table, heads, tails)
        if ends is None and not (heads or relations or tails) and _is_query_result(table):
            head, *others = _variables(table.header)
            return FactColumns(head, None, others)
        if ends is None:
            raise table.doubt("it is not clear which columns are the head and the tail", _SETTINGS)
        heads, tails = [ends[0]], [ends[1]]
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


def is_verb(cells: pd.Series) -> pd.Series:
    """Whether each cell is written as relations and the titles of columns are.

    >>> is_verb(pd.Series(["born_in", "KNOWS", "Ada", "q42"])).tolist()
    [True, True, False, False]
    """
    return pd.Series(matches(cells, _VERB), cells.index)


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

    sure = pairs(_SURE[:1]) or pairs(_SURE)
    mixed = [(head, tail) for head in _HEADS for tail in _TAILS]
    undated = (
        [ends for ends in pairs(names) if not any(_all(table, at, _DATE) for at in ends)]
        for names in (_LOOSE, mixed)
    )
    found = sure or next(filter(None, undated), [])
    if len(found) != 1 or any(keys.count(keys[at]) > 1 for at in found[0]):
        return None
    if not sure:
        # People put a fact first, and its origin and time after it.
        for at in _unexplained(table, found[0]):
            is_end = _stem(keys[at]) in (*_HEADS, *_TAILS) and _is_text(table, at)
            is_variable = at in _variables(table.header)
            if is_end or is_variable or (at < max(found[0]) and not _all(table, at, _DATE)):
                return None
    return found[0]


def _relation(table: Table, head: int, tail: int) -> int:
    keys = [column_key(cell) for cell in table.header]
    others = [at for at in range(len(keys)) if at not in (head, tail)]
    own = {"relation", *(names[1] for names in _SURE if names[0] == _stem(keys[head]))}
    found = (
        [at for at in others if keys[at] == "relation"]
        or [at for at in others if keys[at] in own]
        or [at for at in others if keys[at] in _SURE_RELATIONS]
    )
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
    if len(found) != 1:
        either = " or ".join(map(table.title, found))
        cause = f"the relation may be in {either}" if found else "no column holds the relation"
        raise table.doubt(cause, _SETTINGS)
    return found[0]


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
        return FactColumns(heads[0], next(iter(relations), None), tails)
    # A row or two with a delimiter too many must not hide that the rest are triples.
    if width > 3 and 0 < (spilt := (table.cells.iloc[:, 3:] != "").any(axis=1)).mean() < 0.5:
        raise table.file.error(spilt.idxmax(), "has more cells than the other lines")
    if heads or relations or tails or constant or width != 3:
        raise table.lacks("needs the columns head, relation and tail", _SETTINGS)
    verbs = table.cells.apply(is_verb)
    # Relations are fewer than entities, and are written in another way.
    likeness = [(verbs[at].mean() > 0.5, -table.cells[at].nunique()) for at in range(3)]
    if likeness[1] < max(likeness) or not _starts_with_a_fact(table.cells, verbs):
        raise table.lacks("has no known header, and may not be head, relation and tail", _SETTINGS)
    return FactColumns(0, 1, [2])


def _starts_with_a_fact(cells: pd.DataFrame, verbs: pd.DataFrame) -> bool:
    """Whether the first row looks like the rest, as a header would not."""
    (head, relation, tail), rest = cells.iloc[0], cells.iloc[1:]
    if rest.empty or (rest[1] == relation).any():
        return True
    alike = (verbs.iloc[1:] == verbs.iloc[0]).all(axis=1).any()
    recurs = rest[[0, 2]].isin([head, tail]).any(axis=None)
    stands_out = verbs.iloc[0].tolist() == [False, True, False]
    return bool(alike and (recurs or (stands_out and not rest[1].duplicated(keep=False).all())))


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
    fitting = matches(cells, pattern)
    return bool(fitting.any() and (fitting | (cells == "")).all())
