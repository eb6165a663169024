"""A free-standing grid, such as a CSV file or one sheet of a workbook, as a document."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise, product

from boundary_gate.model.document import Cell, Document, Passage
from boundary_gate.sources.readers.fields import is_time_key, stored_date
from boundary_gate.sources.readers.grid import tables_from_grid
from boundary_gate.sources.readers.layout.outline import OPENING
from boundary_gate.sources.readers.layout.words import Kind, kind_of
from boundary_gate.sources.readers.values import has_digit, is_figure, is_prose, is_year

_HEADER_DEPTH = 10
_SLASHED_DATE = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")
_PLAIN = re.compile(r"[0-9]{5,13}(?:\.[0-9]+)?")

Grid = Sequence[Sequence[Cell | None]]


def read_worksheet(
    grid: Grid, name: str, places: Sequence[str], headings: tuple[str, ...] = (), indents: Sequence[int] | None = None
) -> Document:
    """Its tables, and the sentences that people type in cells. `places` has the address of each row."""
    width = max(map(len, grid), default=0)
    padded = [[*row, *[None] * (width - len(row))] for row in grid]
    _write_dates(padded)
    _settle_day_first(padded, width)
    tables = [
        table
        for part in _side_by_side(padded, width)
        for table in tables_from_grid(part, headings=headings, row_places=places, indents=indents)
    ]
    return Document(name, tuple(tables), tuple(sentences_in(grid, places, headings)), _opening(grid))


def _side_by_side(grid: Grid, width: int) -> list[Grid]:
    """The grid cut at each empty column that has figures before it, and after it labels with figures of their own."""
    gaps = [column for column in range(1, width - 2) if not any(row[column] for row in grid)]
    starts = [0]
    for gap in gaps:
        first = [kind_of(cell.text) for row in grid if (cell := row[gap + 1])]
        has_labels = len(first) > 2 and 2 * sum(kind <= Kind.DATE for kind in first) > len(first)
        if has_labels and _has_figures(grid, slice(starts[-1], gap)) and _has_figures(grid, slice(gap + 2, width)):
            starts.append(gap + 1)
    if len(starts) == 1:
        return [grid]
    return [[row[start:stop] for row in grid] for start, stop in pairwise([*starts, width])]


def _has_figures(grid: Grid, columns: slice) -> bool:
    return any(cell and kind_of(cell.text) >= Kind.MEASURE for row in grid for cell in row[columns])


def sentences_in(grid: Grid, places: Sequence[str], headings: tuple[str, ...]) -> list[Passage]:
    """The cells that hold running text with a number in it."""
    return [
        Passage(cell.text, (*headings, *_subject(row, cell)), where=cell.where or place)
        for row, place in zip(grid, places, strict=True)
        for cell in dict.fromkeys(row)
        if cell and is_prose(cell.text) and has_digit(cell.text) and not is_figure(cell.text)
    ]


def spread(cell: Cell, rows: range, columns: range) -> Iterator[tuple[int, int]]:
    """Where a merged cell goes. A header or label is in all its places; a figure is one figure, set to the right."""
    if kind_of(cell.text) is Kind.FIGURE:
        return iter([(rows[0], columns[-1])])
    return product(rows, columns)


def _write_dates(grid: list[list[Cell | None]]) -> None:
    """A column headed "date" that lost its format holds numbers, which are not amounts."""
    for top, row in enumerate(grid[:_HEADER_DEPTH]):
        for column, header in enumerate(row):
            if header is None or not is_time_key(header.text):
                continue
            below = [(line, cell) for line in grid[top + 1 :] if (cell := line[column]) and is_figure(cell.text)]
            dates = [
                stored_date(header.text, Decimal(cell.text)) if _PLAIN.fullmatch(cell.text) else None
                for _, cell in below
            ]
            if all(dates):
                for (line, cell), date in zip(below, filter(None, dates), strict=True):
                    line[column] = Cell(date, cell.where)


def _settle_day_first(grid: list[list[Cell | None]], width: int) -> None:
    """Alone, 05/03/2024 is read month first. In a column that also has 25/03/2024, it is in March."""
    for column in range(width):
        cells = ((row, cell) for row in grid if (cell := row[column]) and "/" in cell.text)
        dates = [(row, cell, found) for row, cell in cells if (found := _SLASHED_DATE.fullmatch(cell.text))]
        if any(int(found[1]) > 12 for *_, found in dates) and all(int(found[2]) <= 12 for *_, found in dates):
            for row, cell, found in dates:
                row[column] = cell._replace(text=f"{found[3]}-{found[2]:0>2}-{found[1]:0>2}")


def _subject(row: Sequence[Cell | None], remark: Cell) -> tuple[str, ...]:
    """A remark is about the label that starts its row."""
    first = next(filter(None, row))
    return () if first == remark else (first.text,)


def _opening(grid: Grid) -> str:
    """The rows above the first figure. A name in a data row does not say whose the whole file is."""
    lines: list[str] = []
    length = 0
    for row in grid:
        texts = [cell.text for cell in dict.fromkeys(row) if cell]
        if length > OPENING or any(is_figure(text) and not is_year(text) for text in texts):
            break
        if texts:
            lines.append("  ".join(texts))
            length += len(lines[-1])
    return "\n".join(lines)[:OPENING]
