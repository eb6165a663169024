"""Recompute arithmetic that the text shows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from boundary_gate.claims.expressions import Leaf, Node, Operation, leaves
from boundary_gate.claims.figure import Figure, Working
from boundary_gate.derive.ledger import Known
from boundary_gate.derive.terms import Term, combine, constant
from boundary_gate.derive.verdicts import conclude, states
from boundary_gate.match.values import THOUSANDS, nearest
from boundary_gate.model import ACCEPTED, Verdict
from boundary_gate.outcome import Outcome
from boundary_gate.parse.units import MONEY, PERCENT, POINTS

Worth = Callable[[Figure, Known], float]
"""What a 1 in an operand's digits counts for."""


def _as_digits(figure: Figure, known: Known) -> float:
    return 1.0


def _in_full(figure: Figure, known: Known) -> float:
    if figure.dimension in (PERCENT, POINTS):
        return figure.factor / 100
    size = figure.unit.size if figure.unit else 1.0
    return (
        figure.factor * size
        if figure.quantity.scale or not known.said
        else abs(known.said) / figure.quantity.size * size
    )


def _scaled(figure: Figure, known: Known) -> float:
    return figure.factor


def _percent_as_fraction(figure: Figure, known: Known) -> float:
    return 0.01 if figure.dimension == PERCENT else 1.0


