"""Periods as spans of days, so that a row's date can be held against a figure's month, quarter or range."""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.rows.frame import Dates
from boundary_gate.language.parse.periods import When
from boundary_gate.sources.facts.calendar import Calendar

NO_YEAR = 2000  # stands in for a year that the rows do not give; it has a 29 February


class Span(NamedTuple):
    """The ordinals of a first and a last day."""

    first: int
    last: int


def _month_start(months: int) -> int:
    return date(months // 12, months % 12 + 1, 1).toordinal()


@lru_cache(maxsize=4096)
def span_of(when: When, year: int, calendar: Calendar) -> Span:
    """The days of a period, in the year given. A year or a quarter is the source's fiscal one, if it has such."""
    if when.month:
        end, length = 12 * year + when.month, when.months or 1
        if when.day and not when.months:
            day = date(year, when.month, min(when.day, monthrange(year, when.month)[1])).toordinal()
            return Span(day, day)
    else:
        end = 12 * (year + calendar.named_for_start) + (calendar.year_end or 12) - 3 * (4 - (when.quarter or 4))
        length = when.months or (3 if when.quarter else 12)
    if length < 0:  # the year to date
        length = (end - (calendar.year_end or 12) - 1) % 12 + 1
    return Span(_month_start(end - length), _month_start(end) - 1)


def dates_of(periods: Sequence[When | None], codes: Array, calendar: Calendar) -> Dates | None:
    """`codes` has, for each row, the number of its period. Rows that all have the same one are not told apart by it."""
    known = [when if when and when.public() else None for when in periods]
    if len(set(known) - {None}) < 2:
        return None
    years = sorted({when.year for when in known if when and when.year}, reverse=True)
    spans = [span_of(it, it.year or max(years, default=NO_YEAR), calendar) if it else (0, 0) for it in known]
    first, last = np.array(spans, np.int32).T
    whole = int(first[first > 0].min()), int(last.max())
    return Dates(first[codes], last[codes], tuple(years), int((last - first).max()) + 1, whole)


@lru_cache(maxsize=4096)
def enclosing(span: Span, calendar: Calendar, *, has_year: bool = True) -> When | None:
    """The shortest day, month, quarter, half or year that holds a span."""
    end = date.fromordinal(span.last)
    year, quarter = calendar.fiscal(When(end.year, month=end.month))
    assert year
    assert quarter
    periods = (
        When(end.year, month=end.month, day=end.day),
        When(end.year, month=end.month),
        When(year, quarter, months=3),
        When(year, 2 * ((quarter + 1) // 2), months=6),
        When(year),
    )
    found = next((when for when in periods if span_of(when, when.year or 0, calendar).first <= span.first), None)
    return found if has_year or found is None else found._replace(year=None)


def named(span: Span, calendar: Calendar, *, has_year: bool = True) -> tuple[When, ...]:
    """The period that a span is, or else the months or the days at its two ends."""
    start, end = map(date.fromordinal, span)
    whole = enclosing(span, calendar)
    if whole and span_of(whole, whole.year or 0, calendar) == span:
        found: tuple[When, ...] = (whole,)
    elif start.day == 1 and date.fromordinal(span.last + 1).day == 1:
        found = tuple(When(day.year, month=day.month) for day in (start, end))
    else:
        found = tuple(When(day.year, month=day.month, day=day.day) for day in (start, end))
    return found if has_year else tuple(when._replace(year=None) for when in found)
