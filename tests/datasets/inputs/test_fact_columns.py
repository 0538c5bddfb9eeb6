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
    ],
)
def test_labels_are_names_only_where_they_are_not_kinds(rows, names):
    graph = load("kb.csv", f"source,source_label,relation,target\n{rows}")
    assert list(list_entities(graph.triples, graph)["name"]) == names
