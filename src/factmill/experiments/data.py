"""The tables that all the cells of a study are trained on."""

from dataclasses import dataclass

import pandas as pd

from factmill.core.artifact import Artifact
from factmill.tables.partitioned import PartitionedTable


@dataclass(frozen=True)
class StudyData:
    """The catalog's datasets of these names. No fact of a test pair is among them."""

    passages: PartitionedTable
    mentions: PartitionedTable
    bags: PartitionedTable
    pairs: pd.DataFrame
    labels: pd.DataFrame
    relations: pd.DataFrame
    relation_names: pd.DataFrame
    entities: pd.DataFrame
    known_triples: pd.DataFrame
    entity_types: pd.DataFrame
    new_types: pd.DataFrame
    units: pd.DataFrame
    tagger: Artifact
    entity_profiles: pd.DataFrame
    rules: pd.DataFrame
    affinity: pd.DataFrame
    word_vectors: Artifact
