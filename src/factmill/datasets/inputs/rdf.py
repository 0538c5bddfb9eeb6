"""RDF as a KB: its facts, with dates and numbers, and names and types by the usual properties."""

import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Iterator
from sys import intern
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from factmill.datasets.inputs.graph import ATTRIBUTES, Graph, attributes_of, names_of
from factmill.datasets.inputs.source import File
from factmill.tables import FACT, PAIR
from factmill.tables.lookup import is_among, matches

RDF_SUFFIXES = {".nt", ".nq", ".ttl", ".trig", ".n3", ".rdf", ".owl", ".xml", ".jsonld"}

_BASE_IRI = "https://example.org/factmill/"
"""What relative IRIs start from. The file's own address would change the ids when it moves."""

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
_WIKIDATA = r"https?://www\.wikidata\.org/"
_MACHINERY = re.compile(
    "|".join(
        [
            _WIKIBASE,
            rf"{_WIKIDATA}(prop/(?!direct/)|entity/statement/|reference/|value/|wiki/)",
            r"http://www\.w3\.org/2002/07/owl#",
            f"{_RDFS}(domain|range|subPropertyOf|Class|isDefinedBy)",
            "http://www.w3.org/1999/02/22-rdf-syntax-ns#Property",
        ]
    )
)
"""The IRIs of a schema's declarations, and of Wikidata's statement nodes."""

_VOCABULARY_HOSTS = r"https?://(wikiba\.se|www\.wikidata\.org|www\.w3\.org)/"
"""How every IRI of `_MACHINERY` starts."""

_LINK_PROPERTIES = re.compile(
    "|".join(
        [
            r"https?://schema\.org/(url|image|logo|sameAs|mainEntityOfPage)$",
            r"http://xmlns\.com/foaf/0\.1/(homepage|page|depiction|(isP|p)rimaryTopic(Of)?)$",
            r"http://dbpedia\.org/\w+/(wikiPage|thumbnail$|website$|url$)",
            "http://www.w3.org/ns/prov#wasDerivedFrom",
            f"{_RDFS}seeAlso",
        ]
    )
)
"""The properties that lead to a web page or a picture, and not to an entity."""

_VALUE_TYPES = re.compile(
    r"#(date(Time(Stamp)?)?|gYear(Month)?|decimal|double|float|\w*(?i:int(eger)?|long|short))>?$"
    "|dbpedia.org/datatype/"
)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T|$)")
_BOOKKEEPING = re.compile(
    r"https?://schema\.org/(version|dateModified)$|http://purl\.org/dc/terms/modified$"
)
"""The properties whose values are about a record, and not about what it describes."""

_SITE_LINK = re.compile(r"https?://schema\.org/(about|isPartOf|inLanguage)$")
_WIKI = re.compile(r"https?://([\w-]+\.)+wik(i|tionary)\w*\.org/wiki/")
_WIKIDATA_CLAIM = re.compile(rf"{_WIKIDATA}prop/direct/")
_WIKIDATA_ITEM = re.compile(rf"{_WIKIDATA}entity/Q\d+$")
_DIRECT_CLAIM = re.compile(r"^(http://www\.wikidata\.org/)entity/(P\d+)$")


class Statement(NamedTuple):
    """An RDF triple. One that has a blank node has no `subject`."""

    subject: str | None
    predicate: str
    value: str
    is_literal: bool = False
    language: str | None = None
    is_value: bool = False
    """Whether it is a literal whose type is that of a date or a number."""

    @classmethod
    def literal(
        cls, subject: str, predicate: str, text: str, language: str | None, datatype: str
    ) -> Self:
        """The statement of a literal. One without a type is a value only if it is an ISO date."""
        is_value = _VALUE_TYPES.search(datatype) or _ISO_DATE.match(text)
        return cls(subject, predicate, text, True, language, bool(is_value))


def read_rdf(file: File) -> Graph:
    """The facts and attributes of an RDF file."""
    return graph_of(_parse(file), file.options.language).with_reading(
        file.short_name, "read as RDF"
    )


def are_plain_facts(triples: pd.DataFrame) -> NDArray[np.bool_]:
    """Which triples of IRIs `graph_of` would surely keep as facts. It need not see those."""
    relations = triples["relation"].drop_duplicates()
    patterns = (_MACHINERY, _LINK_PROPERTIES, _SITE_LINK)
    special = [
        it for it in relations if it in _TYPE_PROPERTIES or any(p.match(it) for p in patterns)
    ]
    claims = is_among(triples["relation"], relations[relations.str.match(_WIKIDATA_CLAIM.pattern)])
    plain = ~triples["relation"].isin(special).to_numpy()
    for end in PAIR:
        is_other = ~claims & ~triples[end].str.match(_VOCABULARY_HOSTS).to_numpy(bool)
        if not is_other.all():
            is_other |= matches(triples[end], _WIKIDATA_ITEM.pattern)
        plain &= is_other
    return plain


