"""Reruns of the real stages."""

import random
import re
import shutil

import pandas as pd
import pytest

from factmill.candidates.splits import is_held_out
from factmill.pipeline_registry import STAGES


def worked(said):
    return re.findall(r"^(\w+) +[\d.]+ s$", said, re.MULTILINE)


def test_an_unchanged_folder_is_up_to_date_even_when_moved(mill, workdir):
    code, said = mill(workdir=workdir)
    assert (code, worked(said), said.count("up to date")) == (0, [], len(STAGES))


def test_a_decoding_setting_reruns_only_decoding_and_what_follows(mill, workdir):
    said = mill("--pipeline", "decoding", workdir=workdir, decoding__threshold=0.05).said
    assert worked(said) == ["decoding"]
    assert "Now out of date: evaluation, reporting." in said
    said = mill("--pipelines", "reporting", "--pipelines", "evaluation", workdir=workdir).said
    assert worked(said) == ["evaluation", "reporting"]
    assert "out of date" not in said
    assert worked(mill(workdir=workdir, decoding__threshold="null").said) == list(STAGES[-3:])


def test_each_stage_runs_alone_and_repeats_itself(mill, workdir, small_workdir, results):
    for stage in STAGES:
        code, said = mill("--pipeline", stage, workdir=workdir, force=True)
        included = ["mentions"] * (stage == "alignment")
        assert (code, worked(said)) == (0, [*included, stage]), said
    assert results(workdir) == results(small_workdir)


@pytest.mark.parametrize(
    ("setting", "retrained"),
    [
        ({"prior_epochs": 2}, {"priors", "combiner"}),
        ({"calibration_pairs": 500}, {"combiner"}),
        ({"dropout": 0.1}, {"readers", "combiner"}),
    ],
)
def test_a_setting_retrains_only_its_own_network(mill, workdir, tmp_path, setting, retrained):
    kept = {
        name: f"06_models/{name}/arrays.safetensors" for name in ("readers", "priors", "combiner")
    }
    for name, file in kept.items():
        (tmp_path / name).hardlink_to(workdir / file)
    assert mill(workdir=workdir, **{f"training.{it}": new for it, new in setting.items()}).code == 0
    assert {it for it in kept if not (workdir / kept[it]).samefile(tmp_path / it)} == retrained


def test_a_stage_names_the_one_to_run_first(mill, workdir, small_job, tmp_path):
    assert "Run ingestion first" in mill("-p", "affinity", **small_job, workdir=tmp_path).said
    assert "Run training first" in mill("-p", "decoding", workdir=workdir, training__epochs=1).said
    next(workdir.glob("*/rules.parquet")).unlink()
    assert "Run rule_mining first" in mill("-p", "training", workdir=workdir).said


def test_held_out_facts_change_no_rule_type_affinity_or_score(mill, workdir, small_job, tmp_path):
    def read(name):
        return pd.read_parquet(next(workdir.glob(f"*/{name}.parquet")))

    blind = {name: read(name) for name in ("rules", "entity_types", "affinity", "scores")}
    test_facts = read("test_facts")
    triples = pd.read_csv(small_job["triples"], sep="\t")
    held_out = triples.index[is_held_out(triples, seed=0) & triples["tail"].str.match("[a-z]")]
    triples.loc[held_out, "relation"] = triples.loc[held_out[::-1], "relation"].to_numpy()
    triples.drop(held_out[::3]).to_csv(tmp_path / "triples.tsv", sep="\t", index=False)
    assert mill(workdir=workdir, triples=tmp_path / "triples.tsv").code == 0
    assert not read("test_facts").equals(test_facts)
    for name, table in blind.items():
        pd.testing.assert_frame_equal(read(name), table, check_exact=True)


@pytest.mark.parametrize("seed", [0, 1])
def test_any_history_ends_as_a_run_from_scratch(mill, workdir, small_job, tmp_path, results, seed):
    dice = random.Random(seed)
    inputs = shutil.copytree(small_job["corpus"].parent, tmp_path / "inputs")
    params = small_job | {"corpus": inputs / "corpus", "triples": inputs / "triples.tsv"}
    settings = {
        "seed": [0, 1],
        "alignment.references": [True, False],
        "entity_typing.max_types": [2, 200],
        "rule_mining.mode": ["paper", "significant"],
        "affinity.neighbours": [0, 12],
        "training.epochs": [1, 2],
        "decoding.threshold": [0.1, 0.5],
    }
    for _ in range(8):
        change = dice.choice(["corpus", "triples", "setting", "setting"])
        if change == "corpus":
            dice.choice(sorted(params["corpus"].iterdir())).unlink()
        elif change == "triples":
            params["triples"].write_bytes(params["triples"].read_bytes().rsplit(b"\n", 9)[0])
        else:
            name = dice.choice(list(settings))
            params[name] = dice.choice(settings[name])
        first = dice.choice([0, dice.randrange(len(STAGES))])
        stages = ",".join(STAGES[first : first + dice.randint(1, 6)])
        code, said = mill("--pipelines", stages, **params, workdir=workdir)
        assert code == 0 or "missing or out of date" in said
    assert mill(**params, workdir=workdir).code == 0
    assert mill(**params, workdir=tmp_path / "scratch").code == 0
    assert results(workdir) == results(tmp_path / "scratch")
