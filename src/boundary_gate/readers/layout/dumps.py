"""Tables in text that has lost its alignment: one space between cells, or one cell a line."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundary_gate.document import Cell
from boundary_gate.readers.layout.words import (
    MONTH,
    WORDS,
    YEAR,
    Kind,
    bare_value,
    has_period,
    has_year,
    is_change,
    is_period,
    is_scale,
    is_title,
    kind_of,
    runs_on,
)

_LONGEST_ROW = 400
_MOST_BETWEEN_ROWS = 4
_MOST_HEADER_LINES = 16
_DAY = rf"(?:{MONTH}\.? \d\d?\b,?|\d\d? {MONTH}\b)"
_LENGTH = (
    r"(?:(?:for )?(?:the )?(?:(?:three|six|nine|twelve|\d\d?) (?:months?|weeks?)|(?:fiscal )?(?:years?|quarters?)))"
)
_HEADER_PIECE = re.compile(
    rf"{_LENGTH} end(?:ed|ing)(?: {_DAY})?|\d{{2,4}} (?:vs\.?|versus|over) \d{{2,4}}"
    rf"|(?:{_DAY} |{MONTH} |(?:[QH][1-4] )?(?:fiscal (?:year )?|FY ?)|[QH][1-4] )?{YEAR}\b|{_DAY}"
    r"|(?:[QH][1-4] ?)?FY ?\d\d\b|[1-4]Q ?\d{2,4}\b|[QH][1-4]\b|(?:first|second|third|fourth) quarter"
    r"|(?:[%$] ?|percent(?:age)? )?(?:change|variance|growth)(?: %(?! change))?|% of \w+|\btotal\b|\bamount\b|[%$]",
    re.IGNORECASE,
)
_WIDE = re.compile(r" {2,}|\t")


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
        if last and stacked and text in (")", "%", ")%"):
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
    return len(text) < 150 and not text.endswith(".")


def _split(text: str) -> tuple[str, list[str]]:
    if len(text) > _LONGEST_ROW:
        return text, []
    words = text.split()
    values: list[str] = []
    suffix = ""
    while words:
        word = bare_value(words[-1])
        if word in ("%", ")", ")%") or (word in WORDS["suffixes"] and len(word) > 2 and not suffix):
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
        elif index - last > _MOST_BETWEEN_ROWS or not _is_label(row.label) or len(_pieces(row.label)[1]) > 1:
            break
    return last + 1


def _pieces(text: str) -> tuple[str, list[str]]:
    """A header line's stub, and the column headers that can be told apart in the rest."""
    pieces = list(_HEADER_PIECE.finditer(text[:_LONGEST_ROW]))
    end = len(text)
    tail: list[str] = []
    for piece in reversed(pieces):
        if text[piece.end() : end].strip(" ,"):
            break
        tail.append(piece[0])
        end = piece.start()
    tail.reverse()
    stub = text[:end].strip()
    if len(tail) > 2 and not has_year(tail[0]) and is_period(tail[0]) and tail[1].isdigit():
        stub = f"{stub} {tail.pop(0)}".strip()
    return stub, tail


def _dump(rows: list[_Row], lines: Sequence[str], floor: int, first: int, stop: int) -> Dump | None:
    counts = Counter(len(row.values) for row in rows[first:stop] if row.values)
    width = max(counts, key=lambda count: (counts[count] * min(count, 2), count))
    body = first
    while body > floor and first - body < _MOST_BETWEEN_ROWS and _is_section(rows[body - 1], lines, width):
        body -= 1
    start, header = _header(rows, lines, floor, body, width)
    if not header:
        header = _header_of_words(rows[first - 1], width) if first > floor else []
        start, body = first - len(header), first
        if width < 2 or counts[width] < 2:
            return None
    if any(row.label.endswith(":") for row in rows[first:stop] if row.values) and width < 2:
        return None
    grid = [[Cell(text) if text else None for text in row] for row in header]
    places = [rows[start].first] * len(header)
    used = list(range(rows[start].first, rows[body].first))
    dated = [column for column in range(width) if _is_dated([row[column + 1] for row in header])]
    held = ""
    for index in range(body, stop):
        row = rows[index]
        label, cells = _fit(row, width, dated)
        if row.values and not cells:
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
    return Dump(grid, places, len(header), used)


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


