"""The operators of programs, and their arithmetic over arrays of operands."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np

from boundary_gate.engine.arrays import Array, same
from boundary_gate.engine.profile import IS_PERCENT, Profile


class Operator(IntEnum):
    """Arrays are compared with a member's `value`, since numpy takes several times as long over the member itself."""

    DIFFERENCE = 0
    SUM = 1
    MEAN = 2
    RATIO = 3
    GROWTH = 4
    PRODUCT = 5
    SHARE_OF_BOTH = 6
    COMPOUND_GROWTH = 7
    COMPLEMENT = 8
    YEARLY = 9
    MONTHLY = 10
    REDUCTION = 11
    """What a ratio such as a relative risk falls short of 1 by."""
    RECIPROCAL = 12
    """A percentage as one in so many."""
    RAISED = 13
    """An amount with a percentage of itself added."""
    LOWERED = 14
    BASE = 15
    """The whole that an amount is a percentage of."""


_O = Operator
ADDITIVE = (_O.DIFFERENCE, _O.SUM, _O.MEAN)
FIRST_STEPS = (_O.DIFFERENCE, _O.SUM, _O.RATIO, _O.PRODUCT)
"""Their results may be the operands of a second step."""
SCALINGS = (_O.COMPLEMENT, _O.YEARLY, _O.MONTHLY)
"""Their result is in their operand's unit."""
BY_RATE = (_O.RAISED, _O.LOWERED, _O.BASE)
"""Their first operand is an amount, and their second a percentage."""
UNARY = (*SCALINGS, _O.REDUCTION, _O.RECIPROCAL)
FLAGS = {each.value: f"is_{each.name.lower()}" for each in Operator}
"""The name of the feature that marks each operator."""


def signs(facts: Profile, a: Array, b: Array) -> tuple[Array, Array]:
    """What each operand is multiplied by. A cost printed as a negative enters as a magnitude."""
    negative_a, negative_b = facts.value[a] < 0, facts.value[b] < 0
    if not (np.count_nonzero(negative_a) or np.count_nonzero(negative_b)):
        return np.ones(negative_a.shape), np.ones(negative_b.shape)
    swings = same(facts.series[a], facts.series[b]) & (negative_a != negative_b)
    return (np.where(negative_a & (facts.signed[a] == 0) & ~swings, -1.0, 1.0),
            np.where(negative_b & (facts.signed[b] == 0) & ~swings, -1.0, 1.0))  # fmt: skip


def years_between(facts: Profile, a: Any, b: Any) -> Any:
    return np.maximum(np.round((facts.order[a] - facts.order[b]) / 12), 1)


_ARITHMETIC: dict[int, Callable[[Array, Array], Any]] = {
    _O.DIFFERENCE: lambda x, y: x - y,
    _O.SUM: lambda x, y: x + y,
    _O.MEAN: lambda x, y: (x + y) / 2,
    _O.RATIO: lambda x, y: x / y,
    _O.GROWTH: lambda x, y: (x - y) / np.abs(y),
    _O.PRODUCT: lambda x, y: x * y,
    _O.SHARE_OF_BOTH: lambda x, y: x / (x + y),
    _O.COMPLEMENT: lambda x, _: 100 - x,
    _O.YEARLY: lambda x, _: x * 12,
    _O.MONTHLY: lambda x, _: x / 12,
    _O.REDUCTION: lambda x, _: 1 - x,
    _O.RECIPROCAL: lambda x, _: 100 / x,
    _O.RAISED: lambda x, y: x * (1 + np.abs(y) / 100),
    _O.LOWERED: lambda x, y: x * (1 - np.abs(y) / 100),
    _O.BASE: lambda x, y: 100 * x / y,
}


def compute(operator: int, x: Array, y: Array, facts: Profile, a: Array, b: Array) -> Any:
    """`x` and `y` are values for the operands `a` and `b`."""
    if operator == _O.COMPOUND_GROWTH:
        return np.abs(x / y) ** (1 / years_between(facts, a, b)) - 1
    return _ARITHMETIC[operator](x, y)


def compute_each(
    operators: Array, facts: Profile, a: Array, b: Array, values: Array, slack: Array
) -> tuple[Array, Array]:
    sign_a, sign_b = signs(facts, a, b)
    x, y = sign_a * values[a], sign_b * values[b]
    x, y = np.array([x, x + slack[a], x]), np.array([y, y, y + slack[b]])
    found = np.zeros(x.shape)
    for operator in set(operators.tolist()):
        np.copyto(found, compute(operator, x, y, facts, a, b), where=operators == operator)
    return found[0], np.abs(found[1:] - found[0]).sum(0)


def step_scale(operator: Any, facts: Profile, a: Array, b: Array) -> Array:
    """A ratio of like things is held as a percentage, and a percentage of something is a hundredth of the product."""
    rate_a, rate_b = facts.dimension[a] == IS_PERCENT, facts.dimension[b] == IS_PERCENT
    as_percent = (operator == _O.RATIO.value) & ((facts.dimension[a] == facts.dimension[b]) | rate_b)
    return np.where(as_percent, 100.0, np.where((operator == _O.PRODUCT.value) & (rate_a | rate_b), 0.01, 1.0))
