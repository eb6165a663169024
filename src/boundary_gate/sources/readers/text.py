"""Read plain text and Markdown, with any tables in it."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from boundary_gate.model.document import Cell, Document, Table
from boundary_gate.sources.readers.grid import tables_from_grid
from boundary_gate.sources.readers.layout.dumps import find_dumps
from boundary_gate.sources.readers.layout.lines import Chunk, Line
from boundary_gate.sources.readers.layout.outline import OPENING, Block, Closing, Paragraph, Placed, assemble
from boundary_gate.sources.readers.layout.positioned import find_tables
from boundary_gate.sources.readers.layout.words import (
    DIGIT,
    WORDS,
    Kind,
    bare_value,
    is_scale,
    is_title,
    kind_of,
    runs_on,
    tidy,
)
from boundary_gate.sources.readers.values import text_cell

_HEADING = re.compile(r" {0,3}(#{1,6}) +(\S.*)")
_ITEM = re.compile(r"\s*+(?:[-*+•●▪◦–]|\d{1,3}[.)])\s++(?=\S)")
_RULE = re.compile(r"[-=_*+|:~ \t─━═┼├┤┌┐└┘┬┴╞╡╪]++")
_BAR = re.compile(r"(?<!\\)[|│┃]")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]{1,200}\1:?")
_EMPHASIS = re.compile(r"\*\*|(?<!\w)__(?=[^\s_])|(?<=[^\s_])__(?!\w)|`|</?(?:b|i|u|em|strong|sub)>")
_ITALICS = re.compile(r"(?<![\w*])([*_])([^\s*_](?:[^*_]{0,200}[^\s*_])?)\1(?![\w*])")
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()\s]{0,500}\)")
_MARK = re.compile(r"<sup>[^<]{0,12}</sup>|\[\^\w{1,12}\]:?", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([$|*_#%&<>()\[\].-])")
_MARKUP = re.compile(r"[*_`<\[\\&]")
_CHUNK = re.compile(r"\S+(?: \S+)*")
_LEADERS = re.compile(r"\.{4,}+")
_LABELLED = re.compile(r"[^:.]{1,40}: ")
_CAPTION = re.compile(r"(?:table|figure|exhibit) \w{1,4}[.:]", re.IGNORECASE)
_NUMBERING = re.compile(r"\d\d?(?:\.\d\d?)*+\.? (?=[A-Z])")
_RUN_IN = re.compile(r"\d\d?\. ([A-Z][A-Z &,-]{2,60})[.:] +\S")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\f]")

_TAKEN = "."
"""Stands for a line that is already in a table. It reads as the end of a sentence, which no table crosses."""
_MARKED_RANK, _CAPITALS_RANK, _TITLE_RANK, _LIST_RANK = 20.0, 10.0, 5.0, 1.0

Tables = dict[int, list[Block]]
"""By the number of the line where they start."""


def read_text(text: str, name: str) -> Document:
    """The tables and passages in a text. Each kind of table takes its lines, and the rest is prose."""
    lines = _LINE_BREAK.split(text.lstrip("\ufeff"))
    tables: Tables = {}
    for find in (_delimited_tables, _aligned_tables, _dumped_tables):
        for used, placed in list(find(lines)):
            tables.setdefault(used[0], []).extend(placed)
            for number in used:
                lines[number] = _TAKEN
    return Document(name, *assemble(_blocks(lines, tables)), opening=text[:OPENING])


def _plain(text: str) -> str:
    """Without inline markup."""
    if _MARKUP.search(text):
        text = _LINK.sub(r"\1", _BREAK.sub(" ", _MARK.sub("", text)))
        text = html.unescape(_ESCAPE.sub(r"\1", _ITALICS.sub(r"\2", _EMPHASIS.sub("", text))))
    return tidy(text)


def _is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None and len(line.replace(" ", "")) > 2 and bool(line.strip("| \t"))


def _place(number: int) -> str:
    return f"line {number + 1}"


def _from_grid(grid: Sequence[Sequence[Cell | None]], numbers: list[int], header_rows: int | None) -> list[Block]:
    """A grid's tables. Rows whose only figures stand among words are passages as well."""
    tables = tables_from_grid(grid, row_places=[_place(number) for number in numbers], header_rows=header_rows)
    wordy = [(": ".join(row.labels), row.where) for table in tables for row in table.rows if not any(row.cells)]
    return [*map(Placed, tables), *(Paragraph(text, where=where) for text, where in wordy if DIGIT.search(text))]


