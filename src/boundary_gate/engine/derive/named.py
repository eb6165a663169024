"""Judge a figure by the relations that its wording names."""

import math
from dataclasses import replace

from boundary_gate.engine.derive.terms import Term
from boundary_gate.engine.derive.verdicts import conclude, states
from boundary_gate.engine.match.values import (
    allowance,
    distance,
    encloses,
    is_wild,
    last_digit,
    nearest,
    significant_digits,
    targets,
)
from boundary_gate.engine.match.wording import is_vague
from boundary_gate.engine.outcome import SILENT, Outcome
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.labels import names_item
from boundary_gate.language.parse.units import currencies_differ
from boundary_gate.language.parse.vocabulary import ITEMS, PER_SHARE, RECASTING, is_specific

_CHANCE = 0.06  # the most that trying several loose readings may risk a match by luck
_POINTS_OUT = 13  # a percentage this near is a slip, however small the true one is
_BEYOND = frozenset(("~outside", "~assumed", "~forecast", "~altered"))


def luck(figure: Figure) -> float:
    """The chance that an unrelated value matches the figure, if such values spread over two powers of ten."""
    quantity = figure.quantity
    is_bound = quantity.qualifier in ("over", "under")
    return (
        0.15 if is_bound else 2 * (allowance(quantity, None) + last_digit(quantity)) / (quantity.size or 1e-9)
    ) / math.log(100)


def is_not_computed(figure: Figure) -> bool:
    """Whether it is a benchmark or a round assumption, which a calculation gives only by chance."""
    return "~outside" in figure.cues or ("~assumed" in figure.cues and significant_digits(figure.quantity) < 3)


def _sign_is_fixed(figure: Figure, rule: str, term: Term) -> bool:
    """Whether the sign of a result means something, rather than depending on print or on the order of operands."""
    printed_negative = any(float(operand.value) < 0 for operand in term.operands)
    if rule in ("change", "cagr"):
        unordered = any(token.text in ("difference", "differences", "gap") for token in figure.phrase)
        return not (printed_negative or unordered)
    signed = any(ITEMS[item].signed or ITEMS[item].unit == "%" for item in figure.label if item in ITEMS)
    return rule == "measure" and signed and "@tax_rate" not in figure.label


def _is_outflow(figure: Figure, term: Term) -> bool:
    """Whether a word gives the direction of a cost that the source prints as a negative."""
    items = [ITEMS[item] for item in figure.label if item in ITEMS]
    is_cost = bool(items) and not any(item.signed or item.either_way for item in items)
    worded = bool(figure.direction) and not (figure.quantity.sign or figure.working)
    return is_cost and worded and all(operand.value < 0 for operand in term.operands)


def _signed(figure: Figure, rule: str, term: Term, value: float) -> float:
    """The value with the sign that the figure should show."""
    if rule == "change" and _is_outflow(figure, term):
        return -value
    if _sign_is_fixed(figure, rule, term) and (
        figure.sign or rule == "measure" or figure.bare or (figure.tabular and not figure.working)
    ):
        return value
    agrees = -1 if term.used * (figure.sign or 1) < 0 else 1
    return value * agrees if term.wrong else abs(value) * (figure.sign or 1)


def _could_give(figure: Figure, term: Term) -> bool:
    """The plain rows' growth is not "organic" growth, even where the two are equal."""
    recast = (figure.label & RECASTING).difference(*(s.name | s.section | s.title for s in term.series))
    is_plain = bool(recast) and figure.relation == "change" and bool(term.series)
    return bool(targets(figure, term.amount())) and not currencies_differ(figure.unit, term.unit) and not is_plain


def judge(figure: Figure, readings: list[tuple[str, Term]], flat: float | None, report_id: str) -> Outcome:
    """Accept a figure that any fair reading gives; refute it only if the wording surely means one that does not."""
    if is_not_computed(figure):
        return SILENT
    usable = [(rule, t) for rule, t in readings if _could_give(figure, t)]
    guesses: set[float] = set()
    reversed_sign = SILENT
    for rule, term in sorted(usable, key=lambda reading: (not reading[1].sure, bool(reading[1].wrong))):
        if not (term.sure or term.wrong):
            guesses.add(term.used)
            if len(guesses) * luck(figure) > _CHANCE:
                continue
        value = next(
            (value for value, slack in targets(figure, term.amount()) if _gives(figure, term, value, slack, flat)), None
        )
        if value is None:
            continue
        target = (
            None
            if term.right is None
            else _signed(figure, rule, term, term.right * (value / term.used if term.used else 1))
        )
        holds = not value or (_signed(figure, rule, term, value) < 0) == (figure.sign < 0)
        outcome = replace(conclude(figure, term, rule, holds=holds, target=target, report_id=report_id), firm=term.sure)
        if holds:
            return outcome
        if (term.sure or significant_digits(figure.quantity) > 2) and not reversed_sign:
            reversed_sign = replace(outcome, rule="wrong-direction")
    return reversed_sign or _refute(figure, [(rule, t) for rule, t in usable if t.sure and not t.wrong], report_id)


def _gives(figure: Figure, term: Term, value: float, slack: float, flat: float | None) -> bool:
    """Whether the figure has a reading's magnitude. Nearly any value keeps a bound, so that takes a sure reading."""
    quantity = figure.quantity
    if quantity.qualifier in ("over", "under") and distance(quantity, value) > 0.1 and (term.wrong or not term.sure):
        return False
    if term.sure and not term.wrong and encloses(quantity, value):
        return True
    return states(figure, value, min(slack, 0.02 * abs(value) + quantity.step * term.is_percent), flat)


def _refute(figure: Figure, sure: list[tuple[str, Term]], report_id: str) -> Outcome:
    has_subject = any(map(is_specific, figure.label - {PER_SHARE})) or "total" in figure.label
    if not sure or not has_subject or figure.cues & _BEYOND or is_vague(figure):
        return SILENT
    if figure.relation == "share" and "~sum" in figure.cues:
        return SILENT  # "between them they make up 57%" is the share of more than the label names
    quantity, (rule, term) = figure.quantity, sure[0]
    values = [nearest(figure, targets(figure, term.amount()))[0] for _, term in sure]
    if not values[0]:
        return SILENT  # no change at all more likely means that one figure was found twice
    near_in_points = term.is_percent and abs(abs(values[0]) - quantity.size) < _POINTS_OUT
    if is_wild(quantity, values[0], 8 if rule == "measure" and figure.dimension else 2.5) and not near_in_points:
        return SILENT  # so far off that the words probably mean another calculation
    outcome = conclude(
        figure, term, rule, holds=False, target=_signed(figure, rule, term, values[0]), report_id=report_id
    )
    # Definitions that differ, or periods that are guessed, leave no one right value.
    agreed = max(map(abs, values)) - min(map(abs, values)) <= max(quantity.step, 0.002 * abs(values[0]))
    if not agreed and not names_item(figure.label) and len({s.group for _, t in sure for s in t.series}) > 2:
        return SILENT  # each segment has such a row, and the whole may be worded otherwise
    return replace(outcome, target=outcome.target if agreed else None, firm=figure.dating == Dating.STATED)
