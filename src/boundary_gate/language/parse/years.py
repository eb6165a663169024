"""Years that are too early to be a period, and are no amount either: "in 1903", "the 1887 act", "the 1920s"."""

import re
from typing import TYPE_CHECKING

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import STOP, words

if TYPE_CHECKING:
    from boundary_gate.language.parse.quantities import Quantity

_EARLIEST, _MODERN, _FIRST_PERIOD = 1000, 1700, 1950
_DATING = any_of(load("units")["years"]["dating"].split())
# "\0" stands for a day and a month, which have been read already.
_DATED = re.compile(rf"\b(?:(?:{_DATING})(?: \0+)?|on \0+,?) $", re.I)
_OPENS_SPAN = re.compile(r"(?:\(|\b(?:from|between) )$", re.I)
_SPAN_LINK = re.compile(r" ?[-–—] ?| (?:to|and|until) |, (?:and )?")
_TO_PERIOD = re.compile(r"(?: ?[-–—] ?| (?:to|and|until) )\0")
_WORDS_AFTER = re.compile(r"(?: (?:[a-z]+(?:-[a-z]+)*|[A-Z]{2,})\b){1,3}")
_MOVED = re.compile(rf"\b(?:{any_of(words('direction', 'up') | words('direction', 'down'))}) from $", re.I)
_COUNTED, _MEASURES = words("year_like", "counted"), words("year_like", "measures")


def without_years(text: str, found: list["Quantity"]) -> list["Quantity"]:
    """The amounts that are left. "In 1200 patients" and "a total of 1850" are counts."""
    early = [quantity for quantity in found if _EARLIEST <= quantity.size < _FIRST_PERIOD and _is_bare(text, quantity)]
    years: list[Quantity] = []
    for at, quantity in enumerate(early):
        goes_on = years and _SPAN_LINK.fullmatch(text, years[-1].end, quantity.start) and quantity.size > years[-1].size
        if goes_on or _is_year(text, quantity) or _opens_span(text, quantity, early[at + 1 : at + 2]):
            years.append(quantity)
    starts = {year.start for year in years}
    return [quantity for quantity in found if quantity.start not in starts]


def _is_bare(text: str, quantity: "Quantity") -> bool:
    written = text[quantity.start : quantity.end]
    if written.endswith("0s"):
        return written[:-1].isdecimal() and text[: quantity.start].lower().endswith(("the ", "early ", "late ", "mid-"))
    return written.isdecimal() and not quantity.unit and not _counts(text, quantity.end)


def _counts(text: str, at: int) -> bool:
    if text[at : at + 1] == "/" and text[at + 1 : at + 4].isdecimal():  # "in 1580/4661"
        return True
    following = _WORDS_AFTER.match(text, at)
    for word in following[0].split() if following else ():
        if word in STOP and word not in _COUNTED:
            return word == "of"
        if word in _COUNTED or word.endswith("s"):
            return True
    return False


def _is_year(text: str, quantity: "Quantity") -> bool:
    if text[quantity.end - 1] == "s" or _DATED.search(text, max(0, quantity.start - 32), quantity.start):
        return True
    # "The 1800 limit" is an amount, and "the 1887 act" is not.
    has_article = text[max(0, quantity.start - 4) : quantity.start].lower() == "the "
    noun = "".join(text[quantity.end : quantity.end + 20].split()[:1]).rstrip(",.;")
    names = noun[:1].isalpha() and noun not in STOP and noun not in _MEASURES and not noun.endswith("ed")
    return has_article and names and quantity.size >= _MODERN and quantity.size % 50 != 0


def _opens_span(text: str, quantity: "Quantity", following: list["Quantity"]) -> bool:
    """As in "(1867–1934)" and "from 1946 to 1953"."""
    if quantity.size < _MODERN or not _OPENS_SPAN.search(text, max(0, quantity.start - 8), quantity.start):
        return False
    if _MOVED.search(text, max(0, quantity.start - 24), quantity.start):  # "rose from 1812 to 1945"
        return False
    if following and _SPAN_LINK.fullmatch(text, quantity.end, following[0].start):
        return quantity.size < following[0].size and bool(quantity.size % 10 or following[0].size % 10)
    return bool(_TO_PERIOD.match(text, quantity.end))
