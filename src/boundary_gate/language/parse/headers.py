"""What a heading, a column header, a row label or a key says about the figures under it."""

import re
from functools import lru_cache
from typing import NamedTuple

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.keys import spell_scales, spell_units
from boundary_gate.language.parse.periods import MONTHS, When
from boundary_gate.language.parse.tokens import CHANGE, CHANGE_VERBS, cites_document, split_key, tokenize
from boundary_gate.language.parse.units import (
    CURRENCY_MARKS,
    MONEY,
    NAMED_UNITS,
    PERCENT,
    PERCENT_UNIT,
    SCALE_LETTERS,
    SCALE_WORDS,
    SCALES,
    Unit,
    any_of,
    per,
    unit_named,
)
from boundary_gate.language.parse.vocabulary import phrases, words
from boundary_gate.language.parse.writing import SCALE_NAMES

_CURRENCY = any_of(CURRENCY_MARKS)
_SHORT_SCALES = SCALES | SCALE_LETTERS
_SCALE = re.compile(
    rf"(?:\bin |\( ?|(?:{_CURRENCY}|dollars|euros)[ '’]?|^(?!lac [a-z])|, )(?P<word>{any_of(SCALE_WORDS)})\b"
    rf"|(?:(?<![\d,.] )|(?<=\b20\d\d ))"
    rf"\b(?P<plural>thousands|millions|billions)(?= of (?:\S+ )?(?:dollars|euros|shares|pounds)|\)|$)"
    rf"|(?:(?<![^\W\d_])(?:{_CURRENCY}) ?['’]?|\(|\bin )(?P<short>{any_of(_SHORT_SCALES)})(?![\w&'’])(?!(?<=\(\w)[)/])"
    r"(?![:^²³]| H2O|(?<=\(mm)/)(?<!\((?-i:mM|TN|CR))"  # "(M:F)", "(m^2)", "(mm/h)", millimolar
    r"(?<!\(t)(?<!in t)(?! ?[=<>≤≥±+]|[-.][a-z]|[,; (]+S[DE])"  # "(t = 24)", "in B-cells", "(M, SD)"
    r"(?!(?<=in (?-i:[A-Z]))\. (?-i:[a-z]))"  # "in M. tuberculosis"
    rf"|\b(?P<glued>[kmb])(?:usd|eur|gbp)\b"
    rf"|(?P<zeros>(?<![\d,.])(?<!\b\d['’\s])(?<!\b\d\d['’\s])(?<!\b\d{{3}}['’\s])(?:000s?)\b(?![,.]\d))",
    re.IGNORECASE,
)
# Far quicker than `_SCALE`, and true of every text that it matches.
_MAY_SET_SCALE = re.compile(
    rf"(?<!\d )(?:{any_of(SCALE_WORDS)}|000)|\d (?:000|{any_of(SCALE_WORDS.keys() - SCALE_NAMES.values())})"
    rf"|[kmb](?:usd|eur|gbp)|(?:\(|\bin |(?:{any_of(map(str.lower, CURRENCY_MARKS))}) ?['’]?)"
    rf"(?:{any_of(_SHORT_SCALES)})\b"
)
# "(100 million yen)" is a scale, since yen are counted so. "(100 million euros)" is an amount.
_MULTIPLE_OF_SCALE = re.compile(
    rf"(?:(?P<said>\bunits?: ?|\(in )|\()(?P<times>100?) (?P<word>{any_of(SCALE_WORDS)})"
    rf"(?(said)\b|(?= (?:of )?(?:{any_of(load('units')['currencies']['myriads'])})\)$))",
    re.I,
)
_CURRENCY_ALONE = re.compile(
    rf"(?<![A-Za-z])({_CURRENCY})(?! ?\(?(?:[1-9]|0\.\d*[1-9]|0(?: to | ?[-–])))(?![a-z]{{3}})|\b(dollars|euros)\b"
)
_SHELL_PROMPT = re.compile(r"^\$ (?=[a-z][\w./-]* (?:\S+ ){0,3}--?[a-z])")
_PHYSICAL = ("mass", "volume", "length", "area", "energy", "power", "data")
_COMPOUNDED = (*_PHYSICAL, "substance", "potency")
_UNIT_NAMES = any_of(NAMED_UNITS)
_KEYS = load("units")["keys"]
_UNIT_NOTE = re.compile(
    rf"(?:\((?:in )?(?:US )?|\bunits?: |(?<!-)\bin (?=\S+$)|, (?=\S+$))({_UNIT_NAMES})(?: ?\)|$| per\b|/)", re.I
)
# "order_month" and "price_per_kwh" end in a unit's name, and are not in that unit.
_UNIT_SUFFIX = re.compile(
    rf"(?:(?<=[a-z] )|(?<=\b[pq]\d\d ))(?<!\bper )(?!(?:{any_of(_KEYS['no_units'].split())})$)({_UNIT_NAMES})$", re.I
)
_UNIT_INSIDE = re.compile(r"(?:^|(?<=[a-z] ))(years|months|weeks|days|hours|minutes|seconds|cents)(?= [a-z])")
_UNIT_FIRST = re.compile(rf"^({any_of(_KEYS['leading'].split())})(?= [a-z])", re.I)
# "usd_seat_mo" is in dollars, whatever it ends in. "eur_usd" and "usd_rate" are not.
_CURRENCY_FIRST = re.compile(rf"^({any_of(_KEYS['currencies'].split())})(?= per | \w+ (?:{_UNIT_NAMES})$)", re.I)
_SCALED_UNIT = re.compile(
    rf"(?:^|\()(?:in )?(?:{any_of(SCALE_WORDS)}|['’]?000s?) (?:of )?({_UNIT_NAMES})(?: CO2e?)?(?:\)|$)", re.I
)
_SYMBOL_SUFFIX = re.compile(rf"(?<=[a-z]) (?<!\bper )(?=\w{{2,3}}\b)(?:{_UNIT_NAMES})(?= \(\w+\)$|$)", re.I)
_SCALED_CURRENCY = re.compile(r"\b[kmb](usd|eur|gbp)\b", re.I)
_MEASURED_IN = re.compile(
    rf"\b(?:{any_of(words('year_like', 'measures').union(load('layout')['lengths']))}) ({_UNIT_NAMES})$", re.I
)
_COMPOUND = re.compile(rf"(?:^|\(|, )({_UNIT_NAMES})/({_UNIT_NAMES})(?:\)|$)", re.IGNORECASE)
_KEY_MONTH = re.compile(rf"\b(?:{any_of(MONTHS.keys() - {'may', 'march'})})\b")
# Converters drop the line break of "Year Ended\nJune 30".
_GLUED_MONTH = re.compile(rf"(?<=[a-z])(?=(?:{any_of(month.title() for month in MONTHS)}) \d)")
_UNIT_ALONE = re.compile(
    rf"({any_of(name for name, unit in NAMED_UNITS.items() if unit.dimension in _PHYSICAL)})", re.I
)
_PERCENT = re.compile(r"(?<![\d)])(?<!\d )%|(?<=[A-Za-z]\d) ?%$|\b(?:percent(?:age)?|pct)\b", re.IGNORECASE)
_POINTS = re.compile(r"(?:\bpercent(?:age)?|%)[ -]?(?:points?|pts?)\b(?! won| scored)", re.IGNORECASE)
_PER_TIME = re.compile(r"(?<=/)(?:min|h|hr|d|s)\b(?=[)/]|$)")
_SPANS = {"min": "minute", "h": "hour", "hr": "hour", "d": "day", "s": "second"}
# "Attributable to Acme shareholders" is the company's own figure, whatever the company is called.
_OWNERS = re.compile(
    r"(?<=attributable) to (?!.*(?:non-? ?controlling|minority|preferred|participating))"
    r"(?:(?!\b(?:per|basic|diluted)\b)[^:(,])*",
    re.I,
)
# "Cost of sales (exclusive of depreciation)" is cost of sales; "receivables, less allowances of $7" are net ones.
_ASIDE = re.compile(r"(?<=\w),? \(?exclusive of (?:depreciation|amortization|items).*", re.I)
_DEDUCTION = re.compile(
    r"(?<=\w)[ ,(—–-]{1,4}(?:net of|less) (?:an? )?(?:allowance|doubtful|reserve|accumulated dep).*", re.I
)
_NOTES = re.compile(r"\(?\b[nN] ?= ?[\d,]+\)?|\b(?:n|no\.) \(%\)|\(?95% CI\)?")
_BRACKETS = re.compile(r"\bin (?:square )?(?:brackets|parentheses)")
_PER_SHARE = re.compile(r"\bper[ -](?:\w+ ){0,2}?(?:share|unit)\b", re.I)
_PLURAL_SCALES = r"thousands|millions|billions|000['’]?s"
_SHARES_IN = re.compile(
    rf"(?<!per )(?<!per-)\bshares?\b(?:,? (?:{any_of(load('layout')['share_note_words'])})\b){{0,6}},? \(?in "
    rf"(?P<after>{_PLURAL_SCALES})\b|\b(?P<before>{_PLURAL_SCALES}) of shares\b",
    re.I,
)
_EXCEPT_SHARES = re.compile(r"\bexcept\b[^).]{0,80}?\b(?:shares?|units?)\b", re.I)
_MINOR = re.compile(
    r"(?P<micros>\bmicros\b)|\b(?:amount|price|total|tax|fee|cost) minor$"
    r"|(?:\b(?:amounts?|prices?|values?|figures?)\b[^.\d]{0,40}?\b(?:in|of|as|are)|units?:|\bare in) "
    r"(?:\w+ )?(?:cents|pence|minor units?)\b(?! per)",
    re.I,
)
_CURRENCY_FIELD = re.compile(r"(?<=currency: )[a-z]{3}$")
_YEAR_IN_KEY = re.compile(r"\b((?:19|20)\d\d)(?= [a-z])")  # "change_2015_pct" is not 2015%
_ACTUAL = re.compile(rf"\b(?:{any_of(words('basis', 'actual'))})\b", re.I)
_OUTLOOK = re.compile(rf"\b(?:{any_of(phrases(load('words')['cues']['forecast']))})\b", re.I)
_TITLE_BREAK = re.compile(r"(?=[;,] | and )", re.I)
_UNSCALED = re.compile(r"\(in (?:ones|(?:whole|actual) (?:units|dollars|numbers|amounts))\)", re.I)
# When a document was made says nothing of the period of its figures.
_ISSUED = re.compile(rf"\b(?:{any_of(load('layout')['issued'])})(?: on| at)?:? $", re.I)
_ISSUED_ON = re.compile(rf"\b(?:{any_of(load('layout')['issued_on'])})(?: on| at)?:? $", re.I)
_TIMED = re.compile(r"time|latency|duration|elapsed", re.I)
_UNIT_IN_SQUARE = re.compile(rf"(?<= )\[({_UNIT_NAMES}|mm)\]", re.I)
# The year of "2016 constant dollars" is that of the prices, and not of the figures.
_PRICES_OF = re.compile(
    r"^\W?(?:in )?(?:(?:constant|chained|real) \(?\d{4}\)?|\d{4}(?: constant|(?= dollars))) (?:dollars|prices)\W?$",
    re.I,
)
_TWO_YEARS = re.compile(r"(?<![\d/])((?:19|20)\d\d)/((?:19|20)\d\d)(?![\d/])")
_MARKED_YEAR = re.compile(r"(?:^|(?<= ))((?:19|20)\d\d)[bcpr](?= |$)")  # revised, preliminary or a footnote
_GLUED_SCALE = re.compile(r"(?:\b[a-z]{1,2})?[$€£](?=thousand|million|billion)")
_STATISTICS = f"(?:{any_of({*load('layout')['statistics'], *load('studies')['statistics']})})"
_STATISTIC = re.compile(
    rf"(?:[,;] ?| ?[(\[±] ?| (?=mean|median)){_STATISTICS}(?:[ ,;±()\[]+{_STATISTICS})*[)\]]*$", re.I
)
# "Age, mean years", "Age — yr", "AST ( in U/L )" and "Creatinine mg/dl" each have a unit in an odd dress.
_AFTER_STATISTIC = re.compile(rf", (?:mean|median) (?=(?:{_UNIT_NAMES})$)", re.I)
_LOOSE_NOTE = re.compile(rf"\( ?(?:in ?)?((?:{_UNIT_NAMES})(?:/(?:{_UNIT_NAMES}))?)\.? ?\)", re.I)
_LAST_COMPOUND = re.compile(rf"(?<=[\w)] )(?<![\d.]\d )(?<!\b\d )\[?((?:{_UNIT_NAMES})/(?:{_UNIT_NAMES}))\]?$", re.I)
_AFTER_DASH = re.compile(rf" [—–] (?=(?-i:[a-zµμ]))(?=(?:{_UNIT_NAMES})(?:/(?:{_UNIT_NAMES}))?$)", re.I)
_DAYS = re.compile(r"(?<=, )d$")
_NO_UNITS = re.compile(r"\((?:HR|mM|µM|μM|nM)\)|\bin day$")  # a hazard ratio, and molar concentrations
_AGE_IN_YEARS = re.compile(r"(?<=\b[Aa]ge)(.{0,20}(?:, |\())y(?=\)|,|$)")
_UNSIGNED = re.compile(any_of(phrases(load("words")["unsigned"])))
NEGATIVE, POSITIVE = words("negative"), words("positive")


