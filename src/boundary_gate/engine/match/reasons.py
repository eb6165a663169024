"""The sentences that explain a comparison with a source."""

import math

from boundary_gate.engine.match.values import is_scale_slip
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.writing import describe
from boundary_gate.model.records import Fact

_LABEL_LENGTH = 70


def quoted(label: str) -> str:
    """A source's own words, kept short and marked as a quotation."""
    label = " ".join("".join(c if c.isprintable() else " " for c in label).replace('"', "'").split())
    return f'"{label if len(label) <= _LABEL_LENGTH else label[: _LABEL_LENGTH - 1] + "…"}"' if label else "this figure"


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


def other_sign(fact: Fact) -> str:
    return (
        f"The sign is wrong: {_subject(fact)} is {'' if fact.value < 0 else 'positive, '}{fact.text} ({_place(fact)})."
    )


def other_currency(fact: Fact) -> str:
    return f"The currency is wrong: {_subject(fact)} is {fact.text} ({_place(fact)})."


def other_unit(fact: Fact) -> str:
    return f"The unit is wrong: {_subject(fact)} is {fact.text} ({_place(fact)})."


def no_scale(fact: Fact) -> str:
    return f"{stated(fact)} but states no scale; give one with scale=."


def unclear(fact: Fact) -> str:
    return f"{stated(fact)}, but the wording does not show whether that is meant."


def coarser(fact: Fact) -> str:
    return f"{stated(fact)}, which is too rounded to confirm every digit."


def undated(fact: Fact) -> str:
    return f"{stated(fact)}, but the text does not give it that period."


def ambiguous(fact: Fact) -> str:
    return f'{stated(fact)}, where the point may group thousands; settle it with decimal="." or decimal=",".'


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
    if is_scale_slip(quantity, target):
        power = abs(round(math.log10(abs(target) / quantity.size)))
        return "wrong-scale", f"The scale is wrong by a factor of {10**power:,}: {should}."
    return "wrong-value", f"{stated(right)}, not {said}."


def within(fact: Fact) -> str:
    return f"{stated(fact)}, which keeps to this bound but may be about something else."
