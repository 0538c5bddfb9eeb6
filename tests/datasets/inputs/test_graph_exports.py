"""One small graph, as each tool exports it."""

import json

import pytest

from factmill.datasets.inputs.graph import list_entities, names_of
from factmill.datasets.inputs.kb import EntitiesDataset, TriplesDataset

X, WD = "http://example.org/", "http://www.wikidata.org/entity/"
WDT, LABEL = "http://www.wikidata.org/prop/direct/", "http://www.w3.org/2000/01/rdf-schema#label"
NAMES = {"1": "Mira Oss", "2": 'Orlo "Town"'}


def node(id_):
    return {"id": id_, "labels": ["Thing"], "properties": {"name": NAMES[id_]}}


def claim(item, rank):
    value = {"type": "wikibase-entityid", "value": {"id": item}}
    return {"rank": rank, "mainsnak": {"datavalue": value}}


def item(id_, name, **claims):
    labels = {"de": {"value": "Anders"}, "en": {"value": name}}
    return {"id": id_, "labels": labels, "aliases": [], "claims": claims}


ITEMS = [
    item(
        "Q1",
        NAMES["1"],
        P19=[claim("Q8", "normal"), claim("Q2", "preferred"), claim("Q9", "deprecated")],
        P856=[{"mainsnak": {"datavalue": {"type": "string", "value": X}}}, {"mainsnak": {}}],
    ),
    item("Q2", NAMES["2"]),
    item("P19", "born", P1696=[claim("P20", "normal")]),
]
STATEMENTS = [
    (f"<{X}1>", f"<{X}born>", f"<{X}2>"),
    (f"<{X}1>", f"<{LABEL}>", '"Anders"@de'),
    *((f"<{X}{id_}>", f"<{LABEL}>", json.dumps(name) + "@en") for id_, name in NAMES.items()),
    (f"<{X}1>", f"<{X}alive>", '"true"^^<http://www.w3.org/2001/XMLSchema#boolean>'),
    (f"<{X}1>", "<http://xmlns.com/foaf/0.1/homepage>", f"<{X}pages/Orlo>"),
]
BINDINGS = {
    "who": {"type": "uri", "value": f"{X}1"},
    "whoLabel": {"type": "literal", "value": NAMES["1"], "xml:lang": "en"},
    "born": {"type": "uri", "value": f"{X}2"},
    "bornLabel": {"type": "literal", "value": NAMES["2"]},
}
RDF_XML = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="{X}"
  xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:s="http://www.w3.org/2000/01/rdf-schema#">
