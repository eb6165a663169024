"""Cells that are on the sheet and cannot be seen: their format shows nothing, or they are white on white."""

from boundary_gate.sources.readers.values import GAP
from boundary_gate.sources.readers.workbook.number_formats import shows_nothing
from boundary_gate.sources.readers.workbook.sheet import Sheet, Stored


def without_invisible(sheet: Sheet) -> Sheet | None:
    """The sheet with a gap for each such cell, or `None` if it has none. A row or column of them counts as hidden."""
    gaps = {place: Stored(GAP) for place, stored in sheet.cells.items() if _is_invisible(stored)}
    if not gaps:
        return None
    seen = sheet.cells.keys() - gaps.keys()
    rows, columns = ({place[axis] for place in gaps} - {place[axis] for place in seen} for axis in (0, 1))
    return sheet._replace(
        cells=sheet.cells | {(row, column): gap for (row, column), gap in gaps.items() if row not in rows},
        hidden_rows=[*sheet.hidden_rows, *(range(at, at + 1) for at in rows)],
        hidden_columns=[*sheet.hidden_columns, *(range(at, at + 1) for at in columns)],
    )


def _is_invisible(stored: Stored) -> bool:
    return stored.white_on_white or shows_nothing(stored.code, is_text=isinstance(stored.value, str))
