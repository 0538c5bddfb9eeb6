import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from factmill.decoding import solver
from factmill.decoding.conflicts import violations
from factmill.decoding.decode import decode
from factmill.decoding.options import DecodingOptions
from factmill.decoding.problem import Problem
from factmill.tables import FACT

RELATIONS = ["r", "s", "t"]


def table(facts):
    return pd.DataFrame(list(facts), columns=FACT, dtype="str")


def rule_table(rules):
    frame = pd.DataFrame(rules, columns=["kind", "relation", "other", "holds", "hard"])
    return frame.astype(
        {"kind": "str", "relation": "str", "other": "str", "holds": bool, "hard": bool}
    )


def run(scores, rules=(), kb=(), accept=(), reject=(), guess=np.nan, stated=True, **options):
    reviews = pd.concat(
        [table(accept).assign(verdict="accept"), table(reject).assign(verdict="reject")]
    )
    decisions = decode(
        table(scores).assign(
            probability=np.array(list(scores.values()), dtype=float),
            kb_probability=guess,
            stated=stated,
        ),
        table(kb),
        rule_table(list(rules)),
        reviews,
        pd.DataFrame({"id": ["ada", "q1", "q2"], "name": ["Ada {0}", "London", "Paris"]}),
        pd.DataFrame({"relation": ["born", "speaks"], "label": ["place of birth", "language"]}),
        DecodingOptions(**options),
    )
    return decisions.set_index(FACT)


def accepted(decisions):
    return set(decisions.index[decisions["accepted"]])


def breaks(rule, first, second):
    """The meaning of each kind of rule, for two facts in this order."""
    kind, relation, other, _, _ = rule
    (h1, r1, t1), (h2, r2, t2) = first, second
    meet = {
        "shared_head": h1 == h2,
        "shared_tail": t1 == t2,
        "head_is_tail": h1 == t2,
        "many_heads": t1 == t2 and h1 < h2,
        "many_tails": h1 == h2 and t1 < t2,
        "asymmetric": (h1, t1) == (t2, h2) and h1 < t1,
    }
    return (r1, r2) == (relation, other or relation) and meet[kind]


def clash(rules, a, b):
    return any(breaks(rule, a, b) or breaks(rule, b, a) for rule in rules)


def random_case(seed, candidates=8, entities="abcde"):
    rng = np.random.default_rng(seed)
    facts = [(h, r, t) for h, t in itertools.permutations(entities, 2) for r in RELATIONS]
    facts = [facts[i] for i in rng.permutation(len(facts))]
    # Few distinct values make ties common.
    values = rng.integers(8, 21, candidates) / 20 if seed % 2 else rng.uniform(0.4, 1, candidates)
    possible = [
        *((k, *p) for k in ("shared_head", "shared_tail") for p in ("rs", "rt", "st")),
        *(("head_is_tail", *p) for p in itertools.product(RELATIONS, repeat=2)),
        *((k, r, "") for k in ("many_heads", "many_tails", "asymmetric") for r in RELATIONS),
    ]
    rules = [(*r, r[0] == "asymmetric", rng.random() < 0.5) for r in possible if rng.random() < 0.5]
    return dict(zip(facts, values, strict=False)), rules, facts[candidates:][: seed % 3]


def subsets(items):
    return (set(c) for n in range(len(items) + 1) for c in itertools.combinations(items, n))


