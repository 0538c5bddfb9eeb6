import gzip
import json

import pytest
from kedro.io import DatasetError

from factmill.datasets.inputs.graph import list_entities
from factmill.datasets.inputs.labelled import LabelledDataset

TEXT = "New York honoured York , born in York ."
TOKENS = TEXT.split()


def row(head=(18, 22), tail=(0, 8), **others):
    mentions = {"h": {"name": "York", "pos": head}, "t": {"name": "New York", "pos": tail}}
    sentence = {} if "token" in others else {"text": TEXT}
    return json.dumps(sentence | {"relation": "r"} | mentions | others)


@pytest.fixture
def load(tmp_path):
    def load(*lines, **options):
        (tmp_path / "train.gz").write_bytes(gzip.compress("\r\n".join(lines).encode()))
        return LabelledDataset(str(tmp_path / "train.gz"), options).load()

    return load


def facts(labelled):
    return labelled.rows[["head", "relation", "tail"]].to_numpy().tolist()


def spans(labelled):
    return labelled.rows[["head_start", "head_end", "tail_start", "tail_end"]].iloc[0].tolist()


TACRED = {"token": TOKENS, "relation": "r", "subj_start": 3, "subj_end": 3}
TACRED |= {"obj_start": 0, "obj_end": 1, "subj_type": "PERSON", "obj_type": "CITY"}


@pytest.mark.parametrize(
    "content",
    [
        row(),
        row((3, 4), (0, 2), token=TOKENS),
        json.dumps([TACRED]),
        json.dumps([TACRED], indent=1),
        f"York\tNew York\tr\t{TEXT}\n\n",
        f"0\t0\tYork\tNew York\tr\t{TEXT}\t###END###",
        f"York\tNew York\tYork\tNew York\tr\t{TEXT} ###END### ",
        '1\t"<e1>New York</e1> honoured <e2>York</e2> , born in York ."\nr(e2,e1)\nComment: x\n',
        '\ufeff1\t"<e2>New York</e2> honoured <e1>York</e1> , born in York ."\nr(e1,e2)',
    ],
)
def test_every_layout_gives_the_same_row(load, content):
    labelled = load(content)
    assert list(labelled.sentences["text"]) == [TEXT]
    assert facts(labelled) == [["York", "r", "New York"]]
    assert spans(labelled) == [18, 22, 0, 8]


def test_spans_decide_between_mentions_of_a_name(load):
    assert spans(load(row(head=(33, 37)))) == [33, 37, 0, 8]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("华润\t华润三九\t拥有\t华润三九是华润的子公司", [5, 7, 0, 4]),
        ("万科\t万科\t自己\t万科说万科很好", [0, 2, 3, 5]),
        ("ann\tİzmir\tr\tAnnual İZMIR_x İzmir fairs please Ann", [34, 37, 15, 20]),
    ],
)
def test_names_are_found_apart_and_as_whole_words(load, line, expected):
    assert spans(load(line)) == expected


@pytest.mark.parametrize(
    "label", ["NA", "no_relation", "None", None, "Other", "unknown", "nil", []]
)
def test_spellings_of_na(load, label):
    labelled = load(row(), row(relation=label), na_label="NIL")
    assert list(labelled.rows["relation"]) == ["r", ""]


def test_annotated_labels_replace_the_distant_one(load):
    assert list(load(row(anno_relation_list=["a", "b"])).rows["relation"]) == ["a", "b"]


def test_ids_names_and_types_come_from_the_file(load):
    head = {"id": 0, "name": "Alvin York", "pos": [18, 22], "type": "PER"}
    labelled = load(row(h=head, t={"id": "007", "pos": [0, 8]}))
    assert list_entities(labelled.rows, labelled.graph).to_dict("split")["data"] == [
        ["0", "Alvin York", [], ["PER"], ""],
        ["007", "New York", [], [], ""],
    ]
    assert not labelled.doubts


def test_a_few_rows_without_their_names_are_left_out_and_reported(load, caplog):
    labelled = load("a\tb\tr\ta b", "a\tc\tr\ta b", "b\ta\tr\ta b")
    assert facts(labelled) == [["a", "r", "b"], ["b", "r", "a"]]
    assert labelled.doubts == ["train.gz:2"]
    assert "line 2: the sentence does not hold both names (1 of 3 rows)" in caplog.text


def test_a_line_is_never_run_as_code(load, tmp_path):
    with pytest.raises(DatasetError, match="line 2: is not valid JSON"):
        load(row(), f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([" "], "train.gz: is empty"),
        (["[]"], "train.gz: is empty"),
        (["Just some words."], "line 1: is not OpenNRE or TACRED JSON"),
        ([row(), row(head=(38, 44))], r"line 2: the span \[38, 44\] lies outside .* 39 characters"),
        ([row(token=TOKENS)], r"line 1: the span \[18, 22\] lies outside .* 9 tokens"),
        ([row((3, 4), (0, 2))], "line 1: the span holds ' ', not 'York'; offsets count char"),
        ([row(), '{"text": "a"}'], "line 2: has no 'h'"),
        ([row(head=("a", "b"))], "line 1: has a value of the wrong type"),
        ([row(head=(1, 2, 3))], "line 1: the span .* is not a start and an end"),
        (["a\tb\tr\ta b", "a\tb\tr"], "line 2: needs 4 cells"),
        (["<e1>a</e1> b", "r"], "line 1: needs one name in <e1></e1> and one in <e2></e2>"),
        (["<e1>a</e1> <e2>b</e2>"] * 2, "line 1: has no label"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(load, lines, message):
    with pytest.raises(DatasetError, match=message):
        load(*lines)


@pytest.mark.parametrize(
    ("name", "rows", "first"),
    [
        ("formats/gids.tsv", 200, "/m/0h3xcfd"),
        ("formats/semeval.txt", 200, "elements"),
        ("finre/valid.txt", 1489, None),
        ("ye2020/chinese/train_cleaned.txt", 100, "雅戈尔"),
        ("ye2020/english/train_cleaned.txt", 100, "bill_clinton"),
        ("redocred-bags/val.jsonl.gz", 5944, None),
    ],
)
def test_published_files(shared_data, name, rows, first):
    labelled = LabelledDataset(str(shared_data / name)).load()
    assert (len(labelled.rows), labelled.doubts) == (rows, [])
    assert first in {None, labelled.rows["head"][0]}


def test_a_few_rows_with_an_empty_name_are_left_out_and_reported(load, caplog):
    sound = ["<e1>a</e1> met <e2>b</e2>", "r"]
    labelled = load(*sound, "<e1> </e1> met <e2>c</e2>", "r", *sound)
    assert facts(labelled) == [["a", "r", "b"]] * 2
    assert "line 3: the sentence does not hold both names (1 of 3 rows)" in caplog.text
