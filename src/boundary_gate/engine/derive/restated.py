"""Link a figure to an earlier mention of it, through rounding, rescaling and paraphrase."""

from dataclasses import replace
from enum import IntEnum

from boundary_gate.engine.derive.ledger import Known, Ledger
from boundary_gate.engine.derive.verdicts import conclude, evidence_of, introduced, shown
from boundary_gate.engine.match.values import THOUSANDS, allowance, distance, satisfies, significant_digits, targets
from boundary_gate.engine.outcome import SILENT, Outcome
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS, currencies_differ, is_physical
from boundary_gate.language.parse.vocabulary import family, is_specific, other_item
from boundary_gate.model.records import Finding, Mention, Verdict

_BOUND_REACH = 0.08  # "over $6 billion" repeats 6.05, and not 9


class _Likeness(IntEnum):
    OTHER = 0
    POSSIBLE = 1
    """The words do not say, and the value is distinctive enough."""
    ALIKE = 2


def check_repeat(figure: Figure, ledger: Ledger, flat: float | None, report_id: str) -> Outcome:
    """The verdict that a figure takes over from the one that it repeats. It is firm if the two are worded alike."""
    if not figure.quantity.number or "~outside" in figure.cues:
        return SILENT
    found = []
    for age, known in enumerate(ledger.with_digits_of(figure.quantity)):
        if (worth := _repeats(figure, known, flat)) and (likeness := _likeness(figure, known)):
            exact = distance(figure.quantity, known.said * worth) < 1e-9
            rounds = _rounds_to(figure, known.said * worth) or _rounds_to(figure, known.term.used * worth)
            if likeness == _Likeness.POSSIBLE and figure.quantity.qualifier == "about" and not rounds:
                continue  # neither the words nor the digits are that figure's
            rank = (
                known.verdict != Verdict.UNVERIFIED,
                likeness,
                exact + rounds,
                known.relation == figure.relation,
                -age,
            )
            found.append((rank, known, worth))
    if not found:
        return SILENT
    rank, known, worth = max(found, key=lambda entry: entry[0])
    return replace(_take_over(figure, known, worth, report_id), firm=rank[1] == _Likeness.ALIKE)


def _rounds_to(figure: Figure, value: float) -> bool:
    quantity = figure.quantity
    return distance(quantity, value) < 0.02 or abs(quantity.size - abs(value)) <= quantity.step / 2


def _worths(figure: Figure, known: Known) -> list[float]:
    """What the earlier value may be multiplied by to be in the figure's digits."""
    term = known.term
    unit_unsaid = is_physical(figure.dimension) and term.unit is None
    if currencies_differ(figure.unit, term.unit) or (unit_unsaid and significant_digits(figure.quantity) < 3):
        return []
    found = [target for target, _ in targets(figure, term.amount(1.0))]
    if term.unit is None and figure.dimension in (PERCENT, POINTS):
        found += [100 / figure.factor, 1 / figure.factor]
    if figure.dimension in (None, MONEY) and (term.unit is None or term.unit.dimension == MONEY):
        if term.shown_in is None:
            found += [scale / figure.factor for scale in THOUSANDS]
        if figure.operand_of and not figure.quantity.scale:
            found += [1 / scale for scale in THOUSANDS]
    return found


def _repeats(figure: Figure, known: Known, flat: float | None) -> float | None:
    """The multiplier under which the figure repeats the earlier one, if it does."""
    quantity = figure.quantity
    allowed = allowance(quantity, flat)
    for worth in _worths(figure, known):
        value, said = abs(known.term.used * worth), abs(known.said * worth)
        slack = 0.0 if known.finding else known.term.slack * worth
        if quantity.qualifier in ("over", "under"):
            if satisfies(quantity, value, slack, flat) and distance(quantity, value) < _BOUND_REACH:
                return worth
        elif abs(quantity.size - value) <= allowed + slack or abs(quantity.size - said) <= allowed:
            return worth
    return None


