"""A computed value that remembers what it was made of, both as written and as it should have been."""

import math
from dataclasses import dataclass, replace

from boundary_gate.language.parse.units import Unit
from boundary_gate.model.records import Fact, Mention, Operand
from boundary_gate.sources.facts.entries import Entry


@dataclass(frozen=True, slots=True)
class Term:
    used: float
    """From the inputs as the handoffs have them."""
    right: float | None
    """From the inputs as the sources have them; None if a wrong input's true value is unknown."""
    slack: float = 0.0
    unit: Unit | None = None
    shown_in: float | None = 1.0
    formula: str = ""
    operands: tuple[Operand | Entry, ...] = ()
    facts: tuple[Fact | Entry, ...] = ()
    wrong: tuple[tuple[Mention, Mention], ...] = ()
    """Each wrong input, with the original error behind it."""
    confidence: float = 1.0
    """How likely the verdicts on its inputs are to be right."""
    grounded: bool = True
    """False if an input is neither confirmed nor refuted."""
    binds: int = 9
    """The precedence of the formula's last operator."""

    def times(self, factor: float) -> "Term":
        """The same term in another unit."""
        if factor == 1:
            return self
        return replace(
            self, used=self.used * factor, right=self.right and self.right * factor, slack=self.slack * abs(factor)
        )

    def negated(self) -> "Term":
        return replace(self.times(-1), formula=self.formula.removeprefix("-"))


def constant(value: float) -> Term:
    return Term(value, value, formula=f"{value:,g}")


def apply(operator: str, a: float, b: float) -> float:
    if operator == "^":
        return math.pow(a, b)
    return a + b if operator == "+" else a - b if operator == "-" else a * b if operator == "*" else a / b


def _confidence(a: Term, b: Term) -> float:
    """One wrong input is enough to make a result wrong, and a right one is as sure as its least sure input."""
    if a.wrong or b.wrong:
        return max(each.confidence for each in (a, b) if each.wrong)
    return min(a.confidence, b.confidence)


def combine(operator: str, a: Term, b: Term) -> Term:
    """Apply one of + - * / ^. Raises ArithmeticError or ValueError where that has no result."""
    used = apply(operator, a.used, b.used)
    right = None if a.right is None or b.right is None else apply(operator, a.right, b.right)
    if not math.isfinite(used) or not math.isfinite(right or 0):
        raise OverflowError
    slack = abs(apply(operator, a.used + a.slack, b.used) - used) + abs(
        apply(operator, a.used, b.used + b.slack) - used
    )
    binds = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}[operator]
    main = a if a.operands else b
    cancels = operator == "/" and bool(b.operands)
    left = f"({a.formula})" if a.binds < binds else a.formula
    other = f"({b.formula})" if b.binds < binds + (operator in "-/^") or b.formula[:1] == "-" else b.formula
    return Term(
        used, right, slack, None if cancels else main.unit or b.unit, 1.0 if cancels else main.shown_in,
        f"{left} {'×' if operator == '*' else operator} {other}".strip(),
        tuple(dict.fromkeys(a.operands + b.operands)), a.facts + b.facts, a.wrong + b.wrong,
        _confidence(a, b), a.grounded and b.grounded, binds,
    )  # fmt: skip


def growth(new: Term, old: Term) -> Term:
    """The change as a share of the size of the old value."""
    return combine("/", combine("-", new, old), old if old.used > 0 else old.negated())


def compound_growth(new: Term, old: Term, years: int) -> Term:
    root = combine("^", combine("/", new, old), combine("/", constant(1), constant(years)))
    return combine("-", root, constant(1))
