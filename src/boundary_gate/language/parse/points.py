"""Points that are counted, as in "scored 31 points", and so are no percentage points."""

import re
from typing import TYPE_CHECKING

from boundary_gate.language.parse.units import POINTS, any_of
from boundary_gate.language.parse.vocabulary import words

if TYPE_CHECKING:
    from boundary_gate.language.parse.quantities import Quantity

_PLAIN = re.compile(r"(?:(?P<hyphen>-)| )points?$", re.I)
_SCORED = re.compile(rf"\b(?:{any_of(words('points', 'scoring'))})(?: (?:a|an|total|average|of|[\w-]+-high))* $", re.I)
_COMPARED = re.compile(rf" (?:{any_of(words('direction', 'higher') | words('direction', 'lower'))})\b")
_OF_GAME = re.compile(rf"\b(?:{any_of(words('points', 'games'))})\b", re.I)
_NAMED = re.compile(rf" (?:\w+ ){{0,2}}(?:{any_of(words('points', 'named'))})\b", re.I)
_RATE = re.compile(r"%|per ?cent", re.I)


def count_points(text: str, found: list["Quantity"]) -> None:
    """Take the unit from each amount of points that is a count. The word is then its noun."""
    for at, quantity in enumerate(found):
        word = quantity.dimension == POINTS and _PLAIN.match(text[quantity.digits[1] : quantity.end])
        if not word:
            continue
        before = found[max(0, at - 1)]
        low = before if before.ranged and before.end == before.digits[1] else quantity
        if (word["hyphen"] and _NAMED.match(text, quantity.end)) or _is_count(text, low, quantity):
            low.unit, quantity.unit, quantity.end = None, None, quantity.digits[1]


def _is_count(text: str, low: "Quantity", high: "Quantity") -> bool:
    if low.sign or _COMPARED.match(text, high.end) or _RATE.search(text):
        return False
    return bool(_SCORED.search(text, max(0, low.lead - 40), low.lead) or _OF_GAME.search(text))
