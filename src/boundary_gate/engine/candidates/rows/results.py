"""Work out a planned query, and describe its result as a candidate."""

import math

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.rows.frame import Frame, Measure
from boundary_gate.engine.candidates.rows.planner import Operation, Plan
from boundary_gate.engine.candidates.rows.spans import Span, enclosing
from boundary_gate.engine.profile import SELECTIONS, Kind, Profile, of_period
from boundary_gate.engine.wording import Place, Wording, add, cell_wording, label_words
from boundary_gate.language.parse.periods import When

_PLACES_FROM = 2**32  # beyond any cell's
_EXACT_UP_TO = 10_000  # rows; numpy adds more in pairs, which is nearly as exact


def covered(plan: Plan) -> Array | None:
    """The rows that go into a result, or `None` if they settle none."""
    frame, (name, measure, weight, _) = plan.frame, plan.operation
    at = np.flatnonzero(plan.selection.rows)
    if measure is None:
        return at
    empty = np.isnan(measure.values[at])
    # A missing cell settles no total, though a mean passes over it as SQL's does.
    if name == "sum" and (empty if measure.idle is None else empty & ~measure.idle[at]).any():
        return None
    at = at[~empty]
    kinds = (measure.units, *(group.codes for group in frame.groups if group.divides_quantities))
    if len(at) < (1 if measure.parts else 2) or any(np.ptp(each[at]) for each in kinds):
        return None
    return at if weight is None or weight.values[at].sum() > 0 else None


def value_of(operation: Operation, at: Array) -> float:
    name, measure, weight, distinct = operation
    if measure is None:
        if distinct is None:
            return float(len(at))
        present = np.bincount(distinct.codes[at], minlength=len(distinct.values)) > 0
        return float(present.sum() - present[distinct.called({""})].sum())
    values = measure.values[at]
    if weight:
        return float(np.average(values, weights=weight.values[at]))
    if name in ("sum", "mean"):
        total = math.fsum(values.tolist()) if len(at) <= _EXACT_UP_TO else float(values.sum())
        return total / len(at) if name == "mean" else total
    return float(np.median(values) if name == "median" else values.max() if name == "maximum" else values.min())


def period_of_result(plan: Plan, at: Array) -> tuple[When | None, dict[str, float]]:
    """The period that holds its rows, and the fields of a profile that follow."""
    frame, measure = plan.frame, plan.operation.measure
    when = (measure and measure.when) or frame.when
    fields = {"order": 0.0, "months": 0.0, "year": 0.0}
    if when or not frame.dates or not frame.dates.first[at].all():
        return when, fields | of_period(when)
    span = Span(int(frame.dates.first[at].min()), int(frame.dates.last[at].max()))
    when = enclosing(span, frame.calendar, has_year=bool(frame.dates.years))
    if any(each.selection == "range" for each in plan.selection.conditions):  # two weeks of a month come in order
        last = enclosing(Span(span.last, span.last), frame.calendar, has_year=bool(frame.dates.years))
        return when, fields | of_period(when) | {"order": of_period(last)["order"]}
    if not any(each.is_time for each in plan.selection.conditions):  # one group's rows may happen to end early
        dated = frame.dates.first > 0
        whole = Span(int(frame.dates.first[dated].min()), int(frame.dates.last.max()))
        when = enclosing(whole, frame.calendar, has_year=bool(frame.dates.years))
    return when, fields | of_period(when)


def profile_of(plan: Plan, at: Array, formula: str) -> tuple[Profile, Kind]:
    """But for its value and its period. Results share a column, a line and a series as a pivot table's cells would."""
    frame, conditions, (name, measure, weight, distinct) = plan.frame, plan.selection.conditions, plan.operation
    if measure:
        profile, kind = measure.samples[measure.units[at[0]]]
    else:
        column = -code(f"{frame.number} {distinct.header if distinct else ''}")
        profile, kind = Profile(group=frame.number + 1, records=1, column=column), Kind(None)
    named = code(" ".join(each.text for each in conditions if not each.is_time).lower())
    selections = [SELECTIONS.index(each.selection) for each in conditions]
    return profile._replace(
        name=named,
        total=not named,
        line=-code(f"{frame.number} {[each.text for each in conditions]}"),
        series=-code(f"{frame.number} {profile.header or profile.column} {named} {name} {weight and weight.header}"),
        place=_PLACES_FROM + code(f"{frame.number} {formula} {measure and measure.when}"),
        selection=SELECTIONS.index("across") if measure and measure.parts else max(selections, default=1),
        conditions=len(conditions),
        coverage=len(at) / frame.size,
        weighted=weight is not None,
        distinct=distinct is not None,
        age=0,
    ), kind


def wording_of(plan: Plan) -> Wording:
    frame, (_, measure, weight, distinct) = plan.frame, plan.operation
    named = [word for each in plan.selection.conditions for word in each.words]
    column = measure.words if measure else distinct.header_words if distinct else _nouns(frame)
    wording = cell_wording(named, column, _beside(measure, weight), frame.title)
    add(wording, (word for group in frame.groups for word in group.header_words), Place.CONTEXT, near=0.45)
    return wording


def _nouns(frame: Frame) -> list[str]:
    """What a row is, going by the columns that give each one a name: "invoice" for "invoice_id"."""
    return [word for group in frame.groups if group.is_unique for word in group.header_words]


def _beside(measure: Measure | None, weight: Measure | None) -> list[str]:
    said = [word for part in measure.parts for word in part.words if word not in measure.words] if measure else []
    return [*said, *label_words("weighted"), *weight.words] if weight else said
