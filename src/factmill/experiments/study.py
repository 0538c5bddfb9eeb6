"""What a study's YAML file may say."""

from collections.abc import Collection, Iterable
from itertools import product
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from factmill.core.section import Section
from factmill.experiments.columns import HEADINGS
from factmill.metrics.bootstrap import FIGURES

ILP = "+ILP"
"""What a model's name ends with in the row that shows it after decoding."""

Settings = dict[str, Any]
"""Some of a section's settings, as YAML has them; the section checks them."""


class StudyModel(Section):
    """One model of a study: a preset and what differs from it."""

    preset: str = "default"
    training: Settings = Field(default_factory=dict)
    """Settings that lie over the preset's and the user's."""
    search: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Values to try for training settings; the first seed's validation AP chooses among them."""

    def trials(self) -> list[Settings]:
        """Each combination of the searched values.

        >>> StudyModel(search={"epochs": [1, 2]}).trials(), StudyModel().trials()
        ([{'epochs': 1}, {'epochs': 2}], [{}])
        """
        return [
            dict(zip(self.search, values, strict=True)) for values in product(*self.search.values())
        ]


class StudyTable(Section):
    """One table of the results."""

    title: str
    rows: dict[str, str | None] = Field(default_factory=dict)
    """Each row, with the row that its gains are measured from. Default: all, from the first."""
    columns: tuple[str, ...] = FIGURES
    gains: tuple[str, ...] = ()
    """The figures whose gains are shown, with their intervals."""


class Study(Section):
    """Models to train on the same files, and how to compare them."""

    title: str = "Study"
    models: dict[str, StudyModel] = Field(min_length=1)
    ilp: bool = False
    """Whether each model has a second row, after decoding."""
    rule_mining: Settings = Field(default_factory=dict)
    decoding: Settings = Field(default_factory=dict)
    tables: tuple[StudyTable, ...] = (StudyTable(title="Results", gains=FIGURES),)
    curves: tuple[list[str], ...] = ()
    """The rows in each panel of the plot. Default: all in one."""
    style_shift: tuple[str, str] | None = None
    """A model and the same without types, to list the bags on which they differ most."""

    @property
    def rows(self) -> list[str]:
        """The names of all rows."""
        return [*self.models, *(name + ILP for name in self.models if self.ilp)]

    def baselines(self, table: StudyTable) -> dict[str, str | None]:
        """The rows of `table`, each with the row that it is compared with."""
        first, *others = self.rows
        return table.rows or {first: None, **dict.fromkeys(others, first)}

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if len(set(self.rows)) < len(self.rows):
            raise ValueError(f"a model's name may not be that of another with {ILP}")
        for table in self.tables:
            _check("row", [*table.rows, *filter(None, table.rows.values())], self.rows)
            _check("column", table.columns, HEADINGS)
            _check("gain", table.gains, FIGURES)
        for panel in self.curves:
            _check("row", panel, self.rows)
        _check("model", self.style_shift or (), self.models)
        return self


def _check(what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"there is no {what} {name!r}; choose from {', '.join(known)}")
