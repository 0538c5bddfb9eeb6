"""Which columns of a table hold the ids of entities, and which their names."""

from collections.abc import Sequence

import pandas as pd

from factmill.datasets.inputs.columns import Table, column_key, find_column, is_named_in
from factmill.datasets.inputs.fact_columns import name_column
from factmill.datasets.inputs.headerless import first_row, sample
from factmill.datasets.inputs.options import IngestionOptions
from factmill.datasets.inputs.wording import is_code, is_general, words_of

_ID_WORDS = {"id", "identifier", "code", "key", "iri", "uri", "qid"}
_FEW = 20
"""Any more distinct labels, with at most two ids to each, are not the kinds of those ids."""

_ABBREVIATION = 3
"""An id of at most so many letters is no name."""

_SETTINGS = (
    "Name the columns, by name or without a header by number, as in "
    "ingestion.id_column=A,ingestion.name_column=B. Several, as in name_column=B,C, are joined"
)


def is_entity_header(options: IngestionOptions, row: Sequence[str]) -> bool:
    """Whether `row` names the columns of entities. After a code, one such word is a name.

    >>> [is_entity_header(IngestionOptions(), row) for row in (["rank", "URI"], ["Q2", "URI"])]
    [True, False]
    """
    if any(is_named_in(row, text) for text in (options.id_column, options.name_column)):
        return True
    found = {find_column(row, name) for name in ("id", "name")} - {None}
    if len(found) != 1 or found == {0}:
        return bool(found)
    has_attribute = any(find_column(row, it) for it in ("aliases", "types", "description"))
    return has_attribute or not is_code(pd.Series(row[:1]))[0]


def find_entity_columns(table: Table) -> tuple[int, list[int]]:
    """The column of ids, and those that make the name."""
    ids, names = table.given("id_column"), table.given("name_column")
    if not table.header:
        if not ids and (table.cells.shape[1] != 2 or names or first_row(table.cells) == "header"):
            raise table.lacks("needs the column id, and may have name, aliases, types", _SETTINGS)
        if ids and first_row(table.cells[[ids[0], *names]]) == "header":
            raise table.may_have_header()
        return (ids[0], names) if ids else (0, [1])
    at = ids[0] if ids else _id_column(table)
    if names:
        return at, names
    keys = [column_key(cell) for cell in table.header]
    named = table.column("name")
    named = name_column(table.header, at) if named is None else named
    if named is not None and (
        keys[named] != "label" or are_names(table.cells[at], table.cells[named], presumed=True)
    ):
        return at, [named]
    could_be = [place for place, key in enumerate(keys) if "name" in key and place != at]
    if could_be:
        either = " or ".join(map(table.title, could_be))
        raise table.doubt(f"the name may be in {either}", _SETTINGS)
    return at, [keys.index("title")] if "title" in keys else []


def are_names(ids: pd.Series, labels: pd.Series, *, presumed: bool) -> bool:
    """Whether labels name their entities. In a property graph, they are kinds such as `Person`.

    `presumed` is the answer where the ids are words, and nothing shows what the labels are.
    """
    pairs = sample(pd.DataFrame({"id": ids, "label": labels})[labels != ""])
    ids, labels = pairs["id"], pairs["label"]
    kinds = labels.drop_duplicates()
    if 2 * len(kinds) <= ids.nunique():
        return False
    folded = ([column_key(cell) for cell in cells] for cells in (ids, labels))
    alike = [id_ in label or label in id_ for id_, label in zip(*folded, strict=True)]
    if len(kinds) > _FEW or 2 * sum(alike) > len(alike):
        return True
    # Wikidata's classes have names such as "city", and a property graph's kinds are capitalised.
    are_codes = (is_code(ids) | (ids.str.len() <= _ABBREVIATION)).mean() > 0.5
    general = [is_general(kind) and not (are_codes and kind.islower()) for kind in kinds]
    if 2 * sum(general) >= len(kinds):
        return False
    return bool(presumed or are_codes or any(alike) or kinds.str.contains(" ").any())


def _id_column(table: Table) -> int:
    """The column called `id`, or such as `person_id` before the name, or else the name."""
    if (at := table.column("id")) is not None:
        return at
    if (named := table.column("name")) is None:
        raise table.lacks("needs the column id", _SETTINGS)
    # An id that stands among the attributes is one of them.
    attributes = (find_column(table.header, it) for it in ("aliases", "types", "description"))
    end = min((at for at in attributes if at is not None and at > named), default=None)
    found = [at for at, it in enumerate(table.header[:end]) if _ID_WORDS & {*words_of(it)[-1:]}]
    before = [at for at in found if at < named]
    if found and len(before) != 1:
        either = " or ".join(map(table.title, before or [named, *found]))
        raise table.doubt(f"the id may be in {either}", _SETTINGS)
    return before[0] if before else named
