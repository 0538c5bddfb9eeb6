"""The options that the command takes from `kedro run`."""

import re

import pytest


def test_tags_narrow_the_chosen_stages(mill, workdir):
    args = ["--pipelines", "affinity,decoding", "--tags", "decoding,evaluation"]
    code, said = mill(*args, workdir=workdir)
    assert (code, re.findall(r"(\w+) +up to date", said)) == (0, ["decoding"])


@pytest.mark.parametrize("runner", ["SequentialRunner", "ThreadRunner", "ParallelRunner"])
def test_a_named_runner_runs_what_is_up_to_date_and_records_nothing(factmill_run, workdir, runner):
    decisions, made = workdir / "07_model_output/decisions.parquet", workdir / ".factmill/made.json"
    (workdir / "twin").hardlink_to(decisions)
    before = made.read_bytes()
    done = factmill_run("-p", "decoding", "--runner", runner, "--params", f"workdir={workdir}")
    assert done.returncode == 0, done.stdout + done.stderr
    assert not decisions.samefile(workdir / "twin")
    assert decisions.read_bytes() == (workdir / "twin").read_bytes()
    assert made.read_bytes() == before


def test_a_named_runner_can_make_only_what_is_missing(mill, workdir):
    facts, report = workdir / "08_reporting/facts.parquet", workdir / "08_reporting/report.html"
    (workdir / "twin").hardlink_to(facts)
    report.unlink()
    args = ["-p", "reporting", "--runner", "SequentialRunner", "--only-missing-outputs"]
    assert mill(*args, workdir=workdir).code == 0
    assert report.exists()
    assert facts.samefile(workdir / "twin")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("--pipeline affinity --tags decoding", "No node of affinity"),
        ("--tags nightly", "Choose from affinity, alignment"),
        ("--namespaces text", "factmill has no namespaces"),
        ("--load-versions facts:yesterday", "factmill has no versions"),
        ("--runner FastRunner", "There is no runner `FastRunner`"),
        ("--runner my.module.Runner", "There is no runner `my.module.Runner`"),
        ("--runner Task", "There is no runner `Task`"),
        ("--runner ThreadRunner --runner-params speed=2", "'speed'"),
        ("--from-inputs nothing", "nothing"),
        ("--env nowhere", "nowhere"),
    ],
)
def test_a_mistaken_option_is_one_line_and_writes_nothing(mill, tmp_path, args, message):
    code, said = mill(*args.split(), workdir=tmp_path / "work")
    assert (code, len(said.splitlines())) == (1, 1)
    assert message in said
    assert not list(tmp_path.iterdir())
