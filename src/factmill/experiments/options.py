"""Settings of the `experiments` pipeline."""

from pydantic import PositiveInt

from factmill.core.section import Section


class ExperimentOptions(Section):
    """How often a study repeats each row, and how finely it measures each gain."""

    seeds: PositiveInt = 3
    """How many times each row is trained: with `seed`, `seed` + 1, and so on."""

    resamples: PositiveInt = 1000
    """How many times the test pairs are drawn anew for each bootstrap interval."""
