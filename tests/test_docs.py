"""The commands and the code that the docs show, in the order in which a reader meets them."""

import re
import shutil
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.+?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL
    )


def test_the_main_jobs_commands_and_code_run(mill, small_job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "")  # so that it is put back after the page sets it
    for folder in ("docs", "new_docs"):
        shutil.copytree(small_job["corpus"], folder)
    shutil.copy(small_job["triples"], "kb.tsv")
    shutil.copy(small_job["entities"], "entities.tsv")
    small = {
        name: value for name, value in small_job.items() if name.startswith(("training.", "preset"))
    }

    for page in ("README.md", "docs/pipelines.md", "docs/predict.md"):
        for command in "".join(blocks(page, "sh")).splitlines():
            code, said = mill(*command.split()[1:], **small)
            assert code == 0, said
    assert len(pd.read_parquet("work2/08_reporting/facts.parquet")) > 100

    import mlflow

    for code in blocks("docs/predict.md", "python"):
        exec(code, names := {})
        assert {"probability", "sentence"} < set(names["facts"])
    mlflow.set_tracking_uri(None)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.+)$", linked.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings]
