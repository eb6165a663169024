"""One row of a raw grid, with its cells tidied and sorted by kind."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from boundary_gate.model.document import Cell
from boundary_gate.sources.readers.layout.words import (
    DIGIT,
    WORDS,
    YEAR,
    Kind,
    bare_value,
    has_period,
    is_measure,
    is_scale,
    kind_of,
    tidy,
)

_CLOSERS = frozenset([")", "%", ")%", "%)", ") %", "bps", "pts"])
_PIECES = _CLOSERS | WORDS["currencies"]
_SPACED_YEAR = re.compile(r"[12] [09] \d \d")
_FLOAT_YEAR = re.compile(rf"{YEAR}\.0")
UNNAMED = re.compile(r"Unnamed: \d+(?:_level_\d+)?")
"""What pandas writes for a header that was empty."""


class GridLine(NamedTuple):
    """A row of the grid, with only its filled cells."""

    cells: dict[int, Cell]
    kinds: dict[int, Kind]
    where: str | None
    is_banner: bool
    """One text alone, which a caller may have repeated across the row."""
    indent: int = 0

    @property
    def text(self) -> str:
        return next(iter(self.cells.values())).text


def unit_columns(top: Iterable[Sequence[Cell | None]]) -> set[int]:
    """The columns that a grid's first rows head "Unit"."""
    return {at for row in top for at, cell in enumerate(row) if cell and cell.text.lower() in WORDS["unit_columns"]}


def grid_line(row: Sequence[Cell | None], where: str | None, indent: int, units: Container[int] = ()) -> GridLine:
    """A "%" in one of the columns `units` is its whole row's, and no piece of the figure before it."""
    cells: dict[int, Cell] = {}
    for column, cell in enumerate(row):
        if cell is not None and (text := bare_value(tidy(cell.text))) and not UNNAMED.fullmatch(text):
            if len(text) == 7 and _SPACED_YEAR.fullmatch(text):
                text = text.replace(" ", "")
            cells[column] = cell if text == cell.text else cell._replace(text=text)
    if any(cell.text in _PIECES and column not in units for column, cell in cells.items()) and not _lists_units(cells):
        _join_pieces(cells)
    kinds = {column: kind_of(cell.text) for column, cell in cells.items()}
    figures = [column for column, kind in kinds.items() if kind is Kind.FIGURE]
    if len(figures) > 1 and all(_FLOAT_YEAR.fullmatch(cells[column].text) for column in figures):
        years = {column: Cell(cells[column].text[:4], cells[column].where) for column in figures}
        if len({cell.text for cell in years.values()}) > 1 and not has_odd_years(years.values()):
            cells, kinds = cells | years, kinds | dict.fromkeys(years, Kind.DATE)
    is_banner = len({cell.text for cell in cells.values()}) == 1 and max(kinds.values()) <= Kind.DATE
    return GridLine(cells, kinds, where, is_banner, indent)


def _lists_units(cells: dict[int, Cell]) -> bool:
    """In a row of units, a dash is for a column that has none, and the "%" beside it is the next column's."""
    is_unnamed = 0 not in cells or cells[0].text.lower() in WORDS["unit_columns"]
    has_dash = any(cell.text in ("-", "–", "—") for cell in cells.values())
    return is_unnamed and has_dash and not any(DIGIT.search(cell.text) for cell in cells.values())


def _join_pieces(cells: dict[int, Cell]) -> None:
    """Put a "$", ")" or "%" that has a cell of its own back on its number."""
    for one, two in pairwise(list(cells)):
        if one not in cells:
            continue
        first, second = cells[one], cells[two]
        if first.text in WORDS["currencies"] and not first.text.isalpha() and kind_of(second.text) >= Kind.BLANK:
            cells[two] = second._replace(text=first.text + second.text)
            del cells[one]
        elif two == one + 1 and second.text in _CLOSERS and kind_of(first.text) >= Kind.BLANK:
            cells[one] = first._replace(text=first.text + " " * second.text.isalpha() + second.text)
            del cells[two]


def part_measure(line: GridLine, left: int, figures: set[int]) -> list[GridLine]:
    """A line such as "Age group | percent" is a new header, and then a section row."""
    if left not in line.cells or line.is_banner or max(line.kinds.values()) > Kind.DATE:
        return [line]
    rest = {column: cell for column, cell in line.cells.items() if column > left}
    texts = {cell.text for cell in rest.values()}
    if len(texts) != 1 or not figures.issuperset(rest) or not is_measure(texts.pop()):
        return [line]
    return [
        line._replace(cells=cells, kinds={column: line.kinds[column] for column in cells}, is_banner=True)
        for cells in (rest, {left: line.cells[left]})
    ]


def is_measured_section(line: GridLine, above: GridLine, left: int) -> bool:
    """Whether a last line of headers may be a first section with its unit, as "Men | dollars" is."""
    if left not in line.cells or (left in above.cells and above.text == line.text):
        return False
    return len({cell.text for column, cell in line.cells.items() if column > left}) == 1


def is_stray_section(line: GridLine) -> bool:
    """A section row whose text has slipped into a value column."""
    text = line.text
    if not line.is_banner or has_period(text) or is_scale(text) or text[0] == "(":
        return False
    return text.endswith(":") or (min(line.cells) == 1 and len(line.cells) == 1 and len(text) > 20)


def has_odd_years(cells: Iterable[Cell]) -> bool:
    """Counts that only look like years are seldom in sequence."""
    years = sorted({int(cell.text) for cell in cells if cell.text.isdecimal() and len(cell.text) == 4})
    return any(two - one > 5 for one, two in pairwise(years))
