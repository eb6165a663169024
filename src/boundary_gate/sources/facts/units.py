"""The unit of a figure whose cell shows none, from the headers around it."""

import re

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import Header, read_header
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.units import MONEY, PERCENT, PERCENT_UNIT, Unit, is_physical
from boundary_gate.model.document import Row, Table
from boundary_gate.sources.facts.cells import label_headers
from boundary_gate.sources.facts.columns import Column, first_unit
from boundary_gate.sources.readers.fields import words
from boundary_gate.sources.readers.layout.notation import COUNT_AND_SHARE, P_VALUE_NAME
from boundary_gate.sources.readers.layout.words import WORDS, any_of

_KINDS = frozenset(load("rows")["columns"]["kinds"].split())
_NAMING = frozenset(load("units")["keys"]["naming"].split())
_ONE_WORD = re.compile(r"[\w-]+")
_SPREAD = re.compile(r"\b(?:SD|SEM?|IQR|[Mm]ean|[Mm]edian)\b")
_MEAN_AND_SPREAD = re.compile(r"\b[Mm]ean\W{1,4}S(?:D|EM?)\b")
_ERROR_LAST = re.compile(r"%\)?,? (?:mean )?\(S(?:D|EM?)\)$")
_SHARE_AND_COUNT = re.compile(r"% ?\((?:n|no\.?|number)(?:/n)?\)", re.I)
_BAND = re.compile(
    rf"(?:[<>≤≥] ?|(?:{any_of(WORDS['band_words'])}|than| )++)\d[\d.]*\D{{0,12}}"
    rf"|\d[\d.]* ?(?:\+|(?:[-–—]|to) ?<? ?\d[\d.]*|(?:or|and) (?:{any_of(WORDS['band_words'])}))\D{{0,8}}",
    re.I,
)


def noted_unit(
    labels: list[Header], sections: list[Header], column: Column, outer: Unit | None, cell: list[Quantity], at: int
) -> Unit | None:
    """The unit of figure `at` in a cell. `outer` is the one that stands over the whole table."""
    if P_VALUE_NAME.search(column.text) and cell[0].size <= 1:
        return None
    if cell[0].step == 1 and _counts_cases(labels, sections, column, cell):
        return PERCENT_UNIT if at == 1 and len(cell) == 2 and cell[1].bracketed and cell[1].size <= 100 else None
    if sections and labels and _BAND.fullmatch(labels[-1].text):  # under "Age (years)", the unit is the band's
        sections = [section for section in sections if not section.unit or section.unit.dimension in (PERCENT, MONEY)]
    if len(cell) > 1 and any(map(_SHARE_AND_COUNT.search, _texts([*labels, *sections[:1]], column))):
        return None if at else PERCENT_UNIT
    if _is_spread_under_shares(labels, column):
        return None
    if len(cell) == 2 and cell[1].bracketed and cell[0].step == 1 and not _is_measured(labels, sections, column, cell):
        is_share = at == 1 and cell[1].size <= 100 and not _speaks_of_spread(labels, column)
        return PERCENT_UNIT if is_share else None  # "n (%)"
    if len(cell) > 1:
        unit = _of_several(labels, sections, column, outer, cell)
    else:
        unit = _nearest(first_unit(labels), column.unit, first_unit(sections), outer)
    is_count = cell[0].number >= 1000 or (at > 0 and cell[at].step == 1 > cell[0].step and cell[at].size > 100)
    return None if unit and unit.dimension == PERCENT and is_count else unit


def _texts(headers: list[Header], column: Column) -> tuple[str, ...]:
    return column.text, *(header.text for header in headers)


def _counts_cases(labels: list[Header], sections: list[Header], column: Column, cell: list[Quantity]) -> bool:
    """Under "N", or alone under "n (%)", a whole number is a count."""
    if len(labels) == 1 and labels[0].text.lower() in WORDS["case_counts"] and not column.unit:
        return True
    if len(cell) > 1 or (column.unit and column.unit != PERCENT_UNIT):
        return False
    if COUNT_AND_SHARE.search(column.text):
        return not first_unit(labels)
    nearest = next((header for header in (*labels, *sections[:1]) if header.unit), None)
    if nearest and not column.unit and COUNT_AND_SHARE.search(nearest.text):
        return True
    return column.text.rpartition(" ")[2] in ("n", "N") and not column.unit and not first_unit(labels)


