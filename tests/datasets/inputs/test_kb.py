import bz2
import gzip
import io
import sys
from itertools import product

import openpyxl
import pandas as pd
import pytest
from kedro.io import DatasetError

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.graph import list_entities
from factmill.datasets.inputs.kb import EntitiesDataset, RelationsDataset, TriplesDataset
from factmill.pipelines.ingestion.nodes import read_kb

# Kedro wraps whatever a dataset raises while it loads.
REFUSAL = (FactmillError, DatasetError)
X = "http://example.org/"
FACTS = [
    (f"{X}Ada_Lovelace", f"{X}bornIn", f"{X}London"),
    (f"{X}Zoé", f"{X}livesIn", f"{X}Washington,_D.C"),
    (f"{X}Zoé", f"{X}bornIn", f"{X}London"),
]
TSV = "head\trelation\ttail\nNA\tknows\t007\nZoé\tknows\tnull\n"
PLAIN = [["NA", "knows", "007"], ["Zoé", "knows", "null"]]


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return write


def ingest(triples, entities=None, relations=None, **options):
    return read_kb(
        TriplesDataset(triples, options).load(),
        EntitiesDataset(entities, options).load(),
        RelationsDataset(relations, options).load(),
    )


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
    return content.getvalue()


def test_every_format_gives_the_same_tables(write):
    table = pd.DataFrame(FACTS, columns=["Subject", "Predicate", "Object"])
    ntriples = "".join(f"<{h}> <{r}> <{t}> .\n" for h, r, t in FACTS)
    files = {
        "kb.tsv": table.to_csv(sep="\t", index=False),
        "bare.txt": table.to_csv(sep="\t", index=False, header=False),
        "semicolons.csv": table.to_csv(sep=";", index=False, lineterminator="\r\n"),
        "kb.json": table.to_json(orient="records", indent=2),
        "kb.jsonl": table.to_json(orient="records", lines=True),
        "split.json": table.iloc[:, ::-1].to_json(orient="split"),
        "rows.json": table.to_json(orient="values"),
        "bom.nt": ntriples.encode("utf-8-sig"),
        "kb.csv.gz": gzip.compress(table[::-1].to_csv(index=False).encode()),
        "kb.xlsx": workbook(
            Notes=[["Mine"]], Facts=[["Our KB", "", ""], [""] * 3, list(table), *FACTS]
        ),
        "kb.parquet": table.to_parquet(),
        "kb.nt": ntriples,
        "kb.nt.bz2": bz2.compress(ntriples.encode()),
        "kb.ttl": f"@prefix : <{X}> .\n:Ada_Lovelace :bornIn :London .\n"
        ":Zoé :bornIn :London ; :livesIn :Washington\\,_D.C .",
    }
    expected, *others = (ingest(write(name, content)) for name, content in files.items())
    assert set(expected[0].itertuples(index=False)) == set(FACTS)
    assert list(expected[1]["name"]) == ["Ada Lovelace", "London", "Washington, D.C", "Zoé"]
    assert list(expected[2]["label"]) == ["bornIn", "livesIn"]
    for tables in others:
        for table, wanted in zip(tables[:3], expected[:3], strict=True):
            pd.testing.assert_frame_equal(table, wanted)


@pytest.mark.parametrize(
    "content",
    [
        TSV,
        TSV.encode("utf-8-sig"),
        TSV.encode("utf-16"),
        TSV.replace("\n", "\r"),
        TSV.replace("007", "007\0"),
        TSV.replace("\n", "\t\t\n\n\t\t\n"),
        "Our facts, as of May\n\n" + TSV,
        "Our facts\n" + TSV.partition("\n")[2],
        TSV.replace("\t", " , "),
        "TARGET|Source|weight|Type\n007|NA|1|knows\nnull|Zoé|2|knows",
        ':START_ID,:END_ID,:TYPE\n"NA","007","knows"\nZoé,null,knows',
        TSV.replace("Zoé", '"Zoé"'),
        TSV + TSV,
        TSV.replace("\t", ",").replace("Zoé", '"Zoé" '),
        TSV.replace("\t", ",").replace("tail", "tail" + "," * 16_000),
    ],
)
def test_ordinary_variants_of_a_table_read_alike(write, content):
    assert ingest(write("kb.csv", content))[0].to_numpy().tolist() == PLAIN


