"""Mentions that are not names: abbreviations that a text defines, and words for its subject.

The pronouns are English; in other languages they find nothing.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from factmill.mentions.mention import PERSON, Mention, without_overlaps
from factmill.tables import NEW

_TITLE_LINES = 3
_HABIT = 3
"""So many sentences that open with one pronoun show whom a text is about."""
_DEFINED = re.compile(r" \((?:or |abbreviated )?\"?([^\W\d_a-z]{2,8})\"?[),;]")
_PERSONAL = {
    "he": re.compile(r"\b[Hh](?:e|is)\b"),
    "she": re.compile(r"\b(?:[Ss]he|[Hh]er)\b"),
}
_OPENERS = re.compile(r"\n(He|His|She|Her|It|Its) ")
_IT = re.compile(r"Its?\b(?! (?:\w+ ){1,4}(?:that|whether|if|to)\b)")
_KIND_OF_THING = re.compile(r"(?:^|\b(?:is|was|are|were) (?:an?|the) )([^,;.(]*)")
_END_OF_PHRASE = re.compile(r" (?:in|of|on|by|from|for|at|and|that|which|with|\w{3,}(?:ed|ing))\b")
_FULL_NAME = re.compile(r"\w+(?: \w\.?)* \w+")
_ANOTHER_NAME = re.compile(r"(?<!\bin )(?<!\bof )(?<!\bat )(?<!\bto )(?<!the )\b[A-Z][a-z]+")


def titles(document: str, text: str) -> list[str]:
    """What may be a document's title: its file name, and its first lines."""
    stem = PurePosixPath(document).name.rsplit(".", 1)[0]
    lines = [line.strip("# ") for line in text[:500].splitlines()[:-1] if line.strip()]
    return [unquote(stem).replace("_", " "), *lines[:_TITLE_LINES]]


def opening_subject(mentions: Sequence[Mention]) -> Mention | None:
    """The mention that opens a text, if no entity is named more often than its own."""
    if not mentions or mentions[0].start > len("The "):
        return None
    counts = Counter(mention.entity for mention in mentions)
    return mentions[0] if counts[mentions[0].entity] == max(counts.values()) else None


def with_abbreviations(text: str, mentions: list[Mention]) -> list[Mention]:
    """The mentions, with each use of an abbreviation after "World Health Organization (WHO)".

    The text's own definition wins over the KB's meaning of the same letters, even where it is of
    no entity: "optical coherence tomography (OCT)".
    """
    definitions = list(_DEFINED.finditer(text))
    if not definitions:
        return mentions
    by_end = {mention.end: mention for mention in mentions}
    defined: dict[str, tuple[int, Mention | None]] = {}
    for match in definitions:
        full, short = by_end.get(match.start()), by_end.get(match.end(1))
        if full and _abbreviates(match[1], text[full.start : full.end]):
            if short and full.entity.startswith(NEW) and not short.entity.startswith(NEW):
                mentions = [
                    _meaning(short, it) if it.entity == full.entity else it for it in mentions
                ]
                full = short
            defined.setdefault(match[1], (match.start(), full))
        elif not full and _has_initials(
            text[max(0, match.start() - 200) : match.start()], match[1]
        ):
            defined.setdefault(match[1], (match.start(), None))
    uses = {
        use.span(): defined[use[0]][1]
        for use in (re.finditer(rf"(?:{'|'.join(defined)})\b", text) if defined else ())
        if use.start() > defined[use[0]][0] and not text[use.start() - 1].isalnum()
    }
    return without_overlaps(
        (it for it in mentions if it[:2] not in uses),
        (
            full._replace(start=start, end=end, kind="abbreviation")
            for (start, end), full in uses.items()
            if full
        ),
    )


def subject_references(
    text: str, mentions: Sequence[Mention], subject: Mention, description: str
) -> Iterator[Mention]:
    """In each sentence that does not name the subject, the first other word that means it.

    That is "he" or "she" in a text about a person, and else "it" or the like of "the city". A
    pronoun counts only while the sentences before it are about the subject. In a text that does
    not keep to one pronoun, the sentence before must name nobody else.
    """
    pronoun, is_habit = _personal_pronoun(text)
    if subject.type not in ("", PERSON):
        pronoun = None
    rivals = [] if is_habit or not pronoun else _other_people(text, mentions, subject)
    noun = None if pronoun else _noun_phrase(description, text.partition("\n")[0])
    firsts = {mention.start: mention for mention in reversed(mentions)}
    own = iter([mention for mention in mentions if mention.entity == subject.entity])
    named, start, on_topic = next(own, None), 0, False
    for sentence in text.split("\n"):
        end = start + len(sentence)
        if named and named.start < end:
            on_topic = bool(pronoun) or named.start - start < len("The ") + 1
            while named and named.start < end:
                named = next(own, None)
        else:
            match = None
            if on_topic:
                match = pronoun.search(sentence) if pronoun else _IT.match(sentence)
            if match and _ANOTHER_NAME.search(sentence, 1, match.start()):
                match = None
            if match and start in firsts and match.start():
                match = None
            kind = "pronoun" if match else "noun"
            match = match or (noun.search(sentence) if noun else None)
            if match and not any(start + at in firsts for at in range(*match.span())):
                left, right = (start + at for at in match.span())
                yield subject._replace(start=left, end=right, kind=kind)
            on_topic = match is not None and (bool(pronoun) or match.start() == 0)
        on_topic = on_topic and bisect_left(rivals, start) == bisect_left(rivals, end)
        start = end + 1


def _meaning(meant: Mention, mention: Mention) -> Mention:
    return meant._replace(start=mention.start, end=mention.end)


def _has_initials(before: str, letters: str) -> bool:
    """Whether the last words are ordinary ones with these initials."""
    words = re.findall(r"\w+", before)[-len(letters) :]
    return "".join(word[0] for word in words) == letters.lower()


def _other_people(text: str, mentions: Sequence[Mention], subject: Mention) -> list[int]:
    """Where the mentions start that may be of another person. Without a type, any full name may."""
    return [
        it.start
        for it in mentions
        if it.entity != subject.entity
        if it.type == PERSON or (not it.type and _FULL_NAME.fullmatch(text, it.start, it.end))
    ]


def _abbreviates(letters: str, name: str) -> bool:
    """Whether the letters start as the name does and come in it in order."""
    rest = iter(name.upper())
    return letters.isupper() and letters[0] == name[0].upper() and all(c in rest for c in letters)


def _personal_pronoun(text: str) -> tuple[re.Pattern[str] | None, bool]:
    """The forms of "he" or "she", if far more sentences open so than with "it"; and if many do."""
    counts = Counter(_OPENERS.findall(text))
    he, she, it = (counts[a] + counts[b] for a, b in [("He", "His"), ("She", "Her"), ("It", "Its")])
    if max(he, she) <= 1.5 * it:
        return None, False
    return _PERSONAL["he" if he > she else "she"], max(he, she) >= _HABIT


def _noun_phrase(description: str, first_sentence: str) -> re.Pattern[str] | None:
    """The like of "the city", for what the description or the first sentence calls the subject."""
    phrases = [description, *_KIND_OF_THING.findall(first_sentence)[1:2]]
    nouns = [_END_OF_PHRASE.split(phrase)[0].split(",")[0].rpartition(" ")[2] for phrase in phrases]
    words = "|".join(sorted({noun for noun in nouns if noun.isalpha() and noun.islower()}))
    return re.compile(rf"[Tt]he (?:{words})\b(?! of\b|-)") if words else None
