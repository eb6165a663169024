"""Totals, means, extremes and counts over a table's rows, for each group that a writer could name."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from boundary_gate.engine.arrays import code
from boundary_gate.engine.profile import OPERATIONS, Kind, Profile, of_period
from boundary_gate.engine.reasons import quoted
from boundary_gate.engine.table import TableBuilder
from boundary_gate.engine.wording import cell_wording, label_words, number_word, period_words
from boundary_gate.language.parse.headers import read_header
from boundary_gate.language.parse.periods import When
from boundary_gate.model.document import Row, Table
from boundary_gate.sources.facts.calendar import Calendar
from boundary_gate.sources.facts.entries import Entry

COMPUTE: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": math.fsum,
    "mean": statistics.fmean,
    "maximum": max,
    "minimum": min,
    "median": statistics.median,
    "count": len,
}
_MOST_VALUES = 40  # of a column that groups rows
_MOST_CODES = 4  # of a column of whole numbers that groups rows, such as a flag
_MOST_GROUPS = 250


class Placed(NamedTuple):
    """A cell, as it stands in the table of candidates."""

    id: int
    entry: Entry
    row: Row
    profile: Profile
    column_words: list[str]
    title_words: list[str]


class Aggregate(NamedTuple):
    """An operation over some cells."""

    operation: str
    cells: list[Entry]
    ids: list[int]
    of: str
    """What is aggregated, in the source's words."""
    where: str
    """Which rows; empty for all of them."""

    @property
    def formula(self) -> str:
        """The query in words, and how many rows it covers."""
        where = f" for {quoted(self.where)}" if self.where else ""
        of = "rows" if self.operation == "count" else quoted(self.of)
        return f"the {self.operation} of {of}{where}, over {len(self.cells):,} values"


class _Filter(NamedTuple):
    text: str = ""
    words: tuple[str, ...] = ()
    when: When | None = None


_Grouping = dict[_Filter, frozenset[int]]
"""The lines that have each value of one column."""


def add_aggregates(builder: TableBuilder, table: Table, cells: Sequence[Placed], calendar: Calendar) -> None:
    cells = [cell for cell in cells if not cell.profile.in_label]
    _add_across_periods(builder, cells, calendar)
    parts = [cell for cell in cells if not cell.entry.series.row >= {"total"}]
    if table.partial or (len(parts) < len(cells) and not table.records):
        return
    measures: dict[int, dict[int, Placed]] = defaultdict(dict)
    for cell in parts:
        measures[cell.profile.column][cell.profile.line] = cell
    lines = {cell.profile.line: cell for cell in parts}
    if len(lines) < 2:
        return
    for number, (chosen, members) in enumerate(islice(_groups(table, lines, measures), _MOST_GROUPS)):
        ordered = sorted(members)
        line = -(lines[ordered[0]].id * _MOST_GROUPS + number + 1)
        if table.records:
            _add(builder, [lines[each] for each in ordered], ("count",), chosen, line, calendar)
        for measure in measures.values():
            found = [measure[each] for each in ordered if each in measure]
            if len(found) > 1 and len({cell.entry.unit for cell in found}) == 1:
                # A missing cell settles no total, though a mean passes over it as SQL's does.
                operations = ["mean", *(["sum"] if len(found) == len(ordered) else [])]
                operations += ["maximum", "minimum"] if table.records and len(found) > 2 else []
                operations += ["median"] if table.records and len(found) > 4 and len(chosen) < 2 else []
                _add(builder, found, operations, chosen, line, calendar)


def _add_across_periods(builder: TableBuilder, cells: Sequence[Placed], calendar: Calendar) -> None:
    """The total and the mean of a row's three or more like periods. Those of two are programs."""
    rows: dict[tuple[object, ...], list[Placed]] = defaultdict(list)
    for cell in cells:
        if cell.entry.when and not cell.entry.series.relation:
            rows[cell.profile.series, cell.entry.unit, cell.entry.when.months].append(cell)
    for row in rows.values():
        if len({cell.entry.when for cell in row}) == len(row) > 2:
            row.sort(key=lambda cell: -cell.profile.order)
            for found in (row, row[:3]) if len(row) > 3 else (row,):
                _add_over_periods(builder, found, calendar)


def _add_over_periods(builder: TableBuilder, cells: list[Placed], calendar: Calendar) -> None:
    first, entries = cells[0], [cell.entry for cell in cells]
    years = {entry.when.year for entry in entries if entry.when}
    when = When(years.pop()) if len(years) == 1 else None
    where = ", ".join(str(entry.when.public() or "") for entry in reversed(entries) if entry.when)
    positions = builder.positions(builder.kind_of(first.profile), when, calendar)
    blank = first.profile._replace(order=0, months=0, year=0, dated=when is not None, age=0, column=0, **positions)
    for operation in ("sum", "mean"):
        aggregate = Aggregate(operation, entries, [cell.id for cell in cells], first.entry.series.label, where)
        builder.add(_computed(blank._replace(**of_period(when)), aggregate), aggregate)


