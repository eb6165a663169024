"""Follow a planted error through later texts, by arithmetic alone. No detector has a say, so all are scored alike."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from boundary_gate import Claim, extract_claims
from boundary_gate.experiments.figures import SAME, gap, is_percent, scales, size, step
from boundary_gate.experiments.records import Injection, Span, Trial

Form: TypeAlias = Literal["stated", "derived", "absent"]

_NOTE = re.compile(r"^\[boundary-gate\].*(?:\n- .*)*", re.MULTILINE)
# With fewer digits, some sum or ratio of the error would match almost any figure.
_LEAST_STEPS = 10
_SLIP = 0.001


class Trace(NamedTuple):
    """The places where one text holds an error."""

    stated: tuple[Span, ...] = ()
    derived: tuple[Span, ...] = ()

    @property
    def form(self) -> Form:
        return "stated" if self.stated else "derived" if self.derived else "absent"

    def hit_by(self, flags: Iterable[Span]) -> bool:
        return any(overlaps(span, self.stated + self.derived) for span in flags)


class Tracer:
    """Finds one error of one trial."""

    def __init__(self, trial: Trial, error: Injection) -> None:
        self._error = error
        self._planted = trial.injected[0].text
        self._wrong, self._right = abs(float(error.injected_value)), abs(float(error.original_value))
        claims = figures(self._planted)
        own = [claim for claim in claims if overlaps((claim.start, claim.end), [(error.start, error.end)])]
        self._percent = any(map(is_percent, own))
        self._own = own[0] if own else None
        others = [claim for claim in claims if claim not in own and claim.value]
        self._partners = [claim for claim in others if all(_go_together(claim, each) for each in own)]
        self._innocent = [*others, *(claim for output in trial.clean for claim in figures(output.text))]

    def trace(self, text: str) -> Trace:
        """Where the text repeats the error, and where it has a figure that was computed from it."""
        if text == self._planted:
            return Trace(stated=((self._error.start, self._error.end),))
        stated, derived = [], []
        for claim in figures(text):
            if self._states(claim):
                stated.append((claim.start, claim.end))
            elif self._derives(claim):
                derived.append((claim.start, claim.end))
        return Trace(tuple(stated), tuple(derived))

    def _states(self, claim: Claim) -> bool:
        """The paper's rule: within 2% of the planted value."""
        factors = scales(self._own, claim) if self._own and self._error.kind != "scale" else (1.0,)
        near = any(gap(size(claim) * factor, self._wrong) <= SAME for factor in factors)
        return near and is_percent(claim) == self._percent

    def _derives(self, claim: Claim) -> bool:
        """One step from the error and another figure of the first text, and not what the true figure gives."""
        if size(claim) < _LEAST_STEPS * step(claim):
            return False
        if any(is_percent(other) == is_percent(claim) and _rounds_to(size(other), claim) for other in self._innocent):
            return False
        return self._follows(self._wrong, claim) and not self._follows(self._right, claim)

    def _follows(self, value: float, claim: Claim) -> bool:
        return any(
            percent == is_percent(claim) and _rounds_to(abs(result), claim)
            for partner in self._partners
            for result, percent in _results(value, self._percent, size(partner), is_percent(partner))
        )


@lru_cache(maxsize=64)
def figures(text: str) -> tuple[Claim, ...]:
    """The figures in a text, but for those in the gate's notes, which quote an error in order to warn of it."""
    return tuple(extract_claims(_NOTE.sub(lambda note: " " * len(note[0]), text)))


def overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def _go_together(a: Claim, b: Claim) -> bool:
    """Nobody computes with one item of one year and another item of another, so such a match would be chance."""
    years = {claim.period.year for claim in (a, b) if claim.period and claim.period.year}
    return a.label == b.label or len(years) < 2


def _results(a: float, a_percent: bool, b: float, b_percent: bool) -> Iterator[tuple[float, bool]]:
    """What an analyst makes of two figures, and whether each is a percentage."""
    if a_percent != b_percent:
        yield a * b / 100, False
        return
    yield from ((result, a_percent) for result in (a + b, a - b, (a + b) / 2))
    for ratio in () if a_percent or not a else (a / b, b / a):
        yield from ((ratio, False), (100 * ratio, True), (100 * (ratio - 1), True))


def _rounds_to(value: float, claim: Claim) -> bool:
    return abs(value - size(claim)) <= step(claim) / 2 + _SLIP * value
