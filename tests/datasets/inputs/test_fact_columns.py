"""A table gives the facts that it holds, or is refused. It never gives others."""

import csv
import io
import json

import fsspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kedro.io import DatasetError

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.graph import list_entities
from factmill.datasets.inputs.kb import TriplesDataset

FACTS = [
    ("Mira Oss", "born_in", "Tarnwick"),
    ("Jon Brel", "works_for", "Velto, Ltd"),
    ("Mira Oss", "works_for", "Velto, Ltd"),
    ("Ines Pell", "born_in", "Orlo"),
    ("Velto, Ltd", "based_in", "Orlo"),
]
LAYOUTS = [
    ("head", "relation", "tail"),
    ("Subject", "Predicate", "Object"),
    ("s", "p", "o"),
    (":START_ID(All)", ":TYPE", ":END_ID(All)"),
    ("Source", "Label", "Target"),
    ("source", "type", "target"),
    ("from", "relation", "to"),
    ("start", "rel", "end"),
    ("item", "property", "value"),
    ("head_id", "relation_type", "tail_id"),
    ("subject", "relationship", "target"),
    ("person", "relation", "place"),
    ("who", "did", "whom"),
]
SETTINGS = ("head_column", "relation_column", "tail_column")
EXTRAS = {
    "source": ["Wikipedia", "Census"],
    "Type": ["Directed"],
    "type": ["asserted", "inferred"],
    "label": ["1", "0"],
    "Label": ["checked"],
    "start": ["2001-05-01", "1999-01-01"],
    "end": ["2004", ""],
    "from": ["1990", "1985"],
    "to": ["1995", "2020"],
    "value": ["0.5", "12"],
    "p": ["0.05"],
    "weight": ["1", "2"],
    "Id": ["7", "8", "9"],
    "target": ["Q3 goal", "none"],
    "item": ["Box 4", "Box 5"],
    "country": ["Pellia", "Velmora"],
    "source_label": ["Person", "Firm"],
    "head_type": ["Person", "Firm"],
    "notes": ['said "so", twice', ""],
}


def load(name, content, **options):
    """The graph of a file, or the message with which it is refused."""
    fsspec.filesystem("memory").pipe(f"/layouts/{name}", content.encode())
    try:
        return TriplesDataset(f"memory://layouts/{name}", options).load()
    except DatasetError as error:
        if not isinstance(error.__cause__, FactmillError):
            raise
        return str(error.__cause__)


def facts(graph):
    assert not isinstance(graph, str), graph
    return list(graph.triples.itertuples(index=False, name=None))


@st.composite
def tables(draw):
    """The KB under some names, in any order, among columns whose names mislead."""
    layout = draw(st.sampled_from(LAYOUTS))
    columns = [(name, [fact[at] for fact in FACTS]) for at, name in enumerate(layout)]
    taken = {name.lower() for name in layout}
    others = st.sampled_from([name for name in EXTRAS if name.lower() not in taken])
    extras = draw(st.lists(others, max_size=4, unique_by=str.lower))
    columns += [(name, (EXTRAS[name] * len(FACTS))[: len(FACTS)]) for name in extras]
    if draw(st.booleans()):
        columns = draw(st.permutations(columns))
    header, cells = zip(*columns, strict=True)
    return layout, header, list(zip(*cells, strict=True))


def written(form, header, rows):
    if form == "jsonl":
        return "kb.jsonl", "\n".join(
            json.dumps(dict(zip(header, row, strict=True))) for row in rows
        )
    text = io.StringIO()
    top = {"titled": [["Our facts"], [], header], "bare": []}.get(form, [header])
    csv.writer(text, delimiter=form if len(form) == 1 else ",").writerows([*top, *rows])
    return "kb.csv", text.getvalue()


@settings(max_examples=400)
@given(tables(), st.sampled_from([",", ";", "\t", "titled", "bare", "jsonl"]))
def test_any_layout_gives_the_same_facts_or_a_refusal(table, form):
    layout, header, rows = table
    if form == "bare" and [name for name in header if name in layout][::2] == [
        layout[2],
        layout[0],
    ]:
        return  # without a header, nothing tells a head from a tail
    file = written(form, header, rows)
    graph = load(*file)
    if isinstance(graph, str):
        assert "ingestion.head_column" in graph
        assert layout != LAYOUTS[0] or form == "bare"
        names = [str(header.index(name) + 1) if form == "bare" else name for name in layout]
        graph = load(*file, **dict(zip(SETTINGS, names, strict=True)))
    assert facts(graph) == FACTS
    assert {name for fact in FACTS for name in fact[::2]} == set(
        list_entities(graph.triples, graph)["name"]
    )


