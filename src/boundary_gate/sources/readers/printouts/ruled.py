"""Fixed-width reports, in which a run of dashes below each name marks out its column."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from boundary_gate.sources.readers.layout.words import DIGIT
from boundary_gate.sources.readers.printouts.frames import Frame

_RULE = re.compile(r" *+[-=]{2,}+(?: ++[-=]{2,}+)++ *+")
_INNER_RULE = re.compile(r"[-= ]*")


def find_ruled(lines: Sequence[str]) -> Iterator[Frame]:
    """Each line of names over such a rule, with the rows below it."""
    done = 0
    for rule in range(1, len(lines)):
        if rule <= done or not _RULE.fullmatch(lines[rule]):
            continue
        spans = [found.span() for found in re.finditer(r"\S+", lines[rule])]
        names = _cut(lines[rule - 1], spans)
        is_stacked = rule > 1 and sum(map(bool, _cut(lines[rule - 2], spans))) > 1
        if not names or not all(names) or is_stacked:
            continue
        rows, done = _rows(lines, rule + 1, spans)
        # A row that overruns its columns would be cut off from the rest, and their total would be wrong.
        is_whole = done == len(lines) or not ("  " in lines[done].strip() and DIGIT.search(lines[done]))
        if rows and is_whole:
            yield Frame(range(rule - 1, max(rows) + 1), [names, *rows.values()], [rule - 1, *rows])


def _rows(lines: Sequence[str], start: int, spans: list[tuple[int, int]]) -> tuple[dict[int, list[str]], int]:
    """The rows by line number, and the first line that is not of the table."""
    rows: dict[int, list[str]] = {}
    for number in range(start, len(lines)):
        if _INNER_RULE.fullmatch(lines[number]):
            continue
        cells = _cut(lines[number], spans)
        is_header = number + 1 < len(lines) and _RULE.fullmatch(lines[number + 1]) and not DIGIT.search(lines[number])
        if not cells or is_header:
            return rows, number
        rows[number] = cells
    return rows, len(lines)


def _cut(line: str, spans: list[tuple[int, int]]) -> list[str]:
    """A line's cells, or none if it has text between the columns."""
    starts = [0, *(start for start, _ in spans[1:]), len(line)]
    if any(line[end:start].strip() for (_, end), start in zip(spans[:-1], starts[1:], strict=False)):
        return []
    return [line[start:end].strip() for start, end in pairwise(starts)]
