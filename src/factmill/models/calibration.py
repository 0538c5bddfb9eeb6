"""From the components' scores to one probability: fitting the combiner, and applying it."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit

from factmill.candidates.splits import mirror_pairs, sample_pairs
from factmill.core.artifact import Artifact
from factmill.core.segments import Floats, Ints
from factmill.core.shards import Shards
from factmill.features.graph import GRAPH_COUNTS, GraphFeatures
from factmill.models.combiner import LOGIT_SCALE, SCHEDULE, Combiner, CombinerTask
from factmill.models.stated import LEAST_SUPPORT, StatedCalibration
from factmill.models.tensors import DEVICE, load_weights, one_thread, weights_of
from factmill.models.trainer import Trainer
from factmill.tables import FLOOR, HISTORY, LOWEST_SCORE, PROBABILITIES, empty
from factmill.tables.lookup import sorted_positions
from factmill.tables.partitioned import PartitionedTable
from factmill.tables.scores import best_chance

SIGNALS = ["text", "prior", "path", "support"]
"""The columns of the components' scores that the combiner sees. It starts from the first two."""
FEWEST_FACTS = 10
_SURE = 1e-5


def join_scores(*components: pd.DataFrame) -> pd.DataFrame:
    """The scores of several components side by side. Their tables have the same rows."""
    joined = pd.concat(components, axis=1)
    return joined.loc[:, ~joined.columns.duplicated()]


@dataclass(frozen=True)
class CombinerInputs:
    """Turns one model's scores into the combiner's features."""

    relations: list[str]
    sizes: Ints
    mirrors: Ints
    graph: Shards

    @classmethod
    def of(cls, pairs: pd.DataFrame, graph: Shards, relations: list[str]) -> Self:
        """For scores of these `pairs`."""
        return cls(relations, pairs["sentences"].to_numpy(), mirror_pairs(pairs), graph)

    @property
    def size(self) -> int:
        """The number of features."""
        return 4 * len(SIGNALS) + 1 + GRAPH_COUNTS * len(self.graph)

    def __call__(self, scores: pd.DataFrame) -> Floats:
        """[candidates, size], from `scores` that are sorted by pair and relation.

        A candidate is seen beside its pair's best other relation, and beside the reversed pair,
        whose best relation often rules it in or out.
        """
        chosen = np.flatnonzero(scores["is_candidate"])
        if not len(chosen):
            return np.zeros((0, self.size), np.float32)
        pair, relation = (scores[name].to_numpy(np.int64) for name in ("pair", "relation"))
        values = scores[SIGNALS].to_numpy(np.float32)
        distinct, firsts, group = np.unique(pair, return_index=True, return_inverse=True)
        best = np.maximum.reduceat(values, firsts)
        is_best = values == best[group]
        runner_up = np.maximum.reduceat(np.where(is_best, 0, values), firsts)
        runner_up = np.where(np.add.reduceat(is_best, firsts, dtype=np.int32) > 1, best, runner_up)

        cells = pair * len(self.relations) + relation
        pair, relation, group = pair[chosen], relation[chosen], group[chosen]
        mirror, blank = self.mirrors[pair], np.zeros((1, len(SIGNALS)), np.float32)
        mirrored = sorted_positions(mirror * len(self.relations) + relation, cells)
        seen = [
            values[chosen],
            np.where(is_best[chosen], runner_up[group], best[group]),
            np.vstack([values, blank])[mirrored],
            np.vstack([best, blank])[sorted_positions(mirror, distinct)],
        ]
        features = [logit(np.hstack(seen).clip(_SURE, 1 - _SURE)) / LOGIT_SCALE]
        features.append(np.log(self.sizes[pair, None]))
        if self.graph:
            graph = GraphFeatures.of(self.graph)
            features.append(graph.counts(pair, graph.numbers(self.relations)[relation]))
        return np.hstack(features, dtype=np.float32)


def fit_combiner(
    scores: PartitionedTable,
    inputs: CombinerInputs,
    pairs: pd.DataFrame,
    labels: sparse.csr_array,
    is_unseen: NDArray[np.bool_],
    most_pairs: int,
    seed: int,
) -> tuple[Artifact, pd.DataFrame]:
    """The combiner, fitted on out-of-fold scores if they hold enough facts, and its HISTORY."""
    torch.manual_seed(seed)
    combiner, history = Combiner(len(inputs.relations), inputs.size), []
    unseen = sample_pairs(pairs, is_unseen & pairs["is_known"].to_numpy(), most_pairs)
    if labels[unseen].sum() >= FEWEST_FACTS:
        found = scores.apply(partial(_examples, inputs, labels, unseen))
        task = CombinerTask(combiner, *map(np.concatenate, zip(*found, strict=True)))
        with one_thread():
            history = Trainer(seed, {}, "").train("combiner", task, SCHEDULE)
    return Artifact({}, weights_of(combiner)), pd.DataFrame(history, columns=HISTORY.names)


