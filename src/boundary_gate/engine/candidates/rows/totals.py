"""The plain queries whose results equal a figure, whatever its wording."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, islice, product

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.rows.conditions import Condition, named_value
from boundary_gate.engine.candidates.rows.frame import Frame
from boundary_gate.engine.candidates.rows.gaps import by_gaps
from boundary_gate.engine.candidates.rows.operations import Operation
from boundary_gate.engine.candidates.rows.periods import Timetable
from boundary_gate.engine.candidates.rows.planner import Plan, figure_size
from boundary_gate.engine.candidates.rows.selections import Selection
from boundary_gate.language.claims.figure import Figure

_FEWEST_STEPS = 100  # three significant digits; fewer equal some result by chance
_MOST_ROWS, _MOST_VALUES, _MOST_COLUMNS = 500, 40, 24
_MOST_EQUAL = 3
_MOST_CROSSED, _MOST_PAIRED = 300, 6
_STEPS_EACH = 30  # the more crossed groups there are, the more digits it takes to rule out chance
_NAMES = ("sum", "mean", "median")


class Totals:
    """The sums, means, medians and counts of a frame's rows and of each group of them, worked out once."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self._measures = [it for it in (*frame.measures, *frame.derived) if it.pools][:_MOST_COLUMNS]

    @cached_property
    def _axes(self) -> list[list[Condition]]:
        """The values of each column that groups rows, and the periods."""
        frame = self.frame
        groups = (it for it in frame.groups if 1 < len(it.values) <= _MOST_VALUES and not it.is_unique)
        found = [[named_value(group, value) for value in range(len(group.values))] for group in groups]
        return [*found, Timetable(frame, frame.dates, ()).calendar_periods()] if frame.dates else found

    def _conditions(self) -> Iterator[Condition]:
        for axis in self._axes:
            for named in axis:
                yield named
                if len(axis) > 2 and not named.is_time:
                    yield Condition("rest", f"all but {named.text}", ("other",), ~named.rows, 0.0)
        yield from by_gaps(self.frame)

    @cached_property
    def _selections(self) -> list[Selection]:
        frame = self.frame
        found = {frame.all_rows: Selection((), frame.all_rows, frame.size, 0.0)}
        for condition in self._conditions():
            if (rows := condition.rows & frame.all_rows).bit_count() > 1:
                found.setdefault(rows, Selection((condition,), rows, rows.bit_count(), 0.0))
        return list(found.values())

    @cached_property
    def _results(self) -> Array:
        """By column, operation and selection."""
        chosen = np.array([self.frame.unpacked(each.rows) for each in self._selections])
        found, each = np.full((len(self._measures), len(_NAMES), len(chosen)), np.nan), np.arange(len(chosen))
        for at, measure in enumerate(self._measures):
            ordered = np.sort(np.where(chosen, measure.values, np.nan), axis=1)
            counts, sums = np.maximum((~np.isnan(ordered)).sum(1), 1), np.nansum(ordered, axis=1)
            found[at, 0] = sums if measure.adds_up else np.nan
            if measure.is_average and measure.weights:
                continue
            found[at, 1] = sums / counts
            found[at, 2] = (ordered[each, (counts - 1) // 2] + ordered[each, counts // 2]) / 2
        return np.asarray(np.abs(found))

    @cached_property
    def _crossed(self) -> tuple[list[Selection], Array]:
        """The inner cells of each pivot table, then two groups together, and their sums by column."""
        frame, known = self.frame, {each.rows for each in self._selections}
        pairs = (pair for axes in combinations(sorted(self._axes, key=len), 2) for pair in product(*axes))
        found: dict[int, Selection] = {}
        for one, other in islice(pairs, _MOST_CROSSED):
            if (rows := one.rows & other.rows & frame.all_rows).bit_count() > 1 and rows not in known:
                found.setdefault(rows, Selection((one, other), rows, rows.bit_count(), 0.0))
        few = (axis for axis in self._axes if len(axis) <= _MOST_PAIRED and not any(it.is_time for it in axis))
        for one, other in (pair for axis in few for pair in combinations(axis, 2)):
            if (rows := (one.rows | other.rows) & frame.all_rows).bit_count() > 1 and rows not in known:
                both = Condition("several", f"{one.text} or {other.text}", one.words + other.words, rows, 0.0)
                found.setdefault(rows, Selection((both,), rows, rows.bit_count(), 0.0))
        shape = -1, len(frame.counted)
        chosen = np.reshape([frame.unpacked(rows) for rows in found], shape)
        values = np.reshape([np.nan_to_num(it.values) * it.adds_up for it in self._measures], shape)
        return list(found.values()), np.abs(values @ chosen.T)

    def equal_to(self, figure: Figure) -> list[Plan]:
        """Nothing if many are, since that is chance."""
        frame, quantity = self.frame, figure.quantity
        if not 0 < _FEWEST_STEPS * quantity.step <= quantity.size * 1.001:
            return []
        sizes = np.array([figure_size(figure, each) or np.nan for each in self._measures])[:, None, None]
        slack = sizes * (0.5005 * quantity.step / quantity.size)
        equal = np.abs(self._results - sizes) <= slack
        found = [
            Plan(frame, self._selections[rows], Operation(_NAMES[name], self._measures[column]), 0.0)
            for column, name, rows in np.argwhere(equal).tolist()
        ]
        if frame.records and not figure.dimension:
            size = figure_size(figure, None)
            found += [Plan(frame, it, Operation("count"), 0.0) for it in self._selections if it.size == size]
        if not found and self._axes:
            crossed, sums = self._crossed
            if quantity.size >= _STEPS_EACH * len(crossed) * quantity.step:
                found = [
                    Plan(frame, crossed[rows], Operation("sum", self._measures[column]), 0.0)
                    for column, rows in np.argwhere(np.abs(sums - sizes[:, 0]) <= slack[:, 0]).tolist()
                ]
        return found if len(found) <= _MOST_EQUAL else []


def has_totals(frame: Frame) -> bool:
    is_list = frame.records or bool(frame.dates and frame.groups)
    return is_list and not frame.partial and not frame.add_row and len(frame.counted) <= _MOST_ROWS
