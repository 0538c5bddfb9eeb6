"""The nodes that turn tables into numbers, once for training and scoring alike."""

import pandas as pd

from factmill.candidates.splits import model_folds
from factmill.core.artifact import Artifact
from factmill.core.shards import Shards
from factmill.corpus.subwords import Pretrained
from factmill.corpus.vectors import choose_vectors, train_vectors
from factmill.features.clarity import share_closed
from factmill.features.encoding import Encoding
from factmill.features.entities import EntityFeatures
from factmill.features.graph import GraphVocabulary, encode_graph, neighbourhood_of
from factmill.kb.values import VALUE_TYPES
from factmill.models.options import PRETRAINED
from factmill.tables import NO_FOLD
from factmill.tables.partitioned import PartitionedTable


def train_word_vectors(
    passages: PartitionedTable, published: Artifact | None, size: int, seed: int
) -> Artifact:
    """The user's word vectors or, without any, some that are trained on the passages."""
    if published:
        return choose_vectors(passages, published)
    return train_vectors(passages, size, seed)


def choose_encoding(
    passages: PartitionedTable,
    tagger: Artifact,
    pairs: pd.DataFrame,
    relations: pd.DataFrame,
    entity_types: pd.DataFrame,
    word_vectors: Artifact,
    encoder: str,
    transformer: str,
    layers: int | None,
    max_length: int,
    margin: int,
    types: bool,
    wording: bool,
    seed: int,
) -> Encoding:
    """Fix what the model's numbers stand for."""
    pretrained = Pretrained.of(transformer, max_length, layers) if encoder in PRETRAINED else None
    mention_types = ["", *VALUE_TYPES, *tagger.description.get("types", [])]
    return Encoding(
        seed=seed,
        unfolded_share=float(model_folds(pairs) == [NO_FOLD]),
        relations=relations["relation"].tolist(),
        types=sorted(entity_types["type"].unique()),
        uses_types=types,
        mention_types=list(dict.fromkeys(mention_types)) if encoder == "passage" else [],
        vocabulary=[] if pretrained else word_vectors.description["words"],
        pretrained=pretrained,
        max_length=max_length,
        margin=margin,
        closed_share=share_closed(passages) if wording else None,
    )


def learn_graph_features(
    pairs: pd.DataFrame,
    known_triples: pd.DataFrame,
    entities: pd.DataFrame,
    profiles: pd.DataFrame,
    entity_features: Shards,
    encoding: Encoding,
    prior: bool,
) -> tuple[GraphVocabulary, Shards]:
    """The paths and entities that are common enough to learn about, and each pair's features."""
    if not prior:
        return GraphVocabulary(), []
    graph, pairs = (
        neighbourhood_of(known_triples, profiles, encoding.seed),
        pairs[pairs["is_known"]],
    )
    paths, features = graph.paths(pairs), EntityFeatures.of(entity_features)
    vocabulary = GraphVocabulary.of(graph.steps, paths, profiles, len(encoding.types))
    return vocabulary, [encode_graph(pairs, graph, paths, features, profiles, entities, vocabulary)]


def find_graph_features(
    pairs: pd.DataFrame,
    known_triples: pd.DataFrame,
    entities: pd.DataFrame,
    profiles: pd.DataFrame,
    entity_features: Shards,
    encoding: Encoding,
    vocabulary: GraphVocabulary,
) -> Shards:
    """The features of new pairs, in a trained model's vocabulary."""
    if not vocabulary.steps or not pairs["is_known"].any():
        return []
    graph, pairs = (
        neighbourhood_of(known_triples, profiles, encoding.seed),
        pairs[pairs["is_known"]],
    )
    paths, features = graph.paths(pairs), EntityFeatures.of(entity_features)
    return [encode_graph(pairs, graph, paths, features, profiles, entities, vocabulary)]
