"""Values that say the same, of which one is enough."""

import numpy as np
import pandas as pd

from factmill.kb.values import DATE, agree, is_value, plain, value_types

_SLOT = ["head", "relation"]


def compare_values(candidates: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """Each candidate's `row` beside each `other` that agrees, for the same head and relation.

    `finer` is positive where the candidate is the finer date, and negative where the other is.
    """
    own = candidates.loc[is_value(candidates["tail"]), [*_SLOT, "tail"]].reset_index(names="row")
    others = others.loc[is_value(others["tail"]), [*_SLOT, "tail"]].reset_index(names="other_row")
    beside = own.merge(others.rename(columns={"tail": "other"}), on=_SLOT)
    beside = beside[agree(beside["tail"], beside["other"])]
    longer = beside["tail"].str.len() - beside["other"].str.len()
    return beside.assign(finer=np.sign(longer) * (value_types(beside["tail"]) == DATE))


def repeated_values(candidates: pd.DataFrame) -> "pd.Series[str]":
    """By row, why a candidate gives way: to a finer date, or to a likelier number that is close.

    The `candidates` come best first.
    """
    beside = compare_values(candidates, candidates)
    is_beaten = (beside["finer"] < 0) | (
        (beside["finer"] == 0) & (beside["other_row"] < beside["row"])
    )
    beaten = beside[is_beaten].drop_duplicates("row").set_index("row")
    return "The same value as " + plain(beaten["other"])
