"""A user's own rules and affinities, which take the place of those that the KB gives."""

import json

import pandas as pd

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.locations import locate
from factmill.datasets.inputs.source import File, SourceDataset
from factmill.datasets.inputs.spreadsheet import read_columns
from factmill.kb.affinity import NEIGHBOUR
from factmill.kb.rule_kinds import KINDS
from factmill.tables import AFFINITY, RULES

_TRUTH = {"": True, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_PAPER_FILES = {
    "shared_head": "subj_rel",
    "shared_tail": "rel_obj",
    "head_is_tail": "subj_rel_obj",
    "many_heads": "subj_multi",
    "many_tails": "obj_multi",
}


class RulesDataset(SourceDataset[pd.DataFrame]):
    """`RULES` from a table, or from a folder of JSON files as Ye et al. (2020) publish them.

    A table's rows have a `place`, their file and line, for messages.
    """

    def load(self) -> pd.DataFrame:
        """The rules; none, without a file."""
        if self.filepath is None:
            return pd.DataFrame(columns=[*RULES.names, "place"])
        is_folder = locate(self.filepath)[1]["type"] == "directory"
        rules = _read_paper_rules(self.filepath) if is_folder else self._read_table(self.filepath)
        return rules.assign(support=0, confidence=1.0, source="given")

    def _read_table(self, filepath: str) -> pd.DataFrame:
        required = ["kind", "relation", "holds"]
        table = read_columns(filepath, required, ["other", "hard"], self.options)
        table["kind"] = table["kind"].str.lower()
        _require(table, table["kind"].isin(KINDS), f"the kind must be one of {', '.join(KINDS)}")
        has_other = table["kind"].isin([name for name, kind in KINDS.items() if kind.has_other])
        _require(table, (table["other"] != "") | ~has_other, "this kind of rule needs an `other`")
        _require(table, (table["other"] == "") | has_other, "this kind of rule takes no `other`")
        _require(table, table["holds"] != "", "`holds` must be true or false")
        for column in "holds", "hard":
            flags = table[column].str.lower().map(_TRUTH)
            _require(table, flags.notna(), f"`{column}` must be true or false")
            table[column] = flags.astype(bool)
        return table


class AffinitiesDataset(SourceDataset[pd.DataFrame]):
    """`AFFINITY` from a table. Its rows have a `place`, their file and line, for messages."""

    def load(self) -> pd.DataFrame:
        """The cells; none, without a file."""
        if self.filepath is None:
            return pd.DataFrame(columns=[*AFFINITY.names, "place"])
        table = read_columns(
            self.filepath, ["relation", "other"], ["weight", "reason"], self.options
        )
        _require(table, table["other"] != "", "the `other` is missing")
        written = table["weight"].replace("", str(NEIGHBOUR)).str.replace(",", ".")
        weight = pd.to_numeric(written, errors="coerce").astype(float)
        _require(table, weight.between(0, 1), "the weight must be a number from 0 to 1")
        return table.assign(weight=weight, reason=table["reason"].replace("", "given"))


def require_relations(table: pd.DataFrame, relation_names: pd.DataFrame) -> None:
    """Refuse a row of a user's table that names a relation which the KB does not have."""
    written, known = table[table["place"] != ""], set(relation_names["relation"])
    for column, allowed in ("relation", known), ("other", known | {""}):
        wrong = written[~written[column].isin(allowed)]
        if len(wrong):
            place, name = wrong.iloc[0][["place", column]]
            raise FactmillError(f"{place}: the KB has no relation {name!r}.")


def _require(table: pd.DataFrame, sound: "pd.Series[bool]", cause: str) -> None:
    if not sound.all():
        raise FactmillError(f"{table['place'][~sound].iloc[0]}: {cause}.")


def _read_paper_rules(folder: str) -> pd.DataFrame:
    """The files list what is allowed among the relations of relation2id.json; the rest is not."""
    relations = [name for name, *_ in _read_names(folder, "relation2id") if name != "NA"]
    rows = []
    for kind, stem in _PAPER_FILES.items():
        listed = set(_read_names(folder, stem))
        for one in relations:
            if not KINDS[kind].has_other:
                rows.append((kind, one, "", (one,) in listed))
                continue
            # The files put first the relation whose tail is shared, and a mutual rule either way.
            for other in relations:
                if not KINDS[kind].mutual:
                    rows.append((kind, one, other, (other, one) in listed))
                elif one < other:
                    rows.append((kind, one, other, bool({(one, other), (other, one)} & listed)))
    table = pd.DataFrame(rows, columns=["kind", "relation", "other", "holds"])
    return table.assign(hard=~table["holds"], place="")


def _read_names(folder: str, stem: str) -> list[tuple[str, ...]]:
    """The entries of a JSON file, each a relation's name or a list of names."""
    file = File.at(f"{folder.rstrip('/')}/{stem}.json")
    try:
        entries = json.loads(file.text())
        return [(entry,) if isinstance(entry, str) else tuple(map(str, entry)) for entry in entries]
    except json.JSONDecodeError as error:
        raise file.error(error.lineno, f"is not valid JSON: {error.msg}") from None
    except TypeError:
        raise FactmillError(f"{file.name}: must list relations, or pairs of them.") from None
