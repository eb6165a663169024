"""Rank a figure's queries again, by those that the figures around it turn out to be. Its own digits play no part."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from boundary_gate.engine.candidates.rows.frame import packed
from boundary_gate.engine.candidates.rows.neighbours import is_aside
from boundary_gate.engine.candidates.rows.planner import Plan, figure_size
from boundary_gate.engine.wording import position
from boundary_gate.language.claims.figure import Figure

_NEAREST = 8  # figures on each side
_TAKEN = 0.8  # the cost of a query that another figure of the paragraph is
_SAME_ROWS, _SAME_CONDITION, _SAME_COLUMN = 0.3, 0.1, 0.08
_ELLIPSIS = 0.4  # the gain of the last figure's column, for one that leaves it unsaid
_PARALLEL = 0.3  # the gain of what stood in the same place of an earlier line
_FLAGGED = 0.9  # makes up for a condition that no word names
_UNDATED = 0.25  # the cost of all periods, after figures of one
_FEWEST_STEPS = 30  # a smaller number equals some result by chance, so it counts only as its best reading
_CLOSE = 0.15  # or as one that is no further behind


class Planned(NamedTuple):
    plan: Plan
    value: float


class _Settled(NamedTuple):
    """A figure that equals one of its queries."""

    figure: Figure
    plan: Plan


def reranked(figures: Sequence[Figure], planned: Sequence[Sequence[Planned]]) -> Iterator[list[float]]:
    """The new score of each figure's plans, which come best first."""
    settled = [_settled(figure, own) for figure, own in zip(figures, planned, strict=True)]
    parallel = dict(_parallels(figures, settled))
    for at, (figure, own) in enumerate(zip(figures, planned, strict=True)):
        # A repeat has the figure's own digits, which must not vouch for it.
        before, after = (
            [it for it in side if it and not _is_repeat(figure, it.figure)] if own[1:] else []
            for side in (settled[max(0, at - _NEAREST) : at][::-1], settled[at + 1 : at + 1 + _NEAREST])
        )
        around = _Around(figure, before, after, parallel.get(at))
        yield [plan.score + around.gain(plan) for plan, _ in own]


def _settled(figure: Figure, planned: Sequence[Planned]) -> _Settled | None:
    quantity = figure.quantity
    if not quantity.size:
        return None
    is_telling = quantity.size >= _FEWEST_STEPS * quantity.step
    for plan, value in planned:
        if not is_telling and plan.score < planned[0].plan.score - _CLOSE:
            break
        size = figure_size(figure, plan.operation.measure)
        if size and abs(abs(value) - size) <= size * 0.5005 * quantity.step / quantity.size:
            return _Settled(figure, plan)
    return None


def _parallels(figures: Sequence[Figure], settled: Sequence[_Settled | None]) -> Iterator[tuple[int, object]]:
    """A sentence or a line with the same kinds of figure as an earlier one mostly gives the same things in turn.

    For each of its figures, this is the column in that place, or the rows if that line had only one column.
    """
    earlier: dict[tuple[object, ...], list[_Settled | None]] = {}
    runs = groupby(range(len(figures)), lambda at: _sentence(figures[at]))
    for run in (list(each) for _, each in runs):
        kinds = tuple(figures[at].dimension for at in run)
        last = earlier.get(kinds, [])
        is_one_column = len({_column(it.plan) for it in last if it}) == 1
        for at, it in zip(run, last, strict=False):
            if it and not _is_repeat(figures[at], it.figure):
                yield at, _rows(it.plan) if is_one_column else _column(it.plan)
        if sum(bool(settled[at]) for at in run) > 1:
            earlier[kinds] = [settled[at] for at in run]


def _sentence(figure: Figure) -> int:
    """The same for the figures of one sentence, or of one row of a table."""
    text = figure.shown.original if figure.shown else ""
    line = text.rfind("\n", 0, figure.start) + 1
    return line if text.startswith("|", line) else id(figure.tokens)


