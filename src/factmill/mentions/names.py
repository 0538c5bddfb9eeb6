"""The mentions by name in one document, with the short forms that stand for them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from math import log1p

import numpy as np

from factmill.kb.neighbours import Neighbours
from factmill.mentions.gazetteer import Gazetteer, Name
from factmill.mentions.matching import LEGAL_FORM
from factmill.mentions.mention import Mention, Tag

_CAPITAL_AFTER = re.compile(rf"(?!{LEGAL_FORM})[ -](?!I\b)[^\W\d_a-z]")
_LEGAL_FORM = re.compile(LEGAL_FORM)
_TRIMMING = re.compile(rf"(?:[Tt]he|['’]s|{LEGAL_FORM}|\W)*")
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


Hit = tuple[Name, int, int, str]
"""A name, its start and end, and the capitalised word before it, if any."""


class DocumentNames:
    """A document's names. Those that are beyond doubt decide what the others mean."""

    def __init__(
        self, text: str, gazetteer: Gazetteer, neighbours: Neighbours, tags: Sequence[Tag] | None
    ) -> None:
        """`tags` say where names start and end. Without a tagger, capital letters have to."""
        self._text, self._gazetteer, self._neighbours = text, gazetteer, neighbours
        hits = _hits(text, gazetteer) if tags is None else _tagged_hits(text, gazetteer, tags)
        self._hits = list(hits)
        self._clear = {
            name.entities[0]
            for name, _, _, before in self._hits
            if name.labels == 1 and not (before or name.is_doubtful)
        }
        self._others = np.array(sorted(self._clear), dtype=np.intp)
        self._meanings: dict[str, int] = {}
        self._bearers: dict[int, list[int]] = {}
        """For each entity that was chosen, all that go by the name that it was first chosen for."""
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
            meant = name.entities[scores.index(max(scores))]
            # Two entries that go by each other's names are doubles, and a document keeps to one.
            doubles = [it for it in name.entities if meant in self._bearers.get(it, ())]
            if name.text.isupper():  # initials stand for a name that the document spells out
                others = name.entities[name.labels :]
                doubles += [it for it in others if it in self._bearers or it in self._clear]
            meant = self._meanings[name.text] = next(iter(doubles), meant)
            self._bearers.setdefault(meant, name.entities)
        return self._meanings[name.text]

    def supports(self, entity: int) -> bool:
        """Whether the entity is to be expected here, or has no facts to tell by."""
        return not self._neighbours.degrees[entity] or self._is_expected(entity)

    def mentions(self, subject: Name | None, short_forms: bool) -> Iterator[Mention]:
        """The links in order. A surname means the subject, or else its latest bearer."""
        own = subject.short if subject else ""
        bearers = {own: subject} if subject and short_forms else {}
        strangers: set[str] = set()
        ids, named_at = self._gazetteer.ids, 0
        for name, start, end, before in self._hits:
            bearer = bearers.get(name.text)
            if before and not (bearer and before in _HONORIFICS):
                if not self._gazetteer.is_ordinary(before):
                    # From here on the bare word may well mean this unknown namesake.
                    strangers.add(name.text)
                    if name.text != own:
                        bearers.pop(name.text, None)
            elif name.adjective_of is not None and _NOUN_AFTER.match(self._text, end):
                yield Mention(start, end, ids[name.adjective_of], name.text, "adjective")
            elif bearer and self._means(bearer, name, own, self._text[named_at:start]):
                yield Mention(start, end, ids[self.meaning(bearer)], bearer.text, "short form")
            elif name.entities and self._is_credible(name, name.text in strangers):
                kind = "name" if len(name.entities) == 1 else "ambiguous name"
                yield Mention(start, end, ids[self.meaning(name)], name.text, kind)
                named_at = start if name.short else named_at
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

    def _means(self, full: Name, short: Name, own: str, since: str) -> bool:
        """Whether a short form means the full name rather than an entity of its own.

        `own` is the subject's short form, and `since` the text from the latest full name on.
        """
        if short.labels and since.startswith(full.text) and "\n" not in since:
            return False  # "West Pellia borders Pellia"
        if not short.entities or short.text == own:
            return True
        return self._close(self.meaning(full)) >= self._close(self.meaning(short))

    def _close(self, entity: int) -> float:
        if entity not in self._closeness:
            self._closeness[entity] = self._neighbours.closeness(entity, self._others)
        return self._closeness[entity]


def _tagged_hits(text: str, gazetteer: Gazetteer, tags: Sequence[Tag]) -> Iterator[Hit]:
    """The names in a text, but for those inside a longer tag, and doubtful ones without a tag."""
    ends = [tag.end for tag in tags]
    for name, start, end in gazetteer.find(text):
        at = bisect_right(ends, start)
        if at < len(tags) and (tag := tags[at]).start < end:
            around = (text[tag.start : start], text[end : tag.end])
            is_whole = end - start >= tag.end - tag.start or all(map(_TRIMMING.fullmatch, around))
            is_name = is_whole or name.text.islower()  # "cerebral thrombosis" is a thrombosis
        else:
            is_name = not name.is_doubtful
        if is_name:
            yield name, start, form.end() if (form := _LEGAL_FORM.match(text, end)) else end, ""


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
