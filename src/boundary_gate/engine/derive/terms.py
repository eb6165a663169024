"""A computed value that remembers what it was made of, both as written and as it should have been."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import islice, product

from boundary_gate.language.parse.units import PERCENT, PERCENT_UNIT, Unit
from boundary_gate.model.records import Fact, Mention, Operand
from boundary_gate.sources.facts.entries import Amount, Entry, Series

MOST_READINGS = 24
_SPELT_OUT = 12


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
    sure: bool = True
    """Whether these are surely the inputs that the wording means."""
    grounded: bool = True
    """False if an input is neither confirmed nor refuted."""
    binds: int = 9
    """The precedence of the formula's last operator."""

    @property
    def is_percent(self) -> bool:
        return self.unit is not None and self.unit.dimension == PERCENT

    @property
    def entries(self) -> list[Entry]:
        """The inputs that came straight from a source."""
        return [fact for fact in self.facts if isinstance(fact, Entry)]

    @property
    def series(self) -> list[Series]:
        return [entry.series for entry in self.entries]

    def amount(self, value: float | None = None) -> Amount:
        return Amount(self.used if value is None else value, self.slack, self.unit, self.shown_in, rate_like=False)

    def magnitude(self) -> "Term":
        if self.used >= 0 and (self.right or 0) >= 0:
            return self
        return replace(
            self, used=abs(self.used), right=self.right and abs(self.right), formula=self.formula.removeprefix("-")
        )

    def as_percent(self) -> "Term":
        """A fraction as a percentage."""
        right = self.right and 100 * self.right
        return replace(self, used=100 * self.used, right=right, slack=100 * self.slack, unit=PERCENT_UNIT, shown_in=1.0)

    def doubted(self) -> "Term":
        return replace(self, sure=False)


def constant(value: float) -> Term:
    return Term(value, value, formula=f"{value:,g}")


def _apply(operator: str, a: float, b: float) -> float:
    if operator == "^":
        return math.pow(a, b)
    return a + b if operator == "+" else a - b if operator == "-" else a * b if operator == "*" else a / b


def combine(operator: str, a: Term, b: Term) -> Term:
    """Apply one of + - * / ^. Raises ArithmeticError or ValueError where that has no result."""
    used = _apply(operator, a.used, b.used)
    right = None if a.right is None or b.right is None else _apply(operator, a.right, b.right)
    if not math.isfinite(used) or not math.isfinite(right or 0):
        raise OverflowError
    slack = abs(_apply(operator, a.used + a.slack, b.used) - used) + abs(
        _apply(operator, a.used, b.used + b.slack) - used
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
        a.sure and b.sure, a.grounded and b.grounded, binds,
    )  # fmt: skip


def total(terms: list[Term]) -> Term:
    if len(terms) <= _SPELT_OUT:
        return reduce(partial(combine, "+"), terms)
    # Thousands of rows would make a formula that no one reads, at quadratic cost.
    first, rights = terms[0], [term.right for term in terms if term.right is not None]
    return replace(
        total(terms[:_SPELT_OUT]),
        used=math.fsum(term.used for term in terms),
        right=math.fsum(rights) if len(rights) == len(terms) else None,
        slack=math.hypot(*(term.slack for term in terms)),
        formula=f"{first.formula} + … + {terms[-1].formula} ({len(terms):,} rows)",
    )


def mean(terms: list[Term]) -> Term:
    return combine("/", total(terms), constant(len(terms)))


def growth(new: Term, old: Term) -> Term:
    """The change as a percentage of the size of the old value."""
    return combine("/", combine("-", new, old), old.magnitude()).as_percent()


def share(part: Term, whole: Term) -> Term:
    return combine("/", part, whole).as_percent()


def compound_growth(new: Term, old: Term, years: int) -> Term:
    if years < 2:
        raise ValueError("nothing to compound")
    root = combine("^", combine("/", new, old), combine("/", constant(1), constant(years)))
    return combine("-", root, constant(1)).as_percent()


def compatible(a: Term, b: Term) -> bool:
    """Whether two terms are in one unit and on one scale, so that they can be added or compared."""
    same_unit = a.unit is None or b.unit is None or a.unit.symbol == b.unit.symbol
    return same_unit and (a.shown_in is None) == (b.shown_in is None) and a.is_percent == b.is_percent


def alike(terms: list[Term]) -> list[Term]:
    """The terms, if they can be added or compared."""
    if not all(compatible(terms[0], term) for term in terms[1:]):
        raise ValueError("different units or scales")
    return terms


def doubted(terms: list[Term]) -> list[Term]:
    return [term.doubted() for term in terms]


def each(compute: Callable[[list[Term]], Term], choices: Iterable[list[Term]]) -> list[Term]:
    """Compute over each choice of operands, the sure results first. A choice with no result is left out."""
    results = []
    for chosen in islice(product(*choices), 8 * MOST_READINGS):
        with suppress(ArithmeticError, ValueError):
            results.append(compute(list(chosen)))
    return sorted(results, key=lambda term: not term.sure)[: 2 * MOST_READINGS]
