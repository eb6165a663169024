"""The tables in lines of plain text: parted by bars or tabs, lined up with spaces, or with no alignment left."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from boundary_gate.model.document import Cell, Table
from boundary_gate.sources.readers.grid import tables_from_grid
from boundary_gate.sources.readers.layout.dumps import find_dumps
from boundary_gate.sources.readers.layout.grid_lines import UNNAMED
from boundary_gate.sources.readers.layout.lines import Chunk, Line
from boundary_gate.sources.readers.layout.notation import GROUP_SIZE
from boundary_gate.sources.readers.layout.outline import Block, Paragraph, Placed
from boundary_gate.sources.readers.layout.positioned import find_tables
from boundary_gate.sources.readers.layout.ragged import align_ragged
from boundary_gate.sources.readers.layout.words import DIGIT, WORDS, Kind, bare_value, kind_of
from boundary_gate.sources.readers.markdown import bar_cells, shown
from boundary_gate.sources.readers.printouts.frames import find_frames
from boundary_gate.sources.readers.printouts.pairs import find_field_blocks, find_triplets
from boundary_gate.sources.readers.printouts.ruled import find_ruled
from boundary_gate.sources.readers.printouts.shells import is_gap, names_types, stated_rows
from boundary_gate.sources.readers.values import indent_of, text_cell, without_nan

ITEM = re.compile(r"\s*+(?:[-*+•●▪◦–]|\d{1,3}[.)])\s++(?=\S)")
_RULE = re.compile(r"[-=_*+|:~ \t─━═┼├┤┌┐└┘┬┴╞╡╪╌]++")
_BAR = re.compile(r"(?<!\\)[|│┃┆]")
_CHUNK = re.compile(r"\S+(?: \S+)*")
_FIXED_SPACE = re.compile(r"&(?:nbsp|e[mn]sp|#160);|[\u2002\u2003]")  # Typed on purpose, so even one is an indent.
_LEADERS = re.compile(r"\.{4,}+")
_SHELL_RULE = re.compile(r"-{2,}(?:\+-{2,})*")
_BOX_FOOTER = re.compile(r"(\d+) rows(?: \(\d+ shown\))?(?: +\d+ columns.*)?")

TAKEN = "."
"""Stands for a line that is already in a table. It reads as the end of a sentence, which no table crosses."""

Found = Iterator[tuple[Sequence[int], list[Block]]]
"""For each table, the numbers of the lines that it takes, and what was read from them."""


def is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None and len(line.replace(" ", "")) > 2 and bool(line.strip("| \t"))


def line_place(number: int) -> str:
    return f"line {number + 1}"


def _from_grid(
    grid: Sequence[Sequence[Cell | None]],
    numbers: list[int],
    header_rows: int | None,
    indents: list[int] | None = None,
    *,
    partial: bool = False,
) -> list[Block]:
    """A grid's tables. Rows whose only figures stand among words, and the sizes of groups, are passages as well."""
    places = [line_place(number) for number in numbers]
    tables = tables_from_grid(grid, row_places=places, header_rows=header_rows, indents=indents)
    tables = [table._replace(partial=partial) for table in tables]
    wordy = [(": ".join(row.labels), row.where) for table in tables for row in table.rows if not any(row.cells)]
    wordy += [(text, places[0]) for text in dict.fromkeys(text for table in tables for text in _group_sizes(table))]
    return [*map(Placed, tables), *(Paragraph(text, where=where) for text, where in wordy if DIGIT.search(text))]


def _group_sizes(table: Table) -> Iterator[str]:
    """The headers that state the size of a group, as "Placebo (n = 135)" does, each with the headers above it."""
    for headers in table.columns:
        sized = [at for at, text in enumerate(headers) if GROUP_SIZE.search(text)]
        if sized:
            yield " ".join(headers[: sized[-1] + 1])


