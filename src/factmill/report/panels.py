"""The page's tables about relations and rules, in words and cut to a size that can be read."""

from dataclasses import dataclass

import pandas as pd

from factmill.kb.rule_kinds import KINDS
from factmill.report.facts import labelled

RULES_A_KIND = 100
MAPPED_RELATIONS = 80

PATTERNS = {
    "symmetric": "{relation} goes both ways",
    "inverse": "{relation} is the reverse of {other}",
    "implies": "{relation} implies {other}",
}
"""The words for the kinds of rule that forbid nothing; the others bring their own."""


@dataclass(frozen=True)
class RuleGroup:
    """The rules of one kind: how many are in force, and the strongest, with relations labelled."""

    words: str
    forbids: bool
    total: int
    strongest: pd.DataFrame


@dataclass(frozen=True)
class AffinityMap:
    """The links among the most linked relations; `row` and `column` are places in `labels`."""

    labels: list[str]
    links: pd.DataFrame
    left_out: int


def tally_relations(facts: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    """Each relation's label and its `candidates`, `accepted`, `stated` and `new` facts."""
    counted = facts[["relation", "accepted"]].assign(
        candidates=1,
        stated=facts["accepted"] & facts["stated"],
        new=facts["accepted"] & (facts["head_new"] | facts["tail_new"]),
    )
    tally = counted.groupby("relation", as_index=False).sum()
    tally["label"] = labelled(tally["relation"], labels)
    return tally.sort_values(["accepted", "candidates"], ascending=False, kind="stable")


def group_rules(rules: pd.DataFrame, labels: dict[str, str]) -> list[RuleGroup]:
    """The rules that forbid or imply something. One that only allows changes no fact."""
    groups = []
    for name, kind in KINDS.items():
        in_force = kind.ban.if_holds if kind.ban else True
        rows = rules.loc[(rules["kind"] == name) & (rules["holds"] == in_force)]
        if rows.empty:
            continue
        ranked = rows.assign(given=rows["source"] != "mined").sort_values(
            ["given", "hard", "support"], ascending=False, kind="stable"
        )
        best = ranked.head(RULES_A_KIND)
        best = best.assign(**{end: labelled(best[end], labels) for end in ("relation", "other")})
        words = kind.ban.words if kind.ban else PATTERNS[name]
        groups.append(RuleGroup(words, kind.ban is not None, len(rows), best))
    return sorted(groups, key=lambda group: group.total)


def map_affinity(affinity: pd.DataFrame, labels: dict[str, str]) -> AffinityMap:
    """The affinity matrix without its diagonal, ordered so that linked relations lie together."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    links = affinity.loc[affinity["relation"] != affinity["other"]]
    degrees = pd.concat([links["relation"], links["other"]]).value_counts()
    mapped = degrees.index[:MAPPED_RELATIONS]
    links = links.loc[links["relation"].isin(mapped) & links["other"].isin(mapped)]
    if len(mapped):
        cells = mapped.get_indexer(links["relation"]), mapped.get_indexer(links["other"])
        matrix = csr_array((links["weight"], cells), shape=(len(mapped), len(mapped)))
        mapped = mapped[reverse_cuthill_mckee(matrix)]
    links = links.assign(
        row=mapped.get_indexer(links["relation"]), column=mapped.get_indexer(links["other"])
    )
    return AffinityMap(
        labelled(mapped.to_series(), labels).tolist(),
        links.sort_values(["row", "column"]),
        len(degrees) - len(mapped),
    )
