"""The scale and the unit that are written after a numeral."""

import re
from typing import TYPE_CHECKING

from boundary_gate.language.parse.naming import is_named
from boundary_gate.language.parse.units import (
    CASED_UNITS,
    CURRENCY_MARKS,
    MONEY,
    MULTIPLE,
    NAMED_UNITS,
    SCALE_LETTERS,
    SCALE_WORDS,
    SCALES,
    TIME,
    any_of,
    is_physical,
    per,
    unit_named,
)
from boundary_gate.language.parse.vocabulary import words

if TYPE_CHECKING:
    from boundary_gate.language.parse.quantities import Quantity

_GAP = r"(?:[ \u00a0\u202f]{0,9}|-)"
_WORD_END = r"(?![^\W¹²³⁰⁴-⁹]|&)"  # a raised digit after a word is a footnote mark
_SCALE = re.compile(rf"(?P<gap>{_GAP})(?P<word>{any_of([*SCALES, *SCALE_LETTERS])}){_WORD_END}(?!-(?-i:[A-Z]))", re.I)
_UNIT = re.compile(
    rf"(?P<gap>{_GAP})(?P<word>(?!(?-i:Nm[³3]))(?:{any_of([*NAMED_UNITS, '€', '£'])})"
    rf"|(?-i:{any_of(CASED_UNITS)})(?![-.]\w))"
    rf"(?:(?<!\w)|{_WORD_END})",
    re.I,
)
_THOUSANDS_OF = re.compile(rf" ?(?:{any_of(CURRENCY_MARKS)})| (?:[a-z]{{3,}}s|people)\b")
_COUNTED = re.compile(r" (?!(?:as|is|was|has|vs|plus|versus|across)\b)[a-z]+s\b| people")
_DIAGNOSIS = re.compile(rf" MM (?:{any_of(words('shorthand', 'diagnosed'))})\b")
_LARGER_SCALE = re.compile(rf" ({any_of(SCALE_WORDS)})\b")
_PER = re.compile(r"/| / | per ")
_LEDGER_SIDE = re.compile(r" ?(?:(?P<debit>Dr|DR)|Cr|CR|cr)\b(?!\.? [A-Z][a-z])")
_DEBIT = re.compile(r"\d ?D[Rr]\b")
_MINUTES_AFTER_HOURS = re.compile(r"(?<=\dh) ?[0-5]?\dm\b|(?<![\w.])\d\d?m(?= ?[0-5]?\ds\b)")
_INCHES = re.compile(r"in\b(?!-| ?\d)")
_CENTS = re.compile(r"[cC]\b(?![-/]\w)")
_PRICES = re.compile(rf"\b(?:{any_of(words('shorthand', 'prices'))})\b", re.I)
_AFTER_DAYS = any_of(words("direction", "higher") | words("direction", "lower") | words("linking"))
_DAYS = re.compile(rf" ?d(?= *(?:$|\d\d?h\b|[,;|→]|\.(?!\w)| (?:{_AFTER_DAYS})\b))")
_NUMBER_FOLLOWS = re.compile(r" *[-−(]?[$€£\d]")


def read_unit(text: str, quantity: "Quantity") -> None:
    """Take in what follows digits. Some letters are a unit only there, and never after a number in words."""
    if not (_read_ledger_side(text, quantity) or _read_clock_part(text, quantity) or _read_letter(text, quantity)):
        read_suffix(text, quantity)


def _read_ledger_side(text: str, quantity: "Quantity") -> bool:
    """Take in a ledger's "Dr" or "Cr". Rupees, and bare numbers that are not to the cent, are in crore."""
    side = _LEDGER_SIDE.match(text, quantity.end)
    if not side:
        return False
    is_credit = quantity.unit.symbol != "INR" if quantity.unit else quantity.number.as_tuple().exponent == -2
    if side["debit"] or (not side[0].islower() and (is_credit or _DEBIT.search(text))):
        quantity.end = side.end()
        return True
    return False


