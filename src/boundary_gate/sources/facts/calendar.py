"""Compare a claim's period with a fact's, in the source's own fiscal year."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from boundary_gate.language.parse.periods import When, find_periods

_YEAR_END = re.compile(r"(?:years?|twelve months|5[23] weeks) end(?:ed|ing|s):? [^\n]{3,24}", re.IGNORECASE)
_FISCAL_YEAR = re.compile(r"(?:fiscal (?:year )?|\bFY ?|quarter of )(\d{4})", re.IGNORECASE)
_DRIFT_DAYS = 7  # a 52-week year that ends on January 2 is the year to December


class Timing(IntEnum):
    """How well a fact's period answers a claim's."""

    OTHER = 0
    INSIDE = 1
    """A shorter period within the one asked for, such as a quarter of "the full year"."""
    PART = 2
    """It overlaps, and may be what is meant: a quarter, for a claim that gives only a year."""
    UNKNOWN = 3
    """One side has no period."""
    ALSO = 4
    """The same under another way of naming fiscal years."""
    SAME = 5


def _settled(when: When) -> When:
    if when.month and when.day and when.day <= _DRIFT_DAYS:
        year = when.year - 1 if when.year and when.month == 1 else when.year
        return when._replace(year=year, month=when.month - 1 or 12, day=30)
    return when


class Calendar(NamedTuple):
    """When a source's year ends, and which period the source is mainly about."""

    year_end: int | None = None
    named_for_start: bool = False
    """Whether the year to January 2023 is called fiscal 2022."""
    latest: When | None = None
    named_for_end: bool = False
    """Whether it says that July 2025 is in fiscal 2026, so that "Q2 2025" cannot be that quarter."""

    def fiscal(self, when: When) -> tuple[int | None, int | None]:
        """The fiscal year and quarter in which a period ends."""
        if not when.month:
            return when.year, when.quarter
        when = _settled(when)
        assert when.month
        end = when.month if when.months == 12 else self.year_end or 12
        year = when.year and when.year + (when.month > end) - self.named_for_start
        return year, when.quarter or (when.month - end - 1) % 12 // 3 + 1

    def anchor(self, when: When) -> When:
        """Give a period with no year, such as "Q3" or "a year earlier", the source's latest."""
        if when.year or not self.latest or not self.latest.year:
            return when
        year = self.fiscal(self.latest)[0] or self.latest.year
        if when.month:
            year = self.latest.year - (when.month > (self.latest.month or 12))
        return when._replace(year=year - when.back, back=0)

    def compare(self, claimed: When | None, stated: When | None) -> Timing:
        """How well a fact's period, `stated`, answers the one that a claim is about."""
        if claimed is None or stated is None:
            return Timing.UNKNOWN
        claimed, stated = self.anchor(claimed), self.anchor(stated)
        years = self._compare_years(claimed, stated)
        return years and min(years, self._compare_parts(claimed, stated))

    def _compare_years(self, claimed: When, stated: When) -> Timing:
        if not (claimed.year and stated.year):
            same = claimed.back == stated.back
            dated = claimed.year or stated.year
            return Timing.UNKNOWN if dated else Timing.SAME if same else Timing.OTHER
        if claimed.month and stated.month:
            return Timing.SAME if _settled(claimed).year == _settled(stated).year else Timing.OTHER
        a, b = self.fiscal(claimed)[0], self.fiscal(stated)[0]
        if a == b:
            return Timing.SAME
        if stated.straddles and claimed.year == stated.year - 1 and not (claimed.months or claimed.straddles):
            return Timing.ALSO
        if claimed.year != stated.year or self.named_for_end or (stated.month == 1 and not self.named_for_start):
            return Timing.OTHER
        return Timing.ALSO if self.named_for_start or claimed.months != 12 else Timing.OTHER

    def _compare_parts(self, claimed: When, stated: When) -> Timing:
        if claimed.months and stated.months and claimed.months != stated.months:
            to_date = (claimed.months == -1 and stated.months > 3) or (stated.months == -1 and claimed.months > 3)
            if not to_date:
                return Timing.INSIDE if claimed.months == 12 else Timing.OTHER
        if claimed.month and stated.month:
            a, b = _settled(claimed), _settled(stated)
            exact_days = claimed.day and stated.day and abs((a.day or 0) - (b.day or 0)) > _DRIFT_DAYS
            same = claimed.month == stated.month or (a.month == b.month and claimed.day and stated.day)
            return Timing.SAME if same and not exact_days else Timing.OTHER
        a_quarter, b_quarter = self.fiscal(claimed)[1], self.fiscal(stated)[1]
        if a_quarter and b_quarter:
            if a_quarter == b_quarter:
                return Timing.SAME
            calendar_quarter = stated.month and claimed.quarter == (stated.month + 2) // 3 and not self.year_end
            return Timing.ALSO if calendar_quarter else Timing.OTHER
        if a_quarter:  # the fact has only a year
            if claimed.months in (None, 12) and not claimed.quarter:
                return Timing.SAME if a_quarter == 4 or not self.year_end else Timing.PART
            return Timing.UNKNOWN if stated.months or not stated.year else Timing.PART
        if claimed.months in (None, 12):  # the claim has only a year
            if claimed.months and stated.month and not (stated.day or stated.months):
                return Timing.INSIDE
            whole = stated.months == 12 or (not stated.months and (b_quarter in (None, 4) or not self.year_end))
            return Timing.SAME if whole and not (stated.month and not stated.day and not stated.months) else Timing.PART
        return Timing.SAME if stated.months else Timing.UNKNOWN


