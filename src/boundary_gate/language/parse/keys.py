"""Units that a header or a key abbreviates, written out so that they read like any other."""

import re

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import NAMED_UNITS, TIME, any_of, is_physical, unit_named
from boundary_gate.language.parse.vocabulary import words

_KEYS = load("units")["keys"]


def _listed(name: str) -> str:
    return any_of(word.replace("_", " ") for word in _KEYS[name].split())


_DEGREES = re.compile(rf"(\b(?:{_listed('heated')})\b.{{0,20}}?),? \(?(?:deg ?)?([cf])\)?$", re.I)
_TIME_LETTER = re.compile(rf"((?:\b|(?=time))(?:{_listed('timed')})\b.{{0,20}}?) ([sh])$", re.I)
_MEGALITRES = re.compile(rf"(\b(?i:{_listed('stored')})) ML$")
_TWO_UNITS = re.compile(r"(?<=[a-z\d] )([a-zµ]+) (?:per )?([a-z]+[23]?)$", re.I)
_NOT_TIMED = re.compile(
    rf"\b(?:{_listed('heated')}|{_listed('ranged')}|{any_of(words('money').union(load('layout')['lengths']))}) min$",
    re.I,
)


def spell_units(text: str, *, is_key: bool) -> str:
    """As "temp (°c)" for "temp c", and "dose (mg/kg)" for "dose mg kg". A key has been split into words."""
    if text.endswith(("c", "f", "C", "F", ")")):
        text = _DEGREES.sub(r"\1 (°\2)", text)
    if text.endswith(" ML"):
        text = _MEGALITRES.sub(r"\1 (ML)", text)
    if not is_key:
        return text
    text = _TIME_LETTER.sub(_time_in_full, _TWO_UNITS.sub(_as_rate, text))
    return f"{text}imum" if _NOT_TIMED.search(text) else text


def _time_in_full(key: re.Match[str]) -> str:
    return f"{key[1]} ({'seconds' if key[2] in 'sS' else 'hours'})"


def _as_rate(key: re.Match[str]) -> str:
    rate, top, bottom = f"{key[1]}/{key[2]}", unit_named(key[1]), unit_named(key[2])
    if rate.lower() in NAMED_UNITS:
        return f"({rate})"
    if not (top and bottom and is_physical(bottom.dimension)) or top.dimension not in ("mass", "volume", "substance"):
        return key[0]
    # "weight_kg_min" is the least weight, and "flow_ml_min" a rate.
    is_rate = top.dimension == "volume" or bottom.dimension != TIME
    return f"({rate})" if is_rate and (len(key[1]) > 1 or key[1] in "gl") else key[0]
