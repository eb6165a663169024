"""Cut a handoff into segments, following its headings, lists, tables and data."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, dropwhile, pairwise, takewhile, zip_longest
from typing import NamedTuple

from boundary_gate.language.claims import blocks
from boundary_gate.language.claims.blocks import Line
from boundary_gate.language.claims.inline import read_inline
from boundary_gate.language.claims.labels import header_terms, plain_names
from boundary_gate.language.claims.segment import Segment, sentences
from boundary_gate.language.claims.structure import values
from boundary_gate.language.claims.timeline import latest
from boundary_gate.language.claims.tree import Node, read_brackets
from boundary_gate.language.claims.visible import Visible
from boundary_gate.language.claims.yamltext import read_yaml
from boundary_gate.language.parse.headers import Header, find_scale, read_header
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import CHANGE, GAP, quantities_in, tokenize
from boundary_gate.language.parse.vocabulary import is_item, is_specific, words

# The markers of lists that Markdown does not know.
_MARKER = re.compile(
    r" *(?P<bullet>[•◦▪–] +|• ?)?"
    r"(?P<number> *(?:\(\d\)(?= +[A-Z])|\d{1,2}(?:\.\d{1,2})*[.)]|\(?[a-z]\)|Step \d+[:.]) +)?"
)
_BOLD_LINE = re.compile(r"\W{0,4}\*\*[^*]+\*\*:? *(?:\([^)]*\))?:?")
_BLOCK_MARKUP = re.compile(r"[\n<\\]")
_OPENS_AMOUNT = re.compile(r" *[~≈(+−-]*(?:[$€£¥₹] ?\(?\d|(?!(?:19|20)\d\d\b)\d[\d,.]*+(?:[%)]| *$| [a-z]))")
_GROUP_SIZE = re.compile(r"\b[nN] ?= ?\d[\d,]*\b")
_DEEPEST = 3  # texts within texts, such as JSON in a fence in a JSON string
_AMOUNT_COLUMNS = words("not_claims", "amount_columns")
_YEAR_CORNERS = words("year_corners")
_CHANGES = frozenset((CHANGE, "~yearly", "~sequential"))
_DOSE_UNITS = words("groups", "dose_units")
_HEADING, _TITLE, _LEAD_IN = -20, -10, -1  # levels; a list item's is its indent


class _Open(NamedTuple):
    level: int
    header: Header
    is_statement: bool = False
    """A list item with figures of its own, which heads only what is indented under it."""


def segments(text: str) -> Iterator[Segment]:
    """The segments of a handoff, in order."""
    return _Outline(count()).read(Visible.of(text).plain_characters(), 0)


def _has_figure(text: str) -> bool:
    return bool(quantities_in(text))


def _states_figure(title: str) -> bool:
    """The count in "Top 3 products" leaves it a title, and so does the dose in "Ibuprofen 400 mg"."""
    quantities = [q for q in quantities_in(title) if title[q.digits[1] : q.end].strip() not in _DOSE_UNITS]
    return (":" in title.rstrip(":") and _has_figure(title)) or any(
        q.unit or q.scale or q.size > 20 for q in quantities
    )


@lru_cache(maxsize=1024)
def _heads_amounts(header: str) -> bool:
    return header.lower() in _AMOUNT_COLUMNS or any(token.quantity for token in tokenize(f"{header} 1.5")[-1:])


def _is_amount(cell: str, column: Header) -> bool:
    """A plain number under "Page" or "Section" is a reference."""
    if _heads_amounts(column.text):
        return True
    return any(quantity.unit or quantity.scale for quantity in quantities_in(cell))


def _is_remark(cell: str) -> bool:
    """After a row's figures, "well ahead of sales" comments on them, where "mg" or "in 2023" describes them."""
    return len(cell.split()) > 2 and not read_header(cell).periods


def _is_title(line: str, below: Line | None) -> bool:
    """Whether a line with no markup is a title all the same: short, with no stop, and straight above what it heads."""
    if below is None or len(line) >= 80 or not (line[-1:].isalnum() or line.endswith(")")) or _has_figure(line):
        return False
    if len(line) >= 50 and not read_header(line).periods:
        return False
    if below.kind == "item" or below.shown.text.lstrip().startswith("• "):
        return True
    stands_out = line.isupper() or bool(read_header(line).periods)
    return below.kind == "text" and stands_out and ":" not in line and _has_figure(below.shown.text)


def _with_items(columns: list[Header]) -> list[Header]:
    """A column that says only "YoY" or "Change" is about the item of the columns before it."""
    named: list[Header] = columns[:1]
    for column in columns[1:]:
        is_change = _CHANGES.intersection(() if any(map(is_specific, header_terms([column]))) else column.terms)
        items = tuple(filter(is_item, named[-1].terms)) if is_change and len(named) > 1 else ()
        gap = (GAP,) if is_change == {CHANGE} and len(named) > 2 and _are_rivals(*named[-2:]) else ()
        periods = column.periods or _periods_changed(column, columns[1 : len(named)])
        named.append(column._replace(terms=(*column.terms, *items, *gap), periods=periods))
    return named


