"""Work out a planned query, and describe its result as a candidate."""

import math
from typing import Any, NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.aggregates import CITED, Aggregate, computed
from boundary_gate.engine.candidates.rows.frame import Frame, Measure
from boundary_gate.engine.candidates.rows.lexicon import RESULTS
from boundary_gate.engine.candidates.rows.operations import Operation
from boundary_gate.engine.candidates.rows.planner import Plan
from boundary_gate.engine.candidates.rows.spans import Span, enclosing
from boundary_gate.engine.profile import SELECTIONS, Kind, Profile, of_period
from boundary_gate.engine.wording import Wording, cell_wording, label_words
from boundary_gate.language.parse.periods import When

_PLACES_FROM = 2**32  # beyond any cell's
_EXACT_UP_TO = 10_000  # rows; numpy adds more in pairs, which is nearly as exact
_CITED_ROWS = 3  # of a long table


class Cell(NamedTuple):
    frame: Frame
    measure: Measure
    row: int


class Result(NamedTuple):
    """A candidate, but for what depends on the table that it is added to."""

    query: object
    """The same for any wording of one query."""
    frame: Frame
    profile: Profile
    kind: Kind
    when: When | None
    wording: Wording
    aggregate: Aggregate
    columns: tuple[Measure, ...]
    shown: list[int]
    """The rows that are its evidence."""
    cited: list[int]
    """The numbers of their cells, unless they are a long table's."""
    printed: Cell | None
    """The cell of a total row that states it."""


def work_out(plan: Plan) -> Cell | Result | None:
    """`None` if the rows settle no result."""
    frame, (name, measure, weight, distinct) = plan.frame, plan.operation
    if measure and name == "cell":
        row = plan.selection.rows.bit_length() - 1
        return Cell(frame, measure, row) if measure.ids[row] >= 0 or not np.isnan(measure.values[row]) else None
    if (at := _covered(plan)) is None:
        return None
    columns = (measure.parts or (measure,)) if measure else tuple(frame.measures[:1])
    counted, by = (distinct, None) if name == "count" else (None, distinct)
    shown = at[: _CITED_ROWS if frame.add_row else CITED]
    if measure and not by and name in ("maximum", "minimum"):
        shown = at[[(np.argmax if name == "maximum" else np.argmin)(measure.values[at])]]
    listed = () if frame.add_row else columns
    ids = np.array([each.ids[at] for each in listed], np.int64).ravel()
    cited = [cell for row in zip(*(each.ids[shown].tolist() for each in listed), strict=True) for cell in row]
    where = " and ".join(each.text for each in plan.selection.conditions)
    of, weighted_by = (
        measure.header if measure else counted.header if counted else "",
        weight.header if weight else "",
    )
    aggregate = Aggregate(
        name, [], ids[ids >= 0], of, where, len(at), weighted_by, bool(counted), within=frame.name,
        each=by.header if by else "",
    )  # fmt: skip
    profile, kind = _sample(plan, at)
    value, (when, period) = _value(plan.operation, at), _period(plan, at)
    profile = computed(profile, aggregate, value, dated=when is not None, **period, **_fields(plan, profile, aggregate))
    kind = kind._replace(fraction=False) if kind.fraction and abs(value) > 1 else kind
    query = frame, name, measure, weight, distinct, where
    printed = _printed(frame, measure, value) if measure and name == "sum" and not measure.sign else None
    return Result(query, frame, profile, kind, when, _wording(plan), aggregate, columns, shown.tolist(), cited, printed)


def _printed(frame: Frame, measure: Measure, total: float) -> Cell | None:
    if frame.size == len(frame.counted):
        return None
    rows = np.flatnonzero(~frame.counted & (np.abs(measure.values - total) < 1e-9 * abs(total)))
    return Cell(frame, measure, int(rows[0])) if len(rows) == 1 else None


def _covered(plan: Plan) -> Array | None:
    """The rows that go into a result."""
    frame, (name, measure, weight, by) = plan.frame, plan.operation
    at = frame.unpacked(plan.selection.rows).nonzero()[0]
    if measure is None:
        return at
    if measure.has_gaps:
        empty = np.isnan(measure.values[at])
        # A missing cell settles no total, though a mean passes over it as SQL's does.
        if (name == "sum" or by) and (empty if measure.idle is None else empty & ~measure.idle[at]).any():
            return None
        at = at[~empty]
    if name == "sum" and measure.is_of_date and frame.dates and len(np.unique(frame.dates.first[at])) < len(at):
        return None  # it would count each date's value again and again
    kinds = [*frame.kinds, measure.units] if len(measure.samples) > 1 else frame.kinds
    if len(at) < (1 if measure.sign else 2) or any(np.ptp(each[at]) for each in kinds) or _mixes_items(frame, at):
        return None
    return at if weight is None or weight.values[at].sum() > 0 else None


