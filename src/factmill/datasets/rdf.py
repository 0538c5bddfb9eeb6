"""RDF as a KB: the facts between resources, and their names and types by the usual properties."""

import re
from collections import Counter
from collections.abc import Iterator
from sys import intern

import pandas as pd
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from factmill.datasets.graph import ATTRIBUTES, Graph, attributes_of, names_of
from factmill.datasets.source import File
from factmill.lookup import is_among
from factmill.tables import FACT

RDF_SUFFIXES = {".nt", ".nq", ".ttl", ".trig", ".n3", ".rdf"}

_RDFS, _SKOS = "http://www.w3.org/2000/01/rdf-schema#", "http://www.w3.org/2004/02/skos/core#"
_SCHEMA = ("http://schema.org/", "https://schema.org/")
_WIKIBASE = "http://wikiba.se/ontology#"
_TEXT_PROPERTIES = {
    f"{_SKOS}prefLabel": "name",
    f"{_RDFS}label": "name",
    **{f"{schema}name": "name" for schema in _SCHEMA},
    "http://xmlns.com/foaf/0.1/name": "name",
    f"{_SKOS}altLabel": "aliases",
    **{f"{schema}alternateName": "aliases" for schema in _SCHEMA},
    **{f"{schema}description": "description" for schema in _SCHEMA},
    f"{_SKOS}definition": "description",
    f"{_RDFS}comment": "description",
}
"""The attribute that each property gives, the preferred property first."""

_PREFERENCE = {predicate: rank for rank, predicate in enumerate(_TEXT_PROPERTIES)}
_TYPE_PROPERTIES = {
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type",
    "http://www.wikidata.org/prop/direct/P31",
}
_MACHINERY = re.compile(
    "|".join(
        [
            _WIKIBASE,
            r"https?://www\.wikidata\.org/(prop/(?!direct/)|entity/statement/|reference/|value/|wiki/)",
            r"https?://([\w-]+\.)+(wik(i(?!data)|tionary)\w*)\.org/",
            r"http://www\.w3\.org/2002/07/owl#",
            f"{_RDFS}(domain|range|subPropertyOf|Class)",
            "http://www.w3.org/1999/02/22-rdf-syntax-ns#Property",
        ]
    )
)
"""The IRIs of a schema's declarations, and of Wikidata's statement nodes and site links."""

_DIRECT_CLAIM = re.compile(r"^(http://www\.wikidata\.org/)entity/(P\d+)$")


def read_rdf(file: File) -> Graph:
    """The facts and attributes of an RDF file, with a count of what is neither."""
    facts, typings, texts = [], [], []
    left_out: Counter[str] = Counter()
    for subject, predicate, value, _ in _parse(file):
        relation = predicate.value
        if not isinstance(subject, NamedNode) or not isinstance(value, NamedNode | Literal):
            left_out["triples with a blank node"] += 1
        elif isinstance(value, Literal) and relation not in _TEXT_PROPERTIES:
            left_out["triples with a literal value"] += 1
        elif _MACHINERY.match(subject.value) or _MACHINERY.match(relation):
            left_out["triples about the schema or statements"] += 1
        elif isinstance(value, Literal):
            fit = _language_fit(value.language, file.options.language)
            if fit is None:
                left_out["labels in other languages"] += 1
            else:
                rank = (fit, _PREFERENCE[relation])
                texts.append((rank, subject.value, _TEXT_PROPERTIES[relation], value.value.strip()))
        elif _MACHINERY.match(value.value):
            left_out["triples about the schema or statements"] += 1
        elif relation in _TYPE_PROPERTIES:
            typings.append((subject.value, intern(value.value)))
        else:
            facts.append((intern(subject.value), intern(relation), intern(value.value)))
    attributes = pd.DataFrame([row[1:] for row in sorted(texts)], columns=ATTRIBUTES, dtype="str")
    triples = pd.DataFrame(facts, columns=FACT, dtype="str")
    return Graph(triples, _with_types(attributes, typings, triples), left_out)


def _parse(file: File) -> Iterator[Quad]:
    syntax = RdfFormat.from_extension(file.suffix[1:])
    with file.open() as stream:
        try:
            # Real dumps hold IRIs that the standard forbids, and are no less usable for it.
            yield from parse(stream, syntax, lenient=True)
        except SyntaxError as error:
            cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)
            raise file.error(error.lineno or 1, f"is not valid {syntax}: {cause[:200]}") from None


def _language_fit(tag: str | None, language: str) -> int | None:
    """How well a literal's language suits, 0 being best, or None for another language.

    >>> [_language_fit(tag, "en") for tag in ("en", "en-GB", "mul", None, "eu")]
    [0, 1, 2, 2, None]
    """
    if tag in {None, "mul"}:
        return 2
    given, wanted = str(tag).lower(), language.lower()
    if given == wanted:
        return 0
    return 1 if given.partition("-")[0] == wanted.partition("-")[0] else None


def _with_types(
    attributes: pd.DataFrame, typings: list[tuple[str, str]], triples: pd.DataFrame
) -> pd.DataFrame:
    """`attributes`, and each entity's classes by name. A mere class is not an entity."""
    typed = pd.DataFrame(typings, columns=["id", "class"], dtype="str")
    classes = names_of(typed["class"], Graph(attributes=attributes))
    types = attributes_of(typed["id"], "types", typed["class"].map(classes))
    # Wikidata labels the entity of a property, and states facts with its direct claim.
    ids = attributes["id"].str.replace(_DIRECT_CLAIM.pattern, r"\1prop/direct/\2", regex=True)
    in_facts = is_among(ids, pd.concat([triples[role] for role in FACT]))
    is_schema = (ids != attributes["id"]) | ids.isin(classes.index)
    return pd.concat([attributes.assign(id=ids)[in_facts | ~is_schema], types])
