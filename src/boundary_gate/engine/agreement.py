"""Whether a figure states a value, allowing for rounding, hedges, bounds, units and unsaid scales."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.conversions import Curve, degrees, factor_at
from boundary_gate.engine.profile import BOUNDS, Kind
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.units import (
    MONEY,
    MULTIPLE,
    NAMED_UNITS,
    PERCENT,
    POINTS,
    TEMPERATURES,
    TIME,
    Unit,
    is_physical,
)

THOUSANDS = (1.0, 1e3, 1e6, 1e9)
RATES = (PERCENT, POINTS)
_FACTORS = 4  # the most scales at which a figure's digits can be read against one value
READINGS = _FACTORS + len(Curve._fields)
"""How many numbers it takes to list the readings: the plain factors, and then a curve."""
_DIFFERENCES = frozenset(load("units")["compounds"]["differences"].split())
_METRES = NAMED_UNITS["m"]
_WORKING_WEEK: dict[tuple[str | None, ...], float] = {("week", "working day"): 5.0, ("working day", "week"): 0.2}
_HEDGE = 0.02  # the least that "about" widens a figure by
_HEDGED_ZEROS = 0.05  # "about 400" may be rounded to hundreds, but not by more than this
_PLAIN_ZEROS = 0.01  # likewise "63,100", with no hedge
_FAIR_ROUNDING = 0.15  # rounding confirms no amount that it moves further than this: "$2 billion" for 1.6
_WORST_ROUNDING = 0.3  # and one that it moves further than this is wrong: "$1 billion" for 0.6
_SHARE_ROUNDING = 0.05  # "three in four" confirms 70% to 80%
_ROUND_ODDS = 0.2  # "one in ten" is not wrong for one in eight or twelve


class Digits(NamedTuple):
    """A figure as written, or many: each field is a number or an array."""

    size: Any
    step: Any
    allowance: Any
    """How far the true value may be from the digits."""
    margin: Any
    """How far it may be without making them wrong."""
    bound: Any
    other_end: Any
    """The other end of its range; its own size if it is in none."""
    last_digit: Any
    """What it may be off by if it was computed from rounded inputs."""

    def equals(self, target: Any, slack: Any = 0.0) -> Any:
        """Whether the digits state this magnitude, taking a bound as a plain figure."""
        return abs(self.size - abs(target)) <= self.allowance + slack

    def bounds(self, target: Any) -> Any:
        """Whether it is a bound, or one end of a range, that the magnitude keeps to."""
        size = abs(target)
        return (self.bound * (size - self.size) > 0) | ((size - self.size) * (size - self.other_end) < 0)

    def holds(self, target: Any, slack: Any = 0.0) -> Any:
        return self.equals(target, slack) | self.bounds(target)


def orders_apart(digits: Digits, target: Any) -> Any:
    """How far a value is from being of the figure's size at all, from 0 to 1. It says nothing of whether they agree.

    It is 0 within a factor of five, and for the same digits at another scale.
    """
    power = np.log10((np.abs(target) + 1e-12) / (digits.size + 1e-12))
    slip = np.abs(power - np.rint(power)) < np.minimum(digits.allowance / (2 * digits.size + 1e-12), 0.01)
    return np.clip(np.abs(power) - 0.7, 0, 1) * ~slip * (digits.size > 0) * (target != 0)


def digits_of(figure: Figure, tolerance: float | None) -> Digits:
    quantity = figure.quantity
    size, step = quantity.size, quantity.step
    whole = f"{size:.0f}"
    zeros = len(whole) - len(whole.rstrip("0")) if step == 1 and size else 0
    allowance, margin = step / 2, 0.0
    if quantity.qualifier == "about":
        allowance = max(allowance, _HEDGE * size / (1 - _HEDGE), min(step * 10**zeros / 2, _HEDGED_ZEROS * size))
        margin = min(10.0**zeros / 2, (_FAIR_ROUNDING if step == 1 else _HEDGED_ZEROS) * size)
    elif zeros and len(whole) - zeros > 1:
        allowance = max(allowance, min(10.0**zeros / 2, _PLAIN_ZEROS * size))
    if step == 1 and size and figure.dimension not in (*RATES, MULTIPLE, TIME):
        allowance, margin = min(allowance, _FAIR_ROUNDING * size), max(margin, min(allowance, _WORST_ROUNDING * size))
    if quantity.out_of:
        allowance = min(allowance, _SHARE_ROUNDING * quantity.out_of)
    elif quantity.proportion == "one in" and size % 5 == 0:
        margin = max(margin, _ROUND_ODDS * size)
    allowance = max(allowance, size * (tolerance or 0) / (1 - (tolerance or 0))) * (1 + 1e-9)
    # In a formula the dash is a minus, and two bare or far-flung numbers are a pair.
    in_range = (
        quantity.other_end and figure.unit and not figure.operand_of and 0.45 * size < quantity.other_end < 2.2 * size
    )
    bound, other_end = BOUNDS.get(quantity.qualifier, 0), quantity.other_end if in_range else size
    if quantity.is_peak:  # it may be rounded up: "up to 15" for 14.2
        bound, other_end = 0, other_end if in_range else size - min(step * 10**zeros, _FAIR_ROUNDING * size)
    return Digits(
        size, step, allowance, max(margin, allowance), bound,
        other_end, step if len(quantity.number.as_tuple().digits) >= 3 else 0.0,
    )  # fmt: skip


def fits_another_unit(figure: Figure, digits: Digits, value: float) -> bool:
    """Whether a value with no unit would bear the figure out in some unit: 5400 does "90 minutes", in seconds."""
    if not (figure.unit and is_physical(figure.dimension)):
        return False
    if figure.dimension in TEMPERATURES:
        curve = degrees(to_celsius=figure.dimension == "celsius", sign=figure.sign or 1, is_difference=False)
        return bool(digits.equals(curve.slope * value + curve.offset))
    ratios = {unit.size / figure.unit.size for unit in NAMED_UNITS.values() if unit.dimension == figure.dimension}
    if figure.dimension == "data":
        ratios |= set(map(_in_binary, ratios))
    # Yards are too like metres to tell a conversion from a slip.
    return any(digits.equals(value * ratio / figure.factor) for ratio in ratios if not 0.8 < ratio < 1.25)


def significant_digits(quantity: Quantity) -> int:
    digits = "".join(map(str, quantity.number.as_tuple().digits))
    return len(digits.rstrip("0") if quantity.step >= 1 else digits)


class Notation(NamedTuple):
    """All that decides what a figure's digits are worth."""

    unit: Unit | None
    factor: float
    scale_stated: bool
    scale_noted: bool
    """A heading sets a scale, which may not reach it."""
    tabular: bool
    in_full: bool
    """It is a large amount beside others that state their scale, and so has none."""
    counts: bool
    out_of: float | None = None
    proportion: str | None = None
    no_offset: bool = False
    """It is a temperature that the offset between the scales must not be applied to."""
    below_zero: bool = False
    may_be_millions: bool = False
    """It is written as "3.2m", which is read as metres."""


