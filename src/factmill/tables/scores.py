"""What every table of scored facts has in common."""

import numpy as np
import pandas as pd


def best_chance(scores: pd.DataFrame) -> pd.Series:
    """The higher of each fact's `probability` and `kb_probability`, which may be missing."""
    return pd.Series(np.fmax(scores["probability"], scores["kb_probability"]), scores.index)


def as_guesses(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores as guesses at the KB's facts, which is what held-out pairs can measure."""
    return scores.assign(probability=scores["kb_probability"], stated=True)
