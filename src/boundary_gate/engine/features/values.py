"""How a figure's digits compare with a candidate's value, and how likely that would be by luck."""

from typing import Any

import numpy as np

from boundary_gate.engine.agreement import Digits
from boundary_gate.engine.arrays import Array, Features


def _swapped(size: Array, step: Array, target: Array) -> Array:
    """Whether two neighbouring digits have changed places. That moves a number by 9 times their difference."""
    written, right = np.round(size / step), np.round(target / step)
    gap = np.abs(written - right)
    place = 10.0 ** np.floor(np.log10(np.maximum(gap, 9) / 9))
    low, high = np.floor(written / place) % 10, np.floor(written / place / 10) % 10
    swapped: Array = (gap > 0) & (written + 9 * (low - high) * place == right)
    return swapped


def value_features(digits: Digits, target: Array, slack: Any, holds: Array) -> Features:
    """`target` is what the digits would be if they stated the candidate, and `slack` how far rounding may move it."""
    size, target = digits.size + 1e-12, np.abs(target) + 1e-12
    gap, off = np.abs(size - target), np.abs(np.log10(size / target))
    equal, power = digits.equals(target, slack), np.round(np.log10(size / target))
    significance = np.log10(1 + size / (digits.allowance + slack + 1e-12)).clip(0, 4.5)
    slip = (power != 0) & digits.equals(target * 10.0**power)
    return {
        "holds": holds,
        "identical": gap <= 1e-9 * size,
        "significance": significance,
        "significance_if_equal": np.where(holds & equal, significance, 0),  # never NaN, since it is summed over figures
        "digits_written": np.log10(1 + size / digits.step).clip(0, 4.5),
        "is_small_count": (digits.step == 1) & (size < 13),
        "rounding_error": holds * equal * np.minimum(gap / (digits.step / 2), 4) ** 0.5,
        "rounding_share": holds * equal * np.minimum(gap / size * 10, 2),
        "within_bound": holds & ~equal,
        "just_outside": ~holds & (gap <= 2.2 * digits.allowance + 2 * slack),
        # Flat within a factor of two, so that nothing is learnt from how large the errors of a corpus are.
        "far_off": np.clip(off - 0.3, 0, 1.5) * ~slip,
        "scale_slip": slip * significance,
        "thousands_slip": slip & (power % 3 == 0),
        "digits_swapped": _swapped(digits.size, digits.step, target) & (significance > 2),
    }
