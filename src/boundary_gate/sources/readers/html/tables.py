"""An HTML table as a grid, if it holds data and does not just lay out the page."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from boundary_gate.model.document import Cell
from boundary_gate.model.limits import CellBudget
from boundary_gate.sources.readers.html.blocks import HEADINGS, Page
from boundary_gate.sources.readers.html.xbrl import tagged_cell, untagged, with_scales
from boundary_gate.sources.readers.values import GAP, has_digit, indent_of, is_figure, squeeze
from boundary_gate.sources.readers.worksheet import spread

MARK = re.compile(r"[^\w$€£¥]{1,3}|o|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]|\d{1,2}(?:\.\d{1,2})++\.?")
"""A bullet, or the number of a clause or footnote, standing alone."""
_PAGE_PARTS = ", ".join(["table", "pre", *sorted(HEADINGS)])
_STRUCK = 's, strike, del, [style*="line-through"]'
_WIDEST_SPAN = 1000  # As in browsers.
_LONGEST_DATA_CELL = 400


class DataTable(NamedTuple):
    grid: list[list[Cell | None]]
    caption: str
    header_rows: int | None
    indents: list[int]


class _Row(NamedTuple):
    cells: list[LexborNode]
    in_head: bool
    unseen: bool


def data_table(table: LexborNode, page: Page, budget: CellBudget) -> DataTable | None:
    rows = list(_rows(table, page))
    # A cell that holds whole parts of a page is not read until the table is known to be data.
    texts = [_texts(row, page) for row in rows]
    if not _holds_data(texts):
        return None
    filled = [
        [_text(cell, page) if text is None else text for cell, text in zip(row.cells, line, strict=True)]
        for row, line in zip(rows, texts, strict=True)
    ]
    caption = " ".join(
        _text(child, page) for child in table.iter() if child.tag == "caption" and not page.is_unseen(child)
    )
    caption = with_scales(caption)
    header_rows = _header_rows(rows)
    grid = _lay_out(rows, filled, header_rows, budget)
    indents = [indent_of(row.cells[0].text().lstrip(" \n\t")) if row.cells else 0 for row in rows]
    return DataTable(grid, caption, header_rows if 0 < header_rows < len(rows) else None, indents)


def _rows(table: LexborNode, page: Page) -> Iterator[_Row]:
    def shown(parent: LexborNode, *tags: str) -> list[LexborNode]:
        return [child for child in parent.iter() if child.tag in tags and "display:none" not in page.style(child)]

    for group in [*shown(table, "thead", "tbody"), *shown(table, "tfoot")]:
        for row in shown(group, "tr"):
            yield _Row(shown(row, "td", "th"), group.tag == "thead", page.is_unseen(group) or page.is_unseen(row))


def _header_rows(rows: list[_Row]) -> int:
    """One cell alone is a section row, unless a header above reaches down beside it."""
    reach = 0
    for at, row in enumerate(rows):
        named = [cell for cell in row.cells if cell.text().strip()]
        is_named = bool(named) and all(cell.tag == "th" for cell in named)
        if not (row.in_head or (is_named and (len(row.cells) > 1 or at < reach))):
            return at
        reach = max([reach, *(at + _span(cell, "rowspan") for cell in row.cells)])
    return len(rows)


def _texts(row: _Row, page: Page) -> list[str | None]:
    """An unseen row or cell keeps its place, as its spans still push other cells aside."""
    if row.unseen or all(map(page.is_unseen, row.cells)):
        return [""] * len(row.cells)
    return [_own_text(cell, page) for cell in row.cells]


def _own_text(cell: LexborNode, page: Page) -> str | None:
    if page.is_unseen(cell):
        return _gap(cell)
    if cell.css_first(_PAGE_PARTS):
        return None
    return _text(cell, page) or (_gap(cell) if cell.child and cell.css_first(_STRUCK) else "")


def _gap(cell: LexborNode) -> str:
    """What stands for unseen content. With its label left empty, a row would pass for a total."""
    text = cell.text().strip()
    is_padding = not any(map(str.isalnum, text)) or MARK.fullmatch(text)
    return "" if is_padding else GAP


def _text(cell: LexborNode, page: Page) -> str:
    return squeeze("\n".join(block.text for block in page.blocks(cell, lambda _: None) if block))


def _holds_data(texts: list[list[str | None]]) -> bool:
    lines = [[text for text in line if text] for line in texts]
    lines = [line[1:] if line and MARK.fullmatch(line[0]) else line for line in lines]
    figures = sum(is_figure(untagged(text)) for line in lines for text in line)
    if any(text is None or len(text) > _LONGEST_DATA_CELL for line in texts for text in line):
        return figures > 1 and 2 * figures >= len(lines) and any(len(line) > 1 for line in lines)
    return figures > 1 or any(has_digit(text) for line in lines for text in line[1:])


def _lay_out(rows: list[_Row], texts: list[list[str]], header_rows: int, budget: CellBudget) -> list[list[Cell | None]]:
    taken: list[dict[int, Cell | None]] = [{} for _ in rows]
    for top, (row, line) in enumerate(zip(rows, texts, strict=True)):
        left = 0
        for node, text in zip(row.cells, line, strict=True):
            while left in taken[top]:
                left += 1
            down = range(top, min(top + (_span(node, "rowspan") or len(rows)), len(rows)))
            across = range(left, left + min(_span(node, "colspan") or 1, _WIDEST_SPAN))
            budget.spend(len(down) * len(across))
            for y, x in product(down, across):
                taken[y].setdefault(x, None)
            if cell := tagged_cell(text):
                for y, x in product(down, across) if top < header_rows else spread(cell, down, across):
                    taken[y][x] = cell
    width = max((max(line) + 1 for line in taken if line), default=0)
    budget.spend(sum(width - len(line) for line in taken))
    return [[line.get(x) for x in range(width)] for line in taken]


def _span(cell: LexborNode, attribute: str) -> int:
    found = re.match(r"\s*+([0-9]{1,9})", cell.attributes.get(attribute) or "")
    return int(found[1]) if found else 1
