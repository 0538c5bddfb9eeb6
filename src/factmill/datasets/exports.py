"""The accepted facts in the formats that other programs load."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from factmill.datasets.files import StoredDataset, replacing
from factmill.report.delivery import Delivery
from factmill.tables import FACT

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "prov": "http://www.w3.org/ns/prov#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "mill": "urn:factmill:term:",
}

_NAMES = ["head_name", "relation_name", "tail_name"]
_PROPERTIES = {
    "probability": "double",
    "stated": "boolean",
    "implied": "boolean",
    "reviewed": "boolean",
    "kb_reason": "string",
    "document": "string",
    "sentence": "string",
    "head_new": "boolean",
    "tail_new": "boolean",
    "tail_datatype": "string",
}
"""What the two tabular formats say about a fact, with Neo4j's name for its type."""

_VALUE_NODE = "value:"
"""A relationship needs a node at its end, so in Neo4j a value is one, with an id that starts so."""

_FORMULA = r"^('*[=+\-@\t\r])"
# An id such as "Category:Rivers" has the syntax of an IRI, but is not meant as one.
_IRI = re.compile(r"[a-z][a-z0-9+.-]*://|(urn|tag|mailto|doi|info):", re.IGNORECASE)


def write_csv(delivery: Delivery, path: Path) -> None:
    """A row for each fact, in which no cell can run as a spreadsheet's formula."""
    table = delivery.facts[[*FACT, *_NAMES, *_PROPERTIES]]
    guarded = {
        str(name): column.str.replace(_FORMULA, r"'\1", regex=True)
        for name, column in table.select_dtypes(exclude=["number", "bool"]).astype(str).items()
    }
    for name in ("tail", "tail_name"):  # a negative number is no formula
        guarded[name] = guarded[name].where(table["tail_datatype"] == "", table[name])
    table.assign(**guarded).to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def write_neo4j(delivery: Delivery, path: Path) -> None:
    """The two files for `neo4j-admin database import`, which needs every id exactly as it is."""
    ends = delivery.entities()
    labels = np.select([ends["is_value"], ends["is_new"]], ["Value", "Entity;New"], "Entity")
    ids = ends["id"].mask(ends["is_value"], _VALUE_NODE + ends["id"])
    nodes = pd.DataFrame({"id:ID": ids, "name": ends["name"], ":LABEL": labels})
    header = {"head": ":START_ID", "relation": ":TYPE", "tail": ":END_ID"}
    header |= {name: f"{name}:{kind}" for name, kind in _PROPERTIES.items()}
    flags = [name for name, kind in _PROPERTIES.items() if kind == "boolean"]
    tails = delivery.facts["tail"]
    edges = delivery.facts.assign(
        tail=tails.where(delivery.facts["tail_datatype"] == "", _VALUE_NODE + tails),
        **{flag: delivery.facts[flag].map({True: "true", False: "false"}) for flag in flags},
    )
    path.mkdir()
    nodes.to_csv(path / "nodes.csv", index=False, lineterminator="\r\n")
    edges[list(header)].rename(columns=header).to_csv(
        path / "relationships.csv", index=False, lineterminator="\r\n"
    )


def write_rdf(delivery: Delivery, path: Path) -> None:
    """Turtle: each fact as a triple, then as an `rdf:Statement` that carries its provenance."""
    serialize(_triples(delivery), path, RdfFormat.TURTLE, prefixes=PREFIXES)


WRITERS: dict[str, Callable[[Delivery, Path], None]] = {
    "facts.csv": write_csv,
    "facts.ttl": write_rdf,
    "neo4j": write_neo4j,
}


class ExportsDataset(StoredDataset[Delivery, Path]):
    """A folder with the accepted facts in each format of `WRITERS`."""

    def load(self) -> Path:
        """The folder, as its files are for other programs to read."""
        return self.filepath

    def save(self, data: Delivery) -> None:
        """Replace the whole folder."""
        with replacing(self.filepath) as draft:
            draft.mkdir()
            for name, write in WRITERS.items():
                write(data, draft / name)


def _triples(delivery: Delivery) -> Iterator[Triple]:
    facts = delivery.facts
    relations = facts[["relation", "relation_name"]].set_axis(["id", "name"], axis=1)
    named = pd.concat([delivery.entities().query("not is_value"), relations]).drop_duplicates("id")
    nodes = {id_: _node(id_, delivery.base_iri) for id_ in named["id"]}
    triples = [
        (
            nodes[head],
            nodes[relation],
            Literal(tail, datatype=_term(f"xsd:{kind}")) if kind else nodes[tail],
        )
        for head, relation, tail, kind in facts[[*FACT, "tail_datatype"]].itertuples(index=False)
    ]
    yield from (Triple(*triple) for triple in triples)
    for id_, name in zip(named["id"], named["name"], strict=True):
        if nodes[id_].value != id_:  # the user's graph has the labels of its own IRIs
            yield Triple(nodes[id_], _term("rdfs:label"), Literal(name))

    statements = [_content_node("fact", *(node.value for node in triple)) for triple in triples]
    details = facts[["probability", "stated", "reviewed"]].itertuples(index=False, name=None)
    for statement, (head, relation, tail), (probability, stated, reviewed) in zip(
        statements, triples, details, strict=True
    ):
        yield Triple(statement, _term("rdf:type"), _term("rdf:Statement"))
        yield Triple(statement, _term("rdf:subject"), head)
        yield Triple(statement, _term("rdf:predicate"), relation)
        yield Triple(statement, _term("rdf:object"), tail)
        yield Triple(statement, _term("mill:probability"), Literal(probability))
        yield Triple(statement, _term("mill:stated"), Literal(stated))
        yield Triple(statement, _term("mill:reviewed"), Literal(reviewed))

    sentences = delivery.evidence[["fact", "rank", "document", "sentence"]]
    for fact, rank, document, sentence in sentences.itertuples(index=False, name=None):
        source = _content_node("evidence", statements[fact].value, document, sentence)
        yield Triple(statements[fact], _term("prov:wasDerivedFrom"), source)
        yield Triple(source, _term("mill:rank"), Literal(rank))
        yield Triple(source, _term("mill:document"), Literal(document))
        yield Triple(source, _term("mill:sentence"), Literal(sentence))


@cache
def _term(name: str) -> NamedNode:
    prefix, local = name.split(":")
    return NamedNode(PREFIXES[prefix] + local)


def _node(id_: str, base_iri: str) -> NamedNode:
    """The id itself if it is an IRI, or else one minted from it."""
    if _IRI.match(id_):
        with suppress(ValueError):
            return NamedNode(id_)
    return NamedNode(base_iri + quote(id_, safe=""))


def _content_node(kind: str, *content: str) -> NamedNode:
    """A name that depends only on the content, so that loading a file twice adds nothing."""
    digest = hashlib.blake2b(json.dumps(content).encode(), digest_size=12).hexdigest()
    return NamedNode(f"urn:factmill:{kind}:{digest}")
