"""All that reading new text takes from a finished run."""

from dataclasses import dataclass

import pandas as pd

from factmill.candidates.options import AlignmentOptions
from factmill.candidates.pairing import Pairing
from factmill.core.artifact import Artifact
from factmill.features.encoding import Encoding
from factmill.features.graph import GraphVocabulary
from factmill.models.stated import StatedCalibration


@dataclass(frozen=True)
class SavedModel:
    """Copies of the catalog's datasets of these names, which no later run puts out of step."""

    encoding: Encoding
    graph_vocabulary: GraphVocabulary
    readers: Artifact
    priors: Artifact
    combiner: Artifact
    stated_calibration: StatedCalibration
    tagger: Artifact
    typer: Artifact
    pairing: Pairing
    units: pd.DataFrame
    triples: pd.DataFrame
    known_triples: pd.DataFrame
    reviews: pd.DataFrame
    entities: pd.DataFrame
    relation_names: pd.DataFrame
    ordinary_words: pd.DataFrame
    skipped_names: pd.DataFrame
    entity_types: pd.DataFrame
    entity_profiles: pd.DataFrame
    typing_counts: pd.DataFrame
    rules: pd.DataFrame
    affinity: pd.DataFrame
    alignment: AlignmentOptions