class Calculation:
    """One working, with a verdict on each of its operands."""

    def __init__(self, working: Working, operands: Mapping[Figure, Known]) -> None:
        self.working, self.operands = working, operands

    def evaluate(self, node: Node, worth: Worth, *, finest: bool = False, brackets: int = 1) -> Term:
        """With `finest`, confirmed operands count at the sources' precision rather than as written."""
        if isinstance(node, Operation):
            left, right = (
                self.evaluate(side, worth, finest=finest, brackets=brackets) for side in (node.left, node.right)
            )
            return combine(node.operator, left, right)
        if node.token is None or node.token.quantity is None:
            return replace(constant(0), formula="")
        quantity = node.token.quantity
        sign = quantity.sign or (brackets if quantity.bracketed else 1)
        if node.constant:
            return constant(sign * quantity.size)
        figure = self.working.operands[id(node.token)]
        known = self.operands[figure]
        size = worth(figure, known)
        used = sign * quantity.size * size
        # The ledger has the operand on its own scale and with its own sign; only their ratio is needed here.
        right = None if known.term.right is None else known.term.right * used / known.said if known.said else used
        confirmed = known.verdict in ACCEPTED and right is not None
        slack = quantity.step * size / 2
        if confirmed and right is not None and known.finding and (abs(right - used) > 1e-9 * abs(used) or finest):
            slack = (
                slack
                if not finest and abs(right - used) > slack
                else min(slack, abs(right - used))
                if not finest
                else 0.0
            )
        return replace(
            known.term, used=right if finest and confirmed and right is not None else used, right=right, slack=slack
        )

    def readings(self, step: Node, result: Figure) -> Iterator[tuple[Term, float]]:
        """Each fair way to read a step, with what its value is multiplied by to be in the result's digits."""
        figures = [self.working.operands[id(leaf.token)] for leaf in leaves(step) if not leaf.constant]
        constants = {
            leaf.token.quantity.number for leaf in leaves(step) if leaf.constant and leaf.token and leaf.token.quantity
        }
        scales = {figure.quantity.scale for figure in figures} - {None}
        sizes = {figure.unit.size for figure in figures if figure.unit}
        rates = any(figure.dimension in (PERCENT, POINTS) for figure in figures)
        amounts = [figure for figure in figures if figure.dimension in (None, MONEY)]
        converts = any(number in THOUSANDS[1:] for number in constants)
        all_scaled = bool(amounts) and all(
            f.quantity.scale or (self.operands[f].term.shown_in or 1) > 1 for f in amounts
        )
        strict = all_scaled and bool(result.quantity.scale) and not converts
        worths: list[Worth] = [_in_full] if strict else [_in_full, _scaled]
        if not strict and len(scales) < 2 and len(sizes) < 2:
            worths = [_as_digits, *([_percent_as_fraction] if rates else []), *worths]
        if result.dimension in (PERCENT, POINTS):
            is_fraction = (
                not rates
                and 100 not in constants
                and isinstance(step, Operation)
                and step.operator == "/"
                and not _is_constant(step.right)
            )
            into = [100 / result.factor] if is_fraction else [1 / result.factor, 100 / result.factor]
            into = [into[0]] if 100 in constants else into
            into += [1.0] if result.factor != 1 else []
        elif strict:
            into = [1 / result.factor]
        else:
            into = [1.0, 1 / (result.factor * (result.unit.size if result.unit else 1))]
            into += [1e-3, 1e3, 1e-6, 1e-9] if result.quantity.scale or scales else []
        signs = (1, -1) if any(figure.quantity.bracketed for figure in figures) else (1,)
        for worth in worths:
            for brackets in signs:
                for finest in (False, True):
                    try:
                        term = self.evaluate(step, worth, finest=finest, brackets=brackets)
                    except (ArithmeticError, ValueError):
                        continue
                    yield from ((term, multiplier) for multiplier in dict.fromkeys(into))

    def parts(self, step: Node) -> Iterator[Term]:
        """The value of every part of a step, which a later line may quote."""
        pending = [step]
        while pending:
            if isinstance(node := pending.pop(), Operation):
                pending += [node.left, node.right]
                try:
                    term = self.evaluate(node, _as_digits)
                except (ArithmeticError, ValueError):
                    continue
                if term.operands:
                    yield replace(term, shown_in=None, unit=term.unit if term.is_percent else None)

    def part_behind(self, operand: Figure) -> Node | None:
        """The part of the step before that an operand stands in for, as 12 does for 5 + 7 in "(5 + 7) / 2 = 12 / 2"."""
        pending = list(pairwise(self.working.steps))
        while pending:
            before, after = pending.pop()
            if isinstance(after, Leaf):
                if isinstance(before, Operation) and self.working.operands.get(id(after.token)) is operand:
                    return before
            elif isinstance(before, Operation) and before.operator == after.operator:
                sides = [(before.left, after.left), (before.right, after.right)]
                if all(isinstance(a, Operation) or (isinstance(b, Leaf) and _same_number(a, b)) for a, b in sides):
                    pending += sides
        return None

    def check(self, result: Figure, flat: float | None, report_id: str) -> Outcome | None:
        """The verdict on the result, or None if no step can be computed."""
        outcome = None
        for step in reversed(self.working.steps):
            found = self.check_step(step, result, flat, report_id)
            outcome = found if found and (outcome is None or found.verdict != Verdict.UNVERIFIED) else outcome
            # An earlier step is only needed where this one has figures of unknown origin.
            if found and all(
                self.operands[self.working.operands[id(leaf.token)]].term.grounded
                for leaf in leaves(step)
                if not leaf.constant
            ):
                break
        return outcome

    def check_step(self, step: Node, result: Figure, flat: float | None, report_id: str) -> Outcome | None:
        readings = list(self.readings(step, result))
        if not readings:
            return None
        explicit = result.quantity.sign
        holding = [
            (t, m) for t, m in readings if states(result, t.used * m, t.slack * m, flat) and t.used * explicit >= 0
        ]
        if holding:
            term, multiplier = holding[0]
        else:
            value = nearest(result, [(t.used * m, 0.0) for t, m in readings])[0]
            term, multiplier = next((t, m) for t, m in readings if t.used * m == value)
        right = term.right if term.grounded and (term.wrong or holding) else None if term.wrong else term.used
        target = None if right is None else right * multiplier
        if target is not None and not explicit and term.used * (result.sign or 1) < 0 and (holding or result.sign):
            target = -target  # "a decrease of 5 - 7 = 2"
        if (
            term.wrong
            and target is not None
            and states(result, target, 0, flat)
            and target * (result.sign or 1) > 0
            and not holding
        ):
            term, holding = replace(term, wrong=()), readings
        return conclude(result, term, "shown-arithmetic", holds=bool(holding), target=target, report_id=report_id)


def _is_constant(node: Node) -> bool:
    return isinstance(node, Leaf) and node.constant


def _same_number(a: Leaf, b: Leaf) -> bool:
    numbers = [leaf.token.quantity.number if leaf.token and leaf.token.quantity else None for leaf in (a, b)]
    return numbers[0] == numbers[1]
