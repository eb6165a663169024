"""Rows whose place in a table is not the one that the grid gives them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise, starmap, zip_longest

from boundary_gate.language.lexicon import load
from boundary_gate.model.document import Cell, Row
from boundary_gate.sources.readers.layout.grid_lines import GridLine
from boundary_gate.sources.readers.layout.notation import INTERVAL, P_VALUE, P_VALUE_NAME, is_statistic, is_test
from boundary_gate.sources.readers.layout.sections import Entry
from boundary_gate.sources.readers.layout.words import Kind, any_of, has_period, has_year, is_scale, is_total, kind_of
from boundary_gate.sources.readers.values import is_year

_WHOLE = re.compile(rf"total$|{any_of(load('studies')['wholes'])} ", re.I)
_BULLET = re.compile(r"[-–—] (?=\S)|[•·◦▪●○] ?(?=\S)")
_ERROR = re.compile(r"\(\d*\.\d+\)")
_ESTIMATE = re.compile(r"[-−]?\d*\.\d+")


def unfold(header: list[GridLine], body: list[GridLine], left: int) -> tuple[list[GridLine], list[GridLine]]:
    """A long list that is printed in two or three panels, side by side, as one list."""
    named = next((line for line in header if left in line.cells and not line.is_banner), None)
    starts = [at for at, cell in named.cells.items() if cell.text == named.text] if named else []
    if len(starts) < 2 or (width := starts[1] - left) < 2:
        return header, body
    for line in header:
        texts = [[cell.text for cell in _panel(line, start, width, left).cells.values()] for start in starts]
        if not line.is_banner and (max(line.cells) >= starts[-1] + width or any(each != texts[0] for each in texts)):
            return header, body
    if any(line.is_banner for line in body[:-1]) or all(_repeats_name(line, starts) for line in body):
        return header, body
    if any(line.kinds.get(start) is Kind.FIGURE for line in body for start in starts):
        return header, body
    lines = [_panel(line, start, width, left) for start in starts for line in body]
    heads = [_panel(line, left, width, left) for line in header]
    return [line for line in heads if line.cells], [line for line in lines if line.cells]


def _panel(line: GridLine, start: int, width: int, left: int) -> GridLine:
    kept = [column for column in line.cells if start <= column < start + width]
    return line._replace(
        cells={column - start + left: line.cells[column] for column in kept},
        kinds={column - start + left: line.kinds[column] for column in kept},
        indent=0,
    )


def _repeats_name(line: GridLine, starts: list[int]) -> bool:
    return len({line.cells[start].text for start in starts if start in line.cells}) < 2


def indent_bullets(entries: list[Entry]) -> list[Entry]:
    """Where nothing is indented, a bullet stands for an indent. Beside "+" and "=", a dash is a minus."""
    labels = [entry.labels[0] if entry.labels else "" for entry in entries]
    marks = list(map(_BULLET.match, labels))
    if not any(marks) or marks[0] or len({entry.indent for entry in entries if entry.labels}) > 1:
        return entries
    if any(label.startswith(("+", "=")) for label in labels):
        return entries
    return [
        entry._replace(labels=(label[mark.end() :], *entry.labels[1:]), indent=2) if mark else entry._replace(indent=0)
        for entry, label, mark in zip(entries, labels, marks, strict=True)
    ]


def join_afterthoughts(entries: list[Entry]) -> list[Entry]:
    """A nameless line of intervals, errors or p-values is of the row above, and is no total."""
    has_errors = sum(starmap(_are_errors, pairwise(entries))) > 1
    joined: list[Entry] = []
    for entry in entries:
        above = joined[-1] if joined and not entry.labels else None
        texts = [cell.text for cell in entry.cells or () if cell] if above else []
        if not (above and above.cells and above.labels and entry.cells and texts):
            joined.append(entry)
        elif all(map(INTERVAL.fullmatch, texts)) or (has_errors and _are_errors(above, entry)):
            joined[-1] = above._replace(cells=tuple(map(_with_interval, above.cells, entry.cells)))
        elif all(map(P_VALUE.match, texts)):
            joined.append(
                above._replace(labels=(f"{' '.join(above.labels)}, p-value",), cells=entry.cells, where=entry.where)
            )
        else:
            joined.append(entry)
    return joined


def _are_errors(above: Entry, entry: Entry) -> bool:
    """As a regression prints "(0.04)" below each coefficient."""
    if entry.labels or not (above.cells and entry.cells and any(entry.cells)):
        return False
    pairs = zip(above.cells, entry.cells, strict=True)
    return all(one and _ESTIMATE.fullmatch(one.text) and _ERROR.fullmatch(two.text) for one, two in pairs if two)


def _with_interval(cell: Cell | None, below: Cell | None) -> Cell | None:
    return cell._replace(text=f"{cell.text} {below.text}") if cell and below else cell or below


def join_dropped(entries: list[Entry]) -> list[Entry]:
    """Figures that stand one line below their label, with nothing above them to add up, are no total."""
    joined: list[Entry] = []
    for entry, below in zip_longest(entries, entries[1:]):
        first = next((cell.text for cell in entry.cells or () if cell), "") if not entry.labels else ""
        above = joined[-1] if first and joined and joined[-1].cells is None and (not below or below.labels) else None
        if above and kind_of(first) is Kind.FIGURE and not (has_period(above.labels[0]) or is_scale(above.labels[0])):
            joined[-1] = above._replace(cells=entry.cells, where=entry.where)
        else:
            joined.append(entry)
    return joined


def open_tested(entries: list[Entry], columns: Sequence[tuple[str, ...]]) -> list[Entry]:
    """A variable's line that holds only its p-value, or the like, heads the categories below it."""
    tests = {at for at, headers in enumerate(columns) if headers and is_test(headers[-1])}
    if not tests or any(len(entry.labels) > 1 for entry in entries):
        return entries
    filled = [{at for at, cell in enumerate(entry.cells or ()) if cell} for entry in entries]
    opened = list(entries)
    for at, entry in enumerate(entries[:-2]):
        own, first, second = filled[at : at + 3]
        # The first category has no test of its own, and "P for trend" follows its categories.
        is_heading = entry.labels and own and own <= tests and first and not first & tests and second - tests
        if is_heading and not (is_statistic(entry.labels[0]) or P_VALUE_NAME.search(entry.labels[0])):
            opened[at] = entry._replace(heads=True)
    return opened


