"""The nodes that train a network. They import torch only if they run, as that takes seconds."""

from functools import partial

import pandas as pd

from factmill.candidates.labels import label_matrix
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
from factmill.tables import HISTORY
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
    checkpoints: CheckpointStore,
    options: ReaderOptions,
    seed: int,
) -> tuple[Artifact, pd.DataFrame]:
    """A reader for each fold, and their losses by epoch."""
    from factmill.models.cross_fitting import CrossFitter, arrays_of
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
    fitter = CrossFitter(pairs, matrix, options.validation_pairs, seed, checkpoints)
    task = partial(ReaderTask.start, config, vectors, encoded, rule_sets)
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
    matrix = label_matrix(labels, pairs, encoding.relations)
    fitter = CrossFitter(pairs, matrix, validation_pairs, seed, checkpoints)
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
    return fit_combiner(scores, inputs, pairs, matrix, most_pairs, seed)


def join_histories(
    readers: pd.DataFrame, priors: pd.DataFrame, combiner: pd.DataFrame
) -> pd.DataFrame:
    """Every epoch of every network."""
    return pd.concat([it for it in (readers, priors, combiner) if len(it)], ignore_index=True)


def _untrained() -> tuple[Artifact, pd.DataFrame]:
    return Artifact({}, {}), HISTORY.empty_table().to_pandas()
