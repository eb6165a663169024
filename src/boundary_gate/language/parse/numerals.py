"""Numerals in digits and in words."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import SCALE_WORDS, any_of
from boundary_gate.language.parse.vocabulary import phrases, words

DecimalMark = Literal[".", ","]

_FRACTION = r"(?:[.,]\d{1,30})?"
DIGITS = (
    r"(?:\d{1,3}(?:\.\d{3}){1,9},\d{1,30}|\d{1,3}(?:\.\d{3}){2,9}"
    rf"|\d{{1,3}}(?:,\d{{3}}){{1,9}}(?!\d)(?:\.\d{{1,30}})?"
    r"|\d{1,2}(?:,\d\d){1,5},\d{3}(?!\d)(?:\.\d{1,30})?"
    rf"|\d{{1,3}}(?:[ '’\u00a0\u202f\u2009]\d{{3}}(?![\d%]|,\d{{3}})){{1,9}}{_FRACTION}"
    r"|\d{1,30}(?:\.\d{1,30}|,\d{1,2}(?!,?\d)|,\d{4,30})?|\.\d{1,30})(?!\d)"
)
_GROUPING = re.compile(r"[ '’\u00a0\u202f\u2009]")
_SHOWS_COMMA = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:\.\d{3})+,\d+|\d+,\d\d?|\d{1,3}(?:\.\d{3}){2,})(?![.,]?\d)")
_SHOWS_POINT = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:,\d{3})+\.\d+|\d+\.\d\d?|0\.\d+|\d{1,3}(?:,\d{3}){2,})(?![.,]?\d)")
_MARKED = re.compile(r"[\d.,]{3,}")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Numeral(NamedTuple):
    """An unsigned number; its exponent is the precision it was written to."""

    number: Decimal
    ambiguous: bool = False
    """True for "1.234" where nothing says whether the point is a decimal mark."""


def decimal_mark(text: str) -> DecimalMark | None:
    """The decimal mark that a text's unambiguous numbers show, if any do."""
    marked = " ".join(_MARKED.findall(text))
    commas, points = len(_SHOWS_COMMA.findall(marked)), len(_SHOWS_POINT.findall(marked))
    return None if commas == points else "," if commas > points else "."


@lru_cache(maxsize=4096)
def read_digits(digits: str, mark: DecimalMark | None) -> Numeral:
    """The value of a match of DIGITS."""
    if digits.isdecimal():
        return Numeral(Decimal(digits))
    plain = _GROUPING.sub("", digits)
    last = max(plain.rfind(","), plain.rfind("."))
    if last < 0:
        return Numeral(Decimal(plain))
    if _EITHER_WAY.fullmatch(plain):
        is_decimal = plain[last] == (mark or ".")
        ambiguous = mark is None and is_decimal
    else:
        is_decimal, ambiguous = plain.count(plain[last]) == 1, False
    whole, fraction = (plain[:last], plain[last + 1 :]) if is_decimal else (plain, "")
    whole = whole.replace(",", "").replace(".", "")
    return Numeral(Decimal(f"{whole or 0}.{fraction}"), ambiguous)