@pytest.mark.parametrize(
    "content",
    [
        "Source,Target,Type,Id,Label,timeset,Weight\nMira,Orlo,Undirected,0,born_in,,1.0",
        "source,target,type,start,end\nMira,Orlo,born_in,1990,1991",
        "from,type,to,source,confidence\nMira,born_in,Orlo,Census,0.9",
        ",subject,predicate,object,property\n0,Mira,born_in,Orlo,none",
        "~id,~from,~to,~label\ne1,Mira,Orlo,born_in",
        "id\tnode1\tlabel\tnode2\ne1\tMira\tborn_in\tOrlo",
        "e2,rel,e1\nOrlo,born_in,Mira",
        "head_name,relation,tail_name\nMira,born_in,Orlo",
        "Mira,born_in,Orlo",
        "id,subject,predicate,object,relation\ne1,Mira,born_in,Orlo,RO:0001",
        "dataset,source,relation,target\nCensus,Mira,born_in,Orlo",
        "batch,source,relation,target\nSpring,Mira,born_in,Orlo",
    ],
)
def test_usual_layouts_need_no_setting(content):
    assert facts(load("kb.csv", content)) == [("Mira", "born_in", "Orlo")]


@pytest.mark.parametrize(
    "content",
    [
        "Source,Target,Type,Weight\nMira,Orlo,Directed,1",
        "Chemical,Disease\nC1,D1\nC2,D1",
        "Person,Employer,Home\nMira,Velto,Orlo\nJon,Velto,Tarn",
        "drug,effect,disease\naspirin,treats,headache\nopium,causes,nausea",
        "Mira,Orlo,born_in\nJon,Tarn,born_in",
        "1,2,0\n3,4,0\n1,5,1",
        "person,relation,firm,start,end\nMira,works_for,Velto,7,9",
        "a,aLabel,relation,b,bLabel\nQ1,Mira,born_in,Q2,Orlo",
        "source,source_label,target,target_label\nMira,Person,Orlo,City",
        "head,head,relation,tail\nMira,Jon,born_in,Orlo",
        "subject,relation,object,predicate\nMira,born_in,Orlo,was born in",
        "from,to,person,relation,firm\n1990,1995,Mira,works_for,Velto",
        "Person,relation_to,Place\nMira,born_in,Orlo\nJon,lives_in,Tarn",
        "Person,relation_to,Place\nMira,born_in,Orlo\nMira,is_a,Person",
        "Sailor,sails_to,Port\nMira,born_in,Orlo\nJon,born_in,Tarn",
        "aspirin,headache,treats\naspirin,nausea,causes",
        "aspirin,headache,treats\nopium,headache,causes\nopium,cough,treats",
        "aspirin,headache,indication\naspirin,nausea,risk",
        "mira,jon,rival\njon,ines,ally\nines,jon,mentor",
        "treats,aspirin,headache\ntreats,aspirin,fever",
        "Q1,Q2,P19\nQ3,Q2,P20",
    ],
)
def test_a_layout_in_doubt_is_refused_with_its_columns_and_the_settings(content):
    message = load("kb.csv", content)
    assert message.startswith("memory://layouts/kb.csv, line 1: ")
    assert ", ".join(map(repr, content.partition("\n")[0].split(","))) in message
    assert "ingestion.head_column" in message


def test_a_first_row_that_looks_like_the_rest_is_a_fact():
    rows = [
        ("Mira", "spouse", "Jon"),
        *FACTS,
        ("Jon", "born_in", "Orlo"),
        ("source", "type", "object"),
    ]
    assert facts(load("kb.tsv", "\n".join(map("\t".join, rows)))) == rows


