"""Make cells and results into candidates."""

from collections.abc import Mapping, Sequence
from typing import Any

from boundary_gate.engine.candidates.aggregates import CITED
from boundary_gate.engine.candidates.rows.frame import Frame
from boundary_gate.engine.candidates.rows.results import Cell, Result
from boundary_gate.engine.profile import Profile
from boundary_gate.engine.table import TableBuilder
from boundary_gate.language.claims.figure import NO_TERMS
from boundary_gate.model.document import Row
from boundary_gate.sources.facts.entries import Entry, Series

_FIELD = {name: at for at, name in enumerate(Profile._fields)}


class Results:
    """Adds the results over one document's frames to a builder, each once."""

    def __init__(
        self, builder: TableBuilder, origins: Sequence[Any], starts: Mapping[Frame, int] | None = None
    ) -> None:
        """`origins` are those of all the candidates so far, and `starts` say where each frame's numbers begin there."""
        self.builder, self._origins, self._starts = builder, origins, starts or {}
        self._before = 0 if origins is builder.origins else len(origins)
        self._made: dict[object, int] = {}
        self._rows: dict[tuple[Frame, int], dict[int, int]] = {}

    def number_of(self, found: Cell | Result) -> int:
        """Among the candidates so far, followed by those that were added; -1 for an empty cell."""
        if isinstance(found, Cell):
            return self._cell(found)
        if (number := self._made.get(found.query)) is None:
            number = self._made[found.query] = self._before + self._add(found)
        return number

    def _cell(self, cell: Cell) -> int:
        """A long table's row is made into candidates here."""
        frame, measure, row = cell
        if (number := measure.ids.item(row)) >= 0:
            return int(number) + self._starts.get(frame, 0)
        if not frame.add_row:
            return -1
        if (frame, row) not in self._rows:
            self._rows[frame, row] = frame.add_row(self.builder, row)
        return self._before + self._rows[frame, row].get(measure.column, -1 - self._before)

    def _origin(self, number: int) -> Any:
        return self._origins[number] if number < self._before else self.builder.origins[number - self._before]

    def _add(self, result: Result) -> int:
        frame, aggregate = result.frame, result.aggregate
        start = self._starts.get(frame, 0)
        cited = [start + number for number in result.cited[:CITED] if number >= 0]
        if frame.add_row:
            cited = [self._cell(Cell(frame, each, row)) for row in result.shown for each in result.columns]
        cells = [self._origin(number) for number in cited[:CITED] if number >= 0]
        cells = cells or [_as_one(frame, frame.rows[row]) for row in result.shown]
        profile = list(result.profile)
        profile[_FIELD["wording"]] = self.builder.worded(result.wording)
        for name, at in self.builder.positions(result.kind, result.when, frame.calendar).items():
            profile[_FIELD[name]] = at
        return self.builder.add(Profile._make(profile), aggregate._replace(cells=cells, ids=aggregate.ids + start))


def _as_one(frame: Frame, row: Row) -> Entry:
    """A row with no numbers, as the 1 that it adds to a count."""
    label = " ".join(row.labels)
    series = Series(frame.source, label, NO_TERMS, NO_TERMS, NO_TERMS, None, " | ".join(row.labels).strip, frame.number)
    return Entry(series, 1.0, 1.0, 1.0, None, None, row.where)
