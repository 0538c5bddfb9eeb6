import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from factmill.candidates.splits import pair_hash
from factmill.decoding.conflicts import violations
from factmill.kb.options import RuleOptions
from factmill.kb.rule_mining import mine_rules, override_rules, share_bounds
from factmill.kb.rules import RuleSets
from factmill.tables import FACT, RULES

TARGETS = ["born", "citizen", "speaks", "weds", "capital", "contains"]


def table(facts):
    return pd.DataFrame(list(facts), columns=FACT, dtype="str")


def world(people):
    """People with one birthplace, a few with two countries, and one or two languages."""
    facts = []
    for n in range(people):
        person, city, country = f"p{n}", f"city{n // 2}", f"country{n // 20}"
        facts += [(person, "born", city), (person, "citizen", country)]
        facts += [(person, "speaks", f"language{k}") for k in {n % 7, n % 3}]
        facts += [(person, "weds", f"p{n ^ 1}")]
        facts += [(country, "contains", city), (city, "within", country)]
        facts += [(person, "citizen", "country1")] * (n % 50 == 0)
        facts += [(country, "capital", city)] * (n % 20 == 0)
    return table(dict.fromkeys(facts))


def mine(kb, targets=TARGETS, **options):
    return mine_rules(kb, targets, RuleOptions(**options))


@pytest.fixture(scope="module")
def rules():
    return mine(world(400))


def verdict(rules, *subject):
    return tuple(rules.set_index(["kind", "relation", "other"]).loc[subject, ["holds", "hard"]])


@pytest.mark.parametrize(("shown", "cases"), [(0, 5), (3, 40), (9, 9)])
def test_bounds_are_wilsons(shown, cases):
    expected = binomtest(shown, cases).proportion_ci(0.9, method="wilson")
    assert share_bounds(np.array(shown), np.array(cases)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (("p0", "born", "city9"), "many_tails"),
        (("p0", "citizen", "language1"), "shared_tail"),
        (("city0", "contains", "country0"), "asymmetric"),
        (("city9", "born", "p0"), "head_is_tail"),
        (("country0", "speaks", "language1"), "shared_head"),
    ],
)
def test_typical_errors_break_hard_rules(rules, error, kind):
    assert kind in violations(table([error]), rules, world(400)).query("hard")["kind"].tolist()


def test_new_true_facts_break_no_rule(rules):
    new = table([("p0", "speaks", "language5"), ("p999", "born", "city3")])
    assert violations(new, rules, world(400)).empty


def test_a_rule_with_exceptions_is_soft_and_counts_them(rules):
    row = rules.query("kind == 'many_tails' and relation == 'citizen'").iloc[0]
    assert row[["holds", "hard", "support"]].tolist() == [False, False, 392]
    assert row["confidence"] == pytest.approx(392 / 408)


def test_symmetry_inverses_and_implication(rules):
    found = rules[rules["kind"].isin(["symmetric", "inverse", "implies"])]
    assert found[["kind", "relation", "other"]].to_numpy().tolist() == [
        ["symmetric", "weds", ""],
        ["inverse", "contains", "within"],
        ["implies", "capital", "contains"],
    ]


def test_one_wrong_fact_defeats_only_the_papers_rule():
    kb = pd.concat([world(1000), table([("p0", "born", "city9")])])
    assert verdict(mine(kb), "many_tails", "born", "") == (False, True)
    assert verdict(mine(kb, mode="paper"), "many_tails", "born", "") == (True, False)


@pytest.mark.parametrize("people", [0, 8])
def test_a_tiny_kb_forbids_nothing(people):
    rules = mine(world(people))
    assert list(rules) == RULES.names
    assert all(allowed.all() for allowed in vars(RuleSets.of(rules, TARGETS)).values())


@given(st.sets(st.tuples(*map(st.sampled_from, ["abcdef", "rst", "abcdef"])), max_size=10))
def test_paper_mode_is_the_papers_definition(facts):
    sets = RuleSets.of(mine(table(sorted(facts)), list("rst"), mode="paper"), list("rst"))
    heads, tails = (
        [[fact[end] for fact in facts if fact[1] == r and fact[0] != fact[2]] for r in "rst"]
        for end in (0, 2)
    )
    for i, j in itertools.product(range(3), repeat=2):
        assert sets.shared_head[i, j] == (i == j or bool({*heads[i]} & {*heads[j]}))
        assert sets.shared_tail[i, j] == (i == j or bool({*tails[i]} & {*tails[j]}))
        assert sets.head_is_tail[i, j] == bool({*heads[i]} & {*tails[j]})
        assert sets.many_heads[i] == (len({*tails[i]}) < len(tails[i]))
        assert sets.many_tails[i] == (len({*heads[i]}) < len(heads[i]))


def test_rule_sets_follow_the_given_order_and_can_leave_out_soft_rules(rules):
    relations = ["unknown", "citizen", "born"]
    assert RuleSets.of(rules, relations).many_tails.tolist() == [True, False, False]
    assert RuleSets.of(rules, relations, hard_only=True).many_tails.tolist() == [True, True, False]


def test_a_given_rule_replaces_the_mined_one_in_either_order(rules):
    row = ["shared_tail", "speaks", "citizen", True, False, 0, 1.0, "given"]
    changed = override_rules(rules, pd.DataFrame([row], columns=RULES.names))
    assert len(changed) == len(rules)
    assert not RuleSets.of(rules, ["speaks", "citizen"]).shared_tail.all()
    assert RuleSets.of(changed, ["speaks", "citizen"]).shared_tail.all()


@pytest.mark.parametrize("name", ["nyt10-kb/triples.tsv", "wiki-freebase/triples.tsv.gz"])
def test_hard_rules_spare_held_out_facts_of_a_real_kb(shared_data, name):
    kb = pd.read_csv(shared_data / name, sep="\t", dtype="str")
    targets = sorted(set(kb["relation"][kb["relation"].str.match("/people|/location")]))
    hidden = pair_hash(kb) % 10 == 0
    rules = mine(kb[~hidden], targets).query("hard")
    true = kb[hidden & kb["relation"].isin(targets)]
    reversed_ = true.rename(columns={"head": "tail", "tail": "head"})
    assert violations(true, rules, kb[~hidden])["count"].sum() < 0.03 * len(true)
    assert violations(reversed_, rules, kb[~hidden])["count"].sum() > len(true)
