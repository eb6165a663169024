"""Stored formats carry a version, so that an old release refuses a new file and does not misread it."""

from boundary_gate.model.errors import SettingError

RELEASE = "0.2.0"
"""The version of the library."""


def refuse_newer(data: object, key: str, known: int) -> None:
    """Raise `SettingError` if the stored record's version, under `key`, is past the one that this release knows."""
    version = data.get(key) if isinstance(data, dict) else None
    if isinstance(version, int) and version > known:
        raise SettingError(f"its {key} is {version}, and this release reads up to {known}: upgrade boundary-gate")
