"""The main job on documents that people have labelled, scored against those labels."""

import json
import sys
from argparse import Namespace

from benchmarks.commands import factmill, parser, run, show

JOBS = ("redocred-docs", "knowledgenet", "bc5cdr")
FILES = {"corpus": "jsonl", "triples": "csv", "entities": "csv", "relations": "csv"}
VARIANTS: dict[str, dict[str, object]] = {
    "default": {},
    "fast": {"preset": "fast"},
    "no-tagger": {"mentions.new_entities": False},
    "missing-is-false": {"training.unlabelled": False},
    "static-head": {"training.dynamic_classifier": False},
    "no-constraint": {"training.constraint": "none"},
}


def measure(given: Namespace, job: str, variant: str) -> dict[str, object]:
    """Run a job, and score it on the documents that no setting was chosen on."""
    folder, workdir = given.data / job, given.work / f"{job}-{variant}"
    inputs = {name: folder / f"{name}.{suffix}" for name, suffix in FILES.items()}
    cost = factmill(workdir, inputs | VARIANTS[variant])
    lines = (folder / "gold.jsonl").read_text().splitlines(keepends=True)
    first = 0 if (folder / "gold-val.jsonl").exists() else len(lines) // 2
    (gold := given.work / f"{job}-gold.jsonl").write_text("".join(lines[first:]))
    scores = run(sys.executable, given.data.parent / "tools" / "score_job.py", workdir, gold).answer
    own = json.loads((workdir / "08_reporting" / "metrics.json").read_bytes())["documents"] or {}
    return {
        "job": job,
        "variant": variant,
        **{it: scores.get(it) for it in ("precision", "recall", "f1", "best_f1", "recall_across")},
        "own estimate": own.get("f1"),
        "minutes": cost.seconds / 60,
        "GB": cost.gigabytes,
    }


def main() -> None:
    """Measure each variant on each job. Finished runs are not repeated."""
    options = parser(__doc__)
    options.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    options.add_argument("--variants", nargs="+", choices=VARIANTS, default=["default"])
    given = options.parse_args()
    show(measure(given, job, variant) for job in given.jobs for variant in given.variants)


if __name__ == "__main__":
    main()