def _is_section(row: _Row, lines: Sequence[str], width: int) -> bool:
    text = row.label
    if row.values or len(text) > 90 or text.endswith(".") or has_period(text) or is_scale(text):
        return False
    return not _pieces(text)[1] and _names(lines[row.first], width) is None


def _names(line: str, width: int) -> list[str] | None:
    """A header row in which each column has one word, or wide spaces part them."""
    cells = _WIDE.split(line.strip())
    if len(cells) > 1 and len(cells) - width in (0, 1):
        return [""] * (width + 1 - len(cells)) + cells
    return None


def _header(rows: list[_Row], lines: Sequence[str], floor: int, body: int, width: int) -> tuple[int, list[list[str]]]:
    """Where the header starts, and its rows: the stub, then a text for each column."""
    start = body
    stubs: list[str] = []
    pieces: list[list[str]] = []
    while start > floor and body - start < _MOST_HEADER_LINES and not rows[start - 1].values:
        text = rows[start - 1].label
        names = _names(lines[rows[start - 1].first], width)
        stub, tail = (names[0], names[1:]) if names else _pieces(text)
        if is_scale(text) and not tail:
            stub = text
        elif not tail or not _is_stub(stub, len(tail), width, bool(names)):
            break
        stubs.insert(0, stub)
        pieces.insert(0, tail)
        start -= 1
    levels = _levels([tail for tail in pieces if tail], width)
    if not levels:
        return body, []
    return start, [[stub] + [""] * width for stub in stubs if stub] + [["", *level] for level in levels]


def _is_stub(text: str, count: int, width: int, wide: bool) -> bool:
    if not text or wide or is_scale(text) or is_period(text) or text.lower() in ("as of", "at", "for the", "as at"):
        return True
    return count == width > 1 and len(text) < 60 and not runs_on(text)


def _header_of_words(row: _Row, width: int) -> list[list[str]]:
    """Failing periods, a line with one capitalised word for each column."""
    words = row.label.split()
    if row.values or width < 2 or len(words) - width not in (0, 1) or not is_title(row.label):
        return []
    return [[""] * (width + 1 - len(words)) + words]


def _levels(lines: list[list[str]], width: int) -> list[list[str]]:
    """Share each line's texts out among the columns. Lines of one text each are the cells of a row."""
    if len(lines) > 1 and all(len(tail) == 1 for tail in lines[-2:]):
        lines = _regroup([text for tail in lines for text in tail], width)
    levels: list[list[str]] = []
    for tail in reversed(lines):
        count = len(tail)
        if count == width + 1 and not levels:
            levels += [tail[1:], [tail[0]] * width]
        elif width % count == 0 and (levels or count > 1 or width == 1):
            levels.append([tail[column * count // width] for column in range(width)])
        elif 1 < count < width and not levels and all(map(has_year, tail)):
            levels.append(tail + [""] * (width - count))
        elif levels and has_period(tail[0]) and all(map(is_change, tail[1:])):
            levels.append([tail[-1] if not _is_dated([text]) else tail[0] for text in levels[0]])
        else:
            break
    return levels[::-1]


def _regroup(texts: list[str], width: int) -> list[list[str]]:
    cells: list[str] = []
    for text in texts:
        if cells and text.isdigit() and re.fullmatch(_DAY, cells[-1], re.IGNORECASE) and _alternates(texts):
            cells[-1] += f" {text}"
        else:
            cells.append(text)
    return [level for level in (cells[:-width], cells[-width:]) if level]


def _alternates(texts: list[str]) -> bool:
    """Each year follows its own day: "December 2," "2016" "November 27," "2015"."""
    return not any(one.isdigit() and two.isdigit() for one, two in itertools.pairwise(texts))
