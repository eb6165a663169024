"""Quantities: a numeral with its sign, currency, scale, unit and hedge."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse import numerals
from boundary_gate.language.parse.numerals import DIGITS, SPELLED, DecimalMark
from boundary_gate.language.parse.units import (
    CURRENCY_MARKS,
    MONEY,
    MULTIPLE,
    NAMED_UNITS,
    PERCENT_UNIT,
    SCALE_LETTERS,
    SCALES,
    TIME,
    Unit,
    any_of,
    per,
)
from boundary_gate.language.parse.vocabulary import phrases, words
from boundary_gate.model.records import Qualifier

_CURRENCY = any_of(CURRENCY_MARKS)
_NUMERAL = re.compile(
    rf"(?=[\d.])(?<![\d.])(?P<digits>{DIGITS})|(?<![\w-])(?=[tfsoenhazq])(?P<spelled>{SPELLED})", re.I
)
_PREFIX = re.compile(
    rf"(?P<sign>[-−–+] ?)?(?P<open>\( ?)?(?:(?<![A-Za-z])(?P<currency>{_CURRENCY}) {{0,2}})?"
    r"(?P<inner>\( ?)?(?P<late_sign>[-−–+])?$"
)
_EXPONENT = re.compile(r"[eE]([-+−]?\d{1,2})\b| ?[x×] ?10(?:\^ ?\(?([-+−]?\d{1,2})\)?|([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}))")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")
_VULGAR = re.compile(r"[ -]([1357])/([248])(?![\d/])| ?([¼½¾⅓⅔⅛⅜⅝⅞])")  # as in 4 3/8%
_GAP = r"(?:[ \u00a0\u202f]{0,9}|-)"
_SCALE = re.compile(rf"(?P<gap>{_GAP})(?P<word>{any_of([*SCALES, *SCALE_LETTERS])})(?![\w&]|-(?-i:[A-Z]))", re.I)
_UNIT = re.compile(rf"(?P<gap>{_GAP})(?P<word>{any_of([*NAMED_UNITS, '€', '£'])})(?:(?<!\w)|(?![\w&]))", re.I)
_TRAILING_MINUS = re.compile(r"- *$")  # as ledgers print it
_CLOSE = re.compile(r" ?\)")
_HEDGES: dict[str, Qualifier] = {
    phrase: kind for kind in ("about", "over", "under") for phrase in phrases(load("words")["qualifiers"][kind])
}
_HEDGE = re.compile(rf"(?:(?<![a-z])|(?![a-z]))({any_of(_HEDGES)})(?: an?| the)? *$", re.I)
_HEDGE_AFTER = re.compile(
    r"(\+(?! ?[\d$(])|-plus\b| or (?:more|higher|above)\b)|( or (?:less|fewer|lower)\b)|( or so\b)"
)
_NAMING_WORDS = words("not_claims", "after")
_NAMING_IF_LONG = _NAMING_WORDS | words("not_claims", "after_if_long")
_CAPS = frozenset(phrases(load("words")["qualifiers"]["caps"]))
_WORD_BEFORE = re.compile(r"([A-Za-z&]+\.?) $")
_DIGITS_FOLLOW = re.compile(r" \([$€£]?\d[\d,.]{0,20}%?\)")
_TAKEN_BACK = re.compile(r",? (?:sorry|excuse me|I mean|make that),", re.IGNORECASE)
_RANGE_LINK = re.compile(r" ?[-–—] ?| (?:to|and|or) ")
_NUMBER_FOLLOWS = re.compile(r" *[-−(]?[$€£\d]")


@dataclass(slots=True)
class Quantity:
    """An amount as written. `digits` is the span of its numeral."""

    start: int
    end: int
    digits: tuple[int, int]
    number: Decimal
    scale: float | None = None
    unit: Unit | None = None
    sign: int = 0
    bracketed: bool = False
    """Wholly in parentheses, which is a negative in a table and may be an aside in prose."""
    qualifier: Qualifier = "exact"
    lead: int = 0
    """Where its hedge starts, or else where it starts itself."""
    is_cap: bool = False
    """Its bound is a limit that someone set, as in "up to $5,000"."""
    spelled: bool = False
    ambiguous: bool = False
    ranged: bool = False
    """Whether the next quantity may be the upper end of a range that this one starts."""

    other_end: float | None = None
    """In "between 4 and 6" or "4-6": the other end, at this quantity's scale."""

    size: float = field(init=False)
    """The number, as a float."""
    step: float = field(init=False)
    """The worth of its last digit, before any scale."""

    def __post_init__(self) -> None:
        self.set_number(self.number)

    def set_number(self, number: Decimal) -> None:
        self.number, self.size, self.step = number, float(number), 10.0 ** int(number.as_tuple().exponent)

    @property
    def dimension(self) -> str | None:
        return self.unit.dimension if self.unit else None


