"""How the parameters of a command join those that its work folder remembers."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from factmill.config.options import Inputs, Options, flatten, overlay, unknown_parameter
from factmill.config.presets import resolve
from factmill.core.errors import FactmillError
from factmill.datasets.files import JsonDataset
from factmill.datasets.stored.model import MODEL_FOLDER
from factmill.pipeline_registry import MAIN_JOB
from factmill.runs.folder import WorkFolder
from factmill.runs.language import MULTILINGUAL, has_english_text

logger = logging.getLogger(__name__)

_NOT_ENGLISH = (
    "The text is not in English, so this folder gets a multilingual encoder, and no tagger of new "
    "entities. docs/methods/model.md tells how to give it one."
)
_THIS_RUN_ONLY = {"workdir", "force", "scheduler"}
_INPUTS = set(Inputs.model_fields)
_DEMO_FILES = {"corpus": "corpus", "triples": "triples.tsv", "entities": "entities.tsv"}


class FolderUse(StrEnum):
    """What a work folder is used for. Inputs never carry over from one use to another."""

    DEMO = "demo"
    DOCUMENTS = "documents"
    LABELLED = "labelled sentences"
    PREDICTION = "prediction"


@dataclass(frozen=True)
class Request:
    """What a command asks for."""

    folder: WorkFolder
    kind: FolderUse
    remembered: dict[str, Any]
    """What the folder is to remember: only what was given, so that a new preset takes effect."""
    options: Options

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Self:
        """Lay `params` over those of their work folder. A null takes a parameter back."""
        given = {name: _located(name, value) for name, value in params.items()}
        folder = _work_folder(given.get("workdir") or _located("workdir", Options().workdir))
        earlier = folder.parameters()
        if _next_kind(_kind(earlier), given) != _kind(earlier):
            earlier = {name: value for name, value in earlier.items() if name not in _INPUTS}
        _check_unset(given)
        merged = _without_nulls(overlay(earlier, given))
        kind = _kind(merged)
        implied = {"workdir": str(folder.path)}
        if kind is FolderUse.DEMO:
            implied |= {name: str(folder.demo / file) for name, file in _DEMO_FILES.items()}
        options = resolve(overlay(_model_settings(merged), merged) | implied)
        if _is_preset_open(merged, given) and not has_english_text(options):
            logger.warning(_NOT_ENGLISH)
            merged = overlay(MULTILINGUAL, merged)
            options = resolve(merged | implied)
        remembered = {name: merged[name] for name in sorted(merged.keys() - _THIS_RUN_ONLY)}
        return cls(folder, kind, remembered, options)

    @property
    def has_users_results(self) -> bool:
        """Whether the folder holds anything but the demo's results."""
        used_for = _kind(self.folder.parameters())
        return used_for is not FolderUse.DEMO or self.folder.has_unrecorded_results()

    @property
    def job(self) -> str:
        """The pipeline that makes all of the folder's results."""
        if self.kind is FolderUse.LABELLED:
            return "experiments" if self.options.study else "benchmark"
        return "predict" if self.kind is FolderUse.PREDICTION else MAIN_JOB


def _is_preset_open(params: Mapping[str, Any], given: Mapping[str, Any]) -> bool:
    """Whether new text is `given` to train on, with no choice of the models that read it."""
    chosen = {"preset", "model", "study", "training.transformer"} & flatten(params).keys()
    return not chosen and bool(given.get("corpus") or given.get("train"))


def _work_folder(workdir: object) -> WorkFolder:
    if not isinstance(workdir, str) or not Path(workdir).is_absolute() or Path(workdir).is_file():
        raise FactmillError(f"`workdir` must be a local folder, and {workdir} is not.")
    return WorkFolder(Path(workdir))


def _located(name: str, value: Any) -> Any:
    """A local path made absolute, so that a later command may start in another folder."""
    if isinstance(value, Mapping):
        return {key: _located(f"{name}.{key}", setting) for key, setting in value.items()}
    if value is None or not _is_path(name, str(value)):
        return value
    return os.path.abspath(Path(str(value)).expanduser())  # noqa: PTH100 - a link keeps its name


def _is_path(name: str, text: str) -> bool:
    if name in ("training.transformer", "mentions.teacher"):  # or else a name on the model hub
        return Path(text).expanduser().is_dir()
    if name == "study" and not Path(text).suffix:  # a built-in one
        return False
    return name in _INPUTS | {"workdir"} and "://" not in text


def _kind(params: Mapping[str, Any]) -> FolderUse:
    named = {name for name, value in params.items() if value is not None}
    if named & {"train", "val", "test"}:
        return FolderUse.LABELLED
    if "model" in named:
        return FolderUse.PREDICTION
    return FolderUse.DOCUMENTS if named & _DEMO_FILES.keys() else FolderUse.DEMO


def _next_kind(earlier: FolderUse, given: Mapping[str, Any]) -> FolderUse:
    """The folder's use goes on unless an input is given that it has no place for."""
    asked = _kind(given)
    if asked is FolderUse.DOCUMENTS and earlier is FolderUse.LABELLED:
        return asked if given.get("corpus") else earlier
    if asked is FolderUse.DOCUMENTS and earlier is FolderUse.PREDICTION:
        return asked if given.get("corpus") and given.get("triples") else earlier
    return earlier if asked is FolderUse.DEMO else asked


def _model_settings(params: Mapping[str, Any]) -> dict[str, Any]:
    """New text is read with the settings that the model's own text was read with."""
    trained = WorkFolder(Path(params["model"])).parameters() if "model" in params else {}
    for section in ("alignment", "decoding") if "model" in params else ():
        # The folder's parameters may have moved on since, or have been left behind in a copy.
        if (kept := JsonDataset(f"{params['model'] / MODEL_FOLDER}/{section}.json")).exists():
            trained[section] = kept.load()
    return {name: value for name, value in trained.items() if name not in _INPUTS}


def _check_unset(given: Mapping[str, Any]) -> None:
    known = {*Options.model_fields, *flatten(Options().model_dump())}
    for name, value in flatten(given).items():
        if value is None and name not in known:
            raise FactmillError(unknown_parameter(name))


def _without_nulls(params: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _without_nulls(value) if isinstance(value, Mapping) else value
        for name, value in params.items()
        if value is not None
    }
