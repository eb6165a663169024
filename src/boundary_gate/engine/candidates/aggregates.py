"""Candidates that no source prints, but that follow from its cells: what they are, and those along one row."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.rows.framing import Placed
from boundary_gate.engine.profile import IS_PERCENT, IS_POINTS, OPERATIONS, SELECTIONS, Profile, of_period
from boundary_gate.engine.reasons import quoted
from boundary_gate.engine.table import TableBuilder
from boundary_gate.engine.wording import number_word
from boundary_gate.language.parse.periods import When
from boundary_gate.sources.facts.calendar import Calendar
from boundary_gate.sources.facts.entries import Entry

CITED = 12
"""How many of its cells an aggregate keeps as evidence."""


class Aggregate(NamedTuple):
    """An operation over some cells."""

    operation: str
    cells: list[Entry]
    """The first few."""
    ids: Array
    """The numbers of them all, unless they are a long table's."""
    of: str
    """What is aggregated, in the source's words."""
    where: str
    """Which rows; empty for all of them."""
    size: int
    weighted_by: str = ""
    distinct: bool = False
    counts: str = "row"
    within: str = ""
    """What tells its table from others with the same columns."""
    each: str = ""
    """The column that its rows are first totalled by."""

    @property
    def formula(self) -> str:
        """The query in words, and how many rows it covers."""
        of = quoted(self.of)
        if self.operation == "count":
            of = f"different {of}" if self.distinct else "rows"
        elif self.each:
            of = f"{f'the sums of {of}' if self.of else 'the counts of rows'} by {quoted(self.each)}"
        weighted = f" weighted by {quoted(self.weighted_by)}" if self.weighted_by else ""
        where = f" for {quoted(self.where)}" if self.where else ""
        where += f" in {quoted(self.within)}" if self.within else ""
        return f"the {self.operation} of {of}{weighted}{where}, {self.extent}"

    @property
    def extent(self) -> str:
        return f"over {self.size:,} {self.counts}{'s' * (self.size > 1)}"


def computed(profile: Profile, aggregate: Aggregate, value: float, **fields: Any) -> Profile:
    """The profile of one of its cells, made into an aggregate's."""
    return profile._replace(
        value=value, source_value=value, slack=0.0, sign=-1 if value < 0 else 1, number=code(number_word(value)),
        operation=OPERATIONS.index(aggregate.operation), rows=aggregate.size, highest=0, lowest=0,
        number_before=0, number_after=0, bound=0, **fields,
    )  # fmt: skip


def add_across_periods(builder: TableBuilder, cells: Sequence[Placed], calendar: Calendar) -> None:
    """The total and the mean of a row's three or more like periods. Those of two are programs."""
    rows: dict[tuple[object, ...], list[Placed]] = defaultdict(list)
    for cell in cells:
        if cell.entry.when and not cell.entry.series.relation and not cell.profile.in_label:
            rows[cell.profile.line, cell.profile.series, cell.entry.unit, cell.entry.when.months].append(cell)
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
    blank = first.profile._replace(
        order=0, months=0, year=0, dated=when is not None, age=0, column=0, selection=SELECTIONS.index("across"),
        **builder.positions(first.kind, when, calendar),
    )._replace(**of_period(when))  # fmt: skip
    ids, total = np.array([cell.id for cell in cells]), math.fsum(entry.value for entry in entries)
    is_rate = first.profile.dimension in (IS_PERCENT, IS_POINTS)
    for operation, value in (("sum", total), ("mean", total / len(cells)))[is_rate:]:
        label = first.entry.series.label
        aggregate = Aggregate(operation, entries[:CITED], ids, label, where, len(cells), counts="value")
        builder.add(computed(blank, aggregate, value), aggregate)