def printed_tables(lines: list[str]) -> Found:
    """Data frames, and tables written out as names and values."""
    taken: set[int] = set()
    for find in (find_frames, find_triplets, find_field_blocks):
        for frame in find(lines):
            kept = [(row, number) for row, number in zip(frame.rows, frame.numbers, strict=True) if not is_gap(row)]
            grid = [[text_cell("" if text == "..." else shown(text)) for text in row] for row, _ in kept]
            tables = _from_grid(grid, [number for _, number in kept], 1, partial=len(kept) < len(frame.rows))
            if tables and taken.isdisjoint(frame.used):
                taken.update(frame.used)
                yield frame.used, tables


def ruled_tables(lines: list[str]) -> Found:
    """Fixed-width reports of records. Any other table with such a rule is left to be read by its layout."""
    for frame in find_ruled(lines):
        blocks = _from_grid([[text_cell(shown(text)) for text in row] for row in frame.rows], frame.numbers, 1)
        if len(blocks) == 1 and isinstance(blocks[0], Placed) and blocks[0].table.records:
            yield frame.used, blocks


def _delimiter(line: str) -> str:
    if _BAR.search(line) or (line.lstrip().startswith(("+-", "+=", "┌", "├", "└")) and is_rule(line)):
        return "|"
    if "+" in line and _SHELL_RULE.fullmatch(line.strip()):
        return "|"
    return "\t" if "\t" in line.strip(" ").rstrip() and not ITEM.match(line) else ""


def delimited_tables(lines: list[str]) -> Found:
    """Tables with bars or tabs between their cells."""
    marks = [_delimiter(line) for line in lines]
    for number in range(1, len(lines) - 1):
        # A section row has no tab after it.
        if marks[number - 1] == marks[number + 1] == "\t" and 0 < len(lines[number].strip()) < 80:
            marks[number] = "\t"
    for column in _single_columns(lines):
        marks[column.start : column.stop] = "|" * len(column)
    for mark, group in groupby(range(len(lines)), key=marks.__getitem__):
        used = list(group)
        if mark and len(used) > 1 and (tables := _delimited(lines, used, mark)):
            yield used, tables


def _single_columns(lines: list[str]) -> Iterator[range]:
    """A result of one column, as psql prints it, has no bar: only a rule below its name and a count below its rows."""
    for number, line in enumerate(lines):
        rule = number - (stated_rows(line) or number) - 1
        if rule > 0 and _SHELL_RULE.fullmatch(lines[rule]):
            yield range(rule - 1, number)


def _delimited(lines: list[str], used: list[int], mark: str) -> list[Block]:
    dividers = {number for number in used if _is_divider(lines[number])}
    has_edge = any(_BAR.match(lines[number].lstrip()) for number in used[:2])
    raw = {number: _cells(lines[number], mark, has_edge) for number in used if number not in dividers}
    rows = {number: [shown(cell) for cell in cells] for number, cells in raw.items()}
    filled = {number: list(filter(None, cells)) for number, cells in rows.items()}
    footers = {n: int(found[1]) for n in list(rows)[-2:] if (found := _BOX_FOOTER.fullmatch(" ".join(filled[n])))}
    gaps = {number for number in rows if is_gap(rows[number])}
    types = {number for number in list(rows)[1:3] if names_types(filled[number])}
    numbers = [number for number in rows if number not in gaps and number not in types and number not in footers]
    if not numbers or (not dividers and max(len(filled[number]) for number in numbers) < 2):
        return []
    is_exported = any(map(UNNAMED.fullmatch, rows[numbers[0]]))
    grid = [[text_cell(text) for text in without_nan(rows[number], is_exported)] for number in numbers]
    grid = _align_tabbed(grid) if mark == "\t" else align_ragged(grid)
    divider = min((number for number in dividers if number > numbers[0]), default=0)
    above = sum(number < divider for number in numbers)
    # Markdown must have one header line, whatever the table has. Several lines above the rule are meant as headers.
    is_stacked = 1 < above < min(len(numbers), 4) and not any(
        kind_of(text) is Kind.FIGURE for number in numbers[:above] for text in filled[number]
    )
    is_shell = above == 1 and "|" not in lines[divider]
    indents = [indent_of(_FIXED_SPACE.sub("  ", raw[number][0])) if raw[number] else 0 for number in numbers]
    partial = bool(gaps) or any(count >= len(numbers) for count in footers.values())
    return _from_grid(grid, numbers, above if is_stacked or is_shell else None, indents, partial=partial)


