"""The mentions by name in one document, with the short forms that stand for them."""

import re
from collections.abc import Iterator
from math import log1p
from typing import NamedTuple

import numpy as np

from factmill.kb.neighbours import Neighbours
from factmill.mentions.gazetteer import Gazetteer, Name

_CAPITAL_AFTER = re.compile(r"[ -](?!I\b)[^\W\d_a-z]")
_TITLE = re.compile(r"((?:[A-Z]\w+ )?)(?:[A-Z]\w+ )?")
_OF_PLACE = re.compile(r" of [A-Z]")
_NOUN_AFTER = re.compile(
    r"-born\b| (?!(?:language|word|term|name|speak|translat|dialect|version)"
    r"|(?:were|with|from|that|have|which|while|would|also|into|under|when|after)\b)[A-Za-z][a-z]{3}"
)
_HONORIFICS = frozenset(["Mr", "Mr.", "Dr", "Dr.", "Sir", "Lord", "President", "King", "Professor"])
_OWNS = re.compile(r"['’]s$")
_LABEL_WEIGHT = 8
_ENOUGH_CONTEXT = 5
_HUB = 500
_SUPPORT = 0.05
"""The least closeness to a document that shows a doubtful name to mean the KB's entity."""


class Mention(NamedTuple):
    """A span of a document's text, the entity that it means, and the KB name that led there."""

    start: int
    end: int
    entity: int
    name: str
    kind: str


Hit = tuple[Name, int, int, str]
"""A name, its start and end, and the capitalised word before it, if any."""


class DocumentNames:
    """A document's names. Those that are beyond doubt decide what the others mean."""

    def __init__(self, text: str, gazetteer: Gazetteer, neighbours: Neighbours) -> None:
        self._text, self._gazetteer, self._neighbours = text, gazetteer, neighbours
        self._hits = list(_hits(text, gazetteer))
        self._clear = {
            name.entities[0]
            for name, _, _, before in self._hits
            if name.labels == 1 and not (before or name.is_doubtful)
        }
        self._others = np.array(sorted(self._clear), dtype=np.intp)
        self._meanings: dict[str, int] = {}
        self._closeness: dict[int, float] = {}

    def meaning(self, name: Name) -> int:
        """The entity that a name means here: by its neighbours, label before alias, and degree."""
        if len(name.entities) == 1:
            return name.entities[0]
        if name.text not in self._meanings:
            scores = [
                (self._close(entity) + 0.02 * log1p(self._neighbours.degrees[entity] + 1))
                * (_LABEL_WEIGHT if place < name.labels else 1)
                for place, entity in enumerate(name.entities)
            ]
            self._meanings[name.text] = name.entities[scores.index(max(scores))]
        return self._meanings[name.text]

    def supports(self, entity: int) -> bool:
        """Whether the entity is to be expected here, or has no facts to tell by."""
        return not self._neighbours.degrees[entity] or self._is_expected(entity)

    def mentions(self, subject: Name | None, short_forms: bool) -> Iterator[Mention]:
        """The links in order. A surname means the subject, or else its latest bearer."""
        own = subject.short if subject else ""
        bearers = {own: subject} if subject and short_forms else {}
        strangers: set[str] = set()
        for name, start, end, before in self._hits:
            bearer = bearers.get(name.text)
            if before and not (bearer and before in _HONORIFICS):
                if not self._gazetteer.is_ordinary(before):
                    # From here on the bare word may well mean this unknown namesake.
                    strangers.add(name.text)
                    if name.text != own:
                        bearers.pop(name.text, None)
            elif name.adjective_of is not None and _NOUN_AFTER.match(self._text, end):
                yield Mention(start, end, name.adjective_of, name.text, "adjective")
            elif bearer and (name.text == own or self._outweighs(bearer, name)):
                yield Mention(start, end, self.meaning(bearer), bearer.text, "short form")
            elif name.entities and self._is_credible(name, name.text in strangers):
                kind = "name" if len(name.entities) == 1 else "ambiguous name"
                yield Mention(start, end, self.meaning(name), name.text, kind)
                if short_forms and name.short and name.short != own:
                    bearers[name.short] = name

    def _is_credible(self, name: Name, has_namesake: bool) -> bool:
        """Whether a name means the KB's entity here. A short document gives no ground to doubt."""
        if has_namesake:
            return self._is_expected(self.meaning(name))
        doubtful = name.is_doubtful and len(self._clear) >= _ENOUGH_CONTEXT
        return not doubtful or self.supports(self.meaning(name))

    def _is_expected(self, entity: int) -> bool:
        """Whether the entity is a hub, or the document names its neighbours."""
        return self._neighbours.degrees[entity] >= _HUB or self._close(entity) >= _SUPPORT

    def _outweighs(self, full: Name, short: Name) -> bool:
        """Whether a short form means the full name rather than an entity of its own."""
        if not short.entities:
            return True
        return self._close(self.meaning(full)) >= self._close(self.meaning(short))

    def _close(self, entity: int) -> float:
        if entity not in self._closeness:
            self._closeness[entity] = self._neighbours.closeness(entity, self._others)
        return self._closeness[entity]


def _hits(text: str, gazetteer: Gazetteer) -> Iterator[Hit]:
    """The names in a text, but for those that open a longer one: York Minster, Duke of Kent."""
    found = gazetteer.find(text)
    # A name may stand before a long one, even across a title: "Microsoft CEO Steve Ballmer".
    full_starts = {at for name, at, _ in found if " " in name.text or text[at - 1] == "-"}
    for name, start, end in found:
        capital_after = _CAPITAL_AFTER.match(text, end) and text[end + 1].isupper()
        if capital_after and name.text[0].isupper():
            title = _TITLE.match(text, end + 1)
            if not title or full_starts.isdisjoint([end + 1, title.end(1), title.end()]):
                continue
        if not name.is_word:
            yield name, start, end, ""
        elif (name.labels and not name.is_doubtful) or not _OF_PLACE.match(text, end):
            yield name, start, end, _capital_before(text, start, gazetteer)


def _capital_before(text: str, start: int, gazetteer: Gazetteer) -> str:
    """The capitalised word just before `start`, unless its capital only opens the sentence."""
    if start < 2 or text[start - 1] != " ":
        return ""
    opening, _, word = text[max(0, start - 30) : start - 1].rpartition(" ")
    if word.islower():
        return ""
    _, line_end, word = word.rpartition("\n")
    bare = word.lstrip("(\"'“")
    is_initial = len(bare) < 4 and bare.endswith(".")
    if not bare[:1].isupper() or not (bare[-1].isalpha() or is_initial) or _OWNS.search(bare):
        return ""
    opens = line_end or not opening or bare != word
    return "" if opens and gazetteer.is_ordinary(bare) else bare
