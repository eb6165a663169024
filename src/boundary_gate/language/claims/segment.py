"""The unit that figures are read from: a sentence or a cell, with the structure around it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from boundary_gate.language.claims.visible import Visible
from boundary_gate.language.parse.headers import Header
from boundary_gate.language.parse.vocabulary import words

Cell = tuple[int, int, int]
"""The number of a table in its text, a row of its body and a column, each from 0."""

_NOT_AFTER = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in sorted(words("abbreviations")))
_SENTENCE_END = re.compile(rf"[.!?](?<!(?<!°)\b[A-Zp].){_NOT_AFTER}[\"”')]? +(?=[A-Z\d$€£\"“(•▪●])| [•▪●] ")
_LONGEST = 4000  # characters; a longer run is cut at a space, so that per-sentence rules stay linear


class Segment(NamedTuple):
    """A stretch of plain text that starts at `start` in `shown`, or without that in the original."""

    start: int
    text: str
    frames: tuple[Header, ...] = ()
    """The headings, lead-ins, parent bullets or parent keys over it, nearest first."""
    labels: tuple[Header, ...] = ()
    """What names it outright: a cell's row and column, or a value's key."""
    block: int = 0
    """Shared by the sentences of one paragraph or list."""
    opens_line: bool = True
    bare: bool = False
    """A JSON number, which must stay one when it is corrected."""
    shown: Visible | None = None
    cell: Cell | None = None
    supposed: bool = False
    """An argument of a call that asks what would happen."""


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence of a paragraph, with its offset."""
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        while end - start > _LONGEST:
            cut = max(text.rfind(", ", start + 1, start + _LONGEST), 0) or text.rfind(" ", start + 1, start + _LONGEST)
            cut = cut if cut > start else start + _LONGEST
            yield start, text[start:cut]
            start = cut
        if text[start:end].strip():
            yield start, text[start:end]
        start = end
