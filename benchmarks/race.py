"""factmill against OpenNRE, in turn on the same files."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from benchmarks import inner, peer_setup
from benchmarks.commands import FAST, ROOT, Cost, factmill, labelled, run
from factmill.corpus.tokens import split_words

Row = dict[str, object]

ONE_EPOCH = FAST | {"training.epochs": 1, "training.prior_epochs": 1}
DENSE_OPERATIONS = 3 * 2 * 230 * 180
"""What a token costs a plain convolution, forwards and backwards."""

PEER_SETTINGS = {
    "shipped": {},
    "one-thread": {"OMP_NUM_THREADS": "1"},
    "kept-memory": {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**36)},
}
"""As shipped; with the one thread that factmill's workers have; and with its best allocator."""


@dataclass(frozen=True)
class Ours:
    """What factmill takes, in seconds unless said."""

    epoch: float
    dnnre_epoch: float
    scoring: float
    to_model: float
    """From files to a saved `fast` of one epoch, less word vectors, prior and combiner."""
    reader_ap: float
    """The validation AP of that model's reader alone."""
    gigabytes: float
    main_job: float
    decoding: float
    at_peak: float
    """What a plain convolution's epoch would take at the machine's peak matrix throughput."""

    @classmethod
    def measure(cls, files: dict[str, Path], work: Path, main_job: Cost) -> Self:
        """Run each job in `work`, which already holds the main job's folder."""
        once = files | ONE_EPOCH | {"tracking": False}
        # OpenNRE's epoch is timed without its validation too.
        paper = once | {"training.bag_size": 10**6, "training.validation_pairs": 1}
        factmill(work / "apcnn", paper | {"preset": "apcnn"}, "benchmark")
        training = factmill(work / "apcnn", {"force": True}, "training")
        constrained = {"preset": "dnnre", "training.constraint": "semantic"}
        factmill(work / "dnnre", paper | constrained, "benchmark")
        quick = factmill(work / "fast", once, "benchmark", "--to-nodes", "train_readers")
        vectors = factmill(
            work / "fast", {"force": True}, "benchmark", "--nodes", "train_word_vectors"
        )
        apcnn, dnnre, fast = (
            inner.catalog_of(work / name).load("reader_history")
            for name in ("apcnn", "dnnre", "fast")
        )
        return cls(
            epoch=apcnn["seconds"][0],
            dnnre_epoch=dnnre["seconds"][0],
            scoring=inner.scoring_seconds(work / "apcnn"),
            to_model=quick.seconds - vectors.stages["training"],
            reader_ap=fast["validation_ap"][0],
            gigabytes=training.gigabytes,
            main_job=main_job.seconds,
            decoding=inner.decoding_seconds(work / "wiki", 10**6),
            at_peak=_tokens(work / "apcnn") * DENSE_OPERATIONS / inner.matrix_throughput(),
        )

    def against(self, peer: Cost) -> Iterator[Row]:
        """Each measure for both, and how many times better factmill's is."""
        theirs = peer.answer
        epoch = theirs["epoch"]
        yield _row("apcnn epoch (s)", epoch, self.epoch)
        yield _row("scoring the test file (s)", theirs["scoring"], self.scoring)
        yield _row("files to its best validation AP (s)", theirs["to_best"], self.to_model)
        yield {"measure": "  the AP", "OpenNRE": theirs["best_ap"], "factmill": self.reader_ap}
        yield _row("peak memory in training (GB)", peer.gigabytes, self.gigabytes)
        yield _row("main job, against one epoch (s)", epoch, self.main_job)
        yield _row("decoding a million, against one epoch (s)", epoch, self.decoding)
        dnnre = {"factmill": self.dnnre_epoch, "ratio": self.dnnre_epoch / self.epoch}
        yield {"measure": "dnnre epoch with Semantic, over apcnn's", **dnnre}
        shares = {"OpenNRE": self.at_peak / epoch, "factmill": self.at_peak / self.epoch}
        yield {"measure": "plain convolution's work, as a share of peak", **shares}


def race(given: Namespace, work: Path, main_job: Cost) -> Iterator[tuple[str, list[Row]]]:
    """A table for each of OpenNRE's settings. Only as shipped does it train past one epoch."""
    files = labelled(given.data / "wiki-freebase-bags")
    ours = Ours.measure(files, work, main_job)
    vectors = inner.catalog_of(work / "apcnn").load("word_vectors")
    peer_setup.convert(files, vectors, work / "opennre")
    python, script = peer_setup.install(given.work / "opennre-env"), ROOT / "benchmarks" / "peer.py"
    for name in given.peers:
        epochs = given.peer_epochs if name == "shipped" else 1
        peer = run(python, script, work / "opennre", epochs, **PEER_SETTINGS[name])
        yield f"OpenNRE {name}, epochs: {epochs}", list(ours.against(peer))


def _row(measure: str, theirs: float, ours: float) -> Row:
    return {"measure": measure, "OpenNRE": theirs, "factmill": ours, "ratio": theirs / ours}


def _tokens(workdir: Path) -> int:
    """The tokens in the training rows."""
    catalog = inner.catalog_of(workdir)
    passages, bags = catalog.load("passages").concat(), catalog.load("bags").concat()
    lengths = pd.Series(split_words(passages["text"])[1].lengths, passages["passage"])
    return int(lengths[bags.query("split == 'train'")["passage"]].clip(upper=128).sum())