class Header(NamedTuple):
    """The meaning of one label."""

    text: str
    terms: tuple[str, ...] = ()
    periods: tuple[When, ...] = ()
    scale: float | None = None
    unit: Unit | None = None
    sign: int = 0
    """-1 if it speaks only of a loss, 1 if only of a profit."""
    share_scale: float | None = None
    """The scale of counts of shares, where it sets them apart: 1 for "except share data"."""
    minor: float | None = None
    """0.01 if it says that amounts are stored in cents, and a millionth for micros."""


@lru_cache(maxsize=2048)
def find_scale(text: str) -> float | None:
    """The scale that a note such as "(in millions)" or "€m" sets."""
    if "10" in text and (multiple := _MULTIPLE_OF_SCALE.search(text)):
        return int(multiple["times"]) * SCALE_WORDS[multiple["word"].lower()]
    match = _MAY_SET_SCALE.search(text.lower()) and (_SCALE.search(_SHARES_IN.sub(" ", text)) or _SCALE.search(text))
    if not match:
        return 1.0 if _UNSCALED.search(text) else None
    return 1e3 if match["zeros"] else _SHORT_SCALES[match[match.lastindex or 0].lower()]


def _find_share_scale(text: str) -> float | None:
    text = _PER_SHARE.sub(" ", text)
    stated = _SHARES_IN.search(text)
    if stated and (_SCALE.search(_SHARES_IN.sub(" ", text)) or not _EXCEPT_SHARES.search(text)):
        return find_scale(f"in {stated['after'] or stated['before']}")
    return 1.0 if _EXCEPT_SHARES.search(text) else None


