"""What later figures may build on: a settled figure, as a term of arithmetic."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from boundary_gate.engine.terms import Term
from boundary_gate.language.parse.units import MONEY, unit_of
from boundary_gate.model.records import ACCEPTED, FAILING, Finding, Mention, Operand, Verdict

WRONG_TREND, WRONG_RANK = "wrong-trend", "wrong-rank"


def verdict_on_value(finding: Finding) -> Verdict:
    """A figure that is refuted only for the words around it is a sound input."""
    return Verdict.VERIFIED if finding.rule in (WRONG_TREND, WRONG_RANK) else finding.verdict


@dataclass(frozen=True, slots=True)
class Known:
    """A figure with a verdict."""

    term: Term
    verdict: Verdict
    finding: Finding
    mention: Mention
    said: float
    """The value as written, where `term` may hold the finer one from the sources."""


def _unsaid_scale(finding: Finding) -> float | None:
    """What "17,606" must be multiplied by to be the amount that it stands for; None if nothing says."""
    claim = finding.claim
    unit = unit_of(claim.unit)
    written = re.sub(r"[^\d.]", "", claim.text).strip(".")
    unscaled = written.replace(".", "", 1).isdecimal() and Decimal(written) == abs(claim.value)
    if (unit and unit.dimension != MONEY) or not unscaled:
        return 1.0
    value = abs(float(claim.value if finding.expected is None else finding.expected))
    facts = [
        fact for fact in finding.evidence if fact.value and fact.unit != "%" and finding.verdict != Verdict.UNVERIFIED
    ]
    if not facts or not value or not facts[0].scale_known:
        return None
    if finding.formula and "/" in finding.formula and value < 500 and claim.relation != "average":
        return 1.0  # a ratio
    return float(1000 ** max(0, math.floor(math.log(abs(float(facts[0].value)) / value, 1000) + 0.25)))


def know(finding: Finding, report_id: str, handoff: str | None, *, trusted: bool = True) -> Known:
    """What later figures may build on. A verdict that is not `trusted` counts as none."""
    claim = finding.claim
    verdict = verdict_on_value(finding) if trusted else Verdict.UNVERIFIED
    mention = Mention(text=claim.text, start=claim.start, end=claim.end, report_id=report_id, handoff=handoff)
    scale = _unsaid_scale(finding)
    said = float(claim.value) * (scale or 1)
    half_step = float(claim.precision or 0) * (scale or 1) / 2
    right = None if finding.expected is None else float(finding.expected) * (scale or 1)
    accepted = verdict in ACCEPTED and right is not None
    term = Term(
        used=right if accepted and right is not None else said,
        right=right if verdict in FAILING or accepted else said,
        slack=0.0 if accepted else half_step,
        unit=unit_of(claim.unit),
        shown_in=None if scale is None else scale if scale > 1 else _printed_scale(said, half_step),
        formula=claim.text.strip("()") if claim.value >= 0 else claim.text,
        operands=(Operand(label=claim.label, text=claim.text, value=claim.value, mention=mention),),
        facts=finding.evidence if finding.formula else finding.evidence[:1],
        wrong=((mention, finding.origin or mention),) if verdict in FAILING else (),
        confidence=finding.confidence or 1.0,
        grounded=verdict != Verdict.UNVERIFIED,
    )
    return Known(term, verdict, finding, mention, said)


def _printed_scale(value: float, half_step: float) -> float:
    """The largest of thousands, millions and billions that a value can have been rounded to."""
    return max((scale for scale in (1e3, 1e6, 1e9) if half_step * 2e3 >= scale and abs(value) >= scale), default=1.0)
