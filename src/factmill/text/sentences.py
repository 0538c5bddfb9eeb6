"""From a document to clean sentences, whether or not its lines are wrapped."""

import re
from collections.abc import Iterator
from itertools import compress, islice

import numpy as np
import sentencex

_STOP = r"[.!?…。！？．؟।][\"'”’»)\]）」』]*"
_ENDS_SENTENCE = re.compile(_STOP + r"$")
# Word writes its bullets in the private range U+F0xx.
_BULLET = re.compile(r"(?:[*+•◦▪·#‣⁃●○■□➢►✓\uf000-\uf0ff]+|[-–o]|\d{1,3}[.)])\s+(?=\S)")
_COLUMNS = re.compile(r"\S(?: {3,}|\t+)\S|\|.*\||│")
_INITIAL = re.compile(r"(?:^|[ .(])[Ͱ-ԯ]\. *$")
_LOOSE_SPACE = re.compile(r" (?=[,;)]|\.$)")
_QUOTED = re.compile(r'"(?<![^ (]") (?=\w[^"]*\S")')
_WIDEST_WRAP = 200
_LINES_TO_JUDGE = 30
_PROSE_WORDS = 6


def split_document(text: str, language: str) -> tuple[list[str], list[str]]:
    r"""A document's sentences, and its other pieces: headings, table rows, captions and lists.

    >>> split_document("Early life\n\nAda was born in\nLondon. She wrote.", "en")
    (['Ada was born in London.', 'She wrote.'], ['Early life'])
    """
    pieces = [piece for block in _blocks(text) for piece in _split_block(block, language)]
    closed = [_is_closed(piece) for piece in pieces]
    # Where a writer does without full stops, a missing one says nothing.
    punctuated = 3 * sum(len(piece) for piece in compress(pieces, closed)) > sum(map(len, pieces))
    sentences, others = [], []
    for piece, has_stop in zip(pieces, closed, strict=True):
        is_row = ("   " in piece or "\t" in piece or "|" in piece) and _COLUMNS.search(piece)
        is_sentence = not is_row and (has_stop or not punctuated or _reads_as_prose(piece))
        if is_sentence:
            sentences.append(_tidy(piece))
        else:
            others.append(piece)
    return sentences, others


def _blocks(text: str) -> Iterator[str]:
    """The paragraphs, list items and lone lines, each on one line."""
    lines = [line.rstrip() for line in text.splitlines()]
    width = _wrap_width(lines)
    block: list[str] = []
    above = ""
    for line in lines:
        words = line.lstrip()
        bullet = None if words[:2].isalpha() else _BULLET.match(words)
        runs_on = bool(block and words) and _runs_on(above, words, width)
        if block and words and above.endswith("\N{SOFT HYPHEN}"):
            block[-1] = block[-1][:-1] + words
        # A number that starts a line is a bullet only where no sentence is under way.
        elif runs_on and (not bullet or (words[0].isdigit() and above[-1] not in ".:")):
            is_tight = _is_unspaced(words[0]) and _is_unspaced(above[-1])
            block.append(words if is_tight else " " + words)
        else:
            if block:
                yield "".join(block)
            block = [words[bullet.end() :] if bullet else words] if words else []
        above = line
    if block:
        yield "".join(block)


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


def _split_block(block: str, language: str) -> list[str]:
    """The sentences of a block. One goes on after a Cyrillic initial, or a stop with no space."""
    pieces = sentencex.segment(language, block)
    if len(pieces) > 1 and not block.isascii():
        for at in range(len(pieces) - 2, -1, -1):
            if pieces[at].endswith(".") or _INITIAL.search(pieces[at][-6:]):
                pieces[at] += pieces.pop(at + 1)
    return list(filter(None, map(str.strip, pieces)))


def _is_closed(piece: str) -> bool:
    return piece.endswith(".") or _ENDS_SENTENCE.search(piece[-4:]) is not None


def _is_unspaced(character: str) -> bool:
    return character >= "⺀" and not "가" <= character <= "힣"


def _reads_as_prose(piece: str) -> bool:
    """Whether a piece without a full stop is long enough, and not mostly names and numbers."""
    if _is_unspaced(max(piece)):
        return sum(map(_is_unspaced, piece)) >= 2 * _PROSE_WORDS
    words = piece.split()
    plain = sum(word.isalpha() and not word[0].isupper() for word in words)
    return plain >= _PROSE_WORDS and 2 * plain > len(words)


def _tidy(piece: str) -> str:
    """The piece without the stray spaces that markup leaves behind."""
    if "  " in piece or not piece.isprintable():
        piece = " ".join(piece.split())
    piece = _LOOSE_SPACE.sub("", piece.replace("( ", "("))
    return _QUOTED.sub('"', piece) if '" ' in piece else piece
