import json

import pandas as pd
import pytest

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.graph import Graph, attributes_of
from factmill.datasets.inputs.kb import RelationsDataset
from factmill.datasets.inputs.labelled import LabelledDataset
from factmill.datasets.inputs.reviews import ReviewsDataset
from factmill.pipelines.benchmark.nodes import read_splits
from factmill.tables import FACT, NO_FOLD

NOTHING = Graph()


@pytest.fixture
def read(tmp_path):
    """Reads splits whose rows are written `head relation tail [sentence]`."""

    def load(name, rows):
        if rows is None:
            return None
        (tmp_path / name).write_text("\n".join(map(as_json, rows)))
        return LabelledDataset(str(tmp_path / name)).load()

    def read(train, val, test, kb=NOTHING, described=NOTHING, relations=None):
        files = map(load, ["train", "val", "test"], [train, val, test])
        wanted = RelationsDataset(relations).load()
        return read_splits(*files, kb, described, wanted, ReviewsDataset(None).load(), seed=0)

    return read


def as_json(row):
    head, relation, tail, *words = row.split()
    words = words or [head, tail]
    head, tail = ({"pos": [at := words.index(name), at + 1], "type": "T"} for name in (head, tail))
    return json.dumps({"token": words, "relation": relation, "h": head, "t": tail})


def facts(table):
    return [" ".join(fact) for fact in table[FACT].to_numpy()]


def counted(tables, words):
    return tables.coverage[tables.coverage["what"].str.contains(words)].iloc[0]


def test_a_pair_with_several_relations_is_one_bag_in_which_a_sentence_counts_once(read):
    tables = read(["a r b", "a s b", "a r b", "a NA b a and b"], ["c r d"], ["e r f"])
    assert facts(tables.labels) == ["a r b", "a s b", "c r d"]
    assert tables.pairs.set_index("head")["sentences"].to_dict() == {"a": 2, "c": 1, "e": 1}
    assert tables.relations[["relation", "facts"]].to_numpy().tolist() == [["r", 1], ["s", 1]]


def test_a_sentence_is_stored_once_with_every_mention(read):
    tables = read(["c r a a bb c", "a NA c a bb c"], ["x r y"], ["bb r c a bb c"])
    passage = tables.passages.concat().set_index("text").loc["a bb c"]
    mentions = tables.mentions.concat().query(f"sentence == {passage['passage']}")
    assert mentions[["entity", "start", "end"]].to_numpy().tolist() == [
        ["a", 0, 1], ["bb", 2, 4], ["c", 5, 6]
    ]  # fmt: skip
    assert (passage["document"], passage["mentions"]) == ("train:1", 3)
    bags = tables.bags.concat()
    assert set(bags.loc[bags["passage"] == passage["passage"], "head"]) == {"a", "bb", "c"}


def test_held_out_pairs_leave_the_kb_in_both_directions_even_when_na(read):
    kb = pd.DataFrame(map(str.split, ["d s c", "f s e", "a s e"]), columns=FACT, dtype="str")
    tables = read(["a r b"], ["c r d"], ["e NA f"], Graph(kb))
    assert facts(tables.known_triples) == facts(tables.triples) == ["a r b", "a s e"]


def test_shared_pairs_are_counted_and_stay_out_of_the_kb(read):
    tables = read(["a r b", "c r d", "g r h"], ["x r y"], ["a r b", "d s c", "e r f"])
    assert counted(tables, "test pairs that are also in train")["count"] == 2
    assert facts(tables.known_triples) == ["g r h"]
    assert sorted(tables.pairs.loc[tables.pairs["head"] == "a", "split"]) == ["test", "train"]


def test_a_relation_that_training_never_saw_is_kept_and_reported(read):
    tables = read(["a r b"], ["c new d"], ["e new f", "g r h", "i NA j"])
    assert facts(tables.test_facts) == ["e new f", "g r h"]
    assert list(tables.relations["relation"]) == list(tables.labels["relation"]) == ["r"]
    assert counted(tables, "count as missed").tolist()[1:] == [1, "new"]


def test_without_val_it_is_split_from_train_by_unordered_pair(read):
    train = [row for at in range(200) for row in (f"a{at} r b{at}", f"b{at} NA a{at}")]
    tables = read(train, None, ["e r f"])
    val = tables.pairs[tables.pairs["split"] == "val"]
    assert 30 < len(val) < 90
    assert set(val["head"]) == set(val["tail"])
    assert set(val["fold"]) == {NO_FOLD}
    assert not tables.known_triples["head"].isin(val["head"]).any()
    assert facts(tables.test_facts) == ["e r f"]


def test_test_labels_reach_nothing_that_is_learnt_from(read):
    one, other = (read(["a r b", "c s d"], ["x r y"], [row]) for row in ("a r c", "a NA c"))
    for name in ("known_triples", "triples", "labels", "relations", "pairs", "entities"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name))


def test_types_come_from_the_files_and_from_entities(read):
    described = Graph(attributes=attributes_of(pd.Series(["a"]), "types", pd.Series(["person"])))
    entities = read(["a r b"], ["c r d"], ["e r f"], described=described).entities
    assert list(entities["types"][:2]) == [["T", "person"], ["T"]]


def test_relations_that_are_not_wanted_are_only_context(read, tmp_path):
    (tmp_path / "wanted").write_text("r")
    tables = read(["a r b", "a s c"], ["c r d"], ["e s f"], relations=str(tmp_path / "wanted"))
    assert list(tables.relations["relation"]) == ["r"]
    assert tables.test_facts.empty
    assert "a s c" in facts(tables.known_triples)


def test_nothing_to_learn_from(read):
    with pytest.raises(FactmillError, match="all its labels are NA"):
        read(["a NA b"], ["c r d"], ["e r f"])
    with pytest.raises(FactmillError, match="`train` and `test`"):
        read(["a r b"], None, None)
