"""A person's verdicts on facts, and the KB's ids that they mean."""

import re
from difflib import get_close_matches
from unicodedata import normalize

import pandas as pd

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.literals import with_values
from factmill.datasets.inputs.source import SourceDataset
from factmill.datasets.inputs.spreadsheet import read_columns
from factmill.kb.values import is_value
from factmill.tables import FACT, NEW, PAIR, REVIEWS, empty
from factmill.tables.lookup import is_among

_REQUIRED = [*FACT, "verdict"]
_VERDICTS = {"accept": "accept", "accepted": "accept", "reject": "reject", "rejected": "reject"}
_FORMULA_GUARD = r"^'('*[=+\-@\t\r\n])"
"""The apostrophe that the report adds so that a spreadsheet does not run a name as a formula."""


class ReviewsDataset(SourceDataset[pd.DataFrame]):
    """The table that the report saves, or one like it. Without a file, no verdicts."""

    def load(self) -> pd.DataFrame:
        """The rows that have a verdict: the columns of REVIEWS, and each one's `place`."""
        if self.filepath is None:
            return empty(REVIEWS).assign(place="")
        rows = read_columns(self.filepath, _REQUIRED, ["sampled"], self.options)
        rows = rows[rows["verdict"] != ""]
        for role in FACT:
            if len(missing := rows[rows[role] == ""]):
                raise _error(missing, f"the {role} is missing")
        verdicts = rows["verdict"].str.lower().map(_VERDICTS)
        if len(unknown := rows[verdicts.isna()]):
            raise _error(
                unknown, f"the verdict {unknown['verdict'].iloc[0]!r} is not accept or reject"
            )
        return rows.assign(
            **{role: rows[role].str.replace(_FORMULA_GUARD, r"\1", regex=True) for role in FACT},
            verdict=verdicts.astype("str"),
            sampled=rows["sampled"].str.lower().isin(["true", "1", "yes"]),
        )


def match_reviews(
    rows: pd.DataFrame, entities: pd.DataFrame, relation_names: pd.DataFrame
) -> pd.DataFrame:
    """REVIEWS: each judged fact once, under the KB's ids. A name with one bearer will do."""
    if rows.empty:
        return rows.drop(columns="place")
    relations = relation_names.set_index("relation", drop=False)
    named = entities.set_index("id", drop=False)
    spellings = {role: [named["id"], named["name"], named["aliases"]] for role in PAIR}
    spellings["relation"] = [relations["relation"], relations["label"]]
    reviews = rows.assign(relation=_ids(rows, "relation", *spellings["relation"]))
    reviews = with_values(reviews, relation_names)
    reviews = reviews.assign(**{role: _ids(reviews, role, *spellings[role]) for role in PAIR})
    distinct = reviews.drop_duplicates(_REQUIRED)
    if (repeated := distinct.duplicated(FACT)).any():
        fact = distinct.loc[repeated, FACT].iloc[0]
        both = distinct[(distinct[FACT] == fact).all(axis=1)]
        earlier = both["place"].iloc[0].rpartition(", ")[2]
        cause = f"contradicts {earlier}: ({', '.join(fact)}) is both accepted and rejected"
        raise _error(both.iloc[1:], cause)
    return reviews.groupby(_REQUIRED, sort=False)["sampled"].any().reset_index()


def _ids(rows: pd.DataFrame, role: str, ids: pd.Series, *names: pd.Series) -> pd.Series:
    """The id that each row's `role` stands for. `names` are by id, the most telling first."""
    written = rows[role]
    is_id = is_among(written, ids) | is_value(written) | written.str.startswith(NEW)
    unknown = written[~is_id].unique()
    if not len(unknown):
        return written
    spellings = [column.explode().dropna().astype("str") for column in (ids, *names)]
    keyed = [
        (key, it.groupby(it.map(key).to_numpy()).groups)
        for key in (str, _folded)
        for it in spellings
    ]
    meant = {}
    for text in unknown:
        found = (sorted({*groups[key(text)]}) for key, groups in keyed if key(text) in groups)
        bearers: list[str] = next(found, [])
        if len(bearers) != 1:
            if bearers:
                cause = f"may be {' or '.join(map(repr, bearers[:5]))}. Give its id"
            else:
                nearest = get_close_matches(text, spellings[1].tolist(), n=1)
                cause = "is not in the KB" + "".join(f". The nearest is {it!r}" for it in nearest)
            raise _error(rows[written == text], f"the {role} {text!r} {cause}")
        meant[text] = bearers[0]
    return written.map(meant).fillna(written).astype("str")


def _folded(name: str) -> str:
    """A name without its case and spacing. Punctuation stays, as it tells `C++` from `C`."""
    return re.sub(r"[\s_]+", "", normalize("NFC", name)).casefold() or name


def _error(rows: pd.DataFrame, cause: str) -> FactmillError:
    return FactmillError(f"{rows['place'].iloc[0]}: {cause}.")
