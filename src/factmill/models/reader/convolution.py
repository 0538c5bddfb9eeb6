"""The CNN and the piecewise CNN (Zeng et al. 2014, 2015), computed from tables.

Convolution is linear, so what it makes of a token is the sum of five table rows: one for each of
the three words under the filter, and one for the distance to each name. The tables are small,
since a batch has few distinct words, and the sums cost a thirtieth of the products they replace.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from factmill.corpus.tokens import HEAD, TAIL
from factmill.models.options import ReaderOptions
from factmill.models.reader.batch import Batch

WIDTH = 3
POSITION_SIZE = 5
FARTHEST = 60
_TOKENS_IN_CACHE = 8_192


class Convolution(nn.Module):
    """Batch of N rows -> [N, size]: the highest response of each filter in the sentence."""

    pieces = 1
    shares_windows = False

    def __init__(self, words: int, word_size: int, options: ReaderOptions) -> None:
        super().__init__()
        self.size = self.pieces * options.filters
        self.mask_names = options.mask_names
        self.words = nn.Embedding(words, word_size, sparse=True)
        self.positions = nn.Parameter(torch.randn(2, POSITION_SIZE, 2 * FARTHEST + WIDTH) * 0.5)
        self.filters = nn.Conv1d(word_size + 2 * POSITION_SIZE, options.filters, WIDTH)

    def forward(self, batch: Batch) -> Tensor:
        """Encode each row."""
        place = torch.arange(len(batch.tokens), device=batch.tokens.device)
        row = torch.repeat_interleave(batch.bounds.diff())
        spans = batch.spans.index_select(0, row)
        # A name is one position, as it is one token in the papers' corpora.
        distances = place[:, None] - place[:, None].clamp(spans[:, ::2], spans[:, 1::2] - 1)
        tokens = batch.tokens
        if self.mask_names:
            tokens = tokens.masked_fill(distances[:, 1] == 0, TAIL)
            tokens = tokens.masked_fill(distances[:, 0] == 0, HEAD)

        distances = distances.clamp(-FARTHEST, FARTHEST) + FARTHEST
        with torch.autocast(tokens.device.type, enabled=False):
            factors, starts = self._factors(tokens, distances), self._piece_starts(batch)
            pooled: Tensor = _HighestSums.apply(*factors, starts)  # type: ignore[no-untyped-call]
        # This is tanh, at a third of the cost of torch's own on a CPU.
        return pooled.view(-1, self.size).mul(2).sigmoid_().mul(2).sub_(1)

    def _piece_starts(self, batch: Batch) -> Tensor:
        return batch.bounds[:-1]

    def _factors(self, tokens: Tensor, distances: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """What makes a table of responses, and the five rows [5, T] that sum to each token's.

        The table starts with the rows of the distances. Then each word's vector times the filters'
        weights gives a row for each place under the filter.
        """
        present = torch.bincount(tokens) > 0
        words, word = present.nonzero()[:, 0], (present.cumsum(0) - 1)[tokens]
        sizes = [self.words.embedding_dim, POSITION_SIZE, POSITION_SIZE]
        for_words, for_head, for_tail = self.filters.weight.split(sizes, dim=1)
        by_head = functional.conv1d(self.positions[0], for_head, self.filters.bias).T
        by_tail = functional.conv1d(self.positions[1], for_tail).T

        word = 2 * len(by_head) + word
        under_filter = [word.roll(1), word + len(words), word.roll(-1) + 2 * len(words)]
        terms = torch.stack([distances[:, 0], len(by_head) + distances[:, 1], *under_filter])
        weights = for_words.permute(2, 1, 0).contiguous()  # [WIDTH, word size, filters]
        return torch.cat([by_head, by_tail]), self.words(words), weights, terms


class PiecewiseConvolution(Convolution):
    """The same, pooled apart up to the first name, up to the second, and after it."""

    pieces = 3

    def _piece_starts(self, batch: Batch) -> Tensor:
        first, second = batch.spans[:, 1::2].aminmax(dim=1)
        # With this and the edge tokens, no piece is ever empty.
        first = first.minimum(second - 1)
        return torch.stack([batch.bounds[:-1], first, second], dim=1).flatten()


class _HighestSums(torch.autograd.Function):
    """For each piece and filter, the highest over its tokens of the sum of their table rows.

    A maximum is several times faster without its argument, so the place of each token rides in
    the last bits of its sums: eight, or as many as the longest piece needs. The gradient then goes
    to the one token that won.
    """

    @staticmethod
    def forward(
        ctx: Any, first: Tensor, vectors: Tensor, weights: Tensor, terms: Tensor, starts: Tensor
    ) -> Tensor:
        # The table is the largest thing in a step, so its parts are computed where they belong.
        table = first.new_empty(len(first) + WIDTH * len(vectors), first.shape[1])
        table[: len(first)] = first
        for rows, at_offset in zip(table[len(first) :].chunk(WIDTH), weights, strict=True):
            torch.mm(vectors, at_offset, out=rows)
        count = terms.shape[1]
        pieces = torch.repeat_interleave(starts.diff(append=starts.new_tensor([count])))
        places = (torch.arange(count, device=table.device) - starts[pieces]).int()
        mask = 2 ** max(8, int(places.max()).bit_length()) - 1
        highest = table.new_full((len(starts), table.shape[1]), -torch.inf)
        of_tokens = (terms.T.contiguous(), pieces[:, None], places[:, None])
        for rows, piece, place in zip(
            *(it.split(_TOKENS_IN_CACHE) for it in of_tokens), strict=True
        ):
            sums = functional.embedding_bag(rows, table, mode="sum")
            if ctx.needs_input_grad[0]:
                sums.view(torch.int32).bitwise_and_(~mask).bitwise_or_(place)
            highest.scatter_reduce_(0, piece.expand_as(sums), sums, "amax")
        ctx.rows, ctx.mask = len(table), mask
        ctx.save_for_backward(vectors, weights, terms, starts, highest)
        return highest

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        vectors, weights, terms, starts, highest = ctx.saved_tensors
        # With a row for each filter, a row's sums stay in the cache and threads can share the rows.
        gradient = gradient.T.contiguous()
        winners = starts.new_empty(gradient.shape)
        winners.copy_((highest.view(torch.int32) & ctx.mask).T).add_(starts)
        of_table = gradient.new_zeros(len(gradient), ctx.rows)
        for rows in terms:
            of_table.scatter_add_(1, rows.expand(len(winners), -1).gather(1, winners), gradient)
        of_first, *of_words = of_table.split(
            [ctx.rows - WIDTH * len(vectors), *[len(vectors)] * WIDTH], dim=1
        )
        of_vectors = vectors.new_zeros(vectors.T.shape)
        for of_rows, at_offset in zip(of_words, weights, strict=True):
            of_vectors.addmm_(at_offset, of_rows)
        of_weights = torch.stack([(of_rows @ vectors).T for of_rows in of_words])
        return of_first.T, of_vectors.T, of_weights, None, None
