"""A pretrained Hugging Face encoder, which reads each sentence once for all of its pairs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from factmill.errors import FactmillError, extra
from factmill.reader.bags import Batch
from factmill.section import Section
from factmill.text.tokens import Tokens

_WINDOWS_AT_ONCE = 8


@contextmanager
def _hub(name: str) -> Iterator[ModuleType]:
    """The transformers library, quietly, with its failures as the user's to mend."""
    with extra("transformer", "A transformer encoder"):
        import transformers
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise FactmillError(f"{name}: cannot load this transformer: {cause}") from error


class Pretrained(Section):
    """All of a transformer but its weights, so that a saved model needs no download."""

    config: str
    tokenizer: str
    edges: tuple[int, int]

    @classmethod
    def of(cls, name: str) -> Self:
        """Describe the model with this name on the hub, or in this folder."""
        with _hub(name) as hub:
            config = hub.AutoConfig.from_pretrained(name, trust_remote_code=False)
            tokenizer = hub.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        empty = tokenizer("")["input_ids"] or [0]
        return cls(
            config=config.to_json_string(use_diff=False),
            tokenizer=tokenizer.backend_tokenizer.to_str(),
            edges=(empty[0], empty[-1]),
        )


class SubwordTokeniser:
    """Numbers the tokens of sentences as a pretrained model does."""

    def __init__(self, pretrained: Pretrained) -> None:
        self.edges = pretrained.edges
        with _hub("tokenizer"):
            from tokenizers import Tokenizer

            self.tokenizer = Tokenizer.from_str(pretrained.tokenizer)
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


class Transformer(nn.Module):
    """Batch of N rows -> [N, size], from the states of both names and of what lies between."""

    shares_windows = True
    size = 512

    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__()
        with _hub("config") as hub:
            config = hub.AutoConfig.for_model(**json.loads(pretrained.config))
            whole = hub.AutoModel.from_config(config, trust_remote_code=False)
        self.pretrained = _encoder(whole).float().eval()
        self.pretrained.get_input_embeddings().requires_grad_(requires_grad=False)
        self.pair = nn.Sequential(
            nn.LayerNorm(4 * config.hidden_size), nn.Linear(4 * config.hidden_size, self.size)
        )

    def train(self, mode: bool = True) -> Self:
        """Leave the pretrained layers' dropout off: its masks take a fifth of a step on a CPU."""
        super().train(mode)
        self.pretrained.eval()
        return self

    def start_from(self, name: str) -> None:
        """Take the published weights."""
        with _hub(name) as hub:
            published = hub.AutoModel.from_pretrained(
                name, trust_remote_code=False, use_safetensors=True
            )
        self.pretrained.load_state_dict(_encoder(published).state_dict())

    def forward(self, batch: Batch) -> Tensor:
        """Encode each row."""
        states, shift = self._read(batch)
        spans = batch.spans + shift[batch.window, None]
        inner = spans.sort(dim=1).values[:, 1:3]
        between = torch.stack([inner[:, 0] - 1, inner[:, 1] + 1], dim=1)
        head, tail, middle = (_mean(states, span) for span in (*spans.split(2, dim=1), between))
        pair: Tensor = self.pair(torch.cat([head, tail, head * tail, middle], dim=1))
        return pair.tanh()

    def _read(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The tokens' states [T, hidden], shortest window first, and how far each window moved."""
        lengths, order = batch.bounds.diff().sort(stable=True)
        states = []
        for windows, sizes in zip(
            order.split(_WINDOWS_AT_ONCE), lengths.split(_WINDOWS_AT_ONCE), strict=True
        ):
            places = torch.arange(int(sizes[-1]), device=sizes.device)
            real = places < sizes[:, None]
            tokens = batch.tokens[(batch.bounds[windows, None] + places) * real]
            states.append(self.pretrained(input_ids=tokens, attention_mask=real.long())[0][real])
        return torch.cat(states), (lengths.cumsum(0) - lengths)[order.argsort()] - batch.bounds[:-1]


def _encoder(model: Any) -> Any:
    """The model without its decoder, if it has one as T5 and BART do."""
    return model.get_encoder() if hasattr(model, "decoder") else model


def _mean(states: Tensor, spans: Tensor) -> Tensor:
    """[N, hidden]: the mean state in each span [N, 2]."""
    lengths = spans[:, 1] - spans[:, 0]
    starts = lengths.cumsum(0) - lengths
    inside = (spans[:, 0] - starts).repeat_interleave(lengths)
    inside += torch.arange(len(inside), device=inside.device)
    return nn.functional.embedding_bag(inside, states, starts, mode="mean")
