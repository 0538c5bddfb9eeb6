"""A user's word vectors, as a word2vec or GloVe file."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

import numpy as np

from factmill.core.artifact import Artifact
from factmill.core.segments import Floats
from factmill.corpus.vectors import word_vectors
from factmill.datasets.inputs.source import File, SourceDataset

MOST_ROWS = 400_000
"""Such files list the commonest words first, and the rest is not read."""


class VectorsDataset(SourceDataset[Artifact | None]):
    """A word and its numbers on each line or, in a `.bin` file, word2vec's binary layout."""

    def load(self) -> Artifact | None:
        """The lower-cased words, each with the first vector that it has; None without a file."""
        if self.filepath is None:
            return None
        file, vectors = File.at(self.filepath), dict[str, Floats]()
        with file.open() as stream:
            rows = _binary_rows(stream) if file.suffix == ".bin" else _text_rows(stream)
            line = 1
            try:
                for word, vector in islice(rows, MOST_ROWS):
                    line += 1
                    if len(vector):
                        vectors.setdefault(word.decode(errors="replace").lower(), vector)
                return word_vectors(vectors, np.stack(list(vectors.values())))
            except ValueError:
                raise file.error(line, "expected a word and its vector's numbers") from None


def _text_rows(stream: IO[bytes]) -> Iterator[tuple[bytes, Floats]]:
    """A row for each line; word2vec's header and blank lines have no numbers."""
    first = stream.readline().split()
    is_header = len(first) == len(("words", "size"))
    size = int(first[1]) if is_header else len(first) - 1
    for fields in chain([[] if is_header else first], map(bytes.split, stream)):
        if 0 < len(fields) <= size:
            raise ValueError
        yield b" ".join(fields[:-size]), np.asarray_chkfinite(fields[-size:], np.float32)


def _binary_rows(stream: IO[bytes]) -> Iterator[tuple[bytes, Floats]]:
    words, size = map(int, stream.readline().split())
    yield b"", np.zeros(0)
    for _ in range(words):
        word = b"".join(iter(lambda: stream.read(1).strip(b" "), b"")).strip()
        yield word, np.asarray_chkfinite(np.frombuffer(stream.read(4 * size), "<f4", size))
