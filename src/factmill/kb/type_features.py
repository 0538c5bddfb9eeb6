"""What hints at an entity's type: its roles in the KB, and the words around its mentions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from factmill.kb.incidence import Incidence, count_matrix, encode, unit_rows
from factmill.kb.values import is_value

TAGGED = "tagged as "


@dataclass(frozen=True)
class TypeFeatures:
    """A row of features for each entity that is in the KB or in a sentence."""

    ids: pd.Index
    names: pd.Index
    """Each column in words."""
    kb: Incidence
    folds: NDArray[np.int8]
    contexts: csr_array

    @classmethod
    def of(cls, triples: pd.DataFrame, seen: pd.DataFrame) -> Self:
        """From facts that each have their `fold`, and the `context` that each `id` is `seen` in."""
        kb = Incidence(triples[~is_value(triples["tail"])])
        rows, ids = encode(kb.entities.to_series(), seen["id"])
        columns, contexts = pd.factorize(seen["context"])
        names = ("head of " + kb.relations).append(["tail of " + kb.relations, contexts])
        matrix = count_matrix(rows, columns, (len(ids), len(contexts)))
        # The tagger has weighed the words already, so its verdict counts as much as all of them.
        is_tag = contexts.str.startswith(TAGGED)
        parts = [unit_rows(matrix * it[None]) for it in (is_tag, ~is_tag)]
        return cls(ids, names, kb, kb.facts["fold"].to_numpy(), unit_rows(parts[0] + parts[1]))

    def without(self, fold: int) -> csr_array:
        """[entities, features], from every fact that is not in `fold`."""
        roles = unit_rows(self.kb.count_roles(self.folds != fold).sign())
        roles.resize(len(self.ids), roles.shape[1])
        return unit_rows(hstack([roles, self.contexts], format="csr"))
