"""The settings of the mentions stage."""

from pydantic import PositiveInt

from factmill.core.section import Section


class MentionOptions(Section):
    """How names that the KB lacks are found."""

    new_entities: bool = False
    """Whether a tagger looks for names that the KB lacks."""
    teacher: str = "dslim/bert-base-NER"
    """The Hugging Face name or the folder of the model that teaches the tagger."""
    teacher_characters: PositiveInt = 1_400_000
    """The most text that the teacher reads, and that the tagger learns from."""
    tagger_epochs: PositiveInt = 8
    """The tagger's passes over that text."""
