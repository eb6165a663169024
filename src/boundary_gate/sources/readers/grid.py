"""Turn a raw grid of cells into tables: find its titles, headers, label columns and sections."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from boundary_gate.model.document import Cell, Table
from boundary_gate.sources.readers.layout.records import as_records
from boundary_gate.sources.readers.layout.sections import Entry, place_rows
from boundary_gate.sources.readers.layout.spans import Span, by_meaning, by_repeats, date_shares, inherit, stack_on
from boundary_gate.sources.readers.layout.words import (
    DIGIT,
    WORDS,
    Kind,
    bare_label,
    bare_value,
    has_amount,
    has_period,
    is_period,
    is_scale,
    kind_of,
    tidy,
)
from boundary_gate.sources.readers.values import is_year

_CLOSERS = frozenset([")", "%", ")%", "%)", ") %", "bps", "pts"])
_SPACED_YEAR = re.compile(r"[12] [09] \d \d")
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|#")
_MOST_HEADER_ROWS = 8
_WIDEST_SPREAD = 200


class _Line(NamedTuple):
    """A row of the grid, with only its filled cells."""

    cells: dict[int, Cell]
    kinds: dict[int, Kind]
    where: str | None
    is_banner: bool
    """One text alone, which a caller may have repeated across the row."""

    @property
    def text(self) -> str:
        return next(iter(self.cells.values())).text


@dataclass
class _Block:
    header: list[_Line] = field(default_factory=list)
    body: list[_Line] = field(default_factory=list)


def tables_from_grid(
    grid: Sequence[Sequence[Cell | None]],
    *,
    headings: Sequence[str] = (),
    before: str = "",
    after: str = "",
    page: int | None = None,
    row_places: Sequence[str] | None = None,
    header_rows: int | None = None,
) -> list[Table]:
    """The tables in a grid. `header_rows` is how many rows at its top are known to be headers."""
    lines = [_line(row, row_places[index] if row_places else None) for index, row in enumerate(grid)]
    known = None if header_rows is None else sum(bool(line.cells) for line in lines[:header_rows])
    lines = [line for line in lines if line.cells]
    if not lines:
        return []
    left = min(min(line.cells) for line in lines)
    tables: list[Table] = []
    titles: list[str] = []
    for block in _blocks(lines, left, known):
        table = _table(block, left)
        if not table.rows:
            continue
        if tables:
            table = table._replace(
                columns=tuple(inherit(tables[-1].columns, table.columns)), stub=table.stub or tables[-1].stub
            )
        titles = list(table.headings) or titles
        tables.append(table._replace(headings=(*headings, *titles), before=before, after=after, page=page))
    return tables


def _line(row: Sequence[Cell | None], where: str | None) -> _Line:
    cells: dict[int, Cell] = {}
    for column, cell in enumerate(row):
        if cell is not None and (text := bare_value(tidy(cell.text))):
            if len(text) == 7 and _SPACED_YEAR.fullmatch(text):
                text = text.replace(" ", "")
            cells[column] = cell if text == cell.text else cell._replace(text=text)
    _join_pieces(cells)
    kinds = {column: kind_of(cell.text) for column, cell in cells.items()}
    is_banner = len({cell.text for cell in cells.values()}) == 1 and max(kinds.values()) <= Kind.DATE
    return _Line(cells, kinds, where, is_banner)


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


def _blocks(lines: list[_Line], left: int, known: int | None) -> list[_Block]:
    """Cut the grid wherever headers start."""
    top = _header_depth(lines, left) if known is None else known
    blocks = [_Block(lines[:top])]
    figures = {column for line in lines[top:] for column, kind in line.kinds.items() if kind >= Kind.MEASURE}
    last = max((index for index, line in enumerate(lines) if max(line.kinds.values()) >= Kind.MEASURE), default=0)
    for index in range(top, len(lines)):
        line, block = lines[index], blocks[-1]
        if index >= last or _is_stray_section(line) or not _is_new_header(line, left, figures, block):
            block.body.append(line)
        elif len(block.body) > _MOST_HEADER_ROWS or any(not other.is_banner for other in block.body):
            blocks.append(_Block([line]))
        elif len(block.header) < _MOST_HEADER_ROWS:
            block.header.append(line)
        else:
            block.body.append(line)
    return blocks


def _header_depth(lines: list[_Line], left: int) -> int:
    depth = 0
    for index, line in enumerate(lines[: 2 * _MOST_HEADER_ROWS]):
        names = lines[depth - 1]
        if line.is_banner and (left in line.cells or (depth and not names.is_banner and _is_stray_section(line))):
            if depth == index and depth and (is_scale(line.text) or (len(line.cells) > 1 and has_period(line.text))):
                depth += 1
            continue
        named = len({cell.text for column, cell in names.cells.items() if column > left}) if depth else 0
        below = next((other for other in lines[index + 1 : index + 4] if not other.is_banner), line)
        if _is_data(line, below, left, headed=named >= len(line.cells) - 1):
            return depth
        # A full row of names is followed by records, even if the first of them hold no figure.
        is_full = depth and left in names.cells and named >= len(line.cells) - 1 and not _is_remark(names.text)
        if is_full and left in line.cells and (_is_plain_text(line, left) or _has_counts(line, names, below, left)):
            return depth
        depth = index + 1
    first = next((index for index, line in enumerate(lines) if not line.is_banner), 0)
    return first + 1 if first + 1 < len(lines) and first < _MOST_HEADER_ROWS else 0


def _is_stray_section(line: _Line) -> bool:
    """A section row whose text has slipped into a value column."""
    text = line.text
    if not line.is_banner or has_period(text) or is_scale(text) or text[0] == "(":
        return False
    return text.endswith(":") or (min(line.cells) == 1 and len(line.cells) == 1 and len(text) > 20)


def _is_remark(text: str) -> bool:
    return is_scale(text) or is_period(text)


def _is_plain_text(line: _Line, left: int) -> bool:
    return not any(has_period(cell.text) or is_scale(cell.text) for cell in line.cells.values()) and any(
        kind >= Kind.BLANK or len(line.cells[column].text) > 40 for column, kind in line.kinds.items() if column > left
    )


def _has_counts(line: _Line, names: _Line, below: _Line, left: int) -> bool:
    """Whether the years in a labelled row are its values, as in "Leeds, 2010" under "site, staff"."""
    if line.text == names.text or _is_remark(line.text) or line.text.lower() in WORDS["metric_stubs"]:
        return False
    if any(has_period(cell.text) for cell in names.cells.values()):
        return False
    years = _bare_years(line, left)
    return len(years) == 1 or (left in below.cells and below is not line and bool(years & _bare_years(below, left)))


def _bare_years(line: _Line, left: int) -> set[int]:
    return {column for column, cell in line.cells.items() if column > left and is_year(cell.text)}


def _is_data(line: _Line, below: _Line, left: int, *, headed: bool) -> bool:
    kinds = [kind for column, kind in line.kinds.items() if column > left or kind == Kind.FIGURE]
    figures = kinds.count(Kind.FIGURE)
    if figures:
        # One name among several may look like a figure, as ">360" does.
        return headed or 3 * figures > len(kinds) or list(below.kinds.values()).count(Kind.FIGURE) < 3 * figures
    if left not in line.cells or is_scale(line.text) or not kinds:
        return False
    if Kind.MEASURE in kinds:
        return headed or (len(kinds) == 1 and Kind.FIGURE not in below.kinds.values())
    return min(kinds) == Kind.BLANK or (headed and _has_odd_years(line))


def _has_odd_years(line: _Line) -> bool:
    """Counts that only look like years are seldom in sequence."""
    years = sorted({int(cell.text) for cell in line.cells.values() if cell.text.isdecimal() and len(cell.text) == 4})
    return any(two - one > 5 for one, two in pairwise(years))


def _is_new_header(line: _Line, left: int, figures: set[int], block: _Block) -> bool:
    over = [line.cells[column].text for column in line.cells if column in figures and column > left]
    if not over or max(line.kinds.values()) >= Kind.BLANK or (line.is_banner and left in line.cells):
        return False
    if left not in line.cells or is_scale(line.text):
        return True
    old = {cell.text for header in block.header for cell in header.cells.values()}
    if old.issuperset(over):
        return True
    dated = any(map(has_period, old)) or is_period(line.text)
    return dated and len(over) > 1 and all(map(has_period, over[:2])) and not _has_odd_years(line)


def _table(block: _Block, left: int) -> Table:
    titles: list[str] = []
    header: list[_Line] = []
    for line in block.header:
        is_title = line.is_banner and left in line.cells and not header and not _is_remark(line.text)
        if is_title and len(block.header) > 1:
            titles.append(bare_label(line.text))
        else:
            header.append(line)
    labels, values = _sort_columns(header, block.body, left)
    columns, stub = _headers(header, labels, values)
    end = max((index for index, line in enumerate(block.body) if not line.is_banner), default=-1)
    found = (_entry(line, labels, values, left, is_last=index > end) for index, line in enumerate(block.body))
    entries = [entry for entry in found if entry]
    table = Table(tuple(columns), place_rows(entries), stub, tuple(titles))
    # A text that is merged across the row, or stands outside the label column, is not a record's name.
    is_divided = any(line.is_banner and list(line.cells) != [left] for line in block.body[: end + 1])
    return table if is_divided else as_records(table, entries, len(labels)) or table


def _sort_columns(header: list[_Line], body: list[_Line], left: int) -> tuple[list[int], list[int]]:
    """The label columns and the value columns."""
    kinds: dict[int, list[Kind]] = {}
    for line in body:
        if not (line.is_banner and left in line.cells) and not _is_stray_section(line):
            for column, kind in line.kinds.items():
                kinds.setdefault(column, []).append(kind)
    names = {column: cell.text for line in header for column, cell in line.cells.items()}
    uses = Counter(names.values())
    labels: list[int] = []
    values: list[int] = []
    for column, held in sorted(kinds.items()):
        name = names.get(column, "")
        if column > left and name.lower() in WORDS["references"] and Kind.TEXT not in held and len(kinds) > 2:
            continue
        numbers = held.count(Kind.FIGURE) + (held.count(Kind.MEASURE) if column > left or len(kinds) == 1 else 0)
        texts = held.count(Kind.TEXT) + held.count(Kind.MEASURE) * (column == left)
        if numbers:
            is_value = numbers >= texts if column > left else numbers > len(held) / 2
        else:
            is_value = column > left and ((Kind.BLANK in held and not texts) or has_period(name))
        # A word that heads several columns, as "Quarter" does under "First" and "Second", is not a key.
        is_key = uses[name] == 1 and _is_key(name, column, body)
        (values if is_value and not is_key else labels).append(column)
    if not values:
        # With no column of figures, any that there are stand inside the texts.
        cut = 1 if len(labels) > 1 else 0
        return labels[:cut], labels[cut:]
    return labels, values


def _is_key(name: str, column: int, body: list[_Line]) -> bool:
    parts = [part.lower() for part in _NAME_PARTS.findall(name[:60])]
    if not parts or parts[-1] not in WORDS["keys"] or DIGIT.search(name):
        return False
    if parts[-1] not in ("id", "code", "no") and not WORDS["key_leads"].issuperset(parts[:-1]):
        return False
    return all(line.cells[column].text.replace("-", "").isalnum() for line in body if column in line.cells)


def _headers(
    header: list[_Line], labels: list[int], values: list[int]
) -> tuple[list[tuple[str, ...]], tuple[str, ...]]:
    columns: list[tuple[str, ...]] = [()] * len(values)
    stub: list[str] = []
    for line in reversed(header):
        spans, rest = _spans(line, labels, values)
        stub[:0] = rest
        if spans and len(values) <= _WIDEST_SPREAD:
            spans = by_repeats(spans, columns) or by_meaning(spans, columns)
        columns = stack_on(spans, columns)
    return date_shares(columns), tuple(dict.fromkeys(stub))


def _spans(line: _Line, labels: list[int], values: list[int]) -> tuple[list[Span], list[str]]:
    """A header row's texts over value columns, and its other texts."""
    places = {column: index for index, column in enumerate(values)}
    named = set(labels)
    spans: list[Span] = []
    rest: list[str] = []
    for column, cell in line.cells.items():
        text = bare_label(cell.text)
        place = places.get(column)
        if place is None and column not in named and text.lower() not in WORDS["references"]:
            # A header over a "$" column belongs to the figures beside it.
            beside = [other for other in (column + 1, column - 1) if other in places and other not in line.cells]
            place = places[beside[0]] if beside else None
        if place is None:
            if column in named or not values or column < values[0]:
                rest.append(text)
        elif spans and spans[-1].text == text and spans[-1].last >= place - 1:
            spans[-1] = spans[-1]._replace(last=place)
        elif not spans or spans[-1].last < place:
            spans.append(Span(place, place, text))
    return spans, rest


def _entry(line: _Line, labels: list[int], values: list[int], left: int, *, is_last: bool) -> Entry | None:
    if line.is_banner and (min(line.cells) not in values or _is_stray_section(line)):
        label = bare_label(line.text)
        # A sentence with figures in it is kept as a row, or it would be lost.
        is_note = has_amount(label) or (DIGIT.search(label) and (is_last or len(label) > 100))
        empty = (None,) * len(values) if is_note and (is_last or not label.endswith(":")) else None
        return Entry((label,), empty, where=line.where) if label else None
    names = [bare_label(line.cells[column].text) for column in labels if column in line.cells]
    cells: list[Cell | None] = []
    for column in values:
        cell = line.cells.get(column)
        if cell is not None and line.kinds[column] == Kind.TEXT and (line.is_banner or not DIGIT.search(cell.text)):
            names.append(bare_label(cell.text))
            cell = None
        cells.append(cell)
    return Entry(tuple(dict.fromkeys(filter(None, names))), tuple(cells), where=line.where)
