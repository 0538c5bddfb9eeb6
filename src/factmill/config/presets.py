"""Named sets of settings, which lie under a user's own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from factmill.config.options import Options, overlay
from factmill.core.errors import FactmillError

_PACKAGE = Path(__file__).parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
"""The project's configuration: inside an installed wheel, or at the top of a checkout."""


def resolve(params: Mapping[str, Any]) -> Options:
    """The options that `params` give, over those of the preset that they name."""
    presets = {path.stem: path for path in sorted((CONF / "base" / "presets").glob("*.yml"))}
    name = str(params.get("preset", "default"))
    if name not in presets:
        raise FactmillError(f"There is no preset `{name}`. Choose from {', '.join(presets)}.")
    settings = yaml.safe_load(presets[name].read_bytes()) or {}
    return Options.of(overlay(settings, params))
