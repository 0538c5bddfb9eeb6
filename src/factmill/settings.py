"""Kedro's project settings."""

from factmill.config.presets import CONF
from factmill.hooks.tracking import TrackingHook
from factmill.runs.config import ConfigLoader, SettingsContext
from factmill.runs.session import Session

CONF_SOURCE = str(CONF)
CONFIG_LOADER_CLASS = ConfigLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local" if (CONF / "local").is_dir() else "base",
    "merge_strategy": {"parameters": "soft"},
}
CONTEXT_CLASS = SettingsContext
SESSION_CLASS = Session
HOOKS = (TrackingHook(),)

# Kedro-Viz's hooks would write statistics of every run into the folder that it starts from.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
