"""Whether a number is part of a name, as in "Table 4" and "B12", or a rank, as in "peaked at No. 4"."""

import re

from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import words

_RANK_BEFORE = re.compile(rf"\b(?:{any_of(words('ranks', 'before'))})(?: at| in)? (?:(?:No\.|number) |#)?$", re.I)
_CHARTED = re.compile(
    rf"\b(?:{any_of(words('ranks', 'charting'))})(?: [^;]{{0,70}}\b(?:at|to|and)| at| to)? (?:No\. ?|number |#)$", re.I
)
_CHARTS = any_of(words("ranks", "charts"))
_IN_CHART = re.compile(
    rf"(?:(?<=No\. )|(?<=#))\d{{1,3}} (?:(?:on|in) the (?:[\w.]+ ){{0,4}})?(?:{_CHARTS})\b",
    re.I,
)
_RANK_AFTER = re.compile(rf"[ -](?:{any_of(words('ranks', 'after'))})\b", re.I)
_NAMING_WORDS = words("not_claims", "after")
_NAMING_IF_LONG = _NAMING_WORDS | words("not_claims", "after_if_long")
_WORD_BEFORE = re.compile(r"([A-Za-z&]+\.?) $")
_NO_VERSION = re.compile(r"(?:\d[%a-zA-Z]{0,2} v|/V) $")  # "39 v 40", "Kt/V 1.2"


def is_part_of_name(text: str, start: int) -> bool:
    """As in "B12" and "#4", but not "4x100", "1h45m" or "ranked #4"."""
    before = text[max(0, start - 2) : start]
    if before[-1:] == "#":
        return not _is_rank(text, start)
    if before[-1:] in ("h", "m") and before[0].isdigit():
        return not re.match(r"\d\d?(?:m|min|s)\b", text[start : start + 6]) and not text.startswith("m", start + 2)
    return (before[-1:].isalpha() or before[-1:] == "_") and not re.fullmatch(r"[ \d]x", before)


def is_named(text: str, start: int, *, is_long: bool = False) -> bool:
    """Whether the word before a number makes it a name. More words do so for a long one: "order 10442"."""
    names = _NAMING_IF_LONG if is_long else _NAMING_WORDS
    before = _WORD_BEFORE.search(text, max(0, start - 14), start)
    if before and _NO_VERSION.search(text, max(0, start - 12), start):
        return False
    return bool(before and before[1].lower() in names) and not _is_rank(text, start)


def _is_rank(text: str, start: int) -> bool:
    return bool(
        _IN_CHART.match(text, start)
        or _RANK_BEFORE.search(text, max(0, start - 24), start)
        or _CHARTED.search(text, max(0, start - 90), start)
    )


def is_placing(text: str, start: int, end: int) -> bool:
    """Whether an ordinal is a rank, as in "finished 4th" and "4th place"."""
    return bool(_RANK_AFTER.match(text, end) or _RANK_BEFORE.search(text, max(0, start - 24), start))
