"""Quantities: a numeral with its sign, currency, scale, unit and hedge."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from decimal import Decimal
from fractions import Fraction
from operator import attrgetter
from typing import Literal

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse import numerals
from boundary_gate.language.parse.ages import read_ages
from boundary_gate.language.parse.compounds import join_neighbours, read_proportions
from boundary_gate.language.parse.hedges import read_hedge, read_sign_word
from boundary_gate.language.parse.naming import is_named, is_part_of_name, is_placing
from boundary_gate.language.parse.numerals import AND_A_HALF, DIGITS, MULTIPLES, SPELLED, DecimalMark
from boundary_gate.language.parse.points import count_points
from boundary_gate.language.parse.suffixes import read_suffix, read_unit
from boundary_gate.language.parse.units import (
    CURRENCY_MARKS,
    NAMED_UNITS,
    PERCENT_UNIT,
    TIME,
    Unit,
    any_of,
    is_physical,
)
from boundary_gate.language.parse.vocabulary import words
from boundary_gate.language.parse.years import without_years
from boundary_gate.model.records import Qualifier

_CURRENCY = any_of(CURRENCY_MARKS)
_OPENS_SPELLED = any_of([*numerals.WORDS, "a ", "an ", "half", "quarter"])
_NUMERAL = re.compile(
    rf"(?=[\d.])(?<![\d.])(?P<digits>{DIGITS})"
    rf"|(?<![\w-])(?={_OPENS_SPELLED})(?P<spelled>{SPELLED}|half\b|(?:{any_of(MULTIPLES)})(?= as | th| what))",
    re.I,
)
_PREFIX = re.compile(
    rf"(?P<sign>[-−–+] ?)?(?P<open>\( ?)?(?:(?<![A-Za-z])(?P<currency>{_CURRENCY}) {{0,2}})?"
    r"(?P<inner>\( ?)?(?P<late_sign>[-−–+])?$"
)
_PREFIX_ENDS = tuple({mark[-1] for mark in CURRENCY_MARKS} | set("-−–+("))
_EXPONENT = re.compile(r"[eE]([-+−]?\d{1,2})\b| ?[x×] ?10(?:\^ ?\(?([-+−]?\d{1,2})\)?|([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}))")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")
_VULGAR = re.compile(r"[ -]([1357])/([248])(?![\d/])| ?([¼½¾⅓⅔⅛⅜⅝⅞])")  # as in 4 3/8%
_PART_OF_MEASURE = re.compile(rf"([1-7])/([2348])(?=[ -](?:{any_of(load('units')['compounds']['split'].split())})\b)")
_GLUED_NOUN = re.compile(rf"x\d|(?:{any_of(load('units')['compounds']['glued'].split())})\b", re.I)
_OTHER_SIGNS = re.compile(r"[‐‑‒﹣－˗➖]|△(?=[$€£¥]?\d)|(?<=\d)·(?=\d+\b(?! ?[=·]))|\+ ?/ ?[-−–]")
_CIRCA = re.compile(r"(?<![\w.])c\.(?=\d{1,3}(?![\w+*-]))")
_CPU = re.compile(r"\bcpus?\b", re.I)
_LASTING = re.compile(rf"\b(?:{any_of(load('units')['keys']['minutes'].split())})\b", re.I)
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_MINUTE_OF_PLAY = re.compile(
    r"(?:(?:,|,? and) (?:the )?\d{1,3}(?:st|nd|rd|th)){1,6} minutes?\b|(?P<own>[ -]minutes?\b)"
)
_NOT_COUNTING = re.compile(rf"-(?![a-z])|-(?:{any_of(words('not_claims', 'after_hyphen'))})\b")
_TRAILING_MINUS = re.compile(r"- *$")  # as ledgers print it
_HEAD_COUNT = re.compile(rf"[1-9]\d{{0,2}},\d{{3}} (?:{any_of(words('year_like', 'counted'))})\b(?! per| a |/)")
_CLOSE = re.compile(r" ?\)")
_DIGITS_FOLLOW = re.compile(r" \([$€£]?\d[\d,.]{0,20}%?\)")
_TAKEN_BACK = re.compile(r",? (?:sorry|excuse me|I mean|make that),", re.IGNORECASE)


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
    sign_in_words: bool = False
    """As in "minus 3", which no one writes for a mere deduction."""
    bracketed: bool = False
    """Wholly in parentheses, which is a negative in a table and may be an aside in prose."""
    qualifier: Qualifier = "exact"
    lead: int = 0
    """Where its hedge starts, or else where it starts itself."""
    is_cap: bool = False
    """Its bound is a limit that someone set, as in "up to $5,000"."""
    is_peak: bool = False
    """It gives the highest value, as "gusts of up to 12 m/s" does, so a lower value does not bear it out."""
    out_of: float | None = None
    """For the three of "three in four": the four."""
    proportion: Literal["one in", "term"] | None = None
    """The five of "one in five" states a share. The four of "three in four" is a term, which alone states none."""
    spelled: bool = False
    ambiguous: bool = False
    ranged: bool = False
    """Whether the next quantity may be the upper end of a range that this one starts."""

    other_end: float | None = None
    """In "between 4 and 6" or "4-6": the other end, at this quantity's scale."""

    form: Literal["plain", "ordinal", "score", "spread"] = "plain"
    """As in "23rd"; a side of "won 2-1"; the 4 of "12 ± 4"."""
    parts: tuple["Quantity", ...] = ()
    """Other amounts that it states: the 125 mg of "125 mg/5 mL", and the 20% of "one in five"."""
    pieces: tuple["Quantity", ...] = ()
    """What "2 hours and 20 minutes" is written in. Neither piece is an amount of anything alone."""

    vagueness: float = 0.0
    """For "a third" and "a dozen": the width of the span of values that the words are fair for."""

    size: float = field(init=False)
    """The number, as a float."""
    step: float = field(init=False)
    """The worth of its last digit, before any scale, or its vagueness."""

    def __post_init__(self) -> None:
        self.set_number(self.number)

    def set_number(self, number: Decimal) -> None:
        self.number, self.size = number, float(number)
        self.step = self.vagueness or 10.0 ** int(number.as_tuple().exponent)

    def copy(self) -> "Quantity":
        return Quantity(*_ARGUMENTS(self))

    @property
    def dimension(self) -> str | None:
        return self.unit.dimension if self.unit else None


