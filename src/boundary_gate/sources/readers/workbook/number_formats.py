"""A stored number as its cell shows it, from the cell's format code: 0.034 under "0.0%" is "3.4%"."""

import operator
import re
from datetime import date, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from boundary_gate.sources.readers.values import show_moment, show_number, squeeze

_TOKEN = re.compile(r'"[^"]*+"?|\\.|[_*].|\[[^\[\]]*+\]|general|[eE][-+]|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_PLACES = frozenset("0#?")
_SCALE_WORDS = {1: " thousand", 2: " million", 3: " billion", 4: " trillion"}
_LONGEST_CODE = 255  # As in Excel.
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    """One of the parts of a code, which semicolons separate."""

    condition: tuple[str, Decimal] | None
    prefix: str
    suffix: str
    decimals: tuple[int, int] | None
    """The fewest and the most shown, or `None` for as many as there are."""
    grouped: bool = False
    thousands: int = 0
    percent: bool = False
    has_digits: bool = True
    code_width: int = 0
    """Above 0 for a postcode or telephone number, which is padded with zeros and is not an amount."""


def show_stored(value: float, code: str, *, scale_is_stated: bool) -> tuple[str, Decimal | None]:
    """The text, and the full number in the terms of that text.

    A format can divide by a thousand and not say so. Unless the sheet states a scale, the text then does.
    """
    number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)  # Spreadsheets keep 15 digits.
    sections = _sections(code[:_LONGEST_CODE])
    section = _choose(sections, number)
    if section.code_width and number >= 0:
        return show_number(number).zfill(section.code_width), None
    number = number.scaleb(2 * section.percent - 3 * section.thousands)
    suffix = section.suffix
    if not scale_is_stated and not re.match(r" ?(?:[kmbt]|mm|mn|bn|(?:thous|mi[lo]|bil|tril)\w*)\b", suffix, re.I):
        suffix = _SCALE_WORDS.get(section.thousands, "") + suffix
    text = squeeze(section.prefix + _digits(abs(number), section) + suffix)
    if number < 0:
        text = f"({text})" if len(sections) > 1 and "(" in sections[1].prefix else f"-{text}"
    return text, number + 0


def shows_nothing(code: str, *, is_text: bool) -> bool:
    """Whether a format such as ";;;" blanks every number, or every text. Its fourth section is the one for text."""
    sections = code.replace('"', "").replace(" ", "").split(";")
    return sections[3:] == [""] if is_text else len(sections) > 1 and not any(sections[:3])


def show_date(moment: date | time | timedelta, code: str) -> str:
    """As ISO text, and no finer than the format: a column headed "Jan-24" is for a month and not its first day."""
    if isinstance(moment, timedelta):
        return f"{moment / timedelta(hours=1):.6g} hours"
    letters = {token.lower() for token in _TOKEN.findall(code[:_LONGEST_CODE])}
    text = show_moment(moment)
    if isinstance(moment, date) and "y" in letters and "d" not in letters:
        return text[:7] if "m" in letters else text[:4]
    return text


def _choose(sections: tuple[_Section, ...], number: Decimal) -> _Section:
    """Sign aside. What a format shows for a negative or a zero (red, a dash) does not change what the cell holds."""
    for section in sections if sections[0].condition else sections[:1]:
        if section.condition is None or _COMPARE[section.condition[0]](abs(number), section.condition[1]):
            return section if section.has_digits else _Section(None, "", "", None)
    return _Section(None, "", "", None)


def _digits(number: Decimal, section: _Section) -> str:
    if section.decimals is None:
        return show_number(number.normalize())
    fewest, most = section.decimals
    rounded = number.quantize(Decimal(1).scaleb(-most), context=_ROUNDING)
    whole, _, fraction = format(rounded, ",f" if section.grouped else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(fewest, "0")
    return f"{whole}.{fraction}" if fraction else whole


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return tuple(map(_section, parts))


def _section(tokens: list[str]) -> _Section:
    found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    condition = (found[1], Decimal(found[2])) if found else None
    places = [index for index, token in enumerate(tokens) if token in _PLACES or token.lower() == "general"]
    if not places:
        return _Section(condition, "", "", None, has_digits=False)
    start, end = places[0], places[-1] + 1
    start -= tokens[start - 1 : start] == ["."]
    while tokens[end : end + 1] in ([","], ["."]):
        end += 1
    pattern = "".join(token if len(token) == 1 else _literal(token) or token for token in tokens[start:end])
    prefix, suffix = ("".join(map(_literal, part)) for part in (tokens[:start], tokens[end:]))
    prefix = re.sub(r"(?<![A-Za-z])([A-Z]{3})$", r"\1 ", prefix.replace("+", ""))
    whole, _, fraction = pattern.rstrip(",").partition(".")
    if re.fullmatch(r"0{3,}|[0#]*+(?:[-) ]+[0#]++)*-[0#]++", pattern):
        return _Section(condition, "", "", None, code_width=len(pattern))
    # Fractions, exponents and General are written out in full.
    is_fixed = re.fullmatch(r"[0#?, '’]*+", whole + fraction)
    return _Section(
        condition,
        prefix,
        suffix,
        (fraction.count("0"), sum(map(_PLACES.__contains__, fraction))) if is_fixed else None,
        grouped=bool(re.search("[, '’]", whole.rstrip(","))),
        thousands=len(pattern) - len(pattern.rstrip(",")) + (len(whole) - len(whole.rstrip(","))),
        percent="%" in tokens,
    )


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token.startswith('"'):
        return token.strip('"')
    if token.startswith("\\"):
        return token[1:]
    return "" if len(token) > 1 or token == "@" else token
