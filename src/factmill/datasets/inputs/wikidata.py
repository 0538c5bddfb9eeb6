"""Wikidata's JSON, from a dump or its API, as the statements of its "truthy" RDF."""

from collections.abc import Iterable, Iterator
from typing import Any

from factmill.datasets.inputs.jsonlines import Record
from factmill.datasets.inputs.rdf import Statement
from factmill.datasets.inputs.source import File

_ENTITY, _CLAIM = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
_DATE_LENGTHS = {9: 4, 10: 7, 11: 10}
_TEXTS = {
    "labels": "http://www.w3.org/2000/01/rdf-schema#label",
    "aliases": "http://www.w3.org/2004/02/skos/core#altLabel",
    "descriptions": "http://schema.org/description",
}


def is_wikidata(value: Any) -> bool:
    """Whether a JSON value is an entity of Wikidata's, or the API's answer with some."""
    return isinstance(value, dict) and any(
        isinstance(it, dict)
        and "id" in it
        and ("claims" in it or isinstance(it.get("labels"), dict))
        for it in _entities(value)
    )


def wikidata_statements(file: File, values: Iterable[tuple[int, Any]]) -> Iterator[Statement]:
    """Each entity's labels, and its claims of the best rank."""
    for number, value in values:
        try:
            for entity in _entities(value):
                yield from _texts(entity)
                yield from _claims(entity)
        except (KeyError, TypeError, AttributeError):
            raise file.error(number, "is not an entity as Wikidata writes them") from None


def _entities(value: Record) -> Iterable[Record]:
    return value["entities"].values() if isinstance(value.get("entities"), dict) else [value]


def _texts(entity: Record) -> Iterator[Statement]:
    for field, predicate in _TEXTS.items():
        # An empty object is written as an empty list.
        for language, texts in (entity.get(field) or {}).items():
            for text in texts if isinstance(texts, list) else [texts]:
                yield Statement(_ENTITY + entity["id"], predicate, text["value"], True, language)


def _claims(entity: Record) -> Iterator[Statement]:
    for name, claims in (entity.get("claims") or {}).items():
        ranks = [claim.get("rank", "normal") for claim in claims]
        best = "preferred" if "preferred" in ranks else "normal"
        for claim, rank in zip(claims, ranks, strict=True):
            value = claim["mainsnak"].get("datavalue")
            if rank == best and value:
                yield _claim(_ENTITY + entity["id"], _CLAIM + name, value["type"], value["value"])


def _claim(subject: str, predicate: str, kind: str, value: Any) -> Statement:
    """A date goes no further than its precision."""
    if kind == "wikibase-entityid":
        return Statement(subject, predicate, _ENTITY + value["id"])
    text = value["amount"] if kind == "quantity" else ""
    if kind == "time" and value["time"].startswith("+"):
        text = value["time"][1 : 1 + _DATE_LENGTHS.get(min(value["precision"], 11), 0)]
    return Statement(subject, predicate, text, is_literal=True, is_value=bool(text))