def worth(chosen, scores, rules, kb, penalty):
    """Margins, less a penalty for each of the fewest facts whose excuse mends the soft rules."""

    def consistent(facts, hard):
        pairs = itertools.chain(itertools.combinations(facts, 2), itertools.product(facts, kb))
        binding = [rule for rule in rules if rule[4] == hard]
        return not any(clash(binding, a, b) for a, b in pairs)

    if not consistent(chosen, hard=True):
        return -np.inf
    excused = next(few for few in subsets(chosen) if consistent(chosen - few, hard=False))
    return sum(scores[fact] - 0.5 for fact in chosen) - penalty * len(excused)


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize("seed", range(24))
def test_decoding_equals_brute_force(seed, shortcuts, monkeypatch):
    if not shortcuts:
        monkeypatch.setattr(Problem, "reduce", lambda self: (self.rows[:0], self))
    scores, rules, kb = random_case(seed)
    penalty = [0.1, 0.25, 0, 1][seed // 2 % 4]
    decisions = run(scores, rules, kb, soft_penalty=penalty)
    best = max(worth(chosen, scores, rules, kb, penalty) for chosen in subsets(scores))
    assert worth(accepted(decisions), scores, rules, kb, penalty) == pytest.approx(best, abs=1e-5)
    for fact, reason in decisions.loc[~decisions["accepted"], "reason"].items():
        if scores[fact] >= 0.5:
            winner = tuple(reason.split("“")[1].split("”")[0].split(" – "))
            assert winner in accepted(decisions) | set(kb)
            assert clash(rules, fact, winner)


@pytest.mark.parametrize("seed", range(6))
def test_violations_equal_a_literal_count(seed):
    scores, rules, kb = random_case(seed, candidates=25)
    kb = [*kb, *list(scores)[20:]]
    facts = list(scores)[:22]
    expected = Counter(
        (rule[0], rule[1], rule[4])
        for rule in rules
        for a, b in itertools.permutations({*facts, *kb}, 2)
        if (a in facts or b in facts) and breaks(rule, a, b)
    )
    found = violations(table(facts), rule_table(rules), table(kb))
    assert found.set_index(["kind", "relation", "hard"])["count"].to_dict() == expected


def test_batches_of_components_give_the_answers_that_they_give_alone(monkeypatch):
    _, rules, _ = random_case(0)
    cases = [random_case(2 * n, 12, [f"{e}{n}" for e in "abcd"])[0] for n in range(12)]
    alone = set().union(*(accepted(run(case, rules)) for case in cases))
    monkeypatch.setattr(solver, "BATCH", 15)
    assert accepted(run({f: p for case in cases for f, p in case.items()}, rules)) == alone


@pytest.mark.parametrize("time_limit", [0, 0.5])
def test_a_time_out_gives_a_valid_answer_and_says_so(time_limit, caplog, monkeypatch):
    monkeypatch.setattr(solver, "PACE", np.inf)
    scores, rules, _ = random_case(0, 3000, [f"e{n}" for n in range(200)])
    rules = [(*rule[:4], True) for rule in rules]
    decisions = run(scores, rules, threshold=0.01, time_limit=time_limit)
    assert len(accepted(decisions)) > 100
    assert violations(table(accepted(decisions)), rule_table(rules)).empty
    assert decisions["reason"].str.contains("timed out").any()
    assert "may not be the best" in caplog.text


ONE_BIRTHPLACE = [("many_tails", "born", "", False, True)]
LONDON, PARIS, ROME = (("ada", "born", place) for place in ("q1", "q2", "q3"))


def test_plain_conflicts_do_not_reach_the_solver(monkeypatch):
    monkeypatch.setattr(solver, "_run_highs", None)
    decisions = run({LONDON: 0.9, PARIS: 0.8, ROME: 0.8, ("b", "born", "q1"): 0.5}, ONE_BIRTHPLACE)
    assert accepted(decisions) == {LONDON, ("b", "born", "q1")}


def test_a_rejection_names_the_rule_and_the_winner():
    decisions = run({LONDON: 0.9, PARIS: 0.8, ROME: 0.2}, ONE_BIRTHPLACE)
    assert decisions["reason"].tolist() == [
        "",
        "Conflicts with “Ada {0} – place of birth – London” (accepted): "
        "“place of birth” has one tail for a head",
        "Under the threshold of 0.5",
    ]


@pytest.mark.parametrize("swap", [False, True])
def test_a_directed_rule_reads_the_same_from_both_sides(swap):
    facts = [LONDON, ("q2", "speaks", "ada")][:: -1 if swap else 1]
    rules = [("head_is_tail", "born", "speaks", False, False)]
    (reason,) = run({facts[0]: 0.55}, rules, kb=facts[1:])["reason"]
    assert reason.endswith(
        "(in the KB): the head of “place of birth” is never the tail of “language”, "
        "with few exceptions"
    )


def test_a_kb_that_breaks_its_own_rules_is_no_obstacle():
    other = ("b", "born", "q1")
    decisions = run({LONDON: 0.9, ROME: 0.9, other: 0.6}, ONE_BIRTHPLACE, kb=[LONDON, PARIS])
    assert decisions["accepted"].to_dict() == {ROME: False, other: True}


def test_reviews_are_constants():
    refused = ("b", "born", "q1")
    decisions = run({LONDON: 1, refused: 1}, ONE_BIRTHPLACE, accept=[PARIS, ROME], reject=[refused])
    assert accepted(decisions) == {PARIS, ROME}
    assert "accepted in review" in decisions["reason"][LONDON]
    assert decisions["reason"][refused] == "Rejected in review"


def test_a_rejected_kb_fact_rules_nothing_out_and_implies_nothing():
    rules = [*ONE_BIRTHPLACE, ("symmetric", "weds", "", True, False)]
    kb, mirror = [LONDON, ("a", "weds", "b")], ("b", "weds", "a")
    scores = {LONDON: 0.9, PARIS: 0.8, mirror: 0.7}
    trusting, corrected = run(scores, rules, kb), run(scores, rules, kb, reject=kb)
    assert (accepted(trusting), trusting["implied"][mirror]) == ({mirror}, True)
    assert corrected["accepted"].to_dict() == {PARIS: True, mirror: True}
    assert not corrected["implied"].any()


def test_an_accepted_review_stays_until_the_kb_has_it():
    assert accepted(run({}, ONE_BIRTHPLACE, kb=[LONDON], accept=[PARIS])) == {PARIS}
    assert run({}, ONE_BIRTHPLACE, kb=[PARIS], accept=[PARIS]).empty


def test_mirror_images_of_the_kb_are_implied():
    rules = [("symmetric", "weds", "", True, False), ("inverse", "has", "in", True, False)]
    kb = [("a", "weds", "b"), ("c", "in", "d"), ("e", "has", "f")]
    mirrors = [("b", "weds", "a"), ("d", "has", "c"), ("f", "in", "e")]
    decisions = run(
        dict.fromkeys([*mirrors, ("c", "has", "d"), ("b", "weds", "c")], 0.9), rules, kb
    )
    assert set(decisions.index[decisions["implied"]]) == set(mirrors)


def test_a_fact_scored_twice_is_one_candidate():
    scores = table([LONDON, LONDON]).assign(probability=[0.2, 0.9], stated=True)
    nothing = pd.DataFrame(columns=[*FACT, "verdict", "id", "name", "label"], dtype="str")
    rules = rule_table(ONE_BIRTHPLACE)
    decisions = decode(scores, table([]), rules, nothing, nothing, nothing, DecodingOptions())
    assert decisions["accepted"].tolist() == [True]


@pytest.mark.parametrize("suggestions", [False, True])
def test_what_only_the_graph_suggests_is_accepted_only_if_asked_for(suggestions):
    scores = {("a", "r", "b"): 0.9, ("a", "r", "c"): 0.02, ("a", "r", "d"): 0.6}
    decisions = run(
        scores, guess=[0.1, 0.9, np.nan], stated=[True, False, False], suggestions=suggestions
    )
    assert accepted(decisions) == set(list(scores)[: 3 if suggestions else 1])


ONE_TAIL = [("many_tails", "born", "", False, True)]


def test_the_finest_of_the_dates_that_agree_is_accepted_and_another_clashes():
    dates = {"1815": 0.95, "1815-12-10": 0.9, "1816-01-02": 0.6}
    decisions = run({("ada", "born", f"date:{it}"): p for it, p in dates.items()}, ONE_TAIL)
    assert accepted(decisions) == {("ada", "born", "date:1815-12-10")}
    assert decisions["reason"].iloc[0] == "The same value as 1815-12-10"
    assert "place of birth – 1815-12-10”" in decisions["reason"].iloc[2]


def test_only_one_day_refines_the_kbs_month_where_a_head_has_one_date():
    scores = {("ada", "born", "date:1815-12-10"): 0.7, ("ada", "born", "date:1815-12-21"): 0.9}
    decisions = run(scores, ONE_TAIL, [("ada", "born", "date:1815-12")])
    assert decisions.query("accepted").index.tolist() == [("ada", "born", "date:1815-12-21")]


def test_a_value_is_new_only_if_it_is_finer_than_the_kbs():
    kb = [("ada", "born", "date:1815-12"), ("q1", "area", "number:1572")]
    tails = ["date:1815", "date:1815-12-10", "date:1815-11-10"]
    scores = {("ada", "born", it): 0.9 for it in tails} | {("q1", "area", "number:1570"): 0.9}
    decisions = run(scores, ONE_TAIL, kb)
    assert decisions["accepted"].droplevel([0, 1]).to_dict() == {tails[1]: True, tails[2]: False}
