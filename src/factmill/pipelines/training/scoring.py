"""The nodes that apply trained networks. They import torch only if they run."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from factmill.core.artifact import Artifact
from factmill.core.shards import Shards
from factmill.explain.evidence import STATED, quote
from factmill.explain.reasons import Reasons
from factmill.features.encoding import Encoding
from factmill.features.graph import GraphVocabulary
from factmill.features.pairs import EncodedPairs
from factmill.kb.display import DisplayNames
from factmill.tables import BAG, FACT, FLOOR, SCORES
from factmill.tables.partitioned import PartitionedTable

if TYPE_CHECKING:
    from factmill.models.cross_fitting import FoldModels

_CELL = ["pair", "relation"]


def load_fold_models(readers: Artifact, priors: Artifact) -> "FoldModels":
    """The networks, ready to score."""
    from factmill.models.cross_fitting import FoldModels

    return FoldModels.of(readers, priors)


def score_pairs(
    models: "FoldModels",
    encoded_text: Shards,
    entity_features: Shards,
    graph_features: Shards,
    encoding: Encoding,
    pairs: pd.DataFrame,
) -> list[PartitionedTable]:
    """The readers' scores, the priors', and the passages behind each candidate."""
    from factmill.models.scoring import score_out_of_fold

    encoded = EncodedPairs.of(encoded_text, entity_features, encoding.edges)
    return score_out_of_fold(models, encoded, graph_features, pairs, len(encoding.relations))


def combine_scores(
    reader_scores: PartitionedTable,
    prior_scores: PartitionedTable,
    graph_features: Shards,
    encoding: Encoding,
    pairs: pd.DataFrame,
    combiner: Artifact,
) -> PartitionedTable:
    """Each candidate's calibrated probability."""
    from factmill.models.calibration import CombinerInputs, combine, join_scores

    inputs = CombinerInputs.of(pairs, graph_features, encoding.relations)
    return combine(reader_scores.map(join_scores, prior_scores), inputs, pairs, combiner)


def quote_evidence(
    probabilities: PartitionedTable,
    passage_support: PartitionedTable,
    passages: PartitionedTable,
    encoded_text: Shards,
    entity_features: Shards,
    encoding: Encoding,
    pairs: pd.DataFrame,
) -> pd.DataFrame:
    """The best passages of each fact that is over the floor."""
    best = probabilities.map(_over_the_floor, passage_support).concat()
    encoded = EncodedPairs.of(encoded_text, entity_features, encoding.edges)
    return quote(_named(best, pairs, encoding), encoded, passages)


def explain_scores(
    probabilities: PartitionedTable,
    passage_support: PartitionedTable,
    priors: Artifact,
    graph_features: Shards,
    vocabulary: GraphVocabulary,
    encoding: Encoding,
    pairs: pd.DataFrame,
    entities: pd.DataFrame,
    relation_names: pd.DataFrame,
) -> pd.DataFrame:
    """SCORES: each fact by its ids, whether it is stated, and what in the graph suggests it."""
    facts = _named(probabilities.map(_with_stated, passage_support).concat(), pairs, encoding)
    kb_reasons = np.full(len(facts), "", object)
    if graph_features:
        names = DisplayNames.of(entities, relation_names)
        reasons = Reasons(graph_features[0], vocabulary, pd.Index(entities["id"]), names)
        # A path's confidence comes from the prior that scored the pair, or from the first of them.
        model = facts["fold"].clip(0, priors.description["count"] - 1)
        for _, own in facts[facts["probability"] >= FLOOR].groupby(model):
            confidence = priors.arrays[f"{model[own.index[0]]}.confidence"]
            kb_reasons[own.index] = reasons.of(own, confidence)
    scores = facts.assign(kb_reason=pd.array(kb_reasons, "str")).filter(SCORES.names)
    return scores.astype({"probability": float, "text_probability": float})


def keep_test_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """The held-out pairs' scores."""
    return scores[scores["split"] == "test"].rename(columns={"probability": "score"})


def _over_the_floor(probabilities: pd.DataFrame, support: pd.DataFrame) -> pd.DataFrame:
    return probabilities.loc[probabilities["probability"] >= FLOOR, _CELL].merge(support)


def _with_stated(probabilities: pd.DataFrame, support: pd.DataFrame) -> pd.DataFrame:
    stating = support.loc[(support["rank"] == 1) & (support["support"] >= STATED), _CELL]
    marked = probabilities.merge(stating, how="left", indicator=True)
    return marked.assign(stated=(marked.pop("_merge") == "both") & (marked["probability"] >= FLOOR))


def _named(cells: pd.DataFrame, pairs: pd.DataFrame, encoding: Encoding) -> pd.DataFrame:
    """`cells` with their facts' ids, split and fold. The relation's number becomes `column`."""
    own = pairs[[*BAG, "fold"]].iloc[cells["pair"]].reset_index(drop=True)
    relation = pd.Index(encoding.relations, dtype="str")[cells["relation"]]
    named = own.assign(relation=relation)[[*FACT, "split", "fold"]]
    return pd.concat([named, cells.rename(columns={"relation": "column"})], axis=1)
