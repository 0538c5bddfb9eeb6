"""The accepted facts, ready to be written in any format."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from factmill.report.facts import labelled, numbered_evidence, verdicts_on


@dataclass(frozen=True)
class Delivery:
    """What the exports hold."""

    facts: pd.DataFrame
    """The accepted `FACTS`, plus `relation_name`, `reviewed`, `document` and `sentence`."""
    evidence: pd.DataFrame
    """Their `EVIDENCE`, with each sentence's position in `facts` as `fact`."""
    base_iri: str

    @classmethod
    def of(
        cls,
        facts: pd.DataFrame,
        evidence: pd.DataFrame,
        reviews: pd.DataFrame,
        labels: dict[str, str],
        base_iri: str,
    ) -> Self:
        """The accepted ones among `facts`."""
        accepted = facts.loc[facts["accepted"]].reset_index(drop=True)
        sentences = numbered_evidence(accepted, evidence)
        best = sentences.drop_duplicates("fact").set_index("fact")[["document", "sentence"]]
        accepted = accepted.assign(
            relation_name=labelled(accepted["relation"], labels),
            reviewed=verdicts_on(accepted, reviews) == "accept",
        )
        return cls(accepted.join(best.reindex(accepted.index).fillna("")), sentences, base_iri)

    def entities(self) -> pd.DataFrame:
        """Each head and tail once: its `id`, its `name`, and whether it `is_new` or `is_value`."""
        ends = [
            self.facts[[end, f"{end}_name", f"{end}_new"]]
            .set_axis(["id", "name", "is_new"], axis=1)
            .assign(is_value=(self.facts["tail_datatype"] != "") & (end == "tail"))
            for end in ("head", "tail")
        ]
        return pd.concat(ends).drop_duplicates(["id", "is_value"])
