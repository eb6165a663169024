"""Small things that several steps need to know about figures and words."""

import re
from collections.abc import Iterable

from boundary_gate import Claim

NUMERAL = re.compile(r"\d+(?:[.,]\d+)*")
SAME = 0.02
"""How near two figures must be for the paper to call them the same."""
THOUSANDS = tuple(1000.0**power for power in (0, 1, -1, 2, -2, 3, -3))

_PERCENT_UNITS = ("%", "pp")


def gap(a: float, b: float) -> float:
    """The paper's distance between two sizes."""
    return abs(a - b) / max(a, b) if a != b else 0.0


def size(claim: Claim) -> float:
    """The value without its sign, since one writer's "(1,284)" is the next one's "spent 1,284"."""
    return abs(float(claim.value))


def step(claim: Claim) -> float:
    """The worth of the last digit written."""
    return float(claim.precision or 1)


def is_percent(claim: Claim) -> bool:
    return claim.unit in _PERCENT_UNITS


def is_bare(claim: Claim) -> bool:
    """Whether it has no scale, so that it may have lost an "in millions"."""
    return step(claim) <= 1 and not is_percent(claim)


def scales(a: Claim, b: Claim) -> Iterable[float]:
    """The factors by which two mentions of one figure may differ."""
    return THOUSANDS if is_bare(a) or is_bare(b) else (1.0,)


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text.casefold()))
