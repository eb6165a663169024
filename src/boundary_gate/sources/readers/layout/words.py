"""What part a short text can play in a table: a figure, a period, a scale, a title, a footnote mark."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

from boundary_gate.language import lexicon
from boundary_gate.language.parse.periods import When, find_periods
from boundary_gate.language.parse.quantities import find_quantities
from boundary_gate.language.parse.units import CURRENCY_MARKS, NAMED_UNITS, is_physical
from boundary_gate.sources.readers.layout.notation import P_VALUE

WORDS = {name: frozenset(words) for name, words in lexicon.load("layout").items()}
PARTS: list[str] = lexicon.load("layout")["parts"]

# No cell or header is longer. Patterns see no more than this, which also bounds their time.
LONGEST = 160


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, longest first."""
    return "(?:" + "|".join(re.escape(word) for word in sorted(words, key=lambda word: (-len(word), word))) + ")"


CURRENCY = any_of(WORDS["currencies"])
MONTH = any_of(WORDS["months"])
YEAR = r"(?:19|20)\d\d"
DASHES = "-–—―‒−_"

# Nearly every cell of a filing is like this, and need not be parsed.
_PLAIN_FIGURE = re.compile(r"[$€£]?\(?-?\d{1,3}(?:,?\d{3})*+(?:\.\d++)?\)?%?")
_SIGN_GAP = re.compile(r"(?:(?<=[−$(<>≤≥~≈])|(?<=^[-+–—])|(?<=[$(][-–])) +")
_MOVE = re.compile(rf"(?i:{any_of(WORDS['rises'])}|(?P<fall>{any_of(WORDS['falls'])})) (?=[$€£]?\d)")
_RANGE_DASH = re.compile(r"(?<=[\d%)]) [-–—] (?=[$€£(]?\.?\d)")
# What a cell is made of, once the quantity parser's amounts have each become a "#".
_ONE = r"[-+−–—<>≤≥~≈±▲△▼(]{0,2}#[+)]?(?: ?%)?"
_SEVERAL = rf"{_ONE}(?: ?(?:[-–—±/,;]|to|\+/-) ?{_ONE})?"
_BRACKET = rf"(?: ?[(\[](?:# CI[:,]? )?{_SEVERAL}[)\]])?"
_NOUN = r"(?: ?[^\W\d][\w/²³]{0,11}\.?|/\w{1,12})?(?: (?:per|a|/) ?\w{1,12})?"
_ONE_AMOUNT, _AMOUNTS, _COUNTED = (
    re.compile(shape) for shape in (_ONE, _SEVERAL + _BRACKET, _SEVERAL + _NOUN + _BRACKET)
)
# Studies follow a figure with brackets of many shapes: "39 (7; 13-56)", "41.6 (16.5) [7.2-86.0]".
_WITH_SPREAD = re.compile(r"[-−]?\d[\d.,·]*+%?\*{0,3} ?(?:[(\[±]|\+/[-−]) ?[-−±]? ?\.?\d(?:to|[pP] ?[=<]|[\W\d])*+")
_GLUED = re.compile(r"(?<=\d)(?=[^\W\d]{1,12}$)")
_HYPHENATED = re.compile(r"\d-[^\W\d]|^-\d+-$")  # A name such as "10-K", or a page number.
_WORD = re.compile(r"[^\W\d]{2,}")
_BLANK = re.compile(rf"(?:{CURRENCY} ?)?\(?(?:[{DASHES}][{DASHES} ]*+|\*++|(?i:{any_of(WORDS['blanks'])}))\)? ?%?")
_STARTS_WITH_YEAR = re.compile(rf"{YEAR}(?:$| ?[-–—/(]| ?[^\W\d])")
_THOUSANDS = re.compile(rf"\(?(?:{CURRENCY} ?)?['’‘]?000['’]?s?\)?")
_ANY_YEAR = re.compile(rf"(?<![\d,.$]){YEAR}(?![\d%]|[,.]\d)")  # The period parser leaves out those before 1950.
_PERIOD_WORD = re.compile(
    rf"(?<![a-z])(?:{any_of(WORDS['periods'])}|(?:years?|quarters?|months)$"
    r"(?<!\d years)(?<!\d year)(?<!\d months)(?<!in years))(?![a-z])"
)
_SCALE = re.compile(
    rf"[(\[]?(?:(?:{any_of(WORDS['scale_leads'])}\.?|(?i:{CURRENCY})) ?){{0,5}}{any_of(WORDS['scales'])}\b"
    rf"|\(.*\b{any_of(WORDS['scales'])}\b|\(?(?i:{CURRENCY}) ?(?:m|mm|bn|k|['’‘]?000s?)\)?$|\(unaudited"
)
_HAS_AMOUNT = re.compile(r"[$€£] ?\.?(?!000)\d|\d,\d{3}")
_STATEMENT = re.compile(rf"\b{any_of(WORDS['statement_leads'])} {any_of(WORDS['statements'])}\b")
_QUARTER = re.compile(r"\b(?:[1-4]Q|Q[1-4])(?![A-Za-z])|\b[Qq]uarter\b")
_CHANGE = re.compile(rf"\b{any_of(WORDS['changes'])}\b")
_TOTAL = re.compile(rf"{any_of(WORDS['totals'])}\b", re.IGNORECASE)
_LETTERS = re.compile(r"[^\W\d_]+")
_PERIOD_WORDS = WORDS["period_fillers"] | WORDS["months"]
_PLURAL_SPANS = frozenset({"years", "months", "weeks"})
_HEDGE_STARTS = frozenset(hedge.split()[0] for hedge in WORDS["hedges"])
DIGIT = re.compile(r"\d")
DIVISION_ERROR = "#DIV/0!"  # The one spreadsheet error with a digit in it.

