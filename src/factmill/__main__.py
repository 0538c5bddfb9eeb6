"""The `factmill` command, which runs the project from any folder."""

import os

from factmill.config.presets import CONF


def main() -> None:
    """Do what `kedro run` does in the project's own folder."""
    os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(CONF / "logging.yml"))
    # Kedro reads its logging configuration when it is imported.
    from kedro.framework.project import configure_project

    from factmill.cli import run

    configure_project("factmill")
    run(prog_name="factmill")


if __name__ == "__main__":
    main()