def find_quantities(text: str, mark: DecimalMark | None = ".") -> list[Quantity]:
    """Every amount in a text from which dates and other names made of digits have been blanked."""
    found = list(_scan(text, mark))
    for first, second in zip(found[-2::-1], found[:0:-1], strict=True):
        _share_range_unit(text, first, second)
    return found


def _scan(text: str, mark: DecimalMark | None) -> Iterator[Quantity]:
    done, in_words = 0, None
    while match := _NUMERAL.search(text, done):
        floor, done = done, match.end()
        quantity = _spelled(text, match) if match["spelled"] else _in_digits(text, match, floor, mark)
        if quantity:
            done = quantity.end
            _read_hedge(text, quantity, floor)
            if quantity.spelled and _DIGITS_FOLLOW.match(text, quantity.end):
                in_words = quantity  # "thirty (30) days": the digits are the figure
                continue
            if _TAKEN_BACK.match(text, quantity.end):
                continue
            if in_words:
                quantity.lead, quantity.qualifier, quantity.sign = in_words.lead, in_words.qualifier, 0
                quantity.bracketed, in_words = False, None
            yield quantity


def _spelled(text: str, match: re.Match[str]) -> Quantity | None:
    fraction = numerals.FRACTION.match(text, match.start())
    if fraction and not re.search(
        r"(?:first|last|past|next|for|over) $", text[max(0, match.start() - 6) : match.start()]
    ):
        number = numerals.read_fraction(fraction).number
        return Quantity(*fraction.span(), fraction.span(), number, unit=PERCENT_UNIT, qualifier="about", spelled=True)
    quantity = Quantity(*match.span(), match.span(), Decimal(0), spelled=True)
    _read_suffix(text, quantity)
    quantity.set_number(numerals.read_spelled(match[0], quantity.scale or 1).number)
    bare = not (quantity.unit or quantity.scale or _DIGITS_FOLLOW.match(text, quantity.end))
    if bare and (quantity.number < 2 or text[quantity.end : quantity.end + 1] == "-" or _is_named(text, match.start())):
        return None
    return quantity


def _in_digits(text: str, match: re.Match[str], floor: int, mark: DecimalMark | None) -> Quantity | None:
    start, end = match.span()
    numeral = numerals.read_digits(match[0], mark)
    quantity = Quantity(start, end, (start, end), numeral.number, ambiguous=numeral.ambiguous)
    if exponent := _EXPONENT.match(text, end):
        quantity.set_number(quantity.number.scaleb(int(exponent[exponent.lastindex or 0].translate(_SUPERSCRIPTS))))
        quantity.end = exponent.end()
        quantity.digits = (start, quantity.end)
    elif quantity.step == 1 and (part := _VULGAR.match(text, end)):
        top, bottom = (
            (int(part[1]), int(part[2]))
            if part[1]
            else Fraction(unicodedata.numeric(part[3])).limit_denominator().as_integer_ratio()
        )
        quantity.set_number(quantity.number + (Decimal(top) / bottom).quantize(Decimal("0.001")).normalize())
        quantity.end = part.end()
        quantity.digits = (start, quantity.end)
    prefix = _PREFIX.search(text, max(floor, start - 11), start)
    assert prefix  # every part of it is optional
    if prefix["currency"]:
        quantity.unit, quantity.start = CURRENCY_MARKS[prefix["currency"]], prefix.start("currency")
    elif start and (text[start - 1].isalpha() or text[start - 1] in "#_") and text[start - 2 : start] != " x":
        return None
    closed = _CLOSE.match(text, quantity.end) if prefix["open"] or prefix["inner"] else None
    if closed:
        quantity.end = closed.end()
    if quantity.step < 1 and _TRAILING_MINUS.match(text, quantity.end):
        quantity.sign, quantity.end = -1, quantity.end + 1
    _read_suffix(text, quantity)
    if text[quantity.end : quantity.end + 1].isalpha() and not _is_times(text, quantity.end):
        return None
    _read_sign(text, quantity, prefix, closed)
    names = _NAMING_IF_LONG if match[0].isdecimal() and len(match[0]) > 3 else _NAMING_WORDS
    if not (quantity.unit or quantity.scale) and _is_named(text, quantity.start, names) and "," not in match[0]:
        return None
    return quantity


def _is_times(text: str, at: int) -> bool:
    return text[at] == "x" and text[at + 1 : at + 2].isdigit()


def _is_named(text: str, start: int, names: frozenset[str] = _NAMING_WORDS) -> bool:
    before = _WORD_BEFORE.search(text, max(0, start - 14), start)
    return bool(before and before[1].lower() in names)


