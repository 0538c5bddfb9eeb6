"""The nodes of the `entity_typing` stage."""

import pandas as pd

from factmill.kb.options import TypingOptions
from factmill.kb.type_clues import Clues
from factmill.kb.types import check_inference, given_types, type_entities
from factmill.lookup import is_among
from factmill.parts import Parts
from factmill.tables import NO_FOLD


def assign_types(
    entities: pd.DataFrame,
    triples: pd.DataFrame,
    sentences: Parts,
    options: TypingOptions,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The typing of each fold, and counts that say where types came from and how good they are."""
    given, clues = given_types(entities, options), Clues.of(triples, sentences, seed)
    types = type_entities(given, clues, options, seed)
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
        check = check_inference(given, clues, seed)
        answered, right = check.dropna(), check[check["right"]]
        rows += [
            _count("typed entities hidden to check inference", check["id"], check["id"][:0]),
            _count(
                "hidden entities for which a type was inferred", answered["id"], answered["type"]
            ),
            _count("hidden entities whose best inferred type is right", right["id"], right["type"]),
        ]
    return types, pd.DataFrame(rows, columns=["what", "count", "examples"])


def _count(what: str, things: pd.Series, shown: pd.Series | None = None) -> tuple[str, int, str]:
    """A row of `COUNTS`: the distinct `things`, with the commonest of them or of `shown`."""
    commonest = (things if shown is None else shown).value_counts().index[:3]
    return what, things.nunique(), "; ".join(commonest)
