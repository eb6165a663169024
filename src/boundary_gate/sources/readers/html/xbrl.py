"""Inline XBRL. A tag's scale travels with its digits as one private-use character, until a cell or sentence is made."""

import re

from boundary_gate.language.parse.quantities import find_quantities
from boundary_gate.model.document import Cell
from boundary_gate.sources.readers.values import text_cell

_MARKS = {power: chr(0xF0000 + power) for power in (0, 3, 6, 9, 12)}
_POWERS = {mark: power for power, mark in _MARKS.items()}
_MARK = re.compile(f"[{''.join(_POWERS)}]")
_WORDS = {3: " thousand", 6: " million", 9: " billion", 12: " trillion"}
_WORDY = re.compile(r"[A-Za-z]{3}")


def tagged_text(text: str, scale: str | None) -> str:
    """A tag's text with its scale. Percentages and cents have a scale too, which their own sign already gives."""
    power = int(scale or 0) if (scale or "0").isdecimal() else None
    text = " ".join(text.split())
    return text + _MARKS[power] if power in _MARKS and text[-1:].isdigit() else text


def untagged(text: str) -> str:
    return text if text.isascii() else _MARK.sub("", text)


def tagged_cell(text: str) -> Cell | None:
    """A cell of figures keeps the scale beside its text, and a cell of words says it."""
    marks = set(_MARK.findall(text))
    if len(marks) != 1 or _WORDY.search(text):
        return text_cell(with_scales(text))
    return Cell(untagged(text), scale=10.0 ** _POWERS[marks.pop()])


def with_scales(text: str) -> str:
    """With a scale word after each tagged figure that the text gives none."""
    marks = list(_MARK.finditer(text))
    if not marks:
        return text
    plain = untagged(text)
    scaled = {quantity.digits[1] for quantity in find_quantities(plain) if quantity.scale}
    said = {mark.start() for count, mark in enumerate(marks) if mark.start() - count in scaled}
    return _MARK.sub(lambda mark: "" if mark.start() in said else _WORDS.get(_POWERS[mark[0]], ""), text)