def _read_suffix(text: str, quantity: Quantity) -> None:
    if scale := _SCALE.match(text, quantity.end):
        word = scale["word"]
        glued = not scale["gap"] and not quantity.spelled
        is_scale = word.lower() in SCALES or quantity.unit or (glued and word.isupper())
        # "5m users" is millions, and "5m tall" or "100m sprint" is not.
        counted = glued and word == "m" and re.match(r" [a-z]+s\b| people", text[scale.end() : scale.end() + 20])
        if is_scale or counted:
            quantity.scale, quantity.end = SCALES.get(word.lower()) or SCALE_LETTERS[word.lower()], scale.end()
    match = _UNIT.match(text, quantity.end)
    if not match:
        return
    word = match["word"]
    unit = NAMED_UNITS.get(word.lower().replace("-", " ")) or CURRENCY_MARKS[word]
    starts_next = (word in CURRENCY_MARKS or unit.dimension == MULTIPLE) and _NUMBER_FOLLOWS.match(text, match.end())
    if word == "x" and not match["gap"] and text.startswith(" (", match.end()):
        starts_next = False  # "1.4x (7 / 5)" gives its working
    stray_letter = len(word) == 1 and word.isalpha() and (quantity.spelled or (word.isupper() and word not in "LX"))
    if starts_next or stray_letter or (word in "x×p" and match["gap"]):
        return
    if quantity.unit and unit.dimension != MONEY:
        return
    quantity.end = match.end()
    below = _UNIT.match(text, quantity.end + 1) if text[quantity.end : quantity.end + 1] == "/" else None
    bottom = NAMED_UNITS.get(below["word"].lower()) if below else None
    if below and bottom and unit.dimension != MONEY and bottom.dimension != TIME:
        unit, quantity.end = per(unit, bottom), below.end()
    if not quantity.unit or quantity.unit.symbol == "USD":
        quantity.unit = unit


def _read_sign(text: str, quantity: Quantity, prefix: re.Match[str], closed: re.Match[str] | None) -> None:
    if closed and prefix["inner"]:
        quantity.sign = -1
    elif closed or (prefix["open"] and (closed := _CLOSE.match(text, quantity.end))):
        suffixed = quantity.end > closed.end()
        quantity.start, quantity.end = prefix.start("open"), max(quantity.end, closed.end())
        quantity.bracketed = not suffixed
        quantity.sign = 0 if quantity.bracketed else -1
    elif prefix["inner"] and (closed := _CLOSE.match(text, quantity.end)):
        quantity.sign, quantity.end = -1, closed.end()
    group = "late_sign" if prefix["late_sign"] else "sign"
    at = prefix.start(group)
    if not prefix[group] or (group == "sign" and (prefix[group].endswith(" ") or prefix["open"])):
        return
    # A dash straight after a word or a figure is a hyphen, a range or a subtraction.
    if at and (text[at - 1].isalnum() or text[at - 1] in "%)]") and not (prefix["currency"] and group == "late_sign"):
        return
    quantity.sign, quantity.bracketed = (1 if prefix[group] == "+" else -1), False
    quantity.start = min(quantity.start, at)


def _read_hedge(text: str, quantity: Quantity, floor: int) -> None:
    quantity.lead = quantity.start
    if hedge := _HEDGE.search(text, max(floor, quantity.start - 24), quantity.start):
        quantity.qualifier, quantity.lead = _HEDGES[hedge[1].lower().replace("-", " ")], hedge.start()
        quantity.is_cap = hedge[1].lower() in _CAPS
        is_named = hedge[0].rstrip().endswith(" the") and text.startswith(" of ", quantity.end)
        if is_named and quantity.qualifier != "about" and not quantity.is_cap:
            quantity.qualifier = "exact"  # "more than the $5 of dividends" compares something else with it
        if hedge[1].lower() == "up to" and re.search(
            r"(?:went|rose|was|is|moved|edged) $", text[floor : hedge.start()]
        ):
            quantity.qualifier, quantity.lead, quantity.is_cap = "exact", quantity.start, False
    elif after := _HEDGE_AFTER.match(text, quantity.end):
        quantity.qualifier = "over" if after[1] else "under" if after[2] else "about"


def _share_range_unit(text: str, first: Quantity, second: Quantity) -> None:
    """In "$10-12 million" and "5 to 7%", each end has what the other writes."""
    link = _RANGE_LINK.fullmatch(text, first.end, second.start)
    if not link or (first.unit and second.unit and first.dimension != second.dimension):
        return
    if link[0] == " and " and not re.search(r"between $", text[max(0, first.lead - 8) : first.lead], re.I):
        return
    if second.number > 40 * first.number > 0 and link[0] == " or ":
        return  # "0.18 or 18%" is one figure twice
    if first.unit == PERCENT_UNIT and second.scale:
        return  # "grew 8% to 16.8 million"
    first.ranged = True
    if first.scale is None and second.scale and first.number <= 10 * second.number and not first.number > 999:
        first.scale = second.scale
    if not (first.unit is None and second.dimension == MONEY and second.start < second.digits[0]):
        first.unit = first.unit or second.unit
    if link[0] not in (" to ", " or ") and first.size * (first.scale or 1) < second.size * (second.scale or 1):
        ratio = (second.scale or 1) / (first.scale or 1)
        first.other_end, second.other_end = second.size * ratio, first.size / ratio
    if first.dimension == MONEY:
        second.unit = second.unit or first.unit
