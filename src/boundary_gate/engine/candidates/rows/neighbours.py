"""What the figures around a figure say of its query, going by the results they equal. Its own digits play no part."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from boundary_gate.engine.candidates.rows.frame import packed
from boundary_gate.engine.candidates.rows.planner import Plan, figure_size
from boundary_gate.engine.wording import position, token_words
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.units import MONEY

_NEAREST = 8  # figures on each side
_TAKEN = 0.8  # the cost of a query that another figure of the paragraph is
_SAME_ROWS, _SAME_CONDITION, _SAME_COLUMN = 0.3, 0.1, 0.08
_ELLIPSIS = 0.4  # the gain of the last figure's column, for one that leaves it unsaid
_PARALLEL = 0.3  # the gain of what stood in the same place of an earlier line
_FLAGGED = 1.0  # makes up for a condition that no word names
_UNDATED = 0.25  # the cost of all periods, after figures of one
_TAKEN_ELSEWHERE = 0.35  # less, since a summary may repeat a figure wrongly
_KNOWN_COLUMN, _SAME_LABEL = 0.2, 0.2  # a handoff has few columns, and keeps to its words for each
_SIBLING, _SAME_SIZE = 0.1, 0.12  # it mostly goes through the groups of one breakdown
_OTHER_KIND = 0.3  # the cost of a column that is money to one figure and not to another
_FEWEST_STEPS = 30  # a smaller number equals some result by chance, so it counts only as its best reading
_CLOSE = 0.15  # or as one that is no further behind


class Planned(NamedTuple):
    plan: Plan
    value: float


class _Spot(NamedTuple):
    """A figure, where its paragraph and its line start, and its column in a table."""

    figure: Figure
    paragraph: int
    line: int
    column: int

    @property
    def sentence(self) -> int:
        """The same for the figures of one sentence, or of one row of a table."""
        return self.line if self.column else id(self.figure.tokens)


class _Settled(NamedTuple):
    """A figure that equals one of its queries."""

    figure: Figure
    paragraph: int
    plan: Plan
    label: frozenset[str]


class Neighbours:
    """The figures of one handoff. They hint at queries before those are planned, and rank them again afterwards."""

    def __init__(self, figures: Sequence[Figure]) -> None:
        self._spots = [_spot(figure) for figure in figures]

    def _sides(self, at: int, among: list[int]) -> tuple[list[int], list[int]]:
        """Those on each side, nearest first. A repeat has the figure's own digits, which must not vouch for it."""
        own, place = self._spots[at].figure, bisect_left(among, at)
        before, after = (
            [it for it in side if not _is_repeat(own, self._spots[it].figure)]
            for side in (among[max(0, place - _NEAREST) : place][::-1], among[place : place + 1 + _NEAREST])
        )
        return before, after

    def hints(self, equal: Sequence[list[Plan]]) -> Iterator[tuple[list[Plan], list[Plan]]]:
        """For each figure, the queries that hint at its column, and those that hint at its rows."""
        known = [at for at, plans in enumerate(equal) if plans]
        for at, (figure, paragraph, line, column) in enumerate(self._spots):
            columns: list[Plan] = []
            rows: list[Plan] = []
            nearby = [it for side in self._sides(at, known) for it in side if self._spots[it].paragraph == paragraph]
            is_turned = bool(column) and _is_turned([(self._spots[it].line, equal[it][0]) for it in nearby])
            for near in nearby:
                other = self._spots[near]
                if is_turned:
                    columns += equal[near] * (other.line == line)
                    rows += equal[near] * (other.column == column)
                    continue
                is_later = near > at and not column and other.figure.tokens is not figure.tokens
                if other.line == line and not is_later and not _is_aside(other.figure, figure):
                    rows += equal[near]
                if (
                    other.figure.dimension == figure.dimension
                    and other.column == column
                    and (column or other.line == line)
                ):
                    columns += equal[near]
            yield columns, rows

    def reranked(self, planned: Sequence[Sequence[Planned]]) -> Iterator[list[float]]:
        """The new score of each figure's plans, which come best first."""
        spots = self._spots
        settled = {at: it for at, own in enumerate(planned) if (it := _settled(spots[at], own))}
        parallel, known = dict(_parallels(spots, settled)), list(settled)
        for at, own in enumerate(planned):
            sides = self._sides(at, known if own[1:] else [])
            before, after = ([settled[it] for it in side if abs(it - at) <= _NEAREST] for side in sides)
            around = _Around(spots[at], before, after, parallel.get(at))
            habits = _Habits(spots[at].figure, *([settled[it] for it in side] for side in sides))
            yield [plan.score + around.gain(plan) + habits.gain(plan) for plan, _ in own]


