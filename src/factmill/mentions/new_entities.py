"""The names that the KB lacks: which of them mean one entity, and what its id is."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b

import pandas as pd

from factmill.mentions.matching import bare_name, fold
from factmill.mentions.mention import GENERAL_TYPES, ORGANIZATION, OTHER, PERSON, Mention, Tag
from factmill.tables import NEW, NEW_ENTITIES
from factmill.tables.lookup import is_among
from factmill.tables.partitioned import PartitionedTable, grouped_sum

NEW_NAME = "new name"
_ALIAS = "alias"
_ADJECTIVE = re.compile(r"[A-Z][a-z]{2,}(?:an|ish|ese|ic|i)s?")
_STRAY = re.compile(r"^(?:the |\W+)|(?:['’]s|[^\w.!?+)]+)$")
_ALSO = re.compile(
    r'["”,]*(?: [—–])?(?: \([^()]*\),?)? (?:\( ?[A-Z][a-z]+(?:an|sh|ese|ic|ch|ek|in|i) ?:'
    r"|\(?(?:also called|born|also (?:translated|published|referred to) as"
    r'|(?:\w+ly |also |better )?known as)) (?:the )?["“]?'
)
"""What stands between two names of one entity: "(Danish: " or ", also known as "."""
_OR = re.compile(r'["”]?,? \(?or (?:the )?["“]?')
_DEFINES = re.compile(r'["”,)]*(?: \([^()]*\),?)? (?:is|was) (?:an?|the) ')
_LONGEST_NAME = 200


def with_new_entities(
    text: str,
    linked: Sequence[Mention],
    tags: Sequence[Tag],
    titles: Sequence[str],
    is_ordinary: Callable[[str], bool],
) -> list[Mention]:
    """The `linked` mentions and, in order among them, those of the `tags` that are left.

    A part of a name means the document's subject, or else its latest bearer: "Lovelace", or
    "Brello" after "Brello Freight". So do its initials, and what it is "also known as". With no
    bearer, a person's one word is of this document alone, unless it is the title.
    """
    found = sorted([*linked, *_new_names(text, linked, tags)])
    types: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for mention in found:
        types[mention.entity][mention.type] += 1
    found = [it._replace(type=types[it.entity].most_common(1)[0][0]) for it in found]
    titled, place = set(map(name_key, titles)), blake2b(text.encode(), digest_size=4).hexdigest()
    # A person's full name that comes later will do too, as after a headline.
    bearers = {part: it for it in reversed(found) if it.type == PERSON for part in _parts(it)}
    subjects = [
        it for it in found if titled & {name_key(it.name), *(part for part, _ in _parts(it)[1:2])}
    ]
    of_subject = {part: it for it in subjects[:1] for part in _parts(it)}
    mentions: list[Mention] = []
    for mention in found:
        words = name_key(text[mention.start : mention.end])
        key = (mention.name, "") if (mention.name, "") in bearers else (words, mention.type)
        kind = _ALIAS if mentions and _is_alias(text, mention, mentions) else "short form"
        if kind == _ALIAS:
            bearers.setdefault(key, mentions[-1]._replace(kind=kind))
        bearer = of_subject.get(key) or bearers.get(key)
        # A new person's surname may be the name of something in the KB too.
        is_surname = bearer and bearer.kind == NEW_NAME and bearer.entity.endswith(f"_{words}")
        if bearer and (mention.kind == NEW_NAME or (is_surname and mention.kind != "short form")):
            meant = _identified(bearer)
            mentions.append(meant._replace(start=mention.start, end=mention.end, kind=kind))
        elif mention.kind != NEW_NAME or not _is_plain_word(mention, is_ordinary):
            is_local = mention.type == PERSON and words not in titled
            mentions.append(_identified(mention, place if is_local else ""))
            bearers |= dict.fromkeys(_parts(mention), mention)
            if mention.type == PERSON and words.count("_") == 1:
                bearers["_".join(words.split("_")[::-1]), PERSON] = mention
    return mentions


def list_new_entities(mentions: PartitionedTable, entities: pd.DataFrame) -> pd.DataFrame:
    """NEW_ENTITIES, with the tagger's types. Each is named as the text most often names it."""
    counts = grouped_sum(mentions.map(_count), ["id", "name", "type"])
    counts = counts[~is_among(counts["id"], entities["id"])]
    ranked = counts.sort_values("mentions", ascending=False, kind="stable")
    table = ranked.drop_duplicates("id").set_index("id")[["name", "type"]]
    others = ranked[ranked["name"] != ranked["id"].map(table["name"])]
    aliases = others.drop_duplicates(["id", "name"]).groupby("id")["name"].agg(list).to_dict()
    table = table.join(counts.groupby("id")[["mentions", "documents"]].sum()).sort_index()
    table["aliases"] = [aliases.get(it, []) for it in table.index]
    return table.reset_index().filter(NEW_ENTITIES.names)