_ARGUMENTS = attrgetter(*(each.name for each in fields(Quantity) if each.init))


def find_quantities(text: str, mark: DecimalMark | None = ".") -> list[Quantity]:
    """Every amount in a text from which dates and other names made of digits have been blanked."""
    if "+" in text or not text.isascii():
        text = _OTHER_SIGNS.sub(_plain_sign, text)
    if "c." in text:
        text = _CIRCA.sub("~ ", text)
    found = join_neighbours(text, without_years(text, list(_scan(text, mark))))
    read_ages(text, found)
    count_points(text, found)
    read_proportions(text, found)
    return found


def has_numeral(text: str) -> bool:
    return _NUMERAL.search(text) is not None


def read_lone_m(quantity: Quantity, label: str) -> None:
    """Under a label such as "cpu", "250m" is a quarter of a core. Under "runtime" it is minutes."""
    is_m = quantity.unit == NAMED_UNITS["m"] or (quantity.scale == 1e6 and quantity.unit is None)
    if not is_m or quantity.end != quantity.digits[1] + 1:
        return
    if _CPU.search(label.replace("_", " ")):
        quantity.unit, quantity.scale = None, 1e-3
    elif quantity.unit and _LASTING.search(label.replace("_", " ")):
        quantity.unit = NAMED_UNITS["min"]


def _plain_sign(match: re.Match[str]) -> str:
    return "." if match[0] == "·" else "±".ljust(len(match[0])) if match[0][0] == "+" else "-"


def _scan(text: str, mark: DecimalMark | None) -> Iterator[Quantity]:
    done, in_words = 0, None
    while match := _NUMERAL.search(text, done):
        floor, done = done, match.end()
        quantity = _spelled(text, match) if match["spelled"] else _in_digits(text, match, floor, mark)
        if quantity:
            if quantity.dimension == TIME and quantity.step == 1 and text.startswith(AND_A_HALF, quantity.end):
                quantity.set_number(quantity.number + Decimal("0.5"))
                quantity.end += len(AND_A_HALF)
            read_sign_word(text, quantity, floor)
            done = quantity.end
            read_hedge(text, quantity, floor)
            if text[done - 1] == "m":
                read_lone_m(quantity, text[max(0, quantity.start - 24) : done + 8])
            if quantity.spelled and _is_repeated_in_digits(text, quantity):
                in_words = quantity  # "thirty (30) days": the digits are the figure
                continue
            if _TAKEN_BACK.match(text, quantity.end):
                continue
            if in_words:
                quantity.lead, quantity.qualifier, quantity.sign = in_words.lead, in_words.qualifier, 0
                quantity.bracketed, in_words = False, None
            yield quantity


def _is_repeated_in_digits(text: str, quantity: Quantity) -> bool:
    digits = _DIGITS_FOLLOW.match(text, quantity.end)
    # "Nineteen (40%)" is a count and its share.
    return digits is not None and ("%" not in digits[0] or quantity.unit is not None)


