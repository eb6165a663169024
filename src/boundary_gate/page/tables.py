"""Find the Markdown tables of a handoff, by offset, so that each figure keeps its place in its cell."""

import re
from itertools import accumulate
from typing import NamedTuple

Span = tuple[int, int]

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")
_CELL = re.compile(r"(?:\\.|[^|\r\n])*+(?:\||(?=[\r\n])|$)")


class Table(NamedTuple):
    """A table's span, and those of its cells. The first row is its header."""

    start: int
    end: int
    rows: list[list[Span]]


def find_tables(text: str) -> list[Table]:
    """The tables that are not inside a list or a quotation, in order."""
    if "|" not in text:
        return []
    from markdown_it import MarkdownIt

    starts = [0, *accumulate(map(len, _LINE.findall(text)))]
    tokens = MarkdownIt().enable("table").disable(["inline", "html_block"]).parse(text)
    tables = []
    for first, end in (token.map for token in tokens if token.type == "table_open" and token.map and not token.level):
        lines = [line for line in range(first, end) if line != first + 1]  # that one is the rule under the header
        tables.append(Table(starts[first], starts[end], [_cells(text, starts[at], starts[at + 1]) for at in lines]))
    return tables


def _cells(text: str, start: int, end: int) -> list[Span]:
    line = text[start:end].rstrip()
    first = len(line) - len(line.lstrip().removeprefix("|"))
    cells = (cell for cell in _CELL.finditer(line, first) if cell[0])
    return [(start + cell.start(), start + cell.end() - cell[0].endswith("|")) for cell in cells]
