"""Sentences as words, and spans as a label for each word.

Label 0 is outside any name. Type t's names start with 2t + 1 and go on with 2t + 2.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from factmill.core.segments import Floats, Ints, blocks, bounds_of, owners, ranges
from factmill.corpus.subwords import SubwordTokeniser
from factmill.corpus.tokens import Tokens, split_words
from factmill.models.tensors import tensor

MOST_TOKENS = 500
"""The rest of a longer sentence gets no tags."""
_PADDED_TO = 8


@dataclass(frozen=True)
class Words:
    """Some sentences as words and as a model's pieces of words."""

    sentences: Ints
    words: Tokens
    pieces: Tokens
    first_pieces: Ints
    """Each word's first piece in its sentence."""

    @classmethod
    def of(cls, sentences: pd.DataFrame, tokeniser: SubwordTokeniser) -> Self:
        """The words of these SENTENCES."""
        words, pieces = split_words(sentences["text"])[1], tokeniser(sentences["text"])
        spans = np.stack([words.starts, words.ends], axis=1)
        first = pieces.spans(owners(words.lengths), spans)[:, 0]
        return cls(sentences["sentence"].to_numpy(), words, pieces, first)

    def batches(self, tokens: int, noise: Floats | int = 0) -> Iterator[Ints]:
        """The sentences in batches of about so many `tokens`, those of like length together."""
        order = np.argsort(self.pieces.lengths + noise, kind="stable")
        return (order[it] for it in blocks(self.pieces.lengths[order] + 2, tokens))

    def padded(self, batch: Ints, edges: Sequence[int]) -> tuple[Tensor, Tensor]:
        """The pieces [B, longest] of these sentences between their `edges`, and which are real."""
        lengths = self.pieces.lengths[batch].clip(max=MOST_TOKENS)
        places = np.arange(-(-(lengths.max() + 2) // _PADDED_TO) * _PADDED_TO)
        ids = np.full((len(batch), len(places)), edges[1], np.int64)
        own = ranges(bounds_of(self.pieces.lengths)[batch], lengths)
        ids[(places > 0) & (places <= lengths[:, None])] = self.pieces.ids[own]
        ids[:, 0] = edges[0]
        return tensor(ids), tensor(places < lengths[:, None] + 2)

    def of_words(self, batch: Ints, outputs: Tensor) -> tuple[Ints, Tensor]:
        """These sentences' words, and the `outputs` [B, longest, any] at their first pieces."""
        counts = self.words.lengths[batch]
        words = ranges(bounds_of(self.words.lengths)[batch], counts)
        is_read = self.first_pieces[words] < MOST_TOKENS
        places = (owners(counts)[is_read], self.first_pieces[words[is_read]] + 1)
        return words[is_read], outputs[tuple(map(tensor, places))]

    def spans(self, tags: pd.DataFrame) -> Ints:
        """[N, 2]: the words that each of the TAGS covers, numbered through all the sentences."""
        sentence = self.sentences.searchsorted(tags["sentence"])
        own = self.words.spans(sentence, tags[["start", "end"]].to_numpy(np.int64))
        return own + bounds_of(self.words.lengths)[sentence, None]

    def tags(self, log_probabilities: Floats, types: Sequence[str]) -> pd.DataFrame:
        """The TAGS of the likeliest labels, given each word's `log_probabilities`."""
        labels = best_labels(log_probabilities, self.words.lengths)
        first = np.flatnonzero(labels % 2)
        goes_on = np.append((labels > 0) & (labels % 2 == 0), False)
        last = np.flatnonzero((labels > 0) & ~goes_on[1:])
        chances = np.exp(log_probabilities.astype(float))
        opens, follows = chances[:, 1::2].sum(axis=1), np.append(chances[:, 2::2].sum(axis=1), 0)
        follows[bounds_of(self.words.lengths)] = 0
        runs = np.log(follows.clip(min=1e-9)).cumsum()
        confidence = opens[first] * np.exp(runs[last] - runs[first]) * (1 - follows[last + 1])
        return pd.DataFrame(
            {
                "sentence": self.sentences[owners(self.words.lengths)[first]],
                "start": self.words.starts[first],
                "end": self.words.ends[last],
                "type": pd.Index(list(types), dtype="str")[labels[first] // 2],
                "confidence": confidence.clip(0, 1).astype(np.float32),
            }
        )


def best_labels(log_probabilities: Floats, lengths: Ints) -> Ints:
    """The likeliest labels of each sentence in which a name goes on only in its own type (Viterbi).

    >>> best_labels(np.log([[0.5, 0.4, 0.1], [0.1, 0.1, 0.8]]), np.array([2])).tolist()
    [1, 2]
    """
    scores, firsts = log_probabilities.copy(), bounds_of(lengths)[:-1]
    scores[firsts[lengths > 0], 2::2] = -np.inf
    steps = [firsts[lengths > place] + place for place in range(1, lengths.max(initial=0))]
    for words in steps:
        before = scores[words - 1]
        gains = before.max(axis=1, keepdims=True).repeat(before.shape[1], axis=1)
        gains[:, 2::2] = np.maximum(before[:, 1::2], before[:, 2::2])
        scores[words] += gains
    labels: Ints = scores.argmax(axis=1)
    for words in reversed(steps):
        words = words[(labels[words] > 0) & (labels[words] % 2 == 0)]  # noqa: PLW2901
        label = labels[words]
        labels[words - 1] = label - (scores[words - 1, label - 1] > scores[words - 1, label])
    return labels


@torch.inference_mode()
def label_words(
    words: Words,
    edges: Sequence[int],
    labels: int,
    network: Callable[[Tensor, Tensor], Tensor],
    tokens: int,
) -> Floats:
    """[words, labels]: the log-probabilities that `network` gives, from pieces and their mask."""
    scores = np.full((len(words.first_pieces), labels), -20, np.float32)
    scores[:, 0] = 0
    for batch in words.batches(tokens):
        places, logits = words.of_words(batch, network(*words.padded(batch, edges)))
        scores[places] = logits.float().log_softmax(dim=1).cpu().numpy()
    return scores
