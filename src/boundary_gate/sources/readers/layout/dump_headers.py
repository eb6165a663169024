"""Column headers in text that has lost its alignment, where only their order and their number are left."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from boundary_gate.sources.readers.layout.words import (
    MONTH,
    YEAR,
    has_year,
    is_change,
    is_period,
    is_scale,
    is_title,
    runs_on,
)

_DAY = rf"(?:{MONTH}\.? \d\d?\b,?|\d\d? {MONTH}\b)"
_LENGTH = r"(?:(?:three|six|nine|twelve|\d\d?) (?:months?|weeks?)|(?:fiscal )?(?:years?|quarters?))"
_PIECE = re.compile(
    rf"(?P<span>{_LENGTH} end(?:ed|ing)(?: {_DAY}(?! {YEAR} {MONTH}))?)"
    rf"|(?P<comparison>\d{{2,4}} (?:vs\.?|versus|over) \d{{2,4}})|{YEAR}[-–/](?:{YEAR}|\d\d)\b"
    rf"|(?:{MONTH} |(?:[QH][1-4] )?(?:fiscal (?:year )?|FY ?)|[QH][1-4] )?(?<![\d,.]){YEAR}\b|(?P<day>{_DAY})"
    r"|\b(?:[QH][1-4] ?)?FY ?\d\d\b|\b[1-4]Q ?\d{2,4}\b|\b[QH][1-4]\b|(?:first|second|third|fourth) quarter"
    r"|(?:[%$] ?|percent(?:age)? )?\b(?:change|variance|growth)\b(?: %(?! change))?|% of \w+"
    r"|\b(?:total|thereafter|amount|percent)\b|(?<!\S)[%$](?!\S)",
    re.IGNORECASE,
)
_TWO_YEARS = re.compile(rf"{YEAR}.{YEAR}")
_BRACKETS = re.compile(r"\([^()]*+\)")
_WIDE = re.compile(r" {2,}|\t")
_LONGEST_LINE = 200


class Header(NamedTuple):
    """The rows of a header, each a stub text and then a text for each column."""

    rows: list[list[str]]
    used: list[int]
    """How far above the body each line that it took is, from 1."""


class _Piece(NamedTuple):
    text: str
    role: str | None


def read_header(above: Sequence[str], width: int) -> Header | None:
    """The header of `width` columns that the fewest of the lines above a body make. The nearest line is first."""
    if above and (names := _wide_names(above[0], width)):
        return Header([names], [1])
    pieces: list[_Piece] = []
    loose: tuple[int, list[list[str]]] | None = None
    for count, line in enumerate(above, 1):
        own = _pieces(line)
        if own is None:
            break
        pieces = own + pieces
        leaves = _leaves(pieces)
        # With one cell a line, a period just above is one more column.
        if len(own) == 1 and count < len(above) and has_year(line) and _is_lone_period(above[count]):
            continue
        if len(leaves) == width and _are_columns(leaves):
            return _finish(above, count, [_mark_comparisons(leaves, above[count : count + 1])])
        if own and (shared := _share_out(leaves, width)):
            loose = loose or (count, shared)
    return _finish(above, *loose) if loose else None


def names_in_words(line: str, width: int) -> Header | None:
    """Failing periods, a line with one capitalised word for each column."""
    words = line.split()
    if width < 2 or len(words) - width not in (0, 1) or not is_title(line.strip()):
        return None
    return Header([[""] * (width + 1 - len(words)) + words], [1])


def is_header_line(line: str) -> bool:
    """Whether it names several columns, and so cannot be a section row."""
    return len(_leaves(_pieces(line) or [])) > 1


def _wide_names(line: str, width: int) -> list[str] | None:
    cells = _WIDE.split(line.strip())
    if len(cells) < 2 or len(cells) - width not in (0, 1) or (len(cells) == width and is_scale(cells[0])):
        return None
    return [""] * (width + 1 - len(cells)) + cells


def _bare(line: str) -> str:
    return _BRACKETS.sub(lambda remark: " " * len(remark[0]), " ".join(line.split()))


def _pieces(line: str) -> list[_Piece] | None:
    """The column names that can be told apart in a line. None if it is running text."""
    text = _bare(line[: _LONGEST_LINE + 1]).rstrip()
    if len(line) > _LONGEST_LINE or text.endswith(".") or (text.endswith(":") and text.count(" ") > 5):
        return None
    if is_scale(line.strip()) and not has_year(text):
        return []
    found = list(_PIECE.finditer(text))
    if len(found) == 1 and not has_year(text) and text[found[0].end() :].strip()[:1].islower():
        return []
    lead = text[: found[0].start()].strip() if found else ""
    if sum(word.islower() for word in _PIECE.sub("", text).split()) > 5 or (len(lead) > 20 and runs_on(lead)):
        return None
    return [_Piece(piece[0], piece.lastgroup) for piece in found]


def _leaves(pieces: list[_Piece]) -> list[str]:
    """One text for each column. Days go with the years that follow them, one by one."""
    leaves: list[str] = []
    days: list[str] = []
    for piece in pieces:
        if piece.role == "day":
            days.append(piece.text)
        elif piece.role != "span":
            last = leaves[-1] if leaves else ""
            if is_change(last) and not has_year(last) and (piece.role or _TWO_YEARS.fullmatch(piece.text)):
                leaves[-1] = f"{last} {piece.text}"
            else:
                leaves.append(f"{days.pop(0)} {piece.text}" if days and piece.text.isdigit() else piece.text)
    return leaves


def _are_columns(leaves: list[str]) -> bool:
    """A "Change" before the first period came out of order, and "Amount Amount" is a level of its own."""
    twice = any(one == two and not has_year(one) for one, two in pairwise(leaves))
    return any(map(is_period, leaves)) and not is_change(leaves[0]) and not twice


def _is_lone_period(line: str) -> bool:
    pieces = _pieces(line) or []
    return len(pieces) == 1 and pieces[0].role != "span" and is_period(line.strip())


def _mark_comparisons(leaves: list[str], higher: Sequence[str]) -> list[str]:
    """Under "2022 versus", a year that appears for the second time heads a change."""
    if not any(map(is_change, higher)) or any(map(is_change, leaves)):
        return leaves
    return [f"change {leaf}" if leaf in leaves[:index] else leaf for index, leaf in enumerate(leaves)]


def _share_out(leaves: list[str], width: int) -> list[list[str]] | None:
    """Periods that each head the same number of columns, with their own names if those repeat."""
    periods = [leaf for leaf in leaves if has_year(leaf) and not is_change(leaf)]
    names = leaves[len(periods) :]
    if not periods or leaves[: len(periods)] != periods or any(map(is_change, names)) or width % len(periods):
        return None
    return [_spread(periods, width), *([names] if len(names) == width else [])]


def _spread(texts: list[str], width: int) -> list[str]:
    return [texts[column * len(texts) // width] for column in range(width)]


def _finish(above: Sequence[str], count: int, levels: list[list[str]]) -> Header:
    """Add the spanning periods and the stub, from the header's own lines and those just over them."""
    width = len(levels[0])
    while count < len(above) and _only_frames(above[count]):
        count += 1
    lines = [(number, above[number - 1], _pieces(above[number - 1]) or []) for number in range(count, 0, -1)]
    pieces = [piece for _, _, own in lines for piece in own]
    spans = [piece.text for piece in pieces if piece.role == "span"]
    days = [piece.text for piece in pieces if piece.role == "day"]
    stubs = [stub for _, line, own in lines if (stub := _stub(line, own))]
    if len(days) == 1 and (width > 1 or not levels[0][0].startswith(days[0])):
        levels[0] = [text.removeprefix(days[0]).strip() for text in levels[0]]
        stubs += days
    elif len(days) > 1 and not levels[0][0].startswith(days[0]) and width % len(days) == 0:
        levels.insert(0, _spread(days, width))
    if spans and width % len(spans) == 0:
        levels.insert(0, _spread(spans, width))
    rows = [[stub] + [""] * width for stub in stubs] + [["", *level] for level in levels]
    return Header(rows, [number for number, line, own in lines if own or _stub(line, own)])


def _only_frames(line: str) -> bool:
    pieces = _pieces(line)
    if pieces is None:
        return False
    return is_scale(line.strip()) if not pieces else all(piece.role in ("span", "day") for piece in pieces)


def _stub(line: str, pieces: list[_Piece]) -> str:
    text = " ".join(line.split())
    if not pieces:
        return text[: text.rfind(")") + 1 or None] if is_scale(text) else ""
    return text[: _bare(line).find(pieces[0].text)].strip()