def _find_minor(text: str) -> float | None:
    found = _MINOR.search(text)
    if not found or _TIMED.search(text):
        return None
    return 1e-6 if found["micros"] else 0.01


def _unit_in_key(key: str) -> re.Match[str] | None:
    return _CURRENCY_FIRST.match(key) or _UNIT_SUFFIX.search(key) or _UNIT_INSIDE.search(key) or _UNIT_FIRST.match(key)


def _unit_after_measure(text: str) -> re.Match[str] | None:
    """The unit of "Length km". "Population GB" has none."""
    found = _MEASURED_IN.search(text) if len(text) < 30 else None
    unit = unit_named(found[1]) if found and found[1].islower() else None
    return found if unit and unit.dimension in _PHYSICAL else None


def _plain_unit(text: str) -> str:
    """A label without the statistics after its unit, and with that unit written in the usual way."""
    text = _AFTER_STATISTIC.sub(", ", _STATISTIC.sub("", _NO_UNITS.sub("", text)))
    text = _DAYS.sub("days", _AFTER_DASH.sub(", ", text))
    text = _LOOSE_NOTE.sub(r"(\1)", text) if "(" in text else text
    return _LAST_COMPOUND.sub(r"(\1)", text) if "/" in text else text


def _is_litres(named: re.Match[str], text: str) -> bool:
    """As in "Output (L/min)". A lone "(L)" may be left, or lost."""
    return named[1] in "Ll" and named[0].endswith("/") and _PER_TIME.search(text) is not None


