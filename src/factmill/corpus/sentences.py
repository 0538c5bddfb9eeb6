"""From a document to clean sentences, whether or not its lines are wrapped."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, compress, islice
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
import sentencex

from factmill.core.segments import Ints, places

_STOP = r"[.!?…。！？．؟।][\"'”’»)\]）」』]*"
_ENDS_SENTENCE = re.compile(_STOP + r"$")
# Word writes its bullets in the private range U+F0xx.
_BULLET = re.compile(r"(?:[*+•◦▪·#‣⁃●○■□➢►✓\uf000-\uf0ff]+|[-–o]|\d{1,3}[.)])\s+(?=\S)")
_COLUMNS = re.compile(r"\S(?: {3,}|\t+)\S|\|.*\||│")
_INITIAL = re.compile(r"(?:^|[ .(])[Ͱ-ԯ]\. *$")
_LOOSE_SPACE = re.compile(r" (?=[,;)]|\.$)")
_QUOTED = re.compile(r'"(?<![^ (]") (?=\w[^"]*\S")')
_BROKEN_WORD = re.compile(r"(\w*[^\W\d])-$")
_LETTERS = dict.fromkeys(map(ord, "\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\u2060\ufeff")) | {
    code: normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}
_ODD_LETTER = re.compile(f"[{''.join(map(chr, _LETTERS))}]")
_WIDEST_WRAP = 200
_LINES_TO_JUDGE = 30
_PROSE_WORDS = 6
_OPENING = 50_000

_Piece = tuple[int, int, str]
_Block = list[tuple[str, int]]
"""Lines that join into one, each with the offset in the document at which it ends."""


Spans = Callable[[str], Iterable[tuple[object, int, int]]]
"""Finds the names in a text that have a stop inside, such as "Zingo! Media"."""


class Sentence(NamedTuple):
    """A piece of a document. Headings, captions and table rows are not prose."""

    start: int
    end: int
    text: str
    is_prose: bool


def list_sentences(
    documents: pd.DataFrame, language: str, names: Spans | None = None
) -> pd.DataFrame:
    """The SENTENCES of some DOCUMENTS."""
    found = [split_document(text, language, names) for text in documents["text"]]
    counts = np.fromiter(map(len, found), np.int64)
    table = pd.DataFrame(chain.from_iterable(found), columns=list(Sentence._fields))
    return table.astype({"text": "str", "is_prose": bool}).assign(
        sentence=documents["number"].to_numpy(np.int64).repeat(counts) << 32 | places(counts),
        document=documents["document"].array.repeat(counts),
    )


def document_number(sentence: Ints) -> Ints:
    """The `number` of the document that each sentence id is from."""
    return sentence >> 32


def split_document(text: str, language: str, names: Spans | None = None) -> list[Sentence]:
    r"""A document's sentences and its other pieces, in order.

    >>> for sentence in split_document("Early life\n\nAda was born in\nLondon. She wrote.", "en"):
    ...     print(*sentence)
    0 10 Early life False
    12 35 Ada was born in London. True
    36 46 She wrote. True
    """
    pieces = [piece for block in _blocks(text) for piece in _split_block(block, language)]
    if names:
        pieces = _joined(pieces, text, [span for _, *span in names(text.replace("\n", " "))])
    closed = [_is_closed(piece) for _, _, piece in pieces]
    lengths = [len(piece) for _, _, piece in pieces]
    # Where a writer does without full stops, a missing one says nothing.
    punctuated = 3 * sum(compress(lengths, closed)) > sum(lengths)
    sentences = []
    for (start, end, piece), has_stop in zip(pieces, closed, strict=True):
        gaps = _COLUMNS.findall(piece) if "   " in piece or "\t" in piece or "|" in piece else []
        is_row = gaps and not (has_stop and len(gaps) == 1 and _is_sentence(piece))
        is_prose = not is_row and (has_stop or not punctuated or _reads_as_prose(piece))
        if tidied := _tidy(piece):
            sentences.append(Sentence(start, end, tidied, is_prose))
    return sentences


def tidy_letters(text: str) -> str:
    """The text with single spaces, and without ligatures or invisible characters."""
    return " ".join((text.translate(_LETTERS) if _ODD_LETTER.search(text) else text).split())


def _joined(pieces: list[_Piece], text: str, names: list[list[int]]) -> list[_Piece]:
    """The pieces of `text`, with those in one that a name runs across."""
    inside = {at for start, end in names for at in range(start + 1, end)}
    joined = pieces[:1]
    for start, end, piece in pieces[1:]:
        if start in inside and joined[-1][1] in inside and text[start - 1].isspace():
            joined[-1] = (joined[-1][0], end, f"{joined[-1][2]} {piece}")
        else:
            joined.append((start, end, piece))
    return joined


def _blocks(text: str) -> Iterator[_Block]:
    """The paragraphs, list items and lone lines."""
    ended = text.splitlines(keepends=True)
    lines = [line.rstrip() for line in ended]
    width = _wrap_width(lines)
    block: _Block = []
    above = ""
    for line, offset in zip(lines, accumulate(map(len, ended), initial=0), strict=False):
        words, end = line.lstrip(), offset + len(line)
        bullet = None if words[:2].isalpha() else _BULLET.match(words)
        runs_on = bool(block and words) and _runs_on(above, words, width)
        if block and words and (cut := _hyphenation(above, words, text)) is not None:
            last, last_end = block[-1]
            block[-1:] = [(last[: len(last) - cut], last_end - cut), (words, end)]
        # A number that starts a line is a bullet only where no sentence is under way.
        elif runs_on and (not bullet or (words[0].isdigit() and above[-1] not in ".:")):
            is_tight = _is_unspaced(words[0]) and _is_unspaced(above[-1])
            block.append((words if is_tight else " " + words, end))
        else:
            if block:
                yield block
            block = [(words[bullet.end() :] if bullet else words, end)] if words else []
        above = line
    if block:
        yield block


def _hyphenation(above: str, words: str, text: str) -> int | None:
    """If a word is broken between two lines, how many of the upper one's characters to drop.

    A hyphen stays before a capital, and in a word that has it elsewhere in the text's opening.
    """
    if above.endswith("\N{SOFT HYPHEN}"):
        return 1
    if not (
        above.endswith("-") and words[0].isalpha() and (half := _BROKEN_WORD.search(above[-40:]))
    ):
        return None
    return int(words[0].islower() and half[0] + words[:3] not in text[:_OPENING])


def _wrap_width(lines: list[str]) -> int:
    """The column at which the lines are wrapped, or 0 if they are not."""
    if len(lines) < 2 or not any(lines):
        return 0
    lengths = np.sort(np.fromiter(map(len, lines), dtype=np.int64))
    characters = lengths.cumsum()
    typical, width = lengths[characters.searchsorted(characters[-1] * np.array([0.6, 0.9]))]
    if typical < 0.8 * width or width > _WIDEST_WRAP or not any(map(_is_closed, lines)):
        return 0
    # Wrapping seldom falls at the end of a sentence.
    full = list(islice((line for line in lines if len(line) >= 0.8 * width), _LINES_TO_JUDGE))
    return int(width) if 2 * sum(map(_is_closed, full)) <= len(full) else 0


def _runs_on(above: str, words: str, width: int) -> bool:
    """Whether a line that holds `words` goes on from the line `above` it."""
    if "   " in above.lstrip() and _COLUMNS.search(above):
        return False
    if 0 < 0.9 * width < len(above):
        return True
    if words[0].islower() and not above.islower() and len(above) > width // 2:
        return True
    first_word = 2 if _is_unspaced(words[0]) else len(words.partition(" ")[0])
    return width > 0 and len(above) + 1 + first_word > 0.9 * width


def _split_block(block: _Block, language: str) -> Iterator[_Piece]:
    """A block's sentences. One goes on after a Cyrillic initial, or a stop with no space."""
    lines, ends = zip(*block, strict=True)
    text, bounds = "".join(lines), list(accumulate(map(len, lines)))
    pieces = sentencex.segment(language, text)
    if len(pieces) > 1 and not text.isascii():
        for at in range(len(pieces) - 2, -1, -1):
            if pieces[at].endswith(".") or _INITIAL.search(pieces[at][-6:]):
                pieces[at] += pieces.pop(at + 1)
    end = 0
    for piece in filter(None, map(str.strip, pieces)):
        start = text.index(piece, end)
        end = start + len(piece)
        first, last = bisect_right(bounds, start), bisect_left(bounds, end)
        yield start + ends[first] - bounds[first], end + ends[last] - bounds[last], piece


