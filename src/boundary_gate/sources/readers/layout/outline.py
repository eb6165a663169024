"""Put a document together from its blocks: give each its headings, its neighbours and any headers it continues."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from boundary_gate.model.document import Passage, Table
from boundary_gate.sources.readers.layout.spans import inherit
from boundary_gate.sources.readers.layout.words import PARTS, is_scale, is_statement

OPENING = 3000
_NEAREST_HEADINGS = 5
_CONTEXT = 600
_LONGEST_TOPIC = 10
"""Pages after which a heading lapses, unless it opens a numbered part."""
_CONTINUED = re.compile(r"[ ,(–—-]{1,4}(?:continued|cont['’]d\.?)\)?$", re.IGNORECASE)
_PART = re.compile(rf"({'|'.join(PARTS)}) (?:\d\d?[A-C]?|[IVX]{{1,4}})\b", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\((?:\d|[a-z])\).*[^:]$|_{3,}$")
_PART_RANK = 1000.0
_NEAR_RANK = 0.15


class Paragraph(NamedTuple):
    """Running text, or a heading."""

    text: str
    rank: float | None = None
    """For a heading, how much it stands out."""
    page: int | None = None
    where: str | None = None


class Closing(NamedTuple):
    """The end of whatever stands under headings of this rank or less."""

    rank: float


class Placed(NamedTuple):
    """A table, with where its columns lie if that is known."""

    table: Table
    extents: tuple[tuple[float, float], ...] = ()


Block = Paragraph | Closing | Placed | Passage
"""A passage is text from within a table, with headings of its own. It leads in to nothing."""


class _Heading(NamedTuple):
    text: str
    rank: float
    page: int


class _Outline:
    """The headings in force."""

    def __init__(self) -> None:
        self.stack: list[_Heading] = []
        self.texts: tuple[str, ...] = ()
        self._run = 0
        self._sibling = ""

    def open(self, text: str, rank: float, page: int | None) -> None:
        title = _CONTINUED.sub("", text[:300])
        if title != text and any(title.lower() == heading.text.lower() for heading in self.stack):
            return
        if page is not None:
            if part := _PART.match(title):
                rank = _PART_RANK - PARTS.index(part[1].lower())
            self._lapse(page - (1 if is_statement(title) else _LONGEST_TOPIC))
        # On a page, titles in one style with nothing between them are a title and its subtitle.
        run = self.stack[-self._run :] if page is not None and self._run and rank < _PART_RANK - len(PARTS) else []
        keep = [heading for heading in run[-_NEAREST_HEADINGS:] if heading.rank >= rank - _NEAR_RANK]
        del self.stack[len(self.stack) - len(run) :]
        self._sibling = next((one.text for one in self.stack if abs(one.rank - rank) < _NEAR_RANK), "")
        self.close(rank)
        self.stack += [*keep, _Heading(title, rank, page or 0)]
        self._run = len(keep) + 1
        self._refresh()

    def _lapse(self, oldest: int) -> None:
        self.stack = [one for one in self.stack if one.page >= oldest or one.rank > _PART_RANK - len(PARTS)]

    def close(self, rank: float) -> None:
        while self.stack and self.stack[-1].rank <= rank:
            self.stack.pop()
        self._refresh()

    def leave_for(self, table: Table) -> None:
        """A table that lists the last heading beside the one before it belongs to neither."""
        if not self._sibling or not self.stack or self._run:
            return
        names = {text for row in table.rows for text in (*row.labels, *row.sections)}.union(*table.columns)
        if self._sibling in names and self.stack[-1].text in names:
            self.close(self.stack[-1].rank)

    def use(self) -> tuple[str, ...]:
        self._run = 0
        return self.texts

    def _refresh(self) -> None:
        self.texts = tuple([heading.text for heading in self.stack[-_NEAREST_HEADINGS:]])


def assemble(blocks: Iterable[Block]) -> tuple[tuple[Table, ...], tuple[Passage, ...]]:
    """A document's tables and passages. A heading with a digit in it is a passage too, so no figure is lost."""
    outline = _Outline()
    tables: list[Table] = []
    passages: list[Passage] = []
    last: Placed | None = None
    lead: list[str] = []
    titled = False
    waiting = 0
    for block in blocks:
        if isinstance(block, Closing):
            outline.close(block.rank)
        elif isinstance(block, Passage):
            passages.append(block._replace(headings=(*outline.texts, *block.headings)[-_NEAREST_HEADINGS:]))
        elif isinstance(block, Placed):
            table = block.table
            if last is not None and (not lead or _is_interrupted(last, block)):
                table = _continue(last, block, titled=titled)
                if not titled and not any(map(is_scale, chain(table.stub, *table.columns))):
                    table = table._replace(stub=(*table.stub, *filter(is_scale, last.table.stub)))
            outline.leave_for(table)
            before = _lead_in(lead) or (tables[-1].before if last is not None and not titled else "")
            tables.append(table._replace(headings=(*outline.use(), *table.headings), before=before))
            last, lead, titled, waiting = Placed(tables[-1], block.extents), [], False, waiting + 1
        elif block.rank is None:
            scale = is_scale(block.text)
            passages.append(Passage(block.text, outline.texts if scale else outline.use(), block.page, block.where))
            for index in range(len(tables) - waiting, len(tables)):
                tables[index] = tables[index]._replace(after=block.text[:_CONTEXT])
            is_footnote = last is not None and not lead and block.page is None and _FOOTNOTE.match(block.text)
            lead, waiting = [] if is_footnote else [*lead[-2:], block.text], 0
        else:
            if any(map(str.isdigit, block.text)):
                passages.append(Passage(block.text, outline.texts, block.page, block.where))
            known = outline.texts
            outline.open(block.text, block.rank, block.page)
            if outline.texts != known:
                # A lead-in still speaks of a table that has a small title of its own.
                lead = lead[-1:] if lead and lead[-1].endswith(":") else []
                titled, waiting = True, 0
                last = None if lead else last
    return tuple(tables), tuple(passages)


