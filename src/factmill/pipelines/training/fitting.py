"""The nodes that train a network. They import torch only if they run, as that takes seconds."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from factmill.candidates.labels import closed_cells, label_matrix
from factmill.candidates.splits import is_unseen, model_folds
from factmill.core.artifact import Artifact, CheckpointStore
from factmill.core.shards import Shards
from factmill.features.encoding import Encoding
from factmill.features.entities import EntityFeatures
from factmill.features.graph import GraphVocabulary
from factmill.features.pairs import EncodedPairs
from factmill.kb.affinity import affinity_matrix
from factmill.kb.names import relation_levels
from factmill.kb.rules import RuleSets
from factmill.models.config import PriorConfig, ReaderConfig
from factmill.models.options import ReaderOptions
from factmill.models.stated import StatedCalibration
from factmill.tables import HISTORY, NO_FOLD, empty
from factmill.tables.partitioned import PartitionedTable


def train_readers(
    encoded_text: Shards,
    entity_features: Shards,
    encoding: Encoding,
    word_vectors: Artifact,
    pairs: pd.DataFrame,
    labels: pd.DataFrame,
    relations: pd.DataFrame,
    rules: pd.DataFrame,
    affinity: pd.DataFrame,
    known_triples: pd.DataFrame,
    checkpoints: CheckpointStore,
    options: ReaderOptions,
    seed: int,
) -> tuple[Artifact, pd.DataFrame]:
    """A reader for each fold or for all, and their losses by epoch."""
    from factmill.models.cross_fitting import CrossFitter, arrays_of
    from factmill.models.reader.passage_task import PassageTask
    from factmill.models.reader.task import ReaderTask

    encoded = EncodedPairs.of(encoded_text, entity_features, encoding.edges)
    vectors, rule_sets = word_vectors.arrays["vectors"], RuleSets.of(rules, encoding.relations)
    config = ReaderConfig.of(
        options,
        encoding,
        word_size=vectors.shape[1],
        profile_size=EntityFeatures.of(entity_features).vectors.shape[1],
        levels=list(map(relation_levels, relations["relation"], relations["label"])),
        affinity=affinity_matrix(affinity, encoding.relations).tolist(),
    )
    matrix = label_matrix(labels, pairs, encoding.relations)
    single = np.array(encoding.relations)[~rule_sets.many_tails].tolist()
    closed = closed_cells(known_triples, pairs, single, encoding.relations)
    folds, kind = (
        (model_folds(pairs), ReaderTask) if options.is_cross_fitted else ([NO_FOLD], PassageTask)
    )
    # Passages are sampled whole, so their task takes every pair that it may check on.
    checked = options.validation_pairs if options.is_cross_fitted else len(pairs)
    fitter = CrossFitter(pairs, matrix, closed, folds, checked, seed, checkpoints)
    task = partial(kind.start, config, vectors, encoded, rule_sets)
    inputs = [*arrays_of([*encoded_text, *entity_features]), vectors, rule_sets]
    return fitter.fit("reader", config, task, options, inputs)


def train_priors(
    graph_features: Shards,
    entity_features: Shards,
    vocabulary: GraphVocabulary,
    encoding: Encoding,
    pairs: pd.DataFrame,
    labels: pd.DataFrame,
    checkpoints: CheckpointStore,
    epochs: int,
    patience: int,
    validation_pairs: int,
    seed: int,
) -> tuple[Artifact, pd.DataFrame]:
    """A prior for each fold, and their losses by epoch; none, without graph features."""
    if not graph_features:
        return _untrained()
    from factmill.models.cross_fitting import CrossFitter, arrays_of
    from factmill.models.prior import SCHEDULE, PriorTask

    config = PriorConfig.of(vocabulary, len(encoding.relations))
    pairs = pairs[pairs["is_known"]]
    matrix = label_matrix(labels, pairs, encoding.relations)
    fitter = CrossFitter(
        pairs, matrix, 0 * matrix, model_folds(pairs), validation_pairs, seed, checkpoints
    )
    task = partial(PriorTask.start, config, graph_features, entity_features)
    schedule = SCHEDULE.model_copy(update={"epochs": epochs, "patience": patience})
    inputs = arrays_of([*graph_features, *entity_features])
    return fitter.fit("prior", config, task, schedule, inputs)


def calibrate(
    reader_scores: PartitionedTable,
    prior_scores: PartitionedTable,
    graph_features: Shards,
    encoding: Encoding,
    pairs: pd.DataFrame,
    labels: pd.DataFrame,
    readers: Artifact,
    is_wanted: bool,
    most_pairs: int,
    seed: int,
) -> tuple[Artifact, pd.DataFrame]:
    """The combiner of the components' scores, and its losses by epoch."""
    if not is_wanted:
        return _untrained()
    from factmill.models.calibration import CombinerInputs, fit_combiner, join_scores

    scores = reader_scores.map(join_scores, prior_scores)
    inputs = CombinerInputs.of(pairs, graph_features, encoding.relations)
    matrix = label_matrix(labels, pairs, encoding.relations)
    return fit_combiner(scores, inputs, pairs, matrix, _unseen(readers, pairs), most_pairs, seed)


def calibrate_support(
    reader_scores: PartitionedTable,
    encoding: Encoding,
    pairs: pd.DataFrame,
    labels: pd.DataFrame,
    readers: Artifact,
) -> StatedCalibration:
    """What turns support into `probability`. Supplied files say themselves what is stated."""
    if model_folds(pairs) == [NO_FOLD]:
        return StatedCalibration(follows_kb=True)
    from factmill.models.calibration import fit_stated

    matrix = label_matrix(labels, pairs, encoding.relations)
    return fit_stated(reader_scores, pairs, matrix, _unseen(readers, pairs))


def join_histories(
    readers: pd.DataFrame, priors: pd.DataFrame, combiner: pd.DataFrame
) -> pd.DataFrame:
    """Every epoch of every network."""
    return pd.concat([it for it in (readers, priors, combiner) if len(it)], ignore_index=True)


def _unseen(readers: Artifact, pairs: pd.DataFrame) -> NDArray[np.bool_]:
    """The labelled pairs that a reader scores which did not learn them."""
    return is_unseen(pairs, model_folds(pairs) if readers.description["count"] > 1 else [NO_FOLD])


def _untrained() -> tuple[Artifact, pd.DataFrame]:
    return Artifact({}, {}), empty(HISTORY)