def _is_repeat(one: Figure, other: Figure) -> bool:
    apart = abs(one.quantity.size * one.factor - other.quantity.size * other.factor)
    return apart <= max(it.quantity.step * it.factor for it in (one, other)) / 2


def _between(one: Figure, other: Figure) -> str:
    first, second = sorted((one.start, other.start))
    return one.shown.original[first:second] if one.shown else ""


class _Around:
    """What the settled figures near one figure say of its query. Each side is given nearest first."""

    def __init__(self, figure: Figure, before: list[_Settled], after: list[_Settled], parallel: object) -> None:
        self._parallel = parallel
        self._taken = {
            (_rows(it.plan), _column(it.plan)) for it in (*before, *after) if "\n\n" not in _between(figure, it.figure)
        }
        before, after = ([it for it in side if not is_aside(it.figure, figure)] for side in (before, after))
        self._partners = [it.plan for it in (*before[:1], *after[:1]) if _is_pair(figure, it.figure)]
        self._frame = before[0].plan.frame if before else None
        self._carried = before[0].plan.selection.conditions if before else ()
        beside = [it for it in (*before[:1], *after[:1]) if it.figure.tokens is figure.tokens][:1]
        if len(before) > 1 and _column(before[0].plan) == _column(before[1].plan):
            # In "5 in May, 7 in June", June is no more the subject than May is.
            shared = {it.rows for it in before[1].plan.selection.conditions}
            self._carried = tuple(it for it in self._carried if it.rows in shared)
            beside = [it for it in beside if it.figure.tokens is not before[1].figure.tokens]
        self._rows = {_rows(it.plan) for it in beside}
        # In "held on 9 days, for 120 minutes", the total is the same without the rows of 0, and the count is not.
        self._flagged = {
            (it.plan.frame, it.plan.selection.rows & packed(measure.values > 0))
            for it in beside
            if (measure := it.plan.operation.measure) and measure.is_flag
        }
        self._columns = {_column(it.plan): _SAME_COLUMN for it in before[:2] if it.figure.dimension == figure.dimension}
        if before and _is_elliptical(figure, before[0].figure):
            self._columns[_column(before[0].plan)] = _ELLIPSIS

    def gain(self, plan: Plan) -> float:
        rows, column = _rows(plan), _column(plan)
        gain = _SAME_ROWS * (rows in self._rows) + _PARALLEL * (self._parallel in (rows, column))
        gain += self._columns.get(column, 0.0) - _TAKEN * ((rows, column) in self._taken)
        gain -= _TAKEN * any(_column(it) == column and it.selection.rows & plan.selection.rows for it in self._partners)
        gain += _FLAGGED * (plan.operation.name == "count" and rows in self._flagged - self._rows)
        if plan.frame is self._frame:
            own = plan.selection.conditions
            gain += _SAME_CONDITION * any(one.rows == other.rows for one in own for other in self._carried)
            gain -= _UNDATED * (any(it.is_time for it in self._carried) and not any(it.is_time for it in own))
        return gain


def _is_pair(one: Figure, other: Figure) -> bool:
    """In "they averaged 32 and 26", the two figures have no row in common."""
    if one.tokens is not other.tokens:
        return False
    first, second = sorted((position(one), position(other)))
    return first >= 0 and [it.text for it in one.tokens[first + 1 : second]] == ["and"]


def _is_elliptical(figure: Figure, last: Figure) -> bool:
    """In "31 days for a cat, 17 for a dog", the same small word follows both, and the second says no more."""
    if figure.tokens is not last.tokens or figure.dimension not in (last.dimension, None):
        return False
    own, other = (figure.tokens[position(it) + 1 :][:2] for it in (figure, last))
    return bool(own) and own[0].kind == "word" and not own[0].term and any(it.text == own[0].text for it in other)


def _rows(plan: Plan) -> object:
    return plan.frame, plan.selection.rows


def _column(plan: Plan) -> object:
    """With what is done to it. A cell is the sum of one row."""
    name, measure, weight, distinct = plan.operation
    return plan.frame, "sum" if name == "cell" else name, measure and (measure.parts or measure), weight, distinct
