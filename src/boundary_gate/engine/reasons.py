"""The sentences that explain a comparison with a source."""

import math

from boundary_gate.engine.agreement import digits_of, significant_digits
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.writing import describe
from boundary_gate.model import printable
from boundary_gate.model.records import Fact, Mention

_LABEL_LENGTH = 70


def quoted(label: str) -> str:
    """A source's own words, kept short and marked as a quotation."""
    return printable.quoted(label, _LABEL_LENGTH) if label.strip() else "this figure"


def _period(fact: Fact) -> str:
    period = fact.period
    if period and period.year and period.months == 12 and period.month in (None, 12):
        return str(period.year)
    return str(period or "")


def _place(fact: Fact) -> str:
    return ", ".join(filter(None, (" ".join(fact.source.split()), fact.place)))


def _subject(fact: Fact) -> str:
    return " for ".join(filter(None, (quoted(fact.label), _period(fact))))


def stated(fact: Fact) -> str:
    return f"The source gives {fact.text} as {_subject(fact)} ({_place(fact)})"


def cited(fact: Fact) -> str:
    return f"{fact.text}, {_subject(fact)} ({_place(fact)})"


def other_sign(fact: Fact) -> str:
    return (
        f"The sign is wrong: {_subject(fact)} is {'' if fact.value < 0 else 'positive, '}{fact.text} ({_place(fact)})."
    )


def other_currency(fact: Fact) -> str:
    return f"The currency is wrong: {_subject(fact)} is {fact.text} ({_place(fact)})."


def other_unit(fact: Fact) -> str:
    return f"The unit is wrong: {_subject(fact)} is {fact.text} ({_place(fact)})."


def other_bound(fact: Fact, qualifier: str) -> str:
    return f"The bound goes the other way: {_subject(fact)} is {qualifier} {fact.text} ({_place(fact)})."


def no_scale(fact: Fact) -> str:
    return f"{stated(fact)} but states no scale; give one with scale=."


def unclear(fact: Fact) -> str:
    return f"{stated(fact)}, but the wording does not show whether that is meant."


def coarser(fact: Fact) -> str:
    return f"{stated(fact)}, which is too rounded to confirm every digit."


def ambiguous(fact: Fact) -> str:
    return f'{stated(fact)}, where the point may group thousands; settle it with decimal="." or decimal=",".'


def scale_slip(figure: Figure, target: float) -> int:
    """How many powers of ten a figure is out by, if its digits are right; else 0."""
    quantity = figure.quantity
    ratio = abs(target) / quantity.size if quantity.size else 0
    power = round(math.log10(ratio)) if 1e-30 < ratio < 1e30 else 0
    is_slip = digits_of(figure, None).equals(target / 10.0**power) and (
        significant_digits(quantity) > 1 or power % 3 == 0
    )
    return abs(power) if is_slip else 0


def mismatch(figure: Figure, right: Fact, mistaken: Fact | None, target: float) -> tuple[str, str]:
    """The name of the slip, and a sentence that gives the right value and its place."""
    quantity = figure.quantity
    said = describe(quantity.size, quantity.step, figure.factor, figure.unit)
    if mistaken and mistaken.label == right.label and _period(mistaken) not in ("", _period(right)) and _period(right):
        return (
            "wrong-period",
            f"{said} is the {_period(mistaken)} figure; {_period(right)} is {right.text} ({_place(right)}).",
        )
    should = f"{_subject(right)} is {right.text} ({_place(right)})"
    if mistaken and mistaken.label != right.label:
        return "wrong-item", f"{said} is the figure for {quoted(mistaken.label)}; {should}."
    if power := scale_slip(figure, target):
        return "wrong-scale", f"The scale is wrong by a factor of {10**power:,}: {should}."
    return "wrong-value", f"{stated(right)}, not {said}."


def introduced(origin: Mention, report_id: str) -> str:
    """Words for where an error first stood."""
    if origin.report_id == report_id:
        return "in this handoff"
    return f"from {' '.join(origin.handoff.split())}" if origin.handoff else "from an earlier handoff"


def shown(figure: Figure, target: float) -> str:
    """A value in the figure's own terms."""
    step = min(figure.quantity.step, 0.1 if abs(target) < 20 else 1.0, 0.01 if abs(target) < 2 else 1.0)
    return describe(target, step, figure.factor, figure.unit)
