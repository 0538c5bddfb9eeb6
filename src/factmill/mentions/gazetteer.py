"""What the KB calls its entities, and which of those names are worth looking for."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from factmill.corpus.sentences import tidy_letters
from factmill.mentions.matching import JOINERS, Matcher, bare_name, fold, title_case

_NAMESAKES = 3
"""A word that starts or ends this many names may be a given name or a surname."""

_CAPITALS = re.compile(r"[A-Z][A-Z]+(?: [A-Z][A-Z]+)+\b")
_QUALIFIER = re.compile(r" \([^()]*\)$")


@dataclass(slots=True)
class Name:
    """One spelling, and the entities (as row numbers) that go by it."""

    text: str
    entities: list[int]
    labels: int = 0
    """This many of the entities, the first ones, have it as their label and not as an alias."""
    is_word: bool = False
    """One word with a capital, which could be a part of a longer name."""
    is_doubtful: bool = False
    """A common word, two letters, or many people's name: a link needs the document's support."""
    short: str = ""
    """The surname, or the like, that may stand for this name later in a document."""
    adjective_of: int | None = None
    """The entity that this word means before a noun."""


class Gazetteer:
    """The spellings of the entities' names, less those that are ordinary words."""

    def __init__(
        self, entities: pd.DataFrame, ordinary_words: pd.DataFrame, adjectives: dict[str, int]
    ) -> None:
        words = ordinary_words["word"].map(fold)
        self._common = frozenset(words)
        self._ordinary = frozenset(words[ordinary_words["lower"] > ordinary_words["capital"]])
        self.by_text: dict[str, Name] = {}
        self.ids: list[str] = entities["id"].tolist()
        labels = entities["name"].tolist()
        # In a KB of drugs or species, it is no fault in a name to be an ordinary word.
        plain = sum(label.islower() or label.lower() in self._ordinary for label in labels)
        self._is_of_concepts = 2 * plain > len(labels)
        for entity, label in enumerate(labels):
            self._add(entity, label, is_label=True)
        for name in self.by_text.values():
            name.labels = len(name.entities)
        for entity, label in enumerate(labels):
            if (bare := bare_name(_QUALIFIER.sub("", label)).removeprefix("The ")) != label:
                self._add(entity, bare, is_label=False)
        for entity, aliases in enumerate(entities["aliases"].tolist()):
            for alias in aliases:
                self._add(entity, alias, is_label=False)
        self._add_short_forms(labels)
        for word, entity in adjectives.items():
            if not self._is_common(word):
                self.by_text.setdefault(word, Name(word, [], is_word=True)).adjective_of = entity
        self._names = list(self.by_text.values())
        self._matcher = Matcher(list(self.by_text))

    def find(self, text: str) -> list[tuple[Name, int, int]]:
        """Each name in `text`, with its start and end. One of several words may be in capitals."""
        found = [(self._names[name], start, end) for name, start, end in self._matcher.find(text)]
        calmed = _CAPITALS.sub(lambda run: title_case(run[0]), text)
        if calmed == text:
            return found
        shouted = [
            (self._names[name], start, end)
            for name, start, end in self._matcher.find(calmed)
            if " " in text[start:end] and text[start:end] != calmed[start:end]
        ]
        taken = {at for _, start, end in shouted for at in range(start, end)}
        others = [it for it in found if it[1] not in taken and it[2] - 1 not in taken]
        return sorted(others + shouted, key=lambda it: it[1])

    def named(self, title: str) -> Name | None:
        """The name that is the whole of a title, less any qualifier in brackets."""
        title = fold(" ".join(title.split()))
        name = self.by_text.get(title) or self.by_text.get(_QUALIFIER.sub("", title))
        return name if name and name.entities else None

    def is_ordinary(self, word: str) -> bool:
        """Whether the corpus mostly writes this word in lower case."""
        return fold(word).lower() in self._ordinary

    def _is_common(self, word: str) -> bool:
        """Whether the corpus often writes this word in lower case, as it does "King"."""
        return word.lower() in self._common

    def _add(self, entity: int, written: str, is_label: bool) -> None:
        for text in self._spellings(fold(tidy_letters(written)), is_label):
            if text not in self.by_text:
                is_short = text.isupper() and len(text.rstrip(".")) < 3
                is_weak = _is_word(written) and self._is_common(text) and not self._is_of_concepts
                doubtful = is_short or is_weak
                self.by_text[text] = Name(text, [entity], 0, _is_word(text), doubtful)
            elif entity not in self.by_text[text].entities:
                self.by_text[text].entities.append(entity)

    def _spellings(self, text: str, is_label: bool) -> Iterator[str]:
        """The ways in which a name may stand in a sentence; none if it is an ordinary word."""
        text = text.removeprefix("the ")
        if len(text) < 2 or not any(map(str.isalpha, text)):
            return
        if self._is_of_concepts and len(text) > 3 and (text[1:].islower() or text.istitle()):
            yield from _concept_spellings(text.lower())
        if not is_label and not text.isupper() and self._is_common(text.removeprefix("The ")):
            return
        if text.islower():
            # The label of a concept, a drug say, is rightly made of ordinary words.
            if is_label or (len(text) > 3 and not all(map(self.is_ordinary, text.split()))):
                yield from _concept_spellings(text)
        elif text.isupper():
            yield text
            if is_label and len(text) > 3 and not self.is_ordinary(text):
                yield from dict.fromkeys((text.title(), title_case(text)))
        elif not self.is_ordinary(text):
            yield text
            if text.startswith("The ") and text.count(" ") > 1:
                yield "t" + text[1:]

    def _add_short_forms(self, labels: list[str]) -> None:
        """Give names like "Ada Lovelace" their last word as a short form, and look for it too."""
        full = [
            (name, words[0], words[-1])
            for name in self.by_text.values()
            if 1 < len(words := name.text.split()) < 6 and "," not in name.text
            if _is_word(words[0]) and _is_word(words[-1]) and JOINERS.isdisjoint(words)
            if words[-1] in fold(labels[name.entities[0]])
        ]
        # "South" in "South Africa" is not a given name: what follows it mostly stands alone.
        standalone: Counter[str] = Counter()
        for _, first, last in full:
            standalone[first] += 1 if last in self.by_text or self._is_common(last) else -1
        personal = [
            (name, first, last)
            for name, first, last in full
            if standalone[first] + (first in self.by_text) < 2 and not self._is_common(first)
            if not self.is_ordinary(last) and last.lower() not in self.by_text
        ]
        bearers = Counter(word for name, *words in personal if name.labels for word in words)
        for word, count in bearers.items():
            if count >= _NAMESAKES and word in self.by_text:
                self.by_text[word].is_doubtful = True
        for name, _, last in personal:
            name.short = last
            self.by_text.setdefault(last, Name(last, [], is_word=True))


def _concept_spellings(name: str) -> list[str]:
    """A name in lower case as it is, at the start of a sentence, in a title and in the plural.

    >>> _concept_spellings("beta blocker")
    ['beta blocker', 'Beta blocker', 'Beta Blocker', 'beta blockers', 'Beta blockers']
    """
    spellings = [name, name.capitalize(), name.title()]
    if len(name) > 3 and name[-1].isalpha() and name[-1] != "s":
        plural = name + ("es" if name.endswith(("x", "ch", "sh")) else "s")
        spellings += [plural, plural.capitalize()]
    return list(dict.fromkeys(spellings))


def _is_word(text: str) -> bool:
    return text[0].isupper() and text[-1].islower() and " " not in text
