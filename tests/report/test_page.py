"""The page, driven in headless Chromium."""

from dataclasses import replace
from xml.etree import ElementTree as ET

import pandas as pd
import pytest

from factmill import tables
from factmill.datasets.inputs.reviews import ReviewsDataset
from factmill.report.options import ReportingOptions
from factmill.report.render import Findings, render_page
from tests.report.loading import load

SCRIPT = "</script><script>alert(1)</script><!--"
FORMULA = "=cmd|\"x\",'y'"
IMAGE = "<img src=x onerror=alert(2)>{other}"


@pytest.fixture
def findings(table):
    names = [SCRIPT, FORMULA, "Zoë", "Ben"]
    facts = table(
        tables.FACTS,
        head=names,
        head_name=names,
        relation=[IMAGE, "born_in", "born_in", "born_in"],
        tail="'+t",
        tail_name="𠮷田",
        probability=[0.95, 0.8, 0.6, 0.55],
        stated=[True, True, False, False],
        kb_reason=[IMAGE, "", "Her sister was born there.", ""],
        accepted=[True, True, True, False],
        reason=["", "", "", "Conflicts with “Ben – born in – Oslo”: one tail for a head"],
    )
    spans = {"head_start": 10, "head_end": 13, "tail_start": 2, "tail_end": 4}
    evidence = table(
        tables.EVIDENCE, **facts[tables.FACT][2:3], **spans, sentence="😀 𠮷田 <b>, Zoë sang"
    )
    return Findings(
        facts=facts,
        evidence=evidence,
        reviews=table(tables.REVIEWS),
        labels={"born_in": "born in"},
        rules=table(tables.RULES, kind=["shared_head"], relation=IMAGE, other=SCRIPT),
        affinity=table(tables.AFFINITY, relation=[IMAGE], other=SCRIPT, weight=0.5, reason=IMAGE),
        counts={"Inputs": table(tables.COUNTS, what=["skipped"], examples=SCRIPT)},
        estimate=None,
        metrics=None,
    )


@pytest.fixture
def show(page, tmp_path):
    def open_report(findings, **options):
        path = tmp_path / "report.html"
        path.write_text(render_page(findings, ReportingOptions(**options), 0), encoding="utf-8")
        load(page, path)

    return open_report


def heads(page):
    return page.locator("#list h3 .head").all_text_contents()


