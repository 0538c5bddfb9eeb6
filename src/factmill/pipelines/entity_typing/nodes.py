"""The nodes of the `entity_typing` stage."""

import pandas as pd

from factmill.candidates.passages import mentions_in
from factmill.candidates.splits import fold_of
from factmill.kb.options import TypingOptions
from factmill.kb.type_features import TypeFeatures
from factmill.kb.types import check_inference, given_types, type_entities
from factmill.mentions.contexts import count_contexts
from factmill.tables import NO_FOLD
from factmill.tables.lookup import is_among
from factmill.tables.partitioned import PartitionedTable, grouped_sum


def assign_types(
    entities: pd.DataFrame,
    triples: pd.DataFrame,
    passages: PartitionedTable,
    mentions: PartitionedTable,
    options: TypingOptions,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The typing of each fold, and counts that say where types came from and how good they are."""
    seen = grouped_sum(passages.map(_count_contexts, mentions), ["id", "context"])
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
    return types, pd.DataFrame(rows, columns=["what", "count", "examples"])


def _count_contexts(passages: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    return count_contexts(passages, mentions_in(passages, mentions))


def _count(what: str, things: pd.Series, shown: pd.Series | None = None) -> tuple[str, int, str]:
    """A row of `COUNTS`: the distinct `things`, with the commonest of them or of `shown`."""
    commonest = (things if shown is None else shown).value_counts().index[:3]
    return what, things.nunique(), "; ".join(commonest)
