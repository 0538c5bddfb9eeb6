import pandas as pd

from factmill.candidates.bags import list_pairs
from factmill.candidates.labels import (
    choose_relations,
    infer_units,
    known_facts,
    label_pairs,
    without_pairs,
)
from factmill.candidates.splits import is_held_out
from factmill.tables import FACT, NO_FOLD, PAIR
from factmill.tables.partitioned import PARTITIONS_AT_ONCE, PartitionedTable

NONE_NEW = pd.DataFrame({"id": []}, dtype="str")


def facts(*rows):
    return pd.DataFrame([row.split() for row in rows], columns=FACT)


def test_pairs_leave_in_both_directions():
    pairs = pd.DataFrame([("a", "b")], columns=PAIR)
    assert without_pairs(facts("a r b", "b s a", "a r c"), pairs).equals(facts("a r c"))


def test_reviews_change_the_known_facts_but_never_those_of_held_out_pairs():
    old, new = (facts(*(f"{head}{n} r t" for n in range(60))) for head in "ab")
    reviews = pd.concat([old.assign(verdict="reject"), new.assign(verdict="accept")])
    assert is_held_out(new, 0).any()
    assert known_facts(old, reviews, 0, 0.15).equals(
        new[~is_held_out(new, 0)].reset_index(drop=True)
    )


def test_bags_are_counted_across_any_number_of_partitions():
    part = pd.DataFrame([("a", "b", "train"), ("a", "b", "test")], columns=[*PAIR, "split"])
    pairs = list_pairs(PartitionedTable.of(*[part] * (PARTITIONS_AT_ONCE + 2)), NONE_NEW, 0)
    assert pairs["sentences"].tolist() == [PARTITIONS_AT_ONCE + 2] * 2


def test_test_pairs_are_in_folds_unless_there_are_pairs_to_validate_on():
    bags = pd.DataFrame({"head": list("abc"), "tail": "z", "split": ["train", "test", "val"]})
    assert NO_FOLD not in set(list_pairs(PartitionedTable.of(bags[:2]), NONE_NEW, 0)["fold"])
    folds = list_pairs(PartitionedTable.of(bags), NONE_NEW, 0).set_index("head")["fold"]
    assert (folds == NO_FOLD).to_dict() == {"a": False, "b": True, "c": True}


def test_relations_are_the_listed_ones_or_those_with_enough_training_facts():
    labels = facts("a r b", "a r c", "a s b", "a s d").assign(split=["train"] * 3 + ["test"])
    pairs = labels[[*PAIR, "split"]].drop_duplicates().assign(sentences=3)
    names = pd.DataFrame({"relation": list("rst"), "label": list("RST"), "wanted": False})
    assert choose_relations(labels, pairs, names, 2).to_numpy().tolist() == [["r", "R", 2, 6]]
    listed = choose_relations(labels, pairs, names.assign(wanted=[False, True, True]), 2)
    assert listed.to_numpy().tolist() == [["s", "S", 1, 3], ["t", "T", 0, 0]]


def paired(*rows):
    return pd.DataFrame([it.split(" ", 1) for it in rows], columns=PAIR).assign(split="train")


def test_a_date_labels_those_within_it_and_around_it():
    pairs = paired("a date:1815-12-10", "a date:1815", "a date:1815-11", "b date:1815-12")
    kb = facts("a born date:1815-12")
    labels = label_pairs(kb, pairs, infer_units(kb, pairs))
    assert labels["tail"].tolist() == ["date:1815", "date:1815-12-10"]


def test_the_kbs_unit_is_found_and_numbers_in_others_are_labelled():
    kb = facts("a area number:259", "b area number:12.5", "a people number:259")
    pairs = paired(
        "a number:100 mile ** 2",
        "a number:259 meter",
        "a number:260",
        "b number:12.5 kilometer ** 2",
    )
    units = infer_units(kb, pairs)
    assert units.set_index("relation")["unit"]["area"] == "kilometer ** 2"
    areas = label_pairs(kb, pairs, units).query("relation == 'area'")
    assert areas["tail"].tolist() == ["number:100 mile ** 2", "number:12.5 kilometer ** 2"]
