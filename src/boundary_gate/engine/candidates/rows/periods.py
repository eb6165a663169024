"""The rows that a figure's wording may pick by date: a period, a range, or a week."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

import numpy as np

from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.conditions import GUESSED, NAMED, Condition
from boundary_gate.engine.candidates.rows.frame import Dates, Frame, packed
from boundary_gate.engine.candidates.rows.lexicon import CUES, MARKS, ORDINALS, WEEKDAYS
from boundary_gate.engine.candidates.rows.spans import NO_YEAR, Span, named, span_of
from boundary_gate.engine.wording import label_words, period_words
from boundary_gate.language.claims.figure import Dating
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import tokenize
from boundary_gate.language.parse.units import TIME, unit_named
from boundary_gate.sources.facts.calendar import Calendar

_DAYS = re.compile(r"(?<![\d-])([0-3]?\d)[-–]([0-3]?\d)(?![\d-])")
_MOST_GUESSED = 4  # months, quarters or weeks
_MOST_OPTIONS = 6
_CARRIED = -0.1  # the gain of the period that was last stated
_TURN = 0.45  # and of the period that goes with one level of a change
_NTH = re.compile(r"([0-3]?\d)(?:st|nd|rd|th)")
_MOST_PERIODS = 40
_SIDES, _BARE = MARKS["before"] | MARKS["after"] | MARKS["since"], MARKS["bare"]


def _length(asking: Asking, at: int) -> tuple[int, bool] | None:
    """How long "12 months" or "week" is, and whether that is in months or in days."""
    token = asking.tokens[at].token if 0 <= at < len(asking.tokens) else None
    if token is None or not (unit := token.quantity.unit if token.quantity else unit_named(token.text)):
        return None
    day, month = unit_named("days"), unit_named("months")
    assert day
    assert month
    size = unit.size * (token.quantity.size if token.quantity else 1)
    if unit.dimension != TIME or not day.size <= size <= 600 * month.size:
        return None
    return (round(size / month.size), True) if unit.size >= month.size else (round(size / day.size), False)


def _ending(last: int, length: int, in_months: bool) -> Span:
    if not in_months:
        return Span(last - length + 1, last)
    end = date.fromordinal(last)
    return Span(span_of(When(month=end.month, months=length), end.year, Calendar()).first, last)


def _nth(first: int, before: int, length: int, in_months: bool) -> Span:
    """The period of this length that has `before` others between it and the first day."""
    if not in_months:
        return Span(first + before * length, first + (before + 1) * length - 1)
    start = date.fromordinal(first)
    year, month = divmod(12 * start.year + start.month + (before + 1) * length - 2, 12)
    return span_of(When(month=month + 1, months=length), min(year, date.max.year - 1), Calendar())


class Timetable:
    """A frame's dates, and the conditions on them that have been made so far."""

    def __init__(self, frame: Frame, dates: Dates, askings: Sequence[Asking]) -> None:
        self.frame, self.dates = frame, dates
        dated = (dates.first > 0) & frame.counted
        self.whole = Span(int(dates.first[dated].min()), int(dates.last[dated].max())) if dated.any() else Span(1, 1)
        self._made: dict[Span, Condition | None] = {}
        self._stated_by = {id(it): [*self._stated(it), *self._counted(it), *self._either_side(it)] for it in askings}
        self._last: dict[int, Span] = {}
        last = None
        for key, spans in self._stated_by.items():
            if last:
                self._last[key] = last
            last = max(spans, key=lambda pair: pair[1])[0] if spans else last
        stated = dict.fromkeys(span for spans in self._stated_by.values() for span, _ in spans)
        self._ranges = [span for span in stated if (found := self._condition(span)) and found.selection == "range"]

    def conditions(self, asking: Asking) -> list[Condition]:
        gains: dict[Span, float] = {}
        for span, gain in self._stated_by[id(asking)]:
            gains[span] = max(gain, gains.get(span, gain))
        is_stated = any(gain > 0.2 for gain in gains.values())
        for span, gain in self._implied(asking):
            gains.setdefault(span, min(gain, 0.0) if is_stated else gain)
        if not is_stated and asking.turn is not None and self._two_periods:
            gains[self._two_periods[asking.turn]] = _TURN
        if not is_stated and (last := self._last.get(id(asking))):
            gains.setdefault(last, _CARRIED)
        found = [each._replace(gain=gain) for span, gain in gains.items() if (each := self._condition(span))]
        # A period that holds every row picks none out, but it does speak against the others.
        whole = max((each.gain for each in found if each.rows == self.frame.all_rows), default=0.0)
        found = [each._replace(gain=each.gain - max(whole, 0.0) * (not self.frame.partial)) for each in found]
        if not is_stated:
            spans = dict.fromkeys((*self._guessed(asking), *self._ranges[:_MOST_GUESSED]))
            guessed = (self._condition(span) for span in spans if span not in gains)
            found += [each._replace(gain=GUESSED + 0.5 * asking.cues["week"]) for each in guessed if each]
        return sorted(found, key=lambda each: -each.gain)[:_MOST_OPTIONS]

    def weekdays(self, asking: Asking) -> list[Condition]:
        """Each day of the week that is named, and all of them together."""
        said = {token.text: nearness for token, nearness in asking.tokens if token.text in WEEKDAYS}
        if not said or self.dates.longest > 1 or not self.dates.years:
            return []
        options = [([name], nearness) for name, nearness in said.items()] + [([*said], min(said.values()))] * (
            len(said) > 1
        )
        found = []
        for names, nearness in options:
            days = [day for name in names for day in WEEKDAYS[name]]
            rows = packed(np.isin((self.dates.first - 1) % 7, days) & (self.dates.first > 0))
            text = " or ".join(names).title()
            found.append(Condition("several", text, label_words(text), rows, nearness - NAMED))
        return found

    def calendar_periods(self) -> list[Condition]:
        """Each month, quarter, half and year that has rows."""
        days = map(date.fromordinal, np.unique(self.dates.first[self.dates.first > 0]).tolist())
        periods = {
            when
            for year, month in {(day.year, day.month) for day in days}
            for when in (
                When(year),
                When(year, month=month),
                When(year, (month + 2) // 3, months=3),
                When(year, 2 * ((month + 5) // 6), months=6),
            )
        }
        spans = sorted(map(self._span, periods), key=lambda span: (span.last - span.first, span))
        return list(filter(None, map(self._condition, spans[-_MOST_PERIODS:])))

    def _span(self, when: When, near: When | None = None) -> Span:
        """A period with no year is in that of the period `near` it, or else in the latest that has such rows."""
        years, calendar = self.dates.years or (NO_YEAR,), self.frame.calendar
        if when.year and self.dates.years:
            return span_of(when, when.year, calendar)
        years = (near.year, *years) if near and near.year in years else years
        spans = [span_of(when, year - when.back, calendar) for year in years]
        return next((it for it in spans if it.first <= self.whole.last and it.last >= self.whole.first), spans[0])

    def _stated(self, asking: Asking) -> Iterator[tuple[Span, float]]:
        figure, skipped = asking.figure, -1
        for at, (token, nearness) in enumerate(asking.tokens):
            if not (when := token.when) or at == skipped or not (when.public() or when.back):
                continue
            span, gain, lead = self._span(when, figure.when), nearness - NAMED, asking.text(at - 1)
            is_own = figure.when is not None and (when.quarter, when.month) == (figure.when.quarter, figure.when.month)
            gain += 0.1 if is_own else -0.1
            joins = asking.text(at + 1) in MARKS["through"] or (
                asking.text(at + 1) == "and" and lead in MARKS["between"]
            )
            after = asking.tokens[at + 2].token if joins and at + 2 < len(asking.tokens) else None
            if when.month and not when.day and (days := _DAYS.search(token.text)) and 0 < int(days[1]) < int(days[2]):
                yield Span(span.first + int(days[1]) - 1, span.first + int(days[2]) - 1), gain
            elif after and after.when and after.when.public():
                end, skipped = self._span(after.when, figure.when), at + 2
                start = self._span(when._replace(year=when.year or date.fromordinal(end.last).year))
                if start.first > end.last:  # December to February
                    start = self._span(when._replace(year=date.fromordinal(end.last).year - 1))
                # "From May to June" may be a change between the two.
                is_change = figure.relation in ("change", "cagr")
                yield Span(start.first, end.last), max(gain, asking.tokens[at + 2].nearness - NAMED) - 0.4 * is_change
                yield from ((each, gain - 0.5 * (not is_change)) for each in (start, end))
            elif lead in MARKS["ending"] and (length := _length(asking, at - 2)):
                yield _ending(span.last, *length), gain
            elif after and when.day and after.text.isdecimal() and when.day < int(after.text) < 32:
                yield Span(span.first, span.first + int(after.text) - when.day), gain
            elif when.day and not CUES["week"].isdisjoint((lead, asking.text(at - 2))):
                ends = lead.startswith("end")
                yield Span(span.first - 6 * ends, span.first + 6 * (not ends)), gain
            else:
                yield span, gain
                if asking.text(at + 1) == "and" and (other := asking.period(at + 2)):  # both, or each in turn
                    second = self._span(other, figure.when)
                    yield from [(Span(span.first, second.last), gain)] * (second.first == span.last + 1)
                lead = asking.text(at - 4) if lead == "of" and asking.text(at - 2) == "end" else lead
                yield from ((each, gain + 0.05) for each in self._open_ended(lead, span))

    def _counted(self, asking: Asking) -> Iterator[tuple[Span, float]]:
        """Periods counted from the rows' ends: "the first three weeks", "the second", "last night"."""
        (first, last), step = self.whole, None
        for at, (token, nearness) in enumerate(asking.tokens):
            text, gain = token.text, nearness - NAMED
            if token.when and token.when.quarter:
                step = 3, True
            elif text in ORDINALS or text in MARKS["opening"]:
                length = _length(asking, at + 1) if asking.text(at + 1) else None
                is_bare = not length and asking.text(at - 1) == "the" and not asking.term(at + 1)
                if step := length or (step if is_bare else None):
                    yield _nth(first, ORDINALS.index(text) if text in ORDINALS else 0, *step), gain
            elif text in MARKS["last"] and (length := _length(asking, at + 1)):
                yield _ending(last, *length), gain
            elif text in MARKS["latest"] or (text in MARKS["last"] and asking.text(at + 1) in MARKS["night"]):
                yield Span(int(self.dates.first.max()), last), gain
            elif day := self._day(text):
                yield from ((each, gain) for each in (day, *self._open_ended(asking.text(at - 2), day)))

    def _day(self, text: str) -> Span | None:
        """The day that "12th" is, among rows of a month or less."""
        first, last = self.whole
        if not (nth := _NTH.fullmatch(text)) or last - first >= 31 or self.dates.longest > 1:
            return None
        return next((Span(it, it) for it in range(first, last + 1) if date.fromordinal(it).day == int(nth[1])), None)

    def _either_side(self, asking: Asking) -> Iterator[tuple[Span, float]]:
        """A bare "before", "after" or "since" is about the date that was last given."""
        for at, (token, nearness) in enumerate(asking.tokens):
            following = asking.tokens[at + 1].token if token.text in _SIDES and at + 1 < len(asking.tokens) else None
            if token.text not in _SIDES or (following and following.kind != "mark" and following.text not in _BARE):
                continue
            dated = (self._span(it.when) if it.when else self._day(it.text) for it in tokenize(asking.earlier)[::-1])
            if span := next(filter(None, dated), None):
                # The day or the week on which something changed may count as after it.
                leads = (token.text, "since") if token.text in MARKS["after"] else (token.text,)
                yield from ((each, nearness - NAMED) for lead in leads for each in self._open_ended(lead, span))

    def _open_ended(self, lead: str, span: Span) -> Iterator[Span]:
        first, last = self.whole
        ends = {"since": (span.first, last), "after": (span.last + 1, last), "before": (first, span.first - 1)}
        ends["until"] = (first, span.last)
        return (Span(*days) for name, days in ends.items() if lead in MARKS[name])

    def _implied(self, asking: Asking) -> Iterator[tuple[Span, float]]:
        """The period that it takes from a heading or an earlier sentence, and those that a change may be from."""
        figure = asking.figure
        if (when := figure.when) and (when.public() or when.back):
            yield self._span(when), 0.25 if figure.dating == Dating.STATED else 0.05
            if figure.relation == "change":
                yield from ((self._span(each), 0.0) for each in (when.previous(), when.earlier()))

    def _guessed(self, asking: Asking) -> list[Span]:
        """The weeks, or else the years, quarters or months, of rows that have only a few."""
        first, last = self.whole
        if asking.cues["week"] and self.dates.longest <= 7 and last - first < 7 * _MOST_GUESSED:
            return [Span(day, day + 6) for day in range(first, last + 1, 7)]
        return self._periods

    @cached_property
    def _two_periods(self) -> list[Span]:
        """The rows' periods in order, if there are just two."""
        dates, dated = self.dates, (self.dates.first > 0) & self.frame.counted
        firsts = np.unique(dates.first[dated]).tolist()
        return [Span(it, int(dates.last[dates.first == it].max())) for it in firsts] if len(firsts) == 2 else []

    @cached_property
    def _periods(self) -> list[Span]:
        first, last = self.whole
        if len(self.dates.years) > _MOST_GUESSED:
            return []
        days = [date.fromordinal(day) for day in (*range(first, last, 28), last)]
        levels = (
            {When(day.year) for day in days},
            {When(day.year, (day.month + 2) // 3, months=3) for day in days},
            {When(day.year, month=day.month) for day in days},
        )
        few = next((level for level in levels if len(level) > 1), set())
        return sorted(map(self._span, few)) if len(few) <= _MOST_GUESSED else []

    def _condition(self, span: Span) -> Condition | None:
        if span not in self._made:
            self._made[span] = self._make(span) if span.first <= span.last else None
        return self._made[span]

    def _make(self, span: Span) -> Condition | None:
        frame, dates = self.frame, self.dates
        rows = (dates.first >= span.first) & (dates.last <= span.last) & frame.counted
        if not rows.any():
            return None
        # One row for each month, say, with none left out, is the whole of its span whatever else the table lacks.
        days = int((dates.last[rows] - dates.first[rows] + 1).sum())
        tiles = days == span.last - span.first + 1 and not frame.groups
        if 28 <= dates.longest <= 31 and 80 < span.last - span.first < 95 and len(np.unique(dates.first[rows])) < 3:
            return None  # a quarter that lacks a month
        periods = named(span, frame.calendar, has_year=bool(dates.years))
        text = " to ".join(str(when.public()) for when in periods)
        said = tuple(dict.fromkeys(word for when in periods for word in period_words(when)))
        if dates.header:
            text, said = f"{dates.header} in {text}", (*said, *label_words(dates.header))
        selection = "named" if len(periods) == 1 else "range"
        return Condition(selection, text, said, packed(rows), 0.0, True, tiles, dates=dates)
