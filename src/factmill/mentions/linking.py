"""From a document's sentences to the mentions in them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from factmill.core.segments import bounds_of
from factmill.corpus.sentences import document_number
from factmill.kb.neighbours import Neighbours
from factmill.mentions.adjectives import learn_adjectives
from factmill.mentions.gazetteer import Gazetteer
from factmill.mentions.names import DocumentNames, Mention
from factmill.mentions.references import (
    opening_subject,
    subject_references,
    titles,
    with_abbreviations,
)
from factmill.tables import MENTIONS


class Linker:
    """Finds the KB's entities in sentences. It can be sent to a worker."""

    def __init__(
        self,
        entities: pd.DataFrame,
        known_triples: pd.DataFrame,
        ordinary_words: pd.DataFrame,
        references: bool,
    ) -> None:
        self._ids = entities["id"].astype("str")
        self._descriptions: list[str] = entities["description"].tolist()
        self._neighbours = Neighbours(entities["id"], known_triples)
        adjectives = learn_adjectives(entities, self._neighbours) if references else {}
        self._gazetteer = Gazetteer(entities, ordinary_words, adjectives)
        self._references = references

    def __call__(self, sentences: pd.DataFrame, documents: pd.DataFrame) -> pd.DataFrame:
        """The MENTIONS in the prose of one partition."""
        prose = sentences[sentences["is_prose"]]
        # A document is read whole, with a line for each sentence. These are the lines' offsets.
        bounds = bounds_of(prose["text"].str.len().to_numpy(np.int64) + 1)
        found: list[Mention] = []
        shifts: list[int] = []
        for first, text, headings in _by_document(prose, documents):
            found += (mentions := self._mentions(text, headings))
            shifts += [int(bounds[first])] * len(mentions)
        table = pd.DataFrame(found, columns=list(Mention._fields))
        start, end, entity = (table[it].to_numpy(np.int64) for it in ("start", "end", "entity"))
        row = bounds.searchsorted(start + shifts, side="right") - 1
        shift = np.array(shifts, np.int64) - bounds[row]
        return table.astype({"name": "str", "kind": "str"}).assign(
            sentence=prose["sentence"].to_numpy()[row],
            document=prose["document"].array.take(row),
            start=start + shift,
            end=end + shift,
            entity=self._ids.array.take(entity),
        )[list(MENTIONS.names)]

    def _mentions(self, text: str, headings: list[str]) -> list[Mention]:
        names = DocumentNames(text, self._gazetteer, self._neighbours)
        if not self._references:
            return list(names.mentions(None, short_forms=False))
        name = next(filter(None, map(self._gazetteer.named, headings)), None)
        if name and " " not in name.text and not names.supports(names.meaning(name)):
            name = None
        mentions = with_abbreviations(text, list(names.mentions(name, short_forms=True)))
        subject = (
            Mention(0, 0, names.meaning(name), name.text, "title")
            if name
            else opening_subject(mentions)
        )
        if subject is None:
            return mentions
        description = self._descriptions[subject.entity]
        return sorted([*mentions, *subject_references(text, mentions, subject, description)])


def _by_document(
    prose: pd.DataFrame, documents: pd.DataFrame
) -> Iterator[tuple[int, str, list[str]]]:
    """Each document's first row in `prose`, its sentences as lines, and what may be its title."""
    owner, texts = document_number(prose["sentence"].to_numpy()), prose["text"].tolist()
    firsts, lasts = (owner.searchsorted(documents["number"], it) for it in ("left", "right"))
    openings = documents["text"].str.slice(0, 500)
    for name, opening, first, last in zip(
        documents["document"], openings, firsts.tolist(), lasts.tolist(), strict=True
    ):
        if first < last:
            yield first, "\n".join(texts[first:last]), titles(name, opening)
