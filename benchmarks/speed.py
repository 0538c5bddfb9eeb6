"""Time and memory: on inputs of awkward shapes, through each job, and against OpenNRE.

Run it with nothing else running. Only ratios within one run carry over to other machines.
"""

import shutil
from argparse import Namespace
from pathlib import Path

from benchmarks.commands import FAST, Cost, factmill, parser, show, wiki_freebase
from benchmarks.race import ONE_EPOCH, PEER_SETTINGS, race
from benchmarks.shapes import SHAPES


def pipelines(data: Path, work: Path) -> dict[str, Cost]:
    """The main job on the demo and on wiki-freebase, and what users run after it."""
    demo, wiki = work / "demo", work / "wiki"
    new_text = {"model": demo, "corpus": demo / "01_raw" / "demo" / "corpus"}
    articles = {"model": wiki, "corpus": wiki_freebase(data)["corpus"]}
    return {
        "demo": factmill(demo, FAST),
        "demo, predict": factmill(work / "demo-predict", new_text, "predict"),
        "wiki-freebase": factmill(wiki, wiki_freebase(data) | FAST),
        "  unchanged": factmill(wiki, {}),
        "  new threshold": factmill(wiki, {"decoding.threshold": 0.7}),
        "  predict": factmill(work / "wiki-predict", articles, "predict"),
    }


def shape(given: Namespace, name: str) -> Cost:
    """The main job on a made-up input.

    The larger corpus has the settings of `fast`, as wiki-freebase does. The others have one epoch,
    since more would only multiply their time.
    """
    folder = given.work / "shapes" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    settings = FAST if name == "ten-corpora" else ONE_EPOCH
    return factmill(folder / "work", SHAPES[name](given.data, folder) | settings)


def _show_costs(costs: dict[str, Cost]) -> None:
    show(
        {"run": name, "s": it.seconds, "GB": it.gigabytes} | it.stages for name, it in costs.items()
    )


def main() -> None:
    """Measure everything, from nothing."""
    options = parser(__doc__)
    options.add_argument("--shapes", nargs="*", choices=SHAPES, default=list(SHAPES))
    options.add_argument("--peers", nargs="*", choices=PEER_SETTINGS, default=list(PEER_SETTINGS))
    options.add_argument("--peer-epochs", type=int, default=3, help="its best is the third")
    given = options.parse_args()
    work = given.work / "speed"
    shutil.rmtree(work, ignore_errors=True)
    # A child's peak memory starts from its parent's, so what makes this process grow comes last.
    costs = pipelines(given.data, work)
    _show_costs(costs)
    for name in given.shapes:
        _show_costs({name: shape(given, name)})
    for title, rows in race(given, work, costs["wiki-freebase"]) if given.peers else ():
        print(title)
        show(rows)


if __name__ == "__main__":
    main()
