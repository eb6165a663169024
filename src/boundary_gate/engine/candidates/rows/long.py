"""The frame of a long table, whose rows become candidates only when a figure asks for them."""

from collections.abc import Sequence

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.cells import add_table
from boundary_gate.engine.candidates.rows.frame import Frame, Group, Measure, Sample
from boundary_gate.engine.candidates.rows.framing import Placed, total_rows
from boundary_gate.engine.candidates.rows.measures import classify, names_rows
from boundary_gate.engine.candidates.rows.spans import dates_of
from boundary_gate.engine.table import TableBuilder
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.entries import Entry
from boundary_gate.sources.facts.long import Labels, LongTable

_MOST_WORDED = 300  # values of a column that are matched word by word; more are looked up by their whole names
_MOST_UNITS = 40
_FAR = 2**34  # beyond the lines and places of other cells, and of results


class LongRows:
    """Makes the rows of one long table into candidates."""

    def __init__(self, index: FactIndex, number: int, title: list[str]) -> None:
        self._index, self._number, self._title = index, number, title
        self.extremes: dict[int, tuple[float, float]] = {}

    def add(self, builder: TableBuilder, at: int) -> dict[int, int]:
        """The number in the builder of each of a row's cells, by its column."""
        return {column: cell.id for column, cell in self.placed(builder, at).items()}

    def placed(self, builder: TableBuilder, at: int) -> dict[int, Placed]:
        """A cell's line, column and place follow from where it stands, so they are the same in every handoff."""
        row, series, columns = self._index.tables.long_row(self._number, at)

        def extremes(entry: Entry) -> tuple[float, float]:
            return self.extremes.get(columns.get(entry, -1), (0.0, 0.0))

        cells = add_table(builder, self._index, [row], series, self._title, extremes)
        table, found = _FAR * (self._number + 1), {}
        line = table + 64 * (at + 1)
        for place, cell in enumerate(cells):
            column = columns.get(cell.entry, cell.entry.series.column)
            profile = cell.profile._replace(
                line=line,
                series=min(cell.profile.series, 0) or line + cell.entry.series.column % 64,
                place=line + place % 64,
                column=table + 16 * column + cell.entry.part,
            )
            builder.profiles[cell.id] = profile
            if cell.entry in columns and not cell.entry.part:
                found[column] = cell._replace(profile=profile)
        return found


def long_frame(builder: TableBuilder, index: FactIndex, number: int, title: list[str]) -> Frame:
    """Adds the few rows that show what each column's numbers are."""
    table, long, rows = index.document.tables[number], index.tables.long[number], LongRows(index, number, title)
    groups = [_group(labels) for labels in long.labels]
    kinds = np.zeros(len(table.rows), np.int64)
    for group in (each for each in groups if each.divides_quantities):
        kinds = np.unique(kinds * len(group.values) + group.codes, return_inverse=True)[1]
    samples = {at: _samples(numbers, kinds) for at, numbers in enumerate(long.numbers) if numbers is not None}
    sampled = sorted({0}.union(*(found.values() for found in samples.values())))
    trial = {row: rows.placed(TableBuilder(), row) for row in sampled}
    values = {at: _values(long, at, kinds, found, trial) for at, found in samples.items() if found}
    values = {at: each for at, each in values.items() if not np.isnan(each).all()}
    rows.extremes = {at: (float(np.nanmin(each)), float(np.nanmax(each))) for at, each in values.items()}
    placed = {row: rows.placed(builder, row) for row in sampled}
    measures = []
    for at, column in values.items():
        cells = {kind: placed[row][at] for kind, row in samples[at].items() if at in placed[row]}
        measure = _measure(at, " ".join(table.columns[at]), column, kinds, cells, placed)
        if names_rows(measure):
            groups.append(_group(Labels.of(measure.header, long.texts[at])))
        else:
            measures.append(measure)
    periods = {cell.entry.when for cells in placed.values() for cell in cells.values()}
    dates = dates_of(long.periods, long.period_codes, index.calendar)
    for measure in measures if dates else ():
        measure.when = None
    frame = Frame(
        number, index.name, table.rows, groups, measures, dates, ~total_rows(groups, measures, len(table.rows)),
        tuple(dict.fromkeys(title)), index.calendar, records=True, partial=table.partial,
        when=periods.pop() if len(periods) == 1 and not dates else None, add_row=rows.add,
    )  # fmt: skip
    classify(frame)
    return frame


def _group(labels: Labels) -> Group:
    if len(labels.values) > _MOST_WORDED:
        return Group(labels.header, labels.values, labels.codes, labels.names)
    return Group(labels.header, list(labels.values), labels.codes)


def _samples(numbers: Array, kinds: Array) -> dict[int, int]:
    """For each kind of row, such as each currency's, the first with a number other than 0."""
    rows = np.flatnonzero(np.abs(numbers) > 0)
    found, firsts = np.unique(kinds[rows], return_index=True) if kinds.any() else (kinds[:1], np.zeros(1, np.int64))
    return dict(zip(found[:_MOST_UNITS].tolist(), rows[firsts].tolist(), strict=False)) if len(rows) else {}


def _values(
    long: LongTable, at: int, kinds: Array, samples: dict[int, int], placed: dict[int, dict[int, Placed]]
) -> Array:
    """A column's numbers, each with the scale and the sign that its sample turned out to have."""
    numbers, factors = long.numbers[at], np.full(kinds.max() + 1, np.nan)
    assert numbers is not None
    for kind, row in samples.items():
        if at in placed[row]:
            factors[kind] = float(f"{placed[row][at].entry.value / numbers[row]:.12g}")
    values: Array = numbers if np.all(factors == 1) else numbers * factors[kinds]
    return values


def _measure(
    at: int, header: str, values: Array, kinds: Array, cells: dict[int, Placed], placed: dict[int, dict[int, Placed]]
) -> Measure:
    samples: Sequence[Placed] = list(cells.values())
    numbers, ids = np.zeros(kinds.max() + 1, np.int8), np.full(len(values), -1, np.int32)
    numbers[list(cells)] = range(len(cells))
    for row, found in placed.items():
        ids[row] = found[at].id if at in found else -1
    words = tuple(dict.fromkeys(samples[0].column_words))
    listed = [Sample(cell.profile, cell.kind) for cell in samples]
    return Measure(header, words, values, numbers[kinds], listed, ids, samples[0].entry.when, column=at)
