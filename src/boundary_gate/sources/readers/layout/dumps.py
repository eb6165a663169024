"""Tables in text that has lost its alignment: one space between cells, or one cell a line."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from boundary_gate.model.document import Cell
from boundary_gate.sources.readers.layout.dump_headers import Header, is_header_line, names_in_words, read_header
from boundary_gate.sources.readers.layout.words import (
    WORDS,
    Kind,
    bare_value,
    has_amount,
    has_period,
    has_year,
    is_change,
    is_mark,
    is_scale,
    kind_of,
    runs_on,
)

_CLOSERS = ("%", ")", ")%", "%)")
_LONGEST_ROW = 400
_MOST_BETWEEN_ROWS = 4
_MOST_HEADER_LINES = 16


class Dump(NamedTuple):
    """A grid made of the lines numbered in `used`. Each of its rows came from the line in `places`."""

    grid: list[list[Cell | None]]
    places: list[int]
    header_rows: int
    used: list[int]


class _Row(NamedTuple):
    label: str
    values: list[str]
    first: int
    last: int


def find_dumps(lines: Sequence[str]) -> Iterator[Dump]:
    """The tables among lines, of which those that cannot be part of one are given as "."."""
    rows = _gather(lines)
    floor = index = 0
    while index < len(rows):
        if not rows[index].values:
            index += 1
            continue
        stop = _body_end(rows, index)
        dump = _dump(rows, lines, floor, index, stop)
        if dump is not None:
            yield dump
            floor = stop
        index = stop


def _gather(lines: Sequence[str]) -> list[_Row]:
    """Split each line into a label and values. Values alone on their lines go to the label above."""
    rows: list[_Row] = []
    stacked = False
    symbol = ""
    for number, line in enumerate(lines):
        text = line.strip()
        if not text:
            continue
        if text in WORDS["currencies"]:
            symbol = text
            continue
        label, values = _split(symbol + text)
        symbol = ""
        last = rows[-1] if rows else None
        if last and stacked and text in _CLOSERS:
            last.values[-1] += text
            rows[-1] = last._replace(last=number)
        elif last and not label and len(values) == 1 and (stacked or (not last.values and _is_label(last.label))):
            last.values.append(values[0])
            rows[-1], stacked = last._replace(last=number), True
        else:
            rows.append(_Row(label, values, number, number))
            stacked = False
    return rows


def _is_label(text: str) -> bool:
    return len(text) < 150 and (not text.endswith(".") or text.endswith(("U.S.", "Inc.", "Corp.", "Ltd.", "Co.")))


def _split(text: str) -> tuple[str, list[str]]:
    if len(text) > _LONGEST_ROW:
        return text, []
    words = text.split()
    values: list[str] = []
    suffix = ""
    while words:
        word = bare_value(words[-1])
        if word in _CLOSERS or (word in WORDS["suffixes"] and len(word) > 2 and not suffix):
            suffix = " " * word.isalpha() + word + suffix
        elif word in WORDS["currencies"] and values and not suffix:
            values[-1] = word + values[-1]
        elif kind_of(word + suffix) in (Kind.FIGURE, Kind.BLANK) and not _ends_date(words):
            values.append(word + suffix)
            suffix = ""
        elif not (len(word) == 3 and word[0] == "(" and word[1].isalpha() and len(words) > 1):
            break
        words.pop()
    if not values or (is_scale(text) and has_year(text)):
        return " ".join(text.split()), []
    if len(values) > 1 and is_mark(values[-1]) and values[-2][0] in "$€£":
        values.pop()
    return " ".join(words + suffix.split()), values[::-1]


def _ends_date(words: list[str]) -> bool:
    """The "31" of "December 31", the "1" of "Tier 1" and the "20" of "21 vs. 20" are not values."""
    before = words[-2].lower().rstrip(".") if len(words) > 1 else ""
    return len(words[-1]) < 3 and (before in WORDS["months"] or before in ("vs", "tier", "level", "note", "item"))


def _body_end(rows: list[_Row], first: int) -> int:
    last = first
    for index in range(first + 1, len(rows)):
        row = rows[index]
        if row.values:
            last = index
        elif index - last > _MOST_BETWEEN_ROWS or not _is_label(row.label) or is_header_line(row.label):
            break
    return last + 1


def _find_header(rows: list[_Row], lines: Sequence[str], floor: int, first: int, stop: int) -> tuple[int, int, Header]:
    """How many columns there are, where the body starts, and the header, which may have no rows."""
    counts = Counter(len(row.values) for row in rows[first:stop] if row.values)
    usual = max(counts, key=lambda count: (counts[count] * min(count, 2), count))
    body = first
    while body > floor and first - body < _MOST_BETWEEN_ROWS and _is_section(rows[body - 1]):
        body -= 1
    for width in dict.fromkeys([max(len(rows[first].values), usual), usual, len(rows[first].values)]):
        for start in dict.fromkeys([body, first]):
            above = takewhile(
                lambda row: not row.values, reversed(rows[max(floor, start - _MOST_HEADER_LINES) : start])
            )
            if header := read_header([lines[row.first] for row in above], width):
                return width, start, header
    for start in range(first, body, -1):
        if header := names_in_words(lines[rows[start - 1].first], usual):
            return usual, start, header
    return (usual if counts[usual] > 1 and usual > 1 else 0), first, Header([], [])


def _dump(rows: list[_Row], lines: Sequence[str], floor: int, first: int, stop: int) -> Dump | None:
    width, body, header = _find_header(rows, lines, floor, first, stop)
    one_value = width == 1 or (not header.rows and all(map(_is_one_grouped_number, rows[first:stop])))
    if not width or (one_value and not _is_column(rows[first:stop])):
        return None
    grid = [[Cell(text) if text else None for text in row] for row in header.rows]
    used = [rows[body - height].first for height in header.used]
    places = used[:1] * len(grid)
    dated = [column for column in range(width) if _is_dated([row[column + 1] for row in header.rows])]
    held = ""
    for index in range(body, stop):
        row = rows[index]
        label, cells = _fit(row, width, dated)
        if not cells and (row.values or has_amount(label)):
            held = ""
            continue
        used += range(row.first, row.last + 1)
        label = f"{held} {label}".strip()
        below = rows[index + 1].label if index + 1 < stop else "."
        wraps = not cells and not label.endswith(":") and (not below or below[0].islower() or runs_on(label))
        held = label if wraps else ""
        if not wraps:
            grid.append([Cell(text) if text else None for text in (label, *cells)])
            places.append(row.first)
    return Dump(grid, places, len(header.rows), used) if used else None


def _is_one_grouped_number(row: _Row) -> bool:
    """As in "Households: 98 150"."""
    return kind_of(" ".join(row.values)) == Kind.FIGURE or not row.values


def _is_column(rows: list[_Row]) -> bool:
    """Lines that each end in one number may as well be "Label: value" lines, or wrapped prose."""
    labels = [row.label for row in rows if row.values]
    return len(labels) > 1 and not any(label.endswith(":") or (label and runs_on(label)) for label in labels)


def _is_dated(texts: list[str]) -> bool:
    return any(map(has_year, texts)) and not any(map(is_change, texts))


def _fit(row: _Row, width: int, dated: list[int]) -> tuple[str, list[str]]:
    """A row's label and cells. A short row gets none, unless it is clear which columns it fills."""
    extra = len(row.values) - width
    if extra >= 0:
        fits = extra < 2 or bool(row.label)
        return " ".join([row.label, *row.values[:extra]]).strip(), row.values[extra:] if fits and extra < 3 else []
    if not row.values or len(row.values) != len(dated):
        return row.label, []
    values = dict(zip(dated, row.values, strict=True))
    return row.label, [values.get(column, "") for column in range(width)]


def _is_section(row: _Row) -> bool:
    text = row.label
    if row.values or len(text) > 90 or text.endswith(".") or is_scale(text) or is_header_line(text):
        return False
    return text.endswith(":") or not (has_period(text) or is_change(text) or text.lower() in WORDS["totals"])
