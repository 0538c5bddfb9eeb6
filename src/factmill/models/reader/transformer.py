"""A pretrained Hugging Face encoder, which reads each sentence once for all of its pairs."""

import json
from typing import Any, Self

import torch
from torch import Tensor, nn

from factmill.core.hub import from_hub, transformers
from factmill.corpus.subwords import POSITION_BUCKETS
from factmill.models.reader.batch import Batch

_WINDOWS_AT_ONCE = 8
_DISTANCES = "encoder.rel_embeddings.weight"


class PretrainedEncoder(nn.Module):
    """What the encoders share that are built on a transformer."""

    shares_windows = True
    size: int

    def __init__(self, config_json: str, **options: str) -> None:
        super().__init__()
        library = transformers()
        config = library.AutoConfig.for_model(**json.loads(config_json))
        whole = library.AutoModel.from_config(config, trust_remote_code=False, **options)
        self.width: int = config.hidden_size
        self.pretrained = _encoder(whole).float().eval()
        self.pretrained.get_input_embeddings().requires_grad_(requires_grad=False)

    def train(self, mode: bool = True) -> Self:
        """Leave the pretrained layers' dropout off: its masks take a fifth of a step on a CPU."""
        super().train(mode)
        self.pretrained.eval()
        return self

    def start_from(self, name: str) -> None:
        """Take the published weights of the layers and the distances that are kept."""
        published = _encoder(from_hub("AutoModel", name))
        weights = published.state_dict()
        if getattr(published.config, "position_buckets", 0) > POSITION_BUCKETS:
            weights[_DISTANCES] = weights[_DISTANCES][_kept_buckets(published.encoder)]
        self.pretrained.load_state_dict({it: weights[it] for it in self.pretrained.state_dict()})


class Transformer(PretrainedEncoder):
    """Batch of N rows -> [N, size], from the states of both names and of what lies between."""

    size = 512

    def __init__(self, config_json: str) -> None:
        super().__init__(config_json)
        self.pair = nn.Sequential(
            nn.LayerNorm(4 * self.width), nn.Linear(4 * self.width, self.size)
        )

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


def _kept_buckets(encoder: Any) -> Tensor:
    """For each of the fewer buckets, the published one of a distance that falls in it."""
    from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

    farthest = encoder.max_relative_positions
    distances = torch.arange(1 - farthest, farthest)
    kept, published = (
        make_log_bucket_position(distances, count, farthest).long() + count
        for count in (POSITION_BUCKETS, encoder.position_buckets)
    )
    rows: Tensor = published[torch.searchsorted(kept, torch.arange(2 * POSITION_BUCKETS))]
    return rows


def _mean(states: Tensor, spans: Tensor) -> Tensor:
    """[N, hidden]: the mean state in each span [N, 2]."""
    lengths = spans[:, 1] - spans[:, 0]
    starts = lengths.cumsum(0) - lengths
    inside = (spans[:, 0] - starts).repeat_interleave(lengths)
    inside += torch.arange(len(inside), device=inside.device)
    return nn.functional.embedding_bag(inside, states, starts, mode="mean")
