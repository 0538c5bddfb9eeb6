"""The KB as sparse matrices, from which types, rules and affinity take their counts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from factmill.tables import PAIR

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def count_matrix(rows: Integers, columns: Integers, shape: tuple[int, int]) -> csr_array:
    """How often each row and column occur together."""
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def unit_rows(matrix: csr_array) -> csr_array:
    """Each row scaled to length one, so that products of rows are cosines."""
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return csr_array(diags_array(1 / np.maximum(lengths, 1e-12)) @ matrix)


def encode(known: Sequence[str] | pd.Series, *columns: pd.Series) -> tuple[Integers, pd.Index]:
    """The values of `columns`, end to end, as numbers; and what they stand for, `known` first."""
    codes, values = pd.factorize(pd.concat([pd.Series(known, dtype="str"), *columns]))
    return codes[len(known) :], values


class Incidence:
    """The facts of a KB as numbers, but for those that join an entity to itself.

    The `targets` are the first relations. A role is the head or the tail of one relation: the
    heads' roles come first, then the tails'.
    """

    def __init__(self, triples: pd.DataFrame, targets: Sequence[str] = ()) -> None:
        self.facts = triples[triples["head"] != triples["tail"]]
        ends, self.entities = encode((), self.facts["head"], self.facts["tail"])
        self.head, self.tail = np.split(ends, 2)
        self.relation, self.relations = encode(targets, self.facts["relation"])
        self.targets = len(targets)
        self.sizes = np.bincount(self.relation, minlength=len(self.relations))

    def count_roles(self, used: Flags | slice = slice(None)) -> csr_array:
        """[entities, roles]: in how many of the `used` facts each entity has each role."""
        relation, relations = self.relation[used], len(self.relations)
        return count_matrix(
            np.concatenate([self.head[used], self.tail[used]]),
            np.concatenate([relation, relation + relations]),
            (len(self.entities), 2 * relations),
        )

    @cached_property
    def roles(self) -> csr_array:
        """[entities, roles]: in how many facts each entity has each role."""
        return self.count_roles()

    def side(self, end: str) -> csr_array:
        """[entities, targets]: in how many facts each entity is the `head`, or the `tail`."""
        start = 0 if end == "head" else len(self.relations)
        return self.roles[:, start : start + self.targets]

    @cached_property
    def second_roles(self) -> dict[str, tuple[Floats, dict[str, Floats]]]:
        """For each end, the targets' facts whose entity there could show a second role.

        That is their number, [targets], and by other end how many show each, [targets, targets].
        """
        has = {end: self.side(end).sign() for end in PAIR}
        # An entity with a single fact had no chance to.
        facts = {end: (self.side(end).T * (self.roles.sum(axis=1) > 1)).tocsr() for end in PAIR}
        return {
            end: (own.sum(axis=1), {other: (own @ has[other]).toarray() for other in PAIR})
            for end, own in facts.items()
        }

    def likeness(self, end: str, other_end: str, traits: csr_array) -> Floats:
        """[targets, targets]: the cosine between the `traits` of the entities in two roles."""
        sums = {e: unit_rows(self.side(e).T.tocsr().sign() @ traits) for e in {end, other_end}}
        return np.asarray((sums[end] @ sums[other_end].T).toarray())

    def shared_pairs(self, *, reverse: bool = False) -> Floats:
        """[targets, relations]: how many pairs have both relations, or one each way."""
        forward, backward = self._pairs
        return np.asarray(
            (forward[:, : self.targets].T @ (backward if reverse else forward)).toarray()
        )

    @cached_property
    def _pairs(self) -> tuple[csr_array, csr_array]:
        """[pairs, relations]: the relations of each ordered pair, and those of its reverse."""
        size = len(self.entities)
        keys = np.concatenate([self.head * size + self.tail, self.tail * size + self.head])
        codes, pairs = pd.factorize(keys)
        shape = len(pairs), len(self.relations)
        forward, backward = (
            count_matrix(rows, self.relation, shape) for rows in np.split(codes, 2)
        )
        return forward, backward
