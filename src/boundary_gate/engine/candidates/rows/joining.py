"""One list that came in pieces, as the pages of an API's reply or the retrieved chunks of a file do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.candidates.rows.frame import Frame, packed
from boundary_gate.engine.candidates.rows.framing import Part, frame_of
from boundary_gate.engine.candidates.rows.lexicon import COLUMNS
from boundary_gate.model.document import Row, Table
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.readers.fields import words
from boundary_gate.sources.readers.layout.words import WORDS, YEAR

_MOST_ROWS = 2000


class Piece(NamedTuple):
    frame: Frame
    facts: FactIndex
    start: int
    """The number of its document's first candidate."""
    owner: frozenset[str]
    """The words that say whose its document is."""

    @property
    def table(self) -> Table:
        table: Table = self.frame.parts[0].table
        return table


def joined_frames(pieces: Sequence[Piece]) -> Iterator[tuple[Frame, Frame]]:
    """A frame for each list, with that of its first piece. Its cells are numbered among all the candidates."""
    lists: dict[object, list[Piece]] = defaultdict(list)
    for piece in (each for each in pieces if each.frame.parts):
        lists[piece.table.columns, piece.table.stub, piece.owner].append(piece)
    for members in lists.values():
        if _may_be_one(members) and (parts := _parts(members)) and _shows_cuts(members, parts):
            yield _joined(members, parts), members[0].frame


def _may_be_one(pieces: Sequence[Piece]) -> bool:
    """Tables under other headings or filters are other lists. Those of pages may differ in a number or a cursor."""
    if len(pieces) < 2 or sum(len(it.frame.rows) for it in pieces) > _MOST_ROWS:
        return False
    return len({_subject(it.table) for it in pieces}) == 1


def _shows_cuts(pieces: Sequence[Piece], parts: Sequence[Part]) -> bool:
    """A sign that one list was cut up. With none, two results of one shape answer two queries, as for two stores."""
    overlap = sum(len(it.table.rows) for it in parts) < sum(len(it.frame.rows) for it in pieces)
    are_chunks = all(it.facts is pieces[0].facts for it in pieces)
    return overlap or are_chunks or any(it.frame.partial for it in pieces)


def _subject(table: Table) -> tuple[str, ...]:
    """The words and years of its headings, less such fields as "next_cursor: ab3x"."""
    fields = (text.partition(": ") for text in table.headings)
    kept = (f"{key} {value}" for key, _, value in fields if not value or COLUMNS["paging"].isdisjoint(words(key)))
    return tuple(word for text in kept for word in words(text) if word.isalpha() or re.fullmatch(YEAR, word))


def _content(row: Row) -> tuple[str | None, ...]:
    return tuple(cell and cell.text for cell in row.cells)


def _parts(pieces: Sequence[Piece]) -> list[Part]:
    """Less the rows that chunks overlap by. Empty if two give one row other numbers, as two queries do."""
    seen: dict[object, object] = {}
    found = []
    for piece in pieces:
        before = dict(seen)
        for part in piece.frame.parts:
            rows = []
            for row in part.table.rows:
                if (key := row.labels) not in before:
                    seen[key] = _content(row)
                    rows.append(row)
                elif before[key] != _content(row):
                    return []
            cells = [cell._replace(id=cell.id + piece.start) for cell in part.cells]
            found += [part._replace(table=part.table._replace(rows=tuple(rows)), cells=cells)] * bool(rows)
    # A list may just be a part of another, as the top five are.
    return found if sum(len(it.table.rows) for it in found) > max(len(it.frame.rows) for it in pieces) else []


def _joined(pieces: Sequence[Piece], parts: list[Part]) -> Frame:
    frame = frame_of(parts, pieces[0].facts)
    frame.partial &= not _are_all_pages(pieces, frame.size)
    frame.partial |= any(size > frame.size for piece in pieces for size in _stated(piece, "row_counts"))
    frame.name, frame.parts = f"{len(pieces)} results together", ()
    own = ({id(row) for row in piece.frame.rows} for piece in pieces if not piece.frame.partial)
    frame.pieces = [0, *(packed(np.array([id(row) in rows for row in frame.rows])) for rows in own)]
    return frame


def _stated(piece: Piece, fields: str) -> set[float]:
    """The numbers that its document gives in such fields as "total_count"."""
    rows = (row for table in piece.facts.document.tables if not table.records for row in table.rows[:20])
    names = WORDS[fields] - {"page"} | ({"total", "count"} if fields == "row_counts" and piece.frame.partial else set())
    cells = (row.cells[0] for row in rows if row.labels and row.cells and " ".join(words(row.labels[-1])) in names)
    return {float(cell.number) for cell in cells if cell and cell.number is not None}


def _are_all_pages(pieces: Sequence[Piece], size: int) -> bool:
    """By the count of rows or of pages that they state, or else since each but the last says that there are more."""
    *earlier, last = pieces
    if sizes := set().union(*(_stated(it, "row_counts") for it in pieces)):
        return sizes == {size}
    if pages := set().union(*(_stated(it, "page_counts") for it in pieces)):
        return pages == {len(pieces)} and size == sum(it.frame.size for it in pieces)
    is_reply = all((it.table.rows[0].where or "").startswith("$.") for it in pieces)
    is_alike = all(len(it.frame.rows) == len(earlier[0].frame.rows) >= len(last.frame.rows) for it in earlier)
    return is_reply and is_alike and all(it.frame.partial for it in earlier) and not last.frame.partial
