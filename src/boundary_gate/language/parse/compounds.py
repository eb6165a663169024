"""Neighbouring amounts that belong together: ranges, scores, spreads, durations and rates."""

import re
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.hedges import follows_bound
from boundary_gate.language.parse.units import MONEY, PERCENT_UNIT, any_of, is_physical, per
from boundary_gate.language.parse.vocabulary import words

if TYPE_CHECKING:
    from boundary_gate.language.parse.quantities import Quantity

_RANGE_LINK = re.compile(r" ?[-–—] ?| (?:to|and|or) ")
_SPREAD_LINK = re.compile(r" ?\(?± {0,4}")
_NAMED_SPREAD_LINK = re.compile(rf"[,;]? \(?(?:{any_of(words('groups', 'spreads'))})[ =:]{{1,3}}", re.I)
_SIDES_LINK = re.compile(r" ?[x×] ?| by ")
_PAIR_LINK = re.compile(r" (?:vs\.?|versus) | ?→ {0,3}")
_PART_LINK = re.compile(r" ?|,? and |, ")
_RATE_LINK = re.compile(r" ?/ ?| per | in ")
_PROPORTION_LINK = re.compile(r"[ -](?:in|out of)(?: every)?[ -]")
_ONE_IN = re.compile(rf"(?<![\w.,-])(?:one|1){_PROPORTION_LINK.pattern}$", re.I)
_ROUND_WHOLES = (*range(3, 11), 20, 100, 1000)
_SMALLER: dict[str, str] = load("units")["compounds"]["pairs"]
_SCORE_BEFORE = re.compile(rf"\b(?:{any_of(words('scores', 'before'))})\b[^\d,;]{{0,30}}$", re.I)
_SCORE_AFTER = re.compile(rf" (?:[a-z]+ )?(?:{any_of(words('scores', 'after'))})\b", re.I)


def join_neighbours(text: str, found: list["Quantity"]) -> list["Quantity"]:
    """Make one quantity of the parts of a duration or a rate, and let the ends of a range share their unit."""
    joined = found[:1]
    for quantity in found[1:]:
        if whole := _in_two_units(text, joined[-1], quantity) or _rate(text, joined[-1], quantity):
            joined[-1] = whole
        else:
            joined.append(quantity)
    for first, second in zip(joined[-2::-1], joined[:0:-1], strict=True):
        if _is_score(text, first, second):
            first.form = second.form = "score"
        elif _SPREAD_LINK.fullmatch(text, first.end, second.start):
            second.form = "spread"
            if second.unit != PERCENT_UNIT or first.size <= 100:  # "1,200 ± 5%" is no percentage
                first.unit, first.scale = first.unit or second.unit, first.scale or second.scale
            second.unit = second.unit or first.unit
        elif second.dimension == "length" and _SIDES_LINK.fullmatch(text, first.end, second.start):
            first.unit = first.unit or (second.unit if first.step < 1 or first.size > 12 else None)  # not "4x100 m"
        elif _has_unit_after_spread(text, first, second):
            first.unit = first.unit or second.unit
        elif _PAIR_LINK.fullmatch(text, first.end, second.start):
            if is_physical(second.dimension) and not (first.scale or second.scale):  # "10.2 vs. 10.8 months"
                first.unit = first.unit or second.unit
        else:
            _share_range_unit(text, first, second)
    return joined


def _has_unit_after_spread(text: str, mean: "Quantity", spread: "Quantity") -> bool:
    """As in "54.2 (11.3) years" and "54.2, SD 11.3 years"."""
    if spread.bracketed:
        return spread.start == mean.end + 1 and text[spread.end - 1] != ")"
    return is_physical(spread.dimension) and bool(_NAMED_SPREAD_LINK.fullmatch(text, mean.end, spread.start))