MARK = r"\((?:\d\d?|[a-z]|i{2,3})(?:, ?(?:\d\d?|[a-z]))*+\)"
_SEE_NOTE = r"\((?:[Ss]ee )?[Nn]otes? \d[\d, and]*+\)"
_BRACKET_MARKS = re.compile(rf"(?: ?,?(?:{MARK}|{_SEE_NOTE}|\[\^?\w\w?\]|[*†‡§]))++(?=:?$)")
_ONLY_MARKS = re.compile(r"(?:\([1-9a-z]\)[, ]?|[*†‡]){1,6}")
_MARKED_NAMES = tuple(WORDS["marked_names"])
_FIGURE_MARKS = re.compile(r"(?<=[\d)%—–])(?: ?(?:\((?!n\))[a-z](?:, ?[a-z])*+\)|\[\^?\w\w?\]|[*†‡§])|\(\d\))++$")
_INNER_MARKS = re.compile(r"(?<=\d)(?:[*†‡§]++(?= ?[(\[][-−]?\.?\d| ±)|(?:#++|°°++)$)")
_P_VALUE = re.compile(rf"^{P_VALUE.pattern}(?=[<>≤≥]? ?0?\.\d+$)")
_SPACED_MARK = re.compile(r"(?:[$€£].*\d|\d,\d{3})\)?( \(\d\))")
_RAISED = re.compile(
    r"(?<![⁰¹²³⁴-⁹⁻])(?<![×x*]10)(?<![×x*] 10)(?<!\bm)(?<!\b[ck]m)(?<!\bft)(?<!\b[Rχ])⁽?[⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉ]++⁾?"
)
# Converters write a raised mark after a caret. A digit there may be a power, as in "10^6" and "kg/m^2".
_SIGNS = r"[*†‡§¶#$&£¥║‖]"
_CARET_MARK = re.compile(
    r"(?<=\d)\^(?:[a-h]{2,3}(?!\w)|[a-k](?=\())"
    r"|(?<=[\w)\]%.*:])(?<!\b[eR]) ?\^"
    rf"(?: ?(?:[a-z](?![a-z])|{_SIGNS})(?:,? ?(?:[a-z](?![\w.])|{_SIGNS}))*+(?![\w(])"
    r"|(?:(?<=[a-z]{4}\^)|(?<=[)%]\^)|(?<=\.\d\d\^)|(?<=\.\d{3}\^))\d(?:,\d)*+(?=:?$))"
)
# Others drop the mark onto the line, where only an ending that no word has gives it away: "institutionsb".
_LOWERED_MARK = re.compile(
    r"(?:(?<=[a-z][ts]ion)[a-f]|(?<=[a-z]{3}ment)[a-f]|(?<=[a-z]{2}(?:ies|ons|nts|ers|ees))[abcdf]"
    r"|(?<=[a-z]{3}[sty])[bf]|(?<=[a-z%]\))[a-h])(?<!ione)(?<!mente)(?<!ersa)(?=:?$)"
)
_NARROW = str.maketrans("０１２３４５６７８９．％－", "0123456789.%-", "\u200b")
_FUSED = re.compile(r"(?<![\w-])([A-Za-z][a-z]{3,}\)?|[A-Z]{7,})[1-9](?:,[1-9])*+(?=:?$)")


class Kind(IntEnum):
    """What a cell holds."""

    TEXT = 0
    DATE = 1
    BLANK = 2
    MEASURE = 3
    """A number with a unit word, or a range: data in a row, but a name in a header."""
    FIGURE = 4


