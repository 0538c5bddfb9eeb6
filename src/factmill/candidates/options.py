"""The settings of the alignment stage."""

from pydantic import Field

from factmill.core.section import Section


class AlignmentOptions(Section):
    """How sentences are found, linked and labelled."""

    language: str = "en"
    """Whose abbreviations do not end a sentence. The default splits any script."""

    max_entities: int = Field(default=10, ge=2)
    """A sentence that names more entities is left out: it is a list, and states little."""

    max_characters: int = Field(default=1000, ge=1)
    """A longer sentence is left out."""

    passage_characters: int = Field(default=0, ge=0)
    """The longest run of sentences that is read as one passage. At 0, each is read alone."""

    max_rows: int = Field(default=6_000_000, ge=1)
    """Pairs are taken from as many sentences apart as keeps their mentions within this number."""

    references: bool = True
    """Also link short forms, abbreviations, and pronouns for a document's subject."""

    test_share: float = Field(default=0.15, ge=0, lt=1)
    """The share of the pairs of KB entities that are held out."""

    min_facts: int = Field(default=5, ge=1)
    """Without a list of relations, one needs this many training facts with a sentence."""
