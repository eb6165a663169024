"""Turn a raw grid of cells into tables: find its titles, headers, label columns and sections."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from boundary_gate.model.document import Cell, Table
from boundary_gate.sources.readers.grid_rows import (
    indent_bullets,
    join_afterthoughts,
    join_dropped,
    nest_lone_parts,
    nest_repeats,
    open_tested,
    unfold,
    without_wholes,
)
from boundary_gate.sources.readers.grid_values import bare_name, name_steps, settle_kinds, with_figures
from boundary_gate.sources.readers.layout.grid_columns import fill_down, is_withheld, sort_columns
from boundary_gate.sources.readers.layout.grid_lines import (
    GridLine,
    grid_line,
    has_odd_years,
    is_measured_section,
    is_stray_section,
    part_measure,
    unit_columns,
)
from boundary_gate.sources.readers.layout.notation import is_precision, is_statistic
from boundary_gate.sources.readers.layout.records import as_records, repeats_rows
from boundary_gate.sources.readers.layout.sections import Entry, nest_rows, place_rows
from boundary_gate.sources.readers.layout.spans import Span, by_meaning, by_repeats, date_shares, inherit, stack_on
from boundary_gate.sources.readers.layout.words import (
    DIGIT,
    WORDS,
    Kind,
    any_of,
    has_amount,
    has_period,
    has_year,
    is_measure,
    is_period,
    is_scale,
)
from boundary_gate.sources.readers.values import is_year

_MOST_HEADER_ROWS = 8
_WIDEST_SPREAD = 200
_DATE_KEY = re.compile(rf"{any_of(WORDS['keys'])}|date(?: \w+){{1,2}}|\w+ date", re.I)


@dataclass
class _Block:
    header: list[GridLine] = field(default_factory=list)
    body: list[GridLine] = field(default_factory=list)


def tables_from_grid(
    grid: Sequence[Sequence[Cell | None]],
    *,
    headings: Sequence[str] = (),
    before: str = "",
    after: str = "",
    page: int | None = None,
    row_places: Sequence[str] | None = None,
    header_rows: int | None = None,
    indents: Sequence[int] | None = None,
) -> list[Table]:
    """The tables in a grid. `header_rows` is how many rows at its top are known to be headers.

    `indents` has the spaces before each row's first cell.
    """
    units = unit_columns(grid[:_MOST_HEADER_ROWS])
    lines = [
        grid_line(row, row_places[index] if row_places else None, indents[index] if indents else 0, units)
        for index, row in enumerate(grid)
    ]
    known = None if header_rows is None else sum(bool(line.cells) for line in lines[:header_rows])
    lines = [with_figures(line) for line in lines if line.cells]
    if not lines:
        return []
    left = min(min(line.cells) for line in lines)
    lines = name_steps(lines, left)
    tables: list[Table] = []
    titles: list[str] = []
    for block in _blocks(lines, left, known):
        table = _table(block, left)
        if not table.rows:
            continue
        if tables:
            table = table._replace(
                columns=tuple(inherit(tables[-1].columns, table.columns)), stub=table.stub or tables[-1].stub
            )
        titles = list(table.headings) or titles
        tables.append(table._replace(headings=(*headings, *titles), before=before, after=after, page=page))
    return tables


def _blocks(lines: list[GridLine], left: int, known: int | None) -> list[_Block]:
    """Cut the grid wherever headers start."""
    top = _header_depth(lines, left) if known is None else known
    blocks = [_Block(lines[:top])]
    figures = {column for line in lines[top:] for column, kind in line.kinds.items() if kind >= Kind.MEASURE}
    lines = [*lines[:top], *(part for line in lines[top:] for part in part_measure(line, left, figures))]
    last = max((index for index, line in enumerate(lines) if max(line.kinds.values()) >= Kind.MEASURE), default=0)
    for index in range(top, len(lines)):
        line, block = lines[index], blocks[-1]
        if index >= last or is_stray_section(line) or not _is_new_header(line, left, figures, block):
            block.body.append(line)
        elif len(block.body) > _MOST_HEADER_ROWS or any(not other.is_banner for other in block.body):
            blocks.append(_Block([line]))
        elif len(block.header) < _MOST_HEADER_ROWS:
            block.header.append(line)
        else:
            block.body.append(line)
    return blocks


def _header_depth(lines: list[GridLine], left: int) -> int:
    depth = 0
    for index, line in enumerate(lines[: 2 * _MOST_HEADER_ROWS]):
        names = lines[depth - 1]
        if line.is_banner and (left in line.cells or (depth and not names.is_banner and is_stray_section(line))):
            if depth == index and depth and (is_scale(line.text) or (len(line.cells) > 1 and has_period(line.text))):
                depth += 1
            continue
        named = len({cell.text for column, cell in names.cells.items() if column > left}) if depth else 0
        below = next((other for other in lines[index + 1 : index + 4] if not other.is_banner), line)
        if _is_data(line, below, left, headed=named >= len(line.cells) - 1):
            return depth
        # A full row of names is followed by records, even if the first of them hold no figure.
        is_full = depth and left in names.cells and named >= len(line.cells) - 1
        if is_full and _names_dates(names, line, below, left):
            return depth
        is_full = is_full and not _is_remark(names.text)
        if is_full and left in line.cells and (_is_plain_text(line, left) or _has_counts(line, names, below, left)):
            return depth
        depth = index + 1
    first = next((index for index, line in enumerate(lines) if not line.is_banner), 0)
    return first + 1 if first + 1 < len(lines) and first < _MOST_HEADER_ROWS else 0


def _names_dates(names: GridLine, line: GridLine, below: GridLine, left: int) -> bool:
    """Whether two dated lines are records under a header such as "Year", and not more of the header."""
    if below is line or len(line.cells) < 3 or not _DATE_KEY.fullmatch(names.text):
        return False
    if not all(left in each.cells and (each.kinds[left] is Kind.DATE or has_year(each.text)) for each in (line, below)):
        return False
    rest = [(line.kinds[column], cell.text) for column, cell in line.cells.items() if column > left]
    return not any(kind is Kind.DATE or is_scale(text) or is_measure(text) for kind, text in rest)


def _is_remark(text: str) -> bool:
    return is_scale(text) or is_period(text)


def _is_plain_text(line: GridLine, left: int) -> bool:
    return not any(has_period(cell.text) or is_scale(cell.text) for cell in line.cells.values()) and any(
        line.kinds[column] >= Kind.BLANK or len(cell.text) > 40 or cell.text.lower() in WORDS["answers"]
        for column, cell in line.cells.items()
        if column > left
    )


def _has_counts(line: GridLine, names: GridLine, below: GridLine, left: int) -> bool:
    """Whether the years in a labelled row are its values, as in "Leeds, 2010" under "site, staff"."""
    if line.text == names.text or _is_remark(line.text) or line.text.lower() in WORDS["metric_stubs"]:
        return False
    if any(has_period(cell.text) for cell in names.cells.values()):
        return False
    years = _bare_years(line, left)
    return len(years) == 1 or (left in below.cells and below is not line and bool(years & _bare_years(below, left)))


def _bare_years(line: GridLine, left: int) -> set[int]:
    return {column for column, cell in line.cells.items() if column > left and is_year(cell.text)}


def _is_data(line: GridLine, below: GridLine, left: int, *, headed: bool) -> bool:
    kinds = [kind for column, kind in line.kinds.items() if column > left or kind == Kind.FIGURE]
    figures = kinds.count(Kind.FIGURE)
    if figures:
        # One name among several may look like a figure, as ">360" does.
        return headed or 3 * figures > len(kinds) or list(below.kinds.values()).count(Kind.FIGURE) < 3 * figures
    if left not in line.cells or is_scale(line.text) or not kinds:
        return False
    if Kind.MEASURE in kinds:
        return headed or (len(kinds) == 1 and Kind.FIGURE not in below.kinds.values())
    return min(kinds) == Kind.BLANK or (headed and has_odd_years(line.cells.values()))


def _is_new_header(line: GridLine, left: int, figures: set[int], block: _Block) -> bool:
    over = [line.cells[column].text for column in line.cells if column in figures and column > left]
    if not over or max(line.kinds.values()) >= Kind.BLANK or (line.is_banner and left in line.cells):
        return False
    if left not in line.cells or is_scale(line.text):
        return True
    old = {cell.text for header in block.header for cell in header.cells.values()}
    if old.issuperset(over):
        return True
    dated = any(map(has_period, old)) or is_period(line.text)
    return dated and len(over) > 1 and all(map(has_period, over[:2])) and not has_odd_years(line.cells.values())


def _table(block: _Block, left: int) -> Table:
    titles: list[str] = []
    header: list[GridLine] = []
    for line in block.header:
        is_title = line.is_banner and left in line.cells and not header and not _is_remark(line.text)
        if is_title and len(block.header) > 1:
            titles.append(bare_name(line.text))
        else:
            header.append(line)
    header, lines = unfold(header, block.body, left)
    lines = settle_kinds(header, lines, left)
    labels, values = sort_columns(header, lines, left)
    columns, stub = _headers(header, labels, values)
    end = max((index for index, line in enumerate(lines) if not line.is_banner), default=-1)
    names = {column: bare_name(cell.text) for line in header for column, cell in line.cells.items()}
    body = fill_down(lines, labels) if labels and labels[0] in names else lines
    found = (_entry(line, labels, values, names, is_last=index > end) for index, line in enumerate(body))
    entries = join_afterthoughts(join_dropped(indent_bullets([entry for entry in found if entry])))
    if len(header) > 1 and is_measured_section(header[-1], header[-2], left) and repeats_rows(entries):
        first = bare_name(header[-1].text)
        entries, stub = [Entry((first,), None), *entries], tuple(text for text in stub if text != first)
    if not _is_indented(entries):
        entries = open_tested([entry._replace(indent=0) if entry.indent else entry for entry in entries], columns)
    table = Table(tuple(columns), place_rows(entries), stub, tuple(titles))
    if any(entry.indent for entry in entries):
        indents = [entry.indent for entry in entries if entry.cells is not None]
        nested = nest_lone_parts(nest_rows(table.rows, indents), indents)
        if any(row.sections for row in nested):
            return table._replace(rows=without_wholes(nested, table.rows))
    if repeated := nest_repeats(table.rows):
        return table._replace(rows=repeated)
    # A text that is merged across the row, or stands outside the label column, is not a record's name.
    is_divided = any(line.is_banner and list(line.cells) != [left] for line in lines[: end + 1])
    is_divided = is_divided or any(
        entry.heads or (entry.cells is None and _heads_statistic(below)) for entry, below in pairwise(entries)
    )
    return table if is_divided else as_records(table, entries, len(labels)) or table


def _heads_statistic(below: Entry) -> bool:
    return len(below.labels) == 1 and is_statistic(below.labels[0])


def _is_indented(entries: list[Entry]) -> bool:
    """Labels that are centred or set to the right have spaces before them too, but not in even steps from the first."""
    steps = {two.indent - one.indent for one, two in pairwise(entries) if two.indent > one.indent}
    if not steps or entries[0].indent > min(entry.indent for entry in entries):
        return False
    is_flush_right = len({entry.indent + len(entry.labels[0]) for entry in entries if entry.labels}) == 1
    return len(steps) < 3 and min(steps) > 1 and all(step % min(steps) == 0 for step in steps) and not is_flush_right


def _headers(
    header: list[GridLine], labels: list[int], values: list[int]
) -> tuple[list[tuple[str, ...]], tuple[str, ...]]:
    columns: list[tuple[str, ...]] = [()] * len(values)
    stub: list[str] = []
    for line in reversed(header):
        spans, rest = _spans(line, labels, values)
        stub[:0] = rest
        if line is header[-1] and line.is_banner and len(spans) == 1 and not spans[0].first and is_measure(line.text):
            spans = [spans[0]._replace(last=len(values) - 1)]
        elif spans and len(values) <= _WIDEST_SPREAD:
            spans = by_repeats(spans, columns) or by_meaning(spans, columns)
        columns = stack_on(spans, columns)
    return _tell_apart(date_shares(_split_levels(columns))), tuple(dict.fromkeys(stub))


def _split_levels(columns: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Stacked headers that were flattened to "men / percent" share some of their parts."""
    split = [tuple(part for text in texts for part in text.split(" / ")) for texts in columns]
    parts = [part for old, new in zip(columns, split, strict=True) if old != new for part in new]
    return split if len(set(parts)) < len(parts) else columns


