"""Sentences as flat arrays of word numbers, in any script."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from factmill.core.segments import Ints, bounds_of, owners

SPECIAL_WORDS = EDGE, UNKNOWN, HEAD, TAIL = range(4)
"""The numbers that come before those of a vocabulary's words."""

_SPACE, _LETTER, _ALONE = range(3)


@dataclass(frozen=True)
class Tokens:
    """The tokens of many sentences, end to end."""

    ids: Ints
    starts: Ints
    """Each token's first character in its sentence."""
    ends: Ints
    """One past its last. Tokens overlap where a tokeniser cuts a character into bytes."""
    lengths: Ints
    """The number of tokens in each sentence."""

    def spans(self, sentence: Ints, characters: Ints) -> Ints:
        """The tokens of its sentence that each span [N, 2] of characters touches: at least one."""
        owner = owners(self.lengths) << 32
        start, end = (sentence.astype(np.int64) << 32) + characters.T
        first = bounds_of(self.lengths)[sentence]
        start = np.searchsorted(owner + self.ends, start, side="right") - first
        start = start.clip(max=self.lengths[sentence] - 1).clip(min=0)
        end = np.searchsorted(owner + self.starts, end) - first
        return np.stack([start, end.clip(min=start + 1)], axis=1)


def split_words(texts: pd.Series) -> tuple[pa.Array, Tokens]:
    """The distinct lower-cased words of `texts`, and the tokens as places in that list.

    A word is a run of letters and digits. Punctuation marks and wide characters, such as
    Chinese ones, stand alone.

    >>> words, tokens = split_words(pd.Series(["Émile's 北京", "ÉMILE"]))
    >>> words.take(tokens.ids).to_pylist(), tokens.starts.tolist(), tokens.lengths.tolist()
    (['émile', "'", 's', '北', '京', 'émile'], [0, 5, 6, 8, 9, 0], [5, 1])
    """
    text = " ".join([*texts.tolist(), ""])
    kinds = _kinds(np.frombuffer(text.encode("utf-32-le"), np.uint32))
    cuts = np.flatnonzero((kinds != _LETTER) | (np.roll(kinds, 1) != _LETTER))
    is_token = kinds[cuts] != _SPACE

    utf8 = np.frombuffer(text.encode(), np.uint8)
    byte_cuts = np.append(np.flatnonzero(utf8 >> 6 != 0b10)[cuts], len(utf8))
    pieces = pa.LargeStringArray.from_buffers(len(cuts), *map(pa.py_buffer, (byte_cuts, utf8)))
    words = pc.utf8_lower(pieces.filter(is_token)).dictionary_encode()

    starts, firsts = cuts[is_token], bounds_of(texts.str.len().to_numpy() + 1)
    lengths = np.diff(np.searchsorted(starts, firsts))
    # The text ends in a space, so every token has a cut after it.
    ends, shift = cuts[1:][is_token[:-1]], firsts[owners(lengths)]
    return words.dictionary, Tokens(words.indices.to_numpy(), starts - shift, ends - shift, lengths)


def _kinds(characters: Ints) -> Ints:
    """Whether each character is a space, part of a word, or a token of its own."""
    kinds = np.zeros(characters.max(initial=0) + 1, np.uint8)
    for code in pd.unique(characters):
        character = chr(code)
        wide = unicodedata.east_asian_width(character) == "W"
        in_word = unicodedata.category(character)[0] in "LMN" or character == "_"
        kinds[code] = _SPACE if character.isspace() else _ALONE if wide or not in_word else _LETTER
    return kinds[characters]


class WordTokeniser:
    """Numbers the words of sentences by a vocabulary."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = pa.array(vocabulary, pa.large_string())

    def __call__(self, texts: pd.Series) -> Tokens:
        """The tokens of `texts`; a word outside the vocabulary is `UNKNOWN`."""
        words, tokens = split_words(texts)
        ids = pc.add(pc.index_in(words, self.vocabulary), len(SPECIAL_WORDS)).fill_null(UNKNOWN)
        return replace(tokens, ids=ids.to_numpy().astype(np.int32)[tokens.ids])
