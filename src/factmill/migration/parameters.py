"""The parameters of format 1, whose defaults were not today's."""

from typing import Any


def upgrade_parameters(given: dict[str, Any]) -> dict[str, Any]:
    """Parameters under which a work folder goes on as it did.

    >>> upgrade_parameters({"decoding": {"threshold": 0.4}})
    {'decoding': {'threshold': 0.4, 'suggestions': True}, 'preset': 'fast'}
    """
    preset = given.get("preset", "default")
    return given | {
        "decoding": given.get("decoding", {}) | {"suggestions": True},
        "preset": "fast" if preset == "default" else preset,
    }
