"""A work folder of format 1. Its model and scores stay in force for as long as their inputs do."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import DataCatalog, DatasetError
from kedro.pipeline import Node, Pipeline

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.corpus import numbered
from factmill.datasets.stored.artifact import ArtifactDataset
from factmill.datasets.stored.table import PartitionedDataset
from factmill.kb.values import VALUE_TYPES
from factmill.migration.model import upgrade_extractor
from factmill.migration.tables import UPGRADES, upgrade_table
from factmill.pipeline_registry import stage_of
from factmill.runs.fingerprints import digest
from factmill.runs.ledger import Ledger
from factmill.runs.ownership import Ownership
from factmill.tables import ENTITY_TYPES, NEW_ENTITIES, empty
from factmill.tables.lookup import is_among

_QUICK_STAGES = ("decoding", "evaluation", "reporting")
_PACKAGING = "package_model"
"""These stages and this node simply run again."""

_RESHAPED = {"sentences", "links", "bags"}
"""Format 1 has datasets of these names, but not in a form that today's nodes read."""

_TYPES = [
    f"factmill.datasets.{name}"
    for name in (
        "bundle.BundleDataset", "corpus.CorpusDataset", "exports.ExportsDataset",
        "files.FolderDataset", "files.JsonDataset", "files.TextDataset", "kb.EntitiesDataset",
        "kb.RelationsDataset", "kb.TriplesDataset", "labelled.LabelledDataset",
        "overrides.AffinitiesDataset", "overrides.RulesDataset", "reviews.ReviewsDataset",
        "study.StudyBytesDataset", "study.StudyDataset", "study.StudyJsonDataset",
        "study.StudyTableDataset", "study.StudyTextDataset", "table.PartsDataset",
        "table.TableDataset", "trained.EarlierModelDataset", "trained.TrainedDataset",
        "vectors.VectorsDataset",
    )
]  # fmt: skip
_INGESTION = {"language", "encoding", "text_column", "na_label", "max_document_mb", "max_expansion"}


def migrate(ownership: Ownership, job: Pipeline, catalog: DataCatalog) -> None:
    """Carry over what is up to date in a folder of format 1. Any other folder is left alone."""
    folder = ownership.folder
    made = folder.read("made")
    if not any(entry["from"]["format"] == 1 for entry in made.values()):
        return
    ledger = Ledger(ownership, job, catalog)
    record = _OldRecord(made, ledger, catalog)
    unedited = {name for name in made if name in catalog and record.is_unedited(name, ownership)}
    for name in unedited:
        ownership.vouch(_path(catalog, name))

    nodes = [it for it in job.nodes if stage_of(it) not in _QUICK_STAGES and it.name != _PACKAGING]
    outputs = {name for node in nodes for name in ledger.results(node)}
    kept = outputs & made.keys() - _RESHAPED
    is_whole = kept <= unedited and {"scores", "study_tables"} & kept
    ledger.forget(made)
    if is_whole and all(map(record.is_fresh, kept)) and _reads_alike(job, catalog, ledger):
        upgraded: dict[str, Any] = {
            it: upgrade_table(it, _path(catalog, it)) for it in kept & UPGRADES.keys()
        }
        if "scores" in kept:
            extractor = ArtifactDataset(str(folder.path / "06_models" / "extractor"))
            upgraded |= upgrade_extractor(extractor.load())
            upgraded |= {"found_entities": empty(NEW_ENTITIES), "new_types": empty(ENTITY_TYPES)}
        if "documents" in kept:
            upgraded["documents"] = numbered(it.assign(columns="") for it in _documents(catalog))
        for name in sorted(upgraded.keys() & outputs):
            ledger.replace(name, upgraded[name])
        poorer = ["triples"]  # format 1 took dates and numbers for entities
        ledger.inherit(nodes, outputs - kept - upgraded.keys(), poorer)
    ledger.save()


