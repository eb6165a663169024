"""The queries that fit a figure's wording best. The weights here only keep the right one on the list."""

from collections.abc import Iterator, Sequence
from math import inf, log10
from operator import itemgetter
from typing import NamedTuple

from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.frame import Frame, Measure
from boundary_gate.engine.candidates.rows.operations import CUED, RATES, Columns, Operation
from boundary_gate.engine.candidates.rows.selections import Selection, Selector
from boundary_gate.engine.wording import importance
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.units import PERCENT

WITHIN = 0.9
"""How far behind a figure's best plan the others may be."""
_SLACK = 0.3  # for the best plan may turn out to settle nothing
_SAME_SIZE, _OTHER_SIZE = log10(3), log10(15)
_WHOLE = 0.2
_SIZED = 0.6  # the gain of a result of the figure's size
_NOT_WHOLE = 0.7  # the share of that gain which a whole number loses for a figure with decimals
_HINTED, _HINTED_ROWS = 0.15, 0.3  # the gains of a column, and of rows, that a figure nearby equals a result of
_TAKEN = 0.5
_JOINED = 0.2  # the gain of all the pages of a list over each one
_OTHER_GAPS = 0.4  # the cost of leaving rows out of one column for what another lacks
_OTHER_FLAG = 0.4  # and for another's zeros: a word of a header mostly names the column, and picks no rows
_PLAIN = (("sum", 0.0), ("mean", -0.1), ("maximum", -0.3), ("minimum", -0.35))
_PLAIN_SELECTIONS, _FEW_VALUES = 5, 40
_SURE = 0.7  # a figure with "average" this near is no extreme, unless it says so too
_EXTREMES = ("maximum", "minimum")
_COUNT = Operation("count")


class Plan(NamedTuple):
    frame: Frame
    selection: Selection
    operation: Operation
    score: float
    is_whole: bool = False
    """It is the total that the figure may be a share of, which its wording seldom names."""


class Planner:
    """Plans the queries of one handoff's figures over one frame."""

    def __init__(self, frame: Frame, askings: Sequence[Asking]) -> None:
        self.frame, self._selector, self._columns = frame, Selector(frame, askings), Columns(frame)
        self._title = [word for word in frame.title if importance(word) >= 1]
        self._read: tuple[list[tuple[Measure, float]], list[Selection]] = [], []

    def plans(self, asking: Asking, best: float, of_column: Sequence[Plan], of_rows: Sequence[Plan]) -> list[Plan]:
        """Those that are not far behind the `best` score so far. The plans given are those of figures nearby."""
        frame, figure, columns = self.frame, asking.figure, self._columns
        measures, topic = columns.measures(asking), 0.3 * asking.nearness(self._title) + _JOINED * bool(frame.pieces)
        hinted = {plan.operation.measure for plan in of_column}
        measures = [(it, score + _HINTED * (it in hinted)) for it, score in measures]
        by = columns.totalled_by(asking)
        pooled = [*columns.counts(asking, by)]
        pooled += [(each, score + gain) for it, score in measures for each, gain in columns.operations(asking, it, by)]
        single = [(Operation("sum" if it.sign else "cell", it), score + 0.12) for it, score in measures]
        single += [pair for pair in pooled[:1] if pair[0] == _COUNT and not frame.partial]
        for listed in (pooled, single):
            listed.sort(key=itemgetter(1), reverse=True)
        sizes = {each: figure_size(figure, each) for each in (None, *(measure for measure, _ in measures))}
        taken = {(plan.selection.rows, plan.operation) for plan in (*of_column, *of_rows)}
        has_decimals = figure.quantity.step * figure.factor < 1
        found, most = [], _SIZED * any(sizes.values())
        selections = self._selector.selections(asking, [measure for measure, _ in measures])
        selections = _hinted(selections, [plan.selection for plan in of_rows if plan.frame is frame])
        if frame.pieces:
            selections = [it for it in selections if all(it.rows & ~piece for piece in frame.pieces)]
        self._read = measures, selections
        for selection in selections:
            if selection.size > 1 and frame.partial and not selection.settles:
                continue
            conditions, listed = selection.conditions, single if selection.size == 1 else pooled
            if conditions and (not listed or selection.score + listed[0][1] + topic + most < best - WITHIN - _SLACK):
                continue
            filled = {it.filled for it in conditions if it.filled}
            flags = {it.flag for it in conditions if it.flag}
            for operation, gain in listed:
                measure = operation.measure
                is_whole = not conditions and operation.name in ("sum", "count") and gain + topic > _WHOLE
                score, floor = selection.score + gain + topic, best - WITHIN - _SLACK
                if score + most < floor and not is_whole:
                    if conditions:
                        break
                    continue
                if size := sizes[measure]:
                    score += (sized := _of_size(size, selection, operation))
                    score -= _NOT_WHOLE * sized * (has_decimals and _is_whole(operation))
                    if (
                        measure
                        and operation.distinct
                        and operation.name in _EXTREMES
                        and not (sized and size > measure.largest)
                    ):
                        continue  # "the worst day" may as well be one row
                if measure and filled and filled != {measure}:
                    score -= _OTHER_GAPS
                if measure and flags and flags != {measure}:
                    score -= _OTHER_FLAG
                if taken and (selection.rows, operation) in taken:  # it is another figure's
                    score -= _TAKEN
                if (score >= floor or (is_whole and score > best - 2)) and self._is_meant(asking, selection, operation):
                    found.append(Plan(frame, selection, operation, score, is_whole))
                    best = max(best, score)
        return found

    def plain_plans(self, asking: Asking) -> Iterator[Plan]:
        """For the figure just planned: the plain queries of its kind and size, which need no word to ask for them."""
        frame, figure, (measures, selections) = self.frame, asking.figure, self._read
        if not frame.records or frame.partial or frame.add_row:
            return
        pooled = [each for each in selections if each.size > 1]
        pooled = [each for at, each in enumerate(pooled) if at < _PLAIN_SELECTIONS or not each.conditions]
        for measure, score in measures:
            unit, size = measure.samples[0].kind.unit, figure_size(figure, measure)
            if not size or not measure.pools or measure.sign == "+" or (unit and figure.dimension != unit.dimension):
                continue
            for name, gain in _PLAIN[:2] if asking.cues["mean"] > _SURE else _PLAIN:
                if (name == "sum" and not measure.adds_up) or (name == "mean" and measure.is_average):
                    continue
                operation = Operation(name, measure)
                for selection in pooled:
                    if _of_size(size, selection, operation) == _SIZED:
                        yield Plan(frame, selection, operation, selection.score + score + gain)

    def _is_meant(self, asking: Asking, selection: Selection, operation: Operation) -> bool:
        """A report's rows are often of different kinds or levels, so they are added only where the wording says so."""
        measure, conditions = operation.measure, selection.conditions
        if selection.size == 1:  # a row that is picked by its own name or date is counted only as a share of them all
            return (
                bool(measure)
                or asking.figure.dimension == PERCENT
                or not any(it.settles or it.is_time for it in conditions)
            )
        if operation.distinct and operation.name != "count":
            return 1 < operation.distinct.count_in(selection.rows) < selection.size
        if (group := operation.distinct) and len(group.values) <= _FEW_VALUES and group.count_in(selection.rows) < 2:
            return False  # "the database team had 15" counts no teams
        if measure and operation.name != "sum" and any(each.fixed is measure for each in conditions):
            return False
        if measure and measure.is_flag and any(each.text == f"{measure.header} over 0" for each in conditions):
            return operation.name in ("mean", "median", "minimum")  # rows of 0 add nothing to a sum
        is_share = operation.name == "sum" and measure and not measure.adds_up
        if self.frame.records and not is_share:
            return True
        picks = any(each.selection != "named" or each.is_time for each in conditions)
        if is_share:  # only shares of one whole add up
            return picks and not any(each.is_time for each in conditions)
        if picks:
            return True
        if operation.name == "sum":
            return not self.frame.has_total and (asking.cues["total"] > 0 or asking.figure.dimension == PERCENT)
        return asking.cues[operation.name] >= CUED