def _periods_changed(column: Header, before: list[Header]) -> tuple[When, ...]:
    """A column of changes spans the dated columns just before it. "YoY" and "QoQ" say themselves where they start."""
    if any(map(is_specific, header_terms([column]))) or not ("~cagr" in column.terms or _CHANGES & set(column.terms)):
        return ()
    undated = dropwhile(lambda other: not other.periods, reversed(before))
    run = list(takewhile(lambda other: len(other.periods) == 1, undated))
    periods = list(
        dict.fromkeys(other.periods[0] for other in run if other.periods[0].months == run[0].periods[0].months)
    )
    if len(periods) < 2 or not all(when.year for when in periods) or any("~forecast" in other.terms for other in run):
        return ()
    return tuple(periods) if _CHANGES & set(column.terms) <= {CHANGE} else (latest(periods),)


def _with_years(header: list[str]) -> list[str]:
    """The columns of "FY | 19 | 20 | 21" are years."""
    corner, *columns = (text.strip() for text in header)
    years = [int(text[-2:]) for text in columns if re.fullmatch(r"['’]?[012]\d", text)]
    is_run = len(years) > 1 and all(abs(a - b) == 1 for a, b in pairwise(years)) and min(years) > 9
    if not (is_run and corner.lower() in _YEAR_CORNERS):
        return header
    return [header[0], *(re.sub(r"^['’]?(?=\d\d$)", "FY20", text) for text in columns)]


def _are_rivals(first: Header, second: Header) -> bool:
    """Whether two columns are for different things at one time, so that their difference is no change over time."""
    names = [plain_names(header_terms([column])) for column in (first, second)]
    return all(names) and names[0] != names[1] and first.periods == second.periods


def _before_figures(item: str) -> str:
    """What a list item says to the items under it: its words up to a colon or its first figure."""
    name = item.partition(":")[0]
    return name[: next((quantity.lead for quantity in quantities_in(name)), len(name))]


