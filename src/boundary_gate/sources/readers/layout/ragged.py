"""A table whose empty cells a converter dropped, so that its headers and figures have slid to the left."""

from boundary_gate.model.document import Cell
from boundary_gate.sources.readers.layout.grid_lines import grid_line
from boundary_gate.sources.readers.layout.words import Kind, has_period, is_scale

_Row = list[Cell | None]


def align_ragged(grid: list[_Row]) -> list[_Row]:
    """With each "$" back on its figure and each header over its column. Any other grid is returned as it is."""
    rows = [row[:-1] if row and row[-1] is None else row for row in grid]
    if len({len(row) for row in rows if len(row) > 1}) < 2 or any(None in row for row in rows):
        return grid
    lines = [grid_line(row, None, 0) for row in rows]
    depth = next((at for at, line in enumerate(lines) if Kind.FIGURE in line.kinds.values()), 0)
    cells = [list(line.cells.values()) for line in lines]
    unlabelled = [next(iter(line.kinds.values()), None) is Kind.FIGURE for line in lines]
    has_labels = not all(unlabelled[depth:])
    aligned: list[_Row] = [
        [None, *row] if is_total and has_labels else [*row] for row, is_total in zip(cells, unlabelled, strict=True)
    ]
    width = max(map(len, aligned))
    named = 0  # How far the header row below reaches.
    for at in reversed(range(depth)):
        if len(cells[at]) > 1 and named:
            aligned[at] = _upper(cells[at], named, width)
        elif len(cells[at]) > 1:
            aligned[at] = _lowest(cells[at], width)
            named = len(aligned[at])
    return aligned


def _lowest(row: list[Cell], width: int) -> _Row:
    """A short row has lost the cell above the labels, unless its first is a note or a name before periods."""
    first, second = row[0].text, row[1].text
    has_stub = len(row) == width or is_scale(first) or (has_period(second) and not has_period(first))
    return [*row] if has_stub else [None, *row]


def _upper(row: list[Cell], named: int, width: int) -> _Row:
    """Its last texts head the columns that the row below leaves free, and the others share out the rest."""
    if len(row) == width:
        return [*row]
    spanning = max(len(row) - (width - named), 1)
    placed: _Row = [None] * named
    if (named - 1) % spanning:
        return [None, *row] if len(row) == width - 1 else [*row]
    for column in range(1, named):
        placed[column] = row[(column - 1) * spanning // (named - 1)]
    return [*placed, *row[spanning:]]