def _find_unit(text: str, is_key: bool) -> Unit | None:
    if "/" in text and (compound := _COMPOUND.search(text)):
        top, bottom = (NAMED_UNITS[name.lower().replace("-", " ")] for name in compound.groups())
        if top.dimension in _COMPOUNDED and bottom.dimension in _COMPOUNDED:
            return per(top, bottom)
    if (counted := _SCALED_UNIT.search(text)) and (unit := unit_named(counted[1])) and unit.dimension in _PHYSICAL:
        return (
            unit._replace(scale=find_scale(counted[0]) or 1) if unit.symbol != "lb" else None
        )  # "millions of pounds" may be money
    in_key = _unit_in_key(text) if is_key else _unit_after_measure(text)
    named = _UNIT_NOTE.search(text) or in_key or _UNIT_ALONE.fullmatch(text) or _SCALED_CURRENCY.search(text)
    unit = unit_named(named[1]) if named else None
    # A lone letter is more often a plural or a footnote: "item(s)", but "time (s)".
    is_clear = named and (
        len(named[1]) > 1 or named[1] in "%gt" or _is_litres(named, text) or (named[1] in "sh" and _TIMED.search(text))
    )
    if named and unit and named[0].startswith(",") and named[1].isupper() and not text.isupper():
        is_clear = is_clear and not unit.symbol.islower()  # "Detroit, MI" is not in miles
    if is_clear and unit and (unit.dimension == MONEY or not find_scale(text)):
        return unit
    if currency := _CURRENCY_ALONE.search(text):
        return CURRENCY_MARKS.get(currency[0]) or NAMED_UNITS[currency[0]]
    if not _PERCENT.search(text) or "except" in text.lower():
        return None
    return PERCENT_UNIT if _PERCENT.search(_POINTS.sub("", text)) else NAMED_UNITS["pp"]


