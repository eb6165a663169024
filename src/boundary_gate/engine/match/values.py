"""Whether a figure and an amount are the same, allowing for rounding, hedges, units and unsaid scales."""

import math
from collections.abc import Callable
from functools import lru_cache

from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import MONEY, MULTIPLE, NAMED_UNITS, PERCENT, POINTS, is_physical
from boundary_gate.language.parse.vocabulary import stem
from boundary_gate.sources.facts.entries import Amount, Entry

THOUSANDS = (1.0, 1e3, 1e6, 1e9)
_HEDGE = 0.02  # the least that "about" widens a figure by
_HEDGED_ZEROS = 0.05  # "about 400" may be rounded to hundreds, but not by more than this
_PLAIN_ZEROS = 0.01  # likewise "63,100", with no hedge
_MAXIMUM = label_terms("maximum")[0]
_UNIT_NOUNS = {stem(name): unit for name, unit in NAMED_UNITS.items()}
_RATES = (PERCENT, POINTS)


def significant_digits(quantity: Quantity) -> int:
    digits = "".join(map(str, quantity.number.as_tuple().digits))
    return len(digits.rstrip("0") if quantity.step >= 1 else digits)


def targets(figure: Figure, amount: Amount) -> list[tuple[float, float]]:
    """What the figure's digits would be if it stated the amount, with the slack, for each way of reading them."""
    return [(amount.value / worth, amount.slack / worth) for worth in _worths(figure, amount)]


def _worths(figure: Figure, amount: Amount) -> list[float]:
    """What a 1 in the figure may be worth in the amount's unit. Empty if they measure different things."""
    mine, theirs = figure.dimension, amount.unit.dimension if amount.unit else None
    if theirs in _RATES:
        if mine is None:
            return [] if (figure.noun and figure.quantity.step == 1) or figure.quantity.scale else [1.0, 100.0]
        return [figure.factor] if mine in _RATES else [100.0] if mine == MULTIPLE and theirs == PERCENT else []
    if mine in _RATES:
        if theirs is None and mine == POINTS and figure.factor == 1:
            return [amount.shown_in or 1]  # the points of a score
        if theirs is not None or not amount.rate_like:
            return []
        worth = figure.factor * (amount.shown_in or 1)
        bare = abs(amount.value) / (amount.shown_in or 1)
        return [worth / 100] if amount.fraction and bare <= 1 else [worth] if bare <= 1000 else []
    if figure.unit and amount.unit and (figure.unit.symbol, amount.unit.symbol) == ("GBP", "lb"):
        return [figure.factor]  # the source's "pounds"
    counts_units = amount.unit and _UNIT_NOUNS.get(figure.noun) == amount.unit  # "310 overtime hours"
    if (mine and theirs and mine != theirs) or (
        mine is None and theirs not in (None, MONEY, MULTIPLE) and figure.noun and not counts_units
    ):
        return []
    if theirs is None and mine not in (None, MONEY):
        return [figure.factor * (amount.shown_in or 1)]
    size = figure.unit.size / amount.unit.size if figure.unit and amount.unit else 1.0
    return [worth * size for worth in _scales(figure, amount)] if mine in (None, MONEY) else [figure.factor * size]


def _scales(figure: Figure, amount: Amount) -> list[float]:
    stated, shown = figure.factor, amount.shown_in
    if shown is None:
        worths = [stated / scale for scale in THOUSANDS if scale <= stated or scale == 1]
        return [*worths, 1.0] if stated not in THOUSANDS else worths
    if figure.quantity.scale or figure.scale_is_near or stated < 1:
        uncounted = figure.dimension is None and shown > 1 and not amount.unit  # a head count in a table of millions
        return [stated, stated * shown] if uncounted else [stated]
    if figure.scale:
        return [stated, 1.0]
    in_full = figure.unit and not figure.tabular and figure.quantity.size >= 100
    if in_full and any(other.unit and other.quantity.scale for other in figure.sentence[:12]):
        return [1.0]  # beside "$5 million", "$226,589" is not in thousands
    return list(dict.fromkeys((max(shown, 1.0), *(THOUSANDS if figure.tabular and shown > 1 else (1.0,)))))


def allowance(quantity: Quantity, flat: float | None) -> float:
    """How far the true value may be from the digits written."""
    return _allowance(quantity.size, quantity.step, quantity.qualifier == "about", flat)


