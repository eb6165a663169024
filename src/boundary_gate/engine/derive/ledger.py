"""The figures seen so far, in this handoff and earlier ones, and what became of each."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from boundary_gate.engine.derive.terms import Term
from boundary_gate.language.claims.figure import NO_TERMS, Terms
from boundary_gate.language.parse.periods import When, when_of
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import MONEY, unit_of
from boundary_gate.language.parse.vocabulary import is_specific
from boundary_gate.model.records import ACCEPTED, FAILING, Fact, Finding, Mention, Operand, Verdict

_BUCKETS = 100  # for each power of ten
_MOST_MISSTATEMENTS = 6  # of one value
_REMEMBERED = 150  # the most recent figures that are searched; this keeps a long text linear


@dataclass(frozen=True, slots=True)
class Known:
    """A figure with a verdict, or a step inside shown arithmetic."""

    term: Term
    verdict: Verdict
    label: Terms = NO_TERMS
    """Its own words, with those of the fact that it was matched to."""
    when: When | None = None
    relation: str | None = None
    finding: Finding | None = None
    mention: Mention | None = None
    said: float = 0.0
    """The value as written, where `term` may hold the finer one from the sources."""

    @property
    def failing(self) -> bool:
        return self.verdict in FAILING


def _unsaid_scale(finding: Finding) -> float | None:
    """What "17,606" must be multiplied by to be the amount that it stands for; None if nothing says."""
    claim = finding.claim
    unit = unit_of(claim.unit)
    written = re.sub(r"[^\d.]", "", claim.text).strip(".")
    unscaled = written.replace(".", "", 1).isdecimal() and Decimal(written) == abs(claim.value)
    if (unit and unit.dimension != MONEY) or not unscaled:
        return 1.0
    value = abs(float(claim.value if finding.expected is None else finding.expected))
    facts = [fact for fact in finding.evidence if fact.value and fact.unit != "%"]
    if not facts or not value or not facts[0].scale_known:
        return None
    if finding.formula and "/" in finding.formula and value < 500 and claim.relation != "average":
        return 1.0  # a ratio
    return float(1000 ** max(0, math.floor(math.log(abs(float(facts[0].value)) / value, 1000) + 0.25)))


def know(finding: Finding, report_id: str, handoff: str | None, *, trusted: bool = True) -> Known:
    """What later figures may build on. A verdict that is not `trusted` counts as none."""
    claim = finding.claim
    verdict = finding.verdict if trusted else Verdict.UNVERIFIED
    mention = Mention(text=claim.text, start=claim.start, end=claim.end, report_id=report_id, handoff=handoff)
    scale = _unsaid_scale(finding)
    said = float(claim.value) * (scale or 1)
    half_step = float(claim.precision or 0) * (scale or 1) / 2
    right = None if finding.expected is None else float(finding.expected) * (scale or 1)
    accepted = verdict in ACCEPTED and right is not None
    stated = [fact.label for fact in finding.evidence[:1] if not finding.formula]
    term = Term(
        used=right if accepted and right is not None else said,
        right=right if verdict != Verdict.UNVERIFIED else said,
        slack=0.0 if accepted else half_step,
        unit=unit_of(claim.unit),
        shown_in=None if scale is None else scale if scale > 1 else _printed_scale(said, half_step),
        formula=claim.text.strip("()") if claim.value >= 0 else claim.text,
        operands=(Operand(label=claim.label, text=claim.text, value=claim.value, mention=mention),),
        facts=finding.evidence if finding.formula else finding.evidence[:1],
        wrong=((mention, finding.origin or mention),) if verdict in FAILING else (),
        grounded=verdict != Verdict.UNVERIFIED,
    )
    label = frozenset(term for text in (claim.label, *stated) for term in label_terms(text) if is_specific(term))
    dated = finding.evidence[0].period if stated and verdict == Verdict.VERIFIED else None
    return Known(term, verdict, label, when_of(dated or claim.period), claim.relation, finding, mention, said)


def know_step(term: Term) -> Known:
    """A value inside shown arithmetic, which the text has not stated itself."""
    verdict = Verdict.TAINTED if term.wrong else Verdict.DERIVED if term.grounded else Verdict.UNVERIFIED
    return Known(term, verdict, said=term.used)


def _printed_scale(value: float, half_step: float) -> float:
    """The largest of thousands, millions and billions that a value can have been rounded to."""
    return max((scale for scale in (1e3, 1e6, 1e9) if half_step * 2e3 >= scale and abs(value) >= scale), default=1.0)


def _bucket(value: float) -> int:
    return math.floor(_BUCKETS * math.log10(abs(value))) % _BUCKETS


class Ledger:
    def __init__(self) -> None:
        self._known: list[Known] = []
        self._failing: list[Known] = []
        self._by_digits: dict[int, list[tuple[int, Known]]] = defaultdict(list)

    def add(self, known: Known) -> None:
        self._known.append(known)
        if known.said:
            self._by_digits[_bucket(known.said)].append((len(self._known), known))
        if known.failing and known.finding:
            self._failing.append(known)

    def recent(self) -> list[Known]:
        """The latest first."""
        return self._known[: -_REMEMBERED - 1 : -1]

    def with_digits_of(self, quantity: Quantity) -> list[Known]:
        """The figures, however old, whose leading digits are near a quantity's at any scale; the latest first."""
        number = quantity.size
        spread = 0.1 if quantity.qualifier != "exact" else 0.03
        reach = math.ceil(_BUCKETS * math.log10(1 + max(spread, quantity.step / number)))
        buckets = {(_bucket(number) + step) % _BUCKETS for step in range(-reach, reach + 1)}
        found = [entry for bucket in buckets for entry in self._by_digits.get(bucket, ())[-40:]]
        return [known for _, known in sorted(found, key=lambda entry: -entry[0])]

    def doubts(self, value: float) -> bool:
        """Whether a handoff gave this value for something that it may well not belong to."""
        return 0 < abs(value) < math.inf and any(
            known.finding and known.finding.rule == "doubted" and math.isclose(abs(known.said), abs(value))
            for _, known in self._by_digits.get(_bucket(value), ())[-40:]
        )

    def every_failing(self) -> list[Known]:
        return self._failing[: -_REMEMBERED - 1 : -1]

    def misstatements(self, term: Term) -> Iterator[Term]:
        """The wrong values that handoffs have given for this one."""
        seen: set[float] = set()
        for known in self.every_failing():
            wrong = known.term
            right = (
                wrong.right
                if wrong.right is not None
                else next((float(f.value) for f in wrong.facts if isinstance(f, Fact)), None)
            )
            if (
                right
                and term.right
                and math.isclose(abs(right), abs(term.right), rel_tol=1e-6)
                and wrong.used not in seen
            ):
                if len(seen) == _MOST_MISSTATEMENTS:
                    return
                seen.add(wrong.used)
                flip = -1 if (right < 0) != (term.right < 0) else 1
                yield replace(
                    term,
                    used=flip * wrong.used,
                    slack=wrong.slack,
                    formula=wrong.formula,
                    operands=wrong.operands,
                    wrong=wrong.wrong,
                )
