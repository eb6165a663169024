"""Which section rows each row of a table stands under, and where a section ends."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from boundary_gate.model.document import Cell, Row
from boundary_gate.sources.readers.layout.notation import COUNTED, is_statistic, names_variable
from boundary_gate.sources.readers.layout.words import WORDS, has_amount, is_period, is_total, words_of

DEEPEST = 6
_SAME_INDENT = 0.25
_EMPTY_ROWS = tuple(WORDS["empty_rows"])
_SUMS = tuple(WORDS["sums"])
_RUN_IN = re.compile(r"(?<=\S) ?[:–—-] ?(basic)$", re.IGNORECASE)
_BOUND = re.compile(r"[<>≤≥]|(?<![\w^/])\d")
_NOTE = re.compile(r"(?:[,;—]|\b[nN]o?\.? ?\(|[(\[]).*")
_LONGEST_ABBREVIATION = 4
_MOST_CATEGORIES = 20
_DEPENDENTS = tuple(WORDS["dependents"])


class Entry(NamedTuple):
    """A line of a table's body."""

    labels: tuple[str, ...]
    cells: tuple[Cell | None, ...] | None
    """`None` for a section row."""
    indent: float = 0.0
    """In line heights."""
    where: str | None = None
    bold: bool = False
    label_headers: tuple[str, ...] = ()
    heads: bool = False
    """It is a section row, though it has values: the test of the rows below it."""


@dataclass(slots=True)
class _Section:
    label: str
    indent: float
    rank: int
    """How much it stands out. A section outlasts those of a lower rank at its indent."""
    inner: float | None = None
    """The indent of the first line under it."""
    rows: int = 0
    wraps: bool = False
    """Whether another section follows it at once."""
    inner_rank: int = 0
    shares: float = 0.0
    """The sum of its rows' shares, where each is printed as "12 (40.0)"."""
    labels: list[str] = field(default_factory=list)
    """Those of its own rows so far."""
    tested: Collection[int] = ()
    """The columns in which its own line has values."""

    @property
    def indents(self) -> bool:
        return self.inner is not None and self.inner > self.indent + _SAME_INDENT


_PERIOD_RANK = 4


def place_rows(entries: Sequence[Entry]) -> tuple[Row, ...]:
    """The rows of values, each with its sections."""
    uses = Counter(entry.labels for entry in entries)
    rows: list[Row] = []
    stack: list[_Section] = []
    above: str | None = None
    parent = ""
    lines = list(_with_run_in_sections(entries))
    for entry, below in zip_longest(lines, lines[1:]):
        first = below.labels[0] if below and below.labels else ""
        label = entry.labels[0] if entry.labels else ""
        dependent = label.lstrip("(")[:20].lower().startswith(_DEPENDENTS)
        if stack and above is not None and not dependent:
            _close_after(stack, above, label, recurs=uses[entry.labels] > 1 and entry.cells is not None)
        if entry.cells is None:
            if not label.lower().startswith(_EMPTY_ROWS) and (label.endswith(":") or not has_amount(label)):
                _open(stack, entry, first)
            above, parent = None, ""
            continue
        if entry.heads:
            _open(stack, entry, first)
            stack[-1].tested = {at for at, cell in enumerate(entry.cells) if cell}
            names = tuple([section.label for section in stack[:-1]])
            rows.append(Row(entry.labels, entry.cells, names, entry.where, entry.label_headers))
            above, parent = None, ""
            continue
        if stack and any(entry.cells[at] for at in stack[-1].tested) and not is_total(label):
            stack.pop()  # A row with a test of its own is the next variable.
        share = _share(entry.cells) if stack else 0.0
        if stack and _is_complete(stack[-1]) and not (share <= 1 or is_total(label) or uses[entry.labels] > 1):
            stack.pop()
        if stack and _is_next_variable(stack[-1], label):
            stack.pop()
        if stack:
            _close_before(stack, label, entry.indent)
        if stack:
            stack[-1].shares += share
            stack[-1].labels.append(label)
        for section in stack:
            section.rows += 1
        names = tuple([section.label for section in stack])
        if dependent and parent:
            names = (*names, parent)
        else:
            above = parent = label
        rows.append(Row(entry.labels, entry.cells, names, entry.where, entry.label_headers))
    return tuple(rows)


def _share(cells: Sequence[Cell | None]) -> float:
    """The share in a row's first cell. It is not a number if the cell is no count with a share."""
    text = next((cell.text for cell in cells if cell), "0")
    found = COUNTED.fullmatch(text)
    return float(found[1]) if found else 0.0 if text == "0" else math.nan


def _is_complete(section: _Section) -> bool:
    """Where nothing is indented, a section of categories ends once their shares make a whole."""
    return section.rows > 1 and abs(section.shares - 100) <= 1 and not section.indents and section.rank != _PERIOD_RANK


def _is_next_variable(section: _Section, label: str) -> bool:
    """Where nothing is indented, "Weight (kg)" ends "Sex, n (%)", whose own rows needed no unit or statistic."""
    if section.indents or not 0 < len(section.labels) < _MOST_CATEGORIES:
        return False
    if not (is_statistic(section.labels[0]) or names_variable(section.label)) or not names_variable(label):
        return False
    is_part = _BOUND.search(label) or _stems(_NOTE.sub("", label)) & _stems(_NOTE.sub("", section.label))
    return not is_part and not any(names_variable(each) or each.endswith("(%)") for each in section.labels)


