"""Whether a figure states a value, allowing for rounding, hedges, bounds, units and unsaid scales."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from boundary_gate.engine import conversions
from boundary_gate.engine.arrays import Array
from boundary_gate.engine.profile import BOUNDS, Kind
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS, TEMPERATURES, TIME, Unit

THOUSANDS = (1.0, 1e3, 1e6, 1e9)
RATES = (PERCENT, POINTS)
READINGS = 4
"""The most ways in which a figure's digits can be read against one value."""
_DIFFERENCES = frozenset(load("units")["compounds"]["differences"].split())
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
    )


def _takes_no_offset(figure: Figure) -> bool:
    """A difference has none. Below zero there is one, but no factor can stand for it."""
    quantity = figure.quantity
    near = (token for token in figure.tokens if quantity.lead - 30 < token.start < quantity.end + 12)
    return figure.relation == "change" or figure.sign < 0 or any(token.text in _DIFFERENCES for token in near)


@lru_cache(maxsize=1 << 14)
def worths(figure: Notation, kind: Kind) -> tuple[float, ...]:
    """What a 1 in the figure may be worth in a value's unit, the plainest first. NaN fills the rest.

    All are NaN if the two measure different things. A negative is a code of `conversions`.
    """
    return (*_worths(figure, kind), *[np.nan] * READINGS)[:READINGS]


def _worths(figure: Notation, kind: Kind) -> list[float]:
    mine, theirs = (unit.dimension if unit else None for unit in (figure.unit, kind.unit))
    shown = kind.shown_in or 1.0
    if mine is None and (figure.out_of or figure.proportion) and (shares := _as_share(figure, kind)) is not None:
        return shares
    if mine != theirs and mine in TEMPERATURES and theirs in TEMPERATURES:
        if mine == "celsius":
            return [conversions.RISE_TO_CELSIUS if figure.no_offset else conversions.TO_CELSIUS]
        return [conversions.RISE_TO_FAHRENHEIT if figure.no_offset else conversions.TO_FAHRENHEIT]
    if theirs in RATES:
        if mine is None:
            return [] if figure.scale_stated else [1.0] if figure.counts else [1.0, 100.0]
        return [figure.factor] if mine in RATES else [100.0] if mine == MULTIPLE and theirs == PERCENT else []
    if mine in RATES:
        as_printed = figure.factor * shown
        return [] if theirs else [as_printed / 100] if kind.fraction else [as_printed]
    if figure.unit and kind.unit and (figure.unit.symbol, kind.unit.symbol) == ("GBP", "lb"):
        return [figure.factor]  # the source's "pounds"
    if figure.unit and kind.unit and {figure.unit.symbol, kind.unit.symbol} == {"mL", "ML"}:
        return [figure.factor]  # one of them is in capitals, or has lost them
    if mine and theirs and mine != theirs:
        return []
    if theirs is None and mine not in (None, MONEY):
        return [figure.factor * shown, *[figure.factor] * (figure.scale_stated and shown > 1)]
    size = figure.unit.size / kind.unit.size if figure.unit and kind.unit else 1.0
    return [worth * size for worth in _scales(figure, kind)] if mine in (None, MONEY) else [figure.factor * size]


def _as_share(figure: Notation, kind: Kind) -> list[float] | None:
    """For a number of "three in four" or "one in five", against a value that is or may be a share."""
    if kind.unit and kind.unit.dimension in RATES:
        if figure.out_of:
            return [100 / figure.out_of]
        return [conversions.ONE_IN_PERCENT] if figure.proportion == "one in" else []
    if kind.unit or figure.proportion == "term" or not (kind.fraction or kind.shown_in is None):
        return None
    if figure.out_of:
        return [1.0, (1 if kind.fraction else 100) / figure.out_of]
    return [1.0, conversions.ONE_IN_FRACTION if kind.fraction else conversions.ONE_IN_PERCENT]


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
    return list(dict.fromkeys((1.0, shown, *(THOUSANDS if figure.tabular and shown > 1 else ()))))


def nearest_reading(size: Array, values: Array, possible: Array) -> tuple[Array, Array]:
    """Of the worths along the last axis, the one under which the writer was least far out, and its number."""
    if (possible < 0).any():
        possible = conversions.as_factors(size, values, possible)
    off = np.abs(np.log((np.abs(values)[..., None] + 1e-300) / possible / (size[..., None] + 1e-300)))
    which = np.where(np.isnan(off), np.inf, off).argmin(-1)
    return np.take_along_axis(possible, which[..., None], -1)[..., 0], which