def fit_stated(
    scores: PartitionedTable,
    pairs: pd.DataFrame,
    labels: sparse.csr_array,
    is_unseen: NDArray[np.bool_],
) -> StatedCalibration:
    """The calibration of the support, fitted on pairs that the reader never learnt from."""
    found = scores.map(partial(_supported, is_unseen)).concat()
    pair, relation = (found[name].to_numpy(np.int64) for name in ("pair", "relation"))
    hits = labels[pair, relation] if len(pair) else np.zeros(0)
    support = _support(found["stated"], found["text"])
    return StatedCalibration.fit(support, pairs["completeness"].to_numpy()[pair], hits)


def combine(
    scores: PartitionedTable,
    inputs: CombinerInputs,
    pairs: pd.DataFrame,
    weights: Artifact,
    stated: StatedCalibration,
) -> PartitionedTable:
    """The PROBABILITIES that are worth keeping. Without a combiner, the reader stands in for it."""
    combiner = None
    if weights.arrays:
        size = weights.arrays["hidden.weight"].shape[1]
        combiner = Combiner(len(inputs.relations), size).to(DEVICE).eval()
        load_weights(combiner, weights.arrays)
    is_held_out, is_known = (pairs["split"] != "train").to_numpy(), pairs["is_known"].to_numpy()
    return scores.map(partial(_probabilities, combiner, stated, inputs, is_held_out, is_known))


def _supported(is_unseen: NDArray[np.bool_], scores: pd.DataFrame) -> pd.DataFrame:
    is_used = (
        is_unseen[scores["pair"]] & (scores["stated"] >= LEAST_SUPPORT) & (scores["model"] == 0)
    )
    return scores.loc[is_used, ["pair", "relation", "stated", "text"]]


def _support(stated: pd.Series, text: pd.Series) -> Floats:
    """The geometric mean of what the best passage's wording says, and what the whole bag does."""
    return np.asarray(np.sqrt(stated * text))


def _examples(
    inputs: CombinerInputs, labels: sparse.csr_array, unseen: Ints, scores: pd.DataFrame
) -> tuple[Floats, Ints, Floats]:
    scores = scores[sorted_positions(scores["pair"].to_numpy(), unseen) >= 0]
    candidates = scores[scores["is_candidate"]]
    pair, relation = (candidates[name].to_numpy(np.int64) for name in ("pair", "relation"))
    hits = labels[pair, relation] if len(pair) else np.zeros(0, np.float32)
    return inputs(scores), relation, hits


def _probabilities(
    combiner: Combiner | None,
    stated: StatedCalibration,
    inputs: CombinerInputs,
    is_held_out: NDArray[np.bool_],
    is_known: NDArray[np.bool_],
    scores: pd.DataFrame,
) -> pd.DataFrame:
    if scores.empty:
        return empty(PROBABILITIES)
    by_model = [own for _, own in scores.groupby("model")]
    text = np.mean([own["text"] for own in by_model], axis=0)
    cells = by_model[0].assign(kb_probability=text, text_probability=text)
    lowest = 0.0
    if not is_known[cells["pair"].iloc[0]]:  # a partition's pairs are all alike in this
        cells = cells.assign(kb_probability=np.float32(np.nan))
    elif combiner:
        cells, lowest = cells[cells["is_candidate"]], LOWEST_SCORE
        relation = cells["relation"].to_numpy(np.int64, copy=True)
        combined = [combiner.probabilities(inputs(own), relation) for own in by_model]
        cells = cells.assign(kb_probability=np.mean(combined, axis=0))
    support = _support(cells["stated"], cells["text_probability"])
    probability = cells["kb_probability"] if stated.follows_kb else stated(support)
    cells = cells.assign(probability=probability)
    kept = best_chance(cells) >= np.where(is_held_out[cells["pair"]], lowest, FLOOR)
    return cells[kept].filter(PROBABILITIES.names)
