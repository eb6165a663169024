"""Tell a line that was wrapped from one that its writer ended, and join the first kind."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from boundary_gate.language.claims.visible import Edit, Visible
from boundary_gate.language.parse.units import SCALE_WORDS
from boundary_gate.language.parse.vocabulary import STOP, words

_NARROWEST, _WIDEST = 30, 160  # columns that text is wrapped at
_LINE = re.compile(r"^.*$", re.MULTILINE)
_QUOTE = re.compile(r"[ \t]*(?:>[ \t]?)*")
_MARKER = re.compile(
    r"(?P<sign>[-*+–]) |[•◦▪]|#{1,6} |(?P<number>\d{1,9})[.)](?: |$)|\(?[a-z]\) |\||[-=_*]{3}|\\\[|\$\$"
)
_KEY = re.compile(r"""[*_"]{0,2}[^\W\d][^:.,;]{0,60}:[*_]{0,2}(?: |$)""")
_EQUATION = re.compile(r"[A-Z][^=.,;:]{0,50} = ")
_ASSIGNMENT = re.compile(r"[^\W\d]{2}\w* (?:\w+ ){1,5}= \S+(?: \w+)?")
_ENDS_SENTENCE = re.compile(r"""(?<!\bvs)[.!?]["”')*_]{0,3}$""")
_ENDS_OPEN = re.compile(r"(?:[,(\[=≈×÷+/→~±&$·]|\bvs\.|[^\W\d]-| [-−–—*x])$")
_ENDS_WITH_FIGURE = re.compile(r"\d\S{0,3}(?: \S+)?$")
_OPERAND = re.compile(r"[(*]{0,2}[$€£]?\d")
_COLUMNS = re.compile(r"[^\s.](?: {3}|\t)\s*\S")
_LINKS = words("linking")


def unwrap(shown: Visible) -> Visible:
    """The text with a space in place of each soft line break."""
    if "\n" not in shown.text:
        return shown
    lines = list(_LINE.finditer(shown.text))
    paragraphs = [list(run) for filled, run in groupby(lines, lambda line: bool(line[0].strip())) if filled]
    whole = _width(lines)
    is_wrapped = any(_shows_wrapping(paragraph, whole) for paragraph in paragraphs)
    return shown.edit(edit for paragraph in paragraphs for edit in _joins(paragraph, whole if is_wrapped else None))


def _width(lines: list[re.Match[str]]) -> int:
    """The longest line that could have been broken."""
    texts = (line[0].rstrip() for line in lines)
    return max((len(text) for text in texts if " " in text.lstrip() and text.count("|") < 2), default=0)


def _is_full(above: str, below: str, width: int) -> bool:
    """Whether the next word would not have fitted."""
    word = below.partition(" ")[0]
    return _NARROWEST <= width <= _WIDEST and len(above) + 1 + len(word) > width


def _shows_wrapping(paragraph: list[re.Match[str]], width: int) -> bool:
    pairs = ((a[0].rstrip(), b[0].strip()) for a, b in pairwise(paragraph))
    return any(
        below and _is_full(above, below, width) and not _MARKER.match(below) and _runs_on(above, below)
        for above, below in pairs
    )


def _runs_on(above: str, below: str) -> bool:
    """Whether the words alone show that a sentence goes on."""
    last, first = above.rpartition(" ")[2], below.partition(" ")[0]
    if _ENDS_OPEN.search(above[-4:]) or last in _LINKS:
        return not (above[-1] == "," and _KEY.match(below) and _KEY.match(above.lstrip()))
    if above.rfind("(") > above.rfind(")") and ")" in below.partition("(")[0]:
        return True
    if _ENDS_SENTENCE.search(above[-8:]) or above[-1] == ":":
        return False
    if first.rstrip(".,;:)*") in SCALE_WORDS or first in ("=", "≈", "×", "÷", "/", "→"):
        return True
    if not first[0].islower() or (_KEY.match(below) and (":" in above or first.endswith(":"))):
        return False
    # Terse notes have a figure at the end of each line, and no capitals.
    return first in _LINKS or not _ENDS_WITH_FIGURE.search(above[-24:]) or _ends_later(above, below)


