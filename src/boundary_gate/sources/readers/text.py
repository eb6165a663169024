"""Read plain text and Markdown, with any tables in it. Each so often holds the other that one reader serves both."""

import re
from collections.abc import Callable, Iterator, Sequence

from boundary_gate.model.document import Document
from boundary_gate.model.limits import Limits
from boundary_gate.sources.readers.layout.outline import OPENING, Block, Closing, Paragraph, Placed, assemble
from boundary_gate.sources.readers.layout.words import DIGIT, is_scale, is_title, runs_on
from boundary_gate.sources.readers.markdown import find_headings, shown, without_comments
from boundary_gate.sources.readers.printouts.data import find_data
from boundary_gate.sources.readers.printouts.shells import find_queries, says_cut_short, stated_rows
from boundary_gate.sources.readers.queries import Query
from boundary_gate.sources.readers.text_tables import (
    ITEM,
    TAKEN,
    aligned_tables,
    delimited_tables,
    dumped_tables,
    is_item,
    is_rule,
    line_place,
    printed_tables,
    ruled_tables,
)
from boundary_gate.sources.readers.xml import find_xml, has_tagged_figures

_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]{1,200}\1:?")
_LABELLED = re.compile(r"[^:.]{1,40}: ")
_CAPTION = re.compile(r"(?:table|figure|exhibit) \w{1,4}[.:]", re.IGNORECASE)
_NUMBERING = re.compile(r"\d\d?(?:\.\d\d?)*+\.? (?=[A-Z])")
_RUN_IN = re.compile(r"\d\d?\. ([A-Z][A-Z &,-]{2,60})[.:] +\S")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\f]")

_FARTHEST_QUERY = 8  # lines above its result
_MARKED_RANK, _CAPITALS_RANK, _TITLE_RANK, _LIST_RANK = 20.0, 10.0, 5.0, 1.0

Tables = dict[int, list[Block]]
"""By the number of the line where they start."""


ReadData = Callable[[object, Query | None], Document]


def read_text(
    text: str, name: str, limits: Limits | None = None, read_data: ReadData | None = None, query: Query | None = None
) -> Document:
    """The tables and passages in a text. Each kind of table takes its lines, and the rest is prose.

    `read_data` reads any data that is printed among the lines. `query` is for the tables with none above them.
    """
    text = without_comments(text.lstrip("\ufeff"))
    lines = _LINE_BREAK.split(text)
    queries = {}
    for used, asked in list(find_queries(lines)):
        queries[used[-1]] = asked
        _take(lines, used)
    tables: Tables = {}

    def query_above(start: int) -> Query | None:
        near = (
            number for number in range(start - 1, start - _FARTHEST_QUERY, -1) if number in queries or number in tables
        )
        return queries.get(next(near, -1), query)

    if read_data:
        for find_pieces in (find_data, find_xml):
            for used, data in list(find_pieces(lines, name, limits or Limits())):
                part = read_data(data, query_above(used[0]))
                tables[used[0]] = _with_notes([*map(Placed, part.tables), *part.passages], lines, used)
    for find in (printed_tables, delimited_tables, ruled_tables, aligned_tables, dumped_tables):
        for numbers, blocks in list(find(lines)):
            if above := query_above(numbers[0]):
                blocks = [
                    it._replace(table=above.describe(it.table)) if isinstance(it, Placed) else it for it in blocks
                ]
            tables.setdefault(numbers[0], []).extend(_with_notes(blocks, lines, numbers))
    unread = f"{name} has XML that is broken or mixed with text: the figures in its tags may be lost or mislabelled."
    warnings = (unread,) if has_tagged_figures("\n".join(lines)) else ()
    return Document(name, *assemble(_blocks(lines, tables)), opening=text[:OPENING], warnings=warnings)


def _take(lines: list[str], used: Sequence[int]) -> None:
    for number in used:
        lines[number] = TAKEN


def _with_notes(blocks: list[Block], lines: list[str], used: Sequence[int]) -> list[Block]:
    """Take a table's lines and its footer, and mark it partial if the lines beside it tell of more rows."""
    _take(lines, used)
    below = [number for number in range(used[-1] + 1, min(used[-1] + 5, len(lines))) if lines[number].strip()]
    above = [line for line in lines[max(used[0] - 2, 0) : used[0]] if line.strip()]
    partial = any(map(says_cut_short, [*above[-1:], *(lines[number] for number in below[:2])]))
    rows = sum(len(block.table.rows) for block in blocks if isinstance(block, Placed))
    for number in below:
        if (count := stated_rows(lines[number])) is None:
            break
        partial, lines[number] = partial or count > rows, TAKEN
    if not partial:
        return blocks
    return [it._replace(table=it.table._replace(partial=True)) if isinstance(it, Placed) else it for it in blocks]


def _blocks(lines: list[str], tables: Tables) -> Iterator[Block]:
    """Tables, headings and paragraphs in the order of their lines."""
    number = 0
    in_list = False
    headings = find_headings(lines)
    while number < len(lines):
        line, start = lines[number], number
        number += 1
        if in_list and line.strip() and not ITEM.match(line) and not line[0].isspace():
            in_list = False
            yield Closing(_LIST_RANK)
        yield from tables.get(start, ())
        if line == TAKEN or is_rule(line) or line.lstrip().startswith(("```", "~~~")):
            continue
        if start in headings:
            level, title = headings[start]
            if title:
                yield Paragraph(title, _MARKED_RANK - level, where=line_place(start))
            continue
        parts = [line]
        while number < len(lines) and _is_wrapped(parts[-1], lines[number]):
            parts.append(lines[number])
            number += 1
        joined = " ".join(part.strip().lstrip("> ") if part.lstrip().startswith("> ") else part for part in parts)
        item = ITEM.match(joined) if is_item(joined) or joined.lstrip().startswith("- ") else None
        text = shown(joined[item.end() :] if item else joined)
        if not text:
            continue
        below = [other for other in lines[number : number + 3] if other.strip()]
        if run_in := _RUN_IN.match(joined):
            yield Paragraph(run_in[1], _CAPITALS_RANK, where=line_place(start))
        listed = any(ITEM.match(other) for other in (*lines[max(start - 2, 0) : start], *below[:1]))
        rank = _rank(text, joined.strip(), lines[number] if number < len(lines) else "", listed) if below else None
        if rank is None and text.endswith(":") and len(text) < 200 and below and ITEM.match(below[0]):
            rank, in_list = _LIST_RANK - (len(line) - len(line.lstrip()) + bool(item)) / 100, True
        yield Paragraph(text if rank is None else text.rstrip(":."), rank, where=line_place(start))


def _is_wrapped(above: str, line: str) -> bool:
    """Whether a line carries on the sentence above it."""
    held, text = above.strip(), line.strip()
    if not held or not text or line == TAKEN or ITEM.match(line) or is_rule(line) or text[0] in "#`":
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
    if ITEM.match(raw) and (not numbering or (listed and not words.isupper())):
        return None
    depth = numbering[0].rstrip(". ").count(".") / 10 if numbering else 0
    if words.isupper() and is_title(words) and not (words.endswith(".") and DIGIT.search(words)):
        return _CAPITALS_RANK - depth
    if text[-1] in ".!?:" and not _BOLD_LINE.fullmatch(raw):
        return None
    is_short = words[0].isupper() and (len(words) < 80 if depth else words.count(" ") < 6 and not DIGIT.search(words))
    return _TITLE_RANK - depth if is_title(words) or is_short or _BOLD_LINE.fullmatch(raw) else None
