"""Units and scales that a header or a key abbreviates, written out so that they read like any other."""

import re

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import tokenize
from boundary_gate.language.parse.units import (
    CURRENCY_MARKS,
    NAMED_UNITS,
    SCALE_LETTERS,
    SCALES,
    TIME,
    any_of,
    is_physical,
    unit_named,
)
from boundary_gate.language.parse.vocabulary import is_item, stem, words
from boundary_gate.language.parse.writing import SCALE_NAMES

_KEYS = load("units")["keys"]
_LONGEST_NAME = 40


def _listed(name: str) -> str:
    return any_of(word.replace("_", " ") for word in _KEYS[name].split())


_DEGREES = re.compile(rf"(\b(?:{_listed('heated')})\b.{{0,20}}?|^(?:low|high|min|max)),? \(?(?:deg ?)?([cf])\)?$", re.I)
_TIME_LETTER = re.compile(rf"((?:\b|(?=time))(?:{_listed('timed')})\b.{{0,20}}?) ([sh])$", re.I)
_MEGALITRES = re.compile(rf"(\b(?i:{_listed('stored')})) ML$")
_TWO_UNITS = re.compile(r"(?<=[a-z\d] )([a-zµ]+) (?:per )?([a-z]+[23]?)$", re.I)
_NOT_TIMED = re.compile(
    rf"\b(?:{_listed('heated')}|{_listed('ranged')}|{any_of(words('money').union(load('layout')['lengths']))}) min$",
    re.I,
)
_LENGTHS = any_of([*load("layout")["lengths"], *_KEYS["lengths"].split()])
_OF_LENGTH = re.compile(rf"\b(?:{_LENGTHS})\b", re.I)
_METRES = re.compile(rf"\b({_LENGTHS}) \(?m\)?$", re.I)
_INCHES = re.compile(rf"(\b(?:{_LENGTHS})\b.{{0,20}}?) \(in\.?\)", re.I)
_MILLIMETRES = re.compile(r"\((?:in )?mm\)")
_BRIEF = re.compile(rf"(\b(?:{_listed('brief')})) ([un]s)$")
_BITS = re.compile(rf"(\b(?:{_listed('transmitted')})\b.{{0,20}}?) \(?bps\)?$", re.I)
_UNIT_WITHIN = re.compile(
    rf"(?<!\bper )\b({_listed('anywhere')})(?: (?:{_listed('trailing')}|[a-z]{{2,}}ed|p\d\d|\d{{4}}))*"
    rf"(?: per (?!(?:{any_of(NAMED_UNITS)})$)[a-z]+)?$",
    re.I,
)
_UNIT_LAST = re.compile(rf"(?<=[A-Za-z] )(?<!\b[Pp]er )(?<!\bof )(?<!\bin )({_listed('unmistakable')})$")
_PRICES = any_of(words("shorthand", "prices") | {"earnings", "tariff", "charge"})
_PENCE = re.compile(
    rf"(?i:(\b(?:{_PRICES}|rate(?= \(./))\b.{{0,30}}?)) \((?P<minor>p|c(?=/| per))(?:(?:/| per )(\w+))?\)"
)
_CENTS = re.compile(
    rf"(?:\(|^|, | [-–—] )(?:in )?(?:(?P<of>{any_of([*CURRENCY_MARKS, 'US'])}) ?(?:cents?|[c¢])"
    r"|(?P<name>[Cc]ents|[Pp]ence|¢))(?P<each>(?: per |/)\w+)?(?:\)|$)"
)
_SCALE_FIRST = re.compile(
    rf"(?<![\w$])(?:(?<!\d )|(?<=\b20\d\d ))(?:([kKM]|bn)([€£$])|([kKMT])({_listed('prefixed')}))(?!\w)"
)
_POWER = re.compile(r"\((?:[x×] ?(?P<zeros>1(?:[, ]?000){1,3})|[x×]? ?10(?:\^(?P<plain>[369])|(?P<raised>[³⁶⁹])))\)")
_KEY_SCALE = re.compile(rf" (?:({_listed('currencies')}) )?(k|m|mm|mn|mln|b|bn)$", re.I)
_LETTER_SCALE = re.compile(r" \(()([mMK])\)$")
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{any_of([*CURRENCY_MARKS, 'dollars', 'euros'])})(?![a-z]{{3}})")
_PLENTIFUL = frozenset(map(stem, _KEYS["plentiful"].split()))
MONEY_TERMS = frozenset(map(stem, words("money")))


