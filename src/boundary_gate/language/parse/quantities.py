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
from boundary_gate.language.parse.compounds import join_neighbours
from boundary_gate.language.parse.numerals import DIGITS, SPELLED, DecimalMark
from boundary_gate.language.parse.units import (
    CASED_UNITS,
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
    is_physical,
    per,
    unit_named,
)
from boundary_gate.language.parse.vocabulary import phrases, words
from boundary_gate.model.records import Qualifier

_CURRENCY = any_of(CURRENCY_MARKS)
_OPENS_SPELLED = any_of([*numerals.WORDS, "a ", "half", "quarter"])
_NUMERAL = re.compile(
    rf"(?=[\d.])(?<![\d.])(?P<digits>{DIGITS})|(?<![\w-])(?={_OPENS_SPELLED})(?P<spelled>{SPELLED}|half\b)", re.I
)
_PREFIX = re.compile(
    rf"(?P<sign>[-−–+] ?)?(?P<open>\( ?)?(?:(?<![A-Za-z])(?P<currency>{_CURRENCY}) {{0,2}})?"
    r"(?P<inner>\( ?)?(?P<late_sign>[-−–+])?$"
)
_PREFIX_ENDS = tuple({mark[-1] for mark in CURRENCY_MARKS} | set("-−–+("))
_EXPONENT = re.compile(r"[eE]([-+−]?\d{1,2})\b| ?[x×] ?10(?:\^ ?\(?([-+−]?\d{1,2})\)?|([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}))")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")
_VULGAR = re.compile(r"[ -]([1357])/([248])(?![\d/])| ?([¼½¾⅓⅔⅛⅜⅝⅞])")  # as in 4 3/8%
_GAP = r"(?:[ \u00a0\u202f]{0,9}|-)"
_WORD_END = r"(?![^\W¹²³⁰⁴-⁹]|&)"  # a raised digit after a word is a footnote mark
_SCALE = re.compile(rf"(?P<gap>{_GAP})(?P<word>{any_of([*SCALES, *SCALE_LETTERS])}){_WORD_END}(?!-(?-i:[A-Z]))", re.I)
_UNIT = re.compile(
    rf"(?P<gap>{_GAP})(?P<word>{any_of([*NAMED_UNITS, '€', '£'])}|(?-i:{any_of(CASED_UNITS)})(?![-.]\w))"
    rf"(?:(?<!\w)|{_WORD_END})",
    re.I,
)
_PER = re.compile(r"/| / | per ")
_GLUED_NOUN = re.compile(rf"x\d|(?:{any_of(load('units')['compounds']['glued'].split())})\b", re.I)
_OTHER_SIGNS = re.compile(r"[‐‑‒﹣－˗➖]|△(?=[$€£¥]?\d)|(?<=\d)·(?=\d+\b(?! ?[=·]))|\+ ?/ ?[-−–]")
_SIGN_WORD = re.compile(
    r"(?:^|[:(=,] ?|\b(?:is|was|are|were|of|to|at|from|by|a|and|about|around|reached|hit) )((?:minus|negative) )$", re.I
)
_LEDGER_SIDE = re.compile(r" ?(?:(?P<debit>Dr|DR)|Cr|CR|cr)\b(?!\.? [A-Z][a-z])")
_DEBIT = re.compile(r"\d ?D[Rr]\b")
_MINUTES_AFTER_HOURS = re.compile(r"(?<=\dh) ?[0-5]?\dm\b|(?<![\w.])\d\d?m(?= ?[0-5]?\ds\b)")
_CENTS = re.compile(r"[cC]\b(?![-/]\w)")
_PRICES = re.compile(rf"\b(?:{any_of(words('shorthand', 'prices'))})\b", re.I)
_AFTER_DAYS = any_of(words("direction", "higher") | words("direction", "lower") | words("linking"))
_DAYS = re.compile(rf" ?d(?= *(?:$|[,;|→]|\.(?!\w)| (?:{_AFTER_DAYS})\b))")
_CIRCA = re.compile(r"(?<![\w.])c\.(?=\d{1,3}(?![\w+*-]))")
_CPU = re.compile(r"\bcpus?\b", re.I)
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_MINUTE_OF_PLAY = re.compile(
    r"(?:(?:,|,? and) (?:the )?\d{1,3}(?:st|nd|rd|th)){1,6} minutes?\b|(?P<own>[ -]minutes?\b)"
)
_RANK_BEFORE = re.compile(rf"\b(?:{any_of(words('ranks', 'before'))})(?: at| in)? (?:(?:No\.|number) |#)?$", re.I)
_CHARTED = re.compile(
    rf"\b(?:{any_of(words('ranks', 'charting'))})(?: [^;]{{0,70}}\b(?:at|to|and)| at| to)? (?:No\. ?|number |#)$", re.I
)
_RANK_AFTER = re.compile(rf"[ -](?:{any_of(words('ranks', 'after'))})\b", re.I)
_NOT_COUNTING = re.compile(rf"-(?![a-z])|-(?:{any_of(words('not_claims', 'after_hyphen'))})\b")
_TRAILING_MINUS = re.compile(r"- *$")  # as ledgers print it
_CLOSE = re.compile(r" ?\)")
_HEDGES: dict[str, Qualifier] = {
    phrase: kind for kind in ("about", "over", "under") for phrase in phrases(load("words")["qualifiers"][kind])
}
_HEDGE = re.compile(rf"(?:(?<![a-z])|(?![a-z]))({any_of(_HEDGES)})(?: an?| the)? *$", re.I)
_HEDGE_ENDS = (" a", " an", " the", *{phrase.split()[-1] for phrase in _HEDGES})
_HEDGE_AFTER = re.compile(
    r"(\+(?! ?[\d$(])|-plus\b| or (?:more|higher|above)\b)|( or (?:less|fewer|lower)\b)|( or so\b)"
)
_NAMING_WORDS = words("not_claims", "after")
_NAMING_IF_LONG = _NAMING_WORDS | words("not_claims", "after_if_long")
_CAPS = frozenset(phrases(load("words")["qualifiers"]["caps"]))
_WORD_BEFORE = re.compile(r"([A-Za-z&]+\.?) $")
_NO_VERSION = re.compile(r"(?:\d[%a-zA-Z]{0,2} v|/V) $")  # "39 v 40", "Kt/V 1.2"
_DIGITS_FOLLOW = re.compile(r" \([$€£]?\d[\d,.]{0,20}%?\)")
_TAKEN_BACK = re.compile(r",? (?:sorry|excuse me|I mean|make that),", re.IGNORECASE)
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

    form: Literal["plain", "ordinal", "score", "spread"] = "plain"
    """As in "23rd"; a side of "won 2-1"; the 4 of "12 ± 4"."""
    parts: tuple["Quantity", ...] = ()
    """The amounts that "2 hours and 20 minutes" or "125 mg/5 mL" is made of."""

    size: float = field(init=False)
    """The number, as a float."""
    step: float = field(init=False)
    """The worth of its last digit, before any scale."""

    def __post_init__(self) -> None:
        self.set_number(self.number)

    def set_number(self, number: Decimal) -> None:
        self.number, self.size, self.step = number, float(number), 10.0 ** int(number.as_tuple().exponent)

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
    return join_neighbours(text, list(_scan(text, mark)))