def _delimiter(line: str) -> str:
    if _BAR.search(line) or (line.lstrip().startswith(("+-", "+=", "┌", "├", "└")) and _is_rule(line)):
        return "|"
    return "\t" if "\t" in line.strip(" ").rstrip() and not _ITEM.match(line) else ""


def _delimited_tables(lines: list[str]) -> Iterator[tuple[Sequence[int], list[Block]]]:
    """Tables with bars or tabs between their cells."""
    marks = [_delimiter(line) for line in lines]
    for number in range(1, len(lines) - 1):
        # A section row has no tab after it.
        if marks[number - 1] == marks[number + 1] == "\t" and 0 < len(lines[number].strip()) < 80:
            marks[number] = "\t"
    for mark, group in groupby(range(len(lines)), key=marks.__getitem__):
        used = list(group)
        if not mark or len(used) < 2:
            continue
        numbers = [number for number in used if not _is_divider(lines[number])]
        grid = [[text_cell(text) for text in _cells(lines[number], mark)] for number in numbers]
        if mark == "\t":
            grid = _align_tabbed(grid)
        if max((len(list(filter(None, row))) for row in grid), default=0) > 1 or len(numbers) < len(used):
            tables = _from_grid(grid, numbers, None)
            if tables:
                yield used, tables


def _is_divider(line: str) -> bool:
    return _is_rule(line) and all(cell.strip() for cell in _BAR.split(line.strip().strip("|")))


def _cells(line: str, mark: str) -> list[str]:
    cells = line.split("\t") if mark == "\t" else _BAR.split(line.strip())
    if mark == "|" and not cells[0]:
        del cells[0]
    return [_plain(cell) for cell in cells]


def _align_tabbed(grid: list[list[Cell | None]]) -> list[list[Cell | None]]:
    """A header that has lost its leading tab is one cell short."""
    if len(grid) > 1 and len(grid[0]) == len(grid[1]) - 1 > 0 and grid[0][0] and grid[1][-1]:
        return [[None, *grid[0]], *grid[1:]]
    return grid


class _TypedLine(Line):
    """A line of typewriter text, in which a character is half as wide as the line is high."""

    __slots__ = ()

    def may_be_row(self) -> bool:
        return "  " in self.text

    def split(self) -> list[Chunk]:
        chunks: list[Chunk] = []
        for match in _CHUNK.finditer(self.text):
            x0, text = self.x0 + match.start() / 2, bare_value(_plain(match[0]))
            if chunks and chunks[-1].text in WORDS["currencies"] and kind_of(text) >= Kind.BLANK:
                symbol = chunks.pop()
                x0, text = symbol.x0, symbol.text + text
            if text:
                chunks.append(Chunk(x0, self.x0 + match.end() / 2 + 0.01, text, kind_of(text)))
        return chunks


def _aligned_tables(lines: list[str]) -> Iterator[tuple[Sequence[int], list[Block]]]:
    """Tables whose cells are lined up with spaces."""
    typed: list[Line] = []
    numbers: list[int] = []
    top = 0.0
    for number, raw in enumerate(lines):
        line = _LEADERS.sub(lambda dots: " " * len(dots[0]), raw.expandtabs()).rstrip()
        text = line.lstrip()
        if raw == _TAKEN or text.startswith(("#", "```")):
            top += 10
        elif not text:
            top += 1
        elif not _is_rule(text):
            typed.append(_TypedLine(text, (len(line) - len(text)) / 2, len(line) / 2, top, top + 1, _place(number)))
            numbers.append(number)
            top += 1.25
    for found in find_tables(typed):
        if _is_lined_up(typed[found.start : found.stop], found.table):
            notes = [Paragraph(note, where=typed[found.start].where) for note in found.notes]
            yield range(numbers[found.start], numbers[found.stop - 1] + 1), [Placed(found.table, found.extents), *notes]


def _is_lined_up(lines: Sequence[Line], table: Table) -> bool:
    """Cells parted by two spaces wherever they fall make more columns than any row has, or miss their headers."""
    widest = max(len(line.chunks) for line in lines)
    if len(table.columns) > widest or any(len(row.labels) > widest for row in table.rows):
        return False
    gaps = {round(two.x0 - one.x1) for line in lines for one, two in zip(line.chunks, line.chunks[1:], strict=False)}
    return len(gaps) > 1


