"""The results of the queries that some figures ask for, as candidates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.aggregates import CITED, Aggregate, computed
from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.conditions import Condition
from boundary_gate.engine.candidates.rows.frame import Frame, Measure
from boundary_gate.engine.candidates.rows.planner import Operation, Plan, Planner, Selection
from boundary_gate.engine.candidates.rows.results import covered, period_of_result, profile_of, value_of, wording_of
from boundary_gate.engine.table import TableBuilder
from boundary_gate.language.claims.figure import NO_TERMS, Figure
from boundary_gate.model.document import Row
from boundary_gate.sources.facts.entries import Entry, Series

_MOST_PLANS = 24  # of one figure
_WITHIN = 1.0  # of the score of its best plan
_CITED_ROWS = 3  # of a long table
_FEW_FRAMES = 4  # among more, a figure must have a word of a frame to ask anything of it
_MOST_VALUES = 40  # of a column whose groups have standing totals


class Fit(NamedTuple):
    """A candidate that a figure's wording asks for."""

    document: int
    number: int
    """Among its document's own candidates, followed by those that were asked for."""
    fit: float
    """1 for the figure's best plan, and less for each worse one."""


class Results:
    """Adds the results of plans over one document's frames to a builder, each once."""

    def __init__(self, builder: TableBuilder, origins: Sequence[Any], start: int = 0) -> None:
        """`origins` are those of the document's own candidates, and `start` is the number of the first of them."""
        self.builder, self._origins, self._start = builder, origins, start
        self._before = 0 if origins is builder.origins else len(origins)
        self._made: dict[tuple[object, ...], int | None] = {}
        self._rows: dict[tuple[Frame, int], dict[int, int]] = {}

    def number_of(self, plan: Plan) -> int | None:
        """`None` if the rows settle no result."""
        name, measure, weight, distinct = plan.operation
        if name == "cell":
            assert measure
            cell = self._cell(plan.frame, measure, int(plan.selection.rows.argmax()))
            return cell if cell >= 0 else None
        where = " and ".join(each.text for each in plan.selection.conditions)
        key = (plan.frame, name, measure and (measure.parts or measure), weight, distinct, where)
        if key not in self._made:
            at = covered(plan)
            self._made[key] = None if at is None else self._before + self._add(plan, at, where)
        return self._made[key]

    def _cell(self, frame: Frame, measure: Measure, row: int) -> int:
        """The number of a cell, or -1. A long table's row is made into candidates here."""
        if measure.ids[row] >= 0 or not frame.add_row:
            return int(measure.ids[row])
        if (frame, row) not in self._rows:
            self._rows[frame, row] = frame.add_row(self.builder, row)
        return self._before + self._rows[frame, row].get(measure.column, -1 - self._before)

    def _origin(self, number: int) -> Any:
        return self._origins[number] if number < self._before else self.builder.origins[number - self._before]

    def _add(self, plan: Plan, at: Array, where: str) -> int:
        frame, (name, measure, weight, distinct) = plan.frame, plan.operation
        columns = (measure.parts or (measure,)) if measure else frame.measures[:1]
        shown = at[: _CITED_ROWS if frame.add_row else CITED].tolist()
        if measure and name in ("maximum", "minimum"):
            shown = [int(at[(np.argmax if name == "maximum" else np.argmin)(measure.values[at])])]
        cited = [cell for row in shown for each in columns if (cell := self._cell(frame, each, row)) >= 0]
        cells = [*map(self._origin, cited[:CITED])] or [_as_one(frame, frame.rows[row]) for row in shown]
        ids = np.array([] if frame.add_row else [each.ids[at] for each in columns], np.int64).ravel()
        ids = ids[ids >= 0]
        of = measure.header if measure else distinct.header if distinct else ""
        aggregate = Aggregate(
            name, cells, ids + self._start, of, where, len(at), weight.header if weight else "", distinct is not None
        )._replace(within=frame.name)
        profile, kind = profile_of(plan, at, aggregate.formula)
        value, (when, period) = value_of(plan.operation, at), period_of_result(plan, at)
        kind = kind._replace(fraction=kind.fraction and abs(value) <= 1)
        fields: dict[str, Any] = {**period, **self.builder.positions(kind, when, frame.calendar)}
        profile = profile._replace(wording=self.builder.worded(wording_of(plan)), dated=when is not None, **fields)
        return self.builder.add(computed(profile, aggregate, value), aggregate)


def _as_one(frame: Frame, row: Row) -> Entry:
    """A row with no numbers, as the 1 that it adds to a count."""
    label = " ".join(row.labels)
    series = Series(frame.source, label, NO_TERMS, NO_TERMS, NO_TERMS, None, " | ".join(row.labels).strip, frame.number)
    return Entry(series, 1.0, 1.0, 1.0, None, None, row.where)


def ask(
    askings: Sequence[Asking], frames: Sequence[tuple[int, Frame]], results: dict[int, Results]
) -> dict[Figure, list[Fit]]:
    """Add the best plans of each figure to the `results` of their documents. `frames` come with their documents."""
    plans: dict[Figure, list[tuple[int, Plan]]] = {each.figure: [] for each in askings}
    for document, frame in frames:
        asking = [
            it
            for it in askings
            if len(frames) <= _FEW_FRAMES or frame.add_row or not frame.vocabulary.isdisjoint(it.near)
        ]
        planner = Planner(frame, asking) if asking else None
        for each in asking:
            assert planner
            plans[each.figure] += [(document, plan) for plan in planner.plans(each)]
    return {figure: _best(found, results) for figure, found in plans.items()}


def _best(plans: list[tuple[int, Plan]], results: dict[int, Results]) -> list[Fit]:
    plans.sort(key=lambda pair: -pair[1].score)
    found: list[Fit] = []
    best = None
    for document, plan in plans:
        if (
            best is not None
            and (len(found) >= _MOST_PLANS or plan.score < best - _WITHIN)
            and not _is_whole(plan, best)
        ):
            continue
        if (number := results[document].number_of(plan)) is not None:
            best = plan.score if best is None else best
            found.append(Fit(document, number, float(np.exp(2 * (plan.score - best)))))
    return found


def _is_whole(plan: Plan, best: float) -> bool:
    """A share needs the total that it is of, which its wording seldom names."""
    return not plan.selection.conditions and plan.operation.name in ("sum", "count") and plan.score > max(0.2, best - 2)


def add_standing(frame: Frame, results: Results) -> None:
    """The total and the mean of each column, over all rows and over each section: all that a long report gets."""
    if frame.partial or frame.size < len(frame.counted):
        return
    selections = [Selection((), frame.counted, frame.size, 0.0)]
    for group in frame.groups:
        for value in range(len(group.values)) if 1 < len(group.values) <= _MOST_VALUES and not group.is_unique else ():
            rows = group.codes == value
            condition = Condition("named", group.values[value], group.words_of(value), rows, 0.0)
            selections.append(Selection((condition,), rows, int(rows.sum()), 0.0))
    for selection in selections:
        for measure in frame.measures:
            for name in ("mean", "sum") if measure.adds_up else ("mean",):
                results.number_of(Plan(frame, selection, Operation(name, measure), 0.0))
