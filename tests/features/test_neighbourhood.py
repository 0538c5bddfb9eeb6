from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from factmill.candidates.splits import pair_hash
from factmill.features.neighbourhood import SLICES, Neighbourhood
from factmill.tables import FACT, PAIR

PAIRS = pd.DataFrame(permutations("abcdefgz", 2), columns=PAIR)
SLICE = dict(zip(map(tuple, PAIRS.to_numpy()), pair_hash(PAIRS) % SLICES, strict=True))
ENTITY = st.sampled_from("abcdefg")
KBS = st.sets(st.tuples(ENTITY, st.sampled_from("pqr"), ENTITY), max_size=60)


def graph_of(facts):
    return Neighbourhood(pd.DataFrame(sorted(facts), columns=FACT, dtype="str"), seed=0)


def edges_seen(graph, facts, pair):
    for head, relation, tail in facts:
        if head != tail and SLICE[head, tail] != SLICE[pair]:
            step = 2 * graph.relations.get_loc(relation)
            yield from [(head, step, tail), (tail, step + 1, head)]


@given(KBS)
def test_signatures_and_paths_are_those_of_the_graph_without_the_pairs_slice(facts):
    graph = graph_of(facts)
    signatures, paths = graph.signatures(PAIRS, "tail").toarray(), graph.paths(PAIRS)
    for number, (head, tail) in enumerate(SLICE):
        edges = list(edges_seen(graph, facts, (head, tail)))
        steps = [step for start, step, _ in edges if start == tail]
        assert signatures[number].tolist() == [steps.count(step) for step in range(graph.steps)]
        walks = [
            (first * graph.steps + second, via)
            for start, first, via in edges
            for middle, second, end in edges
            if (start, middle, end) == (head, via, tail)
        ]
        kinds, ways, vias = np.array(paths[1:])[:, paths.pair == number]
        assert dict(zip(kinds, ways, strict=True)) == Counter(kind for kind, _ in walks)
        assert set(zip(kinds, graph.entities[vias], strict=True)) <= set(walks)
