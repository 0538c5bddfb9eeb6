"""From a document's sentences to the mentions in them."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from factmill.core.artifact import Artifact
from factmill.core.segments import Floats, Ints, bounds_of
from factmill.corpus.sentences import document_number
from factmill.kb.names import wanted_relations
from factmill.kb.neighbours import Neighbours
from factmill.kb.values import VALUE_TYPES
from factmill.mentions.adjectives import learn_adjectives
from factmill.mentions.gazetteer import Gazetteer
from factmill.mentions.mention import LOCATION, PERSON, Mention, Tag, without_overlaps
from factmill.mentions.names import DocumentNames
from factmill.mentions.namesakes import Places, without_namesakes
from factmill.mentions.new_entities import with_new_entities
from factmill.mentions.references import (
    opening_subject,
    subject_references,
    titles,
    with_abbreviations,
)
from factmill.mentions.values import find_values
from factmill.tables import MENTIONS, NEW


class Linker:
    """Finds entities and values in sentences. It can be sent to a worker."""

    def __init__(
        self,
        entities: pd.DataFrame,
        known_triples: pd.DataFrame,
        relation_names: pd.DataFrame,
        ordinary_words: pd.DataFrame,
        tagger: Artifact,
        references: bool,
    ) -> None:
        described = entities[entities["description"] != ""]
        self._descriptions = dict(zip(described["id"], described["description"], strict=True))
        self._neighbours = Neighbours(entities["id"], known_triples)
        adjectives = learn_adjectives(entities, self._neighbours) if references else {}
        self._gazetteer = Gazetteer(entities, ordinary_words, adjectives)
        self._references, self._has_tags = references, bool(tagger.arrays)
        self._types = _tagger_types(entities, tagger.description.get("kb_types", {}))
        places = [entity for entity, kind in self._types.items() if kind == LOCATION]
        self._places = Places(places, known_triples)
        wanted = wanted_relations(relation_names)
        self._value_types = set(wanted["tail_type"]).intersection(VALUE_TYPES)

    def __call__(
        self, sentences: pd.DataFrame, documents: pd.DataFrame, tags: pd.DataFrame
    ) -> pd.DataFrame:
        """The MENTIONS in the prose of one partition."""
        prose = sentences[sentences["is_prose"]]
        # A document is read whole, with a line for each sentence. These are the lines' offsets.
        bounds = bounds_of(prose["text"].str.len().to_numpy(np.int64) + 1)
        tags_from = _TagsByOffset(tags, prose["sentence"].to_numpy(), bounds)
        found: list[Mention] = []
        shifts: list[int] = []
        for first, text, headings in _by_document(prose, documents):
            own = tags_from(int(bounds[first]), len(text)) if self._has_tags else None
            found += (mentions := self._mentions(text, headings, own))
            shifts += [int(bounds[first])] * len(mentions)
        table = pd.DataFrame(found, columns=list(Mention._fields))
        start, end = (table[it].to_numpy(np.int64) for it in ("start", "end"))
        offsets = start + np.array(shifts, np.int64)
        row = bounds.searchsorted(offsets, side="right") - 1
        shift = offsets - start - bounds[row]
        table = table.astype(dict.fromkeys(Mention._fields[2:], "str")).assign(
            sentence=prose["sentence"].to_numpy()[row],
            document=prose["document"].array.take(row),
            start=start + shift,
            end=end + shift,
            confidence=np.float32(1),
        )
        is_new = table["entity"].str.startswith(NEW).to_numpy(bool)
        new = table[is_new].assign(confidence=tags_from.confidence(offsets[is_new]))
        surest = new.groupby(["document", "entity"])["confidence"].transform("max")
        table.loc[is_new, "confidence"] = surest.fillna(1)
        return table[list(MENTIONS.names)]

    def _mentions(self, text: str, headings: list[str], tags: list[Tag] | None) -> list[Mention]:
        names = DocumentNames(text, self._gazetteer, self._neighbours, tags)
        name = next(filter(None, map(self._gazetteer.named, headings)), None)
        if name and " " not in name.text and not names.supports(names.meaning(name)):
            name = None
        mentions = list(names.mentions(name, short_forms=self._references))
        if tags is not None:
            typed = list(self._typed(mentions, tags))
            mentions = with_new_entities(text, typed, tags, headings, self._gazetteer.is_ordinary)
            mentions = list(without_namesakes(text, mentions, self._places))
        if self._references:
            mentions = with_abbreviations(text, mentions)
            titled = (it for it in mentions if tags and it.name in headings)
            subject = next(titled, None) or opening_subject(mentions)
            if name:
                entity = self._gazetteer.ids[names.meaning(name)]
                subject = Mention(0, 0, entity, name.text, "title", self._types.get(entity, ""))
            if subject:
                description = self._descriptions.get(subject.entity, "")
                references = subject_references(text, mentions, subject, description)
                mentions = sorted([*mentions, *references])
        values = list(find_values(text, self._value_types))
        return without_overlaps(values, mentions) if values else mentions

    def _typed(self, mentions: Sequence[Mention], tags: Sequence[Tag]) -> Iterator[Mention]:
        """The mentions with their types, less the words that are a person's only to one side."""
        ends = [tag.end for tag in tags]
        for mention in mentions:
            at = bisect_right(ends, mention.start)
            tagged = tags[at].type if at < len(tags) and tags[at].start < mention.end else ""
            known = self._types.get(mention.entity, tagged)
            is_namesake = tagged and (tagged == PERSON) != (known == PERSON)
            if not is_namesake or " " in mention.name:
                yield mention._replace(type=known)


class _TagsByOffset:
    """A partition's TAGS, by their offsets in all its prose."""

    def __init__(self, tags: pd.DataFrame, sentences: Ints, bounds: Ints) -> None:
        shift = bounds[sentences.searchsorted(tags["sentence"])]
        self._spans = tags[["start", "end"]].to_numpy(np.int64) + shift[:, None]
        self._starts, self._types = self._spans[:, 0].copy(), tags["type"].tolist()
        self._confidences = tags["confidence"].to_numpy(np.float32)

    def __call__(self, start: int, length: int) -> list[Tag]:
        own = slice(*self._starts.searchsorted([start, start + length]))
        return list(map(Tag, *(self._spans[own] - start).T.tolist(), self._types[own]))

    def confidence(self, offsets: Ints) -> Floats:
        """That of the tag around each of the `offsets`; NaN where there is none."""
        at = self._starts.searchsorted(offsets, side="right") - 1
        is_inside = offsets < np.append(self._spans[:, 1], 0)[at]
        return np.append(self._confidences, np.float32(np.nan))[np.where(is_inside, at, -1)]


def _tagger_types(entities: pd.DataFrame, kb_types: Mapping[str, str]) -> dict[str, str]:
    """The tagger's type for each entity that has one of the `kb_types`."""
    if not kb_types:
        return {}
    listed = entities.set_index("id")["types"].explode().map(kb_types).dropna()
    return {str(it): kind for it, kind in listed[~listed.index.duplicated()].items()}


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
