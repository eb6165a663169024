"""Build tables from lines of positioned text."""

from collections.abc import Sequence
from typing import NamedTuple

from boundary_gate.model.document import Cell, Table
from boundary_gate.sources.readers.layout.columns import Column, find_columns
from boundary_gate.sources.readers.layout.headers import read_header
from boundary_gate.sources.readers.layout.lines import Chunk, Line
from boundary_gate.sources.readers.layout.regions import Region, find_regions, has_label
from boundary_gate.sources.readers.layout.row_spans import take_spanning_labels
from boundary_gate.sources.readers.layout.sections import Entry, place_rows
from boundary_gate.sources.readers.layout.spans import date_shares
from boundary_gate.sources.readers.layout.words import (
    DIGIT,
    WORDS,
    Kind,
    bare_label,
    has_amount,
    has_year,
    is_mark,
    is_period,
    is_scale,
    is_title,
    is_total,
    runs_on,
)


class Found(NamedTuple):
    """A table, and the lines from `start` up to `stop` that it was made of."""

    table: Table
    start: int
    stop: int
    extents: tuple[tuple[float, float], ...] = ()
    """Where each value column lies, by which a continued table finds its headers."""
    notes: tuple[str, ...] = ()
    """Lines in its body that state amounts in words, and so are neither rows nor sections."""


class _Shape(NamedTuple):
    """What is usual for the labels of one table."""

    room: float
    """Where the cells start."""
    widest: float
    """Where the longest label ends."""
    gap: float
    """The space between rows, in line heights."""


def find_tables(lines: Sequence[Line]) -> list[Found]:
    """The tables in one column of text."""
    found = (_build(lines, region) for region in find_regions(lines))
    return [one for one in found if one.table.columns]


def _build(lines: Sequence[Line], region: Region) -> Found:
    spanning = take_spanning_labels(lines, region)
    cells: dict[int, list[Chunk]] = {}
    labels: dict[int, Chunk] = {}
    starts = sorted(lines[row].chunks[1].x0 for row in region.rows if len(lines[row].chunks) > 1)
    labelled = 2 * sum(has_label(lines[row]) for row in region.rows) >= len(region.rows)
    for row in sorted(region.rows):
        chunks = lines[row].chunks
        first = chunks[0]
        if first.x0 < starts[0] - 1 and (has_label(lines[row]) or (labelled and first.x1 < region.edge)):
            labels[row], chunks = _label(chunks, lines[row].size)
        cells[row] = chunks
    columns = find_columns(cells, lines[region.body].size)
    if not columns:
        return Found(Table((), ()), region.start, region.stop)
    header = [line for line in lines[region.start : region.body] if line.chunks]
    remarks = []
    while header and _is_remark_on_all(header[0], columns[0]):
        remarks.append(header.pop(0).chunks[0].text)
    heads, stub = read_header(header, columns, region.edge)
    values: list[Column] = []
    texts: list[Column] = []
    names = []
    for column, head in zip(columns, heads, strict=True):
        if head and head[-1].lower() in WORDS["references"] and len(columns) > 1 and column is columns[0]:
            continue
        if _holds_marks(column, head, heads) and column is not columns[0]:
            continue
        if column.holds_values or (any(map(has_year, head)) and _has_figure(column)):
            values.append(column)
            names.append(head)
        else:
            texts.append(column)
            stub += [text for text in head[-1:] if not has_year(text)]
    entries = _entries(lines, region, labels, values, texts)
    if spanning:
        outer = iter(spanning.values())
        entries = [it if it.cells is None else it._replace(labels=(next(outer), *it.labels)) for it in entries]
    notes = tuple([entry.labels[0] for entry in entries if entry.cells is None and has_amount(entry.labels[0])])
    table = Table(tuple(date_shares(names)), place_rows(entries), (*remarks, *stub))
    return Found(table, region.start, region.stop, tuple([(column.x0, column.x1) for column in values]), notes)


def _holds_marks(column: Column, head: tuple[str, ...], heads: list[tuple[str, ...]]) -> bool:
    """Footnote marks in full size are told from figures by having a column with no header of its own."""
    unnamed = any(heads) and (not head or heads.count(head) > 1 or any(head == other[:-1] for other in heads))
    narrow = len(column.cells) < 4 or not head
    return unnamed and narrow and all(is_mark(cell.text) for cell in column.cells.values())


def _has_figure(column: Column) -> bool:
    return any(cell.kind == Kind.FIGURE for cell in column.cells.values())


def _is_remark_on_all(line: Line, first: Column) -> bool:
    """A period or scale that starts left of the columns speaks for the whole table."""
    text = line.chunks[0].text
    return len(line.chunks) == 1 and line.x0 < first.x0 - 5 * line.size and (is_period(text) or is_scale(text))


def _label(chunks: list[Chunk], size: float) -> tuple[Chunk, list[Chunk]]:
    """A row's label, less any bullet and with words that a wide space set apart, and the rest of the row."""
    label, count = chunks[0], 1
    while count + 1 < len(chunks) and chunks[count].kind == Kind.TEXT:
        chunk = chunks[count]
        is_bullet = len(label.text) < 5 and not label.text.isalnum() and chunk.x0 - label.x1 < 3 * size
        if is_bullet:
            label = chunk
        elif chunk.x0 - label.x1 < 0.8 * size or label.text[-1] == ":":
            label = Chunk(label.x0, chunk.x1, f"{label.text} {chunk.text}", Kind.TEXT)
        else:
            break
        count += 1
    return label, chunks[count:]


