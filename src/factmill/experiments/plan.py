"""A study with every setting filled in and checked."""

from factmill.core.section import Section
from factmill.decoding.options import DecodingOptions
from factmill.experiments.study import Settings, Study
from factmill.kb.options import RuleOptions
from factmill.models.options import TrainingOptions


class Variant(Section):
    """One way to train a model: a combination of its searched values, and all its settings."""

    model: str
    searched: Settings
    training: TrainingOptions


class Plan(Section):
    """All that a study will do, but for the seeds."""

    study: Study
    variants: list[Variant]
    rule_mining: RuleOptions
    decoding: DecodingOptions
