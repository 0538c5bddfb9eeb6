"""A transformer that reads a passage with all its mentions marked, once for all its pairs."""

import torch
from torch import Tensor, nn

from factmill.models.reader.batch import Batch
from factmill.models.reader.transformer import PretrainedEncoder
from factmill.models.tensors import mixed_precision

PAIR_SIZE = 384
MOST_ENTITIES = 64
MOST_MENTIONS = 8
"""Entities are told apart, and their mentions counted, up to these numbers."""
DISTANCES = 20
"""Distances in tokens go by their half powers of two."""
MARK_SCALE = 0.3
"""A mark is added to a word's vector, which is small beside a step of the head's weights."""
_PADDED_TO = 16
"""Each new shape costs a compilation, so lengths are rounded up to multiples of this."""
_TOKENS_AT_ONCE = 1_024


class PassageEncoder(PretrainedEncoder):
    """Batch of N rows -> [N, size].

    A row is seen through its two mentions, their entities' other mentions, the words between them,
    and the words that both attend to (ATLOP's localised context; Zhou et al. 2021, Equations 9-11).
    """

    size = 2 * PAIR_SIZE

    def __init__(self, config_json: str, mention_types: int) -> None:
        super().__init__(config_json, attn_implementation="eager")
        width = self.pretrained.get_input_embeddings().embedding_dim
        self.most = sizes = (mention_types, MOST_ENTITIES, MOST_MENTIONS)
        self.marks = nn.ModuleList(nn.Embedding(it + 1, width, padding_idx=0) for it in sizes)
        self.distance = nn.Embedding(2 * DISTANCES + 1, self.size)
        for table in (*self.marks, self.distance):
            nn.init.zeros_(table.weight)
        self.norm = nn.LayerNorm(self.width)
        self.of_mentions = nn.Linear(2 * self.width, self.size)
        self.of_words = nn.Linear(self.width, self.size + PAIR_SIZE, bias=False)

    def forward(self, batch: Batch) -> Tensor:
        """Encode each row."""
        padded = -(-batch.bounds.diff() // _PADDED_TO) * _PADDED_TO
        encoded, order = [], []
        for length in padded.unique().tolist():
            for windows in (
                (padded == length).nonzero()[:, 0].split(max(1, _TOKENS_AT_ONCE // length))
            ):
                rows = torch.isin(batch.window, windows).nonzero()[:, 0]
                spans = batch.spans[rows] - batch.bounds[batch.window[rows], None]
                window = torch.searchsorted(windows, batch.window[rows])
                encoded.append(self._pairs(*self._read(batch, windows, length), window, spans))
                order.append(rows)
        return torch.cat(encoded).index_select(0, torch.cat(order).argsort())

    def _read(self, batch: Batch, windows: Tensor, length: int) -> tuple[Tensor, Tensor, Tensor]:
        """The states [W, L, width], the last attention [W, heads, L, L] and the entities [W, L]."""
        places = torch.arange(length, device=windows.device)
        is_real = places < batch.bounds.diff()[windows, None]
        places = (batch.bounds[windows, None] + places) * is_real
        vectors, marks = (
            self.pretrained.get_input_embeddings()(batch.tokens[places]),
            batch.marks[places],
        )
        for table, most, column in zip(self.marks, self.most, marks.unbind(dim=2), strict=True):
            vectors = vectors + MARK_SCALE * table(column.clamp(max=most))
        with mixed_precision(is_large=True):
            output = self.pretrained(
                inputs_embeds=vectors, attention_mask=is_real.long(), output_attentions=True
            )
        return self.norm(output[0].float()), output.attentions[-1].float(), marks[..., 1]

    def _pairs(
        self, states: Tensor, attention: Tensor, entities: Tensor, window: Tensor, spans: Tensor
    ) -> Tensor:
        """[N, size] for rows with these `spans` [N, 4], each in its `window`."""
        own, ends = _mention_weights(window, spans, *entities.shape)  # [W, M, L], [N, 2]
        entity = entities.gather(1, own.argmax(dim=2))
        alike = (entities[:, None] == entity[..., None]) & (entity[..., None] > 0) | (own > 0)
        alike = alike / alike.sum(dim=2, keepdim=True).clamp(min=1)
        mentions = self.of_mentions(torch.cat([own @ states, alike @ states], dim=2))
        as_head, as_tail = (it.flatten(0, 1) for it in mentions.chunk(2, dim=2))
        head, tail = (window[:, None] * own.shape[1] + ends).T
        pair = torch.cat([as_head.index_select(0, head), as_tail.index_select(0, tail)], dim=1)

        attended = ((own + alike)[:, None] @ attention).permute(0, 3, 2, 1)  # [W, L, M, heads]
        shared = (attended @ attended.mT).permute(0, 2, 3, 1).flatten(1, 2)  # [W, M * M, L]
        with mixed_precision(is_large=True):
            projected = self.of_words(states)
        words, between = projected.float().split([self.size, PAIR_SIZE], dim=2)
        cells = ends[:, 0] * own.shape[1] + ends[:, 1]
        contexts = []
        for number, (weights, vectors) in enumerate(zip(shared, words, strict=True)):
            weights = weights.index_select(0, cells[window == number])  # noqa: PLW2901
            contexts.append(weights / (weights.sum(dim=1, keepdim=True) + 1e-12) @ vectors)
        pair = pair + torch.cat(contexts).index_select(0, window.argsort(stable=True).argsort())

        first, last = spans.sort(dim=1).values[:, 1:3].T
        sums = between.cumsum(dim=1).flatten(0, 1)
        start = window * states.shape[1]
        middle = sums.index_select(0, start + last) - sums.index_select(0, start + first - 1)
        steps = (2 * (last - first + 1).log2()).long().clamp(max=DISTANCES - 1) + 1
        pair = pair + self.distance(DISTANCES + steps * (spans[:, 2] - spans[:, 0]).sign())
        one, other = pair.chunk(2, dim=1)
        added = one + other + middle / (last - first + 1)[:, None]
        return torch.cat([one.tanh() * other.tanh(), added.relu()], dim=1)


def _mention_weights(
    window: Tensor, spans: Tensor, windows: int, length: int
) -> tuple[Tensor, Tensor]:
    """[W, M, L]: the mean over each distinct mention's tokens; and each row's two among the M."""
    keys = (window[:, None] * length + spans[:, ::2]) * length + spans[:, 1::2]
    distinct, ends = keys.unique(return_inverse=True)
    owner, start, end = distinct // length**2, distinct // length % length, distinct % length
    number = torch.arange(len(owner), device=owner.device) - torch.searchsorted(owner, owner)
    places = torch.arange(length, device=owner.device)
    weights = torch.zeros(windows, int(number.max()) + 1, length, device=owner.device)
    weights[owner, number] = ((start[:, None] <= places) & (places < end[:, None])) / (end - start)[
        :, None
    ]
    return weights, number[ends]
