"""A whole trained model, and its form as plain data."""

from typing import Self

from torch import nn

from factmill.bundle import Bundle
from factmill.model.clues import COUNTS, Landmarks
from factmill.model.combiner import Combiner
from factmill.model.options import TrainingOptions
from factmill.model.prior import Prior
from factmill.reader.network import Lexicon, Reader
from factmill.reader.trainer import DEVICE, load_weights, weights_of
from factmill.section import Section
from factmill.tables import NO_FOLD


class Blueprint(Section):
    """All of a model but its weights. Later settings and inputs never change it."""

    options: TrainingOptions
    seed: int
    relations: list[str]
    lexicon: Lexicon
    landmarks: Landmarks | None
    members: int
    closed_share: float = 1.0
    """The share of the training sentences with a full stop; all, if a stored model does not say."""


class Member(nn.Module):
    """The reader and the prior that were trained without one fold."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        landmarks = blueprint.landmarks
        self.reader = Reader(blueprint.lexicon, blueprint.options)
        self.prior = Prior(landmarks, len(blueprint.relations)) if landmarks else None


class Extractor(nn.Module):
    """A member for each fold, or one for supplied files, and the combiner of their scores."""

    def __init__(self, blueprint: Blueprint, members: list[Member]) -> None:
        super().__init__()
        self.blueprint, self._members = blueprint, members
        self.members = nn.ModuleList(members)
        options, relations = blueprint.options, len(blueprint.relations)
        self.combiner = (
            Combiner(relations, 1 + COUNTS * options.prior) if options.combiner else None
        )
        self.to(DEVICE).eval()

    @classmethod
    def of(cls, bundle: Bundle) -> Self:
        """The model that `bundle` holds."""
        blueprint = Blueprint.model_validate(bundle.description)
        extractor = cls(blueprint, [Member(blueprint) for _ in range(blueprint.members)])
        load_weights(extractor, bundle.arrays)
        return extractor

    def bundle(self) -> Bundle:
        """The model as plain data."""
        return Bundle(self.blueprint.model_dump(mode="json"), weights_of(self))

    def blind_to(self, fold: int) -> list[Member]:
        """The members that score a fold's pairs: those that did not learn their labels."""
        alone = fold == NO_FOLD or len(self._members) == 1
        return self._members if alone else [self._members[fold]]