def sign_of(wording: list[str]) -> int:
    """Whether lower-case words speak of a loss (-1), a profit (1), or both or neither (0)."""
    said = set(_UNSIGNED.sub("", " ".join(wording)).split())
    loss, profit = bool(said & NEGATIVE), bool(said & POSITIVE)
    return -1 if "negative" in said else 0 if loss == profit else -1 if loss else 1


@lru_cache(maxsize=16384)
def read_header(text: str) -> Header:
    """Parse a label. Its scale note and its periods are not among its terms."""
    spaced = split_key(text.strip())
    is_key = spaced != text.strip()
    spaced = _GLUED_MONTH.sub(" ", _SHELL_PROMPT.sub("", spaced))
    spaced = _MARKED_YEAR.sub(r"\1", _TWO_YEARS.sub(_split_year, spaced))
    spaced = _GLUED_SCALE.sub(lambda sign: f"{sign[0].upper()} ", spaced).replace("mm Hg", "mmHg")
    spaced = _KEY_MONTH.sub(lambda month: month[0].title(), spaced) if is_key else spaced
    spaced = _without_outlook(_CURRENCY_FIELD.sub(lambda code: code[0].upper(), spaced))
    spaced = _UNIT_IN_SQUARE.sub(r"(\1)", spaced) if "[" in spaced else spaced
    spaced = spell_scales(spaced, is_key=is_key)
    spaced = spell_units(_AGE_IN_YEARS.sub(r"\1years", spaced), is_key=is_key)
    # The unit of "Weight, kg, mean (SD)" is not its last word.
    scale, unit = find_scale(spaced), _find_unit(spaced if is_key else _plain_unit(spaced), is_key)
    plain = _without_scale(spaced) if scale else spaced
    if unit and "/" in plain and "/" not in unit.symbol:  # as in a sentence, "mL/min" is mL with the term "per minute"
        plain = _PER_TIME.sub(lambda span: f" per {_SPANS[span[0]]}", plain)
    if unit:
        plain = _CURRENCY_ALONE.sub(" ", _COMPOUND.sub(" ", plain) if "/" in unit.symbol else plain)
        if unit.dimension == MONEY and not _CURRENCY_FIRST.match(plain):
            plain = _UNIT_SUFFIX.sub(" ", plain)
        elif is_key and unit.dimension in _PHYSICAL:  # as in a sentence, the "gb" of "free_gb" names nothing
            plain = _SYMBOL_SUFFIX.sub("", plain)
        plain = _UNIT_NOTE.sub(" ", plain) if unit.dimension != PERCENT and not _UNIT_NOTE.fullmatch(plain) else plain
    plain = _NOTES.sub(" ", _OWNERS.sub(" ", _DEDUCTION.sub(" net", _ASIDE.sub("", plain))))
    plain = _YEAR_IN_KEY.sub(r"\1,", plain) if is_key else plain
    tokens = tokenize(plain, quantities=False)
    terms = tuple(dict.fromkeys(token.term for token in tokens if token.term))
    if not terms and any(token.text in CHANGE_VERBS for token in tokens):
        terms = (CHANGE,)
    periods = tuple(
        t.when
        for at, t in enumerate(tokens)
        if t.when is not None
        and not cites_document(tokens, at, plain)
        and not _ISSUED.search(plain, 0, t.start)
        and not (t.when.day and any(u.when for u in tokens[:at]) and _ISSUED_ON.search(plain, 0, t.start))
    )
    if _BRACKETS.search(text) and len({when.year for when in periods}) < 2:
        periods = ()  # "2021 in brackets" dates only the figures that stand in them
    if _PRICES_OF.search(text):
        periods = ()
    sign = sign_of(re.findall("[a-z]+", spaced.lower()))
    return Header(
        text.strip(), terms, periods, scale, unit, sign, scale and _find_share_scale(spaced), _find_minor(spaced)
    )


def _split_year(years: re.Match[str]) -> str:
    """A header such as "2014/2015" is one year that straddles two."""
    return f"{years[1]}–{years[2][2:]}" if int(years[2]) == int(years[1]) + 1 else years[0]


def _without_scale(text: str) -> str:
    return re.sub(r",? ?\bexcept\b[^)]*", "", _SCALE.sub(" ", _MULTIPLE_OF_SCALE.sub(" ", text)), flags=re.I)


def _without_outlook(title: str) -> str:
    """What stands under "Acme reports 2023 results and raises its 2024 outlook" is of 2023, and no forecast."""
    if not (_ACTUAL.search(title) and _OUTLOOK.search(title)):
        return title
    actual = "".join(part for part in _TITLE_BREAK.split(title) if not _OUTLOOK.search(part))
    return actual if _ACTUAL.search(actual) else title