def _lead_in(lead: list[str]) -> str:
    """The last paragraph, and the one before it if the last only gives the scale."""
    text = " ".join(lead[-2:] if lead and is_scale(lead[-1]) else lead[-1:])
    if len(text) <= _CONTEXT:
        return text
    tail = text[-_CONTEXT:]
    return tail.partition(". ")[2] or tail.partition(" ")[2]


def _is_interrupted(last: Placed, block: Placed) -> bool:
    """Several columns with no header, exactly where the last table's were, are more of that table."""
    if any(block.table.columns) or not 1 < len(block.extents) == len(last.extents):
        return False
    near = (block.table.page or 0) - (last.table.page or 0) < 2
    return near and all(abs(old[1] - new[1]) < 8 for old, new in zip(last.extents, block.extents, strict=True))


def _continue(last: Placed, block: Placed, *, titled: bool) -> Table:
    """A table straight after another, with its columns in the same places, keeps the headers that it lacks."""
    old, new = last.table, block.table
    headed = any(new.columns)
    if not block.extents or not last.extents or (headed and (titled or old.page != new.page)):
        return new
    matches = [
        next((index for index, (x0, x1) in enumerate(last.extents) if x0 < right and left < x1), None)
        for left, right in block.extents
    ]
    if None not in matches and len(set(matches)) == len(matches):
        columns = [old.columns[index] for index in matches if index is not None]
    elif not headed and len(old.columns) == len(new.columns) and old.page != new.page:
        columns = list(old.columns)
    else:
        return new
    if headed and len(columns) != len(old.columns):
        return new
    stub = old.stub if not headed and not new.stub else new.stub
    return new._replace(columns=tuple(inherit(columns, new.columns)) if headed else tuple(columns), stub=stub)
