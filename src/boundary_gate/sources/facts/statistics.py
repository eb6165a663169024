"""The units of a study's figures, where a cell's own arithmetic or the name of a statistic settles them."""

import re
from functools import lru_cache

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import Header
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.units import PERCENT, PERCENT_UNIT, Unit, is_physical
from boundary_gate.sources.facts.columns import Column, first_unit
from boundary_gate.sources.readers.layout.notation import (
    COUNT_AND_SHARE,
    GROUP_SIZE,
    INTERVAL,
    P_VALUE,
    P_VALUE_NAME,
    STATISTIC,
    is_statistic,
)
from boundary_gate.sources.readers.layout.words import any_of

_WORDS = load("studies")
_UNITLESS = re.compile(rf"(?:^| )(?:(?i:{any_of(_WORDS['unitless'])})|[aA]?(?:OR|RR|HR))(?: ?\(?95 ?% ?CI\)?)?$")
_BARE = r"\d[\d.,]*"
_PAIR = re.compile(rf"{_BARE} ?[(\[]<? ?{_BARE}[)\]]")
_FRACTION_FIRST = re.compile(rf"{_BARE} ?/ ?{_BARE} ?[(\[]{_BARE} ?%?[)\]]")
_FRACTION_LAST = re.compile(rf"{_BARE}%? ?[(\[]{_BARE} ?/ ?{_BARE}[)\]]")
_WITH_BOUNDS = re.compile(rf"{_BARE} ?{INTERVAL.pattern}")

Units = tuple[Unit | None, ...]


def settled_units(
    text: str, cell: list[Quantity], labels: list[Header], sections: list[Header], column: Column
) -> Units | None:
    """A unit for each figure of a cell, or None to leave them to the headers."""
    if not cell:
        return None
    name = labels[-1].text if labels else ""
    if _is_unitless(name, column.estimate or column.text) or (
        cell[0].size <= 1 and _is_p_value(text, name, column.text)
    ):
        return (None,) * len(cell)
    if len(cell) == 1:
        is_count = cell[0].step == 1 and column.unit == PERCENT_UNIT and column.counts
        return (None,) if is_count and not first_unit(labels) else None
    if len(cell) == 3 and _FRACTION_FIRST.fullmatch(text) and _is_share(cell[2], cell[0], cell[1].size):
        return None, None, PERCENT_UNIT
    if len(cell) == 3 and _FRACTION_LAST.fullmatch(text) and _is_share(cell[0], cell[1], cell[2].size):
        return PERCENT_UNIT, None, None
    is_pair = len(cell) == 2 and _PAIR.fullmatch(text)
    if not any(map(STATISTIC.search, (name, column.text))):
        units = (column.unit, *(header.unit for header in (*labels, *sections[:1])))
        has_unit = any(unit and unit != PERCENT_UNIT for unit in units) or any("%" in label.text for label in labels)
        counted = _counted(cell, name, column, has_unit=has_unit) if is_pair else None
        if counted:
            return counted
    return _measured(text, cell, labels, sections, column)


@lru_cache(maxsize=4096)
def _is_unitless(name: str, header: str) -> bool:
    # A row called "HR" is as often a heart rate.
    return bool(_UNITLESS.search(header)) or name.lower() in _WORDS["unitless"]


def _is_p_value(text: str, name: str, header: str) -> bool:
    return text[0] in "0.<>≤≥pP" and bool(
        P_VALUE.match(text) or P_VALUE_NAME.search(name) or P_VALUE_NAME.search(header)
    )


def _is_share(share: Quantity, count: Quantity, whole: float) -> bool:
    return count.step == 1 and count.size <= whole > 0 and abs(100 * count.size / whole - share.size) <= share.step


def _counted(cell: list[Quantity], name: str, column: Column, *, has_unit: bool) -> Units | None:
    """The size of the group shows which of "35 (72.9)" is the count."""
    if whole := max((float(size.replace(",", "")) for size in GROUP_SIZE.findall(column.text)), default=0):
        first, second = _is_share(cell[0], cell[1], whole), _is_share(cell[1], cell[0], whole)
        if first and not second and (cell[0].step < 1 or cell[1].size > 100):
            return PERCENT_UNIT, None
        # Missing cases make a share larger, never much smaller. So this is a mean and its spread.
        is_too_small = cell[0].step == 1 and cell[1].size + 1 < 70 * cell[0].size / whole
        if is_too_small and not (first or has_unit or COUNT_AND_SHARE.search(name)):
            return None, None
    is_said = COUNT_AND_SHARE.search(name) and cell[0].step == 1 and cell[1].size <= 100
    return (None, PERCENT_UNIT) if is_said or (not cell[1].bracketed and _says_counts(cell, column)) else None


def _says_counts(cell: list[Quantity], column: Column) -> bool:
    return column.counts and cell[0].step == 1 and cell[1].size <= 100


def _measured(
    text: str, cell: list[Quantity], labels: list[Header], sections: list[Header], column: Column
) -> Units | None:
    """An estimate and its spread are in one unit."""
    own = first_unit(labels)
    name = labels[-1].text if labels else ""
    if not own and is_statistic(name):  # "Range" under "Age, years"
        unit = first_unit(sections[:1])
        return (unit,) * len(cell) if unit and is_physical(unit.dimension) else None
    said = (name, column.text)
    if column.counts or COUNT_AND_SHARE.search(name) or any(quantity.unit for quantity in cell):
        return None
    unit = own or column.unit
    if unit and unit.dimension == PERCENT and _WITH_BOUNDS.fullmatch(text) and len(cell) == 3:
        return (unit,) * 3 if own and cell[1].size <= cell[0].size <= cell[2].size <= 100 else None
    if unit and unit.dimension != PERCENT and _PAIR.fullmatch(text) and any(map(STATISTIC.search, said)):
        return (unit,) * len(cell) if cell[0].step == 1 and not any("%" in each for each in said) else None
    return None


def sections_over(labels: list[Header], sections: list[Header]) -> list[Header]:
    """A section of shares may have run on over a row that has a unit of its own."""
    own = first_unit(labels) if sections else None
    return [s for s in sections if s.unit != PERCENT_UNIT] if own and is_physical(own.dimension) else sections
