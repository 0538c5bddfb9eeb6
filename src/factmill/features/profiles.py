"""What the corpus says of each entity, with no label: its words and the company that it keeps."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from factmill.candidates.passages import mentions_in
from factmill.core.artifact import Artifact
from factmill.core.segments import bounds_of, owners, ranges
from factmill.corpus.tokens import SPECIAL_WORDS, WordTokeniser
from factmill.corpus.vectors import embed_counts
from factmill.tables.partitioned import PARTITIONS_AT_ONCE, PartitionedTable

COMPANIONS = 10
COMPANY_SIZE = 32
BESIDE = 2
"""The number of words on each side of a mention that describe it."""


def profile_entities(
    passages: PartitionedTable,
    mentions: PartitionedTable,
    pairs: pd.DataFrame,
    word_vectors: Artifact,
    seed: int,
) -> pd.DataFrame:
    """The `ENTITY_PROFILES` of all the entities in the known `pairs`."""
    from sklearn.preprocessing import normalize

    pairs = pairs[pairs["is_known"]]
    ends, ids = pd.factorize(pd.concat([pairs["head"], pairs["tail"]]), sort=True)
    cells = (np.tile(pairs["sentences"], 2).astype(np.float32), (ends, np.roll(ends, len(pairs))))
    together = sparse.csr_array(cells, shape=(len(ids), len(ids)))

    tokeniser = WordTokeniser(word_vectors.description["words"])
    vectors = word_vectors.arrays["vectors"] - word_vectors.arrays["vectors"].mean(axis=0)
    vectors = np.pad(vectors, [(len(SPECIAL_WORDS), 0), (0, 0)])
    counts = sparse.csr_array((3 * len(ids), len(vectors)), dtype=np.float32)
    count = partial(_count_words, ids, tokeniser, counts.shape)
    for first in range(0, len(passages), PARTITIONS_AT_ONCE):
        some = slice(first, first + PARTITIONS_AT_ONCE)
        counts += sum(passages[some].apply(count, mentions[some]))
    worded = normalize(counts.sqrt() @ vectors).reshape(len(ids), -1)
    return pd.DataFrame(
        {
            "id": ids,
            "partners": np.diff(together.indptr),
            "sentences": together.sum(axis=1).astype(np.int64),
            "companions": _companions(together, ids),
            "vector": list(np.hstack([embed_counts(together, COMPANY_SIZE, seed), worded])),
        }
    )


def _count_words(
    ids: pd.Index,
    tokeniser: WordTokeniser,
    shape: tuple[int, int],
    passages: pd.DataFrame,
    mentions: pd.DataFrame,
) -> sparse.csr_array:
    """Three rows for each entity: the words before its mentions, in them, and after them."""
    tokens = tokeniser(passages["text"])
    mentions = mentions_in(passages, mentions)
    entity, text = ids.get_indexer(pd.Index(mentions["entity"])), mentions["row"].to_numpy()
    start, end = tokens.spans(text, mentions[["start", "end"]].to_numpy()).T
    length = tokens.lengths[text]
    cuts = np.stack([start - BESIDE, start, end, end + BESIDE], axis=1).clip(0, length[:, None])
    sizes = (np.diff(cuts) * (entity >= 0)[:, None]).ravel()
    words = tokens.ids[ranges((cuts[:, :3] + bounds_of(tokens.lengths)[text, None]).ravel(), sizes)]
    rows = (3 * entity[:, None] + np.arange(3)).ravel()[owners(sizes)]
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, words)), shape=shape)


def _companions(together: sparse.csr_array, ids: pd.Index) -> list[NDArray[np.object_]]:
    """The entities that each one shares most sentences with, the famous counting for less."""
    cells = together.tocoo()
    strength = cells.data / together.sum(axis=1)[cells.col] ** 0.25
    ranked = cells.col[np.lexsort((-strength, cells.row))]
    counts = np.diff(together.indptr).clip(max=COMPANIONS)
    best = ids.to_numpy()[ranked[ranges(together.indptr[:-1], counts)]]
    return np.split(best, bounds_of(counts)[1:-1])
