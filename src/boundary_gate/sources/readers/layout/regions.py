"""Find where tables start and stop among lines of positioned text."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from boundary_gate.sources.readers.layout.lines import Chunk, Line
from boundary_gate.sources.readers.layout.words import (
    WORDS,
    Kind,
    has_amount,
    has_period,
    has_year,
    is_mark,
    is_period,
    is_scale,
    is_statement,
    is_title,
    runs_on,
    words_of,
)

_MOST_BETWEEN_ROWS = 8
_MOST_HEADER_LINES = 14


class Region(NamedTuple):
    """A table's lines: headers from `start`, the body from `body` up to `stop`."""

    start: int
    body: int
    stop: int
    rows: frozenset[int]
    """The lines that have cells."""
    edge: float
    """Labels and the stub lie left of this."""


class _Frame(NamedTuple):
    """Where a table's rows lie across the page."""

    left: float
    values: float
    """The left edge of the first value column."""
    right: float
    edge: float


def find_regions(lines: Sequence[Line]) -> Iterator[Region]:
    """The tables of one column of text, from the top down."""
    is_row = [line.may_be_row() and _is_row(line) for line in lines]
    floor = index = 0
    while index < len(lines):
        if not is_row[index]:
            index += 1
            continue
        rows = _body(lines, is_row, index)
        if len(rows) > 1 and _heads_the_rest(lines[index], lines[rows[1]]):
            index = rows[1]
            del rows[0]
        frame = _frame([lines[row] for row in rows])
        start, body = _header(lines, floor, index, frame)
        stop = rows[-1] + 1
        if stop < len(lines) and not is_row[stop] and _ends_label(lines[stop], lines[stop - 1], frame):
            stop += 1
        if len(rows) > 1 or start < body or _stands_alone(lines[index], follows=_follows(lines, floor, body)):
            yield Region(start, body, stop, frozenset(rows), frame.edge)
            floor = stop
        index = stop


def has_label(line: Line) -> bool:
    """Whether a row starts with a label rather than a value."""
    kind = line.chunks[0].kind
    return kind != Kind.FIGURE and kind != Kind.BLANK


def _is_row(line: Line) -> bool:
    chunks = line.chunks
    if len(chunks) < 2:
        return False
    kinds = [chunk.kind for chunk in chunks[1:]]
    if Kind.FIGURE in kinds:
        mostly_words = 2 * sum([kind <= Kind.DATE for kind in kinds]) > len(kinds)
        if mostly_words and all(is_mark(chunk.text) for chunk in chunks if chunk.kind == Kind.FIGURE):
            return False
        if len(kinds) > 1 and kinds.count(Kind.FIGURE) > kinds.count(Kind.TEXT):
            return True
        # Justified prose has wide spaces too, but none as wide as a gutter.
        least = line.size * (1.0 if len(line.text) > 40 else 0.8)
        gutter = any(two.x0 - one.x1 > least for one, two in pairwise(chunks))
        return gutter and not _is_header_with_figure(chunks, kinds)
    if min(kinds) == Kind.BLANK:
        return len(kinds) > 1 or chunks[1].x0 - chunks[0].x1 > line.size
    if Kind.MEASURE not in kinds or is_scale(chunks[0].text) or chunks[1].x0 - chunks[0].x1 < line.size * 0.9:
        return False
    if min(kinds) >= Kind.BLANK and chunks[0].kind != Kind.MEASURE:
        return True
    # Lengths of time are what headers are made of. Other measures are data, even among words.
    measures = [chunk.text for chunk in chunks[1:] if chunk.kind == Kind.MEASURE]
    return Kind.DATE not in kinds and 2 * len(measures) >= len(kinds) and not any(map(_is_duration, measures))


def _is_duration(text: str) -> bool:
    return all(word.rstrip("s") in WORDS["durations"] for word in words_of(text))


def _is_header_with_figure(chunks: list[Chunk], kinds: list[Kind]) -> bool:
    """Such as "(in millions)  2022  2021  +10%"."""
    return kinds.count(Kind.DATE) > kinds.count(Kind.FIGURE) and (
        is_scale(chunks[0].text) or chunks[0].kind == Kind.DATE
    )


def _heads_the_rest(line: Line, below: Line) -> bool:
    """Headers can be numbers too: "1-3 years", "737", "+50 bps". They are not amounts, and have no label."""
    cells = line.chunks[1:]
    if sum(chunk.kind == Kind.FIGURE for chunk in below.chunks) < 2:
        return False
    if all(chunk.kind != Kind.FIGURE for chunk in cells):
        return sum(chunk.kind == Kind.MEASURE for chunk in cells) > 1 and all(
            chunk.kind != Kind.MEASURE for chunk in below.chunks[1:]
        )
    unlabelled = is_scale(line.chunks[0].text) or line.x0 > below.chunks[0].x1 or not has_label(line)
    amounts = any(sign in chunk.text for chunk in cells if chunk.kind == Kind.FIGURE for sign in "$€£,.")
    return unlabelled and not amounts and any(chunk.kind <= Kind.DATE for chunk in cells)


