import csv

import pandas as pd
import pytest
from pyoxigraph import Store

from factmill.datasets.exports import PREFIXES, ExportsDataset
from factmill.report.delivery import Delivery
from factmill.tables import EVIDENCE, FACT, FACTS, REVIEWS

ADA, BORN, LONDON = "http://kb.test/Ada", "http://kb.test/born", "http://kb.test/Lóndon"
ODD = '=1+"2" <script>\\'
SENTENCE = '@Ada said """hi""",\r<b>in</b>\nLondon> .'

OTHER_COLUMNS = {"kb_probability": 0.5, "head_new": False, "tail_new": False, "tail_datatype": ""}
FOUND = pd.DataFrame(
    [
        [ADA, BORN, LONDON, "Ada", "London", 0.75, 0.5, True, "", False, True, ""],
        [ODD, "likes", "http://a b", ODD, "007", 0.5, 0.5, False, "-why", False, True, ""],
        [ADA, BORN, "Oslo", "Ada", "Oslo", 0.4, 0.1, False, "", False, False, "Too low"],
    ],
    columns=[it for it in FACTS.names if it not in OTHER_COLUMNS],
).assign(**OTHER_COLUMNS)
SENTENCES = pd.DataFrame(
    [
        [ADA, BORN, LONDON, 2, 0.1, "b.txt", "Second.", 0, 1, 2, 3],
        [ADA, BORN, LONDON, 1, 0.9, "a.txt", SENTENCE, 0, 1, 2, 3],
        [ADA, BORN, "Oslo", 1, 0.1, "c.txt", "No.", 0, 1, 2, 3],
    ],
    columns=EVIDENCE.names,
)
VERDICTS = pd.DataFrame([[*FOUND.loc[1, FACT], "accept", False]], columns=REVIEWS.names)


def export(folder, facts):
    delivery = Delivery.of(facts, SENTENCES, VERDICTS, {BORN: "born in"}, "http://mine.test/")
    ExportsDataset(str(folder)).save(delivery)
    return folder


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def load(folder):
    store = Store()
    store.load(path=folder / "facts.ttl")
    return store


def ask(store, query):
    return [[term.value for term in row] for row in store.query(query, prefixes=PREFIXES)]


@pytest.fixture
def exports(tmp_path):
    return export(tmp_path / "exports", FOUND)


def test_a_store_answers_for_a_fact_and_its_sentence(exports):
    query = f"""SELECT ?place ?probability ?document ?sentence {{
        <{ADA}> <{BORN}> ?place .
        ?fact rdf:subject <{ADA}> ; rdf:predicate <{BORN}> ; rdf:object ?place ;
              mill:probability ?probability ; prov:wasDerivedFrom ?source .
        ?source mill:rank ?rank ; mill:document ?document ; mill:sentence ?sentence
    }} ORDER BY ?rank"""
    assert ask(load(exports), query) == [
        [LONDON, "0.75", "a.txt", SENTENCE],
        [LONDON, "0.75", "b.txt", "Second."],
    ]


def test_only_ids_that_are_not_iris_are_minted_and_labelled(exports):
    assert sorted(ask(load(exports), "SELECT ?node ?name { ?node rdfs:label ?name }")) == [
        ["http://mine.test/%3D1%2B%222%22%20%3Cscript%3E%5C", ODD],
        ["http://mine.test/http%3A%2F%2Fa%20b", "007"],
        ["http://mine.test/likes", "likes"],
    ]


def test_loading_twice_adds_nothing(exports):
    store = load(exports)
    size = len(store)
    store.load(path=exports / "facts.ttl")
    assert len(store) == size


def test_the_csv_has_the_accepted_facts_and_no_formula(exports):
    ada, odd = rows(exports / "facts.csv")
    assert (ada["relation_name"], ada["sentence"]) == ("born in", f"'{SENTENCE}")
    assert (odd["head"], odd["head_name"], odd["kb_reason"]) == (f"'{ODD}", f"'{ODD}", "'-why")
    assert (ada["reviewed"], odd["reviewed"], odd["sentence"]) == ("False", "True", "")


def test_neo4j_gets_exact_ids_and_a_node_for_each_end(exports):
    nodes, edges = rows(exports / "neo4j/nodes.csv"), rows(exports / "neo4j/relationships.csv")
    assert sorted(node["id:ID"] for node in nodes) == sorted([ADA, LONDON, ODD, "http://a b"])
    assert [[edge[":START_ID"], edge[":TYPE"], edge[":END_ID"]] for edge in edges] == (
        FOUND[FACT][:2].to_numpy().tolist()
    )
    assert (edges[0]["sentence:string"], edges[0]["stated:boolean"]) == (SENTENCE, "true")


def test_no_accepted_facts_give_empty_files(tmp_path):
    folder = export(tmp_path / "exports", FOUND[2:])
    assert rows(folder / "facts.csv") == rows(folder / "neo4j/relationships.csv") == []
    assert len(load(folder)) == 0


def test_a_value_is_a_typed_literal_and_no_entity_of_the_same_id(tmp_path):
    found = FOUND[:2].assign(
        head=[ADA, "1815"], head_name="A", head_new=[False, True], relation=BORN
    )
    found = found.assign(
        tail=["1815", "-4.5"], tail_name=["1815", "-4.5"], tail_datatype=["gYear", "decimal"]
    )
    folder = export(tmp_path / "exports", found)
    assert sorted(
        ask(load(folder), f"SELECT ?it (DATATYPE(?it) AS ?type) {{ ?head <{BORN}> ?it }}")
    ) == [
        ["-4.5", PREFIXES["xsd"] + "decimal"],
        ["1815", PREFIXES["xsd"] + "gYear"],
    ]
    assert [it["tail"] for it in rows(folder / "facts.csv")] == ["1815", "-4.5"]
    labels = {it["id:ID"]: it[":LABEL"] for it in rows(folder / "neo4j/nodes.csv")}
    assert (labels["1815"], labels["value:1815"]) == ("Entity;New", "Value")
    assert {it[":END_ID"] for it in rows(folder / "neo4j/relationships.csv")} <= labels.keys()