def test_settings_give_a_constant_relation_or_one_for_each_column():
    pairs = load("kb.csv", "ChemicalID,DiseaseID\nC1,D1", head_column="chemical id",
                 tail_column="DiseaseID", relation="induces")  # fmt: skip
    assert facts(pairs) == [("C1", "induces", "D1")]
    wide = "Person,Employer,Home,Age\nMira,Velto,Orlo,30\nJon,,Tarn,40"
    assert facts(load("kb.csv", wide, head_column="Person", tail_column="Employer,Home")) == [
        ("Mira", "Employer", "Velto"),
        ("Mira", "Home", "Orlo"),
        ("Jon", "Home", "Tarn"),
    ]
    assert "has no column 'Town', which ingestion.tail_column names" in load(
        "kb.csv", wide, head_column="Person", tail_column="Town"
    )


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ("p1,Mira,r,c1\np2,Jon,r,c1", ["c1", "Mira", "Jon"]),
        ("p1,Person,r,c1\np2,Person,r,c1", ["c1", "p1", "p2"]),
        ("Mira,Person,r,Orlo\nVelto,Firm,r,Orlo", ["Mira", "Orlo", "Velto"]),
        ("Mira,Mira Oss,r,Orlo", ["Mira Oss", "Orlo"]),
        ("aspirin,Drug,r,fever", ["aspirin", "fever"]),
        ("aspirin,Analgesic,r,fever\nmalaria,Infection,r,fever", ["aspirin", "fever", "malaria"]),
        ("p1,Person,r,c1\nf1,Company,r,c1", ["c1", "f1", "p1"]),
        ("Usa,United States,r,x\nUk,United Kingdom,r,x", ["United Kingdom", "United States", "x"]),
        ("Q515,city,r,x", ["city", "x"]),
    ],
)
def test_labels_are_names_only_where_they_are_not_kinds(rows, names):
    graph = load("kb.csv", f"source,source_label,relation,target\n{rows}")
    assert list(list_entities(graph.triples, graph)["name"]) == names


@pytest.mark.parametrize(
    "content",
    [
        "aspirin,treats,headache\naspirin,causes,nausea\naspirin,inhibits,cox",
        "pellia,capital,orlo\npellia,currency,mark\npellia,language,pellian",
        "mira,born_in,orlo\njon,lives_in,orlo\nines,works_in,orlo",
        "cat,eats,fish\ndog,chases,ball",
        "mira,rival,jon\njon,ally,ines",
        "Q1,P19,Q2\nQ3,P108,Q4",
        "Q1,P19,Q2\nQ1,P20,Q2\nQ1,P108,Q4",
        "/m/0a1,/people/person/spouse,/m/0b2\n" + "/m/0c,/film/film/genre,/m/0d\n" * 2,
        "m.0a1,people.person.spouse,m.0b2\nm.0c,film.film.genre,m.0d",
        "Mira,Born In,Orlo\nMira,Works For,Velto",
        "Mira,nationality,USA\nJon,residence,USA",
        "Mira,born_in,Orlo\nJon,age,42",
    ],
)
def test_small_files_without_a_header_are_read(content):
    assert facts(load("kb.csv", content)) == [tuple(it.split(",")) for it in content.splitlines()]


@pytest.mark.parametrize(
    ("content", "fact"),
    [
        ("source,target,type\n1501,1502,cites", ("1501", "cites", "1502")),
        ("from,to,type\n1501,1502,cites", ("1501", "cites", "1502")),
        ("source,relation,target,value\nMira,born,1990,0.5", ("Mira", "born", "1990")),
        ("from,relation,to,value\nMira,born,1990,0.5", ("Mira", "born", "1990")),
    ],
)
def test_ids_and_tails_may_look_like_years(content, fact):
    assert facts(load("kb.csv", content)) == [fact]


@pytest.mark.parametrize("top", ["", ",head,,tail,relation,note\n"])
def test_the_numbers_of_columns_count_the_empty_ones(top):
    content = top + ",Mira,,Orlo,born_in,x\n,Jon,,Tarn,born_in,y"
    graph = load("kb.csv", content, head_column="2", tail_column="4", relation_column="5")
    assert facts(graph) == [("Mira", "born_in", "Orlo"), ("Jon", "born_in", "Tarn")]
    assert top or graph.readings[0].how.endswith("relation from column 5; tail from column 4")


