"""The sheets of an .xlsx file."""

import io
import re
import threading
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import openpyxl  # type: ignore[import-untyped, unused-ignore]
from openpyxl.utils.cell import coordinate_to_tuple  # type: ignore[import-untyped, unused-ignore]

from boundary_gate.model.limits import CellBudget
from boundary_gate.sources.readers.values import GAP
from boundary_gate.sources.readers.workbook.sheet import Sheet, Stored

_MERGE = re.compile(rb"""mergeCell\s++ref=["']([A-Z]{1,3}\d{1,7}):([A-Z]{1,3}\d{1,7})["']""")
# A formula whose result is an empty text has t="str", and is calculated.
_UNCALCULATED = re.compile(rb'(?<!t="str")><f\b[^<>]*+>(?:[^<]*+</f>)?(?:<v ?/>|<v></v>)?</c>')
# A program that cannot calculate stores 0 for each formula, and asks whoever opens the file to calculate them all.
_RECALCULATE = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_ZERO_FORMULA = re.compile(rb'<c r="([A-Z]{1,3}\d{1,7})"[^<>]*+><f\b[^<>]*+>(?:[^<]*+</f>)?<v>0</v>')
_HIDDEN = re.compile(rb"""<(?:\w+:)?(row|col)(?=\s[^<>]*?\bhidden=["'](?:1|true))([^<>]*+)""")
_PLACE = re.compile(rb"""\s(r|min|max)=["'](\d{1,7})["']""")
_GAP = Stored(GAP)
# A table style, a rule or a picture may paint the ground of a cell that has no fill.
_PAINTED = re.compile(rb"<(?:\w+:)?(?:tablePart|picture)\b|\bdxfId=")
_WHITES = {("rgb", "FFFFFFFF"), ("rgb", "00FFFFFF"), ("theme", 0), ("indexed", 1), ("indexed", 9)}
_QUIET = threading.Lock()  # The warning filters belong to the whole process.
_BLANKS_A_CELL = 100
"""Formatting often reaches to the edge of a sheet, so its blank cells count for little."""


def xlsx_sheets(data: bytes, budget: CellBudget) -> Iterator[Sheet]:
    # openpyxl warns of each feature that it would not write back, and nothing is written.
    with _QUIET, warnings.catch_warnings(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        warnings.filterwarnings("ignore", module="openpyxl")
        # Read-only mode streams. The other makes an object for every cell that a merged area covers.
        with closing(
            openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        ) as book:
            return iter([_sheet(sheet, archive, budget) for sheet in book.worksheets])


def _sheet(sheet: Any, archive: zipfile.ZipFile, budget: CellBudget) -> Sheet:
    sheet.reset_dimensions()  # Some programs state a size that is too small.
    markup = archive.read(sheet._worksheet_path)  # Read-only mode tells nothing of merges, formulas or what is hidden.
    is_ground_known = not _PAINTED.search(markup)
    cells = {}
    for row, line in enumerate(sheet.iter_rows()):
        filled = [(column, cell) for column, cell in enumerate(line) if cell.value is not None]
        budget.spend(len(filled) + len(line) // _BLANKS_A_CELL or 1)
        for column, cell in filled:
            is_struck = cell.font is not None and cell.font.strike
            is_white = is_ground_known and _is_white_on_white(cell)
            cells[row, column] = _GAP if is_struck else Stored(cell.value, cell.number_format or "General", is_white)
    merges = []
    for first, last in _MERGE.findall(markup):
        (top, left), (bottom, right) = coordinate_to_tuple(first.decode()), coordinate_to_tuple(last.decode())
        merges.append((range(top - 1, bottom), range(left - 1, right)))
    zeros = _ZERO_FORMULA.findall(markup) if _RECALCULATE.search(archive.read("xl/workbook.xml")) else []
    for row, column in (coordinate_to_tuple(place.decode()) for place in zeros):
        cells[row - 1, column - 1] = _GAP
    uncalculated = len(zeros) + len(_UNCALCULATED.findall(markup))
    unseen = [(kind, dict(_PLACE.findall(settings))) for kind, settings in _HIDDEN.findall(markup)]
    rows = [_span(at[b"r"], at[b"r"]) for kind, at in unseen if kind == b"row" and b"r" in at]
    columns = [_span(at[b"min"], at[b"max"]) for kind, at in unseen if kind == b"col" and {b"min", b"max"} <= set(at)]
    return Sheet(sheet.title, cells, merges, uncalculated, sheet.sheet_state != "visible", rows, columns)


def _is_white_on_white(cell: Any) -> bool:
    if cell.font is None or not _is_white(cell.font.color):
        return False
    return cell.fill.fill_type is None or (cell.fill.fill_type == "solid" and _is_white(cell.fill.fgColor))


def _is_white(colour: Any) -> bool:
    return colour is not None and colour.tint >= 0 and (colour.type, colour.value) in _WHITES


def _span(first: bytes, last: bytes) -> range:
    return range(int(first) - 1, int(last))
