"""A pretrained model's own tokens."""

from typing import Self

import numpy as np
import pandas as pd

from factmill.core.errors import FactmillError
from factmill.core.hub import from_hub
from factmill.core.section import Section
from factmill.corpus.tokens import Tokens

POSITION_BUCKETS = 64
"""DeBERTa scores each token against every bucket of distances. Its own 256 take a fifth longer."""


class Pretrained(Section):
    """All of a transformer but its weights, so that a saved model needs no download."""

    config: str
    tokenizer: str
    edges: tuple[int, int]

    @classmethod
    def of(cls, name: str, length: int, layers: int | None = None) -> Self:
        """Describe the first `layers` of the model with this name or in this folder.

        It must be able to read `length` tokens.
        """
        config, tokenizer = from_hub("AutoConfig", name), from_hub("AutoTokenizer", name)
        positions = getattr(config, "max_position_embeddings", tokenizer.model_max_length)
        if length > (most := min(positions, tokenizer.model_max_length) - 2):
            raise FactmillError(f"{name} reads {most} tokens at most. Lower training.max_length.")
        if layers and layers < config.num_hidden_layers:
            config.num_hidden_layers = layers
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:layers]
        if getattr(config, "position_buckets", 0) > POSITION_BUCKETS:
            config.position_buckets = POSITION_BUCKETS
        empty = tokenizer("")["input_ids"] or [0]
        return cls(
            config=config.to_json_string(use_diff=False),
            tokenizer=tokenizer.backend_tokenizer.to_str(),
            edges=(empty[0], empty[-1]),
        )


class SubwordTokeniser:
    """Numbers the tokens of texts as a pretrained model does."""

    def __init__(self, tokenizer: str) -> None:
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_str(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def __call__(self, texts: pd.Series) -> Tokens:
        """The tokens of each text."""
        encoded = self.tokenizer.encode_batch(texts.tolist(), add_special_tokens=False)
        return Tokens(
            np.fromiter((token for text in encoded for token in text.ids), np.int32),
            np.fromiter((start for text in encoded for start, _ in text.offsets), np.int64),
            np.fromiter((end for text in encoded for _, end in text.offsets), np.int64),
            np.fromiter(map(len, encoded), np.int64),
        )
