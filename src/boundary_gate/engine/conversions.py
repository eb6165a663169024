"""Conversions that are no plain factor: degrees with their offset, and the 5 of "one in five" against a share.

Each is listed among a figure's worths as a negative code, and becomes a factor once the value is known.
"""

import numpy as np

from boundary_gate.engine.arrays import Array

TO_FAHRENHEIT, TO_CELSIUS, RISE_TO_FAHRENHEIT, RISE_TO_CELSIUS, ONE_IN_PERCENT, ONE_IN_FRACTION = range(-6, 0)
_DEGREE, _FREEZING = 1.8, 32.0
_COLD = 5.0  # degrees Celsius below which the two scales may differ in sign, and no factor leads from one to the other


def as_factors(size: Array, values: Array, possible: Array) -> Array:
    """The worths, with each code replaced by the factor that it comes to for its value, or by NaN."""
    size, values, codes = np.broadcast_arrays(size[..., None], values[..., None], possible)
    with np.errstate(all="ignore"):
        factors = np.where(codes >= ONE_IN_PERCENT, _of_share(size, values, codes), _of_degrees(size, values, codes))
    return np.where(codes < 0, np.where(np.isfinite(factors) & (factors > 0), factors, np.nan), codes)


def _of_share(size: Array, values: Array, codes: Array) -> Array:
    one_in = np.where(codes == ONE_IN_PERCENT, 100.0, 1.0) / values
    # Where it is fair, the figure stands for the share itself when it is retold.
    is_fair = np.abs(one_in - size) <= np.minimum(0.5, 0.15 * size)
    return np.where(one_in >= 1, values / np.where(is_fair, size, one_in), np.nan)


def _of_degrees(size: Array, values: Array, codes: Array) -> Array:
    """A difference has no offset. Nothing marks a value as one, so that reading counts only where it agrees."""
    from_celsius = (codes == TO_FAHRENHEIT) | (codes == RISE_TO_FAHRENHEIT)
    degree = np.where(from_celsius, 1 / _DEGREE, _DEGREE)
    is_difference = np.abs(np.abs(values) / degree - size) <= np.minimum(0.5, 0.1 * size)
    celsius = np.where(from_celsius, values, (values - _FREEZING) / _DEGREE)
    level = np.where(from_celsius, values * _DEGREE + _FREEZING, celsius)
    is_level = ((codes == TO_FAHRENHEIT) | (codes == TO_CELSIUS)) & (celsius >= _COLD)
    # The value that a cold figure is about is not converted, so its warm neighbours must not refute it.
    is_level &= size > np.where(from_celsius, (_COLD + 1) * _DEGREE + _FREEZING, _COLD + 1)
    return np.where(is_difference, degree, np.where(is_level, values / level, np.nan))