def _likeness(figure: Figure, known: Known) -> _Likeness:
    digits = significant_digits(figure.quantity)
    if not figure.label or not known.finding:
        return _Likeness(bool(figure.operand_of) or figure.tabular or digits > 2)
    if _is_another_year(figure, known) or ({figure.relation, known.relation} == {"share", "change"} and digits < 3):
        return _Likeness.OTHER
    if figure.dimension == MULTIPLE and known.term.is_percent and known.relation == "change":
        return _Likeness.OTHER  # what grew by 250% is not 2.5 times anything
    if "~assumed" in figure.cues and family(figure.label).isdisjoint(family(known.label)):
        return _Likeness.OTHER
    if not family(figure.label | figure.subject).isdisjoint(family(known.label)):
        return _Likeness.OTHER if _is_another_scope(figure, known) else _Likeness.ALIKE
    is_rate, same_relation = figure.dimension in (PERCENT, POINTS, MULTIPLE), figure.relation == known.relation
    if known.verdict == Verdict.VERIFIED and figure.direct and any(map(is_specific, figure.label)):
        return _Likeness.OTHER  # "X was $5" gives a source's figure to something else
    if other_item(figure.label, known.label):
        return _Likeness(
            digits > 3 or (digits == 3 and known.verdict != Verdict.VERIFIED and (same_relation or not is_rate))
        )
    if any(is_specific(term) for term in known.label & (figure.context | figure.earlier_words)):
        return _Likeness.POSSIBLE
    own_words = sum(map(is_specific, figure.firm))
    level_for_change = figure.direct and figure.relation is None and known.relation == "change"
    if (own_words and level_for_change) if is_rate else (own_words > (not figure.direct) and digits < 3):
        return _Likeness.OTHER  # its own words make it something else
    return _Likeness(digits > 2 or (digits == 2 and (not is_rate or (same_relation and figure.relation is not None))))


def _is_another_year(figure: Figure, known: Known) -> bool:
    mine, theirs = figure.when, known.when
    if figure.dating != Dating.STATED or figure.relation or known.verdict != Verdict.VERIFIED or not (mine and theirs):
        return False
    return bool(mine.year and theirs.year) and mine.year != theirs.year and theirs.month in (None, 12)


def _is_another_scope(figure: Figure, known: Known) -> bool:
    """Whether each has a name that the other lacks, as "Leeds sales" and "York sales" do."""
    mine = {term for term in figure.firm - known.label if is_specific(term) and term[0] != "@"}
    theirs = {term for term in known.label - figure.label - figure.context - figure.subject if term[0] != "@"}
    return known.verdict == Verdict.VERIFIED and figure.direct and bool(mine and theirs)


def _take_over(figure: Figure, known: Known, worth: float, report_id: str) -> Outcome:
    term, earlier = known.term, known.finding
    # A word such as "fell" may carry the sign that the earlier figure had in its digits, or the reverse.
    flip = -1 if term.used and (term.used < 0) != (figure.sign < 0) else 1
    if figure.sign and figure.sign * (term.right or 0) > 0 > term.used * (term.right or 0):
        flip = 1  # the earlier figure had the wrong sign, and this one has the right one
    target = None if term.right is None else term.right * worth * flip
    if earlier is None or known.mention is None:
        return conclude(figure, term, "shown-step", holds=True, target=target, report_id=report_id)
    first = earlier.restates or known.mention
    repeats = f"It repeats {first.text} {introduced(first, report_id)}"
    outcome = Outcome(
        known.verdict, "restated", earlier.reason, evidence_of(term), target,
        formula=earlier.formula, operands=earlier.operands, restates=first,
    )  # fmt: skip
    if known.verdict == Verdict.UNVERIFIED:
        return replace(outcome, target=None, reason=f"{repeats}, which the sources do not settle.")
    if known.failing:
        return _of_error(figure, outcome, earlier, first, repeats)
    both_directed = figure.direction and not figure.of_size and (known.said < 0 or earlier.claim.text.startswith("+"))
    if flip < 0 and target is not None and both_directed and known.relation == figure.relation == "change":
        reason = f"The direction is wrong: the change is {shown(figure, -target)}."
        return replace(outcome, verdict=Verdict.REFUTED, rule="wrong-direction", target=-target, reason=reason)
    return outcome


def _of_error(figure: Figure, outcome: Outcome, earlier: Finding, first: Mention, repeats: str) -> Outcome:
    """The repeat of a wrong figure is wrong too, unless it is rounded so far that the error is gone."""
    quantity, target = figure.quantity, outcome.target
    copied = figure.operand_of and not quantity.sign
    may_be_right = quantity.qualifier in ("exact", "about") and not copied and earlier.rule != "wrong-currency"
    if target is not None and may_be_right and abs((figure.sign or 1) * quantity.size - target) <= quantity.step / 2:
        reason = f"At this precision it agrees with {shown(figure, target)}, the value from the sources."
        return replace(outcome, verdict=Verdict.DERIVED if earlier.formula else Verdict.VERIFIED, reason=reason)
    reason = earlier.reason if earlier.restates else f"{repeats}: {earlier.reason[:1].lower()}{earlier.reason[1:]}"
    return replace(outcome, reason=reason, evidence=earlier.evidence, origin=earlier.origin or first)
