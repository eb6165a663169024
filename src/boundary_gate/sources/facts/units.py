"""The unit of a figure whose cell shows none, from the headers around it."""

import re

from boundary_gate.language.parse.headers import Header, read_header
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.units import MONEY, PERCENT, PERCENT_UNIT, Unit, is_physical
from boundary_gate.sources.facts.columns import Column, first_unit

_SPREAD = re.compile(r"\b(?:SD|SEM?|IQR|[Mm]ean|[Mm]edian)\b")
_COUNT_AND_SHARE = re.compile(r"\b(?:n|no\.?|number) ?\(%\)", re.I)
_P_VALUE = re.compile(r"p[ -]?values?\b.{0,4}|p(?:\^.{1,3})?", re.I)


def noted_unit(
    labels: list[Header], sections: list[Header], column: Column, outer: Unit | None, cell: list[Quantity], at: int
) -> Unit | None:
    """The unit of figure `at` in a cell. `outer` is the one that stands over the whole table."""
    if _P_VALUE.fullmatch(column.text) and cell[0].size <= 1:
        return None
    if len(cell) == 2 and cell[1].bracketed and cell[0].step == 1:  # "n (%)"
        return PERCENT_UNIT if at == 1 and not _speaks_of_spread(labels, column) else None
    if len(cell) > 1:
        unit = _of_several(labels, sections, column, outer, cell)
    else:
        unit = _nearest(first_unit(labels), column.unit, first_unit(sections), outer)
    return None if unit and unit.dimension == PERCENT and cell[0].number >= 1000 else unit


def labels_with_units(labels: list[Header], column: Column) -> list[Header]:
    """A record's labels, as far as they bear on a column's unit. Under "size_gb", the owner "ml" is only a name."""
    if not (column.unit and column.text.isidentifier() and read_header(column.text).unit):
        return labels
    return [label._replace(unit=None) if label.unit and label.text.isidentifier() else label for label in labels]


def _speaks_of_spread(headers: list[Header], column: Column) -> bool:
    return any(map(_SPREAD.search, (column.text, *(header.text for header in headers))))


def _nearest(*noted: Unit | None) -> Unit | None:
    """A plain currency gives way to the unit next to it."""
    units = [unit for unit in noted if unit]
    return next((unit for unit in units[:2] if unit.dimension != MONEY or unit.scale != 1), units[0] if units else None)


def _of_several(
    labels: list[Header], sections: list[Header], column: Column, outer: Unit | None, cell: list[Quantity]
) -> Unit | None:
    """Tables mix means with counts and shares, and a note such as "n (%)" is not about the means."""
    own = first_unit(labels)
    if own and is_physical(own.dimension):
        return own
    has_sign = cell[1].form == "spread"
    if has_sign or _speaks_of_spread([*labels, *sections[:1]], column):
        is_mixed = _COUNT_AND_SHARE.search(column.text) or _SPREAD.search(column.text)
        headed = None if is_mixed and column.unit == PERCENT_UNIT else column.unit
        section = first_unit(header for header in sections if not _COUNT_AND_SHARE.search(header.text))
        return _nearest(own, headed, section)
    if PERCENT_UNIT in (own, column.unit, first_unit(sections), outer):
        return None if cell[0].step == 1 else PERCENT_UNIT
    return _nearest(own, column.unit)
