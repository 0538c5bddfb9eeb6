"""Every reason that a run gives is true of the KB that it learnt from."""

import re

import pandas as pd
import pytest

from factmill.kb.display import DisplayNames

BY_PATH = re.compile(r"The KB has “(.+)” and “(.+)”; (\d+)% of the pairs that are joined so .*")
BY_PEERS = re.compile(r"(.+) is the (head|tail) of at least (\d+) “(.+)” facts in the KB\.")


@pytest.fixture(scope="module")
def tables(demo_workdir):
    names = ("scores", "known_triples", "entities", "relation_names")
    scores, known, *named = (
        pd.read_parquet(*demo_workdir.glob(f"0*/{it}.parquet")) for it in names
    )
    return scores[scores["kb_reason"] != ""], known, DisplayNames.of(*named)


def test_every_reason_is_a_path_or_a_count(tables):
    kinds = [tables[0]["kb_reason"].map(it.fullmatch).notna() for it in (BY_PATH, BY_PEERS)]
    assert (kinds[0] ^ kinds[1]).all()
    assert min(map(sum, kinds)) > 50


def test_a_path_is_two_facts_that_join_the_head_to_the_tail(tables):
    scores, known, names = tables
    ends = dict(zip(names.spell(known), known[["head", "tail"]].to_numpy().tolist(), strict=True))
    paths = [(it, path) for it in scores.itertuples() if (path := BY_PATH.fullmatch(it.kb_reason))]
    for fact, path in paths:
        (via,) = set(ends[path[1]]) - {fact.head}
        assert set(ends[path[2]]) == {via, fact.tail}
        assert 10 <= int(path[3]) <= 100
    # In the demo's world, people are mostly citizens of the country that they were born in.
    citizens = [path[0] for fact, path in paths if fact.relation == "citizen_of"]
    assert sum("born_in" in it and "located_in" in it for it in citizens) > len(citizens) / 4


def test_a_count_is_of_that_entitys_facts_of_that_relation(tables):
    scores, known, names = tables
    counts = {role: known.value_counts([role, "relation"]) for role in ("head", "tail")}
    exact = []
    for fact in scores.to_dict("records"):
        if peers := BY_PEERS.fullmatch(fact["kb_reason"]):
            name, role, count, label = peers.groups()
            assert (name, label) == (names.names[fact[role]], names.labels[fact["relation"]])
            assert 3 <= int(count) <= counts[role][fact[role], fact["relation"]]
            exact.append(int(count) == counts[role][fact[role], fact["relation"]])
    assert sum(exact) > len(exact) / 4
