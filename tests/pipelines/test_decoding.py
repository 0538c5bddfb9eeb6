from unittest.mock import patch

import pandas as pd

from factmill.decoding import solver
from factmill.decoding.options import DecodingOptions
from factmill.pipelines.decoding.nodes import decide, decide_held_out
from factmill.tables import ENTITIES, FACT, RELATION_NAMES, REVIEWS, RULES, TRIPLES

SCORES = pd.DataFrame(
    [
        ("known", "r", "x", "test", 0.9),
        ("new", "r", "x", "train", 0.8),
        ("faint", "r", "x", "test", 0.001),
    ],
    columns=[*FACT, "split", "probability"],
).assign(kb_probability=lambda it: it["probability"], stated=True)


def empty(*schemas):
    return [schema.empty_table().to_pandas() for schema in schemas]


def test_delivered_decisions_leave_out_the_kb_and_what_is_under_the_floor():
    tables = empty(RULES, REVIEWS, ENTITIES, RELATION_NAMES)
    decisions = decide(SCORES, SCORES[FACT][:1], *tables, DecodingOptions())
    assert decisions["head"].tolist() == ["new"]


def test_measured_decisions_cover_every_held_out_score():
    tables = empty(TRIPLES, RULES, ENTITIES, RELATION_NAMES)
    decisions = decide_held_out(SCORES, *tables, DecodingOptions())
    assert decisions.set_index("head")["accepted"].to_dict() == {"known": True, "faint": False}


def test_the_demo_needs_the_solver(demo_workdir):
    names = ("scores", "triples", "rules", "reviews", "entities", "relation_names", "decisions")
    *tables, delivered = (pd.read_parquet(*demo_workdir.glob(f"*/{it}.parquet")) for it in names)
    with patch.object(solver, "_run_highs", wraps=solver._run_highs) as highs:
        decisions = decide(*tables, DecodingOptions())
    assert highs.called
    assert decisions["reason"].tolist() == delivered["reason"].tolist()
    assert not decisions["reason"].str.contains("timed out").any()
