"""Bags as integer arrays, and the one way to pack some of their sentences into a batch."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from factmill.parts import Parts
from factmill.reader.options import ReaderOptions
from factmill.segments import Floats, Ints, bounds_of, ranges
from factmill.tables import BAG, SPANS
from factmill.text.bags import visit
from factmill.text.tokens import Tokens

LONGEST_NAME = 8


class Tokeniser(Protocol):
    """What numbers an encoder's tokens."""

    edges: tuple[int, int]
    """The tokens that open and close a window."""

    def __call__(self, texts: pd.Series) -> Tokens:
        """The tokens of each text."""


class Batch(NamedTuple):
    """N rows, each a pair in a sentence, over W windows of T tokens in all. Nothing is padded."""

    tokens: Tensor
    """[T] The windows end to end, each between its two edge tokens."""
    bounds: Tensor
    """[W + 1] Where each window starts."""
    window: Tensor
    """[N] Each row's window. Rows share one only where the encoder can."""
    spans: Tensor
    """[N, 4] Where the head starts and ends in `tokens`, then the tail."""
    types: Tensor
    """[N, 2, most types] The head's and the tail's types; 0 fills up."""
    profiles: Tensor
    """[N, 2, any] Their profiles' vectors."""


@dataclass(frozen=True)
class Ends:
    """What is known of the head and the tail of each of B pairs."""

    types: Ints
    """[B, 2, most types]"""
    profile: Ints
    """[B, 2] Their rows in `vectors`."""
    vectors: Floats

    def __getitem__(self, pairs: Ints) -> "Ends":
        return Ends(self.types[pairs], self.profile[pairs], self.vectors)

    @property
    def profiles(self) -> Floats:
        """[B, 2, any]: the vectors of their profiles."""
        return self.vectors[self.profile]


@dataclass(frozen=True)
class Bags:
    """The tokenised sentences of B bags, whose N rows lie in the order of the `pairs` table."""

    tokens: Ints
    edges: tuple[int, int]
    bounds: Ints
    """[B + 1] Each bag's first row."""
    ends: Ends
    windows: Ints
    """[N, 4] A row reads `tokens[a:b]`, then `tokens[c:d]`, which is mostly empty."""
    spans: Ints
    """[N, 4] The two names in the window's tokens."""
    sentence: Ints
    """[N] Each row's sentence id."""
    characters: Ints
    """[N, 4] The two names in the sentence's characters."""

    @classmethod
    def of(
        cls,
        sentences: Parts,
        bags: Parts,
        pairs: pd.DataFrame,
        ends: Ends,
        tokeniser: Tokeniser,
        options: ReaderOptions,
    ) -> Self:
        """Tokenise each sentence once, and find each row's names among the tokens."""
        bag, sentence, characters = _rows_by_bag(bags, pairs)

        def tokenise(part: pd.DataFrame, rows: Ints, text: Ints) -> tuple[Ints, Ints, Ints]:
            cut = tokeniser(part["text"])
            names = cut.spans(text.repeat(2), characters[rows].reshape(-1, 2))
            names[:, 1] = names[:, 1].clip(max=names[:, 0] + LONGEST_NAME)
            window, names = _cut_windows(names.reshape(-1, 4), cut.lengths[text], options)
            window += bounds_of(cut.lengths)[text, None]
            return cut.ids, window.astype(np.int32), names.astype(np.uint8)

        tokens: list[Ints] = []
        windows, spans = np.zeros(characters.shape, np.int64), np.zeros(characters.shape, np.uint8)
        for rows, (ids, window, names) in visit(sentences, sentence, tokenise):
            windows[rows], spans[rows] = window + np.int64(sum(map(len, tokens))), names
            tokens.append(ids)
        bounds = bounds_of(np.bincount(bag, minlength=len(pairs)))
        flat = np.concatenate([*tokens, np.zeros(1, np.int32)])
        return cls(flat, tokeniser.edges, bounds, ends, windows, spans, sentence, characters)

    def sizes(self, bags: Ints) -> Ints:
        """The number of rows in each of `bags`."""
        return self.bounds[bags + 1] - self.bounds[bags]

    def rows(self, bags: Ints) -> Ints:
        """All the rows of `bags`, bag by bag."""
        return ranges(self.bounds[bags], self.sizes(bags))

    def lengths(self, rows: Ints) -> Ints:
        """The number of tokens that each of `rows` reads."""
        lengths: Ints = self.windows[rows] @ np.array([-1, 1, -1, 1])
        return lengths

    def pack(self, rows: Ints, *, shared: bool, device: torch.device) -> Batch:
        """The batch of `rows`. If `shared`, rows that read the same tokens get one window."""
        windows, window = self.windows[rows], np.arange(len(rows))
        if shared:
            windows, window = np.unique(windows, axis=0, return_inverse=True)
        # Each window takes one token too many at both ends, which the edges then replace.
        starts, stops = windows[:, ::2] - np.array([1, 0]), windows[:, 1::2] + np.array([0, 1])
        tokens = self.tokens[ranges(starts.ravel(), (stops - starts).ravel())].astype(np.int64)
        bounds = bounds_of((stops - starts).sum(axis=1))
        tokens[bounds[:-1]], tokens[bounds[1:] - 1] = self.edges
        spans = self.spans[rows] + bounds[window, None] + 1
        ends = self.ends[np.searchsorted(self.bounds, rows, side="right") - 1]
        arrays = (tokens, bounds, window, spans, ends.types.astype(np.int64), ends.profiles)
        return Batch(*(torch.from_numpy(array).to(device) for array in arrays))


def _rows_by_bag(bags: Parts, pairs: pd.DataFrame) -> tuple[Ints, Ints, Ints]:
    """The bag, sentence id and spans of the rows of `pairs`, in an order that no partition sets."""
    key = partial(pd.util.hash_pandas_object, index=False)
    numbers = pd.Index(key(pairs[BAG]))

    def numbered(part: pd.DataFrame) -> pd.DataFrame:
        bag = numbers.get_indexer(pd.Index(key(part[BAG])))
        return part[["sentence", *SPANS]].assign(bag=bag)[bag >= 0]

    rows = bags.map(numbered).concat()
    rows = rows.iloc[np.lexsort((rows["sentence"], rows["bag"]))]
    return rows["bag"].to_numpy(), rows["sentence"].to_numpy(), rows[SPANS].to_numpy(np.int32)


def _cut_windows(spans: Ints, lengths: Ints, options: ReaderOptions) -> tuple[Ints, Ints]:
    """What each row reads of its sentence, and where its names are in that.

    Both names are always kept. What lies outside them goes first; if that is not enough, so
    does the middle of what lies between them.
    """
    first, last = spans.min(axis=1), spans.max(axis=1)
    spare = (options.max_length - (last - first)).clip(min=0)
    left = np.minimum(first, options.margin)
    right = (lengths - last).clip(0, options.margin)
    left = np.minimum(left, np.maximum(spare // 2, spare - right))
    start, stop = first - left, last + np.minimum(right, spare - left)

    skipped = (last - first - options.max_length).clip(min=0)
    gap = np.where(skipped > 0, first + options.max_length // 2, stop)
    moved = skipped[:, None] * (spans[:, ::2] >= gap[:, None]).repeat(2, axis=1)
    return np.stack([start, gap, gap + skipped, stop], axis=1), spans - start[:, None] - moved