def _is_whole(operation: Operation) -> bool:
    return operation.name not in ("mean", "median") and (not operation.measure or operation.measure.is_whole)


def _hinted(selections: list[Selection], hints: Sequence[Selection]) -> list[Selection]:
    if not (rows := {each.rows: each for each in hints}):
        return selections
    known = {each.rows for each in selections}
    found = [*selections, *(each._replace(score=-_HINTED_ROWS) for each in rows.values() if each.rows not in known)]
    found = [each._replace(score=each.score + _HINTED_ROWS) if each.rows in rows else each for each in found]
    return sorted(found, key=lambda each: -each.score)


def figure_size(figure: Figure, measure: Measure | None) -> float:
    """The figure in a column's unit, or 0 if it may well be worked out from results of any size."""
    unit, own = measure and measure.samples[0].kind.unit, figure.unit
    if figure.relation in ("change", "cagr"):
        return 0.0
    if figure.dimension in RATES and not (unit and unit.dimension in RATES):
        is_fraction = measure and not measure.adds_up and measure.typical <= 1 and figure.dimension == PERCENT
        return figure.quantity.size / 100 if is_fraction else 0.0
    worth = own.size / unit.size if own and unit and own.dimension == unit.dimension else 1.0
    return figure.quantity.size * figure.factor * worth


def _of_size(size: float, selection: Selection, operation: Operation) -> float:
    """The gain of a result of the figure's order of size, which must not tell a wrong figure from a right one."""
    name, measure, _, distinct = operation
    if distinct and name != "count":
        expected = (measure.typical if measure else 1) * selection.size / max(1, distinct.count_in(selection.rows))
    elif measure is None:
        expected = float(min(selection.size, len(distinct.values)) if distinct else selection.size)
    elif selection.size == 1:
        expected = abs(measure.values.item(selection.rows.bit_length() - 1))
    else:
        expected = measure.typical * (selection.size if name == "sum" else 2 if name == "maximum" else 1)
    if not 0 < expected < inf:
        return 0.0
    apart = abs(log10(size) - log10(expected))
    return _SIZED if apart <= _SAME_SIZE else _SIZED * max(0.0, (_OTHER_SIZE - apart) / (_OTHER_SIZE - _SAME_SIZE))
