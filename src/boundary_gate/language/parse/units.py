"""Units and scales: what they are called, and how they convert."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from boundary_gate.language.lexicon import load

_DATA = load("units")

MONEY, PERCENT, POINTS, MULTIPLE, TIME = "money", "percent", "points", "multiple", "time"
TEMPERATURES = ("celsius", "fahrenheit")


class Unit(NamedTuple):
    """A unit as written. `size` converts it to its dimension's base unit."""

    symbol: str
    dimension: str
    size: float = 1.0
    scale: float = 1.0
    """What the number is multiplied by to be in `symbol`: 0.01 for cents and basis points."""


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest of these spellings, with a space or a hyphen between words."""
    return "|".join(_branches(set(spellings)))


def _branches(spellings: set[str]) -> list[str]:
    """Spellings that start alike share a branch, since `re` tries alternatives one by one."""
    rests: dict[str, set[str]] = {}
    for spelling in sorted(spellings, key=lambda spelling: (-len(spelling), spelling)):
        rests.setdefault(spelling[:1], set()).add(spelling[1:])
    branches = []
    for first, rest in rests.items():
        if len(rest) == 1:
            branches.append(re.escape(first + rest.pop()).replace(r"\ ", "[ -]"))
        else:
            branches.append(f"{'[ -]' if first == ' ' else re.escape(first)}(?:{'|'.join(_branches(rest))})")
    return branches


def _named_units() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for dimension, members in _DATA["measures"].items():
        for symbol, (size, *spellings) in members.items():
            unit = Unit("pp", POINTS, scale=size) if dimension == POINTS else Unit(symbol, dimension, size)
            units.update(dict.fromkeys(spellings, unit))
    for table, scale in (("currency_names", 1.0), ("currency_hundredths", 0.01)):
        for code, names in _DATA[table].items():
            units.update(dict.fromkeys(names, Unit(code, MONEY, scale=scale)))
    plurals = {f"{name}s": unit for name, unit in units.items() if len(name) > 1 and name[-1].isalpha()}
    codes = {code.lower(): unit for code, unit in CURRENCY_MARKS.items() if len(code) == 3 and code.isalpha()}
    del codes["try"]  # an everyday word
    return {name.replace("-", " "): unit for name, unit in (plurals | codes | units).items()}


SCALE_WORDS: dict[str, float] = _DATA["scales"] | {f"{word}s": size for word, size in _DATA["scales"].items()}
SCALES: dict[str, float] = SCALE_WORDS | _DATA["scale_abbreviations"]
SCALE_LETTERS: dict[str, float] = _DATA["scale_letters"]
CURRENCY_MARKS = {
    mark: Unit(code, MONEY)
    for mark, code in (_DATA["currency_signs"] | {c: c for c in _DATA["currencies"]["codes"].split()}).items()
}
NAMED_UNITS = _named_units()
CURRENCY_MARKS |= dict.fromkeys(("GBp", "GBX"), NAMED_UNITS["pence"])
CASED_UNITS = {spelling: NAMED_UNITS[name] for spelling, name in _DATA["cased"].items()}
_BY_SYMBOL = {unit.symbol: unit for unit in (*NAMED_UNITS.values(), *CURRENCY_MARKS.values()) if unit.scale == 1}
_SHARED = {(code, other) for code, others in _DATA["currencies"]["shared"].items() for other in others.split()}
PERCENT_UNIT = NAMED_UNITS["%"]


def unit_named(spelling: str) -> Unit | None:
    """The unit that a word stands for. Capitals tell "GBp" from "GBP" and "Mb/s" from "MB/s"."""
    return CASED_UNITS.get(spelling) or NAMED_UNITS.get(spelling.lower().replace("-", " "))


def per(top: Unit, bottom: Unit, count: float = 1) -> Unit:
    """A compound unit, such as mg/kg, or with a `count` of 5, mg/5 mL."""
    bottom = NAMED_UNITS["ml"] if bottom.symbol == "ML" else bottom  # "250 MG/5 ML"
    below = bottom.symbol if count == 1 else f"{count:g} {bottom.symbol}"
    return Unit(f"{top.symbol}/{below}", f"{top.dimension}/{bottom.dimension}", top.size / (count * bottom.size))


def unit_of(symbol: str | None) -> Unit | None:
    """The unit that a record's symbol stands for."""
    if symbol is None or symbol in _BY_SYMBOL:
        return _BY_SYMBOL.get(symbol or "")
    parts = re.fullmatch(r"([^/]+)/(?:([1-9]\d*(?:\.\d+)?|0\.\d*[1-9]) )?(.+)", symbol)
    if parts and {parts[1], parts[3]} <= _BY_SYMBOL.keys():
        return per(_BY_SYMBOL[parts[1]], _BY_SYMBOL[parts[3]], float(parts[2] or 1))
    return Unit(symbol, symbol)


def is_physical(dimension: str | None) -> bool:
    """Whether it is a mass, a length, a time or the like, rather than money, a rate or a count."""
    return dimension not in (None, MONEY, PERCENT, POINTS, MULTIPLE)


def currencies_differ(a: Unit | None, b: Unit | None) -> bool:
    """Whether both are money, in currencies that cannot be the same one."""
    if not (a and b and a.dimension == b.dimension == MONEY):
        return False
    if {a.symbol, b.symbol} == {"USD", "EUR"} and any(unit.symbol == "USD" and unit.scale < 1 for unit in (a, b)):
        return False  # both have cents
    return a.symbol != b.symbol and not {(a.symbol, b.symbol), (b.symbol, a.symbol)} & _SHARED
