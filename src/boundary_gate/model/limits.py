"""How much input is accepted, so that a huge or hostile file fails at once and does not exhaust the machine."""

from dataclasses import dataclass, fields

from boundary_gate.model.errors import LimitError, SettingError


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Upper bounds on input. Past one, a `LimitError` names it."""

    max_bytes: int = 250_000_000
    """The size of one file, download or text."""
    max_pages: int = 5_000
    """The pages of one PDF."""
    max_unpacked_bytes: int = 1_000_000_000
    """What a zipped format (xlsx, ods, docx) unpacks to."""
    max_depth: int = 100
    """How deeply JSON and Python data are nested. HTML may nest 100 times as deep."""
    max_cells: int = 10_000_000
    """The cells or values of one CSV, spreadsheet, web page, Word file or piece of data."""
    max_text: int = 10_000_000
    """The characters of one handoff."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not isinstance(value, int) or isinstance(value, bool) or value < 1:
                raise SettingError(f"{field.name} must be a whole number above 0, not {value!r}.")


_COUNTED = {
    "max_bytes": "bytes",
    "max_pages": "pages",
    "max_unpacked_bytes": "bytes when unpacked",
    "max_depth": "levels of nesting",
    "max_cells": "cells",
    "max_text": "characters",
}


def check_limit(limits: Limits, limit: str, size: int, name: str, *, per_level: int = 1) -> None:
    """Raise `LimitError` if `size` is past the field of `limits` called `limit`. `name` is the input's name.

    `per_level` is how many of the input's own units each one of the limit allows.
    """
    allowed = getattr(limits, limit)
    if size > allowed:
        raise LimitError(
            f"{name} has more than {allowed * per_level:,} {_COUNTED[limit]}, which is the limit. "
            f"Raise it with limits=Limits({limit}=...)."
        )


class CellBudget:
    """A running count of one input's cells, taken before they are made: a span of a few bytes can ask for billions."""

    def __init__(self, limits: Limits, name: str) -> None:
        self._limits = limits
        self._name = name
        self._spent = 0

    def spend(self, cells: int) -> None:
        self._spent += cells
        check_limit(self._limits, "max_cells", self._spent, self._name)
