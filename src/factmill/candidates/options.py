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

    references: bool = True
    """Also link short forms, abbreviations, and pronouns for a document's subject."""

    min_facts: int = Field(default=5, ge=1)
    """Without a list of relations, one needs this many training facts with a sentence."""
