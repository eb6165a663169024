"""Join a page's lines into paragraphs, tell headings from text, and drop what only frames the page."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from boundary_gate.model.document import Table
from boundary_gate.sources.readers.layout.outline import Block, Paragraph
from boundary_gate.sources.readers.layout.words import (
    MONTH,
    WORDS,
    YEAR,
    bare_label,
    has_year,
    is_period,
    is_scale,
    is_statement,
    is_title,
    runs_on,
    words_of,
)
from boundary_gate.sources.readers.pdf.flow import unweave
from boundary_gate.sources.readers.pdf.lines import PageLine

_BULLET = re.compile(r"[•●▪■◦○·\uf0a7\uf0b7–—*-] |[•●▪■◦\uf0b7]|\(?(?:\d\d?|[a-z]|[ivx]{2,4})[.)] [A-Z]")
_SIGNS = "•●▪■◦○·\uf0a7\uf0b7 "
_PAGE_NUMBER = re.compile(r"(?:page |[a-z]-|- ?)?\d{1,4}(?: of \d{1,4}| ?-)?", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.:](?= [A-Z]|$)")
_BARE_DATE = re.compile(rf"(?:{MONTH} \d\d?,|\d\d? {MONTH}) {YEAR}", re.IGNORECASE)
_SPLIT_WORD = re.compile(r"(?<=[a-z]{3}) (?=[b-z]$)")
_NUMBERING = re.compile(r"(?:[A-Za-z]+ )?[\dIVX]{1,4}[\w.]*\.?")
_CHAPTER = re.compile(r"\d\d?\. ")
_EDGE = 3
_LEAST_RANK = 1.0


def paragraphs(lines: Sequence[PageLine], page: int) -> Iterator[Paragraph]:
    """The paragraphs and headings among lines that belong to no table."""
    group: list[PageLine] = []
    texts: list[str] = []
    right = 0.0
    for line in unweave(lines):
        text = line.prose()
        if not text:
            continue
        if group and (_steps_out(group, texts, line, text) or not _carries_on(group[-1], texts[-1], line, text, right)):
            yield _paragraph(group, texts, page)
            group, texts = [], []
        if not group or line.x1 > right:
            right = line.x1
        group.append(line)
        texts.append(text)
    if group:
        yield _paragraph(group, texts, page)


def _steps_out(group: list[PageLine], texts: list[str], line: PageLine, text: str) -> bool:
    """Only a paragraph's first line is indented, so a step to the left after any other starts anew."""
    hangs = len(group) > 1 or _BULLET.match(texts[0]) is not None
    return hangs and line.x0 < group[-1].x0 - 0.5 * line.size and not text[0].islower()


def _carries_on(above: PageLine, held: str, line: PageLine, text: str, right: float) -> bool:
    gap = (line.top - above.bottom) / line.size
    if text[0].islower() and text[1:2] not in ".)":
        return gap < (1.3 if held[-1] != "." else 0.5)
    if gap > 0.6 or not 0.85 < line.size / above.size < 1.18 or _BULLET.match(text):
        return False
    if len(held) < 35:
        return runs_on(held) and not is_scale(text)
    if (
        above.x1 - above.x0 < 0.8 * above.page.width
        and len(held) < 70
        and is_title(held)
        and is_title(text)
        and not runs_on(held)
    ):
        return False
    word = (text.find(" ") % (len(text) + 1) + 1) * 0.55 * line.size
    full = above.x1 + word + 2 * line.size > max(right, line.x1)
    if not full:
        return runs_on(held) or (held[-1] not in ".:" and text[0] in "$0123456789" and not is_title(held))
    if held[-1] in ".:" and (line.x0 > above.x0 + line.size or gap > 0.3 or line.is_bold() > above.is_bold()):
        return False
    return not (len(held) < 100 and is_title(held) and (above.style() != line.style() or text[0] == "("))


def _paragraph(lines: list[PageLine], texts: list[str], page: int) -> Paragraph:
    text = texts[0] if len(texts) == 1 else _unwrap(texts, lines[0].page.text)
    listed = text[0] in _SIGNS
    if listed:
        text = text.lstrip(_SIGNS) or text
    rank = None if listed or len(lines) > 2 or len(text) > 150 else _rank(text, lines)
    return Paragraph(text if rank is None else _SPLIT_WORD.sub("", bare_label(text).rstrip(":")), rank, page)