def has_numeral(text: str) -> bool:
    return _NUMERAL.search(text) is not None


def read_millicores(quantity: Quantity, label: str) -> None:
    """Under a label such as "cpu", "250m" is a quarter of a core."""
    is_m = quantity.unit == NAMED_UNITS["m"] or (quantity.scale == 1e6 and quantity.unit is None)
    if is_m and quantity.end == quantity.digits[1] + 1 and _CPU.search(label.replace("_", " ")):
        quantity.unit, quantity.scale = None, 1e-3


def _plain_sign(match: re.Match[str]) -> str:
    return "." if match[0] == "·" else "±".ljust(len(match[0])) if match[0][0] == "+" else "-"


def _scan(text: str, mark: DecimalMark | None) -> Iterator[Quantity]:
    done, in_words = 0, None
    while match := _NUMERAL.search(text, done):
        floor, done = done, match.end()
        quantity = _spelled(text, match) if match["spelled"] else _in_digits(text, match, floor, mark)
        if quantity:
            done = quantity.end
            _read_sign_word(text, quantity, floor)
            _read_hedge(text, quantity, floor)
            if text[done - 1] == "m":
                read_millicores(quantity, text[max(0, quantity.start - 24) : done + 8])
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
    if fraction := numerals.find_fraction(text, match.start()):
        span, number = fraction
        return Quantity(*span, span, number, unit=PERCENT_UNIT, qualifier="about", spelled=True)
    if match[0].lower() == "half":
        return None
    quantity = Quantity(*match.span(), match.span(), Decimal(0), spelled=True)
    _read_suffix(text, quantity)
    quantity.set_number(numerals.read_spelled(match[0], quantity.scale or 1).number)
    bare = not (quantity.unit or quantity.scale or _DIGITS_FOLLOW.match(text, quantity.end))
    if bare and text.startswith("-", quantity.end) and text[max(0, match.start() - 2) : match.start() - 1].isdigit():
        return None  # "412 five-star ratings"
    if bare and (quantity.number < 2 or _NOT_COUNTING.match(text, quantity.end) or _is_named(text, match.start())):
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
    is_plain = text[start - 1 : start] == " " and not text[max(0, start - 3) : start].rstrip(" ").endswith(_PREFIX_ENDS)
    prefix = _PREFIX.search(text, start if is_plain else max(floor, start - 11), start)
    assert prefix  # every part of it is optional
    if prefix["currency"]:
        quantity.unit, quantity.start = CURRENCY_MARKS[prefix["currency"]], prefix.start("currency")
    elif _is_part_of_name(text, start):
        return None
    if _ORDINAL.match(text, end):
        return _ordinal(text, quantity)
    closed = _CLOSE.match(text, quantity.end) if prefix["open"] or prefix["inner"] else None
    if closed:
        quantity.end = closed.end()
    if (quantity.step < 1 or not text[: quantity.start].strip()) and _TRAILING_MINUS.match(text, quantity.end):
        quantity.sign, quantity.end = -1, quantity.end + 1
    if not (_read_ledger_side(text, quantity) or _read_clock_part(text, quantity) or _read_letter(text, quantity)):
        _read_suffix(text, quantity)
    if text[quantity.end : quantity.end + 1].isalpha() and not _GLUED_NOUN.match(text, quantity.end):
        return None
    _read_sign(text, quantity, prefix, closed)
    names = _NAMING_IF_LONG if match[0].isdecimal() and len(match[0]) > 3 else _NAMING_WORDS
    if not (quantity.unit or quantity.scale) and _is_named(text, quantity.start, names) and "," not in match[0]:
        return None
    return quantity


