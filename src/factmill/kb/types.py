"""A typing of the entities for each fold: given by the KB, inferred from it, or induced."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import solve
from scipy.sparse import csr_array

from factmill.core.artifact import Artifact
from factmill.kb.incidence import Floats, Integers, count_matrix
from factmill.kb.options import TypingOptions
from factmill.kb.type_features import TypeFeatures
from factmill.tables import FOLDS, NO_FOLD, TRIPLES, empty
from factmill.tables.lookup import is_among, positions

COLUMNS = 1500
"""Only this many of the commonest features are used."""
BLOCK = 50_000
"""The most entities that are fitted on, or scored, at one time."""
LEAST_SCORE = 0.25
"""What an inferred type must score, on a scale where 1 is certain."""
CHECKED_SHARE = 0.2
"""The share of typed entities that are hidden to measure inference."""


@dataclass(frozen=True)
class Typer:
    """Gives an entity up to `most` `types`: those that score over `least`, and half of its best."""

    types: pd.Index
    columns: Integers
    weights: Floats
    most: int
    least: float

    def __call__(self, features: csr_array, ids: pd.Index) -> pd.DataFrame:
        """The `id` and `type` rows of the entities that have these rows of `features`."""
        used, found = features[:, self.columns], [np.empty((2, 0), dtype=np.int64)]
        for start in range(0, len(ids), BLOCK):
            scores = used[start : start + BLOCK] @ self.weights
            types = np.argsort(-scores, axis=1, kind="stable")[:, : self.most]
            best = np.take_along_axis(scores, types, axis=1)
            rows, ranks = np.nonzero((best >= best[:, :1] / 2) & (best > self.least))
            found.append(np.stack([rows + start, types[rows, ranks]]))
        rows, types = np.concatenate(found, axis=1)
        return pd.DataFrame({"id": ids[rows], "type": self.types[types]}, dtype="str")


def given_types(entities: pd.DataFrame, options: TypingOptions) -> pd.DataFrame:
    """The `id` and `type` of each entity's commonest types, without those that are rare."""
    listed = entities[["id", "types"]].explode("types").dropna().set_axis(["id", "type"], axis=1)
    listed = listed.astype("str").drop_duplicates()
    sizes = listed["type"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    common = sizes[sizes >= options.min_entities].index[: options.max_types]
    rank = common.get_indexer(pd.Index(listed["type"]))
    kept = listed[rank >= 0].iloc[np.argsort(rank[rank >= 0], kind="stable")]
    return kept.groupby("id").head(options.types_per_entity).reset_index(drop=True)


def type_entities(
    given: pd.DataFrame, features: TypeFeatures, options: TypingOptions, seed: int
) -> pd.DataFrame:
    """`ENTITY_TYPES`: the `given` types and, for the others, what each fold's features suggest."""
    untyped = ~is_among(features.ids, given["id"])
    # One clustering serves all folds, so that an induced type means the same in each.
    induced = None if len(given) else _cluster(features, options.clusters, seed)
    typings = []
    for fold in (NO_FOLD, *range(FOLDS)):
        typings.append(given.assign(source="given", fold=fold))
        if untyped.any():
            matrix = features.without(fold)
            typer = induced or _regress(given, matrix, features.ids, options.types_per_entity, seed)
            guessed = typer(matrix[untyped], features.ids[untyped])
            typings.append(guessed.assign(source="induced" if induced else "inferred", fold=fold))
    return pd.concat(typings, ignore_index=True)


def learn_typer(typed: pd.DataFrame, features: TypeFeatures, most: int, seed: int) -> Artifact:
    """What gives a new entity the KB's types, from the words and tags that is all it has."""
    is_seen = features.contexts.sum(axis=1) > 0
    typed = typed[is_among(typed["id"], features.ids[is_seen])]
    typer = _regress(typed, features.contexts, features.ids, most, seed)
    contexts = features.names[len(features.names) - features.contexts.shape[1] :][typer.columns]
    description = {"types": typer.types.tolist(), "contexts": contexts.tolist(), "most": most}
    return Artifact(description, {"weights": typer.weights.astype(np.float32)})


def type_new_entities(seen: pd.DataFrame, typer: Artifact) -> pd.DataFrame:
    """The `id` and `type` rows, the likeliest first, of entities that are `seen` in contexts."""
    features = TypeFeatures.of(empty(TRIPLES).assign(fold=0), seen)
    columns = positions(pd.Index(typer.description["contexts"], dtype="str"), features.names)
    types, weights = pd.Index(typer.description["types"], dtype="str"), typer.arrays["weights"]
    found = Typer(
        types, columns[columns >= 0], weights[columns >= 0], typer.description["most"], LEAST_SCORE
    )
    return found(features.contexts, features.ids)


def check_inference(given: pd.DataFrame, features: TypeFeatures, seed: int) -> pd.DataFrame:
    """Hide some entities' types and infer the best one: each `id`, its `type` and if it is `right`.

    The type is missing where none was inferred.
    """
    typed = np.flatnonzero(is_among(features.ids, given["id"]))
    hidden = np.sort(_sample(typed, int(CHECKED_SHARE * len(typed)), seed))
    matrix, ids = features.without(NO_FOLD), features.ids[hidden]
    typer = _regress(given[~is_among(given["id"], ids)], matrix, features.ids, 1, seed)
    guessed = pd.DataFrame({"id": ids}).merge(typer(matrix[hidden], ids), how="left")
    compared = guessed.merge(given, how="left", indicator=True)
    return guessed.assign(right=compared["_merge"] == "both")


def _regress(
    given: pd.DataFrame, features: csr_array, ids: pd.Index, most: int, seed: int
) -> Typer:
    """Ridge regression from features to types. It has no intercept, so no feature means no type."""
    rows = ids.get_indexer(pd.Index(given["id"]))
    codes, types = pd.factorize(given["type"][rows >= 0], sort=True)
    has_type = count_matrix(rows[rows >= 0], codes, (len(ids), len(types)))
    fitted = _sample(np.unique(rows[rows >= 0]), BLOCK, seed)
    columns, known = _commonest(features[fitted])
    gram = (known.T @ known).toarray() + np.eye(len(columns))
    weights = solve(gram, (known.T @ has_type[fitted]).toarray(), assume_a="pos")
    return Typer(types, columns, weights, most, LEAST_SCORE)


def _cluster(features: TypeFeatures, clusters: int, seed: int) -> Typer:
    """k-means over the features. Each cluster is named after the two that mark it most."""
    matrix = features.without(NO_FOLD)
    columns, points = _commonest(matrix[_sample(np.arange(len(features.ids)), BLOCK, seed)])
    centres = _spherical_k_means(points, clusters, seed)
    marks = np.argsort(-(centres - centres.mean(axis=0)), axis=1, kind="stable")[:, :2]
    names = [f"{n}: {', '.join(features.names[columns[top]])}" for n, top in enumerate(marks, 1)]
    return Typer(pd.Index(names, dtype="str"), columns, centres.T, most=1, least=0)


def _spherical_k_means(points: csr_array, clusters: int, seed: int) -> Floats:
    """[clusters, columns]: centres of length one; fewer, if there are few distinct points."""
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    points = points[points.sum(axis=1) > 0]
    distinct = len(np.unique(points @ np.random.default_rng(seed).random(points.shape[1])))
    if not distinct:
        return np.zeros((1, points.shape[1]))
    # scikit-learn takes only 32-bit indices.
    points.indices, points.indptr = points.indices.astype(np.int32), points.indptr.astype(np.int32)
    fitted = KMeans(min(clusters, distinct), random_state=seed).fit(points)
    return np.asarray(normalize(fitted.cluster_centers_))


def _commonest(features: csr_array) -> tuple[Integers, csr_array]:
    """The columns that most of these rows have, and the rows with those alone."""
    counts = np.bincount(features.indices, minlength=features.shape[1])
    columns = np.argsort(-counts, kind="stable")[: min(COLUMNS, np.count_nonzero(counts))]
    return columns, features[:, columns]


def _sample(rows: Integers, most: int, seed: int) -> Integers:
    return np.random.default_rng(seed).permutation(rows)[:most]
