"""The tables of format 1 that have gained columns."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from factmill.datasets.stored.table import TableDataset

UPGRADES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "relation_names": lambda table: table.assign(head_type="", tail_type=""),
    "pairs": lambda table: table.assign(
        is_known=True, completeness=np.float32(1), is_withheld=False
    ),
    "scores": lambda table: table.assign(kb_probability=table["probability"], is_withheld=False),
}


def upgrade_table(name: str, path: Path) -> pd.DataFrame:
    """The table of this name as it would be today."""
    return UPGRADES.get(name, pd.DataFrame)(TableDataset(str(path)).load())
