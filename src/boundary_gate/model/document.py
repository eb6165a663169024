"""What every reader produces: located tables and passages, with nothing interpreted yet.

Readers settle layout (which text heads which column, which row belongs to which section). What the words
mean (periods, scales, units, decimal marks) is settled once, in `facts`.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple


class Cell(NamedTuple):
    """One value in a table."""

    text: str
    """As shown, with its "$", "%" and parentheses, and with no footnote mark: "$(1,577)", "84 (20.2)"."""
    where: str | None = None
    """Its own address, if it has one: "Sales!B4", "$.months[0].refunds"."""
    number: Decimal | None = None
    """Where the format stores a typed number: its full value in the terms of `text` (3.41 for "3.4%")."""
    scale: float | None = None
    """Where the format states it for this one cell, as an inline XBRL tag does."""


class Row(NamedTuple):
    """One line of values."""

    labels: tuple[str, ...]
    """What the row is about: one label, several for a query result's key columns, none for a bare total."""
    cells: tuple[Cell | None, ...]
    """One for each of the table's columns; `None` where it is empty."""
    sections: tuple[str, ...] = ()
    """The section rows, or parent keys, that it stands under, outermost first."""
    where: str | None = None
    """Such as "line 12" or "row 5"."""
    label_headers: tuple[str, ...] = ()
    """Where they are known: the header over each of its labels."""


class Table(NamedTuple):
    """Rows under one set of column headers. Where new headers start, so does a new table."""

    columns: tuple[tuple[str, ...], ...]
    """For each value column, its header texts from the top down. A spanning header is in each of its columns."""
    rows: Sequence[Row]
    stub: tuple[str, ...] = ()
    """The header texts above the label column or columns, such as "(in millions)" or "Region"."""
    headings: tuple[str, ...] = ()
    """The titles that it stands under, outermost first."""
    before: str = ""
    """The caption or lead-in sentence just above it."""
    after: str = ""
    """The text just below it."""
    page: int | None = None
    records: bool = False
    """True for data with one record a row, as a query returns, whose rows can be added up."""
    partial: bool = False
    """True if rows are known to be missing, as from one page of several, so that no total can be taken."""


class Passage(NamedTuple):
    """A paragraph or list item of running text, with wrapped lines joined."""

    text: str
    headings: tuple[str, ...] = ()
    page: int | None = None
    where: str | None = None


class Document(NamedTuple):
    """Everything read from one file."""

    name: str
    tables: tuple[Table, ...] = ()
    passages: tuple[Passage, ...] = ()
    opening: str = ""
    """The first 3,000 characters or so, with line breaks kept: the cover or title that says whose it is."""
    warnings: tuple[str, ...] = ()
    """One sentence for each part that could not be read."""