def _is_spread_under_shares(labels: list[Header], column: Column) -> bool:
    """A row such as "Age (mean, SD)" borrows the columns "N" and "%" of the counts around it."""
    is_borrowed = column.unit == PERCENT_UNIT and column.text.rpartition(" ")[2] == "%" and not first_unit(labels)
    return is_borrowed and any(_MEAN_AND_SPREAD.search(label.text) for label in labels)


def _is_measured(labels: list[Header], sections: list[Header], column: Column, cell: list[Quantity]) -> bool:
    """Whether "62 (14)" is a mean and its spread, as beside "Age (years)", and no count and share."""
    headers = [*labels, *sections[: cell[1].step == 1]]  # a section may have run on over rows of counts
    unit = first_unit(headers)
    if first_unit(labels) == PERCENT_UNIT and _ERROR_LAST.search(labels[-1].text):
        return True  # "Change, % (SE)"
    if not unit or unit.dimension in (PERCENT, MONEY) or any("%" in header.text for header in headers):
        return False
    if any(sign in label.text for label in labels for sign in "<>≤≥"):
        return False
    return "%" not in column.text or _speaks_of_spread(headers, column)


def labels_with_units(table: Table, row: Row, labels: list[Header], column: Column) -> list[Header]:
    """A row's labels, of which a one-word name gives its unit only in a column of units: "GB" may be a country."""
    if not any(label.unit for label in labels) or not (table.records or len(labels) > 1):
        return labels
    headers = label_headers(table, row)
    return [
        label._replace(unit=None) if label.unit and _is_name(label.text, table, at, headers[at], column) else label
        for at, label in enumerate(labels[len(labels) - len(headers) :])
    ]


def _is_name(label: str, table: Table, at: int, header: str, column: Column) -> bool:
    if not _ONE_WORD.fullmatch(label):
        return False
    if header.lower() in _NAMING:
        return True
    if column.unit and column.text.isidentifier() and read_header(column.text).unit:
        return True
    if _KINDS.intersection(words(header)) or (len(table.columns) == 1 and not label.isupper()):
        return False
    names = {row.labels[at] for row in table.rows[:200] if at < len(row.labels)}
    return 2 * sum(bool(read_header(name).unit) for name in names) <= max(len(names), 2 * label.isupper())


def _speaks_of_spread(headers: list[Header], column: Column) -> bool:
    return any(map(_SPREAD.search, _texts(headers, column)))


def _nearest(*noted: Unit | None) -> Unit | None:
    """A plain currency gives way to the unit next to it."""
    units = [unit for unit in noted if unit]
    return next((unit for unit in units[:2] if unit.dimension != MONEY or unit.scale != 1), units[0] if units else None)


def _of_several(
    labels: list[Header], sections: list[Header], column: Column, outer: Unit | None, cell: list[Quantity]
) -> Unit | None:
    """Tables mix means with counts and shares, and a note such as "n (%)" is not about the means."""
    own = first_unit(labels)
    if own and (is_physical(own.dimension) or _ERROR_LAST.search(labels[-1].text)):
        return own
    has_sign = cell[1].form == "spread"
    if has_sign or _speaks_of_spread([*labels, *sections[:1]], column):
        is_mixed = COUNT_AND_SHARE.search(column.text) or _SPREAD.search(column.text)
        headed = None if is_mixed and column.unit == PERCENT_UNIT else column.unit
        section = first_unit(header for header in sections if not COUNT_AND_SHARE.search(header.text))
        return _nearest(own, headed, section)
    if cell[0].step < 1 and not own and not column.unit and sections and COUNT_AND_SHARE.search(sections[0].text):
        return None  # no count has decimals, so the section has run on
    if PERCENT_UNIT in (own, column.unit, first_unit(sections), outer):
        return None if cell[0].step == 1 else PERCENT_UNIT
    return _nearest(own, column.unit)