def _computed(profile: Profile, aggregate: Aggregate) -> Profile:
    value = float(COMPUTE[aggregate.operation]([entry.value for entry in aggregate.cells]))
    return profile._replace(
        value=value, source_value=value, slack=0.0, sign=-1 if value < 0 else 1, number=code(number_word(value)),
        operation=OPERATIONS.index(aggregate.operation), rows=len(aggregate.cells), highest=0, lowest=0,
        number_before=0, number_after=0, bound=0,
    )  # fmt: skip


def _add(
    builder: TableBuilder,
    cells: list[Placed],
    operations: Sequence[str],
    chosen: tuple[_Filter, ...],
    line: int,
    calendar: Calendar,
) -> None:
    first, entries, ids = cells[0], [cell.entry for cell in cells], [cell.id for cell in cells]
    counts = operations[0] == "count"
    shared = first.entry.when if all(entry.when == first.entry.when for entry in entries) else None
    when = next((each.when for each in chosen if each.when), shared)
    named = [word for each in chosen for word in each.words]
    wording = builder.worded(cell_wording(named, [] if counts else first.column_words, [], first.title_words))
    name = code(" ".join(each.text for each in chosen if not each.when))
    blank = first.profile._replace(
        order=0, months=0, year=0, dated=when is not None, age=0, line=line, wording=wording, name=name,
        total=not named, **builder.positions(Kind(None) if counts else builder.kind_of(first.profile), when, calendar),
    )._replace(**of_period(when))  # fmt: skip
    if counts:
        blank = blank._replace(dimension=0, unit_size=1.0, scale_known=1, rate_like=0, header=0, item=0, column=0)
    of, where = first.entry.series.header, " and ".join(each.text for each in chosen)
    for operation in operations:
        aggregate = Aggregate(operation, entries, ids, of, where)
        series = -code(f"{first.profile.group} {blank.header} {name} {operation}")
        builder.add(_computed(blank._replace(series=series), aggregate), aggregate)


def _groups(
    table: Table, lines: dict[int, Placed], measures: dict[int, dict[int, Placed]]
) -> Iterator[tuple[tuple[_Filter, ...], frozenset[int]]]:
    """All the rows, then those with one value of a column, then those with values of two."""
    yield (), frozenset(lines)
    groupings = [grouping for grouping in _groupings(table, lines, measures) if 1 < len(grouping) <= _MOST_VALUES]
    groupings = sorted((g for g in groupings if len(g) < len(lines)), key=len)[:8]
    for grouping in groupings:
        yield from (((value,), members) for value, members in grouping.items())
    for one, other in sorted(combinations(groupings, 2), key=lambda pair: len(pair[0]) * len(pair[1])):
        for a, in_a in one.items():
            for b, in_b in other.items():
                if not (a.when and b.when) and 1 < len(both := in_a & in_b) < min(len(in_a), len(in_b)):
                    yield (a, b), both


def _groupings(table: Table, lines: dict[int, Placed], measures: dict[int, dict[int, Placed]]) -> list[_Grouping]:
    found: dict[object, dict[_Filter, set[int]]] = defaultdict(lambda: defaultdict(set))
    for line, cell in lines.items():
        for at, label in enumerate((*cell.row.sections[-1:], *cell.row.labels)):
            if label and ((header := read_header(label)).terms or not header.periods):
                found[at][_Filter(label, label_words(label))].add(line)
        for level, when in enumerate(_rollups(cell.entry.when) if table.records else ()):
            if when:
                found["period", level][_Filter(str(when.public()), tuple(period_words(when)), when)].add(line)
    for column, measure in measures.items() if table.records else ():
        values = {cell.entry.number for cell in measure.values()}
        if 2 * len(values) < len(measure) and len(values) <= _MOST_CODES and all(v.is_integer() for v in values):
            for line, cell in measure.items():
                value, name = number_word(cell.entry.number), cell.entry.series.header
                found["code", column][_Filter(f"{name} {value}", (*label_words(name), value))].add(line)
    return [{value: frozenset(members) for value, members in grouping.items()} for grouping in found.values()]


def _rollups(when: When | None) -> list[When | None]:
    """A period's year, half, quarter and month, and the period itself."""
    if when is None:
        return []
    quarter = when.quarter or (when.month and (when.month + 2) // 3)
    return [
        When(when.year) if when.year else None,
        When(when.year, 2 * ((quarter + 1) // 2), months=6) if quarter else None,
        When(when.year, quarter, months=3) if quarter else None,
        When(when.year, month=when.month) if when.month else None,
        when if when.day else None,
    ]