def _ends_later(above: str, below: str) -> bool:
    return len(above) > _NARROWEST and bool(re.search(r"[a-z)%*][.!?](?: |$)|\d\.$", below))


def _joins(paragraph: list[re.Match[str]], known_width: int | None) -> Iterator[Edit]:
    width = known_width or _width(paragraph)
    is_wrapped = bool(known_width) or _shows_wrapping(paragraph, width)
    item = paragraph[0][0].lstrip()  # the first line of what is being joined
    pipes = columns = 0
    for upper, lower in pairwise(paragraph):
        above = upper[0].rstrip()
        quoted = _QUOTE.match(lower[0]) if item.startswith(">") else None
        below = lower[0][quoted.end() if quoted else 0 :].strip()
        pipes += above.count("|")
        if not below or not above.strip("> "):
            joined = False
        elif item.startswith("|") and item.count("|") > 1:
            joined = _is_full(above, below, max(width, len(above))) and _row_goes_on(above, below, pipes, columns)
        else:
            joined = _goes_on(item.lstrip("> "), above, below, _is_full(above, below, width), is_wrapped)
        if joined:
            is_split_word = above[-1] == "-" and above[-2:-1].isalnum()
            yield (
                upper.start() + len(above),
                lower.start() + len(lower[0].rstrip()) - len(below),
                " " * (not is_split_word),
            )
        else:
            columns = (columns or pipes) if item.startswith("|") else 0
            item, pipes = lower[0].lstrip(), 0


def _row_goes_on(above: str, below: str, pipes: int, columns: int) -> bool:
    if above.endswith("|"):
        return not below.startswith("|") and "|" in below and (pipes < columns or not columns)
    return (
        "|" in below
        and (not below.startswith("|") or pipes + below.count("|") <= columns or not columns)
        and not re.match(r"\| ?:?--", below)
    )


def _goes_on(item: str, above: str, below: str, is_full: bool, is_wrapped: bool) -> bool:
    if (above.count("|") > 1 and "|" in below) or _COLUMNS.search(above) or above.endswith(("\\", ">", "\\]", "$$")):
        return False
    is_finished = bool(_ENDS_SENTENCE.search(above[-8:]))
    if marker := _MARKER.match(below):
        if marker["number"]:  # "in\n2023. The", unless it can be the next of a list
            opened = _MARKER.match(item)
            is_next = int(marker["number"]) == 1 + int((opened and opened["number"]) or 0)
            is_open = _ENDS_OPEN.search(above[-4:]) or above.rpartition(" ")[2] in _LINKS
            return not (is_finished or is_next) and bool(is_open or (is_full and len(marker["number"]) > 2))
        is_sum = marker["sign"] and _OPERAND.match(below, 2) and above[-1] in "0123456789)%"
        return bool(is_sum and is_full and is_wrapped and not item.startswith(marker[0]))
    if below[0] in "><" and not _OPERAND.match(below[1:].lstrip()):
        return False
    if item.startswith("#") or re.fullmatch(r"[-=_*]{3,}", above):
        return is_full and is_wrapped and item.startswith("#")
    if " = " in above and _ASSIGNMENT.fullmatch(below) and not _ENDS_OPEN.search(above[-4:]):
        return False
    is_entry = _KEY.match(below) or _EQUATION.match(below)
    if _runs_on(above, below):
        return is_full or not (is_entry and re.search(r"\d", above)) or above.rpartition(" ")[2] in _LINKS
    if is_entry and not is_finished and not below[0].islower() and _ENDS_WITH_FIGURE.search(above[-24:]):
        return False
    if not is_full or (
        _KEY.match(below) and _KEY.match(item) and (is_finished or not below[0].islower() or "_" in below)
    ):
        return False
    first = below.partition(" ")[0]
    if not (is_finished or is_wrapped) and above[-1] != ":" and first.istitle() and first.lower() in STOP:
        return False  # a title, and then its first sentence
    return is_wrapped or (
        not is_finished and above[-1] != ":" and not item.startswith("**") and _ends_later(above, below)
    )