def _entries(
    lines: Sequence[Line], region: Region, labels: dict[int, Chunk], values: list[Column], texts: list[Column]
) -> list[Entry]:
    """The body's rows and section rows, with wrapped labels joined."""
    size = lines[region.body].size
    room = min((column.x0 for column in values + texts), default=region.edge)
    gaps = sorted([lines[row].gap_below(lines[row - 1]) for row in region.rows if row - 1 in region.rows])
    widest = max([label.x1 for label in labels.values()], default=room)
    shape = _Shape(room, widest, gaps[len(gaps) // 2] if gaps else 0.0)
    entries: list[Entry] = []
    held = ""
    reach = float("-inf")
    first = lines[region.body]
    for index in range(region.body, region.stop):
        line = lines[index]
        if not line.chunks:
            continue
        if not held:
            first = line
        if index in region.rows:
            label = labels.get(index)
            name = _join(held, label.text if label else "")
            more = [bare_label(column.cells[index].text) for column in texts if index in column.cells]
            cells = _cells([column.cells.get(index) for column in values], more)
            indent = (label.x0 if label and not held else first.x0) / size
            entries.append(Entry(tuple(filter(None, (bare_label(name), *more))), cells, indent, line.where))
            tight = held and line.gap_below(lines[index - 1]) < 0.3
            reach = line.bottom + line.top - first.top if tight else float("-inf")
            held = ""
            continue
        text = " ".join([chunk.text for chunk in line.chunks])
        below = lines[index + 1] if index + 1 < region.stop and lines[index + 1].chunks else None
        after_row = not held and entries and entries[-1].cells is not None
        if after_row and (
            _trails(line, lines[index - 1], below, room) or _is_centred(line, lines[index - 1], below, reach)
        ):
            own = entries[-1].labels or ("",)
            names = (*own, text) if line.x1 > room and texts else (bare_label(_join(own[0], text)), *own[1:])
            entries[-1] = entries[-1]._replace(labels=names)
        elif below and _wraps(line, text, below, index + 1 not in region.rows or index + 1 in labels, shape):
            held = _join(held, text)
        else:
            if name := bare_label(_join(held, text)):
                centred = first.x0 > min(lines[row].x0 for row in (region.stop - 1, min(region.rows))) + 6 * size
                indent = 0.0 if centred else first.x0 / size
                entries.append(Entry((name,), None, indent, line.where, first.is_bold()))
            held = ""
    return entries


def _cells(chunks: list[Chunk | None], labels: list[str]) -> tuple[Cell | None, ...]:
    """A row's cells. Any that hold only words are added to `labels` instead."""
    cells: list[Cell | None] = []
    for chunk in chunks:
        if chunk and chunk.kind == Kind.TEXT and not DIGIT.search(chunk.text):
            labels.append(chunk.text)
            chunk = None
        cells.append(Cell(chunk.text) if chunk else None)
    return tuple(cells)


def _join(start: str, rest: str) -> str:
    if not start or not rest:
        return start or rest
    return start + rest if start[-1] == "-" and start[-2:-1].isalpha() else f"{start} {rest}"


def _trails(line: Line, row: Line, below: Line | None, room: float) -> bool:
    """Whether a line finishes the label of the row above, whose figures are level with its first line."""
    gap = line.gap_below(row)
    if below is None or gap < -0.2:
        return True
    if line.x0 > room - line.size or len(line.chunks) > 1:
        return gap < 0.8 and line.x1 > room
    if gap > 0.35 or gap > below.gap_below(line) + 0.1 or line.text.endswith(":") or not row.chunks:
        return False
    return line.text[0].islower() or (has_label(row) and runs_on(row.chunks[0].text))


def _is_centred(line: Line, above: Line, below: Line | None, reach: float) -> bool:
    """Cells set level with the middle of their label have as much of it below them, down to `reach`, as above."""
    if line.bottom > reach + 0.15 * line.size or line.text.endswith(":"):
        return False
    return (
        (line.bottom < reach - 0.5 * line.size and line.gap_below(above) < 0)
        or below is None
        or below.gap_below(line) > line.gap_below(above) + 0.2
    )


def _wraps(line: Line, text: str, below: Line, labelled: bool, shape: _Shape) -> bool:
    """Whether a line is the start of the label below, rather than a section over it."""
    gap = below.gap_below(line)
    if not labelled:
        return gap < 0.6 and not (text.endswith(":") and gap > -0.2 and len(text) < 30)
    rest = below.chunks[0].text
    if text.endswith(":") or gap > (1.3 if rest[0].islower() else 0.75):
        return False
    if (rest[0].islower() and not rest[1:2].isupper()) or (runs_on(text) and not is_period(text)):
        return True
    if has_amount(text) and gap < 0.3 and (rest[0].isdigit() or below.x0 > line.x0 + 1):
        return True
    if gap > 0.3 or below.x0 < line.x0 - 1 or is_period(text) or is_total(rest):
        return False
    if rest[0] == "(" or is_total(text):
        return line.is_bold() == below.is_bold()
    # The next word would not have fitted.
    word = (len(rest.partition(" ")[0]) + 1) * (line.x1 - line.x0) / len(text)
    if gap < shape.gap - 0.12:
        return line.x1 + word > shape.widest and line.is_bold() == below.is_bold()
    room = shape.room
    full = line.x1 + word > room - max(2 * line.size, 0.12 * (room - line.x0)) and line.x1 < room
    return full and line.is_bold() == below.is_bold() and (is_title(text) or not rest.istitle() or len(text) > 45)
