"""Adjectives that stand for an entity, as "French" does for France, learnt from the KB."""

import re

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from factmill.kb.neighbours import Neighbours

_OPENING_ADJECTIVE = r"^(?:\d+ )?([A-Z][a-z]{3,}) [a-z]"
_FEWEST_ENTITIES = 5
_LEAST_SHARE = 0.4


def learn_adjectives(entities: pd.DataFrame, neighbours: Neighbours) -> dict[str, int]:
    """The row number of the entity that each adjective stands for.

    It is the commonest neighbour of the entities described as "French ...", among those with a
    name that starts as the adjective does and is not the adjective itself.
    """
    codes, words = pd.factorize(entities["description"].str.extract(_OPENING_ADJECTIVE)[0])
    described = np.flatnonzero(codes >= 0)
    members = csr_array(
        (np.ones(len(described)), (codes[described], described)), (len(words), len(entities))
    )
    shared = (members @ neighbours.graph).tocoo()
    needed = np.maximum(_FEWEST_ENTITIES, _LEAST_SHARE * members.sum(axis=1)[shared.row])
    adjectives: dict[str, int] = {}
    for at in sorted(np.flatnonzero(shared.data >= needed), key=lambda at: -shared.data[at]):
        word, entity = words[shared.row[at]], int(shared.col[at])
        label = entities["name"].iloc[entity]
        names = " ".join([label, *entities["aliases"].iloc[entity]])
        if word not in label and re.search(rf"\b{word[:2]}[a-z]", names):
            adjectives.setdefault(word, entity)
    return adjectives
