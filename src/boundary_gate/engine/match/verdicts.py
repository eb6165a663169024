"""Turn the fact that a figure is about into a verdict on it."""

from boundary_gate.engine.match import reasons
from boundary_gate.engine.match.certainty import is_sure
from boundary_gate.engine.match.comparison import Comparison, Rival
from boundary_gate.engine.match.values import (
    are_caps,
    encloses,
    equals,
    is_scale_slip,
    is_unit_slip,
    is_wild,
    satisfies,
    significant_digits,
)
from boundary_gate.engine.match.wording import CLOSE, PARTIAL, PERFECT
from boundary_gate.engine.outcome import Outcome, unverified
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.units import PERCENT, POINTS, currencies_differ, is_physical
from boundary_gate.model.records import Verdict
from boundary_gate.sources.facts.calendar import Timing
from boundary_gate.sources.facts.entries import Entry

_FARTHEST = 20  # a sentence's figure that is this many times out may well be another than the one meant


def confirm(comparison: Comparison, match: Rival, *, sure: bool = False) -> Outcome:
    figure, entry = comparison.figure, match.candidate.entry
    fact = entry.fact()
    target, slack = comparison.target(match)
    currency = entry.unit or entry.currency
    if currency and currencies_differ(figure.unit, currency):
        return Outcome(
            Verdict.REFUTED, "wrong-currency", reasons.other_currency(fact), (fact,), target, slack, currency.symbol
        )
    if not comparison.has_sign(match) and (sure or match.words >= PARTIAL):
        return Outcome(Verdict.REFUTED, "wrong-sign", reasons.other_sign(fact), (fact,), target, slack)
    reason = reasons.stated(fact)
    if entry.scale is None and figure.quantity.scale:
        twins = (r.candidate.entry for r in comparison.best if not r.agrees)
        if any(twin.scale and abs(twin.number) == abs(entry.number) for twin in twins) and is_sure(comparison):
            return refute(comparison, comparison.best[0], clear=True)
        # Stored data is rarely in thousands, so a match that needs it to be proves little.
        rescaled = entry.series.records and not satisfies(
            figure.quantity, entry.number / figure.factor, 0, comparison.flat
        )
        if rescaled or not satisfies(figure.quantity, target, slack, comparison.flat):
            return unverified("unknown-scale", reasons.no_scale(fact), (fact,))
        reason += "" if entry.series.records else ", though it states no scale"
    firm = (sure or match.words >= CLOSE) and match.same_kind and match.timing >= Timing.UNKNOWN
    return Outcome(
        Verdict.VERIFIED, "stated", f"{reason}.", (fact,), abs(target) * (figure.sign or 1), slack, firm=firm
    )


def refute(comparison: Comparison, top: Rival, *, clear: bool) -> Outcome:
    figure, entry = comparison.figure, top.candidate.entry
    fact = entry.fact()
    target, slack = comparison.target(top)
    one_cell = not top.series.prose and len({r.candidate.entry.value for r in comparison.tied}) == 1
    if is_unit_slip(figure, entry):
        return Outcome(Verdict.REFUTED, "wrong-unit", reasons.other_unit(fact), (fact,), target, slack)
    is_bound = figure.quantity.qualifier in ("over", "under") and not are_caps(figure, entry)
    in_range = encloses(figure.quantity, target) and not figure.operand_of  # in a formula, the dash is a minus
    if (one_cell and in_range) or (is_bound and satisfies(figure.quantity, target, slack, comparison.flat)):
        sure = clear and top.candidate.fit.named >= PERFECT
        return confirm(comparison, top) if sure else unverified("loose-bound", reasons.within(fact), (fact,))
    if _keeps_bound(figure.quantity, entry, target):
        return unverified("rounded-in-source", reasons.coarser(fact), (fact,))
    if entry.ambiguous and is_scale_slip(figure.quantity, target):
        return unverified("ambiguous-decimal", reasons.ambiguous(fact), (fact,))
    unlabelled = entry.unit is None and entry.scale is None and figure.dimension not in (PERCENT, POINTS)
    may_differ = is_physical(figure.dimension) or (entry.series.records and figure.unit)
    if unlabelled and may_differ and is_scale_slip(figure.quantity, target):
        return unverified("unknown-scale", reasons.no_scale(fact), (fact,))  # it may be in cents, or in metres
    if slack > figure.quantity.step / 2 and equals(figure.quantity, target, slack, comparison.flat):
        return unverified("rounded-in-source", reasons.coarser(fact), (fact,))
    mistaken = _copied_from(comparison, top)
    evidence = (fact, *([mistaken.fact()] if mistaken else []))
    rule, reason = reasons.mismatch(figure, fact, evidence[1] if mistaken else None, target)
    clear &= not (top.series.prose and rule == "wrong-value" and is_wild(figure.quantity, target, _FARTHEST))
    firm = top.words >= CLOSE and top.same_kind
    return Outcome(Verdict.REFUTED, rule, reason, evidence, target if clear else None, slack, firm=firm)


def _keeps_bound(quantity: Quantity, entry: Entry, target: float) -> bool:
    """Whether it may be the exact figure behind a source's "more than 700"."""
    on_its_side = entry.qualifier == ("over" if quantity.size > abs(target) else "under")
    is_finer = quantity.qualifier == "exact" and significant_digits(quantity) > len(f"{entry.number:g}".strip("-0."))
    return on_its_side and is_finer and not is_wild(quantity, target, 1.1)


def _copied_from(comparison: Comparison, top: Rival) -> Entry | None:
    """The fact that a wrong figure was probably taken from: another period's, or a neighbour's in the table."""
    figure, entry = comparison.figure, top.candidate.entry
    if figure.quantity.qualifier in ("over", "under"):
        return None
    agreeing = [r for r in comparison.rivals if r.agrees and (r.words >= CLOSE or r.series.group == top.series.group)]
    if agreeing:
        return max(agreeing, key=lambda r: r.series is top.series).candidate.entry
    if significant_digits(figure.quantity) < 3 or top.series.prose or not entry.number:
        return None
    worth = abs(comparison.target(top)[0] / entry.number)
    cells = (cell for series in top.candidate.source.tables.of_group(top.series.group) for cell in series.entries)
    return next((c for c in cells if c.when == entry.when and equals(figure.quantity, c.number * worth, 0, None)), None)