def test_a_space_that_does_not_break_makes_no_second_entity(write):
    triples = ingest(write("kb.tsv", "Mira Oss\tin\tOrlo\nMira\u00a0Oss\tin\tOrlo\n"))[0]
    assert triples.to_numpy().tolist() == [["Mira Oss", "in", "Orlo"]]


def test_a_legacy_encoding_can_be_named(write):
    path = write("kb.tsv", "Москва\tстолица\tРоссия\n".encode("cp1251"))
    assert ingest(path, encoding="cp1251")[0]["head"][0] == "Москва"
    assert ingest(write("new.tsv", TSV), encoding="cp1251")[0].to_numpy().tolist() == PLAIN


def test_quotes_in_a_plain_tsv_are_text(write):
    path = write("kb.tsv", '"Weird Al" Yankovic\tsang\t12" single\n"Heroes\tsang\tBowie\n')
    assert list(ingest(path)[0]["head"]) == ['"Heroes', '"Weird Al" Yankovic']


def test_numbers_in_a_workbook_are_ids_as_shown(write):
    path = write("kb.xlsx", workbook(Facts=[[12, "follows", "007"], ["NA", "follows", 11]]))
    assert ingest(path)[0].to_numpy().tolist() == [
        ["12", "follows", "007"],
        ["NA", "follows", "11"],
    ]


def test_entities_join_the_kb(write):
    entities = "ID,Label,Aliases,Type\n007,James Bond,Bond | J. Bond|,spy\n007,Jim,,person\nQ,,,\n"
    table = ingest(write("kb.tsv", TSV), write("entities.csv", entities))[1].set_index("id")
    assert table["name"].to_dict() == {
        "007": "James Bond", "NA": "NA", "Q": "Q", "Zoé": "Zoé", "null": "null"
    }  # fmt: skip
    assert table["aliases"]["007"] == ["Bond", "J. Bond", "Jim"]
    assert table["types"]["007"] == ["person", "spy"]
    assert table["types"]["NA"] == []


def test_entities_may_be_two_bare_columns_or_parquet_lists(write):
    kb = write("kb.tsv", TSV)
    assert ingest(kb, write("names.txt", "007\tRene\u0301\n"))[1]["name"][0] == "Ren\u00e9"
    lists = pd.DataFrame({"id": ["007"], "types": [["spy", "person"]], "photo": [{"width": 1}]})
    assert ingest(kb, write("e.parquet", lists.to_parquet()))[1]["types"][0] == ["person", "spy"]


def test_an_id_without_spaces_is_also_known_as_a_text_would_write_it(write):
    entities = ingest(write("kb.tsv", "Ada_Lovelace\tmet\tCharlesBabbage\n"))[1]
    assert list(entities["name"]) == ["Ada_Lovelace", "CharlesBabbage"]
    assert list(entities["aliases"]) == [["Ada Lovelace"], ["Charles Babbage"]]


def test_relations_are_wanted_by_id_or_label_and_labelled_from_any_file(write, caplog):
    kb = write("kb.csv", "head,relation,tail,relation_label\na,P1,b,born in\na,P2,b,\na,P3,b,\n")
    entities = write("entities.csv", "id,name\na,Ada\nP3,spouse\n")
    _, table, names, _ = ingest(kb, entities, write("r.txt", "born in\n\nP2\tdied in\nP33\n"))
    assert names.iloc[:, :3].to_numpy().tolist() == [
        ["P1", "born in", True], ["P2", "died in", True], ["P3", "spouse", False]
    ]  # fmt: skip
    assert list(table["id"]) == ["a", "b"]
    assert "r.txt, line 4: the KB has no relation 'P33'. The nearest is 'P3'" in caplog.text


