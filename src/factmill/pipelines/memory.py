"""A pipeline's nodes as plain calls, for callers that keep no work folder."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

from kedro.pipeline import Pipeline

from factmill.features.text import TextShards
from factmill.tables.partitioned import PartitionedTable


def compute(pipeline: Pipeline, given: Mapping[str, Any], *wanted: str) -> dict[str, Any]:
    """The `given` datasets, with the `wanted` ones and all that had to be made on the way.

    A setting such as `params:training.epochs` may be given through its section, `params:training`.
    """
    makers = {name: node for node in pipeline.nodes for name in node.outputs}
    known = dict(given)

    def get(name: str) -> Any:
        if name not in known and name.startswith("params:"):
            section, *path = name.split(".")
            return reduce(getattr, path, known[section])
        if name not in known:
            made = makers[name].run({it: get(it) for it in makers[name].inputs})
            known.update({it: _computed(data) for it, data in made.items()})
        return known[name]

    for name in wanted:
        get(name)
    return known


def _computed(data: Any) -> Any:
    """What saving and loading would give: partitions and shards are made once."""
    if isinstance(data, PartitionedTable):
        return PartitionedTable.of(*data)
    return list(data) if isinstance(data, TextShards) else data
