"""Ages that are written with no unit: "aged 22", "at the age of 93", "Turner, 22, said"."""

import re
from typing import TYPE_CHECKING

from boundary_gate.language.parse.units import NAMED_UNITS, any_of
from boundary_gate.language.parse.vocabulary import STOP, words

if TYPE_CHECKING:
    from boundary_gate.language.parse.quantities import Quantity

_OLDEST = 120
_BEFORE = re.compile(
    r"\b(?:aged(?: between)?|(?:at|by|to|from|until|before|after|under|over) (?:the )?age(?: of)?) $", re.I
)
_TURNS = re.compile(r"\b(?:turn(?:s|ed|ing)|(?:you|he|she) (?:turn|reach|reaches)) $")
_PHRASE_ENDS = re.compile(r"$|[,;)]|\.(?!\d)| (?:and|or|in|on|this|next|last|can|will)\b")
_NOT_IN_YEARS = re.compile(rf"\b(?:{any_of(words('ages', 'not_in_years'))})", re.I)
# In "highest in Leeds, 45, followed by York" the name is a place's, and the number its value.
_NAME_BEFORE = re.compile(r"(?P<place>\b(?:in|for|at|on|was|is) (?:the )?)?(?:\b[A-Z][a-z]+ ){0,2}\b[A-Z][a-z]+, $")
_VERB_AFTER = re.compile(rf", (?!followed|compared)(?:[a-z]{{2,}}ed|{any_of(words('ages', 'after_name'))})\b")
_WORD_AFTER = re.compile(r"[ -]([a-z]+s)\b")


def read_ages(text: str, found: list["Quantity"]) -> None:
    """Count each bare age in years, so that it is the same kind of thing as the 22 of "a 22-year-old"."""
    continues = False
    for quantity in found:
        is_bare = not (quantity.unit or quantity.scale or quantity.sign) and quantity.form == "plain"
        is_age = is_bare and quantity.step == 1 and quantity.size <= _OLDEST and (continues or _is_age(text, quantity))
        if is_age:
            quantity.unit = NAMED_UNITS["year"]
        continues = is_age and quantity.ranged


def _is_age(text: str, quantity: "Quantity") -> bool:
    lead = quantity.lead
    if text[max(0, lead - 2) : lead] == ", ":
        name = _VERB_AFTER.match(text, quantity.end) and _NAME_BEFORE.search(text, max(0, lead - 48), lead)
        return bool(name and not name["place"])
    reach = max(0, lead - 26)
    if text.endswith(("turn ", "turns ", "turned ", "turning ", "reach ", "reaches "), 0, lead):
        return bool(_TURNS.search(text, reach, lead) and _PHRASE_ENDS.match(text, quantity.end))
    if "age" not in text[reach:lead].lower() or not _BEFORE.search(text, reach, lead):
        return False
    counted = _WORD_AFTER.match(text, quantity.end)
    return not (counted and counted[1] not in STOP) and not _NOT_IN_YEARS.search(text)
