import pandas as pd

from factmill.report.facts import evidence_for, rank_facts
from factmill.report.summary import summarise
from factmill.tables import DECISIONS, EVIDENCE, FACTS, FLOOR, SCORES

ENTITIES = pd.DataFrame({"id": ["a", "b", "t"], "name": ["Ada", "", "Town"]})


def test_facts_are_best_first_and_ties_do_not_depend_on_the_order_given(table):
    scores = table(SCORES, head=list("cbad"), tail="t", probability=[0.6, 0.6, 0.6, 0.9])
    decisions = table(DECISIONS, head=list("cbad"), tail="t")
    facts = rank_facts(decisions, scores, ENTITIES, ENTITIES[:1])
    assert facts["head"].tolist() == list("dabc")
    assert facts["head_name"].tolist() == ["d", "Ada", "b", "c"]
    assert facts.equals(rank_facts(decisions[::-1], scores[::-1], ENTITIES, ENTITIES[:1]))


def test_only_decided_facts_are_listed_and_a_reviewers_stays_without_a_score(table):
    scores = table(SCORES, head=["in the KB", "a", "a"], probability=[0.99, 0.3, 0.7], stated=True)
    decisions = table(DECISIONS, head=["reviewed", "a"], accepted=True)
    facts = rank_facts(decisions, scores, ENTITIES, ENTITIES[:1])
    assert facts[["head", "probability", "stated", "accepted"]].to_numpy().tolist() == [
        ["a", 0.7, True, True],
        ["reviewed", FLOOR, False, True],
    ]
    assert facts["head_new"].tolist() == [True, False]
    assert facts.drop(columns="kb_probability").notna().all(axis=None)


def test_evidence_is_only_for_the_facts_and_in_their_order(table):
    support = table(EVIDENCE, head=["a", "in the KB", "b", "b"], rank=[1, 1, 2, 1])
    evidence = evidence_for(table(FACTS, head=["b", "none", "a"]), support)
    assert evidence[["head", "rank"]].to_numpy().tolist() == [["b", 1], ["b", 2], ["a", 1]]


def test_the_summary_is_short_and_names_cannot_steer_the_terminal(many_facts):
    facts = many_facts(1200).assign(head_name="\x1b[2JA\nB" + "x" * 500)
    lines = summarise(facts, {"knows": "has met"}, None, None).splitlines()
    assert lines[0].startswith("Accepted 1,200 of 1,200")
    assert "| has met | Tail" in lines[1]
    assert len(lines) < 10
    assert all(line.isprintable() and len(line) < 100 for line in lines)
