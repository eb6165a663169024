"""Cut a handoff into segments, following its headings, lists, tables and JSON blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from boundary_gate.language.claims.jsontext import is_json, json_segments
from boundary_gate.language.claims.masking import mask
from boundary_gate.language.claims.segment import Segment, sentences
from boundary_gate.language.parse.headers import Header, find_scale, read_header
from boundary_gate.language.parse.tokens import tokenize
from boundary_gate.language.parse.vocabulary import words

# A line that starts with "=" carries on the sum above it.
_LINE = re.compile(r"[^\n]*(?:\n[ \t]*[=≈][^\n]*)*\n?")
_MARKER = re.compile(
    r"[ >]*(?:(?P<hashes>#{1,6}) +)?(?P<bullet>[-*+•◦▪–] +|• ?)?"
    r"(?P<number> *(?:\(\d\)(?= +[A-Z])|\d{1,2}(?:\.\d{1,2})*[.)]|\(?[a-z]\)|Step \d+[:.]) +)?"
)
_BULLET = re.compile(r"[-*•] ")
_BOLD_LINE = re.compile(r"\W{0,4}\*\*[^*]+\*\*:? *(?:\([^)]*\))?:?")
_RULE_ROW = re.compile(r"[ |:-]*-[ |:-]*")
_CELL = re.compile(r"[^|\n]+")
_FENCED = re.compile(r"^[ \t]*```\w*[ \t\r]*\n([^`]++)^[ \t]*```", re.MULTILINE)
_AMOUNT_COLUMNS = words("not_claims", "amount_columns")
_HEADING, _TITLE, _LEAD_IN = -20, -10, -1  # levels; a list item's is its indent


class _Open(NamedTuple):
    level: int
    header: Header


def segments(text: str) -> Iterator[Segment]:
    """The segments of a handoff, in order."""
    if is_json(text):
        yield from json_segments(text, 0, (), 0)
        return
    outline, done = _Outline(text), 0
    for fenced in _FENCED.finditer(text):
        if is_json(fenced[1]):
            yield from outline.read(done, fenced.start())
            yield from json_segments(fenced[1], fenced.start(1), outline.frames, outline.block)
            done = fenced.end()
    yield from outline.read(done, len(text))


def _has_figure(text: str) -> bool:
    return any(token.quantity for token in tokenize(text))


def _is_amount(cell: str, column: Header) -> bool:
    """A plain number under "Page" or "Section" is a reference."""
    if column.text.lower() in _AMOUNT_COLUMNS or tokenize(f"{column.text} 1")[-1].quantity:
        return True
    return any(token.quantity and (token.quantity.unit or token.quantity.scale) for token in tokenize(cell))


def _is_remark(cell: str) -> bool:
    """After a row's figures, "well ahead of sales" comments on them, where "mg" or "in 2023" describes them."""
    return len(cell.split()) > 2 and not read_header(cell).periods


def _heads_list(line: str, below: str) -> bool:
    """Whether a line with no markup is a title all the same: short, with no stop, and straight above a bullet."""
    return len(line) < 50 and line[-1:].isalnum() and bool(_BULLET.match(below)) and not _has_figure(line)


def _before_figures(item: str) -> str:
    """What a list item says to the items under it: its words up to a colon or its first figure."""
    name = item.partition(":")[0]
    return name[: next((token.start for token in tokenize(name) if token.quantity), len(name))]


