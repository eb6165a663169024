"""Link a figure to an earlier mention of it, through rounding, rescaling and paraphrase."""

from boundary_gate.claims.figure import Dating, Figure
from boundary_gate.derive.ledger import Known, Ledger
from boundary_gate.derive.verdicts import conclude, evidence_of, introduced, shown
from boundary_gate.match.values import THOUSANDS, allowance, distance, satisfies, significant_digits, targets
from boundary_gate.model import Verdict
from boundary_gate.outcome import Outcome
from boundary_gate.parse.units import MONEY, MULTIPLE, PERCENT, POINTS, currencies_differ
from boundary_gate.parse.vocabulary import family, is_specific, other_item

_BOUND_REACH = 0.08  # "over $6 billion" repeats 6.05, and not 9


def _worths(figure: Figure, known: Known) -> list[float]:
    """What the earlier value is multiplied by to be in the figure's digits."""
    term = known.term
    if currencies_differ(figure.unit, term.unit):
        return []
    found = [target for target, _ in targets(figure, term.amount(1.0))]
    if term.unit is None and figure.dimension in (PERCENT, POINTS):
        found += [100 / figure.factor, 1 / figure.factor]
    if figure.dimension in (None, MONEY) and (term.unit is None or term.unit.dimension == MONEY):
        if term.shown_in is None:
            found += [scale / figure.factor for scale in THOUSANDS]
        if figure.operand_of and not figure.quantity.scale:
            found += [1 / scale for scale in THOUSANDS]
    return (
        found
        if not (figure.dimension not in (None, MONEY, PERCENT, POINTS, MULTIPLE) and term.unit is None)
        or significant_digits(figure.quantity) > 2
        else []
    )


def _repeats(figure: Figure, known: Known, flat: float | None) -> float | None:
    """The multiplier under which the figure repeats the earlier one, if it does."""
    quantity = figure.quantity
    number, allowed = quantity.size, allowance(quantity, flat)
    for worth in _worths(figure, known):
        value = abs(known.term.used * worth)
        said = abs(known.said * worth)
        slack = known.term.slack * worth if not known.finding else 0.0
        if quantity.qualifier in ("over", "under"):
            if satisfies(quantity, value, slack, flat) and distance(quantity, value) < _BOUND_REACH:
                return worth
        elif abs(number - value) <= allowed + slack or abs(number - said) <= allowed:
            return worth
    return None


def _closeness(figure: Figure, known: Known) -> int:
    """2 if the two are worded alike, 1 if nothing speaks against it, 0 if they are about different things."""
    if not figure.label or not known.finding:
        return 1 if figure.operand_of or figure.tabular or significant_digits(figure.quantity) > 2 else 0
    when = figure.when
    if (
        figure.dating == Dating.STATED
        and when
        and known.when
        and known.verdict == Verdict.VERIFIED
        and not figure.relation
    ):
        if when.year and known.when.year and when.year != known.when.year and known.when.month in (None, 12):
            return 0
    if {figure.relation, known.relation} == {"share", "change"} and significant_digits(figure.quantity) < 3:
        return 0
    near = family(figure.label | figure.subject)
    if not near.isdisjoint(family(known.label)):
        return 2
    digits = significant_digits(figure.quantity)
    if other_item(figure.label, known.label):
        return int(
            digits > 3
            or (
                digits == 3
                and known.verdict != Verdict.VERIFIED
                and (figure.dimension != PERCENT or figure.relation == known.relation)
            )
        )
    if any(is_specific(term) and term in known.label for term in figure.context | figure.earlier_words):
        return 1
    rate = figure.dimension in (PERCENT, POINTS, MULTIPLE)
    return int(
        digits > 2
        or (digits == 2 and (not rate or (figure.relation == known.relation and figure.relation is not None)))
    )


def find_mention(figure: Figure, ledger: Ledger, flat: float | None) -> tuple[Known, float, int] | None:
    """The earlier figure that this one repeats, the multiplier between them, and how alike their words are."""
    if not figure.quantity.number or "~outside" in figure.cues:
        return None
    found = []
    for age, known in enumerate(ledger.with_digits_of(figure.quantity)):
        if (worth := _repeats(figure, known, flat)) and (closeness := _closeness(figure, known)):
            exact = distance(figure.quantity, known.said * worth) < 1e-9
            settled = known.verdict != Verdict.UNVERIFIED
            found.append(
                ((settled, closeness, exact, known.relation == figure.relation, -age), known, worth, closeness)
            )
    return max(found, key=lambda entry: entry[0])[1:] if found else None


def repeat_outcome(figure: Figure, known: Known, worth: float, report_id: str) -> Outcome:
    """The verdict that a figure takes over from the one that it repeats."""
    term, earlier = known.term, known.finding
    sign = figure.sign or 1
    # A word such as "fell" may carry the sign that the earlier figure had in its digits, or the reverse.
    flip = -1 if term.used and (term.used < 0) != (sign < 0) else 1
    target = None if term.right is None else term.right * worth * flip
    reversed_change = (
        flip < 0 and figure.direction and known.relation == figure.relation == "change" and not figure.of_size
    )
    if earlier is None or known.mention is None:
        return conclude(figure, term, "shown-step", holds=True, target=target, report_id=report_id)
    first = earlier.restates or known.mention
    outcome = Outcome(
        known.verdict,
        "restated",
        earlier.reason,
        evidence_of(term),
        target,
        formula=earlier.formula,
        operands=earlier.operands,
        restates=first,
    )
    if known.verdict == Verdict.UNVERIFIED:
        outcome.target, outcome.reason = (
            None,
            f"It repeats {first.text} {introduced(first, report_id)}, which the sources do not settle.",
        )
    elif known.failing:
        outcome.origin = earlier.origin or first
        outcome.evidence = earlier.evidence
        repeats = f"It repeats {first.text} {introduced(first, report_id)}"
        outcome.reason = (
            f"{repeats}: {earlier.reason[0].lower()}{earlier.reason[1:]}" if not earlier.restates else earlier.reason
        )
        if (
            target is not None
            and target * sign > 0
            and abs(figure.quantity.size - abs(target)) <= figure.quantity.step / 2
            and figure.quantity.qualifier in ("exact", "about")
            and not figure.operand_of
            and earlier.rule != "wrong-currency"
        ):
            outcome.verdict, outcome.origin = Verdict.DERIVED if earlier.formula else Verdict.VERIFIED, None
            outcome.reason = f"At this precision it agrees with {shown(figure, target)}, the value from the sources."
    elif reversed_change and target is not None and (known.said < 0 or earlier.claim.text.startswith("+")):
        outcome.verdict, outcome.rule, outcome.target = Verdict.REFUTED, "wrong-direction", -target
        outcome.reason = f"The direction is wrong: the change is {shown(figure, -target)}."
    return outcome