@lru_cache(maxsize=1024)
def _allowance(number: float, step: float, hedged: bool, flat: float | None) -> float:
    whole = f"{number:.0f}"
    zeros = len(whole) - len(whole.rstrip("0")) if step == 1 and number else 0
    half_step = step / 2
    if hedged:
        half_step = max(half_step, _HEDGE * number / (1 - _HEDGE), min(10**zeros / 2, _HEDGED_ZEROS * number))
    elif zeros and len(whole) - zeros > 1:
        half_step = max(half_step, min(10**zeros / 2, _PLAIN_ZEROS * number))
    return max(half_step, (flat or 0) * number) * (1 + 1e-9)


def digits_filter(quantity: Quantity, flat: float | None) -> Callable[[float], bool]:
    """A quick test of whether a number has the quantity's leading digits, at any power of ten."""
    number = quantity.size
    if not number or quantity.qualifier in ("over", "under") or (quantity.unit and quantity.unit.size != 1):
        return lambda other: True
    reach = -math.log10(max(0.1, 1 - 1.1 * allowance(quantity, flat) / number))
    mine = math.log10(number) - reach
    return lambda other: other != 0 and (math.log10(abs(other)) - mine) % 1 <= 2 * reach


def equals(quantity: Quantity, target: float, slack: float, flat: float | None) -> bool:
    """Whether the digits state this magnitude, taking a bound as a plain figure."""
    gap = abs(quantity.size - abs(target))
    return gap <= allowance(quantity, flat) + slack or gap <= (flat or 0) * abs(target) * (1 + 1e-9)


def satisfies(quantity: Quantity, target: float, slack: float, flat: float | None) -> bool:
    """Whether the figure is true of this magnitude: it equals it, or is a bound that it keeps."""
    number = quantity.size
    if quantity.qualifier == "over":
        return abs(target) + slack >= number * (1 - (flat or 1e-9))
    if quantity.qualifier == "under":
        return abs(target) - slack <= number * (1 + (flat or 1e-9))
    return equals(quantity, target, slack, flat)


def are_caps(figure: Figure, entry: Entry) -> bool:
    """Whether both give a limit. One of "up to $8,000" misstates one of $6,000, though it holds as a bound."""
    theirs = entry.series.figure
    return figure.quantity.is_cap and (bool(theirs and theirs.quantity.is_cap) or _MAXIMUM in entry.series.name)


def encloses(quantity: Quantity, target: float) -> bool:
    """Whether the quantity is one end of a range that holds this magnitude."""
    other = quantity.other_end
    return other is not None and min(quantity.size, other) <= abs(target) <= max(quantity.size, other)


def last_digit(quantity: Quantity) -> float:
    """What a computed figure of three or more digits may be off by, once rounded."""
    return quantity.step if len(quantity.number.as_tuple().digits) >= 3 else 0.0


def nearest(figure: Figure, options: list[tuple[float, float]]) -> tuple[float, float]:
    """The reading under which the writer was least far out."""
    number = figure.quantity.size or 1e-9
    return min(options, key=lambda option: abs(math.log(max(abs(option[0]), 1e-12) / number)))


def distance(quantity: Quantity, target: float) -> float:
    """The gap between the digits and a magnitude, as a share of the larger."""
    number = quantity.size
    return abs(number - abs(target)) / (max(number, abs(target)) or 1)


def is_scale_slip(quantity: Quantity, target: float) -> bool:
    """Whether the digits are right and only the power of ten is wrong."""
    ratio = abs(target) / quantity.size if quantity.size else 0
    if not 1e-30 < ratio < 1e30:
        return False
    power = round(math.log10(ratio))
    return (
        power != 0
        and equals(quantity, target / 10**power, 0, None)
        and (significant_digits(quantity) > 1 or power % 3 == 0)
    )


def is_unit_slip(figure: Figure, entry: Entry) -> bool:
    """Whether the digits are the fact's and only the unit is wrong, as in "126 hours" for 126 minutes."""
    mine, theirs = figure.unit, entry.unit
    differ = bool(mine and theirs and is_physical(mine.dimension) and mine.size != theirs.size)
    return differ and figure.quantity.size * figure.factor == abs(entry.value)


def is_wild(quantity: Quantity, target: float, factor: float) -> bool:
    """Whether the digits and a magnitude are more than `factor` times apart."""
    return distance(quantity, target) > 1 - 1 / factor
