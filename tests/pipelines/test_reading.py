"""The default preset with its real models, on a small invented world."""

import json
import os
import random
from itertools import product

import pandas as pd
import pytest
from filelock import FileLock

from factmill.api import Model
from factmill.runs.parameters import Request
from factmill.tables import FACT

GIVEN = ["Anna", "David", "Elena", "Marco", "Sara", "Tomas", "Nina", "Peter"]
SURNAMES = ["Keller", "Novak", "Larsen", "Moretti", "Weber", "Dubois", "Horvat", "Jansen", "Silva"]
TOWNS = ["Graz", "Lyon", "Porto", "Turin", "Bergen", "Ghent", "Malmö", "Basel"]
KNOWN = 56
LEFT_OUT = range(0, 2 * KNOWN, 14)
"""The homes that the KB lacks, though it has those people's dates of birth."""


def write_world(folder):
    """A page for each person. Returns the facts of those whom the KB lacks, by name."""
    dice, facts, pages = random.Random(0), [], []
    for given, surname in dice.sample(list(product(GIVEN, SURNAMES)), KNOWN + 12):
        name, (home, other), day = f"{given} {surname}", dice.sample(TOWNS, 2), dice.randint(10, 28)
        year = dice.randint(1900, 1990)
        others = [f"The family home is in {home}.", f"A trip to {other} came in {year + 20}."]
        text = " ".join([f"{name} was born on {day} May {year}.", *dice.sample(others, 2)])
        pages.append(json.dumps({"id": len(pages), "text": text}))
        facts += [(name, "lives_in", home), (name, "born_on", f"{year}-05-{day}")]
    (folder / "pages.jsonl").write_text("\n".join(pages))
    facts = pd.DataFrame(facts, columns=FACT)
    facts[: 2 * KNOWN].drop(LEFT_OUT).replace(r"-05-\d\d", "-05", regex=True).to_csv(
        folder / "kb.csv", index=False
    )
    return facts[2 * KNOWN :].set_axis(["head_name", "relation", "tail_name"], axis=1)


@pytest.fixture(scope="module")
def job(tmp_path_factory, mill):
    """The finished work folder, and the facts that it should find."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "reading"
    with FileLock(f"{folder}.lock"):
        folder.mkdir(exist_ok=True)
        missing = write_world(folder)
        given = {"corpus": folder / "pages.jsonl", "triples": folder / "kb.csv", "tracking": False}
        code, said = mill(
            **given, training__epochs=4, training__prior_epochs=1, workdir=folder / "work"
        )
    assert code == 0, said
    return folder / "work", missing


def result(workdir, name):
    return pd.read_parquet(workdir / "08_reporting" / f"{name}.parquet")


def test_facts_of_new_entities_are_found_across_sentences_and_with_dates(job):
    workdir, missing = job
    new = result(workdir, "facts").query("accepted and head_new")
    assert len(new.merge(missing)) >= 0.9 * max(len(missing), len(new))
    assert new["stated"].all()
    assert new["kb_probability"].isna().all()
    assert new.groupby("relation")["tail_datatype"].first().to_dict() == {
        "born_on": "date",
        "lives_in": "",
    }
    people = result(workdir, "new_entities").set_index("id").loc[new["head"]]
    assert people["name"].tolist() == new["head_name"].tolist()
    assert set(people["type"]) == {"person"}


def test_evidence_is_the_shortest_run_of_sentences_with_both_ends(job):
    workdir, _ = job
    found = result(workdir, "facts").query("accepted").merge(result(workdir, "evidence"))
    assert found["sentence"].str.count(r"\.").max() > 1
    for row in found.itertuples():
        assert row.sentence[row.head_start : row.head_end] == row.head_name
        assert "." not in row.sentence[: min(row.head_start, row.tail_start)]
        assert row.sentence[max(row.head_end, row.tail_end) :].count(".") == 1


def test_the_run_estimates_its_figures_from_held_out_documents(job):
    figures = json.loads((job[0] / "08_reporting" / "metrics.json").read_text())["documents"]
    assert 0 < figures["facts"] < KNOWN
    assert figures["f1"] > 0.8


def test_the_model_reads_a_new_text_alike_alone_and_among_others(job):
    model = Model.load(job[0])
    text = "Nina Silva was born on 21 May 1950. A trip to Lyon came in 1970."
    text += " The family home is in Graz."
    alone = model.predict([text]).query("accepted")
    assert set(alone["tail"]) == {"1950-05-21", "Graz"}
    together = model.predict([text, "", "Sara Weber left Ghent."]).merge(alone[FACT])
    assert together["probability"].tolist() == pytest.approx(
        alone["probability"].tolist(), abs=1e-3
    )
    assert model.predict(["", "nothing here"]).empty


def test_text_in_another_language_gets_a_multilingual_encoder_and_no_tagger(mill, tmp_path):
    (tmp_path / "news.txt").write_text("东方航空收购了上海航空。")
    (tmp_path / "kb.csv").write_text("head,relation,tail\n东方航空,收购,上海航空")
    given = {
        "corpus": tmp_path / "news.txt",
        "triples": tmp_path / "kb.csv",
        "workdir": tmp_path / "work",
    }
    code, said = mill("--pipelines", "ingestion,mentions", **given)
    assert (code, "not in English" in said) == (0, True), said
    options = Request.of({"workdir": given["workdir"]}).options
    assert "multilingual" in options.training.transformer
    assert (options.training.encoder, options.mentions.new_entities) == ("passage", False)
    assert (
        pd.read_parquet(tmp_path / "work/03_primary/mentions.parquet")["kind"].tolist()
        == ["name"] * 2
    )


def test_without_a_network_the_message_names_the_preset_that_needs_none(
    factmill_run, small_job, tmp_path, monkeypatch
):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    inputs = ",".join(f"{it}={small_job[it]}" for it in ("corpus", "triples", "entities"))
    done = factmill_run("--params", f"{inputs},workdir={tmp_path / 'work'}")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 2), done.stderr
    assert "`preset=fast`" in done.stderr


def test_a_fact_that_a_covered_document_states_is_not_learnt_as_false(job):
    homes = result(job[0], "facts").query("accepted and not head_new and relation == 'lives_in'")
    assert len(homes) >= len(LEFT_OUT) - 1
