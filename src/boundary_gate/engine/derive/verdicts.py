"""Turn a computed term into a verdict on the figure that claims to equal it."""

from decimal import Decimal

from boundary_gate.engine.derive.terms import Term
from boundary_gate.engine.match.values import last_digit, satisfies
from boundary_gate.engine.outcome import Outcome
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.writing import describe
from boundary_gate.model.records import Fact, Mention, Operand, Verdict
from boundary_gate.sources.facts.entries import Entry

_LONGEST_FORMULA = 160


def states(figure: Figure, target: float, slack: float, flat: float | None) -> bool:
    """Whether a computed figure has this magnitude, given its operands' rounding."""
    return satisfies(figure.quantity, target, slack + last_digit(figure.quantity), flat)


def introduced(origin: Mention, report_id: str) -> str:
    """Words for where an error first stood."""
    if origin.report_id == report_id:
        return "in this handoff"
    return f"from {' '.join(origin.handoff.split())}" if origin.handoff else "from an earlier handoff"


def shown(figure: Figure, target: float) -> str:
    """A value in the figure's own terms."""
    step = min(figure.quantity.step, 0.1 if abs(target) < 20 else 1.0, 0.01 if abs(target) < 2 else 1.0)
    return describe(target, step, figure.factor, figure.unit)


def _operand(operand: Operand | Entry) -> Operand:
    if isinstance(operand, Operand):
        return operand
    return Operand(label=operand.series.label, text=operand.text, value=Decimal(f"{operand.value:.15g}"))


def evidence_of(term: Term) -> tuple[Fact, ...]:
    return tuple(fact if isinstance(fact, Fact) else fact.fact() for fact in list(dict.fromkeys(term.facts))[:40])


def conclude(figure: Figure, term: Term, rule: str, *, holds: bool, target: float | None, report_id: str) -> Outcome:
    """`holds`: the figure follows from the inputs as written. `target`: what it is from the true ones."""
    formula = term.formula if len(term.formula) <= _LONGEST_FORMULA else f"{term.formula[:_LONGEST_FORMULA]}…"
    evidence = evidence_of(term)
    places = list(dict.fromkeys(fact.place for fact in evidence if fact.place))[:3]
    where = f" ({', '.join(places)})" if places else ""
    should = "" if target is None else f"; from the sources' figures it is {shown(figure, target)}{where}"
    origin = term.wrong[0][1] if term.wrong else None
    if origin and holds:
        verdict = Verdict.TAINTED
        reason = f"Computed from the wrong figure {origin.text} {introduced(origin, report_id)}{should}."
    elif origin:
        verdict, reason = (
            Verdict.REFUTED,
            f"It does not follow from {formula}, which rests on the wrong figure {origin.text}{should}.",
        )
    elif not holds:
        verdict = Verdict.REFUTED
        reason = (
            f"{formula} is {shown(figure, target)}{where}."
            if target is not None
            else f"It does not follow from {formula}."
        )
    elif term.grounded and evidence:
        verdict, reason = Verdict.DERIVED, f"It follows from {formula}{where}."
    else:
        verdict, reason, target = (
            Verdict.UNVERIFIED,
            f"It follows from {formula}, but the sources do not confirm every input.",
            None,
        )
    operands = tuple(map(_operand, term.operands[:40]))
    return Outcome(
        verdict,
        rule,
        reason,
        evidence,
        target,
        formula=term.formula,
        operands=operands,
        origin=origin if holds else None,
    )
