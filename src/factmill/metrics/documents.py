"""What a user gets, as told by the held-out documents whose facts the KB would know."""

import numpy as np
import pandas as pd

from factmill.kb.values import is_value
from factmill.metrics.summary import DocumentFigures
from factmill.tables import FACT, NEW, PAIR

COVERED = 0.5
"""The least completeness of a pair that is judged."""


def share_named_rightly(decisions: pd.DataFrame, name_recall: float) -> float:
    """Of the accepted facts, if each new entity's name is found whole with this chance."""
    accepted = decisions[decisions["accepted"]]
    new_ends = sum(accepted[role].str.startswith(NEW).to_numpy(int) for role in PAIR)
    return float(np.mean(name_recall**new_ends)) if len(accepted) else 1.0


def document_figures(
    decisions: pd.DataFrame,
    facts: pd.DataFrame,
    pairs: pd.DataFrame,
    label_frequency: float,
    named_rightly: float,
) -> DocumentFigures | None:
    """The accepted `decisions` against the KB's `facts` among the withheld `pairs`; None if none.

    Recall among the labelled facts stands for that among all. Precision is the accepted facts with
    a label, over how many would have one if all were right. The KB names these documents'
    entities, so both are scaled by the share of the delivered facts that are `named_rightly`.
    """
    judged = pairs[pairs["is_withheld"] & (pairs["completeness"] >= COVERED)]
    judged = judged[[*PAIR, "completeness"]].drop_duplicates(PAIR)
    facts = facts[FACT].merge(judged[PAIR])
    accepted = decisions.loc[decisions["accepted"], FACT].merge(judged)
    # The text may give one value in several ways, each with the label.
    total = len(
        facts.assign(tail=facts["tail"].mask(is_value(facts["tail"]), "")).drop_duplicates()
    )
    if not total:
        return None
    right = len(accepted.merge(facts))
    expected = label_frequency * float(accepted["completeness"].sum())
    precision, recall = (named_rightly * right / max(it, right, 1e-9) for it in (expected, total))
    f1 = 2 * precision * recall / (precision + recall) if right else 0.0
    return DocumentFigures(
        facts=total, accepted=len(accepted), precision=precision, recall=recall, f1=f1
    )