@lru_cache(maxsize=16384)
def kind_of(text: str) -> Kind:
    """Sort a cell's tidied text."""
    if len(text) > LONGEST // 2:
        return Kind.TEXT
    if not DIGIT.search(text) or text == DIVISION_ERROR:
        return Kind.BLANK if text == DIVISION_ERROR or _BLANK.fullmatch(text) else Kind.TEXT
    if "000" in text and _THOUSANDS.fullmatch(text):
        return Kind.TEXT
    if _PLAIN_FIGURE.fullmatch(text):
        return Kind.DATE if _STARTS_WITH_YEAR.fullmatch(text) else Kind.FIGURE
    text = _as_sign(_P_VALUE.sub("", text))
    first = text.partition(" ")[0]
    if first.isalpha() and first not in CURRENCY_MARKS and first.lower() not in _HEDGE_STARTS and first.upper() != "FY":
        return Kind.TEXT
    if _is_date(text):
        return Kind.DATE
    return _amount_kind(close_gaps(text)) or (Kind.FIGURE if _WITH_SPREAD.fullmatch(text) else Kind.TEXT)


def close_gaps(text: str) -> str:
    """A cell as a sentence would have it: "$ (5)" and "3% - 4%" without their spaces."""
    return _SIGN_GAP.sub("", _RANGE_DASH.sub("–", _as_sign(text))) if " " in text else text


def _as_sign(text: str) -> str:
    move = _MOVE.match(text)
    return ("-" if move["fall"] else "+") + text[move.end() :] if move else text


def _is_date(text: str) -> bool:
    """Whether it opens with a date in digits. "2000 mg" is an amount, but "2024 Tonnes" heads a column."""
    if _STARTS_WITH_YEAR.match(text):
        word = text[4:].strip()
        is_measured = word == "units" or any(amount.unit or amount.scale for amount in find_quantities(text)[:1])
        return not is_measured or word.istitle() or word in WORDS["period_fillers"] - _PLURAL_SPANS
    periods = find_periods(text) if text[0].isdigit() or text[:2].upper() == "FY" else []
    if not periods or periods[0].start or text[periods[0].end :][:1] not in ("", " ", "("):
        return False
    return not (periods[0].when.months and periods[0].when.day) and periods[0].when.public() is not None


def _amount_kind(text: str) -> Kind:
    if not (amounts := find_quantities(text)):
        text = _GLUED.sub(" ", text)  # A word that the parser does not know, as in "40pax".
        amounts = find_quantities(text)
    shape = text
    for amount in reversed(amounts):
        is_bracketed = text[amount.lead] == "(" and text[amount.end - 1] == ")"
        shape = shape[: amount.lead] + ("(#)" if is_bracketed else "#") + shape[amount.end :]
    if (
        "#" in text
        or _HYPHENATED.search(text)
        or text.lower().endswith((" ended", " ending"))
        or not _COUNTED.fullmatch(shape)
    ):
        return Kind.TEXT
    said = {word.lower() for word in _WORD.findall(text) if word not in CURRENCY_MARKS} - WORDS["suffixes"]
    said -= {"to", "ci", *(WORDS["scales"] if text[0] in "$€£" else ())}
    # A lone "m" may be millions.
    is_measured = text[-1] != "m" and any(is_physical(amount.dimension) for amount in amounts)
    if said or is_measured or not _AMOUNTS.fullmatch(shape):
        return Kind.MEASURE
    is_span = not _ONE_AMOUNT.fullmatch(shape) and text[0].isdigit() and text[-1].isdigit() and "." not in text
    is_span = is_span and "±" not in text
    return Kind.MEASURE if is_span else Kind.FIGURE


@lru_cache(maxsize=4096)
def has_year(text: str) -> bool:
    """Whether it names a year."""
    return _ANY_YEAR.search(text) is not None or any(when.year for when in _dates(text))


@lru_cache(maxsize=4096)
def has_period(text: str) -> bool:
    """Whether it says when, with or without a year."""
    if has_year(text) or _PERIOD_WORD.search(text[:LONGEST].lower()):
        return True
    return any(when.day or when.quarter for when in _dates(text))


def _dates(text: str) -> list[When]:
    """The periods that it writes with digits."""
    if not DIGIT.search(text) or _PLAIN_FIGURE.fullmatch(text):
        return []
    return [when for start, end, when in find_periods(text[:LONGEST]) if DIGIT.search(text, start, end)]


@lru_cache(maxsize=4096)
def is_period(text: str) -> bool:
    """Whether it says when and nothing else."""
    return len(text) <= LONGEST and has_period(text) and _PERIOD_WORDS.issuperset(words_of(text))


@lru_cache(maxsize=4096)
def is_scale(text: str) -> bool:
    """Whether it is a remark on the whole table, such as "(in millions, except per share)"."""
    return len(text) <= LONGEST and _SCALE.match(text.lower()) is not None


