"""A study's YAML file, and the files in the folder that is named after it."""

from pathlib import Path, PurePath
from typing import Any

import yaml
from pydantic import ValidationError

from factmill.config.presets import CONF
from factmill.core.errors import FactmillError
from factmill.datasets.files import BytesDataset, JsonDataset, StoredDataset, TextDataset
from factmill.datasets.inputs.source import File, SourceDataset
from factmill.datasets.stored.table import TableDataset
from factmill.experiments.study import Study

_BUILT_IN = {path.stem: str(path) for path in sorted((CONF / "base" / "studies").glob("*.yml"))}


class StudyDataset(SourceDataset[Study]):
    """A built-in study by its name, or a user's own by its path."""

    def __init__(self, study: str | None, **arguments: Any) -> None:
        super().__init__(_BUILT_IN.get(str(study), study), **arguments)

    def load(self) -> Study:
        """The study, checked."""
        if self.filepath is None or not Path(self.filepath).suffix:
            raise FactmillError(f"`study` must be {', '.join(_BUILT_IN)} or a YAML file's path.")
        file = File.at(self.filepath)
        try:
            return Study.model_validate(yaml.safe_load(file.text()))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise file.error(line, str(error.problem)) from None
        except yaml.YAMLError:
            raise FactmillError(f"{file.name}: is not YAML.") from None
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            cause = first["msg"].removeprefix("Value error, ")
            raise FactmillError(": ".join(filter(None, [file.name, place, f"{cause}."]))) from None


class _InStudyFolder(StoredDataset[Any, Any]):
    """Puts the file in a subfolder with the study's name, so that studies share a work folder."""

    def __init__(self, filepath: str, study: str | None, **arguments: Any) -> None:
        path, name = Path(filepath), PurePath(study or "study").stem
        super().__init__(str(path.parent / name / path.name), **arguments)


class StudyJsonDataset(_InStudyFolder, JsonDataset):
    """A study's JSON file."""


class StudyTableDataset(_InStudyFolder, TableDataset):
    """A study's table."""


class StudyTextDataset(_InStudyFolder, TextDataset):
    """A study's page."""


class StudyBytesDataset(_InStudyFolder, BytesDataset):
    """A study's picture."""
