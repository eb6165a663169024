"""The paper's gate, for comparison: each number against the nearest reference number."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from boundary_gate import Source, Verdict
from boundary_gate.experiments.figures import SAME, gap

_REFUTED = (0.05, 0.60)
_NUMBER = re.compile(r"(?P<money>[$€£]\s?)?(?P<digits>\d+(?:,\d+)*(?:\.\d+)?)(?P<percent>\s*(?:%|percent))?")
_LONG = 5


class Ruling(NamedTuple):
    """What the rule makes of one number."""

    start: int
    end: int
    verdict: Verdict
    nearest: float | None
    """The reference number that it would offer as the right one."""


class NearestValue:
    """Under 2% from the nearest reference number is verified, 5% to 60% is refuted, and the rest is unverified.

    Labels, signs and scale words are ignored. A reference is a text, or a `Source` for the figures read from it.
    """

    def __init__(self, references: Iterable[str | Source]) -> None:
        texts: set[str] = set()
        for reference in [references] if isinstance(references, str) else references:
            if isinstance(reference, str):
                texts.add(reference)
            else:
                texts.update(text for fact in reference.facts() for text in (fact.quote, fact.text))
        self._numbers = sorted({number for text in texts for _, number in _numbers(text)})

    def check(self, text: str) -> list[Ruling]:
        """A ruling on each amount of money, percentage and number of five or more characters."""
        return [self._rule(match, number) for match, number in _numbers(text)]

    def _rule(self, match: re.Match[str], number: float) -> Ruling:
        at = bisect_left(self._numbers, number)
        nearest = min(self._numbers[max(at - 1, 0) : at + 1], key=lambda other: gap(number, other), default=None)
        distance = 1.0 if nearest is None else gap(number, nearest)
        if _REFUTED[0] <= distance <= _REFUTED[1]:
            return Ruling(*match.span(), Verdict.REFUTED, nearest)
        return Ruling(*match.span(), Verdict.VERIFIED if distance < SAME else Verdict.UNVERIFIED, nearest)


def _numbers(text: str) -> Iterator[tuple[re.Match[str], float]]:
    for match in _NUMBER.finditer(text):
        long = len(match["digits"].partition(".")[0]) >= _LONG
        if (match["money"] or match["percent"] or long) and (number := float(match["digits"].replace(",", ""))):
            yield match, number
