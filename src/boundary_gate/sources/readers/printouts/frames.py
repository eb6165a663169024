"""A DataFrame or Series as pandas prints it: set to the right in columns, often only one space apart."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_WORD = re.compile(r"\S+")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?|NaN|<NA>|\.\.\.?")
_KEY = re.compile(r"[a-z]\w*|\w*_\w*")
_SERIES_END = re.compile(r"(?:Freq: [\w-]+, )?(?:Name: (?P<name>[^,]+), )?(?:Length: \d+, )?dtype: \w+")
_SERIES_ROW = re.compile(r"(\S.*?) {3,}(\S+)")


class Frame(NamedTuple):
    used: range
    rows: list[list[str]]
    """The header, and then each row."""
    numbers: list[int]
    """The line of each of those."""


def find_frames(lines: Sequence[str]) -> Iterator[Frame]:
    done = 0
    for number, line in enumerate(lines):
        if number >= done and (frame := _series(lines, number, done) if "dtype: " in line else _frame(lines, number)):
            done = frame.used.stop
            yield frame


def _frame(lines: Sequence[str], top: int) -> Frame | None:
    header = lines[top].rstrip()
    if "  " not in header or top + 1 == len(lines) or "|" in header or "\t" in header:
        return None
    if top and lines[top - 1].strip() and (lines[top - 1][0] == " " or len(lines[top - 1].rstrip()) == len(header)):
        return None  # A header of several lines, or a row of some other table.
    under = lines[top + 1].rstrip()
    has_index_names = bool(under) and len(under) < len(header) - len(header.lstrip())
    first = stop = top + 1 + has_index_names
    while stop < len(lines) and len(lines[stop].rstrip()) == len(header):
        stop += 1
    body = lines[first:stop]
    if not body:
        return None
    ends = [word.end() for word in _WORD.finditer(header) if all(_ends_word(row, word.end()) for row in body)]
    starts = _index_starts(header, under if has_index_names else "", body)
    spans = list(pairwise([*starts, *ends]))
    rows = [[text[start:end].strip() for start, end in spans] for text in (header, *body)]
    levels = len(starts) - 1
    if has_index_names:
        rows[0][:levels] = [under[start:end].strip() for start, end in spans[:levels]]
        for above, row in pairwise(rows[1:]):  # An outer level of the index is printed only where it changes.
            same = next((at for at, text in enumerate(row[: levels - 1]) if text), levels - 1)
            row[:same] = above[:same]
    is_numbered = levels == 1 and not has_index_names and all(_is_row_number(row[0]) for row in rows[1:])
    numeric = [all(map(_NUMBER.fullmatch, column)) for column in list(zip(*rows[1:], strict=True))[levels:]]
    is_frame = is_numbered or has_index_names or all(map(_KEY.fullmatch, rows[0][levels:]))
    if not is_frame or not any(numeric) or any("  " in cell for row in rows for cell in row):
        return None
    return Frame(range(top, stop), [row[is_numbered:] for row in rows], [top, *range(first, stop)])


def _is_row_number(text: str) -> bool:
    return text in ("..", "...") or (text.isdecimal() and not re.fullmatch(r"(?:19|20)\d\d", text))


def _ends_word(row: str, end: int) -> bool:
    return row[end - 1] != " " and row[end : end + 1] in ("", " ")


def _index_starts(header: str, names: str, body: Sequence[str]) -> list[int]:
    """Where each level of the index starts, and then where the first column does."""
    room = len(header) - len(header.lstrip())
    empty = [at for at in range(room) if all(row[at] == " " for row in body) and not names[at : at + 1].strip()]
    gaps = [one for one, two in pairwise(empty) if two == one + 1]
    if not (gaps or empty) or (not names and any(row[0] == " " for row in body)):
        return [0]
    edge = (gaps or empty)[-1]
    return [0, *(word.start() for word in _WORD.finditer(names) if word.start() - 1 in empty), edge]


def _series(lines: Sequence[str], end: int, floor: int) -> Frame | None:
    footer = _SERIES_END.fullmatch(lines[end].strip())
    first = end
    while first > floor and _SERIES_ROW.fullmatch(lines[first - 1].rstrip()):
        first -= 1
    if not footer or first == end:
        return None
    is_named = first > floor and _KEY.fullmatch(lines[first - 1].strip()) is not None
    header = [lines[first - 1].strip() if is_named else "", footer["name"] or "value"]
    rows = [list(found.groups()) for line in lines[first:end] if (found := _SERIES_ROW.fullmatch(line.rstrip()))]
    return Frame(range(first - is_named, end + 1), [header, *rows], [end, *range(first, end)])
