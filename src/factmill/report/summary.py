"""A run in a few lines, for the terminal."""

import pandas as pd

from factmill.metrics.summary import Metrics
from factmill.report.estimate import Estimate
from factmill.report.facts import labelled

SHOWN_FACTS = 5


def summarise(
    facts: pd.DataFrame, labels: dict[str, str], estimate: Estimate | None, metrics: Metrics | None
) -> str:
    """How many facts there are, the best of them, and what is known of their quality."""
    accepted = facts.loc[facts["accepted"]]
    best = accepted.head(SHOWN_FACTS)
    new = (accepted["head_new"] | accepted["tail_new"]).sum()
    counts = {"with a new entity": new, "not stated in the text": (~accepted["stated"]).sum()}
    others = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    lines = [f"Accepted {len(accepted):,} of {len(facts):,} candidate facts{others}."]
    for probability, *names in zip(
        best["probability"],
        best["head_name"],
        labelled(best["relation"], labels),
        best["tail_name"],
        strict=True,
    ):
        lines.append(f"  {probability:.3f}  {' | '.join(map(_one_line, names))}")
    if metrics and (figures := metrics.documents):
        lines.append(
            f"By {figures.facts:,} facts in held-out documents, precision is about "
            f"{figures.precision:.2f}, recall {figures.recall:.2f} and F1 {figures.f1:.2f}."
        )
    if metrics and (precision := metrics.after_decoding.average_precision) is not None:
        lines.append(
            f"Average precision on {metrics.test_facts:,} held-out facts: {precision:.2f}."
        )
    if estimate is None:
        lines.append("To learn how many accepted facts are true, review a sample in the report.")
    elif estimate.skewed:
        lines.append("The reviewed sample is unlike today's facts; review another in the report.")
    else:
        whole = estimate.cuts[0]
        lines.append(
            f"From {whole.sampled:,} sampled verdicts, about {whole.expected:,} accepted facts "
            f"are true (95% interval: {whole.low:,} to {whole.high:,})."
        )
    return "\n".join(lines)


def _one_line(name: str) -> str:
    """A name that can neither fill the screen nor send the terminal a command."""
    printable = "".join(character if character.isprintable() else " " for character in name)
    return printable if len(printable) <= 50 else f"{printable[:47]}..."
