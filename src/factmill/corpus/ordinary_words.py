"""Which words a corpus mostly writes in lower case, and so uses as ordinary words."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from factmill.tables.lookup import matches
from factmill.tables.partitioned import PartitionedTable, grouped_sum

MOST_WORDS = 100_000
_COMMON = 0.15


def ordinary_words(documents: PartitionedTable) -> pd.DataFrame:
    """The `ORDINARY_WORDS`: those like "city" and "king", whose lower case is not rare."""
    words = grouped_sum(documents.map(_count_cases), ["word"])
    ordinary = words[words["lower"] > _COMMON * words["capital"]]
    return ordinary.nlargest(MOST_WORDS, "lower").reset_index(drop=True)


def _count_cases(documents: pd.DataFrame) -> pd.DataFrame:
    texts = pa.chunked_array(pa.array(documents["text"], pa.large_string())).combine_chunks()
    split = pc.utf8_split_whitespace(texts)
    tokens = split.flatten().dictionary_encode()
    codes = tokens.indices.to_numpy()
    # Only after a word in lower case does a capital say that a word is a name.
    follows_word = np.roll(matches(tokens.dictionary, r"\p{Ll}+,?")[codes], 1)
    firsts = split.offsets.to_numpy()[:-1]
    follows_word[firsts[firsts < len(codes)]] = False
    words = pc.replace_substring_regex(tokens.dictionary, r"^\PL+|(['’]s)?\PL*$", "")
    is_lower, is_capital = matches(words, r"\p{Ll}+"), matches(words, r"\p{Lu}\p{Ll}*")
    counts = pd.DataFrame(
        {
            "word": pd.Series(words, dtype="str").str.lower(),
            "lower": is_lower * np.bincount(codes, minlength=len(words)),
            "capital": is_capital * np.bincount(codes[follows_word], minlength=len(words)),
        }
    )
    return counts[is_lower | is_capital].groupby("word", as_index=False).sum()