def read_proportions(text: str, found: list["Quantity"]) -> None:
    """Mark the numbers of "three in four" and "one in five", which state a share between them."""
    for at, whole in enumerate(found):
        if not (text.endswith(("in ", "in-", "of ", "every "), 0, whole.start) and _is_count(whole)):
            continue
        part = found[at - 1] if at and _PROPORTION_LINK.fullmatch(text, found[at - 1].end, whole.start) else None
        if whole.size > 1 and (one := _ONE_IN.search(text, max(0, whole.start - 18), whole.start)):
            # "Fewer than one in ten" fixes no number in place of the ten.
            whole.proportion = "term" if follows_bound(text, one.start()) else "one in"
            if part:
                part.proportion = "term"
            if whole.proportion == "one in":
                whole.parts = (_as_percent(whole, 1 / whole.size),)
        elif part and _is_count(part) and 1 < part.size < whole.size and whole.size in _ROUND_WHOLES:
            part.out_of, whole.proportion = whole.size, "term"
            if part.qualifier in ("exact", "about"):
                part.parts = whole.parts = (_as_percent(part, part.size / whole.size),)


def _as_percent(quantity: "Quantity", share: float) -> "Quantity":
    """The percentage that a proportion states, about as roughly as "a fifth" does."""
    number = Decimal(f"{Decimal(f'{100 * share:.2g}'):f}")
    return replace(quantity, number=number, unit=PERCENT_UNIT, vagueness=min(6.0, 30 * share))


def _is_count(quantity: "Quantity") -> bool:
    return quantity.step == 1 and not (quantity.unit or quantity.scale or quantity.sign) and quantity.form == "plain"


def _follows_between(text: str, quantity: "Quantity") -> bool:
    return text[max(0, quantity.lead - 8) : quantity.lead].lower() == "between "


def _in_two_units(text: str, first: "Quantity", second: "Quantity") -> "Quantity | None":
    """As in "2 hours and 20 minutes", which is counted in its smaller unit."""
    if not (first.unit and second.unit and _SMALLER.get(first.unit.symbol) == second.unit.symbol):
        return None
    ratio = round(first.unit.size / second.unit.size)
    if first.step != 1 or second.size >= ratio or first.form != "plain" or _follows_between(text, first):
        return None
    if not _PART_LINK.fullmatch(text, first.end, second.start) or text.startswith(", respectively", second.end):
        return None
    return replace(
        first,
        end=second.end,
        digits=(first.digits[0], second.digits[1]),
        number=first.number * ratio + second.number,
        unit=second.unit,
        pieces=(*(first.pieces or [first]), second),
    )


def _rate(text: str, first: "Quantity", second: "Quantity") -> "Quantity | None":
    """As in "125 mg/5 mL", which is 125 of the unit mg/5 mL."""
    if not (first.unit and second.unit and second.size > 0) or second.scale or first.parts:
        return None
    link = _RATE_LINK.fullmatch(text, first.end, second.start)
    if not link or first.dimension not in ("mass", "substance", "potency") or second.dimension != "volume":
        return None
    return replace(first, end=second.end, unit=per(first.unit, second.unit, second.size), parts=(first, second))


def _is_score(text: str, first: "Quantity", second: "Quantity") -> bool:
    if text[first.end : second.start] not in ("-", "–") or second.unit or second.scale or first.unit:
        return False
    said = _SCORE_AFTER.match(text, second.end) or _SCORE_BEFORE.search(text, max(0, first.start - 40), first.start)
    return first.step == second.step == 1 and bool(said)


def _share_range_unit(text: str, first: "Quantity", second: "Quantity") -> None:
    """In "$10-12 million" and "5 to 7%", each end has what the other writes."""
    link = _RANGE_LINK.fullmatch(text, first.end, second.start)
    if not link or (first.unit and second.unit and first.dimension != second.dimension):
        return
    if link[0] == " and " and not _follows_between(text, first):
        return
    if second.number > 40 * first.number > 0 and link[0] == " or ":
        return  # "0.18 or 18%" is one figure twice
    if first.unit == PERCENT_UNIT and second.scale:
        return  # "grew 8% to 16.8 million"
    first.ranged = True
    if first.scale is None and second.scale and first.number <= 10 * second.number and not first.number > 999:
        first.scale = second.scale
    if not (first.unit is None and second.dimension == MONEY and second.start < second.digits[0]):
        first.unit = first.unit or second.unit
    if link[0] not in (" to ", " or ") and first.size * (first.scale or 1) < second.size * (second.scale or 1):
        ratio = (second.scale or 1) / (first.scale or 1)
        first.other_end, second.other_end = second.size * ratio, first.size / ratio
    if first.dimension == MONEY:
        second.unit = second.unit or first.unit