def _read_clock_part(text: str, quantity: "Quantity") -> bool:
    """In "1h45m" and "3m 20s" a letter is the whole unit, and "m" is minutes."""
    start, end = quantity.digits
    letter = text[end : end + 1]
    if letter == "h" and re.match(r"h[0-5]?\dm", text[end : end + 4]):
        quantity.unit = NAMED_UNITS["h"]
    elif letter == "m" and any(_MINUTES_AFTER_HOURS.match(text, at) for at in (start, max(0, start - 1))):
        quantity.unit = NAMED_UNITS["min"]
    else:
        return False
    quantity.end += 1
    return True


def _read_letter(text: str, quantity: "Quantity") -> bool:
    """The units of "6ft 2in", "EPS 27c" and "a wait of 14d". "Table 2c", "180C" and "7d average" have none."""
    start, end = quantity.start, quantity.end
    if not quantity.unit and (inches := _INCHES.match(text, end)):
        quantity.unit, quantity.end = NAMED_UNITS["inch"], inches.end()
        return True
    cents = _CENTS.match(text, end)
    letter = cents or _DAYS.match(text, end)
    if not letter or quantity.unit or is_named(text, start):
        return False
    if cents and not _PRICES.search(text, max(0, start - 24), end + 14):
        return False
    if text[start : letter.end()] in ("2d", "3d") and not _NUMBER_FOLLOWS.match(text, letter.end()):
        return False
    quantity.unit, quantity.end = NAMED_UNITS["cent" if cents else "day"], letter.end()
    return True


def read_suffix(text: str, quantity: "Quantity") -> None:
    if scale := _SCALE.match(text, quantity.end):
        word = scale["word"]
        glued = not scale["gap"] and not quantity.spelled
        # "183 K" is kelvin or a column's letter, unless it counts something.
        is_letter = word == "K" and not glued and not _THOUSANDS_OF.match(text, scale.end())
        is_scale = (word.lower() in SCALES and not is_letter) or quantity.unit or (glued and word.isupper())
        # "5m users" is millions, and "5m tall" or "100m sprint" is not.
        may_count = word == "m" if glued else word in ("M", "MM")
        may_count |= word == ("b" if glued else "B") and quantity.step < 1  # "Figure 4b shows", "12 B cells"
        may_count &= not (quantity.step == 1 and _DIAGNOSIS.match(text, quantity.end))
        counted = may_count and _COUNTED.match(text, scale.end())
        if is_scale or counted:
            quantity.scale, quantity.end = SCALES.get(word.lower()) or SCALE_LETTERS[word.lower()], scale.end()
            larger = _LARGER_SCALE.match(text, quantity.end)  # "2 lakh crore"
            if larger and word in SCALE_WORDS and SCALE_WORDS[larger[1]] > SCALE_WORDS[word]:
                quantity.scale, quantity.end = SCALE_WORDS[word] * SCALE_WORDS[larger[1]], larger.end()
    match = _UNIT.match(text, quantity.end)
    if not match:
        return
    word = match["word"]
    unit = unit_named(word) or CURRENCY_MARKS.get(word)
    if unit is None:  # a letter that only folds to a unit's, as "ſ" does
        return
    starts_next = (word in CURRENCY_MARKS or unit.dimension == MULTIPLE) and _NUMBER_FOLLOWS.match(text, match.end())
    if word == "x" and not match["gap"] and text.startswith(" (", match.end()):
        starts_next = False  # "1.4x (7 / 5)" gives its working
    stray_letter = len(word) == 1 and word.isalpha() and (quantity.spelled or (word.isupper() and word not in "LXWV"))
    if starts_next or stray_letter or (word in "x×p" and match["gap"]):
        return
    if quantity.unit and unit.dimension != MONEY:
        return
    quantity.end = match.end()
    link = _PER.match(text, quantity.end)
    below = _UNIT.match(text, link.end()) if link else None
    bottom = unit_named(below["word"]) if below else None
    if below and bottom and is_physical(unit.dimension) and is_physical(bottom.dimension) and bottom.dimension != TIME:
        unit, quantity.end = per(unit, bottom), below.end()
    if not quantity.unit or quantity.unit.symbol == "USD":
        quantity.unit = unit
