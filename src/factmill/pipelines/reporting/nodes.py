"""The nodes of the `reporting` stage."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from factmill.metrics.summary import Metrics
from factmill.report.delivery import Delivery
from factmill.report.estimate import estimate_true_facts
from factmill.report.facts import relation_labels, with_names
from factmill.report.options import ReportingOptions
from factmill.report.plots import calibration_plot, precision_recall_plot
from factmill.report.render import Findings, render_page
from factmill.report.summary import summarise

logger = logging.getLogger(__name__)


def export_facts(
    facts: pd.DataFrame,
    reviews: pd.DataFrame,
    relation_names: pd.DataFrame,
    evidence: pd.DataFrame,
    options: ReportingOptions,
) -> Delivery:
    """The accepted facts with their provenance."""
    return Delivery.of(facts, evidence, reviews, relation_labels(relation_names), options.base_iri)


def render_report(
    facts: pd.DataFrame,
    reviews: pd.DataFrame,
    relation_names: pd.DataFrame,
    entities: pd.DataFrame,
    evidence: pd.DataFrame,
    scores: pd.DataFrame,
    rules: pd.DataFrame,
    affinity: pd.DataFrame,
    ingestion_counts: pd.DataFrame,
    coverage: pd.DataFrame,
    typing_counts: pd.DataFrame,
    options: ReportingOptions,
    seed: int,
    metrics: dict[str, Any] | None = None,
) -> str:
    """report.html."""
    findings = Findings(
        facts=facts,
        evidence=evidence,
        reviews=with_names(reviews, entities),
        labels=relation_labels(relation_names),
        rules=rules,
        affinity=affinity,
        counts={
            "Inputs": ingestion_counts,
            "Names and sentences": coverage,
            "Types": typing_counts,
        },
        estimate=estimate_true_facts(facts, scores, reviews),
        metrics=Metrics.model_validate(metrics) if metrics else None,
    )
    return render_page(findings, options, seed)


def draw_plots(metrics: dict[str, Any]) -> dict[str, bytes]:
    """The report's two plots, as files."""
    figures = Metrics.model_validate(metrics)
    return {
        "precision_recall.svg": precision_recall_plot(figures).encode(),
        "calibration.svg": calibration_plot(figures).encode(),
    }


def show_summary(
    facts: pd.DataFrame,
    reviews: pd.DataFrame,
    relation_names: pd.DataFrame,
    scores: pd.DataFrame,
    workdir: str,
    metrics: dict[str, Any] | None = None,
) -> None:
    """Say what the run found, and where to read on."""
    estimate = estimate_true_facts(facts, scores, reviews)
    figures = Metrics.model_validate(metrics) if metrics else None
    summary = summarise(facts, relation_labels(relation_names), estimate, figures)
    logger.info("\n%s\nReport: %s\n", summary, Path(workdir, "08_reporting", "report.html"))
