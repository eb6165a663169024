"""Conversions that are no plain factor: degrees with their offset, and the 5 of "one in five" against a share."""

from typing import Any, NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array

_DEGREE, _FREEZING = 1.8, 32.0
_TINY = 1e-9


class Curve(NamedTuple):
    """The digits that state a value: `slope * value + offset`, or `whole / value`. NaN stands for a term it lacks."""

    slope: Any = np.nan
    offset: Any = np.nan
    """A difference between two temperatures has none."""
    whole: Any = np.nan


def degrees(*, to_celsius: bool, sign: int, is_difference: bool) -> Curve:
    """From the other scale to that of a figure. Digits have no sign, so the figure's own is taken out."""
    slope, offset = (1 / _DEGREE, -_FREEZING / _DEGREE) if to_celsius else (_DEGREE, _FREEZING)
    return Curve(sign * slope, np.nan if is_difference else sign * offset)


def factor_at(curve: Curve, size: Array, values: Array) -> Array:
    """What a 1 in the figure is worth at each value: the value over the digits that would state it, or NaN."""
    with np.errstate(all="ignore"):
        digits = np.where(np.isnan(curve.whole), _in_degrees(curve, size, values), _as_odds(curve, size, values))
        factors = np.abs(values) / np.maximum(digits, _TINY)
    return np.where(np.isfinite(factors) & (factors > 0), factors, np.nan)


def _as_odds(curve: Curve, size: Array, values: Array) -> Array:
    one_in = curve.whole / values
    # Where it is fair, the figure stands for the share itself when it is retold.
    is_fair = np.abs(one_in - size) <= np.minimum(0.5, 0.15 * size)
    return np.where(one_in >= 1, np.where(is_fair, size, one_in), np.nan)


def _in_degrees(curve: Curve, size: Array, values: Array) -> Array:
    """Nothing marks a value as a difference, so that reading counts only where it agrees."""
    rise, level = np.abs(curve.slope * values), curve.slope * values + curve.offset
    agrees = np.abs(level - size) <= 0.5
    # No factor leads across zero, or from it. If the figure may be about a zero, other values must not refute it.
    is_level = agrees | ((level > 0) & (np.abs(curve.offset - size) > 0.5))
    is_rise = ~agrees & (np.abs(rise - size) <= np.minimum(0.5, 0.1 * size))
    return np.where(is_rise, rise, np.where(is_level, level, np.nan))