def notation_of(figure: Figure) -> Notation:
    quantity = figure.quantity
    large = bool(figure.unit) and not figure.tabular and quantity.size >= 100
    return Notation(
        figure.unit,
        figure.factor,
        bool(quantity.scale or figure.scale_is_near or figure.factor < 1),
        bool(figure.scale),
        figure.tabular,
        large and any(other.unit and other.quantity.scale for other in figure.sentence[:12]),
        bool((figure.noun and quantity.step == 1) or quantity.scale),
        quantity.out_of,
        quantity.proportion,
        figure.dimension in TEMPERATURES and _takes_no_offset(figure),
        figure.dimension in TEMPERATURES and figure.sign < 0,
        quantity.unit == _METRES and quantity.end == quantity.digits[1] + 1,
    )


def _takes_no_offset(figure: Figure) -> bool:
    """A difference has none."""
    quantity = figure.quantity
    near = (token for token in figure.tokens if quantity.lead - 30 < token.start < quantity.end + 12)
    return figure.relation == "change" or any(token.text in _DIFFERENCES for token in near)


@lru_cache(maxsize=1 << 14)
def worths(figure: Notation, kind: Kind) -> tuple[float, ...]:
    """What a 1 in the figure may be worth in a value's unit, the plainest first, and then a `Curve`.

    NaN fills the rest. All are NaN if the two measure different things.
    """
    factors = (*_worths(figure, kind), *[np.nan] * _FACTORS)[:_FACTORS]
    return (*factors, *_curve(figure, kind))


