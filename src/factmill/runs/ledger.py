"""What each result in a work folder was made from, and so whether it is still up to date."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Any

from kedro.io import DataCatalog
from kedro.pipeline import Node, Pipeline
from pydantic_core import to_jsonable_python

from factmill.core.errors import FactmillError
from factmill.datasets.files import FORMAT, StoredDataset, draft_of
from factmill.datasets.stored.artifact import CheckpointDataset
from factmill.runs.fingerprints import Fingerprint, digest, fingerprint
from factmill.runs.ownership import Ownership

Recipe = dict[str, Any]
"""All that decides a node's outputs, as JSON."""


def places_of(job: Pipeline, catalog: DataCatalog) -> list[Path]:
    """The files and folders that `job` writes."""
    datasets = map(catalog.get, sorted(job.all_outputs()))
    return [it.filepath for it in datasets if isinstance(it, StoredDataset)]


class Ledger:
    """The record of one job's results, kept in its work folder."""

    def __init__(self, ownership: Ownership, job: Pipeline, catalog: DataCatalog) -> None:
        folder = self._folder = ownership.folder
        self._ownership, self._job, self._catalog = ownership, job, catalog
        self._makers = {name: node for node in job.nodes for name in node.outputs}
        self._made = folder.read("made")
        self._known = {name: Fingerprint(*pair) for name, pair in folder.read("seen").items()}
        self._contents: dict[str, str | None] = {}
        self._versions = {"factmill": version("factmill"), "format": FORMAT}

    def results(self, node: Node) -> dict[str, StoredDataset[Any, Any]]:
        """The files and folders that `node` writes, by name."""
        datasets = {name: self._catalog.get(name) for name in node.outputs}
        return {name: it for name, it in datasets.items() if isinstance(it, StoredDataset)}

    def in_memory(self, node: Node) -> dict[Node, set[str]]:
        """The inputs of `node` that are never stored, by the node that makes them."""
        passed = {
            parent: set(node.inputs) & set(parent.outputs) - self.results(parent).keys()
            for parent in sorted({self._makers[it] for it in node.inputs if it in self._makers})
        }
        return {parent: names for parent, names in passed.items() if names}

    def checkpoints(self, node: Node) -> dict[str, CheckpointDataset]:
        """The folders in which `node` keeps its progress, by name."""
        datasets = {name: self._catalog[name] for name in node.inputs}
        return {name: it for name, it in datasets.items() if isinstance(it, CheckpointDataset)}

    def check_sources(self, nodes: Iterable[Node]) -> None:
        """Refuse the inputs from outside that cannot be read, or that the job would write to."""
        places = places_of(self._job, self._catalog)
        written = [
            it.resolve() for place in places for it in (place, *self._ownership.paths(place))
        ]
        outside = dict.fromkeys(
            it for node in nodes for it in node.inputs if it not in self._makers
        )
        for name in outside:
            if location := self._location(name):
                source = Path(location.removeprefix("file://")).resolve()
                if any(it.is_relative_to(source) for it in written):
                    raise FactmillError(
                        f"{location} is an input, and a run in {self._folder.path} would write "
                        "to it. Give a copy under another name, or choose another `workdir`."
                    )
                self._look(name, location)

    @contextmanager
    def saving(self, nodes: Iterable[Node]) -> Iterator[None]:
        """Let `nodes` save to drafts. Each whole one then takes its place, after a failure too."""
        with ExitStack() as stack:
            for node in nodes:
                for result in self.results(node).values():
                    stack.enter_context(self._saving(result))
            yield

    def has_run(self, node: Node) -> bool:
        """Whether the folder ever held results of `node`."""
        return any(name in self._made for name in node.outputs)

    def is_fresh(self, node: Node) -> bool:
        """Whether the results of `node` are as it left them, and made from its present inputs."""
        recorded = {name: self._made.get(name, {}) for name in self.results(node)}
        return all(self._entry(name).items() <= it.items() for name, it in recorded.items())

    def outdated(self, forced: Collection[Node] = ()) -> set[Node]:
        """The job's nodes that are not fresh or are `forced`, and all that follow from them."""
        stale: set[Node] = set()
        parents = self._job.node_dependencies
        for node in self._job.nodes:
            if node in forced or parents[node] & stale or not self.is_fresh(node):
                stale.add(node)
        return stale

    def record(self, node: Node) -> None:
        """Note that `node` has just saved its results."""
        for name in self.results(node):
            self._made[name] = self._entry(name)
        self.save()

    def forget(self, names: Iterable[str]) -> None:
        """Take these results for never made."""
        for name in list(names):
            self._made.pop(name, None)

    def replace(self, name: str, data: Any) -> None:
        """Save a result that no node of this run has made."""
        with self._saving(self.results(self._makers[name])[name]):
            self._catalog.save(name, data)

    def inherit(
        self, nodes: Iterable[Node], missing: Collection[str], poorer: Collection[str]
    ) -> None:
        """Take `nodes` for up to date, though another factmill did their work.

        It had no such results as the `missing` ones, which are made only if a node needs them.
        The `poorer` ones would come out otherwise today, and are then made again too.
        """
        for node in nodes:
            for name in self.results(node):
                self._made[name] = self._entry(name) | {
                    "is_missing": name in missing,
                    "is_poorer": name in poorer,
                }

    def require_inputs(self, forced: Collection[Node]) -> None:
        """Make each missing result due that a node which is due, or is `forced`, would read."""
        while needed := [
            name
            for node in self.outdated(forced)
            for name in node.inputs
            if self._made.get(name, {}).get("is_missing")
        ]:
            self.forget(
                [*needed, *(name for name, it in self._made.items() if it.get("is_poorer"))]
            )

    def save(self) -> None:
        """Write down what is known, so that no unchanged file is read again."""
        self._ownership.save()
        self._folder.write("made", self._made)
        self._folder.write("seen", {name: list(pair) for name, pair in self._known.items()})

    @contextmanager
    def _saving(self, result: StoredDataset[Any, Any]) -> Iterator[None]:
        place, draft = result.filepath, draft_of(result.filepath)
        try:
            result.filepath = draft
            yield
        finally:
            result.filepath = place
            if draft.exists():
                self._ownership.install(draft, place)

    def _entry(self, name: str) -> dict[str, Any]:
        return {"content": self.identity(name), "from": self._recipe(self._makers[name])}

    def _recipe(self, node: Node) -> Recipe:
        names = sorted(set(node.inputs) - self.checkpoints(node).keys())
        inputs = {name: self.identity(name) for name in names}
        return {"node": node.name, **self._versions, "inputs": inputs}

    def identity(self, name: str) -> Any:
        """What stands for a dataset in a recipe: a setting's value, or a digest."""
        if name == "parameters" or name.startswith("params:"):
            return to_jsonable_python(self._catalog[name].load())
        location = self._location(name)
        if location is None:  # it lives in memory, or is an optional file that was not given
            return digest(self._recipe(self._makers[name])) if name in self._makers else None
        entry = self._catalog.config_resolver.config.get(name, {})
        settings = {key: entry[key] for key in entry.keys() - {"filepath", "metadata"}}
        # A file's name tells its format, so it counts; where the file lies does not.
        return digest([PurePosixPath(location).name, self.content(name), settings])

    def content(self, name: str) -> str | None:
        """The digest of a dataset's files."""
        location = str(self._location(name))
        if name in self._makers:
            return self._ownership.content(Path(location))
        if name not in self._contents:
            try:
                self._look(name, location)
            except FactmillError:
                # Later stages can be rerun after the user's own files have gone.
                last = self._known.get(name)
                self._contents[name] = last.content if last else None
        return self._contents[name]

    def _look(self, name: str, location: str) -> None:
        self._known[name] = fingerprint(location, self._known.get(name))
        self._contents[name] = self._known[name].content

    def _location(self, name: str) -> str | None:
        dataset = self._catalog[name]
        filepath = (
            None if isinstance(dataset, CheckpointDataset) else getattr(dataset, "filepath", None)
        )
        return None if filepath is None else str(filepath)
