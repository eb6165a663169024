"""Spreadsheets: every visible sheet, with each cell as its own format shows it."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from boundary_gate.model.document import Cell, Document
from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import CellBudget, Limits
from boundary_gate.sources.readers.formats import Format
from boundary_gate.sources.readers.layout.outline import OPENING
from boundary_gate.sources.readers.layout.words import is_scale
from boundary_gate.sources.readers.office import repacked
from boundary_gate.sources.readers.values import is_figure, squeeze, text_cell
from boundary_gate.sources.readers.workbook.invisible import without_invisible
from boundary_gate.sources.readers.workbook.number_formats import show_date, show_stored
from boundary_gate.sources.readers.workbook.sheet import Sheet, Stored
from boundary_gate.sources.readers.worksheet import read_worksheet, spread

_UNNAMED = re.compile(r"(?:sheet|tabelle|feuil|hoja|blad)\s?\d*", re.I)
_SCALE = re.compile(r"\b(?:thousand|million|billion)s\b|['’$€£(]000|\([$€£] ?(?:k|m|mm|bn)\)", re.I)


def read_workbook(data: bytes, name: str, format: Format, limits: Limits, *, hidden: bool) -> Document:
    parts = []
    warnings = []
    budget = CellBudget(limits, name)
    data = data if format is Format.XLS else repacked(data, CellBudget(limits, name))
    for sheet in _sheets(data, name, format, CellBudget(limits, name)):
        if sheet.hidden and not hidden:
            continue
        visible = None if hidden else without_invisible(sheet)
        sheet = visible or sheet
        rows = set() if hidden else _within({row for row, _ in sheet.cells}, sheet.hidden_rows)
        columns = set() if hidden else _within({column for _, column in sheet.cells}, sheet.hidden_columns)
        parts.append(_read_sheet(sheet, name, budget, rows, columns))
        if visible or rows or columns:
            unread = "hidden cells" if visible else "hidden rows or columns"
            warnings.append(f"{name} has {unread} in sheet {sheet.name}. Read them with hidden=True.")
        if sheet.uncalculated:
            warnings.append(
                f"{name} has no saved result for {sheet.uncalculated:,} of the formulas in sheet {sheet.name}. "
                "Open it in a spreadsheet program and save it again."
            )
    tables = tuple(table for part in parts for table in part.tables)
    passages = tuple(passage for part in parts for passage in part.passages)
    if warnings and not tables and not passages:
        raise SourceError(warnings[0])
    opening = "\n\n".join(part.opening for part in parts).strip()[:OPENING]
    return Document(name, tables, passages, opening, tuple(warnings))


def _sheets(data: bytes, name: str, format: Format, budget: CellBudget) -> Iterator[Sheet]:
    if format is Format.XLSX:
        from boundary_gate.sources.readers.workbook.xlsx import xlsx_sheets

        return xlsx_sheets(data, budget)
    if format is Format.ODS:
        from boundary_gate.sources.readers.workbook.ods import ods_sheets

        return ods_sheets(data, budget)
    from boundary_gate.sources.readers.workbook.xls import xls_sheets

    return xls_sheets(data, name, budget)


def _within(used: set[int], spans: Sequence[range]) -> set[int]:
    ordered = sorted(used)
    return {ordered[at] for span in spans for at in _among(ordered, span)}


def _read_sheet(
    sheet: Sheet, name: str, budget: CellBudget, hidden_rows: set[int], hidden_columns: set[int]
) -> Document:
    texts = [sheet.name, *(stored.value for stored in sheet.cells.values() if isinstance(stored.value, str))]
    scale_is_stated = any(is_scale(text) or _SCALE.search(text) for text in set(texts))
    prefix = sheet.name if re.fullmatch(r"\w+", sheet.name) else "'{}'".format(sheet.name.replace("'", "''"))
    cells = {
        (row, column): cell
        for (row, column), stored in sheet.cells.items()
        if (cell := _cell(stored, f"{prefix}!{_letters(column)}{row + 1}", scale_is_stated))
    }
    # Only rows and columns that hold something: a stray note in a far corner must not make a vast grid.
    rows, columns = sorted({row for row, _ in cells} - hidden_rows), sorted({column for _, column in cells})
    # One empty column is kept for each gap, as it may part two tables.
    columns = sorted([*columns, *(one + 1 for one, two in pairwise(columns) if two > one + 1)])
    columns = [column for column in columns if column not in hidden_columns]
    budget.spend(len(rows) * len(columns))
    grid: list[list[Cell | None]] = [[cells.get((row, column)) for column in columns] for row in rows]
    for down, across in sheet.merges:
        cell = cells.get((down.start, across.start))
        down, across = _among(rows, down), _among(columns, across)
        if cell and down and across:
            budget.spend(len(down) * len(across) - 1)
            grid[down[0]][across[0]] = None
            for y, x in spread(cell, down, across):
                grid[y][x] = cell
    headings = () if _UNNAMED.fullmatch(sheet.name) else (sheet.name,)
    document = read_worksheet(grid, name, [f"{prefix}, row {row + 1}" for row in rows], headings)
    # What a filter leaves on show is not all the rows, so no total over it is the whole.
    is_partial = any(row in hidden_rows and is_figure(cell.text) for (row, _), cell in cells.items())
    return document._replace(tables=tuple(t._replace(partial=t.partial or is_partial) for t in document.tables))


def _among(used: list[int], span: range) -> range:
    return range(bisect_left(used, span.start), bisect_left(used, span.stop))


def _cell(stored: Stored, where: str, scale_is_stated: bool) -> Cell | None:
    value, code = stored.value, stored.code
    if isinstance(value, str | bool):
        return text_cell(squeeze(str(value)), where)
    if not isinstance(value, int | float):
        return Cell(show_date(value, code), where)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    text, number = show_stored(value, code, scale_is_stated=scale_is_stated)
    return Cell(text, where, number)


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
