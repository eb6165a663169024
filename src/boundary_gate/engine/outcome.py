"""What one reading of a figure comes to, and how that becomes a public finding."""

from dataclasses import dataclass
from decimal import Decimal

from boundary_gate.engine import reasons
from boundary_gate.engine.corrections import write_correction
from boundary_gate.engine.terms import Term
from boundary_gate.language.claims.figure import Figure
from boundary_gate.model.records import ACCEPTED, FAILING, Fact, Finding, Mention, Operand, Verdict
from boundary_gate.sources.facts.entries import Entry

_LONGEST_FORMULA = 160
_MOST_CITED = 40
_ABOUT_A_FACT = {
    "stated": lambda fact: f"{reasons.stated(fact)}.",
    "denied": lambda fact: f"{reasons.stated(fact)}, which the text denies.",
    "wrong-sign": reasons.other_sign,
    "wrong-direction": reasons.other_sign,
    "wrong-currency": reasons.other_currency,
    "wrong-unit": reasons.other_unit,
    "unknown-scale": reasons.no_scale,
    "ambiguous-decimal": reasons.ambiguous,
    "rounded-in-source": reasons.coarser,
    "unclear": reasons.unclear,
    "doubted": reasons.unclear,
}


@dataclass(frozen=True, slots=True)
class Outcome:
    """A verdict with its grounds: a fact, a computed term, or neither. Words are found only for the one that wins."""

    verdict: Verdict
    rule: str
    entry: Entry | None = None
    term: Term | None = None
    holds: bool = False
    """It follows from the term's inputs as they were written."""
    target: float | None = None
    """The right value in the figure's own digits and scale, with its sign, where one value is clearly right."""
    slack: float = 0.0
    """How far rounding in the sources may have moved the target."""
    confidence: float = 1.0
    stated: float = 0.0
    """What the figure's digits would be if they stated the fact."""
    mistaken: Entry | None = None
    """The fact that a wrong figure was probably taken from."""
    restates: Mention | None = None
    origin: Mention | None = None
    fits: bool = True
    """False where the correction alone would make the arithmetic beside it untrue."""
    reason: str = ""

    @property
    def accepted(self) -> bool:
        return self.verdict in ACCEPTED

    @property
    def failing(self) -> bool:
        return self.verdict in FAILING

    @property
    def settled(self) -> bool:
        return self.verdict != Verdict.UNVERIFIED

    def correction(self, figure: Figure, text: str) -> tuple[str | None, bool]:
        """Text for the figure's span, and whether the words around it would still be true."""
        if not self.failing or self.target is None:
            return None, True
        unit = self.entry and (self.entry.unit or self.entry.currency)
        currency = unit.symbol if unit and self.rule == "wrong-currency" else None
        return write_correction(figure, text, self.target, self.slack, currency)

    def finding(self, figure: Figure, text: str, report_id: str) -> Finding:
        """The public record."""
        term = self.term
        cited = [self.entry, self.mistaken] if self.entry else dict.fromkeys(term.facts if term else ())
        evidence = tuple(each if isinstance(each, Fact) else each.fact() for each in [*cited][:_MOST_CITED] if each)
        rule, reason = self._explained(figure, evidence, report_id)
        correction, fits = self.correction(figure, text)
        expected = None if self.target is None else Decimal(f"{Decimal(f'{self.target * figure.factor:.12g}'):f}")
        return Finding(
            claim=figure.claim(text),
            verdict=self.verdict,
            reason=reason,
            rule=rule,
            confidence=round(min(1.0, self.confidence), 3) if self.settled else None,
            evidence=tuple(dict.fromkeys(evidence)),
            correction=correction,
            fits_wording=fits and self.fits,
            expected=expected if self.settled else None,
            formula=term.formula or None if term else None,
            operands=tuple(map(_operand, term.operands[:_MOST_CITED])) if term else (),
            restates=self.restates,
            origin=self.origin,
        )

    def _explained(self, figure: Figure, evidence: tuple[Fact, ...], report_id: str) -> tuple[str, str]:
        if self.reason:
            return self.rule, self.reason
        if self.rule == "restated" and self.origin:
            place = f" ({evidence[0].place})" if evidence and evidence[0].place else ""
            should = "" if self.target is None else f"; it should be {reasons.shown(figure, self.target)}{place}"
            return (
                self.rule,
                f"It repeats the wrong figure {self.origin.text} {reasons.introduced(self.origin, report_id)}{should}.",
            )
        if self.entry and self.rule in _ABOUT_A_FACT:
            return self.rule, _ABOUT_A_FACT[self.rule](evidence[0])
        if self.entry:
            return reasons.mismatch(figure, evidence[0], evidence[1] if self.mistaken else None, self.stated)
        return self.rule, self._of_term(figure, evidence, report_id)

    def _of_term(self, figure: Figure, evidence: tuple[Fact, ...], report_id: str) -> str:
        assert self.term
        formula = self.term.formula
        formula = formula if len(formula) <= _LONGEST_FORMULA else f"{formula[:_LONGEST_FORMULA]}…"
        places = list(dict.fromkeys(fact.place for fact in evidence if fact.place))[:3]
        where = f" ({', '.join(places)})" if places else ""
        value = None if self.target is None else reasons.shown(figure, self.target)
        should = f"; from the sources' figures it is {value}{where}" if value else ""
        if not self.settled:
            if self.holds and not self.term.grounded:
                return f"It follows from {formula}, but the sources do not confirm every input."
            return f"It may be meant as {formula}, but the wording does not show whether it is."
        if self.term.wrong:
            origin = self.term.wrong[0][1]
            if self.holds:
                return f"Computed from the wrong figure {origin.text} {reasons.introduced(origin, report_id)}{should}."
            return f"It does not follow from {formula}, which rests on the wrong figure {origin.text}{should}."
        if self.holds:
            return f"It follows from {formula}{where}."
        if self.rule == "wrong-direction":
            return f"The change went the other way: {formula}{f' is {value}' if value else ''}{where}."
        return (
            f"{formula[:1].upper()}{formula[1:]} is {value}{where}."
            if value
            else f"It does not follow from {formula}{where}."
        )


def _operand(operand: Operand | Entry) -> Operand:
    if isinstance(operand, Operand):
        return operand
    return Operand(label=operand.series.label, text=operand.text, value=Decimal(f"{operand.value:.15g}"))


def unverified(rule: str, reason: str) -> Outcome:
    return Outcome(Verdict.UNVERIFIED, rule, reason=reason)


def computed(term: Term, rule: str, *, holds: bool, target: float | None) -> Outcome:
    """`holds`: the figure follows from the inputs as written. `target`: what it is from the true ones."""
    if not holds:
        verdict = Verdict.REFUTED
    elif term.wrong:
        verdict = Verdict.TAINTED
    else:
        verdict = Verdict.DERIVED if term.grounded and term.facts else Verdict.UNVERIFIED
    origin = term.wrong[0][1] if term.wrong and holds else None
    return Outcome(verdict, rule, term=term, holds=holds, target=target, confidence=term.confidence, origin=origin)
