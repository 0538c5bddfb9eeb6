"""report.html: one page that holds its own data, style and script."""

from dataclasses import dataclass

import pandas as pd

from factmill.metrics.summary import Metrics
from factmill.report.estimate import Estimate, dealing_order
from factmill.report.listing import choose_facts, list_facts
from factmill.report.options import ReportingOptions
from factmill.report.panels import group_rules, map_affinity, tally_relations
from factmill.report.plots import calibration_plot, precision_recall_plot
from factmill.report.templates import fill


@dataclass(frozen=True)
class Findings:
    """All that a report says about a run."""

    facts: pd.DataFrame
    evidence: pd.DataFrame
    reviews: pd.DataFrame
    """`REVIEWS`, with names for the facts that are no longer candidates."""
    labels: dict[str, str]
    """What to call each relation."""
    rules: pd.DataFrame
    affinity: pd.DataFrame
    counts: dict[str, pd.DataFrame]
    """`COUNTS` tables by their headings."""
    estimate: Estimate | None
    metrics: Metrics | None


def render_page(findings: Findings, options: ReportingOptions, seed: int) -> str:
    """The HTML of the report."""
    facts, metrics, labels = findings.facts, findings.metrics, findings.labels
    dealing = dealing_order(facts, findings.reviews, seed)
    listed = choose_facts(facts, findings.reviews, dealing, options.max_facts)
    relations = tally_relations(facts, labels)
    return fill(
        "report.html",
        **vars(findings),
        options=options,
        listing=vars(list_facts(listed, findings.evidence, findings.reviews, labels)),
        listed=len(listed),
        waiting=len(dealing),
        relations=relations,
        total=relations[["candidates", "accepted", "stated", "new"]].sum().astype(int),
        rule_groups=group_rules(findings.rules, labels),
        affinity_map=map_affinity(findings.affinity, labels),
        precision_recall=precision_recall_plot(metrics) if metrics else "",
        calibration=calibration_plot(metrics) if metrics else "",
    )
