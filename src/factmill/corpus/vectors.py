"""Word vectors from the corpus: a truncated SVD of positive pointwise mutual information."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from factmill.core.artifact import Artifact
from factmill.core.errors import FactmillError
from factmill.core.segments import Floats, Ints, owners
from factmill.corpus.tokens import split_words
from factmill.tables.partitioned import PartitionedTable

MOST_PASSAGES = 150_000
MOST_WORDS = 50_000
MOST_CONTEXTS = 2_000
FEWEST_USES = 3
OFFSETS = (-2, -1, 1, 2)


def word_vectors(words: Iterable[str], vectors: Floats) -> Artifact:
    """A vocabulary with a row of `vectors` for each word."""
    return Artifact({"words": list(words)}, {"vectors": vectors.astype(np.float32)})


def train_vectors(passages: PartitionedTable, size: int, seed: int) -> Artifact:
    """Vectors of length one for the frequent words, alike where their neighbours are."""
    words, tokens = split_words(_sample(passages))
    uses = np.bincount(tokens.ids)
    by_use = np.argsort(-uses, kind="stable")
    kept = by_use[: np.clip((uses >= FEWEST_USES).sum(), 1, MOST_WORDS)]
    counts = _neighbours(np.argsort(by_use)[tokens.ids], owners(tokens.lengths), len(kept))
    return word_vectors(words.take(kept).to_pylist(), embed_counts(counts, size, seed))


def embed_counts(counts: sparse.csr_array, size: int, seed: int) -> Floats:
    """A vector of length one for each row, alike where the rows' counts are."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    directions, values, _ = randomized_svd(
        _positive_information(counts), size, n_oversamples=16, n_iter=3, random_state=seed
    )
    vectors = normalize(directions * np.sqrt(values)).astype(np.float32)
    return np.pad(vectors, [(0, 0), (0, size - vectors.shape[1])])


def choose_vectors(passages: PartitionedTable, published: Artifact) -> Artifact:
    """The `published` vectors of the words that the sentences use."""
    words = pd.Index(published.description["words"])
    used = np.flatnonzero(words.isin(split_words(_sample(passages))[0].to_pylist()))[:MOST_WORDS]
    if not len(used):
        raise FactmillError("vectors: the file has none of the words that the sentences use.")
    return word_vectors(words[used], published.arrays["vectors"][used])


def _sample(passages: PartitionedTable) -> pd.Series:
    """Up to `MOST_PASSAGES` texts from all over the corpus, however it is partitioned."""
    sample: list[pd.Series] = []
    for part in passages:
        texts = part["text"].set_axis(pd.util.hash_array(part["passage"].to_numpy()))
        sample = [pd.concat([*sample, texts]).sort_index().head(MOST_PASSAGES)]
    return sample[0]


def _neighbours(ranks: Ints, sentences: Ints, words: int) -> sparse.csr_array:
    """How often each word has each of the commonest words at each offset."""
    counts = []
    for offset in OFFSETS:
        beside = np.roll(ranks, -offset)
        seen = (ranks < words) & (beside < MOST_CONTEXTS)
        seen &= sentences == np.roll(sentences, -offset)
        cells = (np.ones(seen.sum(), np.float32), (ranks[seen], beside[seen]))
        counts.append(sparse.csr_array(cells, shape=(words, MOST_CONTEXTS)))
    return sparse.hstack(counts, format="csr")


def _positive_information(counts: sparse.csr_array) -> sparse.csr_array:
    """Pointwise mutual information where it is positive, with rare contexts damped."""
    cells = counts.tocoo()
    contexts = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1)[cells.row] * contexts[cells.col] / contexts.sum()
    cells.data = np.log(cells.data / expected).clip(min=0)
    return cells.tocsr()
