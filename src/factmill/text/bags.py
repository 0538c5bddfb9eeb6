"""From linked sentences to the sentences that count, and from those to bags."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from factmill.kb.split import is_held_out
from factmill.parts import Loader, Parts, Result, spread
from factmill.segments import Ints, owners, ranges
from factmill.tables import BAGS, LINKS, SENTENCES
from factmill.text.linking import TOO_FEW
from factmill.text.options import AlignmentOptions

_TOO_MANY = "sentences left out: more entities than alignment.max_entities"
_REPEATED = "sentences left out: repeated"
_MENTION = {"entities": "id", "starts": "start", "ends": "end", "names": "name", "kinds": "kind"}


def list_mentions(sentences: pd.DataFrame) -> pd.DataFrame:
    """A row for each mention, with the position of its sentence as `row`."""
    lists = {
        name: _array(sentences[column], LINKS.field(column).type)
        for column, name in _MENTION.items()
        if column in sentences
    }
    columns = {name: values.flatten() for name, values in lists.items()}
    return pd.DataFrame(pa.table(columns | {"row": lists["id"].value_parent_indices()}).to_pandas())


def visit(
    sentences: Parts, ids: Ints, look: Callable[[pd.DataFrame, Ints, Ints], Result]
) -> list[tuple[Ints, Result]]:
    """For each partition, the places in `ids` of its sentences, and what `look` finds there.

    `look` is given the partition, those places, and each one's row in the partition.
    """
    order = np.argsort(ids, kind="stable")
    ascending = ids[order]

    def look_at(load: Loader) -> tuple[Ints, Result]:
        part = load()
        held = part["sentence"].to_numpy()
        first, last = ascending.searchsorted(held), ascending.searchsorted(held, "right")
        places = order[ranges(first, last - first)]
        return places, look(part, places, owners(last - first))

    return spread(look_at, sentences.loaders)


def screen_links(links: Parts, skipped_names: pd.DataFrame, options: AlignmentOptions) -> Parts:
    """The links without the skipped names, with unusable and repeated sentences `dropped`.

    The sentences that stay are numbered from 0 in the order of the corpus, so nothing depends on
    how it is partitioned.
    """
    screened = links.map(partial(_screen, skipped_names, options.max_entities))
    hashes = spread(_fingerprints, screened.loaders)
    is_new = ~pd.Series(np.concatenate(hashes)).duplicated().to_numpy()
    numbers = np.where(is_new, is_new.cumsum() - 1, -1)
    shares = np.split(numbers, np.cumsum([len(part) for part in hashes])[:-1])
    return Parts([partial(_number, *part) for part in zip(screened.loaders, shares, strict=True)])


def kept_sentences(screened: pd.DataFrame) -> pd.DataFrame:
    """The `SENTENCES` among screened links."""
    return screened[screened["dropped"] == ""].filter(SENTENCES.names).reset_index(drop=True)


def make_bags(sentences: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The `BAGS` rows of every ordered pair in each sentence, at its two closest mentions."""
    mentions = list_mentions(sentences[["entities", "starts", "ends"]])
    mentions["id"], ids = pd.factorize(mentions["id"], sort=True)
    heads, tails = (mentions.add_prefix(role) for role in ("head_", "tail_"))
    rows = heads.merge(tails, left_on="head_row", right_on="tail_row")
    rows = rows[rows["head_id"] != rows["tail_id"]]
    left = np.minimum(rows["head_end"], rows["tail_end"])
    rows = rows.assign(left=left, gap=np.maximum(rows["head_start"], rows["tail_start"]) - left)
    key = ["head_row", "head_id", "tail_id"]
    rows = rows.sort_values([*key, "gap", "left"]).drop_duplicates(key, ignore_index=True)
    rows["head"], rows["tail"] = (
        ids.take(rows[role].to_numpy()) for role in ("head_id", "tail_id")
    )
    rows["sentence"] = sentences["sentence"].to_numpy()[rows["head_row"]]
    rows["split"] = np.where(is_held_out(rows, seed), "test", "train")
    return rows.filter(BAGS.names)


def _screen(skipped_names: pd.DataFrame, max_entities: int, links: pd.DataFrame) -> pd.DataFrame:
    mentions = list_mentions(links)
    skipped = mentions.merge(skipped_names[["name", "id"]], how="left", indicator=True)["_merge"]
    mentions = mentions[skipped != "both"]
    offsets = mentions["row"].searchsorted(np.arange(len(links) + 1)).astype(np.int32)
    lists = {
        column: pa.ListArray.from_arrays(
            offsets, _array(mentions[name], LINKS.field(column).type.value_type)
        )
        for column, name in _MENTION.items()
    }
    entities = np.bincount(mentions.drop_duplicates(["row", "id"])["row"], minlength=len(links))
    why = np.select([entities < 2, entities > max_entities], [TOO_FEW, _TOO_MANY], "")
    return links.assign(
        **{column: values.to_numpy(zero_copy_only=False) for column, values in lists.items()},
        dropped=links["dropped"].where(links["dropped"] != "", why),
    )


def _array(values: pd.Series, kind: pa.DataType) -> pa.Array:
    array = pa.array(values.to_numpy(dtype=object) if values.empty else values, kind)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _fingerprints(load: Loader) -> NDArray[np.uint64]:
    """A hash of each usable sentence and its entities: "He was born in Ulm" can say two things."""
    links = load()
    usable = links[links["dropped"] == ""]
    rows = zip(usable["text"].tolist(), usable["entities"], strict=True)
    keys = ["\n".join([text, *ids.tolist()]) for text, ids in rows]
    return pd.util.hash_array(np.array(keys, dtype=object), categorize=False)


def _number(load: Loader, numbers: NDArray[np.int64]) -> pd.DataFrame:
    links = load()
    usable = links["dropped"] == ""
    links.loc[usable, "sentence"] = numbers
    links.loc[usable & (links["sentence"] < 0), "dropped"] = _REPEATED
    return links
