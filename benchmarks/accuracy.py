"""Test figures on the labelled data sets, and what each part of `fast` adds."""

import json
from collections.abc import Mapping
from pathlib import Path

from benchmarks.commands import FAST, factmill, labelled, parser, show, wiki_freebase

VARIANTS: dict[str, dict[str, object]] = {
    "default": {},
    "fast": FAST,
    "no-types": FAST | {"training.types": False},
    "no-affinity": FAST | {"training.affinity": False},
    "no-constraint": FAST | {"training.constraint": "none"},
    "no-prior": FAST | {"training.prior": False},
    "apcnn": {"preset": "apcnn"},
    "dnnre": {"preset": "dnnre"},
    "transformer": {"preset": "transformer"},
}


def data_sets(data: Path) -> dict[str, dict[str, Path]]:
    """The inputs of each data set."""
    bags, kb = labelled(data / "wiki-freebase-bags"), wiki_freebase(data)
    return {
        "wiki": bags,
        "wiki+kb": bags | {"triples": kb["triples"], "entities": kb["entities"]},
        "redocred": labelled(data / "redocred-bags"),
    }


def measure(workdir: Path, params: Mapping[str, object]) -> dict[str, object]:
    """Run `benchmark`, and pick the main figures."""
    factmill(workdir, params, "benchmark")
    metrics = json.loads((workdir / "08_reporting" / "metrics.json").read_bytes())
    before, after = metrics["before_decoding"], metrics["after_decoding"]
    return {
        "val AP": metrics["validation_average_precision"],
        "AP": before["average_precision"],
        "text AP": metrics["text_average_precision"],
        "F1": before["selected"]["f1"],
        "F1 decoded": after["selected"]["f1"],
        "hard violations": before["violations"]["hard"],
        "decoded": after["violations"]["hard"],
        "reader's violations": metrics["text_violations"]["total"],
        "calibration": metrics["calibration"]["error"],
    }


def main() -> None:
    """Measure each variant on each data set. Finished runs are not repeated."""
    options, names = parser(__doc__), list(data_sets(Path()))
    options.add_argument("--sets", nargs="+", choices=names, default=names)
    options.add_argument("--variants", nargs="+", choices=VARIANTS, default=["default"])
    given = options.parse_args()
    inputs = data_sets(given.data)
    show(
        {"data": name, "model": variant}
        | measure(given.work / f"{name}-{variant}", inputs[name] | VARIANTS[variant])
        for name in given.sets
        for variant in given.variants
    )


if __name__ == "__main__":
    main()
