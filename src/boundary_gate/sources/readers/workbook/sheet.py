"""One sheet as its file stores it, whatever the format."""

from collections.abc import Sequence
from datetime import date, time, timedelta
from typing import NamedTuple


class Stored(NamedTuple):
    value: str | float | date | time | timedelta
    code: str = "General"
    """Its number format, in Excel's notation."""
    white_on_white: bool = False


class Sheet(NamedTuple):
    name: str
    cells: dict[tuple[int, int], Stored]
    """By row and column, from 0."""
    merges: list[tuple[range, range]]
    """The rows and the columns of each merged area."""
    uncalculated: int = 0
    """How many formulas were saved without their results."""
    hidden: bool = False
    hidden_rows: Sequence[range] = ()
    hidden_columns: Sequence[range] = ()
