"""The sheets of an Excel 97-2003 file."""

import io
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any

import xlrd.compdoc  # type: ignore[import-untyped, unused-ignore]

from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import CellBudget
from boundary_gate.sources.readers.values import GAP
from boundary_gate.sources.readers.workbook.sheet import Sheet, Stored

_WHITE = (255, 255, 255)


def xls_sheets(data: bytes, name: str, budget: CellBudget) -> Iterator[Sheet]:
    if _has_loop(data):
        raise SourceError(f"{name} is damaged: its parts refer to each other in a loop.")
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise SourceError(f"{name} is encrypted. Save a copy with no password.") from error
        raise
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        cells = {
            (row, column): stored
            for row in range(sheet.nrows)
            for column, cell in enumerate(sheet.row(row))
            if (stored := _stored(cell, book))
        }
        budget.spend(len(cells))
        merges = [(range(top, bottom), range(left, right)) for top, bottom, left, right in sheet.merged_cells]
        rows, columns = (
            [range(at, at + 1) for at, settings in lines.items() if settings.hidden]
            for lines in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        yield Sheet(sheet.name, cells, merges, 0, bool(sheet.visibility), rows, columns)
        book.unload_sheet(index)


def _has_loop(data: bytes) -> bool:
    """xlrd follows a small workbook's chain of sectors unchecked, and would fill memory going round a damaged one."""
    container = xlrd.compdoc.CompDoc(data, logfile=io.StringIO())
    for entry in container.dirlist:
        if entry.name.lower() in ("workbook", "book") and entry.tot_size < container.min_size_std_stream:
            sector, seen = entry.first_SID, set()
            while 0 <= sector < len(container.SSAT):
                if sector in seen:
                    return True
                seen.add(sector)
                sector = container.SSAT[sector]
    return False


def _stored(cell: Any, book: Any) -> Stored | None:
    style = book.xf_list[cell.xf_index]
    format = book.format_map.get(style.format_key)
    code = (format and format.format_str) or "General"
    if (value := _value(cell, code, book)) is None:
        return None
    font, fill = book.font_list[style.font_index], style.background
    if font.struck_out:
        return Stored(GAP)
    ground = book.colour_map.get(fill.pattern_colour_index) if fill.fill_pattern else _WHITE
    return Stored(value, code, book.colour_map.get(font.colour_index) == ground == _WHITE)


def _value(cell: Any, code: str, book: Any) -> str | float | datetime | time | timedelta | None:
    if cell.ctype == xlrd.XL_CELL_TEXT:
        return str(cell.value)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return GAP
    if cell.ctype == xlrd.XL_CELL_NUMBER:
        return float(cell.value)
    if cell.ctype != xlrd.XL_CELL_DATE:
        return None
    with suppress(OverflowError, ValueError):  # Not a date that exists, which Excel shows as ####.
        if "[h" in code.lower():
            return timedelta(days=cell.value)
        moment: datetime = xlrd.xldate_as_datetime(cell.value, book.datemode)
        return moment.time() if 0 <= cell.value < 1 else moment
    return None