def _is_part_of_name(text: str, start: int) -> bool:
    """As in "B12" and "#4", but not "4x100", "1h45m" or "ranked #4"."""
    before = text[max(0, start - 2) : start]
    if before[-1:] == "#":
        return not _is_rank(text, start)
    if before[-1:] in ("h", "m") and before[0].isdigit():
        return not re.match(r"\d\d?(?:m|min|s)\b", text[start : start + 6]) and not text.startswith("m", start + 2)
    return (before[-1:].isalpha() or before[-1:] == "_") and not re.fullmatch(r"[ \d]x", before)


def _ordinal(text: str, quantity: Quantity) -> Quantity | None:
    """A minute of play or a rank is a figure. "The 21st century" and "on the 20th" name things."""
    quantity.form, quantity.end = "ordinal", quantity.end + 2
    if minute := _MINUTE_OF_PLAY.match(text, quantity.end):
        quantity.unit, quantity.end = NAMED_UNITS["min"], minute.end() if minute["own"] else quantity.end
        return quantity
    is_alone = quantity.start < 3 and len(text) < quantity.end + 6 and not text[: quantity.start].strip(" =")
    is_rank = _RANK_AFTER.match(text, quantity.end) or _RANK_BEFORE.search(
        text, max(0, quantity.start - 24), quantity.start
    )
    return quantity if is_alone or is_rank else None


def _read_ledger_side(text: str, quantity: Quantity) -> bool:
    """Take in a ledger's "Dr" or "Cr". Rupees, and bare numbers that are not to the cent, are in crore."""
    side = _LEDGER_SIDE.match(text, quantity.end)
    if not side:
        return False
    is_credit = quantity.unit.symbol != "INR" if quantity.unit else quantity.number.as_tuple().exponent == -2
    if side["debit"] or (not side[0].islower() and (is_credit or _DEBIT.search(text))):
        quantity.end = side.end()
        return True
    return False


def _read_clock_part(text: str, quantity: Quantity) -> bool:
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


def _read_letter(text: str, quantity: Quantity) -> bool:
    """The units of "EPS 27c" and "a wait of 14d". "Table 2c", "180C" and "7d average" have none."""
    start, end = quantity.start, quantity.end
    cents = _CENTS.match(text, end)
    letter = cents or _DAYS.match(text, end)
    if not letter or quantity.unit or _is_named(text, start):
        return False
    if cents and not _PRICES.search(text, max(0, start - 24), end + 14):
        return False
    if text[start : letter.end()] in ("2d", "3d"):
        return False
    quantity.unit, quantity.end = NAMED_UNITS["cent" if cents else "day"], letter.end()
    return True


def _is_named(text: str, start: int, names: frozenset[str] = _NAMING_WORDS) -> bool:
    before = _WORD_BEFORE.search(text, max(0, start - 14), start)
    if before and _NO_VERSION.search(text, max(0, start - 12), start):
        return False
    return bool(before and before[1].lower() in names) and not _is_rank(text, start)


def _is_rank(text: str, start: int) -> bool:
    return bool(
        _RANK_BEFORE.search(text, max(0, start - 24), start) or _CHARTED.search(text, max(0, start - 90), start)
    )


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


def _read_sign_word(text: str, quantity: Quantity, floor: int) -> None:
    """The sign of "was minus three". In "sales minus 3" the word subtracts."""
    if text[max(0, quantity.start - 3) : quantity.start].lower() not in ("us ", "ve "):
        return
    word = _SIGN_WORD.search(text, max(floor, quantity.start - 18), quantity.start)
    if word and not quantity.sign and not (word[1].lower() == "minus " and word[0].startswith((",", "and"))):
        quantity.sign, quantity.start = -1, word.start(1)


def _may_hedge(before: str) -> bool:
    """Far quicker than `_HEDGE`, and true of every text that it matches."""
    return before.rstrip(" ").lower().endswith(_HEDGE_ENDS)


def _read_hedge(text: str, quantity: Quantity, floor: int) -> None:
    quantity.lead = quantity.start
    reach = max(floor, quantity.start - 24)
    if _may_hedge(text[reach : quantity.start]) and (hedge := _HEDGE.search(text, reach, quantity.start)):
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
