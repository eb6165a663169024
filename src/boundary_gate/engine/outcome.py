"""What a rule concludes about a figure, and how that becomes a public finding."""

from dataclasses import dataclass
from decimal import Decimal

from boundary_gate.engine.corrections import write_correction
from boundary_gate.language.claims.figure import Figure
from boundary_gate.model.records import ACCEPTED, FAILING, Fact, Finding, Mention, Operand, Verdict


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    rule: str
    reason: str
    evidence: tuple[Fact, ...] = ()
    target: float | None = None
    """The right value in the figure's own digits and scale, with its sign, where one value is clearly right."""
    slack: float = 0.0
    """How far rounding in the sources may have moved the target."""
    currency: str | None = None
    """The right currency, if the figure has another."""
    formula: str | None = None
    operands: tuple[Operand, ...] = ()
    restates: Mention | None = None
    origin: Mention | None = None
    firm: bool = True
    """False where the wording only loosely points to what the rule used."""

    fits: bool = True
    """False where the correction alone would make the arithmetic beside it untrue."""

    def __bool__(self) -> bool:
        return bool(self.rule)

    @property
    def accepted(self) -> bool:
        return self.verdict in ACCEPTED

    @property
    def failing(self) -> bool:
        return self.verdict in FAILING

    @property
    def refuted(self) -> bool:
        return self.verdict == Verdict.REFUTED

    @property
    def tainted(self) -> bool:
        return self.verdict == Verdict.TAINTED

    @property
    def unclear(self) -> bool:
        """Whether it only names a fact that the figure may be about."""
        return bool(self) and self.verdict == Verdict.UNVERIFIED and not self.firm

    @property
    def contradicts(self) -> bool:
        return self.refuted and self.firm

    def finding(self, figure: Figure, text: str) -> Finding:
        """The public record."""
        correction, fits = None, True
        if self.verdict in FAILING and self.target is not None:
            correction, fits = write_correction(figure, text, self.target, self.slack, self.currency)
        expected = None if self.target is None else Decimal(f"{Decimal(f'{self.target * figure.factor:.12g}'):f}")
        return Finding(
            claim=figure.claim(text),
            verdict=self.verdict,
            reason=self.reason,
            rule=self.rule,
            evidence=tuple(dict.fromkeys(self.evidence)),
            correction=correction,
            fits_wording=fits and self.fits,
            expected=expected,
            formula=self.formula,
            operands=self.operands,
            restates=self.restates,
            origin=self.origin,
        )


SILENT = Outcome(Verdict.UNVERIFIED, "", "", firm=False)
"""From a rule that has nothing to say."""


def unverified(rule: str, reason: str, evidence: tuple[Fact, ...] = ()) -> Outcome:
    return Outcome(Verdict.UNVERIFIED, rule, reason, evidence)
