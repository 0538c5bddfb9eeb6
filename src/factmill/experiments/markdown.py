"""A study's results as Markdown that can be pasted into a document."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from factmill.experiments.columns import HEADINGS, SHARES, figures_of
from factmill.experiments.results import Results
from factmill.experiments.study import StudyTable
from factmill.metrics.bootstrap import FIGURES, interval
from factmill.metrics.summary import LOWER_BOUNDS

MOST_RELATIONS = 15
_NOT_MEASURABLE = "n/a"


def write_up(results: Results) -> Iterator[str]:
    """The page's blocks: what was measured, the study's tables, and the searches."""
    study, cells, metrics = results.study, results.cells(), results.outcomes[0].metrics
    seeds = ", ".join(f"seed {seed}" for seed in cells["seed"].unique())
    yield f"# {plain(study.title)}"
    yield (
        f"{metrics.test_facts:,} test facts in {metrics.test_pairs:,} pairs; {seeds}. "
        "Shares are in percent, as mean ± standard deviation over the seeds. Each gain (Δ) has a "
        "95% paired bootstrap interval over the test pairs, and is bold if that excludes zero. "
        "AUC stops at recall 0.4. Violations are counted among the facts with a probability of at "
        f"least {metrics.threshold}. {LOWER_BOUNDS}"
    )
    for table in study.tables:
        yield _figures(table, results, cells)
    if metrics.shared_pairs:
        title = f"Without the {metrics.shared_pairs:,} test pairs that another split has too"
        columns = tuple(f"unshared_{name}" for name in FIGURES)
        yield _figures(StudyTable(title=title, columns=columns), results, cells)
    if study.ilp:
        yield _violations_by_relation(results)
    if results.trials:
        yield _searches(results)


def section(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table under a heading."""
    lines = (f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
    return "\n".join([f"## {plain(title)}", "", *lines])


def plain(text: str) -> str:
    r"""`text` on one line, in a form that Markdown shows as it is.

    >>> print(plain("a | <b>\n*c*"))
    a \| \<b\> \*c\*
    """
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _figures(table: StudyTable, results: Results, cells: pd.DataFrame) -> str:
    header = ["Model", *(HEADINGS[column] for column in table.columns)]
    if table.gains:
        header += ["Against", *(f"Δ {HEADINGS[column]}" for column in table.gains)]
    rows = []
    for row, baseline in results.study.baselines(table).items():
        own = cells[cells["cell"] == row]
        line = [plain(row), *(_spread(own[name], name in SHARES) for name in table.columns)]
        if table.gains and baseline:
            gains = _gains(row, baseline, results, cells)
            line += [plain(baseline), *(gains[name] for name in table.gains)]
        rows.append(line + [""] * (len(header) - len(line)))
    return section(table.title, header, rows)


def _spread(values: pd.Series, share: bool) -> str:
    if values.isna().any():
        return _NOT_MEASURABLE
    values, style = (values * 100, ".1f") if share else (values, ",.0f")
    return f"{values.mean():{style}}" + (f" ± {values.std():{style}}" if len(values) > 1 else "")


def _gains(row: str, baseline: str, results: Results, cells: pd.DataFrame) -> dict[str, str]:
    means = cells.groupby("cell")[list(FIGURES)].mean(skipna=False)
    draws = ([outcome.draws for outcome in results.of(name)] for name in (row, baseline))
    gains = 100 * np.vstack([means.loc[row] - means.loc[baseline], interval(*draws)])
    return {name: _gain(*values) for name, values in zip(FIGURES, gains.T.round(9), strict=True)}


def _gain(gain: float, low: float, high: float) -> str:
    if np.isnan(gain):
        return _NOT_MEASURABLE
    shown = f"**{gain:+z.1f}**" if low > 0 or high < 0 else f"{gain:+z.1f}"
    return shown if np.isnan(low) else f"{shown} [{low:+z.1f}, {high:+z.1f}]"


def _violations_by_relation(results: Results) -> str:
    counts = pd.DataFrame(
        [figures_of(o.metrics, o.decoded).violations.by_relation for o in results.outcomes],
        index=[outcome.row for outcome in results.outcomes],
    )
    means = counts.fillna(0).groupby(level=0).mean().reindex(list(results.study.models))
    labels = {row.relation: row.label for row in results.outcomes[0].metrics.relations}
    return section(
        "Relations with the most violations, before ILP",
        ["Relation", *map(plain, means.index)],
        (
            [plain(labels[relation]), *(f"{mean:,.0f}" for mean in means[relation])]
            for relation in means.sum().astype(float).nlargest(MOST_RELATIONS).index
        ),
    )


def _searches(results: Results) -> str:
    chosen = [outcome.variant for outcome in results.outcomes]
    return section(
        "Searches on the validation pairs, with the first seed",
        ["Model", "Settings", "Validation AP", "Chosen"],
        (
            [
                plain(trial.variant.model),
                plain(", ".join(f"{k}={v}" for k, v in trial.variant.searched.items())),
                f"{100 * trial.validation_ap:.1f}",
                "yes" if trial.variant in chosen else "",
            ]
            for trial in results.trials
        ),
    )