def _follows(lines: Sequence[Line], floor: int, body: int) -> bool:
    return 0 < floor >= body - 1 and lines[body].gap_below(lines[floor - 1]) < 4


def _stands_alone(line: Line, *, follows: bool) -> bool:
    """A single row with no header is a table only if it has several figures or carries on from one."""
    return follows or sum(chunk.kind == Kind.FIGURE for chunk in line.chunks) > 1


def _first_value(line: Line, margin: float) -> float:
    """Where its values start. A figure left of `margin` is the end of a wrapped label."""
    chunks = line.chunks
    for chunk in chunks[1:] if has_label(line) or line.x0 < margin else chunks:
        if chunk.kind >= Kind.BLANK:
            return chunk.x0
    return line.x1


def _frame(rows: list[Line]) -> _Frame:
    left, right = min([row.x0 for row in rows]), max([row.x1 for row in rows])
    size = rows[0].size
    labelled = [row for row in rows if has_label(row) and len(row.chunks) > 1]
    margin = left + 6 * size if 2 * len(labelled) >= len(rows) else left
    values = min([_first_value(row, margin) for row in rows])
    if not labelled:
        return _Frame(left, values, right, values - 6 * size)
    cells = min(values, sorted([row.chunks[1].x0 for row in labelled])[len(labelled) // 2])
    labels = max([row.chunks[0].x1 for row in labelled])
    return _Frame(left, values, right, max(min(labels, cells), cells - 5 * size, (left + cells) / 2))


def _body(lines: Sequence[Line], is_row: list[bool], first: int) -> list[int]:
    """The rows from the first on, for as long as only labels and sections lie between them."""
    rows = [first]
    margin = lines[first].x0 + (6 * lines[first].size if has_label(lines[first]) else float("-inf"))
    values = _first_value(lines[first], margin)
    for index in range(first + 1, len(lines)):
        line, above = lines[index], lines[index - 1]
        if index - rows[-1] > _MOST_BETWEEN_ROWS or line.gap_below(above) > 3.5:
            break
        if is_row[index]:
            rows.append(index)
            values = min(values, _first_value(line, margin))
        elif _is_lead_in(line, above):
            break
        elif not line.chunks or (line.x1 < values and len(line.text) < 200):
            continue
        elif _is_odd_row(line, lines[rows[-1]], above, values):
            rows.append(index)
        elif not _is_long_label(line, above, values) and not _is_wrapped_cell(line, lines[rows[-1]], above):
            break
    return rows


def _is_lead_in(line: Line, above: Line) -> bool:
    """A sentence set apart from the rows above introduces a table of its own."""
    return _introduces(line.text) and line.gap_below(above) > 1.2


def _introduces(text: str) -> bool:
    if text[-1] not in ".:" or text.count(" ") < 7:
        return False
    words = words_of(text)
    return text[-1] == "." or words[:1] == ["the"] or not WORDS["sentence_words"].isdisjoint(words)


def _ends_paragraph(lines: Sequence[Line], index: int) -> bool:
    """The last few words of a sentence can look like a stub: "ended December 31, 2021:"."""
    line, above = lines[index], lines[index - 1]
    return (
        index > 0
        and len(above.text) > 50
        and above.text[-1] not in ".:)"
        and line.text[-1] in ".:"
        and (line.gap_below(above) < 0.4)
    )


def _is_odd_row(line: Line, model: Line, above: Line, values: float) -> bool:
    """A lone figure under a column, or a labelled row whose cells are words or dates."""
    chunks = line.chunks
    if len(chunks) == 1:
        under = any(chunk.x0 < line.x1 and abs(chunk.x1 - line.x1) < line.size for chunk in model.chunks[1:])
        return chunks[0].kind in (Kind.FIGURE, Kind.BLANK) and under and line.gap_below(above) < 1.2
    if chunks[0].x1 > values or chunks[1].x1 < values or chunks[0].kind == Kind.FIGURE:
        return False
    if any(chunk.kind in (Kind.MEASURE, Kind.BLANK) for chunk in chunks[1:]) and line.gap_below(above) < 0.8:
        return not is_scale(chunks[0].text) and not any(has_year(chunk.text) for chunk in chunks[1:])
    return (
        above is model
        and line.gap_below(above) < 0.5
        and len(chunks) <= len(model.chunks)
        and not (is_scale(chunks[0].text) or any(has_period(chunk.text) for chunk in chunks))
        and all(len(chunk.text) < 30 for chunk in chunks[1:])
    )


def _is_long_label(line: Line, above: Line, values: float) -> bool:
    """A section row may run on under the value columns. So does prose, which ends the table."""
    if len(line.chunks) > 1 or line.x0 > values - 3 * line.size:
        return False
    text = line.chunks[0].text
    if text.endswith(".") or "follow" in text or (text[0] in "(*" and not is_scale(text)):
        return False
    if line.x1 < values + 4 * line.size or is_title(text):
        return not is_scale(text)
    return len(text) < 140 and line.gap_below(above) < 1.3 and (text.endswith(":") or line.gap_below(above) < 0.5)


def _is_wrapped_cell(line: Line, model: Line, above: Line) -> bool:
    """More words for the text cells of the row above."""
    figures = [chunk for chunk in model.chunks if chunk.kind >= Kind.BLANK]
    texts = [chunk for chunk in model.chunks if chunk.kind < Kind.BLANK]
    return (
        len(texts) > 1
        and line.gap_below(above) < 0.8
        and not any(one.x0 < two.x1 and two.x0 < one.x1 for one in line.chunks[:20] for two in figures[:20])
    )


def _ends_label(line: Line, row: Line, frame: _Frame) -> bool:
    """The rest of the last row's label, under it."""
    if line.x1 > frame.values or line.gap_below(row) > 0.35 or not line.chunks:
        return False
    return line.gap_below(row) < -0.2 or line.text[0].islower() or (has_label(row) and runs_on(row.chunks[0].text))


def _header(lines: Sequence[Line], floor: int, first: int, frame: _Frame) -> tuple[int, int]:
    """Where the header starts, and where the body does, with the section rows above its first row."""
    body = first
    while body > floor and first - body < _MOST_BETWEEN_ROWS and _is_section(lines[body - 1], lines[body], frame):
        body -= 1
    start = body
    for index in range(body - 1, max(floor, body - _MOST_HEADER_LINES) - 1, -1):
        line = lines[index]
        if not line.chunks:
            continue
        if lines[index + 1].gap_below(line) > (3.2 if start == body else 2.2) or start - index > 3:
            break
        if _is_header(line, lines[index + 1], frame) or (
            _is_remark(line) and start - index == 1 and not _ends_paragraph(lines, index)
        ):
            start = index
        elif line.x1 > frame.values or start == body:
            break
    if start == body:
        return _without_header(lines, body, first)
    while body < first and is_scale(lines[body].text):
        body += 1
    return start, body


def _without_header(lines: Sequence[Line], body: int, first: int) -> tuple[int, int]:
    """With no header above them, short lines may as well be titles or the end of a sentence."""
    start = first
    while start > body and lines[start].gap_below(lines[start - 1]) < 0.8:
        text = lines[start - 1].text
        if text.endswith(".") or (text[0].islower() and start - 1 == body) or "follow" in text:
            break
        if _introduces(text):
            break
        start -= 1
    return start, start


def _is_section(line: Line, below: Line, frame: _Frame) -> bool:
    if below.gap_below(line) > 2.5:
        return False
    chunks = line.chunks
    if not chunks or (line.x1 < frame.values and line.x0 + line.x1 < 2 * frame.edge):
        return len(chunks) < 2 or chunks[-1].middle < frame.edge
    if len(chunks) > 1 or line.x0 > frame.edge - 3 * line.size:
        return False
    text = chunks[0].text
    if line.x0 > frame.left + 3 * line.size:
        return text.count(" ") < 2 and not has_period(text) and not is_scale(text) and _is_centred(line, frame)
    return not text.endswith(".") and "follow" not in text and len(text) < 130 and below.gap_below(line) < 0.8


def _is_centred(line: Line, frame: _Frame) -> bool:
    """Centred on the whole table, as a title is, rather than on its value columns."""
    middle = (line.x0 + line.x1) / 2
    off = abs(middle - (frame.left + frame.right) / 2)
    return off < 2 * line.size and off < abs(middle - (frame.values + frame.right) / 2) - line.size


def _is_remark(line: Line) -> bool:
    text = line.chunks[0].text
    return len(line.chunks) == 1 and not text.endswith((".", "):")) and (is_scale(text) or is_period(text))


def _is_sentence(line: Line) -> bool:
    """Prose is cut into chunks too, wherever a mark was taken out or a font changes."""
    words = line.text.split()
    if (
        len(words) < 12
        or 2 * sum([word[0].islower() for word in words]) < len(words)
        or is_period(line.chunks[-1].text)
    ):
        return False
    return all(two.x0 - one.x1 < 1.2 * line.size for one, two in pairwise(line.chunks))


def _is_header(line: Line, below: Line, frame: _Frame) -> bool:
    chunks = line.chunks
    last = chunks[-1]
    if last.middle < frame.edge or last.x0 > frame.right + 12 * line.size:
        return False
    if last.kind in (Kind.FIGURE, Kind.BLANK) and (len(chunks) == 1 or has_amount(last.text)):
        return False
    if len(chunks) > 1:
        first = chunks[0]
        if _is_sentence(line) or (len(chunks) == 2 and is_statement(first.text) and not has_period(last.text)):
            return False
        if first.x1 > frame.values and first.x0 < frame.edge and first.text.count(" ") > 6 and not is_scale(first.text):
            return is_period(first.text)
        is_list_item = len(chunks) == 2 and len(chunks[0].text) < 9 and last.x0 < frame.edge - 3 * line.size
        return not is_list_item and len(last.text) < 90
    if last.x0 < frame.edge - 4 * line.size or len(last.text) > 100:
        return False
    if last.text.endswith((".", ":")) and last.text.count(" ") > 6:
        return False
    stacked = len(below.chunks) > 1 and below.gap_below(line) < 0.3 and len(last.text) < 20
    return stacked or not _is_centred(line, frame)
