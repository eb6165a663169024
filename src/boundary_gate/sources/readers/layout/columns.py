"""The columns of a table of positioned text."""

from bisect import bisect_left
from dataclasses import dataclass

from boundary_gate.sources.readers.layout.lines import Chunk
from boundary_gate.sources.readers.layout.words import (
    Kind,
)

MOST_COLUMNS = 60


@dataclass(slots=True)
class Column:
    """The cells that line up, by the number of their row."""

    x0: float
    x1: float
    cells: dict[int, Chunk]

    @property
    def holds_values(self) -> bool:
        values = sum(chunk.kind >= Kind.BLANK for chunk in self.cells.values())
        return 2 * values >= len(self.cells)


def find_columns(rows: dict[int, list[Chunk]], size: float) -> list[Column]:
    """Line cells up, the fullest rows first, so that sparse rows find their columns in place."""
    columns: list[Column] = []
    for number, chunks in sorted(rows.items(), key=lambda row: -len(row[1])):
        if len(chunks) == len(columns) and _fill(columns, number, chunks):
            continue
        for chunk in chunks:
            _place(columns, number, chunk)
    return _merge_halves(columns, size)


def _fill(columns: list[Column], number: int, chunks: list[Chunk]) -> bool:
    """The usual case: one cell over each column."""
    edge = float("-inf")
    for column, chunk in zip(columns, chunks, strict=True):
        if chunk.x1 <= column.x0 or chunk.x0 >= column.x1 or chunk.x0 < edge:
            return False
        edge = column.x1
    for column, chunk in zip(columns, chunks, strict=True):
        column.cells[number] = chunk
        if chunk.x0 < column.x0:
            column.x0 = chunk.x0
        if chunk.x1 > column.x1:
            column.x1 = chunk.x1
    return True


def _place(columns: list[Column], number: int, chunk: Chunk) -> None:
    at = bisect_left(columns, chunk.x0, key=lambda column: column.x1)
    best, most = None, 0.0
    for index in range(at, len(columns)):
        if columns[index].x0 >= chunk.x1:
            break
        shared = min(columns[index].x1, chunk.x1) - max(columns[index].x0, chunk.x0)
        # A "$" may stand far to the left of its figure, under the end of another column.
        if shared > most or (chunk.text[0] == "$" and 2 * shared > columns[index].x1 - columns[index].x0):
            best, most = index, shared
    if best is None:
        if len(columns) < MOST_COLUMNS:
            columns.insert(at, Column(chunk.x0, chunk.x1, {number: chunk}))
            return
        best = min(at, len(columns) - 1)
    column = columns[best]
    if held := column.cells.get(number):
        if held.kind >= Kind.BLANK and chunk.kind >= Kind.BLANK and len(columns) < MOST_COLUMNS:
            # Two figures are two cells: what made the column so wide was a cell that spans both.
            columns.insert(best + 1, Column(chunk.x0, max(chunk.x1, column.x1), {number: chunk}))
            column.x1 = held.x1
            return
        chunk = Chunk(held.x0, chunk.x1, f"{held.text} {chunk.text}", held.kind)
    column.cells[number] = chunk
    if not best or chunk.x0 > columns[best - 1].x1:
        column.x0 = min(column.x0, chunk.x0)
    if best + 1 == len(columns) or chunk.x1 < columns[best + 1].x0:
        column.x1 = max(column.x1, chunk.x1)


def _merge_halves(columns: list[Column], size: float) -> list[Column]:
    """Centred dashes beside right-aligned figures are close to them and never in the same row."""
    merged = columns[:1]
    for column in columns[1:]:
        last = merged[-1]
        if column.x0 - last.x1 < 2 * size and last.cells.keys().isdisjoint(column.cells):
            blank = any(all(cell.kind == Kind.BLANK for cell in half.cells.values()) for half in (last, column))
            if blank or column.x0 - last.x1 < 0.4 * size:
                last.cells.update(column.cells)
                last.x1 = column.x1
                continue
        merged.append(column)
    return merged