def _is_divider(line: str) -> bool:
    return is_rule(line) and all(cell.strip() for cell in bar_cells(line.strip().strip("|")))


def _cells(line: str, mark: str, has_edge: bool) -> list[str]:
    if mark == "\t":
        return line.split("\t")
    cells = bar_cells(line.rstrip())
    return cells[1:] if has_edge and not cells[0].strip() else cells


def _align_tabbed(grid: list[list[Cell | None]]) -> list[list[Cell | None]]:
    """A header that has lost its leading tab is one cell short."""
    if len(grid) > 1 and len(grid[0]) == len(grid[1]) - 1 > 0 and grid[0][0] and grid[1][-1]:
        return [[None, *grid[0]], *grid[1:]]
    return grid


class _TypedLine(Line):
    """A line of typewriter text, in which a character is half as wide as the line is high."""

    __slots__ = ()

    def may_be_row(self) -> bool:
        return "  " in self.text

    def split(self) -> list[Chunk]:
        chunks: list[Chunk] = []
        for match in _CHUNK.finditer(self.text):
            x0, text = self.x0 + match.start() / 2, bare_value(shown(match[0]))
            if chunks and chunks[-1].text in WORDS["currencies"] and kind_of(text) >= Kind.BLANK:
                symbol = chunks.pop()
                x0, text = symbol.x0, symbol.text + text
            if text:
                chunks.append(Chunk(x0, self.x0 + match.end() / 2 + 0.01, text, kind_of(text)))
        return chunks


def aligned_tables(lines: list[str]) -> Found:
    """Tables whose cells are lined up with spaces."""
    typed: list[Line] = []
    numbers: list[int] = []
    top = 0.0
    for number, raw in enumerate(lines):
        line = _LEADERS.sub(lambda dots: " " * len(dots[0]), raw.expandtabs()).rstrip()
        text = line.lstrip()
        if raw == TAKEN or text.startswith(("#", "```")) or (not typed and _is_report_title(lines, number)):
            top += 10
        elif not text:
            top += 1
        elif not is_rule(text):
            typed.append(_TypedLine(text, (len(line) - len(text)) / 2, len(line) / 2, top, top + 1, line_place(number)))
            numbers.append(number)
            top += 1.25
    for found in find_tables(typed):
        if _is_lined_up(typed[found.start : found.stop], found.table):
            notes = [Paragraph(note, where=typed[found.start].where) for note in found.notes]
            yield range(numbers[found.start], numbers[found.stop - 1] + 1), [Placed(found.table, found.extents), *notes]


def _is_report_title(lines: Sequence[str], number: int) -> bool:
    """A line that starts at the margin, with an empty line between it and a ruled header, heads no columns."""
    title, gap, header, rule = (*lines[number : number + 4], "", "", "")[:4]
    return title[:1].isalpha() and not gap.strip() and header[:1].isalpha() and is_rule(rule) and " " in rule.strip()


def _is_lined_up(lines: Sequence[Line], table: Table) -> bool:
    """Cells parted by two spaces wherever they fall make more columns than any row has, or miss their headers."""
    widest = max(len(line.chunks) for line in lines)
    if len(table.columns) > widest or any(len(row.labels) > widest for row in table.rows):
        return False
    gaps = {round(two.x0 - one.x1) for line in lines for one, two in zip(line.chunks, line.chunks[1:], strict=False)}
    return len(gaps) > 1


def dumped_tables(lines: list[str]) -> Found:
    """Tables with no alignment left."""
    bare = [
        TAKEN if line.lstrip().startswith("#") or is_item(line) else "" if is_rule(line) else line for line in lines
    ]
    for dump in find_dumps(bare):
        if tables := _from_grid(dump.grid, dump.places, dump.header_rows):
            yield dump.used, tables


def is_item(line: str) -> bool:
    item = ITEM.match(line)
    return item is not None and (not line[item.end()].isdigit() or line.lstrip()[0] not in "-–")
