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
from factmill.kb.units import in_kb_units
from factmill.kb.values import VALUE_TYPES, value_types
from factmill.models.stated import StatedCalibration
from factmill.tables import BAG, FLOOR, SCORES
from factmill.tables.partitioned import PartitionedTable
from factmill.tables.scores import best_chance

if TYPE_CHECKING:
    from factmill.models.cross_fitting import FoldModels

_CELL = ["pair", "relation"]


def load_fold_models(readers: Artifact, priors: Artifact) -> "FoldModels":
    """The networks, ready to score."""
    from factmill.models.cross_fitting import FoldModels

    return FoldModels.of(readers, priors)


def read_rows(
    models: "FoldModels",
    encoded_text: Shards,
    entity_features: Shards,
    encoding: Encoding,
    pairs: pd.DataFrame,
) -> Shards:
    """What a reader of whole passages makes of each row; nothing, where each fold has a reader."""
    reader = models.models[0].reader
    if reader.options.is_cross_fitted:
        return []
    from factmill.models.reader.reading import read_passages
    from factmill.models.scoring import scored_pairs

    encoded = EncodedPairs.of(encoded_text, entity_features, encoding.edges)
    return [read_passages(reader, encoded, encoded.rows(scored_pairs(pairs)))]


def score_pairs(
    models: "FoldModels",
    row_scores: Shards,
    encoded_text: Shards,
    entity_features: Shards,
    graph_features: Shards,
    encoding: Encoding,
    pairs: pd.DataFrame,
) -> list[PartitionedTable]:
    """The readers' scores, the priors', and the passages behind each candidate."""
    from factmill.models.scoring import score_out_of_fold

    encoded = EncodedPairs.of(encoded_text, entity_features, encoding.edges)
    return score_out_of_fold(
        models, encoded, row_scores, graph_features, pairs, len(encoding.relations)
    )


def combine_scores(
    reader_scores: PartitionedTable,
    prior_scores: PartitionedTable,
    graph_features: Shards,
    encoding: Encoding,
    pairs: pd.DataFrame,
    combiner: Artifact,
    stated: StatedCalibration,
) -> PartitionedTable:
    """Each candidate's calibrated probabilities."""
    from factmill.models.calibration import CombinerInputs, combine, join_scores

    inputs = CombinerInputs.of(pairs, graph_features, encoding.relations)
    return combine(reader_scores.map(join_scores, prior_scores), inputs, pairs, combiner, stated)


def quote_evidence(
    probabilities: PartitionedTable,
    passage_support: PartitionedTable,
    passages: PartitionedTable,
    encoded_text: Shards,
    entity_features: Shards,
    encoding: Encoding,
    pairs: pd.DataFrame,
    relation_names: pd.DataFrame,
    units: pd.DataFrame,
) -> pd.DataFrame:
    """The best passages of each fact that is over the floor."""
    best = probabilities.map(_over_the_floor, passage_support).concat()
    encoded = EncodedPairs.of(encoded_text, entity_features, encoding.edges)
    return quote(_named(best, pairs, encoding, relation_names, units), encoded, passages)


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
    units: pd.DataFrame,
) -> pd.DataFrame:
    """SCORES: each fact by its ids, whether it is stated, and what in the graph suggests it."""
    cells = probabilities.map(_with_stated, passage_support).concat()
    facts = _named(cells, pairs, encoding, relation_names, units)
    kb_reasons = np.full(len(facts), "", object)
    if graph_features:
        names = DisplayNames.of(entities, relation_names)
        reasons = Reasons(graph_features[0], vocabulary, pd.Index(entities["id"]), names)
        # A path's confidence comes from the prior that scored the pair, or from the first of them.
        model = facts["fold"].clip(0, priors.description["count"] - 1)
        for _, own in facts[facts["kb_probability"] >= FLOOR].groupby(model):
            confidence = priors.arrays[f"{model[own.index[0]]}.confidence"]
            kb_reasons[own.index] = reasons.of(own, confidence)
    scores = facts.assign(kb_reason=pd.array(kb_reasons, "str")).filter(SCORES.names)
    return scores.astype(
        dict.fromkeys(["probability", "kb_probability", "text_probability"], float)
    )


def keep_test_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """The held-out pairs' scores."""
    return scores[scores["split"] == "test"].rename(columns={"kb_probability": "score"})


def _over_the_floor(probabilities: pd.DataFrame, support: pd.DataFrame) -> pd.DataFrame:
    return probabilities.loc[best_chance(probabilities) >= FLOOR, _CELL].merge(support)


def _with_stated(probabilities: pd.DataFrame, support: pd.DataFrame) -> pd.DataFrame:
    stating = support.loc[(support["rank"] == 1) & (support["support"] >= STATED), _CELL]
    marked = probabilities.merge(stating, how="left", indicator=True)
    return marked.assign(stated=(marked.pop("_merge") == "both") & (marked["probability"] >= FLOOR))


def _named(
    cells: pd.DataFrame,
    pairs: pd.DataFrame,
    encoding: Encoding,
    relation_names: pd.DataFrame,
    units: pd.DataFrame,
) -> pd.DataFrame:
    """The `cells` whose tails suit their relations, with their facts' ids and their pairs' parts.

    The relation's number becomes `column`, and a number is in the KB's unit.
    """
    own = pairs[[*BAG, "fold", "is_withheld"]].iloc[cells["pair"]].reset_index(drop=True)
    named = own.assign(relation=pd.Index(encoding.relations, dtype="str")[cells["relation"]])
    named = pd.concat([named, cells.rename(columns={"relation": "column"})], axis=1)
    kinds = relation_names.set_index("relation")["tail_type"].reindex(encoding.relations)
    wanted = kinds.where(kinds.isin(VALUE_TYPES), "").to_numpy(np.str_)[cells["relation"]]
    named = named[value_types(named["tail"]) == wanted]
    named = named.assign(tail=in_kb_units(named, units))
    return pd.DataFrame(named.dropna(subset="tail", ignore_index=True))
