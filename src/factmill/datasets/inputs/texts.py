"""Texts that a caller holds in memory, as the documents that a file of them would give."""

import logging
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.columns import find_column

logger = logging.getLogger(__name__)

Texts = str | Iterable[Any]
"""One text, a list of them, or a table of them: a DataFrame, or its columns or rows as dicts."""


def documents_of(texts: Texts) -> pd.DataFrame:
    """The `DOCUMENTS`, each named by its place. A missing value is skipped, with a warning."""
    cells = _text_column(_table(texts))
    missing = cells.isna().to_numpy()
    if missing.any():
        logger.warning(
            "Skipped %d of %d texts, which are None or NaN. The first is at place %d.",
            *(missing.sum(), len(cells), missing.argmax()),
        )
    rows = [(str(at), _clean(at, cell)) for at, cell in enumerate(cells) if not missing[at]]
    return pd.DataFrame(rows, columns=["document", "text"], dtype="str").assign(
        number=range(len(rows))
    )


def _table(texts: Texts) -> pd.DataFrame:
    if isinstance(texts, pd.DataFrame):
        return texts
    if isinstance(texts, Mapping):
        columns = {name: pd.Series(_listed(it), dtype=object) for name, it in texts.items()}
        return pd.DataFrame(columns)
    if not isinstance(texts, str | Iterable):
        raise FactmillError(f"Give a text, or a list or table of texts, not {texts!r:.60}.")
    rows = [it if pd.api.types.is_list_like(it) else [it] for it in _listed(texts)]
    return pd.DataFrame(rows, dtype=object)


def _listed(values: Any) -> list[Any]:
    """A list, also of one value, which MLflow's server hands over as an array of no dimensions."""
    plain = values.tolist() if isinstance(values, np.ndarray) else values
    return list(plain) if pd.api.types.is_list_like(plain) else [plain]


def _text_column(table: pd.DataFrame) -> pd.Series:
    """The column with a usual name for text, or else the only one."""
    header = [str(name) for name in table.columns]
    if len(header) < 2:
        return pd.Series(table.to_numpy(object).ravel(), dtype=object)
    place = find_column(header, "text")
    if place is None:
        raise FactmillError(
            f"None of the columns {', '.join(header):.200} is known to hold the texts. "
            "Name that one `text`."
        )
    return table.iloc[:, place]


def _clean(place: int, text: object) -> str:
    """The text with a corpus's line ends and composed accents, and no half of a surrogate pair."""
    if not isinstance(text, str):
        raise FactmillError(f"The text at place {place} is not a string: {text!r:.60}.")
    whole = text.encode(errors="replace").decode()
    return unicodedata.normalize("NFC", whole).replace("\r\n", "\n")