class _Outline:
    """The headings and list items that are open at the current line."""

    def __init__(self, text: str) -> None:
        self.text, self.masked = text, mask(text)
        self.open: list[_Open] = []
        self.note: tuple[Header, ...] = ()  # a scale note, which holds to the end of the text
        self.block = 0
        self.governed = False  # whether the last lead-in has had a line under it yet

    @property
    def frames(self) -> tuple[Header, ...]:
        return (*(entry.header for entry in reversed(self.open[-8:])), *self.note)

    def read(self, start: int, end: int) -> Iterator[Segment]:
        lines = [match.span() for match in _LINE.finditer(self.masked, start, end) if match[0]]
        columns: list[Header] = []
        after_gap = False
        for number, (a, b) in enumerate(lines):
            line = self.masked[a:b].rstrip()
            if "|" in line and _RULE_ROW.fullmatch(line):
                continue
            below = self.masked[slice(*lines[number + 1])].strip() if number + 1 < len(lines) else ""
            if "|" in line and "|" in below and _RULE_ROW.fullmatch(below):
                columns = [read_header(cell[0]) for cell in self._cells(a, b)]
            elif "|" in line and columns:
                yield from self._row(a, b, columns)
            elif line.strip():
                columns = []
                yield from self._line(a, line, after_gap, below)
            elif self.text[a:b].strip():
                continue  # only markup, such as the "\[" of a formula
            after_gap = not line.strip()
            self.block += after_gap

    def _cells(self, start: int, end: int) -> list[re.Match[str]]:
        line = self.masked[start:end]
        return list(_CELL.finditer(self.masked, start + len(line) - len(line.lstrip()), start + len(line.rstrip())))

    def _row(self, start: int, end: int, columns: list[Header]) -> Iterator[Segment]:
        cells = self._cells(start, end)
        named = [
            (n == 0 and re.search("[A-Za-z]{2}", cell[0]))
            or not (_has_figure(cell[0]) or (n and cell[0].strip().isdecimal()))
            for n, cell in enumerate(cells)
        ]
        first_figure = named.index(False) if False in named else len(cells)
        row = tuple(
            read_header(cell[0])
            for at, cell in enumerate(cells)
            if named[at] and "/a" not in cell[0] and not (at > first_figure > 0 and _is_remark(cell[0]))
        )
        row = tuple(header for header in row if header.terms or header.periods)[:2]
        frames = (columns[0]._replace(terms=()), *self.frames)
        is_amounts = [
            not name and _is_amount(cell[0], column) for cell, name, column in zip(cells, named, columns, strict=False)
        ]
        if sum(is_amounts) == 1 and row and not any(term[0] in "@~" for term in columns[is_amounts.index(True)].terms):
            # With one column of figures, its header ("Value", "Provision") tells none of them apart.
            lone = columns[is_amounts.index(True)]
            frames, columns = (
                (*frames, lone),
                [column._replace(terms=()) if column is lone else column for column in columns],
            )
        for cell, name, column in zip(cells, named, [*columns, *[Header("")] * len(cells)], strict=False):
            if not name and _is_amount(cell[0], column):
                yield Segment(cell.start(), cell[0], frames, (*row, column), self.block)

    def _line(self, start: int, line: str, after_gap: bool, below: str) -> Iterator[Segment]:
        marker = _MARKER.match(line)
        assert marker  # every part of it is optional
        raw = self.text[start : start + len(line) + 2].partition("\n")[0].strip()
        body = line[marker.end() :].replace("\n", " ")
        is_item = bool(marker["bullet"] or marker["number"]) and not marker["hashes"]
        indent = len(self.text[start : start + 40]) - len(self.text[start : start + 40].lstrip(" \t"))
        parts = list(sentences(body))
        last = parts[-1][1].strip() if parts else ""
        if marker["hashes"]:
            level = _HEADING + len(marker["hashes"])
        elif is_item:
            level = 2 * indent + (not marker["number"])
        elif _BOLD_LINE.fullmatch(raw) and not _has_figure(body):
            level = _TITLE
        elif (last.endswith(":") or _heads_list(body, below)) and indent < 2:
            # "For 2021:" and then "Revenue:" nest; two lead-ins of a kind replace each other.
            level = _LEAD_IN - (2 if len(last) > 60 else not read_header(last).terms)
        else:
            level = 2 * indent + 2
        self._close(level, ends_lead_in=after_gap and self.governed and not is_item and indent < 2)
        for offset, sentence in parts:
            yield Segment(start + marker.end() + offset, sentence, self.frames, (), self.block, not offset)
            if find_scale(sentence) and not _has_figure(sentence):
                self.note = (read_header(sentence)._replace(terms=(), periods=()),)
        self.governed = True
        if level < 0 or (is_item and len(body) < 200) or last.endswith(":"):
            header = read_header(last if last.endswith(":") or not is_item else _before_figures(body))
            self.open.append(_Open(level, header))
            self.governed = False

    def _close(self, level: int, *, ends_lead_in: bool) -> None:
        limit = min(level, _TITLE + 1) if ends_lead_in else level
        while self.open and self.open[-1].level >= limit:
            self.open.pop()