def _mixes_items(frame: Frame, at: Array) -> bool:
    """Whether the rows are such as revenue and net income."""
    found = (set(group.items[at].tolist()) - {0} for group in frame.groups if group.items is not None)
    return any(len(items) > 1 and not items.isdisjoint(map(code, RESULTS)) for items in found)


def _value(operation: Operation, at: Array) -> float:
    name, measure, weight, distinct = operation
    if distinct:
        present = np.bincount(distinct.codes[at], minlength=len(distinct.values)) > 0
        if name == "count":
            return float(present.sum() - present[distinct.called({""})].sum())
        values = np.bincount(distinct.codes[at], measure.values[at] if measure else None, len(present))[present]
    elif measure is None:
        return float(len(at))
    else:
        values = measure.values[at]
    if weight:
        return float(np.average(values, weights=weight.values[at]))
    if name in ("sum", "mean"):
        total = math.fsum(values.tolist()) if len(at) <= _EXACT_UP_TO else float(values.sum())
        return total / len(values) if name == "mean" else total
    return float(np.median(values) if name == "median" else values.max() if name == "maximum" else values.min())


def _period(plan: Plan, at: Array) -> tuple[When | None, dict[str, float]]:
    """The period that holds its rows, and the fields of a profile that follow."""
    frame, measure, conditions = plan.frame, plan.operation.measure, plan.selection.conditions
    when = (measure and measure.when) or frame.when
    fields = {"order": 0.0, "months": 0.0, "year": 0.0}
    dates = next((each.dates for each in conditions if each.dates), frame.dates)
    if when or not dates or not (first := int(dates.first[at].min())):
        return when, fields | of_period(when)
    is_timed = any(each.is_time for each in conditions)  # else one group's rows may happen to end early
    span = Span(first, int(dates.last[at].max())) if is_timed else Span(*dates.whole)
    when = enclosing(span, frame.calendar, has_year=bool(dates.years))
    fields |= of_period(when)
    if any(each.selection == "range" for each in conditions):  # two weeks of a month come in order
        last = enclosing(Span(span.last, span.last), frame.calendar, has_year=bool(dates.years))
        fields["order"] = of_period(last)["order"]
    return when, fields


def _sample(plan: Plan, at: Array) -> tuple[Profile, Kind]:
    frame, (_, measure, _, distinct) = plan.frame, plan.operation
    if measure:
        return measure.samples[int(measure.units[at[0]])]
    column = -code(f"{frame.number} {distinct.header if distinct else ''}")
    return Profile(group=frame.number + 1, records=1, column=column), Kind(None)


def _fields(plan: Plan, sample: Profile, aggregate: Aggregate) -> dict[str, Any]:
    """Results share a column, a line and a series as a pivot table's cells would."""
    frame, conditions, (name, measure, weight, _) = plan.frame, plan.selection.conditions, plan.operation
    named = code(" ".join(each.text for each in conditions if not each.is_time).lower())
    selections = [SELECTIONS.index(each.selection) for each in conditions]
    is_across = measure and measure.sign and (measure.sign == "+" or aggregate.size == 1)
    operation = f"{frame.number} {name} {aggregate.weighted_by}{aggregate.each}"
    return {
        "name": named,
        "total": not named,
        "line": -code(f"{frame.number} {aggregate.where}"),
        "series": -code(f"{operation} {sample.header or sample.column} {named}"),
        "place": _PLACES_FROM + code(f"{operation} {aggregate.of} {aggregate.where} {measure and measure.when}"),
        "selection": SELECTIONS.index("across") if is_across else max(selections, default=1),
        "conditions": len(conditions),
        "coverage": aggregate.size / frame.size,
        "weighted": weight is not None,
        "distinct": aggregate.distinct,
        "age": 0,
    }


def _wording(plan: Plan) -> Wording:
    frame, (_, measure, weight, distinct) = plan.frame, plan.operation
    named = [word for each in plan.selection.conditions for word in each.words]
    column = measure.words if measure else distinct.header_words if distinct else _nouns(frame)
    by = distinct.header_words if measure and distinct else ()
    own = cell_wording(named, column, [*_beside(measure, weight), *by], ())
    wording = frame.context | own
    for word in own.keys() & frame.context.keys():
        wording[word] = list(map(max, own[word], frame.context[word]))
    return wording


def _nouns(frame: Frame) -> list[str]:
    """What a row is, going by the columns that give each one a name: "invoice" for "invoice_id"."""
    return [word for group in frame.groups if group.is_unique for word in group.header_words]


def _beside(measure: Measure | None, weight: Measure | None) -> list[str]:
    said = [word for part in measure.parts for word in part.words if word not in measure.words] if measure else []
    return [*said, *label_words("weighted"), *weight.words] if weight else said
