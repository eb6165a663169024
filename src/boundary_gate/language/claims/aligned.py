"""Turn a table whose columns are lined up with spaces into a Markdown one."""

import re
from collections.abc import Iterator

from boundary_gate.language.claims.visible import Edit, Visible
from boundary_gate.language.parse.periods import find_periods
from boundary_gate.language.parse.tokens import quantities_in

_MAY_BE_ALIGNED = re.compile(r"\d[%)A-Za-z]{0,3}(?:  |\t)[ \t]*+[-−+($€£\d]")
_LINE = re.compile(r"^.*$", re.MULTILINE)
_CELL = re.compile(r"(?:[$€£] ++(?=[(\d]))?\S++(?: \S++)*+")
_RULE = re.compile(r"[ \t]*+[-=_─—]{3}[-=_─— \t]*+")
_BULLET = re.compile(r"[ \t]*+(?:[-*+•>#]+|\d+[.)]) ")
_VALUE = re.compile(r"[-−+~($€£ ]*+\d[\d,.]*+[^\d:]{0,8}|[-–—]+|n/?[am]", re.IGNORECASE)

Cells = list[re.Match[str]]


def with_bars(shown: Visible) -> Visible:
    """The text with bars between the cells of each such table, and a rule under its header."""
    return shown.edit(_tables(shown.text)) if _MAY_BE_ALIGNED.search(shown.text) else shown


def _cells(line: re.Match[str]) -> Cells:
    is_other = "|" in line[0] or _BULLET.match(line[0]) or len(line[0]) > 240
    return [] if is_other else list(_CELL.finditer(line.string, *line.span()))


def _is_row(cells: Cells) -> bool:
    return len(cells) > 1 and all(_VALUE.fullmatch(cell[0]) for cell in cells[1:])


def _tables(text: str) -> Iterator[Edit]:
    lines = [line for line in _LINE.finditer(text) if not _RULE.fullmatch(line[0])]
    cells = [_cells(line) for line in lines]
    at = 0
    while at < len(lines):
        header, end = cells[at], at + 1
        if len(header) > 1 and not any(quantities_in(cell[0]) for cell in header):
            while end < len(lines) and _is_row(cells[end]) and len(cells[end]) <= len(header) + 1:
                end += 1
        width = max(map(len, cells[at + 1 : end]), default=0)
        if width > 2 and width >= len(header) and (end > at + 2 or find_periods(header[-1][0])):
            yield from _row(lines[at].start(), header, list(range(width - len(header), width)))
            ends = [cell.end() - lines[at].start() for cell in header[1 - width :]]
            done, opening = header[-1].end(), f"|\n|{'-|' * width}\n"
            for line, row in zip(lines[at + 1 : end], cells[at + 1 : end], strict=True):
                yield done, line.start(), opening
                yield from _row(line.start(), row, _places(row, line.start(), ends))
                done, opening = row[-1].end(), "|\n"
            yield done, done, "|"
            at = end
        else:
            at = max(at + 1, end - 1)


def _places(row: Cells, margin: int, ends: list[int]) -> list[int]:
    """The column of each cell. Where some are left blank, it is the one whose header ends nearest."""
    places = [0]
    for number, cell in enumerate(row[1:], 1):
        free = range(places[-1] + 1, len(ends) - (len(row) - number) + 2)
        places.append(min((abs(ends[place - 1] - cell.end() + margin), place) for place in free)[1])
    return places


def _row(start: int, cells: Cells, places: list[int]) -> Iterator[Edit]:
    last = -1
    for cell, place in zip(cells, places, strict=True):
        yield start, cell.start(), "| " * (place - last)
        start, last = cell.end(), place
