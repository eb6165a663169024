"""A document's index as JSON, and back."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from boundary_gate.language.parse.periods import When
from boundary_gate.model.document import Cell, Document, Passage, Row, Table
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.calendar import Calendar
from boundary_gate.sources.facts.settings import Settings
from boundary_gate.sources.readers.packed import PackedRows, Texts


def dump_index(index: FactIndex) -> tuple[object, ...]:
    """Its document and settings, and what takes all of the document to work out. It must have no options."""
    return index.document, index.settings, index.calendar, index.abbreviations


def plain(value: object) -> object:
    """What JSON holds in place of a value that it has no form for."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, frozenset):
        return sorted(value)
    return value.stored() if isinstance(value, PackedRows) else str(value)


def _rows(rows: list[Any] | dict[str, Any]) -> Sequence[Row]:
    if isinstance(rows, list):
        return tuple(_row(*row) for row in rows)
    return PackedRows(rows["headers"], [*map(Texts, rows["labels"])], [*map(Texts, rows["values"])], rows["lines"])


def _row(labels: list[str], cells: list[Any], sections: list[str], where: str | None, headers: list[str]) -> Row:
    typed = (cell and Cell(cell[0], cell[1], None if cell[2] is None else Decimal(cell[2]), cell[3]) for cell in cells)
    return Row(tuple(labels), tuple(typed), tuple(sections), where, tuple(headers))


def _table(columns: list[Any], rows: Any, stub: list[str], headings: list[str], *rest: Any) -> Table:
    return Table(tuple(map(tuple, columns)), _rows(rows), tuple(stub), tuple(headings), *rest)


def load_index(stored: list[Any]) -> FactIndex:
    document, settings, calendar, abbreviations = stored
    name, tables, passages, opening, warnings = document
    read = Document(
        name,
        tuple(_table(*table) for table in tables),
        tuple(Passage(text, tuple(headings), *place) for text, headings, *place in passages),
        opening,
        tuple(warnings),
    )
    kept = Settings(frozenset(settings[0]), *settings[1:])
    index = FactIndex(read, kept._replace(names=tuple(kept.names)))
    dated = Calendar(*calendar)
    index.calendar = dated._replace(latest=dated.latest and When(*dated.latest))
    index.abbreviations = tuple((frozenset(long), frozenset(short)) for long, short in abbreviations)
    return index
