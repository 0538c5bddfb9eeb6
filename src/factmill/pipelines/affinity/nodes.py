"""The nodes of the `affinity` stage."""

import pandas as pd

from factmill.datasets.inputs.overrides import require_relations
from factmill.kb.affinity import derive_affinity, override_affinity
from factmill.kb.options import AffinityOptions


def relate_relations(
    triples: pd.DataFrame,
    relations: pd.DataFrame,
    relation_names: pd.DataFrame,
    entities: pd.DataFrame,
    given: pd.DataFrame,
    options: AffinityOptions,
) -> pd.DataFrame:
    """The affinity that the known facts show, under that of the user's file."""
    require_relations(given, relation_names)
    return override_affinity(derive_affinity(triples, relations, entities, options), given)