@pytest.mark.parametrize("text", ["1st", "0", "2", "9", "1,", "", "²"])
def test_a_setting_that_gives_no_column_is_refused(text):
    message = load("kb.csv", "Mira,,born_in,Orlo", head_column=text)
    assert f"has no column {text!r}, which ingestion.head_column names" in message


def test_the_name_of_a_column_may_start_with_a_digit():
    settings = {"head_column": "1st", "tail_column": "2nd", "relation": "beat"}
    assert facts(load("kb.csv", "1st,2nd\nMira,Jon", **settings)) == [("Mira", "beat", "Jon")]


@pytest.mark.parametrize(
    "content",
    [
        "who,whom,did\nmira,jon,met",
        "wer,wen,tat\nMira,Jon,met",
        "Wer,Wen,tat\n" + "".join(f"Mira {it},Jon {it},met\n" for it in "ABCDEFGHIJKL"),
    ],
)
def test_numbered_settings_make_no_fact_of_a_header(content):
    message = load("kb.csv", content, head_column="1", tail_column="2", relation_column="3")
    assert "line 1: looks like a header" in message


def test_a_constant_relation_is_told_and_replaces_no_column():
    graph = load("kb.csv", "source,target\nMira,Jon", relation="met")
    assert "relation 'met' from ingestion.relation" in graph.readings[0].how
    ends = {"head_column": "source", "tail_column": "target", "relation": "met"}
    sure, loose = (f"source,target,{it}\nMira,Jon,sued" for it in ("relation", "type"))
    assert "would replace the relations in 'relation'" in load("kb.csv", sure, **ends)
    assert "would replace the relations in 'type'" in load("kb.csv", loose, relation="met")
    assert "are both given" in load("kb.csv", loose, relation="met", relation_column="type")
    assert facts(load("kb.csv", loose, **ends)) == [("Mira", "met", "Jon")]


HEADS, RELATIONS, TAILS = map(list, zip(*FACTS, strict=True))


@pytest.mark.parametrize(
    "value",
    [
        {"head": HEADS, "relation": RELATIONS, "tail": TAILS},
        {"columns": ["tail", "relation", "head"], "data": [fact[::-1] for fact in FACTS]},
        {"columns": [0, 1, 2], "index": [0, 1, 2, 3, 4], "data": FACTS},
        {"source": "Census", "type": "facts", "rows": [LAYOUTS[0], *FACTS]},
    ],
)
def test_json_may_hold_a_table_by_columns_or_by_rows(value):
    assert facts(load("kb.json", json.dumps(value))) == FACTS


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"head": HEADS, "relation": RELATIONS, "tail": TAILS[1:]}, "line 1: the head is a list"),
        ({"head": HEADS, "relation": "r", "tail": TAILS}, "line 1: the head is a list"),
        ({"head": "Mira", "relation": RELATIONS, "tail": TAILS}, "line 1: the relation is a list"),
        ({"head": "a", "relation": "r", "tail": TAILS, "tail_name": "B"}, "differ in length"),
        ({"columns": ["who", "whom", "did"], "data": FACTS}, "Its columns are 'who', 'whom'"),
        ({"columns": ["head", "tail"], "data": FACTS}, "line 1: is not a list of 2 cells"),
    ],
)
def test_json_whose_lists_do_not_line_up_is_refused(value, message):
    assert message in load("kb.json", json.dumps(value))


def test_a_list_of_tails_has_a_list_of_names():
    record = {"head": "a", "relation": "r", "tail": ["b", "c"], "tail_name": ["Orlo", "Tarn"]}
    graph = load("kb.jsonl", json.dumps(record))
    assert facts(graph) == [("a", "r", "b"), ("a", "r", "c")]
    assert list(list_entities(graph.triples, graph)["name"]) == ["a", "Orlo", "Tarn"]


@pytest.mark.parametrize("name", ["kb.jsonl", "kb.json"])
def test_a_lone_record_may_hold_a_list_of_objects(name):
    record = dict(zip(LAYOUTS[0], FACTS[0], strict=True))
    record["evidence"] = [{"source": "Census", "type": "form", "target": "page 4"}]
    assert facts(load(name, json.dumps(record))) == FACTS[:1]
