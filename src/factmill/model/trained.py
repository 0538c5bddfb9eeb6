"""All that reading new text takes from a finished run."""

from dataclasses import dataclass

import pandas as pd

from factmill.bundle import Bundle
from factmill.decoding.options import DecodingOptions
from factmill.text.options import AlignmentOptions

TABLES = {
    "triples": "TRIPLES",
    "known_triples": "TRIPLES",
    "reviews": "REVIEWS",
    "entities": "ENTITIES",
    "relation_names": "RELATION_NAMES",
    "ordinary_words": "ORDINARY_WORDS",
    "skipped_names": "SKIPPED_NAMES",
    "entity_types": "ENTITY_TYPES",
    "entity_profiles": "ENTITY_PROFILES",
    "typing_counts": "COUNTS",
    "rules": "RULES",
    "affinity": "AFFINITY",
}
"""The catalog's tables that go with a model, and the names of their schemas."""


@dataclass(frozen=True)
class Trained:
    """An extractor with its own copy of the `TABLES`, so no later run can put them out of step."""

    extractor: Bundle
    alignment: AlignmentOptions
    decoding: DecodingOptions | None
    """None for a stored model that does not hold these settings."""
    tables: dict[str, pd.DataFrame]

    @property
    def seed(self) -> int:
        """What dealt the pairs into folds; new text is dealt alike."""
        return int(self.extractor.description["seed"])
