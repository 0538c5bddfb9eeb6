"""The nodes of the `entity_typing` stage."""

import pandas as pd

from factmill.candidates.passages import mentions_in
from factmill.candidates.splits import fold_of
from factmill.core.artifact import Artifact
from factmill.kb.options import TypingOptions
from factmill.kb.type_features import TAGGED, TypeFeatures
from factmill.kb.types import (
    check_inference,
    given_types,
    learn_typer,
    type_entities,
    type_new_entities,
)
from factmill.mentions.contexts import count_contexts
from factmill.tables import ENTITY_TYPES, NO_FOLD, empty
from factmill.tables.lookup import is_among
from factmill.tables.partitioned import PartitionedTable, grouped_sum


def find_contexts(passages: PartitionedTable, mentions: PartitionedTable) -> pd.DataFrame:
    """How often each entity is seen in each context."""
    return grouped_sum(passages.map(_count_contexts, mentions), ["id", "context"])


def assign_types(
    entities: pd.DataFrame,
    triples: pd.DataFrame,
    contexts: pd.DataFrame,
    options: TypingOptions,
    seed: int,
) -> tuple[pd.DataFrame, Artifact, pd.DataFrame]:
    """The KB's typing for each fold, the typer of new entities, and counts about the types."""
    seen = contexts[is_among(contexts["id"], entities["id"])]
    given = given_types(entities, options)
    features = TypeFeatures.of(triples.assign(fold=fold_of(triples, seed)), seen)
    types = type_entities(given, features, options, seed)
    whole = types[types["fold"] == NO_FOLD]
    listed = entities["types"].explode().dropna()
    rows = [
        _count("types in use", whole["type"]),
        _count("given types dropped as rare", listed[~listed.isin(given["type"].unique())]),
    ]
    for source, typed in whole.groupby("source"):
        rows.append(_count(f"entities with {source} types", typed["id"], typed["type"]))
    untyped = entities[~is_among(entities["id"], whole["id"])]
    rows.append(_count("entities with no type", untyped["id"], untyped["name"]))
    if (whole["source"] == "inferred").any():
        check = check_inference(given, features, seed)
        answered, right = check.dropna(), check[check["right"]]
        rows += [
            _count("typed entities hidden to check inference", check["id"], check["id"][:0]),
            _count(
                "hidden entities for which a type was inferred", answered["id"], answered["type"]
            ),
            _count("hidden entities whose best inferred type is right", right["id"], right["type"]),
        ]
    typer = Artifact({}, {})
    if seen["context"].str.startswith(TAGGED).any():
        typer = learn_typer(
            whole[whole["source"] != "inferred"], features, options.types_per_entity, seed
        )
        typer.description["source"] = "inferred" if len(given) else "induced"
    return types, typer, pd.DataFrame(rows, columns=["what", "count", "examples"])


def assign_new_types(
    found_entities: pd.DataFrame, contexts: pd.DataFrame, typer: Artifact
) -> pd.DataFrame:
    """The ENTITY_TYPES of the new entities, which are the same in every fold."""
    seen = contexts[is_among(contexts["id"], found_entities["id"])]
    if seen.empty or not typer.arrays:
        return empty(ENTITY_TYPES)
    return type_new_entities(seen, typer).assign(source=typer.description["source"], fold=NO_FOLD)


def _count_contexts(passages: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    return count_contexts(passages, mentions_in(passages, mentions))


def _count(what: str, things: pd.Series, shown: pd.Series | None = None) -> tuple[str, int, str]:
    """A row of `COUNTS`: the distinct `things`, with the commonest of them or of `shown`."""
    commonest = (things if shown is None else shown).value_counts().index[:3]
    return what, things.nunique(), "; ".join(commonest)
