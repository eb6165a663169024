"""Write amounts out for people."""

import math

from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, TIME, Unit

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹"}
SCALE_NAMES = {1e3: "thousand", 1e5: "lakh", 1e6: "million", 1e7: "crore", 1e9: "billion", 1e12: "trillion"}


def decimals_of(step: float) -> int:
    """How many decimals show a number to this step."""
    return min(12, max(0, -math.floor(math.log10(step) + 1e-9))) if step > 0 else 0


def currency_mark(code: str) -> str:
    """What stands before an amount in a currency."""
    return _SIGNS.get(code, f"{code} ")


def describe(number: float, step: float, scale: float | None, unit: Unit | None) -> str:
    """An amount such as "-$3,547 million"."""
    if scale and scale not in SCALE_NAMES:
        number, step = number * scale, step * scale
    text = f"{abs(number):,.{decimals_of(step)}f} {SCALE_NAMES.get(scale or 1, '')}".strip()
    if unit and unit.dimension == MONEY:
        text = currency_mark(unit.symbol) + text
    elif unit:
        plural = "s" if unit.dimension == TIME and len(unit.symbol) > 2 and unit.symbol != "min" and number != 1 else ""
        text += unit.symbol if unit.dimension in (PERCENT, MULTIPLE) else f" {unit.symbol}{plural}"
    return f"-{text}" if number < 0 else text