class _Outline:
    """The headings and list items that are open at the current line."""

    def __init__(self, tables: Iterator[int], outer: tuple[Header, ...] = (), block: int = 0) -> None:
        self.tables, self.outer, self.block = tables, outer, block
        self.open: list[_Open] = []
        self.note: tuple[Header, ...] = ()  # a scale note, which holds to the end of the text
        self.governed = False  # whether the last lead-in has had a line under it yet

    @property
    def frames(self) -> tuple[Header, ...]:
        return (*(entry.header for entry in reversed(self.open[-8:])), *self.note, *self.outer)

    def read(self, shown: Visible, depth: int) -> Iterator[Segment]:
        for kind, part in blocks.parts(shown) if depth < _DEEPEST else [blocks.Part("prose", shown)]:
            if kind == "fenced prose":
                yield from self.read(part, depth + 1)
            elif kind == "csv":
                yield from self._table(blocks.csv_rows(part))
            elif kind == "prose":
                yield from self._prose(blocks.lines(part))
            else:
                yield from self._data(read_brackets(part.text) if kind == "json" else read_yaml(part.text), part, depth)

    def _data(self, root: Node, shown: Visible, depth: int) -> Iterator[Segment]:
        for value in values(root, shown, self.frames, self.tables):
            assert value.shown
            if value.bare:
                yield value._replace(block=self.block)
            elif _BLOCK_MARKUP.search(value.text):
                for inner in _Outline(self.tables, value.frames, self.block).read(value.shown, depth + 1):
                    labels, cell = inner.labels or value.labels, inner.cell or value.cell
                    yield inner._replace(labels=labels, cell=cell, supposed=value.supposed or inner.supposed)
            else:
                plain = read_inline(value.shown)
                for start, sentence in sentences(plain.text):
                    yield value._replace(start=start, text=sentence, block=self.block, shown=plain)

    def _prose(self, lines: list[Line]) -> Iterator[Segment]:
        rows: list[list[Visible]] = []
        after_gap = False
        for line, below in zip_longest(lines, lines[1:]):
            if line.kind in ("header", "row"):
                rows.append(blocks.cells(line.shown))
                if below is None or below.kind != "row":
                    yield from self._table(rows)
                    rows = []
            elif line.kind != "blank":
                yield from self._line(line, after_gap, below)
            after_gap = line.kind == "blank"
            self.block += after_gap

    def _table(self, rows: list[list[Visible]]) -> Iterator[Segment]:
        if not rows or not rows[0]:
            return
        header, *body = ([read_inline(cell) for cell in row] for row in rows)
        columns, table = (
            _with_items([read_header(text) for text in _with_years([c.text for c in header])]),
            next(self.tables),
        )
        of_figures = {at for cells in body for at, cell in enumerate(cells) if at and _OPENS_AMOUNT.match(cell.text)}
        of_figures -= {at for at, column in enumerate(columns) if not _heads_amounts(column.text)}
        for cell, column in zip(header, columns, strict=True):
            if size := _GROUP_SIZE.search(cell.text):
                yield Segment(size.start(), size[0], self.frames, (column._replace(unit=None),), self.block, shown=cell)
        for number, cells in enumerate(body):
            yield from self._row(cells, columns, of_figures, table, number)

    def _row(
        self, cells: list[Visible], columns: list[Header], of_figures: set[int], table: int, number: int
    ) -> Iterator[Segment]:
        """Words in a column `of_figures`, such as "not listed", stand for a figure and do not name the row."""
        texts = [cell.text for cell in cells]
        named = [
            (n == 0 and re.search("[A-Za-z]{2}", text)) or not (_has_figure(text) or (n and text.strip().isdecimal()))
            for n, text in enumerate(texts)
        ]
        first_figure = named.index(False) if False in named else len(cells)
        row = tuple(
            read_header(text)
            for at, text in enumerate(texts)
            if named[at]
            and at not in of_figures
            and "/a" not in text
            and not (at > first_figure > 0 and _is_remark(text))
        )
        row = tuple(header for header in row if header.terms or header.periods)[:2]
        frames = (columns[0]._replace(terms=()), *self.frames)
        columns = [*columns, *[Header("")] * (len(cells) - len(columns))]
        is_amounts = [not named[at] and _is_amount(text, columns[at]) for at, text in enumerate(texts)]
        is_lone = sum(is_amounts) == 1 and len(of_figures) < 2
        if is_lone and row and not any(term[0] in "@~" for term in columns[is_amounts.index(True)].terms):
            # With one column of figures, its header ("Value", "Provision") tells none of them apart.
            lone = is_amounts.index(True)
            frames, columns[lone] = (*frames, columns[lone]), columns[lone]._replace(terms=())
        # A corner such as "% of sales" says what every rate in the table is.
        corner = (columns[0]._replace(periods=(), unit=None),) if columns[0].terms[:1] == ("~share",) else ()
        for at, cell in enumerate(cells):
            if is_amounts[at]:
                labels = (*row, *(corner if row and "%" in cell.text else ()), columns[at])
                yield Segment(0, cell.text, frames, labels, self.block, shown=cell, cell=(table, number, at))

    def _line(self, line: Line, after_gap: bool, below: Line | None) -> Iterator[Segment]:
        shown = read_inline(line.shown)
        marker = _MARKER.match(shown.text)
        assert marker  # every part of it is optional
        body, indent = shown.text[marker.end() :].rstrip(), line.depth
        is_numbered = line.kind == "numbered" or bool(marker["number"])
        in_list = line.kind != "heading" and (is_numbered or line.kind == "item" or bool(marker["bullet"]))
        is_bold = _BOLD_LINE.fullmatch(line.shown.text.strip())
        parts = list(sentences(body))
        last = parts[-1][1].strip() if parts else ""
        if line.kind == "heading":
            level, indent = _HEADING + line.depth, 0
        elif in_list and not (is_bold and line.kind == "text" and not marker["bullet"] and not _has_figure(body)):
            level = 2 * indent + (not is_numbered)
        elif is_bold and not _states_figure(body):
            level = _TITLE
        elif (last.endswith(":") or _is_title(body, below)) and indent < 2:
            # "For 2021:" and then "Revenue:" nest; two lead-ins of a kind replace each other.
            level = _LEAD_IN - (2 if len(last) > 60 else not read_header(last).terms)
        else:
            level = 2 * indent + 2
        while line.kind == "text" and not (in_list or indent) and self.open and self.open[-1].is_statement:
            self.open.pop()
        self._close(level, ends_lead_in=after_gap and self.governed and not in_list and indent < 2)
        for offset, sentence in parts:
            yield Segment(marker.end() + offset, sentence, self.frames, (), self.block, not offset, shown=shown)
            if not _has_figure(sentence) and find_scale(sentence):
                self.note = (read_header(sentence)._replace(terms=(), periods=()),)
        self.governed = True
        if level < 0 or (in_list and len(body) < 200) or last.endswith(":"):
            header = read_header(last if last.endswith(":") or not in_list else _before_figures(body))
            self.open.append(
                _Open(level, header, in_list and not last.endswith(":") and any(_has_figure(s) for _, s in parts))
            )
            self.governed = False

    def _close(self, level: int, *, ends_lead_in: bool) -> None:
        limit = min(level, _TITLE + 1) if ends_lead_in else level
        while self.open and self.open[-1].level >= limit:
            self.open.pop()
