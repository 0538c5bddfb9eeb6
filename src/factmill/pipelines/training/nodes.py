"""The nodes of the `training` stage. They import torch only if they run, as that takes seconds."""

from typing import Any

import pandas as pd

from factmill.bundle import Bundle, Shelf
from factmill.model.inputs import Aligned, Inputs
from factmill.model.options import TrainingOptions
from factmill.parts import Parts
from factmill.text.vectors import choose_vectors, train_vectors


def train_word_vectors(sentences: Parts, published: Bundle | None, size: int, seed: int) -> Bundle:
    """The user's word vectors or, without any, some that are trained on the sentences."""
    if published:
        return choose_vectors(sentences, published)
    return train_vectors(sentences, size, seed)


def fit_extractor(
    options: TrainingOptions, seed: int, shelf: Shelf, **tables: Any
) -> tuple[Bundle, pd.DataFrame]:
    """The trained model, and its losses by epoch."""
    from factmill.model.fitting import fit

    return fit(Inputs(**tables), options, seed, shelf)


def score_pairs(extractor: Bundle, **tables: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each pair's probabilities, and the sentences behind them."""
    from factmill.model.extractor import Extractor
    from factmill.model.scoring import score_with_evidence

    return score_with_evidence(Extractor.of(extractor), Aligned(**tables))


def keep_test_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """The held-out pairs' scores."""
    return scores[scores["split"] == "test"].rename(columns={"probability": "score"})
