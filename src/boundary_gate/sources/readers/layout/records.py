"""Whether a table holds records, as a query returns them: one thing to a row, one quantity to a column."""

from collections.abc import Sequence

from boundary_gate.model.document import Cell, Row, Table
from boundary_gate.sources.readers.layout.notation import is_precision
from boundary_gate.sources.readers.layout.sections import Entry, place_rows
from boundary_gate.sources.readers.layout.words import DIGIT, WORDS, is_period, is_scale, is_total

_MOST_NAME_WORDS = 5


def as_records(table: Table, entries: Sequence[Entry], keys: int) -> Table | None:
    """The table as records with `keys` label columns, if it is that. A name alone is then a record with no values."""
    if len(entries) < 2 or not _names_records(table, keys) or _has_sections(entries, len(table.columns)):
        return None
    # Among a study's estimates, a name alone is a variable over its categories.
    if any(entry.cells is None for entry in entries[:-2]) and any(is_precision(texts[-1]) for texts in table.columns):
        return None
    rows = place_rows([entry for entry in entries if entry.cells is not None])
    if (keys and not _are_things(rows)) or not _are_like_values(rows):
        return None
    # The empty record is kept, so that a claim about it is not taken for one about another. A footnote is not.
    gap = (Cell("n/a"),) * len(table.columns)
    filled = [entry._replace(cells=gap) if _is_empty_record(entry) else entry for entry in entries]
    kept = [entry for entry in filled if entry.cells is not None]
    return table._replace(rows=place_rows(kept), records=True)


def _is_empty_record(entry: Entry) -> bool:
    is_name = all(":" not in label and label.count(" ") < _MOST_NAME_WORDS for label in entry.labels)
    return is_name and not any(entry.cells or ())


def _names_records(table: Table, keys: int) -> bool:
    if not all(table.columns) or len(table.stub) < keys:
        return False
    if any(text.lower() in WORDS["metric_stubs"] or _is_remark(text) for text in table.stub):
        return False
    return keys > 1 or not any(is_period(text) for texts in table.columns for text in texts)


def _is_remark(text: str) -> bool:
    return " " in text and (is_scale(text) or is_period(text))


def _has_sections(entries: Sequence[Entry], width: int) -> bool:
    """Whether the names that stand alone are written or placed as titles are, unlike the other rows' names."""
    end = max((index for index, entry in enumerate(entries) if entry.cells is not None), default=0)
    alone = [entry.labels[0] for entry in entries[:end] if entry.cells is None]
    if not alone:
        return False
    if any(text.endswith(":") or is_scale(text) for text in alone):
        return True
    if repeats_rows(entries):
        return True
    named = [entry.labels for entry in entries if entry.cells is not None and entry.labels]
    for style in (is_period, str.isupper):
        if any(map(style, alone)) and not any(style(labels[0]) for labels in named):
            return True
    # Gaps in one column are common. Whole rows that are empty, from the first on, are not.
    return entries[0].cells is None and len(alone) > 1 and (width > 1 or len(set(named)) < len(named))


def repeats_rows(entries: Sequence[Entry]) -> bool:
    """Whether the lines that open the table stand again, in their order, below a name that stands alone."""
    opening = [entry.labels for entry in entries[:2]]
    starts = (at + 1 for at, entry in enumerate(entries) if at > 1 and entry.cells is None)
    return any([entry.labels for entry in entries[at : at + 2]] == opening for at in starts)


def _are_things(rows: Sequence[Row]) -> bool:
    """Each row is named, but for one plain total above or below the rest. Subtotals would be counted twice."""
    totals = [index for index, row in enumerate(rows) if not row.labels or is_total(row.labels[0])]
    if not totals:
        return True
    said = [label.lower().rstrip(":") for label in rows[totals[0]].labels]
    is_plain = all(label in WORDS["totals"] and not label.startswith("sub") for label in said)
    return is_plain and len(rows) > 2 and totals in ([0], [len(rows) - 1])


def _are_like_values(rows: Sequence[Row]) -> bool:
    if any(cell and cell.text.find(" (") > 0 for row in rows for cell in row.cells):
        return False
    return all(
        len({cell.text.endswith("%") for cell in cells if cell and DIGIT.search(cell.text)}) < 2
        for cells in zip(*(row.cells for row in rows), strict=True)
    )
