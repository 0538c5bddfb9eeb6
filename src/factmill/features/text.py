"""The rows of the bags as windows of tokens, in shards."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from factmill.candidates.labels import bag_keys
from factmill.candidates.passages import mentions_in
from factmill.core.segments import Floats, Ints, bounds_of, ranges
from factmill.core.shards import Shard
from factmill.corpus.tokens import Tokens
from factmill.features.clarity import arrangements, clarity
from factmill.features.encoding import Encoding, Tokeniser
from factmill.tables import SPANS
from factmill.tables.partitioned import PARTITIONS_AT_ONCE, PartitionedTable

LONGEST_NAME = 8


def encode_text(
    passages: PartitionedTable,
    mentions: PartitionedTable,
    bags: PartitionedTable,
    pairs: pd.DataFrame,
    encoding: Encoding,
) -> "TextShards":
    """Tokenise each passage once, and find each row's names among the tokens.

    A shard has `tokens` [T], maybe their `marks` [T, 3], and for each of its N rows:

    - `pair` and `passage`: its bag's row in `pairs`, and its passage's id
    - `windows` [N, 4]: it reads `tokens[a:b]`, then `tokens[c:d]`, which is mostly empty
    - `spans` [N, 4] and `characters` [N, 4]: the two names in the window, and in the passage
    - maybe `clarity` and `arrangement`: how plainly the passage can state anything of the two,
      and how surely they are names
    """
    encode = partial(_encode, encoding.tokeniser(), encoding, pd.Index(bag_keys(pairs)))
    return TextShards(passages, mentions, bags, encode)


@dataclass(frozen=True)
class TextShards:
    """Makes one shard at a time, as they are saved."""

    passages: PartitionedTable
    mentions: PartitionedTable
    bags: PartitionedTable
    encode: Callable[..., dict[str, NDArray[Any]]]

    def __iter__(self) -> Iterator[Shard]:
        tokens = 0
        for first in range(0, len(self.passages), PARTITIONS_AT_ONCE):
            some = slice(first, first + PARTITIONS_AT_ONCE)
            parts = self.passages[some].apply(self.encode, self.mentions[some], self.bags[some])
            for part in parts:
                part["windows"] += tokens
                tokens += len(part["tokens"])
            yield {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _encode(
    tokeniser: Tokeniser,
    encoding: Encoding,
    keys: pd.Index,
    passages: pd.DataFrame,
    mentions: pd.DataFrame,
    bags: pd.DataFrame,
) -> dict[str, NDArray[Any]]:
    tokens, characters = tokeniser(passages["text"]), bags[SPANS].to_numpy(np.int32)
    text = passages["passage"].to_numpy().searchsorted(bags["passage"])
    names = tokens.spans(text.repeat(2), characters.reshape(-1, 2))
    names[:, 1] = names[:, 1].clip(max=names[:, 0] + LONGEST_NAME)
    windows, names = _cut_windows(names.reshape(-1, 4), tokens.lengths[text], encoding)
    shard: dict[str, NDArray[Any]] = {
        "tokens": tokens.ids,
        "pair": keys.get_indexer(pd.Index(bag_keys(bags))).astype(np.int32),
        "passage": bags["passage"].to_numpy(np.int64),
        "windows": windows + bounds_of(tokens.lengths)[text, None],
        "spans": names.astype(np.int32),
        "characters": characters,
    }
    if encoding.closed_share is not None:
        shard["clarity"] = clarity(passages, encoding.closed_share)[text]
        shard["arrangement"] = arrangements(passages["text"], text, characters)
    if encoding.mention_types:
        mentions = mentions_in(passages, mentions)
        shard["marks"] = _marks(tokens, mentions, encoding.mention_types)
        shard["clarity"] = shard.get("clarity", 1) * _confidence(mentions, text, characters)
    return shard


def _confidence(mentions: pd.DataFrame, text: Ints, characters: Ints) -> Floats:
    """How surely both of each row's mentions are names."""
    starts = mentions["row"].to_numpy(np.int64) << 32 | mentions["start"].to_numpy()
    ends = starts.searchsorted(text[:, None] << 32 | characters[:, ::2])
    both: Floats = mentions["confidence"].to_numpy(np.float32)[ends].prod(axis=1)
    return both


def _marks(tokens: Tokens, mentions: pd.DataFrame, types: list[str]) -> Ints:
    """[T, 3]: a mention's type, its entity's number in the passage, and how often that is named.

    All three count from one, and are zero outside mentions.
    """
    text = mentions["row"].to_numpy()
    entity = mentions.groupby(["row", "entity"], sort=False).ngroup().to_numpy()
    own = [
        pd.Index(types).get_indexer(pd.Index(mentions["type"])) + 1,
        entity - entity[text.searchsorted(text)] + 1,
        np.bincount(entity)[entity],
    ]
    start, end = tokens.spans(text, mentions[["start", "end"]].to_numpy(np.int64)).T
    marks = np.zeros((len(tokens.ids), len(own)), np.uint8)
    marked = ranges(bounds_of(tokens.lengths)[text] + start, end - start)
    marks[marked] = np.stack(own, axis=1).clip(max=255).repeat(end - start, axis=0)
    return marks


def _cut_windows(spans: Ints, lengths: Ints, encoding: Encoding) -> tuple[Ints, Ints]:
    """What each row reads of its passage, and where its names are in that.

    Both names are always kept. What lies outside them goes first; if that is not enough, so
    does the middle of what lies between them.
    """
    first, last = spans.min(axis=1), spans.max(axis=1)
    spare = (encoding.max_length - (last - first)).clip(min=0)
    left = np.minimum(first, encoding.margin)
    right = (lengths - last).clip(0, encoding.margin)
    left = np.minimum(left, np.maximum(spare // 2, spare - right))
    start, stop = first - left, last + np.minimum(right, spare - left)

    skipped = (last - first - encoding.max_length).clip(min=0)
    gap = np.where(skipped > 0, first + encoding.max_length // 2, stop)
    moved = skipped[:, None] * (spans[:, ::2] >= gap[:, None]).repeat(2, axis=1)
    return np.stack([start, gap, gap + skipped, stop], axis=1), spans - start[:, None] - moved