def read_calendar(text: str, column_periods: Iterable[list[When]]) -> Calendar:
    """Work out the calendar from a sample of a document's text and from the periods of each of its tables."""
    tables = [periods for periods in column_periods if periods]
    said = (match[0].replace(" ends", " ending") for match in _YEAR_END.finditer(text))
    ends = [found.when for phrase in said for found in find_periods(phrase)[:1]]
    ends += [when for periods in tables for when in periods if when.months == 12]
    months = Counter(_settled(when).month for when in ends if when.month)
    year_end = months.most_common(1)[0][0] if months else _from_year_to_date(tables) or _from_named_quarter(text[:1500])
    latest = Counter(_settled(max(periods, key=lambda when: when.order)) for periods in tables)
    years = Counter(when.year for when in latest.elements() if when.year)
    main_year = max(years, key=lambda year: (years[year], year), default=None)
    in_year = [when for when in latest if when.year == main_year]
    main = max(in_year, key=lambda when: (bool(when.month), latest[when]), default=None) if main_year else None
    named = Counter(int(year) for year in _FISCAL_YEAR.findall(text))
    ends_in = (main.year or 0) + (main.month > year_end) if main and main.month and year_end else 0
    for_start = bool(year_end and year_end <= 2 and named[ends_in - 1] > 1.5 * named[ends_in])
    for_start |= year_end == 3 and named[ends_in - 1] > 0 == named[ends_in]
    for_end = bool(main and ends_in > (main.year or 0) and named[ends_in] >= max(named[ends_in - 1], 1))
    return Calendar(year_end, for_start, main, for_end)


def _from_year_to_date(tables: list[list[When]]) -> int | None:
    """Six months ended in December make a year that ends in June."""
    spans = (_settled(when) for periods in tables for when in periods if when.months in (6, 9) and when.month)
    ends = Counter(((when.month or 0) - (when.months or 0) - 1) % 12 + 1 for when in spans)
    return ends.most_common(1)[0][0] if ends else None


def _from_named_quarter(opening: str) -> int | None:
    """A report on "Q2", for "the quarter ended September 30", has a year that ends in March."""
    periods = [found.when for found in find_periods(opening)]
    quarter = next((when.quarter for when in periods if when.quarter and when.months == 3), None)
    month = next((_settled(when).month for when in periods if when.month and when.day and when.months == 3), None)
    return (month - 3 * quarter - 1) % 12 + 1 if quarter and month else None
