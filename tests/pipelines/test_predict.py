"""A trained work folder on new text: through the command and from Python."""

import json
import shutil

import pandas as pd
import pytest

from factmill.api import Model
from factmill.tables import FACT


@pytest.fixture(scope="module")
def stated(demo_workdir):
    """Facts that the demo found for certain, each with a sentence that names both in full."""
    facts, evidence = (
        pd.read_parquet(demo_workdir / "08_reporting" / f"{name}.parquet")
        for name in ("facts", "evidence")
    )
    found = facts[facts["accepted"] & facts["stated"]].merge(evidence[evidence["rank"] == 1])
    named = found.apply(lambda f: f.head_name in f.sentence and f.tail_name in f.sentence, axis=1)
    return found[named].head(10)


@pytest.fixture(scope="module")
def model(demo_workdir):
    return Model.load(demo_workdir)


def predicted(mill, model, texts, folder, **params):
    """The facts that the command finds in `texts`."""
    corpus = folder / "new.jsonl"
    corpus.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    given = {"model": model, "corpus": corpus, "workdir": folder / "new", "tracking": False}
    code, said = mill("--pipeline", "predict", **given, **params)
    assert code == 0, said
    return pd.read_parquet(folder / "new" / "08_reporting" / "facts.parquet")


def test_a_moved_model_finds_facts_in_new_documents(mill, demo_workdir, stated, tmp_path):
    moved = shutil.copytree(demo_workdir, tmp_path / "moved")
    # Settings that differ from the model's must not reach it.
    facts = predicted(mill, moved, stated["sentence"], tmp_path, training__filters=7)
    assert len(facts[facts["accepted"]].merge(stated[FACT])) >= 8
    assert facts.merge(pd.read_parquet(moved / "02_intermediate" / "triples.parquet")).empty
    from_python = Model.load(moved).predict(stated["sentence"].tolist())
    pd.testing.assert_frame_equal(from_python[facts.columns], facts, atol=1e-5)


@pytest.mark.parametrize("texts", [[], [""], ["Nothing that the KB knows is named here."]])
def test_text_without_a_pair_gives_no_facts(small_workdir, texts):
    assert Model.load(small_workdir).predict(texts).empty


def test_a_corpus_without_a_pair_gives_an_empty_report(mill, small_workdir, tmp_path):
    (tmp_path / "note.txt").write_text("Nothing that the KB knows is named here.")
    code, said = mill(model=small_workdir, corpus=tmp_path / "note.txt", workdir=tmp_path / "new")
    assert code == 0, said
    assert pd.read_parquet(tmp_path / "new" / "08_reporting" / "facts.parquet").empty


def test_a_damaged_or_missing_model_is_refused(mill, workdir, small_job, tmp_path):
    given = {"model": workdir, "corpus": small_job["corpus"], "workdir": tmp_path / "new"}
    weights = workdir / "06_models" / "model" / "readers" / "arrays.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    code, said = mill(**given)
    assert (code, "readers is damaged" in said) == (1, True), said
    shutil.rmtree(workdir / "06_models")
    code, said = mill(**given)
    assert (code, "06_models/model" in said) == (1, True), said


def test_a_text_gives_the_same_facts_alone_and_beside_others(
    mill, demo_workdir, model, stated, tmp_path
):
    apart = stated.drop_duplicates("head").drop_duplicates("tail")["sentence"].tolist()
    texts = [text.rstrip(".") if at % 2 else text for at, text in enumerate(apart)]
    together = model.predict(texts)
    assert together["document"].nunique() > 4
    for at, own in together.groupby("document"):
        alone = model.predict([texts[at]]).assign(document=at)
        pd.testing.assert_frame_equal(alone, own.reset_index(drop=True), atol=1e-5)
    alone, facts = model.predict(texts[1:2]), predicted(mill, demo_workdir, texts[1:2], tmp_path)
    pd.testing.assert_frame_equal(alone[facts.columns], facts, atol=1e-5)


def test_rejecting_a_kb_fact_lets_its_correction_through(mill, demo_workdir, model, tmp_path):
    workdir = shutil.copytree(demo_workdir, tmp_path / "work")
    triples, entities = (
        pd.read_parquet(*workdir.glob(f"02_*/{name}.parquet")) for name in ("triples", "entities")
    )
    names = entities.drop_duplicates("name", keep=False).set_index("id")["name"]
    wrong = triples[(triples["relation"] == "born_in") & triples["head"].isin(names.index)][:20]
    town = next(it for it in names.index if it.startswith("city") and it not in set(wrong["tail"]))
    texts = [f"{names[head]} was born in {names[town]} in 1961." for head in wrong["head"]]
    reviews = wrong.assign(verdict="reject", sampled=False)
    reviews.to_csv(tmp_path / "reviews.csv", index=False)

    def corrections(facts):
        return facts.merge(wrong.assign(tail=town))["accepted"].tolist()

    assert corrections(model.predict(texts, threshold=0.01)).count(True) == 0
    given = {"reviews": tmp_path / "reviews.csv", "decoding.threshold": 0.01}
    by_command = corrections(predicted(mill, workdir, texts, tmp_path, **given))
    assert any(by_command)
    reviews.to_parquet(workdir / "06_models" / "model" / "reviews.parquet")
    assert corrections(Model.load(workdir).predict(texts, threshold=0.01)) == by_command


def test_the_model_keeps_the_decoding_settings_of_its_run(mill, demo_workdir, stated, tmp_path):
    workdir = shutil.copytree(demo_workdir, tmp_path / "work")
    given = {"decoding.threshold": 0.9999, "tracking": False}
    assert mill("--pipeline", "decoding", workdir=workdir, **given).code == 0
    shutil.rmtree(workdir / ".factmill")
    model = Model.load(workdir)
    for facts in (
        model.predict(stated["sentence"]),
        predicted(mill, workdir, stated["sentence"], tmp_path),
    ):
        assert set(facts.query("probability < 0.9999")["reason"]) == {
            "Under the threshold of 0.9999"
        }
    assert (
        model.predict(stated["sentence"], threshold=0.5)
        .query("probability < 0.9999")["accepted"]
        .any()
    )


def test_a_missing_text_is_skipped_aloud_and_the_rest_keep_their_places(model, stated, caplog):
    text = stated["sentence"].iloc[0]
    facts = model.predict([None, float("nan"), text])
    pd.testing.assert_frame_equal(facts, model.predict([text]).assign(document=2))
    assert "Skipped 2 of 3 texts" in caplog.text
    assert model.predict([None]).empty