def test_a_sparql_result_names_its_relations_by_its_variables(write):
    rows = "country,countryLabel,capital,capitalLabel,area\nQ1,Peru,Q2,Lima,12\nQ3,Nauru,,,1\n"
    triples, entities, *_ = ingest(write("query.csv", rows))
    assert triples.to_numpy().tolist() == [["Q1", "capital", "Q2"]]
    assert list(entities["name"]) == ["Peru", "Lima", "Nauru"]


def test_a_sparql_result_may_hold_whole_triples(write):
    rows = f"?s\t?sLabel\t?p\t?pLabel\t?o\n<{X}1>\tPeru\t<{X}P>\tcapital\t<{X}Lima>\n"
    triples, entities, names, _ = ingest(write("query.tsv", rows))
    assert triples.to_numpy().tolist() == [[f"{X}1", f"{X}P", f"{X}Lima"]]
    assert [*entities["name"], *names["label"]] == ["Peru", "Lima", "capital"]


TURTLE = f"""
@prefix : <{X}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix schema: <https://schema.org/> .
:q1 a :c1 ; rdfs:label "München"@de, "Munich"@en-GB ; skos:altLabel "Minga"@de, "MUC" ;
    schema:description "a city"@en ; :p :q2 ; :size 310 ; :mayor [ :since 2014 ] .
:c1 rdfs:label "city"@en . :p rdfs:label "twinned with"@en ; rdfs:range :c1 .
"""


def test_rdf_gives_names_and_types_and_counts_the_rest(write):
    triples, entities, names, counts = ingest(write("kb.ttl", TURTLE))
    assert triples.to_numpy().tolist() == [
        [f"{X}q1", f"{X}p", f"{X}q2"],
        [f"{X}q1", f"{X}size", "number:310"],
    ]
    assert entities.to_dict("split")["data"] == [
        [f"{X}q1", "Munich", ["MUC"], ["city"], "a city"],
        [f"{X}q2", "q2", [], [], ""],
    ]
    assert list(names["label"]) == ["twinned with", "size"]
    counted = dict(zip(counts["what"], counts["count"], strict=True))
    assert counted["triples with a blank node left out"] == 2


def test_rdf_labels_follow_the_language(write):
    city = ingest(write("kb.ttl", TURTLE), language="de")[1].iloc[0]
    assert (city["name"], city["aliases"]) == ("München", ["MUC", "Minga"])


