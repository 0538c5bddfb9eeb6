"""Results as MLflow's artifacts. What a user keeps among them never leaves the work folder."""

from pathlib import Path

from mlflow import MlflowClient

from factmill.runs.folder import WorkFolder
from factmill.runs.ownership import Ownership


def log_result(
    client: MlflowClient, run_id: str, workdir: Path, place: Path, into: str = ""
) -> None:
    """Log the file at `place`, or the files that factmill wrote into that folder."""
    for path in Ownership(WorkFolder(workdir)).files_in(place):
        inside = Path(into, path.parent.relative_to(place.parent))
        client.log_artifact(run_id, str(path), inside.as_posix() if inside.parts else None)
