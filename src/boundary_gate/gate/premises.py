"""The amounts that the user gave, which need no source."""

from collections.abc import Iterator
from functools import cached_property
from itertools import permutations

from boundary_gate.language.parse.numerals import decimal_mark
from boundary_gate.language.parse.quantities import find_quantities
from boundary_gate.model.records import Claim

# With more than the last few, some pair would give nearly any figure by chance.
_MOST_OPERANDS = 8
_ROUNDING = 0.01


class Premises:
    """The user's own words."""

    def __init__(self, text: str) -> None:
        self._text = text

    def give(self, claim: Claim) -> bool:
        """Whether the figure is one of the user's amounts, or one step of arithmetic on two of them."""
        value, half_step = abs(float(claim.value)), float(claim.precision or 0) / 2
        if any(abs(value - amount) <= max(half_step, value * 1e-9) for amount in self._amounts):
            return True
        return any(abs(value - result) <= min(half_step, value * _ROUNDING) for result in self._results())

    @cached_property
    def _amounts(self) -> list[float]:
        quantities = find_quantities(self._text, decimal_mark(self._text) or ".")
        return [each.size * (each.scale or 1) * (each.unit.scale if each.unit else 1) for each in quantities]

    def _results(self) -> Iterator[float]:
        for a, b in permutations(filter(None, self._amounts[-_MOST_OPERANDS:]), 2):
            share = a * b / 100
            yield from (a + b, a - b, a * b, a / b, 100 * a / b, abs(100 * (a - b) / b), share, a + share, a - share)