def _curve(figure: Notation, kind: Kind) -> Curve:
    mine, theirs = (unit.dimension if unit else None for unit in (figure.unit, kind.unit))
    if mine != theirs and mine in TEMPERATURES and theirs in TEMPERATURES:
        return degrees(
            to_celsius=mine == "celsius", sign=-1 if figure.below_zero else 1, is_difference=figure.no_offset
        )
    if figure.proportion == "one in" and _may_be_share(kind):
        return Curve(whole=1.0 if kind.fraction else 100.0)
    return Curve()


def _worths(figure: Notation, kind: Kind) -> list[float]:
    mine, theirs = (unit.dimension if unit else None for unit in (figure.unit, kind.unit))
    shown = kind.shown_in or 1.0
    if mine is None and (figure.out_of or figure.proportion) and _may_be_share(kind):
        as_share = [(1 if kind.fraction else 100) / figure.out_of] if figure.out_of else []
        return as_share if theirs else [1.0, *as_share]  # a bare value may be the count itself
    if theirs in RATES:
        if mine is None:
            return [] if figure.scale_stated else [1.0] if figure.counts else [1.0, 100.0]
        return [figure.factor] if mine in RATES else [100.0] if mine == MULTIPLE and theirs == PERCENT else []
    if mine in RATES:
        as_printed = figure.factor * shown
        return [] if theirs else [as_printed / 100] if kind.fraction else [as_printed]
    symbols = tuple(unit.symbol if unit else None for unit in (figure.unit, kind.unit))
    if symbols == ("GBP", "lb") or (symbols == ("lb", "GBP") and figure.scale_stated):
        return [figure.factor]  # one of them says "pounds"
    if set(symbols) == {"mL", "ML"}:
        return [figure.factor]  # one of them is in capitals, or has lost them
    if mine and theirs and mine != theirs:
        return [1e6] if figure.may_be_millions and theirs == MONEY else []
    if theirs is None and mine not in (None, MONEY):
        return [figure.factor * shown, *[figure.factor] * (shown > 1), *[1e6] * figure.may_be_millions]
    if mine is None and kind.unit == _METRES and figure.factor == 1e6:
        return [1e6, 1.0]  # the source's "3.2m"
    size = figure.unit.size / kind.unit.size if figure.unit and kind.unit else 1.0
    if mine in (None, MONEY):
        return [worth * size for worth in _scales(figure, kind)]
    loosely = _in_binary(size) if mine == "data" else _WORKING_WEEK.get(symbols, size)
    return [figure.factor * each for each in dict.fromkeys((size, loosely))]


def _in_binary(ratio: float) -> float:
    """People write "64 GB" for 65,536 MB and for 64 GiB. A ratio of bits to bytes stays as it is."""
    steps = round(math.log(ratio, 1000))
    return 1024.0**steps if 0.85 < ratio / 1000.0**steps < 1.15 else ratio


def _may_be_share(kind: Kind) -> bool:
    return kind.unit.dimension in RATES if kind.unit else kind.fraction or kind.shown_in is None


def _scales(figure: Notation, kind: Kind) -> list[float]:
    stated, shown = figure.factor, kind.shown_in
    if shown is None:
        possible = [stated / scale for scale in THOUSANDS if scale <= stated or scale == 1]
        return [*possible, 1.0] if stated not in THOUSANDS else possible
    if figure.scale_stated:
        uncounted = figure.unit is None and shown > 1 and not kind.unit  # a head count in a table of millions
        return [stated, stated * shown] if uncounted else [stated]
    if figure.scale_noted:
        return [stated, 1.0]
    if figure.in_full or (shown < 1 and figure.unit):  # a pound sign on a number of pence is no unsaid scale
        return [1.0]
    if shown == 1e-3 and figure.counts:  # nor is "cores" on a number of millicores
        return [1.0]
    return list(dict.fromkeys((1.0, shown, *(THOUSANDS if figure.tabular and shown > 1 else ()))))


def nearest_reading(size: Array, values: Array, possible: Array) -> tuple[Array, Array]:
    """Of the worths along the last axis, the one under which the writer was least far out, and its number."""
    possible, curve = possible[..., :_FACTORS], possible[..., _FACTORS:]
    if not np.isnan(curve).all():  # it takes the first place that no factor has
        curved = factor_at(Curve(*np.moveaxis(curve, -1, 0)), size, values)
        possible = np.where(np.isnan(possible), curved[..., None], possible)
    off = np.abs(np.log((np.abs(values)[..., None] + 1e-300) / possible / (size[..., None] + 1e-300)))
    which = np.where(np.isnan(off), np.inf, off).argmin(-1)
    return np.take_along_axis(possible, which[..., None], -1)[..., 0], which
