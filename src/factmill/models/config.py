"""The sizes of the networks, which a saved model keeps beside their weights."""

from typing import Any, Self

from factmill.core.section import Section
from factmill.features.encoding import Encoding
from factmill.features.graph import GraphVocabulary
from factmill.models.options import ReaderOptions


class ReaderConfig(Section):
    """All of a reader but its weights."""

    options: ReaderOptions
    words: int
    types: int
    mention_types: int
    transformer: str | None
    """A pretrained encoder's configuration, as JSON."""
    word_size: int
    profile_size: int
    levels: list[tuple[str, str, str]]
    """The three parts of each relation's name."""
    affinity: list[list[float]]

    @classmethod
    def of(cls, options: ReaderOptions, encoding: Encoding, **others: Any) -> Self:
        """For text in this `encoding`."""
        return cls(
            options=options,
            words=len(encoding.vocabulary),
            types=len(encoding.types),
            mention_types=len(encoding.mention_types),
            transformer=encoding.pretrained.config if encoding.pretrained else None,
            **others,
        )


class PriorConfig(Section):
    """All of a prior but its weights."""

    entity_size: int
    pair_size: int
    paths: int
    profile_size: int
    relations: int

    @classmethod
    def of(cls, vocabulary: GraphVocabulary, relations: int) -> Self:
        """For graph features in this `vocabulary`."""
        return cls(
            entity_size=vocabulary.entity_size,
            pair_size=vocabulary.pair_size,
            paths=len(vocabulary.paths),
            profile_size=vocabulary.profile_size,
            relations=relations,
        )
