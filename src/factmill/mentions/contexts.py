"""The words around an entity's mentions, which hint at its type."""

import numpy as np
import pandas as pd

from factmill.core.segments import owners
from factmill.corpus.tokens import split_words
from factmill.kb.type_features import TAGGED
from factmill.kb.values import VALUE_TYPES

MOST_MENTIONS = 30
"""How many mentions of one entity are read in each partition."""


def count_contexts(passages: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """How often each entity follows a word, ends in one, comes before one, and has a tag.

    `mentions` has the `row` of each one's passage.
    """
    mentions = mentions[~mentions["kind"].isin(VALUE_TYPES)].groupby("entity").head(MOST_MENTIONS)
    read, text = np.unique(mentions["row"], return_inverse=True)
    words, tokens = split_words(passages["text"].iloc[read])
    owner = owners(tokens.lengths)
    first, past = (
        np.searchsorted(owner << 32 | tokens.starts, text << 32 | mentions[edge].to_numpy(int))
        for edge in ("start", "end")
    )
    found = []
    for place, token in {"after ": first - 1, "ends in ": past - 1, "before ": past}.items():
        inside = np.append(owner, -1)[token] == text
        word = pd.Series(words.take(tokens.ids[token[inside]]), dtype="str")
        ids = mentions["entity"].astype("str").array[inside]
        found.append(pd.DataFrame({"id": ids, "context": place + word}))
    tagged = mentions[mentions["type"] != ""]
    found.append(pd.DataFrame({"id": tagged["entity"], "context": TAGGED + tagged["type"]}))
    return pd.concat(found).value_counts(sort=False).reset_index()
