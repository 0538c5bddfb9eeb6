"""What a model's numbers stand for. It is fixed in training, and new text is encoded by it."""

from collections.abc import Callable

import pandas as pd

from factmill.core.section import Section
from factmill.corpus.subwords import Pretrained, SubwordTokeniser
from factmill.corpus.tokens import EDGE, Tokens, WordTokeniser

Tokeniser = Callable[[pd.Series], Tokens]


class Encoding(Section):
    """How passages, types and relations are numbered."""

    seed: int
    """What dealt the pairs into folds. New pairs are dealt alike."""
    unfolded_share: float
    """The share of new pairs that are dealt into no fold, and so go to all the fold models."""
    relations: list[str]
    types: list[str]
    uses_types: bool
    mention_types: list[str]
    """What the tokens of mentions are marked with, for an encoder that sees all mentions."""
    vocabulary: list[str]
    """The words of a CNN. A `pretrained` transformer has tokens of its own."""
    pretrained: Pretrained | None
    max_length: int
    margin: int
    closed_share: float | None
    """The share of the training passages that end in a full stop, if their wording is judged."""

    @property
    def edges(self) -> tuple[int, int]:
        """The tokens that open and close a window."""
        return self.pretrained.edges if self.pretrained else (EDGE, EDGE)

    def tokeniser(self) -> Tokeniser:
        """What numbers the tokens."""
        if self.pretrained:
            return SubwordTokeniser(self.pretrained.tokenizer)
        return WordTokeniser(self.vocabulary)