class _OldRecord:
    """Format 1's ledger, in which a dataset's identity includes the name of its class."""

    def __init__(self, made: dict[str, Any], ledger: Ledger, catalog: DataCatalog) -> None:
        self._made, self._ledger, self._catalog = made, ledger, catalog
        self._fresh: dict[str, bool] = {}

    def is_unedited(self, name: str, ownership: Ownership) -> bool:
        """Whether a result, of this job or another, is as it was written."""
        content = ownership.content(_path(self._catalog, name))
        return self._is(name, content, self._made[name]["content"])

    def is_fresh(self, name: str) -> bool:
        """Whether a result was made from the inputs and settings that the run has now."""
        if name not in self._fresh:
            inputs = self._made[name]["from"]["inputs"]
            self._fresh[name] = all(self._is_unchanged(*it) for it in inputs.items())
        return self._fresh[name]

    def _is_unchanged(self, name: str, recorded: Any) -> bool:
        if name.startswith("params:"):
            now = self._ledger.identity(name)  # a section has more settings today
            return bool(
                recorded.items() <= now.items() if isinstance(now, dict) else now == recorded
            )
        if name in self._made:
            return self._made[name]["content"] == recorded and self.is_fresh(name)
        if getattr(self._catalog[name], "filepath", None) is None:
            return recorded is None
        return self._is(name, self._ledger.content(name), recorded)

    def _is(self, name: str, content: str | None, recorded: str | None) -> bool:
        entry = self._catalog.config_resolver.config[name]
        settings = {key: entry[key] for key in entry.keys() - {"filepath", "metadata"}}
        if name == "links":
            settings["schema"] = "LINKS"
        if options := settings.get("options"):
            given = {key: it for key, it in options.items() if key in _INGESTION or it is not None}
            settings["options"] = given | {"encoding": options["encoding"] or "windows-1252"}
        file = [_path(self._catalog, name).name, content]
        return any(digest([*file, settings | {"type": kind}]) == recorded for kind in _TYPES)


def _reads_alike(job: Pipeline, catalog: DataCatalog, ledger: Ledger) -> bool:
    """Whether the KB and the documents are read today as they were then. Some were misread."""
    for node in job.nodes:
        if node.name in ("read_kb", "read_corpus") and _has_sources(node, ledger):
            try:
                now = node.run({name: catalog.load(name) for name in node.inputs})
                if not _is_alike(catalog, now):
                    return False
            except (FactmillError, DatasetError):  # the run itself will say what is wrong
                return False
    return True


def _has_sources(node: Node, ledger: Ledger) -> bool:
    """Where the user's files have gone, the stored tables are all there is."""
    try:
        ledger.check_sources([node])
    except FactmillError:
        return False
    return True


def _is_alike(catalog: DataCatalog, now: dict[str, Any]) -> bool:
    """Whether the stored tables hold what is read `now`, but for values, which it never found."""
    if "documents" in now:
        old, new = (
            [hash(text) for part in it for text in part["text"]]
            for it in (_documents(catalog), now["documents"])
        )
        return old == new
    names = now["relation_names"]
    valued = names.loc[names["tail_type"].isin(VALUE_TYPES), "relation"]
    stored = {
        it: upgrade_table(it, _path(catalog, it))
        for it in ("triples", "relation_names", "entities")
    }
    values = stored["triples"].loc[stored["triples"]["relation"].isin(valued), "tail"]

    def content(tables: dict[str, pd.DataFrame]) -> list[str]:
        of_relations = (tables[it] for it in ("triples", "relation_names"))
        kept = [it[~it["relation"].isin(valued)].iloc[:, :3] for it in of_relations]
        kept.append(tables["entities"][~is_among(tables["entities"]["id"], values)])
        return [it.to_json(orient="values") for it in kept]

    return content(stored) == content(now)


def _documents(catalog: DataCatalog) -> Iterable[pd.DataFrame]:
    return PartitionedDataset(str(_path(catalog, "documents"))).load()


def _path(catalog: DataCatalog, name: str) -> Path:
    return Path(catalog[name].filepath)  # type: ignore[attr-defined]