def test_published_samples(shared_data):
    triples, entities, names, _ = ingest(str(shared_data / "formats/wikidata.ttl"))
    assert {"spouse", "educated at"} <= set(names["label"])
    assert triples["relation"].str.contains("/prop/direct").all()
    assert entities.set_index("name")["types"]["Lars Løkke Rasmussen"] == ["human"]
    graph = TriplesDataset(str(shared_data / "formats/dbpedia.nt")).load()
    assert "Mary Todd Lincoln" in set(list_entities(graph.triples, graph)["name"])
    assert len(ingest(str(shared_data / "formats/sparql-result.csv"))[0]) == 200


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("kb.tsv", "", "kb.tsv: is empty"),
        ("kb.tsv", "head\trelation\ttail\n", "kb.tsv: holds no facts"),
        ("kb.csv", "\nname,age\nAda,36\n", "line 2: needs the columns head, relation and t"),
        (
            "kb.csv",
            "head,relation,tial\na,b,c\n",
            "line 1: it is not clear .*\nIts columns are 'head', 'relation', 'tial'",
        ),
        ("kb.csv", 'head,relation,tail\n"a\nb",r,c\n\nd,r,\n', "line 5: the tail is missing"),
        ("kb.csv", "head,relation,tail\na,in,Paris, Texas\n", "line 2: has more cells than the h"),
        ("kb.csv", "a,r,b\n" * 60 + "a,r,b,c,d,e\n", "line 61: has more cells"),
        ("kb.csv", 'head,relation,tail\na,r,b\n"a,r,b\n', "line 3: a quotation mark opens"),
        ("kb.csv", 'head,relation,tail\n"a,r,b\nc "d,r,e\n', "line 2: a quotation mark opens"),
        ("kb.csv", 'head,relation,tail\n"a,r,b\nc",r,e\n', "line 2: the head runs over several"),
        ("kb.tsv", TSV.encode("cp1252"), "kb.tsv, line 3: is not UTF-8.*ingestion.encoding"),
        ("kb.csv", ":START_ID(A),:END_ID(B),:TYPE\n1,1,R\n", "line 2: the id '1' is in both"),
        ("kb.csv", b"\x89PNG\0\0", "kb.csv: is not text"),
        ("kb.tsv.gz", gzip.compress(TSV.encode())[:-9], "kb.tsv.gz: cannot be read"),
        ("kb.xlsx", TSV, "kb.xlsx: is not a valid workbook"),
        ("kb.parquet", TSV, "kb.parquet: is not valid Parquet"),
        ("kb.nt", f"<{X}a> <{X}b> <{X}c> .\n<{X}a> b .\n", "kb.nt, line 2: is not valid N-Triples"),
        ("kb.nt", f'<{X}a> <{X}b> "1" .\n', "kb.nt: holds no facts"),
    ],
)
def test_a_bad_kb_is_named_with_its_line_and_cause(write, name, content, message):
    with pytest.raises(REFUSAL, match=message):
        ingest(write(name, content))


@pytest.mark.parametrize(
    ("entities", "relations", "message"),
    [
        ("id,name\n,Ada\n", "knows", "entities.csv, line 2: the id is missing"),
        ("id,name\n", "knows", "entities.csv: holds no entities"),
        ("id,name\nQ7,Bond\n", "knows", "ids such as 'Q7', but none that the KB uses"),
        ("id\n007\n", "\n", "relations.txt: is empty"),
        ("id\n007\n", "know", "relations.txt, line 1: .* The nearest is 'knows'"),
    ],
)
def test_bad_companions_of_a_kb(write, entities, relations, message):
    paths = write("entities.csv", entities), write("relations.txt", relations)
    with pytest.raises(REFUSAL, match=message):
        ingest(write("kb.tsv", TSV), *paths)


def test_what_is_not_a_file(tmp_path):
    with pytest.raises(REFUSAL, match=r"kb\.tsv: no such file"):
        ingest(str(tmp_path / "kb.tsv"))
    with pytest.raises(REFUSAL, match="is a folder"):
        ingest(str(tmp_path))
    with pytest.raises(REFUSAL, match="parameter `triples`"):
        ingest(None)


