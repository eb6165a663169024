"""Which periods a change runs between, and which an average or a total runs over."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.parse.periods import When

LONGEST_SPAN = 12
_RANGE_WORDS = frozenset(("between", "from", "to", "-", "–", "through"))


class AcrossTime:
    """The periods of one figure. `available` gives those that the sources have for its item, in order."""

    def __init__(self, figure: Figure, available: Callable[[], list[When]]) -> None:
        self.figure, self._available = figure, available
        self._named = sorted((when for when in figure.periods if not when.years), key=lambda when: when.order)
        self._years = min(LONGEST_SPAN, next((when.years for when in figure.periods if when.years), 0))

    @cached_property
    def available(self) -> list[When]:
        return self._available()

    @cached_property
    def now(self) -> When | None:
        """The figure's own period, or else the latest that the sources have."""
        when = self.figure.when
        if (when and (when.year or when.quarter or when.month or when.months)) or not self.available:
            return when
        return self.available[-1].earlier(when.back) if when and when.back else self.available[-1]

    def spans(self) -> list[list[When]]:
        """The periods that the wording names; a second list where it may mean only the ends, or all between."""
        named = self._named
        if len(named) < 2:
            return [_years_to(self.now, self._years)] if self._years and self.now else []
        gap = (named[-1].year or 0) - (named[0].year or 0)
        if not len(named) <= gap < LONGEST_SPAN:
            return [named]
        phrase = self.figure.phrase
        listed = any(token.when for token in phrase) and _RANGE_WORDS.isdisjoint(token.text for token in phrase)
        every = _years_to(named[-1], gap + 1)
        return [named, every] if listed or len(named) > 2 else [every, named]

    def ends(self) -> list[tuple[When, When]]:
        """The periods that a change may run between, the likeliest first."""
        figure, named, now = self.figure, self._named, self.now
        if "~sequential" in figure.cues and now:
            return [(now.previous(), now)]
        if len(named) > 1:
            return [(named[0], named[-1]), *(pairwise(named) if len(named) > 2 else ())]
        if now is None:
            return []
        if named and named[0] != now:
            return [(named[0].within(When(now.year)), now)]
        if years := self._years:  # "three-year growth" may span three figures or three steps
            return [(now.earlier(n), now) for n in ((years, years - 1) if years < 3 else (years - 1, years)) if n]
        return self._unsaid_ends(now)

    def _unsaid_ends(self, now: When) -> list[tuple[When, When]]:
        figure, available = self.figure, self.available
        ends = [(now.earlier(), now)]
        if now.quarter or (now.month and not now.day):
            ends.append((now.previous(), now))
            if "~yearly" not in figure.cues and len({when.year for when in available}) < 2:
                ends.reverse()
        elif len(available) > 1 and available[-2].month != available[-1].month:
            ends.append((available[-2], available[-1]))
        if figure.dating < Dating.STATED:
            ends += [(a, b) for a, b in pairwise(available[-3:]) if a.months == b.months]
        return list(dict.fromkeys(ends))


def _years_to(last: When, count: int) -> list[When]:
    return [last.earlier(back) if back else last for back in range(count - 1, -1, -1)]
