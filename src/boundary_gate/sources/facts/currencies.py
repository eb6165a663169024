"""The currency that a table's note names in words, as "(Millions of yen)" does."""

import re
from functools import lru_cache

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import Header, read_header
from boundary_gate.language.parse.units import MONEY, NAMED_UNITS, SCALE_WORDS, any_of

_AMBIGUOUS = load("units")["currencies"]["ambiguous"]
_NAMES = any_of(
    name
    for name, unit in NAMED_UNITS.items()
    if unit.dimension == MONEY and unit.scale == 1 and name.removesuffix("s") not in _AMBIGUOUS
)
_SCALES = any_of(SCALE_WORDS)
# A scale after a number is an amount and no note: "a loan of 5 million yen".
_NOTE = re.compile(
    rf"(?:(?:^|[(:,] ?|\bin )(?P<times>100? )?(?P<scale>{_SCALES})(?: of)?|(?:^|\()in) (?:\w+ )??(?P<after>{_NAMES})\b"
    rf"|\b(?P<before>{_NAMES}),? (?:in )?(?:{_SCALES})\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def read_note(text: str) -> Header:
    """A caption or header, with the currency that it names as its unit. Naming two settles nothing."""
    header = read_header(text)
    if header.unit and (header.unit.dimension != MONEY or header.unit.scale != 1):
        return header
    notes = [note for note in _NOTE.finditer(text) if header.scale or not note["times"]]
    named = {NAMED_UNITS.get((note["after"] or note["before"]).lower()) for note in notes}
    if len(named) != 1 or not (unit := named.pop()):
        return header
    header = header._replace(scale=header.scale or SCALE_WORDS.get((notes[0]["scale"] or "").lower()))
    # "Dollars" is read as USD, and must not overrule the "HK$" beside it.
    return header._replace(unit=unit) if not header.unit or header.unit.symbol == "USD" else header