def is_measure(text: str) -> bool:
    """Whether it only says what figures are measured in, as "percent" does."""
    return text.lower() in WORDS["measure_headers"]


def has_month(text: str) -> bool:
    """Whether it names a month."""
    return not WORDS["months"].isdisjoint(words_of(text))


def has_quarter(text: str) -> bool:
    """Whether it names a quarter, as "2Q23" does."""
    return _QUARTER.search(text) is not None


def has_amount(text: str) -> bool:
    """Whether it states a sum of money or a large count."""
    return _HAS_AMOUNT.search(text) is not None


def is_statement(text: str) -> bool:
    """Whether it is the title of a financial statement."""
    return _STATEMENT.search(text[:LONGEST].lower()) is not None


def is_change(text: str) -> bool:
    """Whether it heads a comparison of other columns."""
    return _CHANGE.search(text.lower()) is not None


def is_mark(text: str) -> bool:
    """Whether it could be a footnote mark standing alone."""
    return _ONLY_MARKS.fullmatch(text) is not None


def is_total(label: str) -> bool:
    """Whether a row with this label sums up the rows above."""
    return not label or _TOTAL.match(label) is not None


def is_title(text: str) -> bool:
    """Whether it is short, and capitalised as titles are."""
    if len(text) > 120 or text[-1] in ",;" or not (text[0].isupper() or text[0].isdigit()):
        return False
    words = [word for word in _LETTERS.findall(text) if len(word) > 1 and word not in WORDS["connectives"]]
    return bool(words) and sum(word[0].isupper() for word in words) >= 0.75 * len(words)


def runs_on(text: str) -> bool:
    """Whether a line stops where no label or title could."""
    last = text.rpartition(" ")[2].lower()
    return last in WORDS["connectives"] or text[-1] in ",;-/" or text.count("(") > text.count(")")


def words_of(text: str) -> list[str]:
    """Its words in lower case, without numbers."""
    return _LETTERS.findall(text.lower())


def tidy(text: str) -> str:
    """With single spaces, plain digits and no raised footnote marks."""
    return " ".join((text if text.isascii() else _RAISED.sub("", text.translate(_NARROW))).split())


def bare_label(text: str) -> str:
    """A label or header without its footnote marks and dot leaders."""
    if text.endswith((" .", "..", "…")):
        text = text.rstrip(" .…")
    text = _without_caret_marks(text)
    end = text[-2:].rstrip(":")[-1:]
    if "a" <= end <= "h" and (lowered := _LOWERED_MARK.search(text, max(len(text) - 2, 0))):
        return text[: lowered.start()] + text[lowered.end() :]
    if not end or end.isalpha() or len(text) > 2 * LONGEST:
        return text
    marks = _BRACKET_MARKS.search(text)
    if marks and marks.start() and not _is_part_of_name(text, marks):
        return text[: marks.start()] + text[marks.end() :]
    fused = _FUSED.search(text)
    if fused and (fused[1].lower() not in WORDS["numbered"] or (fused.start() and fused[1].islower())):
        return text[: fused.end(1)] + text[fused.end() :]
    return text


def _without_caret_marks(text: str) -> str:
    return _CARET_MARK.sub("", text) if "^" in text and len(text) <= 2 * LONGEST else text


def _is_part_of_name(text: str, marks: re.Match[str]) -> bool:
    """As in "401(k)", "Note (3)", "Shares (m)" and "tax of $(5)"."""
    head = text[: marks.start()]
    mark = marks[0].strip()
    is_unit = (
        mark in ("(k)", "(m)", "(s)", "(n)", "(x)", "(t)")
        or (mark[0] == "[" and mark[1:-1] in NAMED_UNITS)
        or (mark in ("(g)", "(h)", "(l)", "(d)") and not WORDS["measured"].isdisjoint(words_of(head)[-1:]))
    )
    return is_unit or text.endswith(_MARKED_NAMES) or head.lower() in WORDS["numbered"] or head[-1] in "$€£"


def bare_value(text: str) -> str:
    """A cell without its footnote marks. "84 (2)" keeps its bracket, which may be a percentage."""
    text = _without_caret_marks(text)
    if len(text) <= LONGEST and not _PLAIN_FIGURE.fullmatch(text):
        text = _INNER_MARKS.sub("", text)
    if len(text) > LONGEST or not text.endswith((")", "]", "*", "†", "‡", "§")):
        return text
    if text.endswith(_MARKED_NAMES):
        return text
    if spaced := _SPACED_MARK.fullmatch(text):
        return text[: spaced.start(1)]
    return _FIGURE_MARKS.sub("", text)
