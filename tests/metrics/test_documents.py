import pandas as pd
import pytest

from factmill.metrics.documents import document_figures, share_named_rightly
from factmill.tables import FACT, PAIR


def test_the_estimate_allows_for_missing_labels_and_for_new_names():
    pairs = pd.DataFrame([("a", str(n)) for n in range(10)], columns=PAIR)
    pairs = pairs.assign(is_withheld=True, completeness=1.0, relation="r")
    decisions, facts = pairs[FACT].assign(accepted=pairs.index < 5), pairs[FACT][2:8]
    delivered = pd.DataFrame([("a", "b"), ("new:a", "b"), ("new:a", "new:b")], columns=PAIR)
    named = share_named_rightly(delivered.assign(accepted=True), 0.8)
    assert named == pytest.approx((1 + 0.8 + 0.64) / 3)
    figures = document_figures(decisions, facts, pairs, 0.75, named)
    assert (figures.precision, figures.recall) == pytest.approx((named * 0.8, named * 0.5))
