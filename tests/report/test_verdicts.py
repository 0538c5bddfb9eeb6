"""No key, reload or second tab loses a verdict, or changes one that the reader did not mean to."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from factmill import tables
from factmill.datasets.inputs.reviews import ReviewsDataset
from factmill.report.options import ReportingOptions
from factmill.report.render import Findings, render_page
from tests.report.loading import load

NO_STORAGE = """for (const name of ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, { get() { throw new Error("denied"); } });"""

DETACHED_IF_EARLY = """for (const name of ["localStorage", "sessionStorage"]) {
    const real = Object.getOwnPropertyDescriptor(window, name).get;
    let area;
    const detached = { setItem() {}, getItem: () => null, removeItem() {} };
    const get = () => (area ??= document.currentScript ? detached : real.call(window));
    Object.defineProperty(window, name, { get });
}"""


class Tab:
    """A browser tab on the report, in which a fact goes by its head."""

    def __init__(self, page, folder):
        self.page, self.file = page, folder / "reviews.csv"

    def card(self, head):
        return self.page.locator(".fact", has=self.page.get_by_text(head, exact=True))

    def button(self, head, name):
        return self.card(head).get_by_role("button", name=name)

    def heads(self):
        return self.page.locator("#list h3 .head").all_text_contents()

    def current(self):
        return self.page.locator(".fact[aria-current] h3 .head").all_text_contents()

    def verdicts(self):
        marks = self.page.locator(".fact").evaluate_all("all => all.map(it => it.dataset.verdict)")
        return {head: mark for head, mark in zip(self.heads(), marks, strict=True) if mark}

    def wait_for(self, head, verdict):
        expect(self.card(head)).to_have_attribute("data-verdict", verdict, timeout=20_000)

    def reload(self):
        load(self.page)

    def press(self, keys):
        for key in keys:
            self.page.keyboard.press(key)

    def scroll_to(self, head):
        self.card(head).evaluate("it => scrollBy(0, it.getBoundingClientRect().top - 70)")

    def go_to(self, name):
        # Playwright's own click scrolls the window first, which a reader's does not.
        self.page.get_by_role("link", name=name).dispatch_event("click")
        self.page.locator(f"#{name.lower()}").wait_for()

    def show_reviewed(self):
        self.page.select_option("[name=review]", "done")

    def save(self):
        with self.page.expect_download() as download:
            self.page.click("#save")
        download.value.save_as(self.file)
        return ReviewsDataset(filepath=str(self.file)).load().drop(columns="place")

    def saved(self):
        return dict(self.save()[["head", "verdict"]].to_numpy())


@pytest.fixture
def run(table, many_facts, tmp_path):
    """Writes the report of a run on facts e0 to e79, given reviews as a table or by head."""

    def write(reviews=None, without=(), **options):
        if not isinstance(reviews, pd.DataFrame):
            by_head = reviews or {}
            fact = {"head": list(by_head), "relation": "knows", "tail": "t"}
            reviews = table(tables.REVIEWS, **fact, verdict=list(by_head.values()))
        facts = many_facts(80)
        facts["accepted"] = ~facts["head"].isin(reviews["head"][reviews["verdict"] == "reject"])
        findings = Findings(
            facts=facts[~facts["head"].isin(without)].reset_index(drop=True),
            evidence=table(tables.EVIDENCE),
            reviews=reviews,
            labels={"knows": "has met"},
            rules=table(tables.RULES),
            affinity=table(tables.AFFINITY),
            counts={},
            estimate=None,
            metrics=None,
        )
        html = render_page(findings, ReportingOptions(**{"sample_size": 4} | options), 0)
        (tmp_path / "report.html").write_text(html, encoding="utf-8")

    write()
    return write


@pytest.fixture
def open_tab(page, run, tmp_path):
    errors = []

    def open_():
        made = page.context.new_page()
        made.on("pageerror", lambda error: errors.append(error.message))
        load(made, tmp_path / "report.html")
        return Tab(made, tmp_path)

    yield open_
    assert not errors


@pytest.fixture
def tab(open_tab):
    return open_tab()


def test_keys_judge_no_card_that_has_scrolled_away(tab):
    tab.press("ak")
    tab.scroll_to("e12")
    tab.press("r")
    assert tab.verdicts() == {"e0": "accept"}
    assert tab.current() == ["e12"]
    tab.press("r")
    tab.page.evaluate("scrollTo(0, 0)")
    tab.press("u")
    assert tab.verdicts() == {"e0": "accept", "e12": "reject"}
    expect(tab.card("e12")).to_be_in_viewport()


@pytest.mark.parametrize("width", [400, 1200])
def test_keys_judge_no_fact_that_is_under_the_bar(tab, width):
    tab.page.set_viewport_size({"width": width, "height": 700})
    tab.card("e0").evaluate("it => scrollBy(0, it.getBoundingClientRect().top - 10)")
    tab.press("a")
    assert tab.verdicts() == {}
    tab.press("a")
    assert tab.verdicts() == {"e0": "accept"}


def test_space_does_not_press_a_button_that_has_scrolled_away(tab):
    tab.press("a")
    tab.button("e0", "Reject").focus()
    tab.scroll_to("e15")
    tab.press(["Space"])
    assert tab.verdicts() == {"e0": "accept"}


@pytest.mark.parametrize("reload", ["", "here", "away"])
def test_the_place_survives_a_reload_and_a_look_at_another_tab(tab, reload):
    tab.press("aa" + "j" * 38)
    top = tab.card("e40").bounding_box()["y"]
    if reload != "here":
        tab.go_to("Rules")
        tab.press("r")
    if reload:
        tab.reload()
    tab.go_to("Facts")
    assert tab.current() == ["e40"]
    assert tab.card("e40").bounding_box()["y"] == pytest.approx(top, abs=2)
    tab.press("r")
    assert tab.saved() == {"e0": "accept", "e1": "accept", "e40": "reject"}


def test_after_scrolling_and_a_reload_a_key_first_shows_its_card(tab):
    tab.scroll_to("e14")
    tab.reload()
    tab.press("a")
    assert (tab.current(), tab.verdicts()) == (["e14"], {})


def test_a_rerun_starts_at_the_best_fact(tab, run):
    tab.press("a" + "j" * 30)
    run(tab.save())
    tab.reload()
    assert tab.current() == ["e1"]


def test_the_sample_and_the_filters_survive_a_reload(tab):
    tab.page.fill("[name=query]", "e7")
    tab.page.fill("[name=least]", "54")
    filtered = tab.heads()
    tab.page.click("#deal")
    hand = tab.heads()
    tab.press("ar")
    tab.reload()
    assert (tab.heads(), tab.current()) == (hand, hand[2:3])
    tab.press("a")
    reviews = tab.save()
    assert sorted(reviews["head"][reviews["sampled"]]) == sorted(hand[:3])
    tab.page.click("#leave")
    tab.reload()
    assert tab.heads() == [head for head in filtered if head not in hand[:3]]


def test_keys_after_the_end_of_a_sample_change_nothing(tab):
    tab.page.click("#deal")
    tab.press("aaaa" + "rrjr")
    assert list(tab.verdicts().values()) == ["accept"] * 4
    expect(tab.page.locator("#finished")).to_be_in_viewport()
    tab.reload()
    tab.press("rr")
    assert list(tab.verdicts().values()) == ["accept"] * 4


def test_keys_pass_over_facts_that_have_a_verdict(tab):
    tab.button("e1", "Accept").click()
    tab.press("krr")
    assert tab.verdicts() == {"e0": "reject", "e1": "accept", "e2": "reject"}


def test_double_clicks_and_held_keys_count_once(tab):
    tab.button("e0", "Accept").dblclick()
    assert tab.verdicts() == {"e0": "accept"}
    tab.button("e0", "Accept").click()
    tab.button("e1", "Reject").focus()
    for key in ("Enter", "Enter", "u", "u", "r", "r", "r"):
        tab.page.keyboard.down(key)
    assert tab.verdicts() == {"e0": "accept", "e1": "reject"}


def test_a_double_click_does_not_reach_the_button_that_its_first_click_brings(tab):
    tab.page.click("#deal")
    box = tab.button(tab.heads()[0], "Accept").bounding_box()
    tab.page.mouse.move(box["x"] + 5, box["y"] + 5)
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    assert tab.verdicts() == {}


def test_undo_takes_back_the_last_verdict_and_not_its_neighbours(tab, run):
    run({"e0": "accept", "e1": "accept", "e2": "accept"})
    tab.reload()
    tab.show_reviewed()
    tab.press("rru")
    assert tab.verdicts() == {"e0": "reject", "e1": "accept", "e2": "accept"}
    tab.press("r")
    tab.button("e2", "Undo").click()
    assert tab.verdicts() == {"e0": "reject", "e1": "reject"}


def test_saved_and_unsaved_work_look_different(tab, open_tab):
    other = open_tab()
    tab.press("ar")
    before = tab.page.inner_text("#fresh")
    tab.save()
    assert tab.page.inner_text("#fresh") != before
    assert before == "2 verdicts not saved"
    expect(other.page.locator("#fresh")).to_have_text("Saved for the next run")
    tab.press("a")
    assert tab.page.locator(".standing").all_inner_texts()[:4] == ["Saved"] * 2 + ["Not saved", ""]
    tab.press("uu")
    tab.reload()
    assert tab.page.inner_text("#fresh") == "1 verdict not saved"
    assert tab.saved() == {"e0": "accept"}


def test_an_old_and_a_new_page_agree_and_both_save_every_round(tab, open_tab, run, table):
    tab.press("aa")
    colleague = table(tables.REVIEWS, head=["e9"], relation="knows", tail="t", verdict="reject")
    run(pd.concat([tab.save(), colleague]), without=["e3"])
    new = open_tab()
    new.press("r")
    new.show_reviewed()
    new.button("e0", "Reject").click()
    tab.wait_for("e0", "reject")
    tab.button("e3", "Accept").click()
    expect(new.page.locator("#fresh")).to_contain_text("3")
    accepted, rejected = ["e1", "e3"], ["e0", "e2", "e9"]
    everything = dict.fromkeys(accepted, "accept") | dict.fromkeys(rejected, "reject")
    assert tab.saved() == new.saved() == everything


def test_a_key_does_not_replace_what_another_tab_has_just_judged(tab, open_tab):
    open_tab().press("a")
    tab.wait_for("e0", "accept")
    tab.press("rr")
    assert tab.verdicts() == {"e0": "accept", "e1": "reject"}


@pytest.mark.parametrize("saved_again", [False, True])
def test_changes_made_while_the_run_works_outlast_it(tab, run, saved_again):
    tab.press("aaa")
    first = tab.save()
    tab.button("e0", "Reject").click()
    tab.card("e1").click()
    tab.press("u")
    if saved_again:
        tab.save()
    run(first)
    tab.reload()
    assert tab.saved() == {"e0": "reject", "e2": "accept"}


def test_a_file_that_was_edited_wins_over_saved_work_but_not_over_unsaved(tab, run):
    tab.press("aa")
    tab.save()
    tab.press("a")
    run({"e0": "reject", "e1": "accept", "e2": "reject"})
    tab.reload()
    assert tab.saved() == {"e0": "reject", "e1": "accept", "e2": "accept"}


def test_verdicts_that_a_run_was_not_given_stay_until_they_are_forgotten(tab, run):
    rounds = {"e0": "accept", "e1": "reject"}
    run(rounds)
    tab.reload()
    tab.press("a")
    run({"e0": "accept"}, without=["e2"])
    tab.reload()
    assert tab.saved() == rounds | {"e2": "accept"}
    assert tab.page.inner_text("#stray-count") == "2 verdicts"
    tab.page.once("dialog", lambda dialog: dialog.dismiss())
    tab.page.click("#forget")
    assert len(tab.saved()) == 3
    tab.page.once("dialog", lambda dialog: dialog.accept())
    tab.page.click("#forget")
    tab.reload()
    assert tab.saved() == {"e0": "accept"}


def test_a_run_that_gets_the_right_file_after_the_wrong_one_leaves_nothing_to_save(tab, run):
    for reviews, status in [({"e0": "reject"}, ""), ({}, "1 verdict not saved")] * 2:
        run(reviews)
        tab.reload()
        assert tab.page.inner_text("#fresh") == status
        assert tab.page.is_visible("#strays") == bool(status)


def test_every_earlier_verdict_can_be_seen_changed_and_undone(tab, run):
    rounds = {"e0": "accept", "e1": "reject", "e79": "reject", "gone": "reject"}
    run(rounds, max_facts=5)
    tab.reload()
    tab.show_reviewed()
    assert tab.verdicts() == rounds
    tab.press("u")
    tab.button("e1", "Accept").click()
    tab.button("gone", "Undo").click()
    tab.reload()
    assert tab.heads() == list(rounds)
    assert "was rejected" in tab.card("e1").inner_text()
    assert "50%" in tab.card("e79").inner_text()
    assert tab.saved() == {"e1": "accept", "e79": "reject"}

    run(tab.save())
    tab.reload()
    assert tab.heads() == ["e1", "e79"]
    assert not tab.page.is_visible("#strays")
    tab.page.select_option("[name=review]", "waiting")
    assert tab.page.input_value("[name=status]") == "accepted"


def test_what_the_first_releases_page_stored_is_read_whole(tab, open_tab, run):
    def name(head):
        return json.dumps([head, "knows", "t"], separators=(",", ":"))

    stored = {
        name("e0"): {"verdict": "reject", "sampled": False, "replaces": "accept"},
        name("e1"): {"verdict": "accept", "sampled": True},
        name("e2"): {"verdict": "accept", "sampled": False},
        name("gone"): {"verdict": "reject", "sampled": True},
        "hand": [name("e1"), name("e50")],
    }
    tab.page.evaluate(
        """stored => { localStorage.clear(); for (const [name, value] of Object.entries(stored))
            localStorage[`factmill:${location.pathname}:${name}`] = JSON.stringify(value); }""",
        stored,
    )
    tab.page.close()
    run({"e0": "accept", "e2": "reject"})
    new = open_tab()
    new.page.click("#deal")
    assert (new.heads(), new.current()) == (["e1", "e50"], ["e50"])
    assert sorted(new.save()[["head", "verdict", "sampled"]].to_numpy().tolist()) == [
        ["e0", "reject", False],
        ["e1", "accept", True],
        ["e2", "reject", False],
        ["gone", "reject", True],
    ]


def test_without_storage_the_page_works_and_asks_before_a_reload(page, open_tab):
    page.context.add_init_script(NO_STORAGE)
    tab = open_tab()
    assert tab.page.is_visible("#not-kept")
    tab.page.click("#deal")
    tab.press("ar")
    with tab.page.expect_event("dialog", timeout=20_000) as asked:
        tab.page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    assert tab.save()["sampled"].tolist() == [True, True]


def test_verdicts_last_where_a_page_that_asks_at_once_gets_a_detached_storage(page, open_tab):
    page.context.add_init_script(DETACHED_IF_EARLY)
    tab = open_tab()
    tab.press("ar")
    tab.reload()
    assert tab.saved() == {"e0": "accept", "e1": "reject"}


def test_reviews_too_long_for_the_browser_lose_no_round(tab, open_tab, run):
    tab.press("a")
    run(tab.saved() | {"x" * 100_000 + str(number): "reject" for number in range(60)})
    new = open_tab()
    new.press("r")
    tab.wait_for("e1", "reject")
    assert tab.saved() == {"e0": "accept", "e1": "reject"}
    assert not new.page.is_visible("#not-kept")