def nest_repeats(rows: Sequence[Row]) -> tuple[Row, ...] | None:
    """Where "Men" and "Women", or "Range", follow each of several rows with no indent, they are of those rows."""
    uses = Counter((row.sections, row.labels) for row in rows)
    if len(uses) == len(rows) or any(len(row.labels) != 1 for row in rows):
        return None
    runs = [list(run) for _, run in groupby(rows, lambda row: uses[row.sections, row.labels] > 1)]
    names = [tuple(row.labels[0] for row in run) for run in runs]
    nested: list[Row] = []
    for at, run in enumerate(runs):
        parent = runs[at - 1][-1] if at and uses[run[0].sections, run[0].labels] > 1 else None
        if parent and all(row.sections == parent.sections for row in run) and _are_parts(names, at):
            run = [row._replace(sections=(*row.sections, *parent.labels)) for row in run]
        nested += run
    return tuple(nested) if nested != list(rows) else None


def _are_parts(runs: list[tuple[str, ...]], at: int) -> bool:
    """Between two runs of parts stands their parent alone. More rows there are a list that happens to end alike."""
    own = runs[at]
    if len(set(own)) < len(own) or any(map(is_total, own)):
        return False
    if all(map(is_statistic, own)):
        return not is_statistic(runs[at - 1][-1])
    if len(own) < 2:
        return False
    if has_period(own[0]) and has_period(parent := runs[at - 1][-1]):
        # A year heads its quarters only if the table opens with one and closes with quarters. Else it follows them.
        return is_year(parent) and not has_year(own[0]) and len(runs) % 2 == 0 and is_year(runs[0][-1])
    twins = (other for other in (at - 2, at + 2) if 0 < other < len(runs) and runs[other] == own)
    return any(len(runs[(at + other) // 2]) == 1 for other in twins)


def nest_lone_parts(rows: Sequence[Row], indents: Sequence[float]) -> list[Row]:
    """One indented row is a part of the row above too, if its label needs that to be told from another's."""
    uses = Counter(row.labels for row in rows)
    nested = list(rows)
    for at, (above, row) in enumerate(pairwise(rows), 1):
        is_lone = indents[at] > indents[at - 1] and row.sections == above.sections and above.labels
        if is_lone and row.labels and uses[row.labels] > 1 and not is_total(row.labels[0]):
            nested[at] = row._replace(sections=(*row.sections, above.labels[0]))
    return nested


def without_wholes(nested: Sequence[Row], rows: Sequence[Row]) -> tuple[Row, ...]:
    """Under a section, "Total, all levels" adds nothing to the rows that are indented below it."""
    return tuple(
        row._replace(sections=(*flat.sections, *(s for s in row.sections[len(flat.sections) :] if not _WHOLE.match(s))))
        if flat.sections
        else row
        for row, flat in zip(nested, rows, strict=True)
    )