def test_a_missing_library_names_its_extra(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(REFUSAL, match="`excel` extra"):
        ingest(write("kb.xlsx", TURTLE))


def test_every_sheet_is_read_and_one_that_cannot_be_is_named(write):
    content = workbook(
        Births=[["head", "relation", "tail"], ["p1", "born_in", "c1"]],
        Notes=[["Asked", "who knows", "Sam"], ["Checked", "by hand", "Kim"]],
        Homes=[["Target", "Source", "Type"], ["c2", "p1", "lives_in"]],
        Nodes=[["Id", "Label"], ["p1", "Mira Oss"], ["c1", "Tarnwick"]],
    )
    triples, entities, _, counts = ingest(write("kb.xlsx", content))
    assert triples.to_numpy().tolist() == [["p1", "born_in", "c1"], ["p1", "lives_in", "c2"]]
    assert list(entities["name"]) == ["Tarnwick", "c2", "Mira Oss"]
    assert "rows in kb.xlsx, sheet Notes left out" in set(counts["what"])


def test_a_cell_far_from_the_table_is_refused_before_the_gap_is_filled(write):
    book = openpyxl.Workbook()
    book.active.append(["head", "relation", "tail"])
    book.active["XFD1000000"] = "x"
    book.save(content := io.BytesIO())
    with pytest.raises(REFUSAL, match="4 cells scattered over 1,000,000 rows and 16,384 columns"):
        ingest(write("kb.xlsx", content.getvalue()))


def test_the_run_says_how_it_read_the_kb(write):
    rows = "Weight,To,From,From name,Kind\n1,c1,p1,Mira Oss,born_in\n"
    assert ingest(write("kb.csv", rows))[3].iloc[0].tolist() == [
        "facts in kb.csv",
        1,
        "head from 'From'; relation from 'Kind'; tail from 'To'; names from 'From name'. "
        "The first is Mira Oss (p1) | born_in | c1",
    ]


@pytest.mark.parametrize(
    ("content", "options", "name", "aliases", "types"),
    [
        ("code:ID(Spy),name:string,:LABEL\n007,Bond,Spy;Man\n", {}, "Bond", [], ["Man", "Spy"]),
        ('x,xLabel,xAltLabel\n007,Bond,"Jim, JB"\n', {"id_column": "x"}, "Bond", ["JB", "Jim"], []),
        ("id,title\n007,Bond\n", {}, "Bond", [], []),
        ("id,label\n007,Spy\n008,Spy\n", {}, "007", [], []),
        ("id,first,last\n007,James,Bond\n", {"name_column": "first,last"}, "James Bond", [], []),
        ("person_id,name\n007,Bond\n", {}, "Bond", [], []),
        ("name,type,wikidata_id\n007,Spy,Q2\n", {}, "007", [], ["Spy"]),
        ("008\tURI\n007\tBond\n", {}, "Bond", [], []),
        ("007\tBond\n008\tItem\n", {}, "Bond", [], []),
        ("007\tbond\n008\tBill Fairbanks\n", {}, "bond", [], []),
        ("Bond,,007\n", {"id_column": "3", "name_column": "1"}, "Bond", [], []),
        ("Bond,x,007\n", {"id_column": "3", "name_column": "1"}, "Bond", [], []),
    ],
)  # fmt: skip
def test_layouts_of_entities(write, content, options, name, aliases, types):
    bond = ingest(write("kb.tsv", TSV), write("e.csv", content), **options)[1].iloc[0]
    assert (bond["id"], bond["name"], bond["aliases"], bond["types"]) == (
        "007",
        name,
        aliases,
        types,
    )


@pytest.mark.parametrize(
    "content",
    [
        "id,forename,surname,title\n007,James,Bond,Commander\n",
        "code,nom\n007,Bond\n008,Bill\n",
        "Code,Person\nNA,Nadia\n",
        "Kennung,Wer\n007,Bond\n",
        "name,boss_id\nBond,007\n",
        "spy_id,boss_id,name\n007,001,Bond\n",
    ],
)
def test_entities_whose_names_are_in_doubt_are_refused(write, content):
    with pytest.raises(REFUSAL, match=r"ingestion\.name_column"):
        ingest(write("kb.tsv", TSV), write("e.csv", content))


def test_relations_may_be_a_table(write):
    rows = 'Description;Relation;Label\n"Has met; often";knows;is a friend of\n'
    names = ingest(write("kb.tsv", TSV), None, write("r.csv", rows))[2]
    assert names.iloc[:, :3].to_numpy().tolist() == [["knows", "is a friend of", True]]


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("r.txt", "knows\nrelation\n", [["knows", ""], ["relation", ""]]),
        ("r.txt", "relation\tis kin to\nknows\n", [["relation", "is kin to"], ["knows", ""]]),
        ("r.txt", "P1\trelation\nknows\n", [["P1", "relation"], ["knows", ""]]),
        ("r.txt", '# relation, label\nknows\t"met, often\n', [["knows", '"met, often']]),
        ("r.tsv", "# relation\tlabel\nlabel\trelation\nmet\tknows\n", [["knows", "met"]]),
        ("r.csv", "relation\nknows\n# sued\n", [["knows", ""]]),
    ],
)
def test_only_a_header_makes_a_table_of_the_relations(write, name, content, rows):
    table = RelationsDataset(write(name, content)).load()
    assert table[["relation", "label"]].to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("e.csv", "id,label\nUsa,United States\nHolland,Nederland", ["United States", "Nederland"]),
        ("e.csv", "id,label\nDeutschland,Germany\n", ["Germany"]),
        ("e.csv", "id,label\naspirin,Drug\nfever,Symptom\n", []),
        ("e.jsonl", '{"id": "p1", "name": "Mira", "jobs": [{"name": "Velto"}]}', ["Mira"]),
        ("e.json", '{"id": "p1", "name": "Mira", "jobs": [{"since": 1990}]}', ["Mira"]),
        ("e.json", '{"name": "Our graph", "nodes": [{"id": "p1", "name": "Mira"}]}', ["Mira"]),
        ("e.json", '{"id": ["p1", "p2"], "name": ["Mira", "Jon"]}', ["Mira", "Jon"]),
        ("e.json", '{"id": "p1", "name": ["Mira", "Mira Oss"]}', ["Mira", "Mira Oss"]),
    ],
)
def test_the_names_in_a_file_of_entities(write, name, content, names):
    values = EntitiesDataset(write(name, content)).load().attributes["value"]
    assert list(values[values != ""]) == names