<owl:Ontology rdf:about=""/><owl:ObjectProperty rdf:about="{X}born"/>
<owl:NamedIndividual rdf:about="#1"><s:label>Mira Oss</s:label><x:born rdf:resource="#2"/>
</owl:NamedIndividual><rdf:Description rdf:about="#2"><s:label>Orlo "Town"</s:label>
</rdf:Description></rdf:RDF>"""
EXPORTS = {
    "apoc.csv": "_id,_labels,name,_start,_end,_type\n1,:Thing,Mira Oss,,,\n"
    '2,:Thing,"Orlo ""Town""",,,\n,,,1,2,born\n',
    "apoc.json": json.dumps({"type": "node", **node("1")})
    + "\n"
    + json.dumps({"type": "relationship", "label": "born", "start": node("1"), "end": node("2")}),
    "gephi.gexf": """<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">
<graph defaultedgetype="undirected"><nodes><node id="2" label='Orlo "Town"'/>
<node id="1" label="Mira Oss"/></nodes><edges><edge id="0" source="1" target="2" label="born"
weight="2.0"/></edges></graph></gexf>""",
    "gephi.graphml": """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="n" for="node" attr.name="label" attr.type="string"/>
<key id="e" for="edge" attr.name="Edge Label" attr.type="string"/><graph edgedefault="undirected">
<node id="2"><data key="n">Orlo "Town"</data></node>
<node id="1"><data key="n">Mira Oss</data></node>
<edge source="1" target="2"><data key="e">born</data></edge></graph></graphml>""",
    "node-link.json": json.dumps(
        {
            "directed": True,
            "nodes": [{"id": int(id_), "name": name} for id_, name in NAMES.items()],
            "links": [{"source": 1, "target": 2, "type": "born", "value": 3}],
        },
        indent=1,
    ),
    "nested.jsonl": json.dumps(
        {"relation": "born"}
        | {end: {"id": it, "name": NAMES[it]} for end, it in (("head", "1"), ("tail", "2"))}
    ),
    "lists.json": json.dumps(
        {"triples": [{"subject": NAMES["1"], "predicate": "born", "object": [NAMES["2"]] * 2}]}
    ),
    "query.json": json.dumps({"head": {"vars": [*BINDINGS]}, "results": {"bindings": [BINDINGS]}}),
    "query.tsv": "?item\t?itemLabel\t?type\t?typeLabel\t?born\t?bornLabel\t?start\t?end\n"
    f'<{X}1>\t"Mira Oss"@en\t<{X}5>\t"human"@en\t<{X}2>\t"Orlo \\"Town\\""\t"2001"\t"2002"',
    "spo.tsv": "\n".join(map("\t".join, [("?s", "?p", "?o"), *STATEMENTS])),
    "dump.json": "[\n" + ",\n".join(map(json.dumps, ITEMS)) + "\n]\n",
    "api.json": json.dumps({"entities": {it["id"]: it for it in ITEMS}}),
    "truthy.nt": "".join(
        f"{line} .\n"
        for line in [
            f"<{WD}Q1> <{WDT}P19> <{WD}Q2>",
            f"<{WD}Q1> <{WDT}P856> <{X}Mira_Oss>",
            f"<{WD}Q1> <{WDT}P22> <http://www.wikidata.org/.well-known/genid/7f>",
            f"<{WD}P19> <{WDT}P1696> <{WD}P20>",
            f'<{WD}P19> <{LABEL}> "born"@en',
            f"<https://en.wikipedia.org/wiki/Orlo> <http://schema.org/about> <{WD}Q2>",
            '<https://en.wikipedia.org/wiki/Orlo> <http://schema.org/name> "Orlo"@en',
            *(f"<{WD}Q{id_}> <{LABEL}> {json.dumps(name)}@mul" for id_, name in NAMES.items()),
        ]
    ),
    "articles.ttl": "@prefix w: <https://en.wikipedia.org/wiki/> .\n"
    "w:Mira_Oss <born> w:Orlo_%22Town%22 .",
    "xml.owl": RDF_XML,
    "kb.xml": RDF_XML,
    "turtle.owl": "".join(" ".join(terms) + " .\n" for terms in STATEMENTS),
    **dict.fromkeys(
        ["kb.jsonld", "linked.json"],
        json.dumps(
            {"@context": {"@vocab": X, "name": LABEL}, "@id": f"{X}1", "name": NAMES["1"]}
            | {"born": {"@id": f"{X}2", "name": NAMES["2"]}}
        ),
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_one_fact_and_its_two_entities(tmp_path, name):
    (tmp_path / name).write_text(EXPORTS[name], encoding="utf-8")
    graph = TriplesDataset(str(tmp_path / name)).load()
    facts = graph.triples.drop_duplicates()
    assert [names_of(facts[role], graph).tolist() for role in facts] == [
        [NAMES["1"]],
        ["born"],
        [NAMES["2"]],
    ]
    assert sorted(list_entities(facts, graph)["name"]) == [*NAMES.values()]
    assert [it.first_fact for it in graph.readings if it.first_fact] == facts.to_numpy().tolist()


@pytest.mark.parametrize("name", ["apoc.csv", "gephi.gexf", "node-link.json", "dump.json"])
def test_an_export_may_be_given_for_its_entities_alone(tmp_path, name):
    (tmp_path / name).write_text(EXPORTS[name], encoding="utf-8")
    graph = EntitiesDataset(str(tmp_path / name)).load()
    assert set(NAMES.values()) <= set(graph.attributes["value"])
    assert graph.triples.empty


def test_a_slash_in_an_article_is_part_of_its_name(tmp_path):
    base = "http://dbpedia.org/resource/"
    (tmp_path / "kb.nt").write_text(f"<{base}Orlo/Pell_Airport> <{X}in> <{X}towns/Orlo> .")
    graph = TriplesDataset(str(tmp_path / "kb.nt")).load()
    assert list(list_entities(graph.triples, graph)["name"]) == ["Orlo/Pell Airport", "Orlo"]