def _is_closed(piece: str) -> bool:
    return piece.endswith(".") or _ENDS_SENTENCE.search(piece[-4:]) is not None


def _is_unspaced(character: str) -> bool:
    return character >= "⺀" and not "가" <= character <= "힣"


def _is_sentence(piece: str) -> bool:
    """Whether a piece with one wide gap has words in lower case, and so is no row of a table."""
    return "|" not in piece and sum(word.islower() for word in piece.split()) >= 2


def _reads_as_prose(piece: str) -> bool:
    """Whether a piece without a full stop is long enough, and not mostly names and numbers."""
    if _is_unspaced(max(piece)):
        return sum(map(_is_unspaced, piece)) >= 2 * _PROSE_WORDS
    words = piece.split()
    plain = sum(word.isalpha() and not word[0].isupper() for word in words)
    return plain >= _PROSE_WORDS and 2 * plain > len(words)


def _tidy(piece: str) -> str:
    """The piece without the stray spaces that markup leaves behind."""
    if (
        "  " in piece
        or not piece.isprintable()
        or (not piece.isascii() and _ODD_LETTER.search(piece))
    ):
        piece = tidy_letters(piece)
    piece = _LOOSE_SPACE.sub("", piece.replace("( ", "("))
    return _QUOTED.sub('"', piece) if '" ' in piece else piece
