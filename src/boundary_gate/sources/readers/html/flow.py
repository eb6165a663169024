"""Sorts a page's blocks into headings, paragraphs and tables."""

import re
from collections.abc import Iterator

from boundary_gate.model.document import Document
from boundary_gate.sources.readers.grid import tables_from_grid
from boundary_gate.sources.readers.html.blocks import HEADINGS, Block
from boundary_gate.sources.readers.html.tables import MARK, DataTable
from boundary_gate.sources.readers.html.xbrl import with_scales
from boundary_gate.sources.readers.layout import outline
from boundary_gate.sources.readers.layout.outline import OPENING, Closing, Paragraph, Placed
from boundary_gate.sources.readers.layout.words import PARTS, YEAR, bare_label, is_period, is_scale, is_title, runs_on
from boundary_gate.sources.readers.values import has_digit, is_figure, squeeze
from boundary_gate.sources.readers.worksheet import sentences_in

# The page's title ranks as h1 does. Filings have no heading tags: their titles are bold lines, which rank below h6.
_TAGGED, _NUMBERED, _CAPITALS, _PLAIN, _LEAD_IN = 60.0, 50.0, 40.0, 30.0, 20.0
_SUBTITLE_STEP = 0.1
_NUMBERED_TITLE = re.compile(rf"({'|'.join(PARTS)}) (?:\d|[IVX]+\b)", re.I)
_AMOUNT = re.compile(r"[$€£¥₹]\s?\d|\d\s?%|\d[,.]\d{3}")
_LONGEST_TITLE = 120
_LONGEST_LEAD_IN = 200


class Flow:
    def __init__(self, title: str) -> None:
        self._blocks: list[outline.Block] = [Paragraph(title, _TAGGED - 1)] if title else []
        self._opening = title
        self._above: float | None = None  # The rank of the last block, if it was a heading.
        self._lead_in = ""  # The last block, if a list may stand under it.
        self._depth = 0
        self._term = ""
        self._paragraphs = self._tables = 0

    def add_block(self, block: Block) -> None:
        block = block._replace(text=with_scales(block.text))
        self._set_depth(block.depth)
        if block.tag in HEADINGS:
            self._add_heading(squeeze(block.text), _TAGGED - int(block.tag[1]))
        elif block.tag == "dt":
            self._term = squeeze(block.text).rstrip(":")
        elif block.tag == "dd" and self._term:
            self._add_paragraph(f"{self._term}: {squeeze(block.text)}")
        else:
            for text in _paragraphs(block.text):
                if self._is_furniture(text, block):
                    continue
                if block.tag or not _is_title(text, block.bold):
                    self._add_paragraph(text)
                else:
                    self._add_heading(text, self._title_rank(text))

    def add_table(self, table: DataTable) -> None:
        self._set_depth(0)
        self._tables += 1
        places = [f"table {self._tables}, row {number}" for number in range(1, len(table.grid) + 1)]
        caption = (table.caption,) if table.caption else ()
        tables = tables_from_grid(
            table.grid, headings=caption, row_places=places, header_rows=table.header_rows, indents=table.indents
        )
        self._blocks += map(Placed, tables)
        self._blocks += sentences_in(table.grid, places, caption)
        self._note(table.caption)

    def add_preformatted(self, part: Document) -> None:
        """What the text reader made of a <pre>."""
        for table in part.tables:
            self._blocks.append(Placed(table._replace(headings=(*table.headings, *filter(None, [table.before])))))
        self._blocks += part.passages
        self._note(part.opening)

    def document(self, name: str) -> Document:
        return Document(name, *outline.assemble(self._blocks), opening=self._opening[:OPENING].strip())

    def _is_furniture(self, text: str, block: Block) -> bool:
        """A page number, bullet or menu link. Straight under a title, a small number is that title's figure."""
        if is_figure(text) and (self._above is not None or block.depth):
            return False
        return (
            bool(MARK.fullmatch(text)) or (text.isdecimal() and len(text) < 4) or (block.linked and not has_digit(text))
        )

    def _title_rank(self, text: str) -> float:
        if part := _NUMBERED_TITLE.match(text):
            return _NUMBERED - PARTS.index(part[1].lower()) * _SUBTITLE_STEP
        rank = _CAPITALS if text.isupper() else _PLAIN
        # The lines of one title (company, statement, period) all stay in force.
        return rank if self._above is None else max(min(rank, self._above - _SUBTITLE_STEP), _PLAIN - 1)

    def _set_depth(self, depth: int) -> None:
        if depth > self._depth and self._lead_in:
            self._blocks.append(Paragraph(self._lead_in, _LEAD_IN - depth * _SUBTITLE_STEP))
        elif depth < self._depth:
            self._blocks.append(Closing(_LEAD_IN - (depth + 1) * _SUBTITLE_STEP))
        self._depth = depth

    def _add_heading(self, text: str, rank: float) -> None:
        self._blocks.append(Paragraph(bare_label(text), rank))
        self._note(text)
        self._above = rank

    def _add_paragraph(self, text: str) -> None:
        self._paragraphs += 1
        self._blocks.append(Paragraph(text, where=f"paragraph {self._paragraphs}"))
        self._note(text)
        if len(text) <= _LONGEST_LEAD_IN and (text.endswith(":") or (self._depth and not _AMOUNT.search(text))):
            self._lead_in = text.rstrip(":")

    def _note(self, text: str) -> None:
        if text and len(self._opening) < OPENING:
            self._opening += f"\n{text}"
        self._above, self._lead_in = None, ""


def _paragraphs(text: str) -> Iterator[str]:
    """A line break ends a paragraph, unless the sentence plainly goes on."""
    lines: list[str] = []
    for line in filter(None, map(squeeze, text.split("\n"))):
        if lines and not line[0].islower() and not runs_on(lines[-1]):
            yield squeeze("\n".join(lines))
            lines = []
        lines.append(line)
    if lines:
        yield squeeze("\n".join(lines))


def _is_title(text: str, bold: bool) -> bool:
    if len(text) > _LONGEST_TITLE or is_scale(text) or _AMOUNT.search(text) or not any(map(str.isalpha, text)):
        return False
    if has_digit(re.sub(rf"\b{YEAR}\b|\b[QH]\d\b", "", text)) and not is_period(text):
        return bool(_NUMBERED_TITLE.match(text)) and (bold or is_title(text))
    return bold or (is_title(text) and not text.endswith((".", ":")))
