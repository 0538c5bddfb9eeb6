"""What a user gets, as told by the held-out documents whose facts the KB would know."""

import pandas as pd

from factmill.kb.values import is_value
from factmill.metrics.summary import DocumentFigures
from factmill.tables import FACT, PAIR

COVERED = 0.5
"""The least completeness of a pair that is judged."""


def document_figures(
    decisions: pd.DataFrame, facts: pd.DataFrame, pairs: pd.DataFrame, label_frequency: float
) -> DocumentFigures | None:
    """The accepted `decisions` against the KB's `facts` among the withheld `pairs`; None if none.

    Recall among the labelled facts stands for that among all. Precision is the accepted facts with
    a label, over how many would have one if all were right.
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
    precision = min(1.0, right / max(label_frequency * float(accepted["completeness"].sum()), 1e-9))
    recall = min(1.0, right / total)
    f1 = 2 * precision * recall / (precision + recall) if right else 0.0
    return DocumentFigures(
        facts=total, accepted=len(accepted), precision=precision, recall=recall, f1=f1
    )
