"""A number that a source declares to stand for no value, such as -999."""

import re
from collections.abc import Sequence
from decimal import Decimal

from boundary_gate.model.document import Cell, Document, Row
from boundary_gate.sources.readers.layout.words import WORDS, any_of

_MISSING = any_of(WORDS["missing"]).replace(r"\ ", "[ _]?")
_CODE = r"-?\d+(?:\.\d+)?"
_DECLARED = re.compile(
    rf"(?<![\w.,-])({_CODE})['\"]? ?(?:=|means|marks|denotes|indicates|stands for) ?(?:an? |the )?{_MISSING}"
    rf"|{_MISSING}(?:[ _]?(?:values?|data|readings?))? (?:are|is) "
    rf"(?:coded|shown|recorded|marked|given|written) (?:as|by) ({_CODE})"
    rf"|{_MISSING}(?:[ _]?(?:values?|data|code))?['\"]? ?[:=] ?(-9{{2,}}(?:\.\d+)?|9{{3,}}|-32768)\b",
    re.I,
)
_FIELD = re.compile(rf"_?{_MISSING}[ _]?(?:value|code|marker|flag)|no[ _]?data|sentinel(?:[ _]?value)?", re.I)
_MOST_PASSAGES = 30
_GAP = "n/a"


def without_missing(document: Document) -> Document:
    """With a gap in each cell that holds such a number. Long reports declare none, and are not searched."""
    if not document.tables or len(document.passages) > _MOST_PASSAGES:
        return document
    ends = [row for table in document.tables for row in (table.rows[-3:] if table.records else table.rows[-50:])]
    texts = [document.opening, *(passage.text for passage in document.passages)]
    texts += [" ".join(row.labels) for row in ends if not any(row.cells)]
    codes = {Decimal("".join(found)) for text in texts for found in _DECLARED.findall(text[:5000])}
    fields = (row.cells[0] for row in ends if len(row.cells) == 1 and row.labels and _FIELD.fullmatch(row.labels[-1]))
    codes.update(code for cell in fields if (code := _number(cell)) is not None)
    if not codes:
        return document

    def cleared(row: Row) -> Row:
        return row._replace(
            cells=tuple(Cell(_GAP, it.where) if it and _number(it) in codes else it for it in row.cells)
        )

    def without(rows: Sequence[Row]) -> Sequence[Row]:
        if isinstance(rows, tuple):
            return tuple(map(cleared, rows))
        from boundary_gate.sources.readers.packed import PackedRows

        assert isinstance(rows, PackedRows)
        values = [it.changed(lambda text: _GAP if _number(Cell(text)) in codes else text) for it in rows.values]
        return PackedRows(rows.headers, rows.labels, values, rows.lines)

    return document._replace(tables=tuple(table._replace(rows=without(table.rows)) for table in document.tables))


def _number(cell: Cell | None) -> Decimal | None:
    return Decimal(cell.text) if cell and re.fullmatch(_CODE, cell.text) else None