_NUMBER_WORDS = load("units")["number_words"]
_ONES = {word: value for value, word in enumerate(_NUMBER_WORDS["ones"].split())}
_TENS = {word: 10 * value for value, word in enumerate(_NUMBER_WORDS["tens"].split(), 2)}
_PARTS: dict[str, int] = _NUMBER_WORDS["fractions"]
_DIGIT = any_of(list(_ONES)[:10])
_SMALL = rf"(?:(?:{any_of(_TENS)})(?:[ -](?:{_DIGIT}))?|{any_of(_ONES)})(?:\b|(?=fold\b))"
_GROUP = rf"(?:(?:{_SMALL}|a)[ -]hundred\b(?: (?:and )?{_SMALL})?|{_SMALL})"
_BIG = any_of(SCALE_WORDS)
SPAN = any_of(_NUMBER_WORDS["spans"].split())
MULTIPLES: dict[str, int] = _NUMBER_WORDS["multiples"]
WORDS = frozenset((*_ONES, *_TENS, *MULTIPLES, "hundred", "dozen"))
AND_A_HALF = " and a half"
# The last scale word is left for the caller, so that "two million" is as precise as "2 million".
SPELLED = (
    rf"(?:(?:half|(?:a |one )?quarter of|three[ -]quarters of)(?= an? (?:{_BIG}|hour|minute|percent|point))(?: an?)"
    rf"|(?:half[ -]a|a|{_DIGIT})[ -]dozen\b|an?(?= (?:{_BIG}|{any_of(_PARTS)}|{SPAN})\b)"
    rf"|{_GROUP}(?: (?:{_BIG}),? (?:and )?{_GROUP}){{0,4}}"
    rf"(?: point(?: (?:{_DIGIT}|oh)\b){{1,9}}|-point-(?:{_DIGIT})\b"
    rf"|[ -]and[ -](?:(?:a|one|three)[ -](?:half|quarters?)|half(?= (?:{SPAN})s))\b)?)"
)
_SCALE_FOLLOWS = re.compile(rf" (?:{_BIG})\b", re.I)
_LASTS = re.compile(rf"\b(?:{any_of(phrases(_NUMBER_WORDS['lasting']))}) $", re.I)
_SPAN_FOLLOWS = re.compile(rf" (?:{SPAN})\b(?!-| (?:{any_of(_NUMBER_WORDS['dating'].split())})\b)", re.I)
_SPAN_AND_A_HALF = re.compile(rf" (?:{SPAN}){AND_A_HALF}\b", re.I)
_MULTIPLIES = re.compile(r" (?:as (?!an? |the |of |part )[a-z]+|that\b|the (?!same|next|following|previous)|what\b)")
_AS_MUCH = re.compile(rf" as (?:{any_of(_NUMBER_WORDS['degrees'].split())}|[a-z]+ly|[a-z]+ as)\b")
_BEFORE_MULTIPLE = re.compile(rf"(?:\b(?:{any_of(words('copulas'))}|about|roughly|nearly|almost|than|over)|,) $", re.I)
_CONDITION = re.compile(
    rf"\W*(?:{any_of(_NUMBER_WORDS['conditions'].split())})"
    rf"(?: (?!(?:{any_of(words('copulas'))}) \W?\d)[\w'’-]+){{1,8}}, ",
    re.I,
)


def states_multiple(text: str, start: int, end: int) -> bool:
    """As in "twice as long" and "is double the rate", but not "served twice as mayor" or "do not double the dose"."""
    if _CONDITION.fullmatch(text, 0, start) and text[start:end].lower() != "twice":
        return False  # "for two loaves, double the flour"
    is_adverb = text[start:end].lower() == "twice" and _AS_MUCH.match(text, end)
    return bool(
        _MULTIPLIES.match(text, end) and (is_adverb or _BEFORE_MULTIPLE.search(text, max(0, start - 12), start))
    )


def article_counts(text: str, start: int, end: int) -> bool:
    """Whether "a" is the number one, as in "a million" and "within a week", but not "$5 a week" or "a week ago"."""
    if _SCALE_FOLLOWS.match(text, end):
        return True
    if _SPAN_AND_A_HALF.match(text, end):
        return True
    return bool(_SPAN_FOLLOWS.match(text, end) and _LASTS.search(text, max(0, start - 14), start))


