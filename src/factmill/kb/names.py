"""The parts of a relation's name, in any naming style."""

import re
from urllib.parse import unquote

import pandas as pd

_FILLERS = frozenset({"a", "an", "at", "by", "for", "has", "in", "is", "of", "the", "to", "was"})
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W_{_IDEOGRAPHS}]+")
_PATH = re.compile(r"(/[^/]+){3,}")


def name_words(name: str) -> list[str]:
    """The words of a name that carry meaning, in lower case. A Chinese character is a word.

    >>> name_words("placeOfBirth"), name_words("per:city_of_death")
    (['place', 'birth'], ['per', 'city', 'death'])
    """
    words = _WORD.findall(_CAMEL_HUMP.sub(" ", name).lower())
    return [word for word in words if word not in _FILLERS] or words or [name]


def relation_levels(relation: str, label: str) -> tuple[str, str, str]:
    """A relation's name as three levels, which related relations tend to share.

    A Freebase path has them already. Any other name gives its first word, its inner words (or all
    of them, if it has no inner ones) and its last word.

    >>> relation_levels("/location/fr_region/capital", "")
    ('location', 'fr_region', 'capital')
    >>> relation_levels("http://dbpedia.org/ontology/birthPlace", "")
    ('birth', 'birth place', 'place')
    >>> relation_levels("P749", "parent organization unit")
    ('parent', 'organization', 'unit')
    """
    if _PATH.fullmatch(relation):
        steps = relation.replace("./", "/").split("/")[1:]
        # In a path of two properties, /a/b/c./d/e/f, the first property says more than its type.
        return steps[0], steps[1 if len(steps) == 3 else 2], steps[-1]
    words = name_words(_local_name(label or relation))
    return words[0], " ".join(words[1:-1] or words), words[-1]


def property_words(relation: str, label: str) -> set[str]:
    """The words that say what a relation means, without those of a path's domain and type.

    >>> sorted(property_words("/location/in_state/judicial_capital", ""))
    ['capital', 'judicial']
    """
    if _PATH.fullmatch(relation):
        return {word for step in relation.split("./") for word in name_words(step.split("/")[-1])}
    return set(name_words(_local_name(label or relation)))


def readable(name: str) -> str:
    """A Freebase path as its properties and the type that has them; any other name as it is.

    >>> readable("/organization/organization/headquarters./location/mailing_address/country")
    'headquarters: country (organization)'
    """
    if not _PATH.fullmatch(name):
        return name
    properties = ": ".join(step.split("/")[-1] for step in name.split("./"))
    return f"{properties} ({name.split('./')[0].split('/')[-2]})".replace("_", " ")


def _local_name(name: str) -> str:
    return unquote(re.split("[/#]", name.rstrip("/#"))[-1]) if "://" in name else name


def wanted_relations(relation_names: pd.DataFrame) -> pd.DataFrame:
    """The RELATION_NAMES that may be extracted: those that the user listed, or else all."""
    is_listed = relation_names["wanted"]
    return relation_names[is_listed] if is_listed.any() else relation_names
