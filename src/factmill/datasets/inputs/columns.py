"""A table of a user's, and which of its columns is which. A column in doubt is never taken."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.source import File, UnreadableError

HeaderTest = Callable[[Sequence[str]], bool]

LIST_MARK = "\N{INFORMATION SEPARATOR ONE}"
"""Stands between the items of a cell that was a list in JSON or Parquet."""

_SYNONYMS = {
    "head": "subject source s subj from start :startid src headid sourceid subjectid entity1 item",
    "relation": "predicate property p prop rel relationship relationtype relationid type :type",
    "tail": "object target o obj to end :endid dst tailid targetid objectid entity2 value",
    "id": ":id entityid entity iri uri item qid identifier",
    "name": "label preflabel entityname entitylabel itemlabel",
    "label": "name",
    "aliases": "alias synonyms altlabel altlabels itemaltlabel",
    "types": "type class classes category :label",
    "description": "itemdescription comment",
    "document": "id documentid docid url path filename file title name",
    "text": "content contents body article abstract sentence",
}
_NUMBERS = re.compile(r"[0-9]{1,9}(,[0-9]{1,9})*")
_NEO4J_FIELD = re.compile(r"[^:]*:(ID|START_ID|END_ID|TYPE|LABEL)(\(.*\))?(\{.*\})?")
_NEO4J_TYPE = re.compile(r":(string|int|long|float|double|boolean|date)(\[\])?$", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """The rows that are not empty, as text, indexed by line, with columns numbered from 0.

    `header` is empty where none was found. Empty columns may have been dropped, and then
    `numbers` has the number in the file, from 1, of each that is left.
    """

    file: File
    header: Sequence[str]
    cells: pd.DataFrame
    header_line: int = 1
    numbers: Sequence[int] = ()

    def column(self, name: str) -> int | None:
        """The column that goes by `name`, or else the only one that goes by a synonym."""
        places = find_columns(self.header, name)
        if len(places) > 1:
            raise self.doubt(
                f"the {name} may be in {' or '.join(repr(self.header[at]) for at in places)}",
                "Name it in ingestion.text_column" if name == "text" else f"Call one {name!r}",
            )
        return places[0] if places else None

    def select(self, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
        """The named columns. An optional one that the table lacks is empty."""
        if not has_columns(required)(self.header):
            raise self.lacks(f"needs the columns {', '.join(required)}")
        places = {name: self.column(name) for name in required}
        places |= {name: find_column(self.header, name) for name in optional}
        columns = {name: "" if at is None else self.cells[at] for name, at in places.items()}
        return pd.DataFrame(columns, index=self.cells.index, dtype="str")

    def given(self, setting: str) -> list[int]:
        """The columns that a setting such as `head_column` names; none, if it is not given."""
        text = getattr(self.file.options, setting)
        if text is None:
            return []
        places = given_columns(self.header, text)
        if not places and _NUMBERS.fullmatch(text):
            known = {self._number(at): at for at in range(self.cells.shape[1])}
            numbers = list(map(int, text.split(",")))
            places = [known[it] for it in numbers] if known.keys() >= set(numbers) else []
        if not places:
            raise self.lacks(f"has no column {text!r}, which ingestion.{setting} names")
        return places

    def title(self, at: int) -> str:
        """A column as messages call it."""
        return repr(self.header[at]) if self.header else f"column {self._number(at)}"

    def require(self, cells: pd.DataFrame) -> None:
        """Refuse empty `cells`, and those that a stray quotation mark has run into the next row."""
        for name, column in cells.items():
            if (empty := column == "").any():
                raise self.file.error(empty.idxmax(), f"the {name} is missing")
        self.require_single_rows(cells)

    def require_single_rows(self, cells: pd.DataFrame) -> None:
        """Refuse `cells` that hold the end of one row and the start of another."""
        for name, column in cells.items():
            broken = column[column.str.contains("\n", regex=False)]
            if (merged := broken.str.contains(r"[\t;,|].*\n|\n.*[\t;,|]")).any():
                cause = f"the {name} runs over several rows. Close its quotation mark"
                raise self.file.error(merged.idxmax(), cause)

    def doubt(self, cause: str, remedy: str) -> FactmillError:
        """The error for a table that could be read in more than one way."""
        return FactmillError(self._explain(cause, remedy))

    def may_have_header(self) -> FactmillError:
        """The error for a first row that the settings take for data, and that is unlike it."""
        return self.doubt(
            "looks like a header",
            "If it is one, give the ingestion settings its names in the place of numbers. "
            "If not, put a header above it",
        )

    def lacks(self, cause: str, remedy: str = "") -> UnreadableError:
        """The error for a table that is not of the wanted kind."""
        return UnreadableError(self._explain(cause, remedy))

    def _number(self, at: int) -> int:
        return self.numbers[at] if self.numbers else at + 1

    def _explain(self, cause: str, remedy: str) -> str:
        if not self.header and self.cells.empty:
            return f"{self.file.name}: is empty."
        line = self.header_line if self.header else self.cells.index[0]
        found = ", ".join(map(repr, self.header or self.cells.iloc[0]))[:400]
        shown = f"Its {'columns are' if self.header else 'first row is'} {found}"
        return f"{self.file.name}, line {line}: {cause}.\n" + "\n".join(
            f"{sentence}." for sentence in (shown, remedy) if sentence
        )


def column_key(name: str) -> str:
    """A column's name without its case and punctuation. Neo4j's fields keep their colon.

    >>> [column_key(name) for name in ("?Head ID", ":START_ID(Person)", "code:ID", "name:string")]
    ['headid', ':startid', ':id', 'name']
    """
    field = _NEO4J_FIELD.fullmatch(name)
    key = re.sub(r"[\W_]+", "", field[1] if field else _NEO4J_TYPE.sub("", name)).casefold()
    return f":{key}" if field else key


def find_columns(header: Sequence[str], name: str) -> list[int]:
    """Where `name` stands or, if nowhere, its usual synonyms, the likeliest first."""
    keys = [column_key(cell) for cell in header]
    own = column_key(name)
    spellings = [own] if own in keys else _SYNONYMS.get(name, "").split()
    return [at for spelling in spellings for at, key in enumerate(keys) if key == spelling]


def find_column(header: Sequence[str], name: str) -> int | None:
    """The likeliest of `find_columns`.

    >>> find_column([":START_ID", "Subject", "?object"], "tail")
    2
    """
    return next(iter(find_columns(header, name)), None)


def has_columns(required: Sequence[str]) -> HeaderTest:
    """The test of whether a row names all the `required` columns."""
    return lambda row: all(find_columns(row, name) for name in required)


def is_named_in(row: Sequence[str], text: str | None) -> bool:
    """Whether a setting's `text` gives columns by name, and `row` has them."""
    return bool(text and not _NUMBERS.fullmatch(text) and given_columns(row, text))


def given_columns(header: Sequence[str], text: str) -> list[int]:
    """The column that a setting's `text` names, or those that it lists; none, if one is missing.

    >>> given_columns(["Name", "Born in", "Died in"], "born_in,Died in")
    [1, 2]
    """
    keys = [column_key(cell) for cell in header]
    for names in ([text], text.split(",")):
        if all(name in header or column_key(name) in filter(None, keys) for name in names):
            return [
                header.index(name) if name in header else keys.index(column_key(name))
                for name in names
            ]
    return []