def _unwrap(texts: list[str], page_text: str) -> str:
    parts = texts[:1]
    for text in texts[1:]:
        held = parts[-1]
        if held[-1] == "-" and held[-2:-1].isalnum():
            # A hyphen that only breaks a word goes. The word standing whole on the page shows that it does.
            whole = held[:-1].rpartition(" ")[2] + text.partition(" ")[0].rstrip(".,;")
            if text[0].islower() and whole in page_text[:20_000]:
                parts[-1] = held[:-1]
        else:
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def _rank(text: str, lines: list[PageLine]) -> float | None:
    """How much a heading stands out. None for anything else."""
    if not text[0].isalnum() or text[0].islower() or is_scale(text) or not any(map(str.isalpha, text)):
        return None
    if "$" in text or runs_on(text) or "follow" in text or _BARE_DATE.fullmatch(text):
        return None
    line = lines[0]
    bold, italic = line.style()
    ending = line.page.glyphs.style(lines[-1].runs[-1][1] - 1)
    title = is_title(text)
    if text[-1] == "." and not (title and (bold or text.isupper()) and ending[0] == bold):
        return None
    if not title and not ((bold or italic) and (ending == (bold, italic) or text[-1] in ")0123456789")):
        return _LEAST_RANK if is_period(text) and not _has_cells(line, text) else None
    if _has_cells(line, text):
        return None
    # A word that the prose also has in capitals is a name or an acronym, and not in capitals for effect.
    capitals = text.isupper() and (" " in text or line.page.text.count(text) < 2)
    numbered = _CHAPTER.match(text) is not None
    return round(line.size) + 2.4 * bold + 2.2 * capitals + 0.5 * numbered - 0.3 * italic


def _has_cells(line: PageLine, text: str) -> bool:
    """This splits the line, which costs more than any other test of a heading."""
    if len(line.chunks) < 2 or _NUMBERING.fullmatch(line.chunks[0].text) or is_statement(text):
        return False
    return _has_gutter(line)


def _has_gutter(line: PageLine) -> bool:
    return any(two.x0 - one.x1 > 2 * line.size for one, two in pairwise(line.chunks))


def is_contents(table: Table) -> bool:
    """Whether its only figures are page numbers."""
    if any(text.lower().startswith("page") for texts in table.columns for text in texts):
        return len(table.columns) == 1
    texts = [cell.text for row in table.rows for cell in row.cells if cell]
    if any(table.columns) or len(table.rows) < 8 or not all(text.isdecimal() and len(text) < 4 for text in texts):
        return False
    return texts == sorted(texts, key=int)


def _demote_subtitles(blocks: list[Block]) -> list[Block]:
    """Among headings in one style, those that recur ("Results") or name a year stand under the others."""
    headings = [(at, block) for at, block in enumerate(blocks) if isinstance(block, Paragraph) and block.rank]
    counts = Counter(block.text for _, block in headings)
    places = {at for at, _ in headings}
    for at, block in headings:
        opens_run = at + 1 in places and at - 1 not in places
        dated = has_year(block.text) and len(set(words_of(block.text)) - WORDS["period_fillers"]) < 4
        if block.rank and not opens_run and (dated or counts[block.text] > 2) and not is_statement(block.text):
            blocks[at] = block._replace(rank=block.rank - (0.1 if dated else 0.05))
    return blocks


def running_text(pages: list[list[Block]]) -> list[Block]:
    """The pages' blocks as one document."""
    return _demote_subtitles(list(_without_furniture(pages)))


def _without_furniture(pages: list[list[Block]]) -> Iterator[Block]:
    """All the blocks but running headers, footers and page numbers, with sentences mended across the breaks."""
    counts = Counter(key for blocks in pages for key in {_key(block) for block in _edges(blocks)})
    often = max(5, len(pages) // 8)
    held: Paragraph | None = None
    seen: set[str] = set()
    for blocks in pages:
        edges = _edges(blocks)
        for block in blocks:
            if isinstance(block, Paragraph) and any(block is edge for edge in edges):
                key = _key(block)
                if key in WORDS["furniture"] or _PAGE_NUMBER.fullmatch(block.text):
                    continue
                if counts[key] >= often and _is_furniture(block, key, seen):
                    continue
            if held is not None:
                held, rest = _mend(held, block)
                yield held
                held = None
                if rest is None:
                    continue
                block = rest
            if isinstance(block, Paragraph) and block.rank is None and len(block.text) > 60:
                held = block
            else:
                yield block
    if held is not None:
        yield held


def _edges(blocks: list[Block]) -> list[Paragraph]:
    outer = blocks if len(blocks) <= 2 * _EDGE else blocks[:_EDGE] + blocks[-_EDGE:]
    return [block for block in outer if isinstance(block, Paragraph) and len(block.text) < 150]


def _key(block: Paragraph) -> str:
    """Its text, less a page number at either end."""
    return block.text.lower().strip("0123456789 |")


def _is_furniture(block: Paragraph, key: str, seen: set[str]) -> bool:
    """Its first appearance is kept, unless a page number in it makes it a footer. Scales and statements stay."""
    if is_scale(block.text) or is_statement(block.text):
        return False
    repeated = key in seen or len(key) < len(block.text)
    seen.add(key)
    return repeated


def _mend(first: Paragraph, block: Block) -> tuple[Paragraph, Block | None]:
    """Move the end of a sentence that a page or column cut off back to its start."""
    if not isinstance(block, Paragraph) or block.rank is not None or first.text[-1] in '.:;?!”")':
        return first, block
    if not (block.text[0].islower() or runs_on(first.text) or (block.text[0] == "$" and first.page != block.page)):
        return first, block
    end = _SENTENCE_END.search(block.text)
    cut = end.end() if end else len(block.text)
    rest = block.text[cut:].lstrip()
    return first._replace(text=f"{first.text} {block.text[:cut]}"), block._replace(text=rest) if rest else None