def spell_scales(text: str, *, is_key: bool) -> str:
    """As "revenue (in million)" for "revenue m", and "EUR thousand" for "TEUR". "Top k" and "Men (M)" have none."""
    text = _SCALE_FIRST.sub(_currency_first, text)
    if "1" in text:
        text = _POWER.sub(_power_in_words, text)
    letter = (_KEY_SCALE if is_key else _LETTER_SCALE).search(text)
    if not letter or _OF_LENGTH.search(text):
        return text
    name, currency = text[: letter.start()], (letter[1] or "").upper()
    if not (currency or any(is_item(term) or term in _PLENTIFUL for term in _terms(name))):
        return text
    return f"{name} ({currency or 'in'} {SCALE_NAMES[(SCALES | SCALE_LETTERS)[letter[2].lower()]]})"


def _currency_first(note: re.Match[str]) -> str:
    letter = (note[1] or note[3]).lower()
    return f"{note[2] or note[4]} {SCALE_NAMES[1e3 if letter == 't' else (SCALES | SCALE_LETTERS)[letter]]}"


def _power_in_words(note: re.Match[str]) -> str:
    power = note["zeros"].count("0") if note["zeros"] else int(note["plain"] or 3 + 3 * "³⁶⁹".index(note["raised"]))
    return f"(in {SCALE_NAMES[10.0**power]})"


def _terms(text: str) -> set[str]:
    return {token.term for token in tokenize(text, quantities=False) if token.term}


def _names_money(text: str) -> bool:
    """A word such as "total" is not one for money beside a length: "Total rainfall"."""
    terms = _terms(text)
    is_vague = not MONEY_TERMS.isdisjoint(terms) and not _OF_LENGTH.search(text)
    return is_vague or any(map(is_item, terms)) or bool(_CURRENCY.search(text))


def spell_units(text: str, *, is_key: bool) -> str:
    """As "temp (°c)" for "temp c", and "dose (mg/kg)" for "dose mg kg". A key has been split into words."""
    if text.endswith(("c", "f", "C", "F", ")")):
        text = _DEGREES.sub(r"\1 (°\2)", text)
    if text.endswith(" ML"):
        text = _MEGALITRES.sub(r"\1 (ML)", text)
    if text.endswith(("m", "M", ")")):
        text = _METRES.sub(r"\1 (metres)", text)
    if "(" in text or "ents" in text or "ence" in text:
        text = _spell_notes(text)
    if "bps" in text:
        text = _BITS.sub(r"\1 (bit/s)", text)
    if not is_key:
        last = _UNIT_LAST.search(text) if len(text) < _LONGEST_NAME else None
        return f"{text} ({last[1]})" if last and not _names_money(text.lower().replace("total", "")) else text
    text = _TIME_LETTER.sub(_time_in_full, _TWO_UNITS.sub(_as_rate, text))
    text = _BRIEF.sub(lambda key: f"{key[1]} ({'nano' if key[2] == 'ns' else 'micro'}seconds)", text)
    if within := _UNIT_WITHIN.search(text):
        return f"{text} ({within[1]})"
    return f"{text}imum" if _NOT_TIMED.search(text) else text


def _spell_notes(text: str) -> str:
    if _MILLIMETRES.search(text) and not _names_money(text):
        text = _MILLIMETRES.sub("(millimetres)", text)
    text = _CENTS.sub(_cents_in_words, text)
    text = _PENCE.sub(_minor_in_words, text)
    return _INCHES.sub(r"\1 (inches)", text)


def _cents_in_words(note: re.Match[str]) -> str:
    """A currency's sign is left out, since it would be taken for the unit."""
    name = "euro cents" if note["of"] in ("€", "EUR") else "pence" if note["name"] in ("pence", "Pence") else "cents"
    return f"{(note['each'] or '').replace('/', ' per ')} ({name})"


def _minor_in_words(note: re.Match[str]) -> str:
    each = f" per {note[3]}" if note[3] else ""
    return f"{note[1]}{each} ({'pence' if note['minor'] == 'p' else 'cents'})"


def _time_in_full(key: re.Match[str]) -> str:
    return f"{key[1]} ({'seconds' if key[2] in 'sS' else 'hours'})"


def _as_rate(key: re.Match[str]) -> str:
    rate, top, bottom = f"{key[1]}/{key[2]}", unit_named(key[1]), unit_named(key[2])
    if rate.lower() in NAMED_UNITS:
        return f"({rate})"
    if not (top and bottom and is_physical(bottom.dimension)) or top.dimension not in ("mass", "volume", "substance"):
        return key[0]
    # "weight_kg_min" is the least weight, and "flow_ml_min" a rate.
    is_rate = top.dimension == "volume" or bottom.dimension != TIME
    return f"({rate})" if is_rate and (len(key[1]) > 1 or key[1] in "gl" or " per " in key[0]) else key[0]