def nest_rows(rows: Sequence[Row], indents: Sequence[float]) -> tuple[Row, ...]:
    """Put indented rows under the row of values above them. One alone is likelier a subtotal than a part."""
    parents: list[list[int]] = []
    above: list[int] = []
    for index, row in enumerate(rows):
        above = [at for at in above if indents[at] < indents[index] and rows[at].sections == row.sections]
        parents.append(above if row.labels and not is_total(row.labels[0]) else [])
        above = [*above[-DEEPEST:], index] if row.labels else above
    parts = Counter(at for chain in parents for at in chain)
    return tuple(
        row._replace(sections=(*row.sections, *(rows[at].labels[0] for at in chain if parts[at] > 1)))
        for row, chain in zip(rows, parents, strict=True)
    )


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    return frozenset([word.rstrip("s") for word in words_of(text) if word not in WORDS["connectives"]])


def _with_run_in_sections(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Read "Net income: Basic" over "Diluted" as a section with two rows."""
    for entry, below in zip_longest(entries, entries[1:]):
        is_pair = below and entry.cells and entry.labels and below.labels and below.labels[0].lower() == "diluted"
        if is_pair and (run_in := _RUN_IN.search(entry.labels[0][-12:])):
            yield entry._replace(labels=(entry.labels[0][: -len(run_in[0])].strip(),), cells=None)
            yield entry._replace(labels=(run_in[1], *entry.labels[1:]), indent=below.indent)
        else:
            yield entry


def _summed(stack: list[_Section], label: str) -> int | None:
    """The depth of the section that a row sums up by name, as "Total current assets" does."""
    if not is_total(label) and not label.lower().startswith(_SUMS):
        return None
    words = _stems(label)
    best, most = None, (0.0, 0)
    for depth, section in enumerate(stack):
        own = _stems(section.label)
        shared = len(own & words)
        if own and section.rank != _PERIOD_RANK and shared >= min(2, len(own)) and (shared / len(own), shared) >= most:
            best, most = depth, (shared / len(own), shared)
    return best


def _open(stack: list[_Section], entry: Entry, first: str) -> None:
    """`first` is the label of the line below it."""
    label = entry.labels[0]
    rank = _PERIOD_RANK if is_period(label) else 2 * label.isupper() + entry.bold
    new = _Section(label.rstrip(": "), entry.indent, rank)
    if stack and not stack[-1].rows:
        stack[-1].wraps = True
        stack[-1].inner, stack[-1].inner_rank = entry.indent, rank
    elif rank == _PERIOD_RANK and any(section.rank == rank for section in stack):
        while stack.pop().rank != rank:
            pass
    else:
        if stack and _is_abbreviation(stack[-1], first):
            stack[-1].rank = min(stack[-1].rank, rank)
        _close_peers(stack, new)
    if len(stack) > 1 and not stack[-1].rows and _is_peer_of_wrapper(stack[-2], stack[-1]):
        del stack[-2]
    stack.append(new)
    del stack[:-DEEPEST]


def _is_abbreviation(section: _Section, first: str) -> bool:
    """The capitals of "EMEA" or "BMI" do not set it above the next section, whose `first` row may be its own too."""
    if not section.label.isupper() or section.wraps or section.rank == _PERIOD_RANK:
        return False
    return section.labels[:1] == [first] or len(section.label) <= _LONGEST_ABBREVIATION


def _close_peers(stack: list[_Section], new: _Section) -> None:
    while stack and stack[-1].rank != _PERIOD_RANK:
        top = stack[-1]
        if new.indent > top.indent + _SAME_INDENT:
            return
        level = new.indent > top.indent - _SAME_INDENT
        if not top.indents and top.rank > new.rank and (level or top.wraps):
            return
        # With nothing else to go by, "Assets" over "Current assets" also holds the next subsection.
        if (
            level
            and top.wraps
            and not top.indents
            and top.rank == new.rank <= top.inner_rank
            and top.label.count(" ") < 8
        ):
            return
        stack.pop()


def _is_peer_of_wrapper(outer: _Section, inner: _Section) -> bool:
    """Two sections in a row end an earlier pair: "Liabilities / Current" after "Assets / Current"."""
    return outer.rows > 0 and outer.wraps and not outer.indents and outer.rank <= inner.rank


def _close_before(stack: list[_Section], label: str, indent: float) -> None:
    """A row that steps back out of a section is not in it, unless it is the section's total."""
    if (depth := _summed(stack, label)) is not None and stack[-1].rows:
        del stack[depth + 1 :]
        return
    while stack and label:
        top = stack[-1]
        if top.inner is None:
            top.inner = indent
            return
        stepped_out = top.indents and indent < top.indent + _SAME_INDENT and top.rank != _PERIOD_RANK
        if not stepped_out or (is_total(label) and (" " not in label or _stems(label) & _stems(top.label))):
            return
        stack.pop()


def _close_after(stack: list[_Section], above: str, label: str, *, recurs: bool) -> None:
    """Close what the row above summed up. A label that recurs in the table still needs its section."""
    top = stack[-1]
    if top.rank == _PERIOD_RANK:
        return
    if (depth := _summed(stack, above)) is not None:
        if top.rows > 1 or not recurs:
            del stack[depth:]
    elif is_total(above):
        if not recurs and top.rows > 1 and not top.wraps and (above or label):
            stack.pop()
    elif above.lower().startswith("diluted") and not top.indents and not label.lower().startswith(("basic", "diluted")):
        stack.pop()
