"""Settings of the stages that study the KB: types, rules and affinity."""

from typing import Literal

from pydantic import Field

from factmill.core.section import Section


class TypingOptions(Section):
    """Which of the KB's types are kept, and how the missing ones are made up for."""

    max_types: int = Field(default=200, ge=1)
    """Only this many of the commonest given types are kept."""
    min_entities: int = Field(default=5, ge=1)
    """A given type with fewer entities is dropped."""
    types_per_entity: int = Field(default=4, ge=1)
    """The most types that one entity keeps."""
    clusters: int = Field(default=24, ge=1)
    """How many types are induced where the KB gives none."""


class RuleOptions(Section):
    """How much the KB must show before something is forbidden."""

    mode: Literal["significant", "paper"] = "significant"
    """`significant` forbids what the counts rule out; `paper`, all that the KB does not show."""
    hard_exceptions: float = Field(default=0.02, ge=0, le=1)
    """A rule is hard if the share of facts that break it is surely under this."""
    soft_exceptions: float = Field(default=0.1, ge=0, le=1)
    """A rule is soft if the share of facts that break it is surely under this."""
    min_confidence: float = Field(default=0.6, gt=0, le=1)
    """A symmetry, inverse or implication holds if its confidence is surely over this."""


class AffinityOptions(Section):
    """When two relations are neighbours."""

    min_inclusion: float = Field(default=0.5, gt=0, le=1)
    """A relation is a special case of a larger one that has this share of its pairs."""
    min_similarity: float = Field(default=0.9, gt=0, le=1)
    """Relations are similar if both heads and tails are this alike; half, if names share a word."""
    neighbours: int = Field(default=12, ge=0)
    """The most similar relations that one relation is given."""