def verdicts(page):
    return page.locator("#list .fact").evaluate_all("all => all.map(it => it.dataset.verdict)")


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def save(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    return ReviewsDataset(filepath=str(path)).load().drop(columns="place")


def test_filters_and_search(page, show, findings):
    show(findings)
    assert heads(page) == [SCRIPT, FORMULA, "Zoë"]
    page.select_option("[name=relation]", "born_in")
    assert heads(page) == [FORMULA, "Zoë"]
    page.select_option("[name=source]", "suggested")
    assert heads(page) == ["Zoë"]
    page.select_option("[name=status]", "refused")
    assert heads(page) == ["Ben"]
    assert "“Ben – born in – Oslo”: one tail for a head" in page.inner_text("#list")
    page.select_option("[name=status]", "")
    page.fill("[name=least]", "60")
    assert heads(page) == ["Zoë"]
    page.select_option("[name=source]", "")
    for query in ("BORN zoe", "sang"):
        page.fill("[name=query]", query)
        assert heads(page) == ["Zoë"]


def test_users_text_stays_text_and_highlights_count_code_points(page, show, findings):
    show(findings)
    assert page.locator("#list mark").all_text_contents() == ["𠮷田", "Zoë"]
    assert page.locator("img, blockquote b").count() == 0
    assert page.locator("script").count() == 2
    assert f"both {IMAGE} and {SCRIPT}" in page.text_content("#rules")
    assert IMAGE in page.text_content("#relations svg")
    assert SCRIPT in page.text_content("#coverage")


def test_verdicts_survive_a_reload_and_the_csv(page, show, findings, table, tmp_path):
    old = table(tables.REVIEWS, head=["gone"], relation="r", tail="t", verdict="reject")
    show(replace(findings, reviews=old.assign(sampled=True)))
    press(page, "aaur")
    page.locator(".fact").nth(2).get_by_text("Accept", exact=True).click()
    press(page, "/rar")  # typing in the search box judges nothing
    page.fill("[name=query]", "")
    load(page)
    assert heads(page) == []
    page.select_option("[name=review]", "done")
    assert verdicts(page) == ["accept", "reject", "accept", "reject"]

    saved = save(page, tmp_path / "reviews.csv")
    assert saved.to_numpy().tolist() == [
        ["gone", "r", "t", "reject", True],
        [SCRIPT, IMAGE, "'+t", "accept", False],
        [FORMULA, "born_in", "'+t", "reject", False],
        ["Zoë", "born_in", "'+t", "accept", False],
    ]
    assert not pd.read_csv(tmp_path / "reviews.csv", dtype=str).stack().str.match("[=+]").any()

    # A verdict that is changed in the file wins over the browser's copy.
    show(replace(findings, reviews=saved.assign(verdict="reject")))
    page.select_option("[name=review]", "done")
    assert verdicts(page) == ["reject"] * 4


def test_a_long_list_is_cut_but_the_sample_is_not(page, show, findings, many_facts):
    show(replace(findings, facts=many_facts(3000)), max_facts=100, sample_size=20)
    listed = int(page.inner_text("#shown").split()[0].replace(",", ""))
    assert listed <= 1100
    assert f"leaves out {3000 - listed:,}" in page.inner_text("#left-out")
    assert len(heads(page)) < 50
    page.click("#deal")
    hand = heads(page)
    assert len(hand) == 20
    assert 1000 < pd.Series([int(name[1:]) for name in hand]).mean() < 2000
    press(page, "ar")
    page.click("#leave")
    load(page)
    page.click("#deal")
    assert heads(page) == hand
    assert page.inner_text("#shown") == "2 of 20 facts judged"


def test_a_run_that_found_nothing(page, show, findings):
    emptied = {
        name: getattr(findings, name)[:0] for name in ("facts", "evidence", "rules", "affinity")
    }
    show(replace(findings, **emptied))
    press(page, "jaru")
    assert "found no facts" in page.inner_text("#nothing")
    assert page.is_disabled("#deal")


def test_review_a_sample_and_run_again(page, mill, workdir, tmp_path):
    outputs = workdir / "08_reporting"
    lenient = {"decoding.threshold": 0.02, "decoding.suggestions": True}
    assert mill(workdir=workdir, reporting__sample_size=6, **lenient).code == 0
    load(page, outputs / "report.html")
    assert page.locator("#estimate").count() == 0
    page.click("#deal")
    press(page, "aaraar")
    reviews = save(page, tmp_path / "reviews.csv")
    assert reviews["sampled"].tolist() == [True] * 6

    code, said = mill(workdir=workdir, reviews=tmp_path / "reviews.csv")
    assert code == 0, said
    facts = pd.read_parquet(outputs / "facts.parquet")
    judged = facts.merge(reviews, on=tables.FACT)
    assert judged["accepted"].tolist() == (judged["verdict"] == "accept").tolist()
    assert judged["accepted"].sum() == 4

    page.evaluate("localStorage.clear()")
    load(page)
    assert page.inner_text("#shown") == f"{facts['accepted'].sum() - 4:,} facts"
    assert save(page, tmp_path / "again.csv").equals(reviews)
    page.select_option("[name=review]", "done")
    assert sorted(verdicts(page)) == sorted(reviews["verdict"])
    names = [pd.read_csv(tmp_path / it)["head_name"] for it in ("reviews.csv", "again.csv")]
    assert names[0].equals(names[1])
    page.get_by_role("link", name="Quality").click()
    page.locator("#estimate").wait_for()
    assert "not the accepted facts" in page.inner_text("#quality")
    assert page.locator("#quality svg").count() == 2
    for name in ("precision_recall", "calibration"):
        assert ET.parse(outputs / "plots" / f"{name}.svg").find(".//{*}polyline").items()


def test_new_entities_are_marked_and_suggestions_are_listed_apart(page, show, findings):
    guesses = {"kb_probability": [None, 0.9, 0.2, 0.7], "head_new": [True, False, False, False]}
    show(replace(findings, facts=findings.facts.assign(**guesses)))
    page.select_option("[name=status]", "")
    assert page.locator("#list .new").count() == 1
    page.select_option("[name=source]", "new")
    assert heads(page) == [SCRIPT]
    page.select_option("[name=source]", "suggested")
    assert heads(page) == ["Ben", "Zoë"]
