"""Recompute arithmetic that the text shows."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product

from boundary_gate.engine.agreement import THOUSANDS, digits_of
from boundary_gate.engine.ledger import Known
from boundary_gate.engine.outcome import Outcome, computed
from boundary_gate.engine.terms import Term, combine, constant
from boundary_gate.language.claims.expressions import Leaf, Node, Operation, leaves
from boundary_gate.language.claims.figure import Figure, Working
from boundary_gate.language.parse.units import MONEY, PERCENT, POINTS
from boundary_gate.model.records import ACCEPTED

Worth = Callable[[Figure, Known], float]
"""What a 1 in an operand's digits counts for. Writers mix these freely, so each is tried."""


def _as_digits(figure: Figure, known: Known) -> float:
    return 1.0


def _percent_as_fraction(figure: Figure, known: Known) -> float:
    return 0.01 if figure.dimension == PERCENT else 1.0


def _as_scaled(figure: Figure, known: Known) -> float:
    return figure.factor


def _in_full(figure: Figure, known: Known) -> float:
    """In base units, with the scale that it turned out to have where it states none."""
    if figure.dimension in (PERCENT, POINTS):
        return figure.factor / 100
    scale = figure.factor if figure.quantity.scale or not known.said else abs(known.said) / figure.quantity.size
    return scale * (figure.unit.size if figure.unit else 1.0)


def _number(leaf: Leaf) -> float | None:
    return leaf.token.quantity.size if leaf.token and leaf.token.quantity else None


