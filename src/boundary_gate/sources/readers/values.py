"""Single values as structured formats hold them: is this text a figure, and how is that number or date written?"""

import re
from datetime import date, datetime, time
from decimal import Decimal

from boundary_gate.model.document import Cell
from boundary_gate.sources.readers.layout.words import Kind, bare_value, kind_of

# Codes, versions and ordinals: "00417", "1.2.3", "3rd", "7Kx0042".
_NAME = re.compile(r"0\d+|\d+\.\d\d?\.[\d.]+|\d+(?:st|nd|rd|th)\b.*|\d+[A-Za-z]+\d{2,}\w*")
_MISSING = re.compile(r"#(?:N/A|[A-Z/0]{3,6}[!?])|NULL|null|NaN|nan|-?(?:inf|Infinity)|\\N|<NA>")
_STACKED = re.compile(r"(?<=\d)\n(?=\d{3}\b)")
_GUARDED = re.compile(r'="(.*)"|\'([-+=\d][^\']*)')  # How exports keep a spreadsheet from changing a value.
_YEAR = re.compile(r"(?:19|20)\d\d")
_FEWEST_PROSE_WORDS = 6
_MOST_PLAIN_DIGITS = 30
GAP = "#N/A"
"""Stands in a cell whose content is not to be read."""


def squeeze(text: str) -> str:
    """On one line, with single spaces. Two figures on two lines must not become one with a space in it."""
    if "\n" not in text:
        return " ".join(text.split())
    lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    return _STACKED.sub("; ", "\n".join(lines)).replace("\n", " ") if len(lines) > 1 else "".join(lines)


def is_figure(text: str) -> bool:
    """Whether squeezed text is one amount and no more, such as "$1.2M", "(3,4 %)" or "250 mg"."""
    return is_year(text) or (kind_of(bare_value(text)) >= Kind.MEASURE and not _NAME.fullmatch(text))


def text_cell(text: str, where: str | None = None) -> Cell | None:
    """Squeezed text as a cell. What a program writes for no value is "n/a", lest its row pass for a section title."""
    return Cell("n/a" if _MISSING.fullmatch(text) else text, where) if text else None


def field_cell(field: str) -> Cell | None:
    """A field of a CSV file as a cell."""
    text = squeeze(field)
    if guarded := _GUARDED.fullmatch(text):
        text = guarded[1] or guarded[2] or ""
    return text_cell(text)


def without_nan(cells: list[str], is_exported: bool) -> list[str]:
    """A sheet that went through pandas has "NaN" for each empty cell, as under a label that was merged."""
    labels = next((at for at, text in enumerate(cells) if is_figure(text)), 0)
    last = max((at for at in range(labels) if cells[at] not in ("NaN", "nan")), default=0)
    return ["" if text in ("NaN", "nan") and (is_exported or at < last) else text for at, text in enumerate(cells)]


def indent_of(text: str) -> int:
    return len(text) - len(text.lstrip(" \xa0\u2003"))


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def is_prose(text: str) -> bool:
    """Whether squeezed text is long enough to be a sentence."""
    return text.count(" ") + 1 >= _FEWEST_PROSE_WORDS


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def show_number(number: Decimal) -> str:
    """Every digit, with no exponent unless the number is enormous or minute."""
    return format(number, "f") if abs(number.adjusted()) < _MOST_PLAIN_DIGITS else str(number)


def show_moment(moment: date | time) -> str:
    """As ISO text. Spreadsheets and DataFrames store a plain date as its midnight."""
    if isinstance(moment, datetime):
        moment = moment.replace(tzinfo=None)
        return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ", "seconds")
    return moment.isoformat()