_SHARE = re.compile(
    rf"(?P<top>two|three|four)[ -](?P<part>{any_of(_PARTS)})s\b(?! of an? | ended| in a row)"
    rf"|(?:(?:an?|one)[ -]|(?=half))(?P<one>{any_of(_PARTS)})\b(?!-| (?:of )?(?:an?|the year|fiscal)\b| of [\d\0])",
    re.IGNORECASE,
)
_SPAN_BEFORE = re.compile(r"\b(?:first|second|latter|back|front|last|past|next|for|the|other|each|a)[ -]$", re.I)
_HEDGE_BEFORE = re.compile(r"\b(?:about|around|roughly|nearly|almost|barely|than|under|over|least) $", re.I)
_MOVE_BEFORE = re.compile(rf"\b(?:by|{any_of(words('direction', 'up') | words('direction', 'down'))}) $", re.I)
_COMPARES = re.compile(rf" (?:as|{any_of(words('direction', 'higher') | words('direction', 'lower'))})\b")
_AMOUNT_BEFORE = re.compile(r"\d\S* (?:\w+ )?$")
_PHRASE_ENDS = re.compile(
    r" *(?:$|[,.;:)\0]|(?:and|were|was|are|is|had|have|get|said|in|to|since|from|between|during|compared)\b)"
)


def find_fraction(text: str, at: int) -> tuple[tuple[int, int], Decimal] | None:
    """The span of a share such as "two thirds" or "nearly half" that starts here, and its whole percentage."""
    match = _SHARE.match(text, at)
    before = text[max(0, at - 9) : at]
    if not match or _SPAN_BEFORE.search(before) or (match["top"] and before.endswith("over ")):
        return None
    is_led = _HEDGE_BEFORE.search(before) or _MOVE_BEFORE.search(text, max(0, at - 12), at)
    stands_alone = (is_led and _PHRASE_ENDS.match(text, match.end())) or _compares(text, match)
    if not (match["top"] or stands_alone or text.startswith(" of ", match.end())):
        return None
    top, part = (match["top"] or "one").casefold(), (match["part"] or match["one"]).casefold()
    return (match.span(), Decimal(round(100 * _ONES[top] / _PARTS[part]))) if part in _PARTS else None


def _compares(text: str, share: re.Match[str]) -> bool:
    """As in "a fifth less" and "half as likely". "A quarter ahead of plan" and "$5 a quarter more" speak of time."""
    following = _COMPARES.match(text, share.end())
    if not following or following[0] in (" ahead", " behind"):
        return False
    if _AMOUNT_BEFORE.search(text, max(0, share.start() - 16), share.start()):
        return False
    return following[0] != " as" or share[0].lower() == "half"


def spell(number: int) -> str:
    """A number under a hundred, in words."""
    ones: list[str] = list(_ONES)
    return (
        ones[number]
        if number < len(ones)
        else str(list(_TENS)[number // 10 - 2]) + (f"-{ones[number % 10]}" if number % 10 else "")
    )


def read_spelled(spelled: str, last_scale: float) -> Numeral:
    """The value of a match of SPELLED, in units of the scale word that follows it."""
    whole, _, decimals = spelled.lower().replace("-", " ").partition(" point ")
    done, group = Decimal(0), Decimal(0)
    tokens = re.findall("[a-z]+", whole)
    if tokens[-1] == "dozen":
        return Numeral(Decimal(6 if tokens[0] == "half" else 12 * _ONES.get(tokens[0], 1)))
    if tokens[-1] in ("a", "an") and len(tokens) > 1:  # "half a", "three quarters of a"
        return Numeral(Decimal(3 if tokens[0] == "three" else 1) / (2 if tokens[0] == "half" else 4))
    if parts := _PARTS.get(tokens[-1].removesuffix("s")):
        done, tokens = Decimal(_ONES.get(tokens[-2], 1)) / parts, tokens[:-2]
    for word in tokens:
        if word == "hundred":
            group *= 100
        elif word in SCALE_WORDS:
            done, group = done + group * int(SCALE_WORDS[word]) / int(last_scale), Decimal(0)
        else:
            group += 1 if word in ("a", "an") else _ONES.get(word) or _TENS.get(word, 0)
    if decimals:
        group += Decimal("0." + "".join(str(_ONES.get(word, 0)) for word in decimals.split()))
    return Numeral(done + group)
