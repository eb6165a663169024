"""The words before and after an amount that hedge it, bound it or give it a sign."""

import re
from typing import TYPE_CHECKING

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import NAMED_UNITS, TIME, any_of
from boundary_gate.language.parse.vocabulary import NEGATORS, phrases, words
from boundary_gate.model.records import Qualifier

if TYPE_CHECKING:
    from boundary_gate.language.parse.quantities import Quantity

_BOUNDS = load("units")["bounds"]


def _listed(name: str) -> str:
    return any_of(_BOUNDS[name].split())


_SIGN_WORD = re.compile(
    r"(?:^|[:(=,] ?|\b(?:is|was|are|were|of|to|at|from|by|a|and|about|around|reached|hit) )((?:minus|negative) )$", re.I
)
_HEDGES: dict[str, Qualifier] = {
    phrase: kind for kind in ("about", "over", "under") for phrase in phrases(load("words")["qualifiers"][kind])
}
_HEDGE = re.compile(rf"(?:(?<![a-z])|(?![a-z]))({any_of(_HEDGES)})(?: an?| the)? *$", re.I)
_HEDGE_ENDS = (" a", " an", " the", *{phrase.split()[-1] for phrase in _HEDGES})
_HEDGE_AFTER = re.compile(
    r"(\+(?! ?[\d$(])|-plus\b| or (?:more|higher|above)\b)|( or (?:less|fewer|lower)\b)|( or so\b)"
)
_DENIED = re.compile(
    rf"\b(?:{any_of(NEGATORS)}|[a-z]+n['’]t)(?: (?:to )?(?:{_listed('moving')}))? $",
    re.I,
)
# A prohibition reaches across any verb: "do not take more than 4".
_FORBIDDEN = re.compile(
    rf"(?:\b(?:{_listed('forbidding')})(?: ?not|n['’]t| never)|\bcan['’]t|^\W*never)(?: be)? [a-z]+(?: for| by)? $",
    re.I,
)
_SPANNED = re.compile(
    rf"\b(?:{_listed('spanning')}|{any_of(words('direction', 'up') | words('direction', 'down'))}) $", re.I
)
_GATHERED = re.compile(rf"(?P<passive>\b(?:{any_of(words('copulas'))}) )?\b(?:{_listed('gathering')}) $", re.I)
_SPAN_AFTER = re.compile(rf"[ -](?:{_listed('spans')})\b", re.I)
_AMOUNT_OF_TIME = re.compile(rf" (?:of|{any_of(words('copulas'))})\b")
_BELOW_ZERO = re.compile(r"(?: degrees?)? below zero\b")
# Before "up to", these lead to a level or a total, and to no bound.
_REACHES = re.compile(r"\b(?:went|rose|was|is|moved|edged|ticked|inched|crept|add(?:s|ed|ing)?|sum(?:s|med|ming)?) $")
_CAPS = frozenset(phrases(load("words")["qualifiers"]["caps"]))


def read_sign_word(text: str, quantity: "Quantity", floor: int) -> None:
    """The sign of "was minus three" and "3°C below zero". In "sales minus 3" the word subtracts."""
    if not quantity.sign and (below := _BELOW_ZERO.match(text, quantity.end)):
        quantity.sign, quantity.end = -1, below.end()
    if text[max(0, quantity.start - 3) : quantity.start].lower() not in ("us ", "ve "):
        return
    word = _SIGN_WORD.search(text, max(floor, quantity.start - 18), quantity.start)
    if word and not quantity.sign and not (word[1].lower() == "minus " and word[0].startswith((",", "and"))):
        quantity.sign, quantity.sign_in_words, quantity.start = -1, True, word.start(1)


def _may_hedge(before: str) -> bool:
    """Far quicker than `_HEDGE`, and true of every text that it matches."""
    return before.rstrip(" ").lower().endswith(_HEDGE_ENDS)


def follows_bound(text: str, at: int) -> bool:
    hedge = _HEDGE.search(text, max(0, at - 24), at)
    return hedge is not None and _HEDGES[hedge[1].lower().replace("-", " ")] != "about"


def read_hedge(text: str, quantity: "Quantity", floor: int) -> None:
    quantity.lead = quantity.start
    reach = max(floor, quantity.start - 24)
    if _may_hedge(text[reach : quantity.start]) and (hedge := _HEDGE.search(text, reach, quantity.start)):
        quantity.qualifier, quantity.lead = _HEDGES[hedge[1].lower().replace("-", " ")], hedge.start()
        quantity.is_cap = hedge[1].lower() in _CAPS
        is_named = hedge[0].rstrip().endswith(" the") and text.startswith(" of ", quantity.end)
        if is_named and quantity.qualifier != "about" and not quantity.is_cap:
            quantity.qualifier = "exact"  # "more than the $5 of dividends" compares something else with it
        if _is_span(text, quantity, hedge, floor):
            quantity.qualifier = "exact"
        elif quantity.qualifier in ("over", "under") and not quantity.is_cap:
            _read_denial(text, quantity, floor)
        elif hedge[1].lower() == "up to":
            if _REACHES.search(text, max(floor, hedge.start() - 9), hedge.start()):
                quantity.qualifier, quantity.lead, quantity.is_cap = "exact", quantity.start, False
            else:
                quantity.is_peak = True
    elif after := _HEDGE_AFTER.match(text, quantity.end):
        quantity.qualifier = "over" if after[1] else "under" if after[2] else "about"


def _is_span(text: str, quantity: "Quantity", hedge: re.Match[str], floor: int) -> bool:
    """Whether the word means "during", as in "the past 30 days" and "$5m over 3 years", but not "took over 3 hours"."""
    word, start = hedge[1].lower(), hedge.start()
    if quantity.dimension != TIME or word not in ("over", "past"):
        return False
    if word == "past":
        return not start or text[:start].lower().endswith(("the ", "this ", "these ", "("))
    if hedge[0].rstrip().lower() != word or _SPAN_AFTER.match(text, quantity.end):  # "over a 5-year term"
        return True
    if text.startswith((" ago", " old", " of age", " later", " after", " before"), quantity.end):
        return False
    if floor > 0 and text[floor:start] == " ":
        return True
    if not any(map(str.isalnum, text[:start])):  # "Over 3 years, sales rose", but "Over 40 hours went into it"
        return text.startswith(",", quantity.end)
    if gathered := _GATHERED.search(text, max(0, start - 20), start):  # hours are what people invest or average
        is_long = quantity.unit is not None and quantity.unit.size > NAMED_UNITS["h"].size
        return bool(is_long or gathered["passive"]) and not _AMOUNT_OF_TIME.match(text, quantity.end)
    return bool(_SPANNED.search(text, max(0, start - 16), start)) and not _AMOUNT_OF_TIME.match(text, quantity.end)


def _read_denial(text: str, quantity: "Quantity", floor: int) -> None:
    """A bound that is denied is the opposite one: "no higher than 6%" is at most 6%."""
    denial = _DENIED.search(text, max(floor, quantity.lead - 20), quantity.lead)
    if denial or _FORBIDDEN.search(text, max(floor, quantity.lead - 36), quantity.lead):
        quantity.is_cap = quantity.qualifier == "over"
        quantity.qualifier = "under" if quantity.is_cap else "over"
        quantity.lead = denial.start() if denial else quantity.lead