class Calculation:
    """One working, with a verdict on each of its operands."""

    def __init__(self, working: Working, settled: Mapping[Figure, Known], tolerance: float | None) -> None:
        self.working, self.settled, self.tolerance = working, settled, tolerance

    def _figures(self, step: Node) -> list[Figure]:
        return [self.working.operands[id(leaf.token)] for leaf in leaves(step) if not leaf.constant]

    def _evaluate(self, node: Node, worth: Worth, finest: bool, brackets: int) -> Term:
        """With `finest`, confirmed operands count at the sources' precision. `brackets` is the sign of "(5)"."""
        if isinstance(node, Operation):
            sides = (self._evaluate(side, worth, finest, brackets) for side in (node.left, node.right))
            return combine(node.operator, *sides)
        if node.token is None or node.token.quantity is None:
            return replace(constant(0), formula="")
        quantity = node.token.quantity
        written = (quantity.sign or (brackets if quantity.bracketed else 1)) * quantity.size
        if node.constant:
            return constant(written)
        figure = self.working.operands[id(node.token)]
        known = self.settled[figure]
        used, slack = written * worth(figure, known), quantity.step * worth(figure, known) / 2
        # The ledger has the operand on its own scale and with its own sign; only their ratio is needed here.
        right = known.term.right and (known.term.right * used / known.said if known.said else used)
        if known.verdict in ACCEPTED and right is not None:
            if finest:
                used, slack = right, 0.0
            elif abs(right - used) > 1e-9 * abs(used):  # how it was rounded is known, not just how it might have been
                slack = min(slack, abs(right - used))
        return replace(known.term, used=used, right=right, slack=slack)

    def _ways_to_read(self, step: Node, result: Figure) -> tuple[list[Worth], list[float]]:
        """How the operands may be meant, and what may turn the step's value into the result's digits."""
        figures = self._figures(step)
        constants = {_number(leaf) for leaf in leaves(step) if leaf.constant}
        scales = {figure.quantity.scale for figure in figures} - {None}
        has_rates = any(figure.dimension in (PERCENT, POINTS) for figure in figures)
        amounts = [figure for figure in figures if figure.dimension in (None, MONEY)]
        all_scaled = all(f.quantity.scale or (self.settled[f].term.shown_in or 1) > 1 for f in amounts)
        if amounts and all_scaled and result.quantity.scale and constants.isdisjoint(THOUSANDS[1:]):
            return [_in_full], [1 / result.factor]  # every scale is known, so a slip in one is an error
        worths: list[Worth] = [_in_full, _as_scaled]
        if len(scales) < 2 and len({figure.unit.size for figure in figures if figure.unit}) < 2:
            worths = [_as_digits, *([_percent_as_fraction] if has_rates else []), *worths]
        if result.dimension not in (PERCENT, POINTS):
            in_unit = 1 / (result.factor * (result.unit.size if result.unit else 1))
            return worths, [1.0, in_unit, *((1e-3, 1e3, 1e-6, 1e-9) if result.quantity.scale or scales else ())]
        is_quotient = isinstance(step, Operation) and step.operator == "/" and bool(self._figures(step.right))
        into = [1.0] if 100 in constants else [100.0] if is_quotient and not has_rates else [1.0, 100.0]
        return worths, [*(multiplier / result.factor for multiplier in into), *([1.0] if result.factor != 1 else [])]

    def _readings(self, step: Node, result: Figure) -> Iterator[tuple[Term, float]]:
        worths, multipliers = self._ways_to_read(step, result)
        signs = (1, -1) if any(figure.quantity.bracketed for figure in self._figures(step)) else (1,)
        for worth, brackets, finest in product(worths, signs, (False, True)):
            with suppress(ArithmeticError, ValueError):
                term = self._evaluate(step, worth, finest, brackets)
                yield from ((term, multiplier) for multiplier in dict.fromkeys(multipliers))

    def part_behind(self, operand: Figure) -> Node | None:
        """The part of the step before that an operand stands in for, as 12 does in "(5 + 7) / 2 = 12 / 2"."""
        pending = list(pairwise(self.working.steps[-8:]))
        while pending:
            before, after = pending.pop()
            if not isinstance(before, Operation):
                continue
            if isinstance(after, Leaf):
                if self.working.operands.get(id(after.token)) is operand:
                    return before
            elif before.operator == after.operator:
                sides = [(before.left, after.left), (before.right, after.right)]
                if all(
                    isinstance(a, Operation) or (isinstance(b, Leaf) and _number(a) == _number(b)) for a, b in sides
                ):
                    pending += sides
        return None

    def check(self, result: Figure) -> Outcome | None:
        """The verdict on the result. An earlier step is needed only where a later has figures of unknown origin."""
        outcome = None
        for step in reversed(self.working.steps):
            found = self.check_step(step, result)
            outcome = found if outcome is None or (found and found.settled) else outcome
            if found and all(self.settled[figure].term.grounded for figure in self._figures(step)):
                break
        return outcome

    def check_step(self, step: Node, result: Figure) -> Outcome | None:
        if not all(figure in self.settled for figure in self._figures(step)):
            return None
        digits, missed = digits_of(result, self.tolerance), []
        for term, multiplier in self._readings(step, result):
            scaled = term.times(multiplier)
            if digits.holds(scaled.used, scaled.slack + digits.last_digit) and term.used * result.quantity.sign >= 0:
                return self._conclude(result, scaled, holds=True)
            missed.append(scaled)
        if not missed:
            return None
        closest = min(missed, key=lambda term: abs(math.log(max(abs(term.used), 1e-12) / (digits.size or 1e-9))))
        # Of readings that differ only by the operands' rounding, the first is the one as written.
        first = next(term for term in missed if math.isclose(term.used, closest.used, rel_tol=0.005))
        return self._conclude(result, first, holds=False)

    def _conclude(self, result: Figure, term: Term, *, holds: bool) -> Outcome:
        target = None if term.wrong and not term.grounded else term.right if holds or term.wrong else term.used
        if target and not result.quantity.sign and term.used * (result.sign or 1) < 0 and (holds or result.sign):
            target = -target  # "a decrease of 5 - 7 = 2"
        digits = digits_of(result, self.tolerance)
        if (
            term.wrong
            and not holds
            and target
            and target * (result.sign or 1) > 0
            and digits.holds(target, digits.last_digit)
        ):
            term, holds = replace(term, wrong=()), True  # the right result beside a miscopied operand
        return computed(term, "shown-arithmetic", holds=holds, target=target)
