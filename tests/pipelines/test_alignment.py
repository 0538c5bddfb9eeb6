import pickle

import pandas as pd
import pytest

from factmill.candidates.options import AlignmentOptions
from factmill.candidates.splits import is_held_out
from factmill.core.errors import FactmillError
from factmill.mentions.options import MentionOptions
from factmill.pipelines import alignment, mentions
from factmill.pipelines.memory import compute
from factmill.tables import FACT, PAIR, REVIEWS
from factmill.tables.partitioned import PartitionedTable

PEOPLE = [f"P{n}x" for n in range(60)]
BORN = [(person, "born_in", f"T{n % 6}x") for n, person in enumerate(PEOPLE)]
TEXTS = [f"{person} was born in {town}." for person, _, town in BORN]


def align(texts=TEXTS, facts=BORN, wanted=(), partitions=1, **options):
    """Every table of the stage, run in memory."""
    triples = pd.DataFrame(facts, columns=FACT)
    ids = sorted({*triples["head"], *triples["tail"]})
    relations = triples["relation"].drop_duplicates()
    documents = pd.DataFrame({"document": map(str, range(len(texts))), "text": texts})
    documents["number"] = documents.index
    size = -(-len(texts) // partitions)
    data = {
        "documents": PartitionedTable.of(
            *(documents[at : at + size] for at in range(0, len(texts), size))
        ),
        "triples": triples,
        "entities": pd.DataFrame(
            {"id": ids, "name": ids, "aliases": [[]] * len(ids), "description": ""}
        ),
        "relation_names": pd.DataFrame(
            {
                "relation": relations,
                "label": relations,
                "wanted": relations.isin(wanted),
                "tail_type": "",
            }
        ),
        "reviews": REVIEWS.empty_table().to_pandas(),
        "params:seed": 0,
        "params:mentions": MentionOptions(),
        "params:alignment": AlignmentOptions(**options),
    }
    pipeline = mentions.create_pipeline() + alignment.create_pipeline()
    data = compute(pipeline, data, "linker")
    data["linker"] = pickle.loads(pickle.dumps(data["linker"]))  # as a worker would receive it
    return {
        name: table.concat() if isinstance(table, PartitionedTable) else table
        for name, table in compute(pipeline, data, *pipeline.all_outputs()).items()
    }


def rows(table, columns=FACT):
    return set(table[columns].itertuples(index=False, name=None))


def test_one_relation_is_enough_and_held_out_facts_are_kept_apart():
    tables = align()
    facts = pd.DataFrame(BORN, columns=FACT)
    held_out = rows(facts[is_held_out(facts, 0)])
    assert held_out
    assert rows(tables["test_facts"]) == held_out
    assert rows(tables["labels"]) == rows(tables["known_triples"]) == set(BORN) - held_out
    pairs = tables["pairs"]
    assert rows(pairs, [*PAIR, "split", "fold"]) == rows(pairs, ["tail", "head", "split", "fold"])


def test_held_out_facts_change_nothing_that_is_learnt_from():
    before = align()
    extra = [(tail, "home_of", head) for head, _, tail in rows(before["test_facts"])]
    after = align(facts=BORN + extra)
    for name in (
        "known_triples",
        "mentions",
        "passages",
        "bags",
        "labels",
        "relations",
        "skipped_names",
    ):
        pd.testing.assert_frame_equal(before[name], after[name])


def test_partitions_change_nothing():
    texts = [*TEXTS, *["", "No names here."] * 20, *TEXTS[:9]]
    whole = align(texts)
    split = align(texts, partitions=5)
    for name in (
        "sentences",
        "mentions",
        "passages",
        "bags",
        "pairs",
        "labels",
        "coverage",
        "ordinary_words",
    ):
        assert whole[name].map(str).to_dict() == split[name].map(str).to_dict(), name


def test_every_sentence_and_mention_is_kept_with_its_place():
    text = "Notes\n\nNobody came. Old man P1x\nslept in T1x, and P1x left."
    tables = align([*TEXTS, text])
    own = tables["sentences"].query("document == '60'")
    assert [text[start:end] for start, end in zip(own["start"], own["end"], strict=True)] == [
        "Notes", "Nobody came.", "Old man P1x\nslept in T1x, and P1x left."
    ]  # fmt: skip
    assert own["is_prose"].tolist() == [False, True, True]
    found = tables["mentions"].merge(tables["sentences"][["sentence", "text"]])
    assert found["entity"].tolist()[-3:] == ["P1x", "T1x", "P1x"]
    assert all(it.text[it.start : it.end] == it.entity for it in found.itertuples())


def test_a_long_sentence_is_no_passage():
    texts = [*TEXTS, "P1x walked and walked, and came at last to T2x."]
    assert [len(align(texts, max_characters=it)["passages"]) for it in (30, 100)] == [60, 61]


def test_a_bag_takes_the_closest_mentions():
    text = "P0x left home early, and much later T1x welcomed P0x."
    bag = align([*TEXTS, text])["bags"].query("head == 'P0x' and tail == 'T1x'")
    assert bag[["head_start", "tail_start"]].to_numpy().tolist() == [
        [text.rindex("P0x"), text.index("T1x")]
    ]


def test_whatever_is_left_out_is_counted():
    extra = [TEXTS[0], "We saw P1x, P2x, P3x and P4x.", "Title\n\nP1x slept all day long."]
    extra += [f"We sent P{n}x from T1x to Far Haven." for n in range(2)]
    coverage = align([*TEXTS, *extra], max_entities=3)["coverage"].set_index("what")
    assert coverage.at["sentences kept", "count"] == len(TEXTS) + 2
    assert coverage.filter(like="left out", axis=0)["count"].tolist() == [1, 1, 1, 1]
    assert coverage.filter(like="KB lacks", axis=0)["examples"].tolist() == ["Far Haven (2)"]


def test_a_name_that_is_never_beside_its_neighbours_is_skipped():
    cast = [("Paul", "stars", f"A{n}x") for n in range(20)]
    tables = align([*TEXTS, *(f"Paul wrote to {name}." for name in PEOPLE)], BORN + cast)
    assert tables["skipped_names"]["name"].tolist() == ["Paul"]
    assert len(tables["passages"]) == len(TEXTS)


def test_kinds_of_entity_that_no_listed_relation_is_about_are_skipped():
    months = [(person, "born_during", "July") for person in PEOPLE]
    texts = [f"{person} was born in {town} in July." for person, _, town in BORN]
    assert "July" in set(align(texts, BORN + months)["pairs"]["head"])
    assert "July" not in set(align(texts, BORN + months, wanted=["born_in"])["pairs"]["head"])


def test_several_relations_need_no_na_pairs():
    tables = align(facts=BORN + [(town, "home_of", person) for person, _, town in BORN])
    assert len(tables["labels"]) == (tables["pairs"]["split"] == "train").sum()


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"texts": ["Nothing to see."]}, "No sentence of the corpus names two entities"),
        ({"texts": [""]}, "No sentence of the corpus names two entities"),
        ({"texts": TEXTS[:4]}, "Too little to learn from.*facts or aliases.$"),
        ({"min_facts": 100}, "lower `alignment.min_facts`"),
        ({"facts": [*BORN, ("P0x", "knows", "P1x")], "wanted": ["knows"]}, "list more `relations`"),
        ({"facts": BORN + [fact[::-1] for fact in BORN]}, "no NA pairs"),
    ],
)
def test_too_little_to_learn_from_says_what_to_change(inputs, message):
    with pytest.raises(FactmillError, match=message):
        align(**inputs)


def test_a_missing_fact_counts_as_false_only_in_documents_that_the_kb_covers():
    pages = [" ".join(TEXTS[at : at + 10]) for at in range(0, len(TEXTS), 10)]
    idle = " ".join(f"{person} saw T0x." for person, _, town in BORN if town != "T0x")
    pairs = align([*pages, idle])["pairs"].set_index(["head", "tail"])["completeness"]
    assert min(pairs[town, person] for person, _, town in BORN) == 1
    assert max(pairs[person, "T0x"] for person, _, town in BORN if town != "T0x") < 0.1