def _tell_apart(columns: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """In "Visits | Change | Sales | Change", a header that repeats is about the column before it."""
    uses = Counter(texts for texts, _ in groupby(columns))
    told, owner = [], None
    for texts in columns:
        if uses[texts] == 1:
            owner = texts if texts and not any(map(has_period, texts)) else None
        is_dependent = owner and uses[texts] > 1 and texts and not any(map(has_period, texts))
        is_dependent = is_dependent and (len(texts) == 1 or is_precision(texts[0]))
        told.append((*owner, *texts) if owner and is_dependent else texts)
    return told


def _spans(line: GridLine, labels: list[int], values: list[int]) -> tuple[list[Span], list[str]]:
    """A header row's texts over value columns, and its other texts."""
    places = {column: index for index, column in enumerate(values)}
    named = set(labels)
    is_full = line.cells.keys() >= named.union(values)
    spans: list[Span] = []
    rest: list[str] = []
    for column, cell in line.cells.items():
        text = bare_name(cell.text)
        place = places.get(column)
        if place is None and column not in named and text.lower() not in WORDS["references"]:
            # A header over a "$" column belongs to the figures beside it.
            beside = [other for other in (column + 1, column - 1) if other in places and other not in line.cells]
            place = places[beside[0]] if beside else None
        if place is None:
            # In a full line of names, one that stands over an empty column says nothing of the others.
            is_idle = is_full and labels and column > labels[0] and is_measure(text)
            if column in named or not values or (column < values[0] and not is_idle):
                rest.append(text)
        elif spans and spans[-1].text == text and spans[-1].last >= place - 1:
            spans[-1] = spans[-1]._replace(last=place)
        elif not spans or spans[-1].last < place:
            spans.append(Span(place, place, text))
    return spans, rest


def _entry(
    line: GridLine, labels: list[int], values: list[int], headers: dict[int, str], *, is_last: bool
) -> Entry | None:
    if line.is_banner and (min(line.cells) not in values or is_stray_section(line)):
        label = bare_name(line.text)
        # A sentence with figures in it is kept as a row, or it would be lost.
        is_note = has_amount(label) or (DIGIT.search(label) and (is_last or len(label) > 100))
        empty = (None,) * len(values) if is_note and (is_last or not label.endswith(":")) else None
        return Entry((label,), empty, line.indent, line.where) if label else None
    named = [column for column in labels if column in line.cells]
    cells: list[Cell | None] = []
    for column in values:
        cell = line.cells.get(column)
        if cell is not None and line.kinds[column] == Kind.TEXT and (line.is_banner or not DIGIT.search(cell.text)):
            named += [] if is_withheld(cell.text) else [column]
            cell = None
        cells.append(cell)
    names: dict[str, str] = {}
    for column in named:
        if name := bare_name(line.cells[column].text):
            names.setdefault(name, headers.get(column, ""))
    return Entry(tuple(names), tuple(cells), line.indent, line.where, label_headers=tuple(names.values()))