def _spot(figure: Figure) -> _Spot:
    text = figure.shown.original if figure.shown else ""
    line = text.rfind("\n", 0, figure.start) + 1
    return _Spot(figure, text.rfind("\n\n", 0, figure.start), line, text.count("|", line, figure.start))


def _label(figure: Figure) -> frozenset[str]:
    return frozenset(word for token in figure.phrase if not token.quantity for word in token_words(token))


def _is_turned(cells: Sequence[tuple[int, Plan]]) -> bool:
    """Whether a table has a line for each of the source's columns, going by the line and the query of some cells."""
    pairs = [(one, other) for (line, one), (next_line, other) in pairwise(cells) if line == next_line]
    return sum((_column(one) == _column(other)) - (_rows(one) == _rows(other)) for one, other in pairs) > 0


def _settled(spot: _Spot, planned: Sequence[Planned]) -> _Settled | None:
    figure, quantity = spot.figure, spot.figure.quantity
    if not quantity.size:
        return None
    is_telling = quantity.size >= _FEWEST_STEPS * quantity.step
    for plan, value in planned:
        if not is_telling and plan.score < planned[0].plan.score - _CLOSE:
            break
        size = figure_size(figure, plan.operation.measure)
        if size and abs(abs(value) - size) <= size * 0.5005 * quantity.step / quantity.size:
            return _Settled(figure, spot.paragraph, plan, _label(figure))
    return None


def _parallels(spots: Sequence[_Spot], settled: dict[int, _Settled]) -> Iterator[tuple[int, object]]:
    """A sentence or a line with the same kinds of figure as an earlier one mostly gives the same things in turn.

    For each of its figures, this is the column in that place, or the rows if that line had only one column.
    """
    earlier: dict[tuple[object, ...], list[_Settled | None]] = {}
    runs = groupby(range(len(spots)), lambda at: spots[at].sentence)
    for run in (list(each) for _, each in runs):
        kinds = tuple(spots[at].figure.dimension for at in run)
        last = earlier.get(kinds, [])
        is_one_column = len({_column(it.plan) for it in last if it}) == 1
        for at, it in zip(run, last, strict=False):
            if it and not _is_repeat(spots[at].figure, it.figure):
                yield at, _rows(it.plan) if is_one_column else _column(it.plan)
        if sum(at in settled for at in run) > 1:
            earlier[kinds] = [settled.get(at) for at in run]


def _is_repeat(one: Figure, other: Figure) -> bool:
    a, b = one.quantity, other.quantity
    apart = abs(a.size * one.factor - b.size * other.factor)
    return a.size == b.size or apart <= max(a.step * one.factor, b.step * other.factor) / 2


def _is_aside(other: Figure, figure: Figure) -> bool:
    """Whether another figure is in brackets that this one is outside of."""
    text = figure.shown.original if figure.shown else ""
    if other.start < figure.start:
        return text.count(")", other.end, figure.start) > text.count("(", other.end, figure.start)
    return text.count("(", figure.end, other.start) > text.count(")", figure.end, other.start)


class _Around:
    """What the settled figures near one figure say of its query. Each side is given nearest first."""

    def __init__(self, spot: _Spot, before: list[_Settled], after: list[_Settled], parallel: object) -> None:
        figure, self._parallel = spot.figure, parallel
        self._taken = {(_rows(it.plan), _column(it.plan)) for it in (*before, *after) if it.paragraph == spot.paragraph}
        before, after = ([it for it in side if not _is_aside(it.figure, figure)] for side in (before, after))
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


class _Habits:
    """How a handoff uses its table, going by the nearest settled figures of any paragraph."""

    def __init__(self, figure: Figure, before: list[_Settled], after: list[_Settled]) -> None:
        self._figure, self._label = figure, _label(figure)
        self._sizes = {it.plan.selection.size for it in (*before[:1], *after[:1])}
        self._uses: dict[object, list[_Settled]] = {}
        self._unlike = set()
        for it in (*before, *after):
            self._uses.setdefault(_column(it.plan), []).append(it)
            if (it.figure.dimension == MONEY) != (figure.dimension == MONEY):
                self._unlike.add(it.plan.operation.measure)

    def gain(self, plan: Plan) -> float:
        rows, measure = plan.selection.rows, plan.operation.measure
        gain = _SAME_SIZE * (plan.selection.size in self._sizes)
        if measure in self._unlike and figure_size(self._figure, measure):
            gain -= _OTHER_KIND
        if uses := self._uses.get(_column(plan)):
            shared = max(len(self._label & it.label) / max(1, len(self._label | it.label)) for it in uses)
            gain += _KNOWN_COLUMN + _SAME_LABEL * shared
            gain += _SIBLING * any(not rows & it.plan.selection.rows for it in uses)
            gain -= _TAKEN_ELSEWHERE * any(rows == it.plan.selection.rows for it in uses)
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
    return plan.frame, "sum" if name == "cell" else name, measure, weight, distinct