def _dumped_tables(lines: list[str]) -> Iterator[tuple[Sequence[int], list[Block]]]:
    """Tables with no alignment left."""
    bare = [
        _TAKEN if line.lstrip().startswith("#") or _is_item(line) else "" if _is_rule(line) else line for line in lines
    ]
    for dump in find_dumps(bare):
        if tables := _from_grid(dump.grid, dump.places, dump.header_rows):
            yield dump.used, tables


def _is_item(line: str) -> bool:
    item = _ITEM.match(line)
    return item is not None and (not line[item.end()].isdigit() or line.lstrip()[0] not in "-–")


def _blocks(lines: list[str], tables: Tables) -> Iterator[Block]:
    """Tables, headings and paragraphs in the order of their lines."""
    number = 0
    in_list = False
    while number < len(lines):
        line, start = lines[number], number
        number += 1
        if in_list and line.strip() and not _ITEM.match(line) and not line[0].isspace():
            in_list = False
            yield Closing(_LIST_RANK)
        yield from tables.get(start, ())
        if line == _TAKEN or _is_rule(line) or line.lstrip().startswith(("```", "~~~")):
            continue
        if heading := _HEADING.match(line):
            if title := _plain(heading[2].rstrip("# ")):
                yield Paragraph(title, _MARKED_RANK - len(heading[1]), where=_place(start))
            continue
        parts = [line]
        while number < len(lines) and _is_wrapped(parts[-1], lines[number]):
            parts.append(lines[number])
            number += 1
        joined = " ".join(part.strip().lstrip("> ") if part.lstrip().startswith("> ") else part for part in parts)
        item = _ITEM.match(joined) if _is_item(joined) or joined.lstrip().startswith("- ") else None
        text = _plain(joined[item.end() :] if item else joined)
        if not text:
            continue
        below = [other for other in lines[number : number + 3] if other.strip()]
        if run_in := _RUN_IN.match(joined):
            yield Paragraph(run_in[1], _CAPITALS_RANK, where=_place(start))
        listed = any(_ITEM.match(other) for other in (*lines[max(start - 2, 0) : start], *below[:1]))
        rank = _rank(text, joined.strip(), lines[number] if number < len(lines) else "", listed) if below else None
        if rank is None and text.endswith(":") and len(text) < 200 and below and _ITEM.match(below[0]):
            rank, in_list = _LIST_RANK - (len(line) - len(line.lstrip()) + bool(item)) / 100, True
        yield Paragraph(text if rank is None else text.rstrip(":."), rank, where=_place(start))


def _is_wrapped(above: str, line: str) -> bool:
    """Whether a line carries on the sentence above it."""
    held, text = above.strip(), line.strip()
    if not held or not text or line == _TAKEN or _ITEM.match(line) or _is_rule(line) or text[0] in "#`":
        return False
    if held[-1] in ".!?:" or len(held) < 30 or _LABELLED.match(text) or _BOLD_LINE.fullmatch(held) or "   " in held:
        return False
    if text[0].islower() or runs_on(held):
        return True
    return len(held) > 60 and not is_title(held) and not _LABELLED.match(held) and not held[-1].isdigit()


def _rank(text: str, raw: str, under: str, listed: bool) -> float | None:
    """How much a line stands out, if it is a heading."""
    if len(text) > 120 or "   " in raw or is_scale(text) or _CAPTION.match(text) or runs_on(text):
        return None
    if len(under.strip()) > 2 and set(under.strip()) in ({"="}, {"-"}):
        return _MARKED_RANK - (1 if "=" in under else 2)
    numbering = _NUMBERING.match(raw)
    words = text[numbering.end() :] if numbering and text.startswith(numbering[0]) else text
    if _LABELLED.match(words) or any(sign in words for sign in "$%€£"):
        return None
    if _ITEM.match(raw) and (not numbering or (listed and not words.isupper())):
        return None
    depth = numbering[0].rstrip(". ").count(".") / 10 if numbering else 0
    if words.isupper() and is_title(words) and not (words.endswith(".") and DIGIT.search(words)):
        return _CAPITALS_RANK - depth
    if text[-1] in ".!?:" and not _BOLD_LINE.fullmatch(raw):
        return None
    is_short = words[0].isupper() and (len(words) < 80 if depth else words.count(" ") < 6 and not DIGIT.search(words))
    return _TITLE_RANK - depth if is_title(words) or is_short or _BOLD_LINE.fullmatch(raw) else None
