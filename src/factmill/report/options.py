"""Settings of the reporting stage."""

from pydantic import Field

from factmill.core.section import Section


class ReportingOptions(Section):
    """What the report shows, and how exported facts are named."""

    max_facts: int = Field(default=50_000, ge=1)
    """The most facts that report.html lists, best first. The tables and exports have them all."""

    sample_size: int = Field(default=50, ge=1)
    """How many accepted facts the page deals at a time for a random review."""

    base_iri: str = Field(
        default="https://example.org/factmill/",
        pattern=r"^[A-Za-z][A-Za-z0-9+.-]*:[^\s<>\"{}|\\^`]*[/#:]$",
    )
    """Where RDF names are minted for ids that are not IRIs. It ends in `/`, `#` or `:`."""
