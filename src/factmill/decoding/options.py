"""Settings of the decoding stage."""

from pydantic import Field

from factmill.core.section import Section


class DecodingOptions(Section):
    """What a candidate needs to be accepted."""

    threshold: float = Field(default=0.5, ge=0, le=1)
    """The least probability of an accepted fact."""
    suggestions: bool = False
    """Whether a fact that only the graph suggests may be accepted too, by its `kb_probability`."""
    soft_penalty: float = Field(default=0.25, ge=0)
    """What accepting a fact against a soft rule costs, in probability."""
    time_limit: float = Field(default=30, ge=0)
    """Seconds for the solver, after which the best valid answer so far is used."""