def _spelled(text: str, match: re.Match[str]) -> Quantity | None:
    if times := MULTIPLES.get(match[0].lower()):
        multiple = Quantity(*match.span(), match.span(), Decimal(times), unit=NAMED_UNITS["x"], spelled=True)
        return multiple if numerals.states_multiple(text, *match.span()) else None
    if fraction := numerals.find_fraction(text, match.start()):
        span, number = fraction
        # Half is 45% to 55%, a third 30% to 36%, and a tenth 8.5% to 11.5%.
        vagueness = 10.0 if number >= 40 else min(6.0, 0.3 * float(number))
        return Quantity(*span, span, number, unit=PERCENT_UNIT, qualifier="about", spelled=True, vagueness=vagueness)
    is_idle_article = match[0].lower() in ("a", "an") and not numerals.article_counts(text, *match.span())
    if is_idle_article or match[0].lower() == "half":
        return None
    quantity = Quantity(*match.span(), match.span(), Decimal(0), spelled=True)
    read_suffix(text, quantity)
    number = numerals.read_spelled(match[0], quantity.scale or 1).number
    quantity.vagueness = float(number) / 5 if match[0].lower().endswith("dozen") else 0.0
    quantity.set_number(number)
    bare = not (quantity.unit or quantity.scale or _DIGITS_FOLLOW.match(text, quantity.end))
    if bare and text.startswith("-", quantity.end) and text[max(0, match.start() - 2) : match.start() - 1].isdigit():
        return None  # "412 five-star ratings"
    if bare and (quantity.number < 2 or _NOT_COUNTING.match(text, quantity.end) or is_named(text, match.start())):
        return None
    return quantity


def _in_digits(text: str, match: re.Match[str], floor: int, mark: DecimalMark | None) -> Quantity | None:
    start, end = match.span()
    if mark == "," and "," in match[0] and _HEAD_COUNT.match(text, start):
        mark = "."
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
    elif (part := _PART_OF_MEASURE.match(text, start)) and part[1] < part[2]:
        quantity.set_number((Decimal(part[1]) / Decimal(part[2])).quantize(Decimal("0.001")).normalize())
        quantity.end = part.end()
        quantity.digits = (start, quantity.end)
    is_plain = text[start - 1 : start] == " " and not text[max(0, start - 3) : start].rstrip(" ").endswith(_PREFIX_ENDS)
    prefix = _PREFIX.search(text, start if is_plain else max(floor, start - 11), start)
    assert prefix  # every part of it is optional
    if prefix["currency"]:
        quantity.unit, quantity.start = CURRENCY_MARKS[prefix["currency"]], prefix.start("currency")
    elif is_part_of_name(text, start):
        return None
    if _ORDINAL.match(text, end):
        return _ordinal(text, quantity)
    closed = _CLOSE.match(text, quantity.end) if prefix["open"] or prefix["inner"] else None
    if closed:
        quantity.end = closed.end()
    if (quantity.step < 1 or not text[: quantity.start].strip()) and _TRAILING_MINUS.match(text, quantity.end):
        quantity.sign, quantity.end = -1, quantity.end + 1
    read_unit(text, quantity)
    if text[quantity.end : quantity.end + 1].isalpha() and not _GLUED_NOUN.match(text, quantity.end):
        return None
    _read_sign(text, quantity, prefix, closed)
    is_long = match[0].isdecimal() and len(match[0]) > 3
    if (
        not (quantity.unit or quantity.scale)
        and is_named(text, quantity.start, is_long=is_long)
        and "," not in match[0]
    ):
        return None
    return quantity


def _ordinal(text: str, quantity: Quantity) -> Quantity | None:
    """A minute of play or a rank is a figure. "The 21st century" and "on the 20th" name things."""
    quantity.form, quantity.end = "ordinal", quantity.end + 2
    if minute := _MINUTE_OF_PLAY.match(text, quantity.end):
        quantity.unit, quantity.end = NAMED_UNITS["min"], minute.end() if minute["own"] else quantity.end
        return quantity
    is_alone = quantity.start < 3 and len(text) < quantity.end + 6 and not text[: quantity.start].strip(" =")
    return quantity if is_alone or is_placing(text, quantity.start, quantity.end) else None


def _read_sign(text: str, quantity: Quantity, prefix: re.Match[str], closed: re.Match[str] | None) -> None:
    if closed and prefix["inner"]:
        quantity.sign = -1
    elif closed or (prefix["open"] and (closed := _CLOSE.match(text, quantity.end))):
        suffixed = quantity.end > closed.end()
        quantity.start, quantity.end = prefix.start("open"), max(quantity.end, closed.end())
        # "5.9 (1.1) days" is a mean with its spread, and "(1.1)%" is a negative.
        follows_number = text[max(0, quantity.start - 2) : quantity.start].rstrip(" ").isdecimal()
        quantity.bracketed = not suffixed or (follows_number and is_physical(quantity.dimension))
        quantity.sign = 0 if quantity.bracketed else -1
    elif prefix["inner"] and (closed := _CLOSE.match(text, quantity.end)):
        quantity.sign, quantity.end = -1, closed.end()
    group = "late_sign" if prefix["late_sign"] else "sign"
    at = prefix.start(group)
    if not prefix[group] or (group == "sign" and (prefix[group].endswith(" ") or prefix["open"])):
        return
    # A dash straight after a word or a figure is a hyphen, a range or a subtraction.
    is_joined = at and (text[at - 1].isalnum() or text[at - 1] in "%)]\0") and not text.endswith("CI", 0, at)
    if is_joined and not (prefix["currency"] and group == "late_sign"):
        return
    quantity.sign, quantity.bracketed = (1 if prefix[group] == "+" else -1), False
    quantity.start = min(quantity.start, at)
