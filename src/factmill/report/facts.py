"""The two tables that a run delivers: the facts that the KB lacks, and their sentences."""

import pandas as pd

from factmill.kb.values import datatypes, plain
from factmill.tables import EVIDENCE, FACT, FACTS, FLOOR, PAIR
from factmill.tables.lookup import is_among
from factmill.tables.scores import best_chance


def rank_facts(
    decisions: pd.DataFrame, scores: pd.DataFrame, names: pd.DataFrame, new_entities: pd.DataFrame
) -> pd.DataFrame:
    """Each decided candidate with its names and scores, best first, and ties in order of ids.

    A fact that a review accepted keeps the model's probability, or gets the floor if it has none.
    """
    facts = decisions.merge(best_scores(scores), on=FACT, how="left")
    facts = with_names(facts, names).assign(
        probability=facts["probability"].where(best_chance(facts) >= FLOOR, FLOOR),
        text_probability=facts["text_probability"].fillna(0.0),
        stated=facts["stated"].eq(True),
        kb_reason=facts["kb_reason"].fillna(""),
        tail_datatype=datatypes(facts["tail"]),
        **{f"{role}_new": is_among(facts[role], new_entities["id"]) for role in PAIR},
    )
    facts = facts.sort_values(["probability", *FACT], ascending=[False, True, True, True])
    return facts[list(FACTS.names)].reset_index(drop=True)


def with_names(facts: pd.DataFrame, entities: pd.DataFrame) -> pd.DataFrame:
    """`facts` as users see them, with `head_name` and `tail_name`. An id stands in for no name."""
    names = entities.loc[entities["name"] != ""].set_index("id")["name"]
    tail_names = plain(labelled(facts["tail"], names))
    return facts.assign(
        tail=plain(facts["tail"]), head_name=labelled(facts["head"], names), tail_name=tail_names
    )


def describe_new_entities(found: pd.DataFrame, types: pd.DataFrame) -> pd.DataFrame:
    """NEW_ENTITIES, each with the likeliest of the KB's own types, or else with the tagger's."""
    likeliest = types[types["source"] == "inferred"].drop_duplicates("id").set_index("id")["type"]
    return found.assign(type=found["id"].map(likeliest).astype("str").fillna(found["type"]))


def best_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """One score for each fact, since supplied splits may share a pair."""
    return scores.sort_values("probability", ascending=False, kind="stable").drop_duplicates(FACT)


def evidence_for(facts: pd.DataFrame, support: pd.DataFrame) -> pd.DataFrame:
    """The sentences of `facts` and of no others, in their order, each fact's best first."""
    return numbered_evidence(facts, support.assign(tail=plain(support["tail"])))[
        list(EVIDENCE.names)
    ]


def numbered_evidence(facts: pd.DataFrame, evidence: pd.DataFrame) -> pd.DataFrame:
    """The sentences of `facts` in order, with the position of their fact in a `fact` column."""
    found = facts[FACT].assign(fact=range(len(facts))).merge(evidence, on=FACT)
    found = found.sort_values(["fact", "rank", "support"], ascending=[True, True, False])
    return found.drop_duplicates(["fact", "rank"], ignore_index=True)


def verdicts_on(facts: pd.DataFrame, reviews: pd.DataFrame) -> pd.Series:
    """A reviewer's verdict on each fact, or empty text where there is none."""
    reviews = reviews.assign(tail=plain(reviews["tail"]))
    judged = facts[FACT].merge(reviews.drop_duplicates(FACT), on=FACT, how="left")
    return judged["verdict"].fillna("").set_axis(facts.index)


def relation_labels(relation_names: pd.DataFrame) -> dict[str, str]:
    """What to call each relation that has a label of its own."""
    labelled = relation_names.loc[relation_names["label"] != ""]
    return dict(zip(labelled["relation"], labelled["label"], strict=True))


def labelled(ids: pd.Series, labels: dict[str, str] | pd.Series) -> pd.Series:
    """Each id's label, or the id itself where it has none.

    >>> labelled(pd.Series(["P19"]), {}).tolist()
    ['P19']
    """
    # Without any label the mapped column holds floats, which pandas does not fill with text.
    return ids.map(labels).astype("str").fillna(ids)
