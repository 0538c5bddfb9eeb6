"""The bags on which entity types change the answer most, as in the DNNRE paper's Figure 4."""

import numpy as np
import pandas as pd

from factmill.experiments.data import StudyData
from factmill.experiments.markdown import plain, section
from factmill.experiments.results import Results
from factmill.metrics.answers import AnswerKey
from factmill.metrics.evaluation import of_split
from factmill.tables import NO_FOLD, PAIR

SHOWN = 10


def style_shift(
    models: tuple[str, str], results: Results, key: AnswerKey, inputs: StudyData
) -> str:
    """A table of the true facts whose probability differs most between two models, either way."""
    typed, untyped = (
        np.mean([outcome.true_scores for outcome in results.of(model)], axis=0) for model in models
    )
    facts = key.pairs[key.facts["pair"]].to_frame(index=False)
    facts = facts.assign(
        label=key.relations["label"].to_numpy()[key.facts["relation"]],
        typed=typed,
        untyped=untyped,
        change=np.abs(typed - untyped),
    )
    shown = facts.sort_values("change", ascending=False, kind="stable").drop_duplicates(PAIR)
    shown = shown.head(SHOWN).merge(_shortest_sentences(shown.head(SHOWN), inputs), on=PAIR)
    names = inputs.entities.set_index("id")["name"]
    typing = inputs.entity_types[inputs.entity_types["fold"] == NO_FOLD]

    def describe(entity: str) -> str:
        types = ", ".join(typing.loc[typing["id"] == entity, "type"]) or "no type"
        return plain(f"{names[entity]} ({types})")

    return section(
        "Style shift: the probability of the true relation where types change it most",
        ["Head", "Relation", "Tail", "Shortest sentence", *map(plain, models)],
        (
            [
                *(describe(fact["head"]), plain(fact["label"]), describe(fact["tail"])),
                *(plain(fact["text"]), f"{fact['typed']:.2f}", f"{fact['untyped']:.2f}"),
            ]
            for _, fact in shown.iterrows()
        ),
    )


def _shortest_sentences(pairs: pd.DataFrame, inputs: StudyData) -> pd.DataFrame:
    rows = pd.concat(of_split(bags, "test").merge(pairs[PAIR]) for bags in inputs.bags)
    texts = pd.concat(rows.merge(part[["passage", "text"]]) for part in inputs.passages)
    by_length = texts.sort_values("text", key=lambda text: text.str.len(), kind="stable")
    return by_length.drop_duplicates(PAIR)[[*PAIR, "text"]]
