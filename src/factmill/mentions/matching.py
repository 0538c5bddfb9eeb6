"""Finding many names in a text at once: longest first, and only as whole words."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation, MatchKind
from numpy.typing import NDArray

_EDGE = 0x1F
"""Put at both ends of every word, in names and text alike, so that no match splits a word."""

_UNSPACED = [(0x0E00, 0x109F), (0x1780, 0x17FF)]
"""Thai to Burmese, and Khmer. Like Chinese, Japanese and Korean, they put no space after a name."""

_LOOKALIKES = {"’": "'", "‘": "'", "‐": "-", "‑": "-", "–": "-", "ø": "o", "ł": "l", "Ł": "L"}

LEGAL_FORM = (
    r",? (?:Inc|Ltd|Co|Corp|Corporation|Incorporated|Limited"
    r"|LLC|LLP|PLC|plc|GmbH|AG|S\.A|N\.V)\b\.?"
)
JOINERS = frozenset(["of", "and", "the", "in", "for", "at", "upon", "on", "to"])

_LEGAL_FORMS = re.compile(f"(?:{LEGAL_FORM})+$")


class Matcher:
    """An Aho-Corasick automaton that ignores accents, but not letter case.

    >>> Matcher(["York", "New York", "Zurich"]).find("New York, Yorkshire, Zürich")
    [(1, 0, 8), (2, 21, 27)]
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._names = tuple(names)
        self._automaton = _automaton(self._names)

    def __reduce__(self) -> tuple[type["Matcher"], tuple[tuple[str, ...]]]:
        return Matcher, (self._names,)

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """The number, start and end of each name in `text`, in order and without overlap."""
        marked, edges = _mark(text)
        found = self._automaton.find_matches_as_indexes(marked)
        names, starts, ends = np.array(found, dtype=np.int64).reshape(-1, 3).T
        starts, ends = (at - edges.searchsorted(at) for at in (starts, ends))
        return list(zip(names.tolist(), starts.tolist(), ends.tolist(), strict=True))


def fold(text: str) -> str:
    """The text as it is compared: without accents, and with one kind of apostrophe and hyphen.

    >>> fold("Côte d’Ivoire")
    "Cote d'Ivoire"
    """
    return text if text.isascii() else _decode(_characters()[0][_encode(text)])


def bare_name(name: str) -> str:
    """A firm's name without its legal form.

    >>> bare_name("Velto Co., Ltd.")
    'Velto'
    """
    return _LEGAL_FORMS.sub("", name)


def title_case(name: str) -> str:
    """A name in capitals as prose writes it, letter for letter.

    >>> title_case("BANK OF VELMORA")
    'Bank of Velmora'
    """
    first, *others = name.title().split(" ")
    titled = " ".join([first, *(it.lower() if it.lower() in JOINERS else it for it in others)])
    return titled if len(titled) == len(name) else name


@lru_cache(maxsize=1)
def _automaton(names: tuple[str, ...]) -> AhoCorasick:
    """Cached, so that a worker builds it once however many partitions it is sent."""
    patterns = _mark("\n".join(names))[0].split("\n") if names else []
    return AhoCorasick(
        patterns, MatchKind.LeftmostLongest, implementation=Implementation.ContiguousNFA
    )


def _mark(text: str) -> tuple[str, NDArray[np.int64]]:
    """The folded text with its words' edges marked, and where those marks are in it."""
    folded, in_word = _characters()
    codes = _encode(text)
    inside = np.zeros(len(codes) + 2, np.bool_)
    inside[1:-1] = in_word.take(codes)
    edges = (inside[1:] != inside[:-1]).nonzero()[0]
    edges += np.arange(len(edges))
    is_text = np.ones(len(codes) + len(edges), np.bool_)
    is_text[edges] = False
    marked = np.full(len(is_text), _EDGE, np.uint32)
    marked[is_text] = folded.take(codes)
    return _decode(marked), edges


@cache
def _characters() -> tuple[NDArray[np.uint32], NDArray[np.bool_]]:
    """For each code point, its folded form, and whether it is part of a spaced word."""
    folded = np.arange(0x110000, dtype=np.uint32)
    in_word = np.zeros(len(folded), dtype=np.bool_)
    for code in range(0x2E80):
        in_word[code] = unicodedata.category(chr(code))[0] in "LMN"
        base, *accents = list(unicodedata.normalize("NFD", chr(code)))
        if all("\u0300" <= accent <= "\u036f" for accent in accents):
            folded[code] = ord(_LOOKALIKES.get(base, base))
    for first, last in _UNSPACED:
        in_word[first : last + 1] = False
    return folded, in_word


def _encode(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32)


def _decode(codes: NDArray[np.uint32]) -> str:
    return codes.tobytes().decode("utf-32-le")