def test_numbered_settings_make_no_entity_of_a_header(write):
    path = write("e.csv", "Code,Person\n007,Bond\n")
    with pytest.raises(REFUSAL, match="line 1: looks like a header"):
        EntitiesDataset(path, {"id_column": "1", "name_column": "2"}).load()


def test_every_sheet_of_entities_is_read_or_named(write):
    sheets = {
        "People": [["id", "name"], ["p1", "Mira"]],
        "Towns": [["id", "name", "type", "source"], ["c1", "Orlo", "Town", "Census"]],
        "Edges": [["id", "label", "source", "target"], ["e1", "born_in", "p1", "c1"]],
    }
    path = write("kb.xlsx", workbook(**sheets))
    graph = EntitiesDataset(path).load()
    assert set(graph.attributes["value"]) == {"Mira", "Orlo", "Town"}
    assert graph.readings[-1].what == "rows in kb.xlsx, sheet Edges left out"
    assert list(ingest(path)[1]["name"]) == ["Orlo", "Mira"]


def test_a_table_of_iris_is_read_as_its_rdf_is(write):
    w3, wd = "http://www.w3.org/", "http://www.wikidata.org/"
    ends = [f"{X}a", f"{wd}entity/Q1", f"{wd}entity/P2", f"{w3}2002/07/owl#Class", f"{w3}People"]
    ends += [f"{wd}entity/statement/s", "https://en.wikipedia.org/wiki/Orlo", "_:b"]
    relations = [f"{X}r", f"{wd}prop/direct/P2", f"{wd}prop/P2", f"{wd}prop/direct/P31"]
    relations += ["http://schema.org/about", "http://schema.org/url", f"{w3}2002/07/owl#sameAs"]
    rows = [
        [it if it == "_:b" else f"<{it}>" for it in row] for row in product(ends, relations, ends)
    ]
    table = write("kb.tsv", "\n".join(map("\t".join, [["s", "p", "o"], *rows])))
    rdf = write("kb.nt", "".join(f"{' '.join(row)} .\n" for row in rows))
    for got, wanted in zip(ingest(table)[:3], ingest(rdf)[:3], strict=True):
        pd.testing.assert_frame_equal(got, wanted)
    assert TriplesDataset(table).load().left_out == TriplesDataset(rdf).load().left_out