def _count(mentions: pd.DataFrame) -> pd.DataFrame:
    new = mentions[mentions["entity"].str.startswith(NEW)].rename(columns={"entity": "id"})
    new = new.assign(mentions=1, documents=(~new.duplicated(["id", "document"])).astype(int))
    return new.groupby(["id", "name", "type"], as_index=False)[["mentions", "documents"]].sum()


def _new_names(text: str, linked: Sequence[Mention], tags: Sequence[Tag]) -> Iterator[Mention]:
    """The tags that no link touches, each with its key in the place of an id."""
    taken = {at for mention in linked for at in range(mention.start, mention.end)}
    for start, end, kind in tags:
        name = _STRAY.sub("", text[start:end])
        if name.count("(") > name.count(")"):
            name = name.partition("(")[0].rstrip()
        is_name = 1 < len(name) <= _LONGEST_NAME and any(map(str.isalpha, name))
        if is_name and taken.isdisjoint(range(start, end)):
            first = text.index(name, start)
            yield Mention(first, first + len(name), name_key(name), name, NEW_NAME, kind)


def name_key(name: str) -> str:
    """What the spellings of a name have in common.

    >>> name_key("The Brello-Pell Freight Co., Ltd."), name_key("Émile O'Hara")
    ('brello_pell_freight', 'emile_o_hara')
    """
    words = re.findall(r"[\w+]+", bare_name(fold(name)).casefold())
    return "_".join(words[len(words) > 1 and words[0] == "the" :])


def _identified(mention: Mention, place: str = "") -> Mention:
    """The mention with its id, which has a type or a `place` where the name is only one word."""
    if mention.kind != NEW_NAME:
        return mention
    qualifier = "" if "_" in mention.entity else f".{place or name_key(mention.type)}"
    return mention._replace(entity=NEW + mention.entity + qualifier)


def _parts(mention: Mention) -> list[tuple[str, str]]:
    """The keys of the shorter names that may stand for this one, each with its type."""
    words = name_key(mention.name).split("_")
    if mention.type == PERSON:
        parts = [words[:1], [words[0], words[-1]], *(words[at:] for at in range(1, len(words)))]
        parts.append([words[0], *(it[:1] for it in words[1:-1]), words[-1]])
    else:
        parts = [words[:at] for at in range(1, len(words)) if mention.type == ORGANIZATION]
    keys = [("_".join(part), mention.type) for part in parts if part != words and len(words) > 1]
    initials = "".join(word[0] for word in mention.name.split() if word[0].isupper())
    return [*keys, (initials, "")] if len(initials) > 2 else keys


def _is_alias(text: str, mention: Mention, earlier: Sequence[Mention]) -> bool:
    """Whether it is given as another name of the latest of the `earlier` mentions."""
    before = earlier[-1]
    is_alike = (mention.type == PERSON) == (before.type == PERSON)
    is_owner = text.startswith(("'s", "’s"), mention.end)
    gap = (text, before.end, mention.start)
    # "Brello or Old Brello is a town" and "also called Brel or Brellin" go on with one entity.
    is_defined = len(earlier) == 1 and _DEFINES.match(text, mention.end)
    goes_on = _OR.fullmatch(*gap) and (before.kind == _ALIAS or is_defined)
    return is_alike and not is_owner and bool(goes_on or _ALSO.fullmatch(*gap))


def _is_plain_word(mention: Mention, is_ordinary: Callable[[str], bool]) -> bool:
    """Whether it is an adjective, or a word that has its capital only here."""
    if mention.name.istitle() and mention.type in GENERAL_TYPES and is_ordinary(mention.name):
        return True
    return mention.type == OTHER and bool(_ADJECTIVE.fullmatch(mention.name))
