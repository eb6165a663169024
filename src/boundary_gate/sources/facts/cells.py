"""The figures in one cell or label, and what a row's labels say once their headers are known."""

import calendar
import re
from decimal import Decimal
from functools import lru_cache

from boundary_gate.language.parse.headers import Header, read_header
from boundary_gate.language.parse.numerals import DecimalMark
from boundary_gate.language.parse.periods import find_periods
from boundary_gate.language.parse.quantities import Quantity, find_quantities
from boundary_gate.language.parse.tokens import tokenize
from boundary_gate.model.document import Row, Table
from boundary_gate.sources.date_ranges import range_as_period
from boundary_gate.sources.readers.fields import words
from boundary_gate.sources.readers.layout.words import DIGIT, DIVISION_ERROR, WORDS, close_gaps

_MOST_FIGURES = 12
_YEAR_QUARTER = re.compile(r"((?:19|20)\d\d)Q([1-4])")
_PLAIN = re.compile(r"(?:0|[1-9][0-9]{0,2}(?:,[0-9]{3})?)(?:\.[0-9]{1,2})?")
_F_CODE = re.compile(r"F\d\d")
_POWER = re.compile(r"(?<=[^\W\d])\^[-−]?\d")  # The 2 of "kg/m^2" is no figure.
_GLUED_METRES = re.compile(r"(?<=\d0)m\b")  # "100m hurdles"
_THOUSANDS_OF = re.compile(r"['’]?000\b")
_WORDY = re.compile(r"[A-Za-z]{3}|\d[/-]\d+[/-]")
_NUMBERED_NAME = re.compile(r"[^\W\d][\w .]*[ #]\d{1,4}|[\w.:/-]*[^\W\d][.:/-]?\d[\w.:/-]*|\d{4}-\d\d[\d :.-]*")


def cell_figures(text: str, mark: DecimalMark | None) -> list[Quantity]:
    """Every figure of a cell, in order, but not the digits of its dates."""
    if text == DIVISION_ERROR:
        return []
    if mark == "." and _PLAIN.fullmatch(text):  # most cells
        return [Quantity(0, len(text), (0, len(text)), Decimal(text.replace(",", "")))]
    if _WORDY.search(text):
        for start, end, _ in find_periods(text):
            text = text[:start] + "\0" * (end - start) + text[end:]
    return find_quantities(close_gaps(text), mark)[:_MOST_FIGURES]


@lru_cache(maxsize=4096)
def label_figures(label: str, header: str, mark: DecimalMark | None) -> tuple[Quantity, ...]:
    """The figures that a label states. Dates, codes and the 3 of "Ward 3" state none."""
    if not DIGIT.search(label) or _NUMBERED_NAME.fullmatch(label) or WORDS["codes"].intersection(words(header)[-1:]):
        return ()
    if _THOUSANDS_OF.match(label):
        return ()
    label = _GLUED_METRES.sub(" m", label) if header.lower() == "event" else label
    tokens = tokenize(_POWER.sub("", as_period(label.replace("m^2", "m²"), header.lower())), mark)
    return tuple(token.quantity for token in tokens if token.quantity and not token.quantity.spelled)[:_MOST_FIGURES]


def label_headers(table: Table, row: Row) -> tuple[str, ...]:
    """The header over each of a row's labels, or "" where that is not known."""
    count = len(row.labels)
    if len(row.label_headers) == count:
        return row.label_headers
    return table.stub[len(table.stub) - count :] if len(table.stub) >= count else ("",) * count


def read_labels(table: Table, row: Row) -> list[Header]:
    """A row's labels, parsed. Where it has a start and an end, they alone give its period."""
    headers = label_headers(table, row)
    labels = [read_header(as_period(label, head.lower())) for label, head in zip(row.labels, headers, strict=True)]
    for at, header in enumerate(headers):
        if at and header.lower() in WORDS["remarks"]:
            labels[at] = labels[at]._replace(periods=(), scale=None, unit=None)
    bounds = _bounds(headers)
    if bounds and (period := range_as_period(*(row.labels[at] for at in bounds))):
        return [read_header(period), *(label._replace(periods=()) for label in labels)]
    return labels


@lru_cache(maxsize=256)
def _bounds(headers: tuple[str, ...]) -> tuple[int, ...]:
    found = [
        at for kind in ("starts", "ends") for at, text in enumerate(headers) if WORDS[kind].intersection(words(text))
    ]
    return tuple(found) if len(found) == 2 else ()


def as_period(label: str, head: str) -> str:
    """A bare 3 under "quarter" or "month" is a period, and so is "2024Q3" as pandas prints it."""
    if found := _YEAR_QUARTER.fullmatch(label):
        return f"Q{found[2]} {found[1]}"
    if _F_CODE.fullmatch(label) and head.isidentifier() and WORDS["period_fillers"].isdisjoint(words(head)):
        return label.lower()  # "F21" under "gate" is a code, and only a capital makes it a year
    if label.isdecimal() and head in ("quarter", "qtr", "q") and 0 < int(label) < 5:
        return f"Q{int(label)}"
    return (
        f"in {calendar.month_name[int(label)]}"
        if label.isdecimal() and head == "month" and 0 < int(label) < 13
        else label
    )
