"""What part a short text can play in a table: a figure, a period, a scale, a title, a footnote mark."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

from boundary_gate.language import lexicon

WORDS = {name: frozenset(words) for name, words in lexicon.load("layout").items()}
PARTS: list[str] = lexicon.load("layout")["parts"]

# No cell or header is longer. Patterns see no more than this, which also bounds their time.
LONGEST = 160


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, longest first."""
    return "(?:" + "|".join(re.escape(word) for word in sorted(words, key=lambda word: (-len(word), word))) + ")"


CURRENCY = any_of(WORDS["currencies"])
MONTH = any_of(WORDS["months"])
SUFFIX = any_of(WORDS["suffixes"])
YEAR = r"(?:19|20)\d\d"
DASHES = "-–—―‒−_"

_EXPONENT = r"(?:[eE][-+]?\d++| ?[×x*] ?10(?:(?:\^|\*\*)[-+−]?\d++|⁻?[⁰¹²³⁴-⁹]++))"
_NUMBER = rf"(?:\d{{1,3}}(?:[ ]\d{{3}})++(?:[.,]\d++)?|\d++(?:[.,'’]\d++)*+|\.\d++){_EXPONENT}?"
_SIGN = r"(?:[-+−–—<>≤≥~≈±] ?)?"
_AMOUNT = rf"{_SIGN}(?:\( ?)?(?:{CURRENCY} ?)?(?:\( ?)?{_SIGN}{_NUMBER}(?: ?\))?(?: ?(?i:{SUFFIX}|[€£$]))?(?: ?\))?"
_RANGE = rf"{_AMOUNT}(?: ?(?:[-–—±/,;]|to|\+/-) ?{_AMOUNT})?"
_UNIT = r"(?: ?[^\W\d][\w/²³]{0,11}\.?| ?°[CF]?)(?: (?:per|a|/) ?\w{1,12}| points?)?"
_BRACKET = rf"(?: ?[(\[](?:95% CI[:,]? )?{_RANGE}[)\]])?"
_SCALE_WORD = rf"(?: (?i:{any_of(WORDS['scales'])}))?"
_FIGURE = re.compile(
    rf"[△▲]?{_AMOUNT}|(?!{YEAR}-)[\d.,]*\d[-+]"
)  # Ledgers put the minus last. "2019-" is an open span.
_COMPOUND = re.compile(_RANGE + _BRACKET)
_MEASURE = re.compile(
    rf"(?:{_AMOUNT}{_UNIT} (?:to|[-–—]) )?{_RANGE}{_SCALE_WORD}{_UNIT}{_BRACKET}"
    rf"|(?i:{any_of(WORDS['hedges'])}) {_RANGE}{_SCALE_WORD}(?:{_UNIT})?"
)
_BLANK = re.compile(rf"(?:{CURRENCY} ?)?\(?(?:[{DASHES}][{DASHES} ]*+|\*++|(?i:{any_of(WORDS['blanks'])}))\)? ?%?")
_DATE = re.compile(
    rf"(?:FY ?)?{YEAR}(?: ?[-–—/] ?(?:{YEAR}|\d\d?)(?:[-/]\d\d?)?)?|\d\d?[-/.]\d\d?[-/.](?:{YEAR})|\d\d?/\d\d?/\d\d"
    rf"|\d\d?/{YEAR}|{YEAR} ?[A-Za-z].*|\d\d? ?{MONTH}\b.*|[1-4][QH] ?\d*|{YEAR} ?\(.*",
    re.IGNORECASE,
)
_YEAR_AND_WORD = re.compile(rf"{YEAR} ?([^\W\d][\w²³]*+)(?:/\w++| (?:per|a) \w++)?")
_THOUSANDS = re.compile(rf"\(?(?:{CURRENCY} ?)?['’‘]?000['’]?s?\)?")
_HAS_YEAR = re.compile(rf"(?<![\d,.$]){YEAR}(?![\d%]|[,.]\d)|\b(?:FY|[1-4]Q|Q[1-4]) ?['’]?\d\d\b|\d/\d\d?/\d\d\b")
_PERIOD = re.compile(
    rf"(?<![a-z])(?:{any_of(WORDS['periods'])}|{MONTH}\.? ?\d\d?|\d\d? {MONTH}|q[1-4]|(?:years?|quarters?|months)$"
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
_UNITS = frozenset(
    spelling
    for units in lexicon.load("units")["measures"].values()
    for _, *spellings in units.values()
    for spelling in spellings
).union(WORDS["scales"], ["unit", "iu"])
_UNIT_PLURALS = frozenset(f"{unit}s" for unit in _UNITS)
DIGIT = re.compile(r"\d")

MARK = r"\((?:\d\d?|[a-z]|i{2,3})(?:, ?(?:\d\d?|[a-z]))*+\)"
_SEE_NOTE = r"\((?:[Ss]ee )?[Nn]otes? \d[\d, and]*+\)"
_BRACKET_MARKS = re.compile(rf"(?: ?,?(?:{MARK}|{_SEE_NOTE}|\[\^?\w\w?\]|[*†‡§]))++(?=:?$)")
_ONLY_MARKS = re.compile(r"(?:\([1-9a-z]\)[, ]?|[*†‡]){1,6}")
_MARKED_NAMES = tuple(WORDS["marked_names"])
_FIGURE_MARKS = re.compile(r"(?<=[\d)%—–])(?: ?(?:\([a-z](?:, ?[a-z])*+\)|\[\^?\w\w?\]|[*†‡§])|\(\d\))++$")
_SPACED_MARK = re.compile(r"(?:[$€£].*\d|\d,\d{3})\)?( \(\d\))")
_RAISED = re.compile(
    r"(?<![⁰¹²³⁴-⁹⁻])(?<![×x*]10)(?<![×x*] 10)(?<!\bm)(?<!\b[ck]m)(?<!\bft)(?<!\b[Rχ])⁽?[⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉ]++⁾?"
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


@lru_cache(maxsize=8192)
def kind_of(text: str) -> Kind:
    """Sort a cell's tidied text."""
    if len(text) > LONGEST // 2:
        return Kind.TEXT
    if _FIGURE.fullmatch(text):
        if len(text) == 4 and text[:2] in ("19", "20") and text.isdigit():
            return Kind.DATE
        if "000" in text and _THOUSANDS.fullmatch(text):
            return Kind.TEXT
        return Kind.DATE if text.count(".") == 2 and _DATE.fullmatch(text) else Kind.FIGURE
    if _BLANK.fullmatch(text):
        return Kind.BLANK
    if _DATE.fullmatch(text):
        measured = _YEAR_AND_WORD.fullmatch(text)
        return Kind.MEASURE if measured and _is_unit(measured[1]) else Kind.DATE
    if _COMPOUND.fullmatch(text):
        return Kind.MEASURE if text[0].isdigit() and text[-1].isdigit() and "." not in text else Kind.FIGURE
    if not _MEASURE.fullmatch(text):
        return Kind.TEXT
    return Kind.FIGURE if text[0] in "$€£" and text.rpartition(" ")[2].lower() in WORDS["scales"] else Kind.MEASURE


def _is_unit(word: str) -> bool:
    """Whether the word makes "2000" an amount. Those in "2024 H", "2024 Tonnes" and "2024 year" head a column."""
    if word.istitle() or word.lower() in WORDS["period_fillers"] - _UNIT_PLURALS:
        return False
    return word.lower() in _UNITS or word.lower() in _UNIT_PLURALS


@lru_cache(maxsize=4096)
def has_year(text: str) -> bool:
    """Whether it names a year."""
    return _HAS_YEAR.search(text) is not None


@lru_cache(maxsize=4096)
def has_period(text: str) -> bool:
    """Whether it says when, with or without a year."""
    return has_year(text) or _PERIOD.search(text[:LONGEST].lower()) is not None


@lru_cache(maxsize=4096)
def is_period(text: str) -> bool:
    """Whether it says when and nothing else."""
    return len(text) <= LONGEST and has_period(text) and _PERIOD_WORDS.issuperset(words_of(text))


@lru_cache(maxsize=4096)
def is_scale(text: str) -> bool:
    """Whether it is a remark on the whole table, such as "(in millions, except per share)"."""
    return len(text) <= LONGEST and _SCALE.match(text.lower()) is not None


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
    end = text[-2:].rstrip(":")[-1:]
    if not end or end.isalpha() or len(text) > 2 * LONGEST:
        return text
    marks = _BRACKET_MARKS.search(text)
    if marks and marks.start() and not _is_part_of_name(text, marks):
        return text[: marks.start()] + text[marks.end() :]
    fused = _FUSED.search(text)
    if fused and (fused[1].lower() not in WORDS["numbered"] or (fused.start() and fused[1].islower())):
        return text[: fused.end(1)] + text[fused.end() :]
    return text


def _is_part_of_name(text: str, marks: re.Match[str]) -> bool:
    """As in "401(k)", "Note (3)", "Shares (m)" and "tax of $(5)"."""
    head = text[: marks.start()]
    is_unit = marks[0].strip() in ("(k)", "(m)", "(s)", "(n)", "(x)", "(t)") or (
        marks[0].strip() in ("(g)", "(h)", "(l)", "(d)") and not WORDS["measured"].isdisjoint(words_of(head)[-1:])
    )
    return is_unit or text.endswith(_MARKED_NAMES) or head.lower() in WORDS["numbered"] or head[-1] in "$€£"


def bare_value(text: str) -> str:
    """A cell without its footnote marks. "84 (2)" keeps its bracket, which may be a percentage."""
    if len(text) > LONGEST or not text.endswith((")", "]", "*", "†", "‡", "§")):
        return text
    if text.endswith(_MARKED_NAMES):
        return text
    if spaced := _SPACED_MARK.fullmatch(text):
        return text[: spaced.start(1)]
    return _FIGURE_MARKS.sub("", text)