def graph_of(
    statements: Iterable[Statement], language: str, plain: pd.DataFrame | None = None
) -> Graph:
    """The facts and attributes among RDF's statements, with a count of what is neither.

    `plain` has more facts of the same graph, which `are_plain_facts` has picked.
    """
    facts, typings, texts, site_links = [], [], [], set()
    left_out: Counter[str] = Counter()
    for statement in statements:
        subject, predicate, value, is_literal, tag, _ = statement
        if subject is None:
            left_out["triples with a blank node"] += 1
        elif _SITE_LINK.match(predicate) and _WIKI.match(subject):
            site_links.add(subject)
            left_out["links to web pages"] += 1
        elif reason := _why_left_out(subject, statement):
            left_out[reason] += 1
        elif not is_literal and predicate in _TYPE_PROPERTIES:
            typings.append((subject, intern(value)))
        elif not is_literal or predicate not in _TEXT_PROPERTIES:
            facts.append((intern(subject), intern(predicate), intern(value)))
        elif (fit := _language_fit(tag, language)) is None:
            left_out["labels in other languages"] += 1
        else:
            rank = (fit, _PREFERENCE[predicate])
            texts.append((rank, subject, _TEXT_PROPERTIES[predicate], value.strip()))
    attributes = pd.DataFrame([row[1:] for row in sorted(texts)], columns=ATTRIBUTES, dtype="str")
    triples = pd.concat([plain, pd.DataFrame(facts, columns=FACT, dtype="str")], ignore_index=True)
    attributes = _with_types(attributes, typings, triples)
    pages = pd.Series(list(site_links), dtype="str")
    return Graph(triples, attributes[~is_among(attributes["id"], pages)], left_out)


def _why_left_out(subject: str, statement: Statement) -> str | None:
    _, predicate, value, is_literal, *_ = statement
    if is_literal and predicate not in _TEXT_PROPERTIES and not statement.is_value:
        return "triples with a literal that is no date or number"
    if is_literal and _BOOKKEEPING.match(predicate):
        return "triples about the schema or statements"
    is_claim = _WIKIDATA_CLAIM.match(predicate)
    iris = (subject, predicate) if is_literal else (subject, predicate, value)
    if any(map(_MACHINERY.match, iris)) or (is_claim and _DIRECT_CLAIM.match(subject)):
        return "triples about the schema or statements"
    # Between Wikidata's items, any other value of a claim is a page, a picture or unknown.
    leaves_wikidata = (
        is_claim
        and not is_literal
        and _WIKIDATA_ITEM.match(subject)
        and not _WIKIDATA_ITEM.match(value)
    )
    return "links to web pages" if leaves_wikidata or _LINK_PROPERTIES.match(predicate) else None


def _parse(file: File) -> Iterator[Statement]:
    with file.open() as stream:
        buffered = io.BufferedReader(stream)  # type: ignore[type-var]
        if buffered.peek(3).startswith(BOM_UTF8):
            buffered.read(3)
        syntax = _syntax(file.suffix, buffered.peek(100))
        try:
            # Real dumps hold IRIs that the standard forbids, and are no less usable for it.
            quads = parse(buffered, syntax, base_iri=_BASE_IRI, lenient=True)
            for subject, predicate, value, _ in quads:
                if not isinstance(subject, NamedNode) or not isinstance(value, NamedNode | Literal):
                    yield Statement(None, predicate.value, "")
                elif isinstance(value, Literal):
                    kind = (value.language, value.datatype.value)
                    yield Statement.literal(subject.value, predicate.value, value.value, *kind)
                else:
                    yield Statement(subject.value, predicate.value, value.value)
        except SyntaxError as error:
            cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)
            raise file.error(error.lineno or 1, f"is not valid {syntax}: {cause[:200]}") from None


def _syntax(suffix: str, start: bytes) -> RdfFormat | None:
    if suffix == ".owl":  # editors give this name to either syntax
        is_xml = re.match(rb"\s*<(\?xml|!|rdf:)", start)
        return RdfFormat.RDF_XML if is_xml else RdfFormat.TURTLE
    return RdfFormat.from_extension("jsonld" if "json" in suffix else suffix[1:])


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
    is_schema = (ids != attributes["id"]) | ids.isin(classes.index)
    used = pd.concat([triples[role][is_among(triples[role], ids[is_schema])] for role in FACT])
    in_facts = is_among(ids, used)
    return pd.concat([attributes.assign(id=ids)[in_facts | ~is_schema], types])
