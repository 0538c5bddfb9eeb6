"""A file of labelled sentences, checked, with each sentence and entity held once."""

import logging
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.graph import Graph, attributes_of
from factmill.datasets.inputs.layouts import Example, MarkedEntity, read_examples
from factmill.datasets.inputs.source import File, SourceDataset
from factmill.tables import PAIR, SPANS

logger = logging.getLogger(__name__)

_NA = {"", "na", "n/a", "no_relation", "none", "other", "unknown"}
_DIRECTION = re.compile(r"\s*\(e([12]), ?e[12]\)$")
_CODED = ["sentence", *PAIR, "relation", *SPANS]
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Labelled:
    """The content of a labelled file.

    `rows` has `head`, `relation` (empty for NA), `tail`, the spans, and the place of its `sentence`
    in `sentences`, which has `document` and `text`. `graph` holds the entities' names and types.
    `doubts` lists the lines on which a name is not where it should be.
    """

    rows: pd.DataFrame
    sentences: pd.DataFrame
    graph: Graph
    doubts: Sequence[str]


class LabelledDataset(SourceDataset[Labelled | None]):
    """Labelled sentences in any published layout."""

    def load(self) -> Labelled | None:
        """The file's content, or None where the user gave no such file."""
        if self.filepath is None:
            return None
        file = File.at(self.filepath, self.options)
        return _gather(file, read_examples(file))


def _gather(file: File, examples: Iterable[Example]) -> Labelled:
    """Rows are kept as integers, since files repeat a sentence for each pair in it."""
    sentences: dict[str, int] = {}
    entities: dict[tuple[str, ...], int] = defaultdict(count().__next__)
    labels: dict[str, int] = defaultdict(count().__next__)
    lines: list[int] = []
    codes, doubts, total = array("i"), [], 0
    for line, text, head, tail, row_labels in examples:
        total += 1
        if doubt := _doubt(text, head) or _doubt(text, tail):
            doubts.append((line, doubt))
        if head.span is None or tail.span is None:
            continue
        if (sentence := sentences.setdefault(text, len(sentences))) == len(lines):
            lines.append(line)
        pair = entities[head[:3]], entities[tail[:3]]
        for label in row_labels or [""]:
            codes.extend((sentence, *pair, labels[label], *head.span, *tail.span))
    _report_doubts(file, doubts, total)
    short_name = file.short_name
    ids, graph = _identify(
        pd.DataFrame(list(entities), columns=["id", "name", "type"], dtype="str")
    )
    rows = pd.DataFrame(np.asarray(codes).reshape(-1, len(_CODED)), columns=_CODED)
    rows = _with_relations(rows, pd.Series(list(labels), dtype="str"), file.options.na_label)
    return Labelled(
        rows.assign(**{role: ids.array.take(rows[role]) for role in PAIR}),
        pd.DataFrame({"document": [f"{short_name}:{at}" for at in lines], "text": list(sentences)}),
        graph,
        [f"{short_name}:{line}" for line, _ in doubts],
    )


def _doubt(text: str, mention: MarkedEntity) -> str | None:
    """Why a mention's name and span disagree, if they do. A short form of the name agrees."""
    if mention.span is None:
        return "the sentence does not hold both names"
    surface = text[mention.span[0] : mention.span[1]]
    if surface == mention.name:
        return None
    found, named = (_WORD.findall(name.casefold()) for name in (surface, mention.name))
    if "".join(found) == "".join(named) or set(found) & set(named):
        return None
    return (
        f"the span holds {surface!r}, not {mention.name!r}; "
        "offsets count characters in `text`, and tokens in `token`"
    )


def _report_doubts(file: File, doubts: list[tuple[int, str]], total: int) -> None:
    """Published files have a few such rows. Where most are, the layout is misunderstood."""
    if not total:
        raise FactmillError(f"{file.name}: is empty.")
    if doubts:
        line, doubt = doubts[0]
        error = file.error(line, f"{doubt} ({len(doubts):,} of {total:,} rows)")
        if 2 * len(doubts) > total:
            raise error
        logger.warning("%s", error)


def _identify(entities: pd.DataFrame) -> tuple[pd.Series, Graph]:
    """Each mentioned entity's id, which is its name where ids are missing or placeholders."""
    placeholders = entities["id"].nunique() < min(3, entities["name"].nunique())
    ids = entities["id"].mask(placeholders | (entities["id"] == ""), entities["name"])
    types = entities["type"].str.split("|").explode()
    attributes = [
        attributes_of(ids, "name", entities["name"]),
        attributes_of(ids[types.index], "types", types),
    ]
    return ids, Graph(attributes=pd.concat(attributes))


def _with_relations(rows: pd.DataFrame, labels: pd.Series, na_label: str | None) -> pd.DataFrame:
    """`rows` with relations for label codes, turned round where a label ends in `(e2,e1)`."""
    backwards = (labels.str.extract(_DIRECTION)[0] == "2").to_numpy()[rows["relation"]]
    for ending in ("", "_start", "_end"):
        roles = [role + ending for role in PAIR]
        rows.loc[backwards, roles] = rows.loc[backwards, roles[::-1]].to_numpy()
    relations = labels.str.replace(_DIRECTION, "", regex=True).str.strip()
    relations = relations.mask(relations.str.lower().isin({*_NA, (na_label or "").lower()}), "")
    return rows.assign(relation=relations.array.take(rows["relation"].to_numpy()))
