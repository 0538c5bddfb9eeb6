"""Kedro's configuration, with parameters validated and open to the catalog as `${param:name}`."""

import warnings
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, cast

from kedro.config import MissingConfigException, OmegaConfigLoader
from kedro.framework.context import KedroContext
from omegaconf import OmegaConf
from yaml import YAMLError

from factmill.config.options import overlay
from factmill.core.errors import FactmillError
from factmill.runs.parameters import Request

# Kedro registers its own resolvers in a way that OmegaConf has deprecated.
warnings.filterwarnings("ignore", "register_new_resolver", module="kedro")


class ConfigLoader(OmegaConfigLoader):
    """Joins the parameters of the files, the command, the work folder and the preset."""

    def __init__(
        self,
        conf_source: str | Path,
        env: str | None = None,
        runtime_params: dict[str, Any] | None = None,
        **arguments: Any,
    ) -> None:
        try:
            super().__init__(conf_source, env, **arguments)
            from_files = self["parameters"]
        except (MissingConfigException, YAMLError) as error:
            raise FactmillError(str(error)) from None
        self.request = Request.of(overlay(from_files, runtime_params or {}))
        self.runtime_params = runtime_params or {}

    def __getitem__(self, key: str) -> dict[str, Any]:
        # OmegaConf has one set of resolvers for all the loaders in a process.
        OmegaConf.register_resolver("param", self._parameter, replace=True)
        return super().__getitem__(key)

    def _parameter(self, name: str) -> Any:
        return reduce(getitem, name.split("."), self.request.options.model_dump(mode="json"))


class SettingsContext(KedroContext):
    """Hands nodes each stage's settings as their validated object."""

    @property
    def params(self) -> dict[str, Any]:
        """Every parameter, defaults included, and as `reader` the reader's part of `training`."""
        options = cast(ConfigLoader, self.config_loader).request.options
        return dict(options, reader=options.training.reader())
