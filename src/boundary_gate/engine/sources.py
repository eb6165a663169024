"""The sources of a check, as one table of candidates."""

import re
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.candidates.facts import fact_table, formulas, label_sizes
from boundary_gate.engine.candidates.rows.asked import Asker, Fit
from boundary_gate.engine.candidates.rows.joining import Piece, joined_frames
from boundary_gate.engine.candidates.rows.placing import Results
from boundary_gate.engine.query import Synonyms
from boundary_gate.engine.table import Table, TableBuilder, extended, joined
from boundary_gate.engine.vocabulary import Vocabulary
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.vocabulary import is_item, is_specific, root
from boundary_gate.model.document import Table as SourceTable
from boundary_gate.model.records import FAILING, Fact, Finding
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.entries import Entry

_SETS_KEPT, _SHORT = 4, 50
_JOINS_KEPT = 64
_joins: "deque[weakref.ref[Sources]]" = deque()


class Sources:
    """Shared by threads: what it works out on demand depends on the documents alone."""

    def __init__(self, indexes: Sequence[FactIndex]) -> None:
        self.indexes = indexes
        self._tables = [index.prepared(fact_table) for index in indexes]
        self.table: Table = joined(self._tables)
        self._fits: dict[Figure, dict[int, Fit]] = {}
        self.unasked = np.zeros(0, np.int64)
        """The results of queries that no wording asks for, and that only equal some figure."""
        self._cells = _Cells(self.table, indexes)
        self._own = len(self.table)
        self._asked: dict[tuple[str, str | None], list[int]] = {}
        words = self.table.vocabulary.union(*(frame.words for table in self._tables for frame in table.frames))
        self.abbreviations: Synonyms = tuple(pair for index in indexes for pair in index.abbreviations)
        self.names = [_names(index) for index in indexes]
        """For each document, the words that say whose it is."""
        self.vocabulary = Vocabulary(words, frozenset[str]().union(*self.names))
        frames = {frame: at for at, table in enumerate(self._tables) for frame in table.frames}
        starts = np.cumsum([0, *map(len, self._tables)]).tolist()
        self._starts = {frame: starts[at] for frame, at in frames.items()}
        pieces = [Piece(frame, indexes[at], starts[at], self.names[at]) for frame, at in frames.items()]
        frames = {frame: frames[first] for frame, first in joined_frames(pieces)} | frames
        self._asker = Asker(frames, self.vocabulary)

    def for_figures(self, figures: Sequence[Figure], synonyms: Synonyms = ()) -> "Sources":
        """The sources with the queries that these figures ask for. Those are numbered anew by each call."""
        if not self._asker.frames or not figures:
            return self
        documents = sorted(set(self._asker.frames.values()))
        results = {at: Results(TableBuilder(), self.table.origins, self._starts) for at in documents}
        fits = {
            figure: [(it, local) for it in asked if (local := results[it.document].number_of(it.found)) >= 0]
            for figure, asked in self._asker.ask(figures, synonyms)
        }
        more = {at: each.builder.build() for at, each in results.items() if each.builder.origins}
        firsts = dict(zip(more, np.cumsum([len(self.table), *map(len, more.values())]).tolist(), strict=False))

        def number(document: int, local: int) -> int:
            return local if local < self._own else int(firsts[document]) + local - self._own

        view = copy(self)
        view._fits = {
            figure: {number(it.document, local): it for it, local in found[::-1]} for figure, found in fits.items()
        }
        if more:
            view.table = extended(self.table, more)
            asked = {at for found in view._fits.values() for at, it in found.items() if it.fit}
            view.unasked = np.array([at for at in range(self._own, len(view.table)) if at not in asked], np.int64)
            view._asked = _by_first_cell(view.table, self._own)
        return view

    def fit(self, figures: Sequence[Figure]) -> Array:
        """For each figure and candidate: 1 if it is the query or the cell that the wording asks for, down to 0."""
        found = np.zeros((len(figures), len(self.table)), np.float32)
        for row, figure in enumerate(figures):
            fits = self._fits.get(figure, {})
            found[row, list(fits)] = [each.fit for each in fits.values()]
        return found

    def best_plans(self, figures: Sequence[Figure]) -> Array:
        """For each figure: the score of the query or cell that its wording asks for most."""
        return np.array([max((it.score for it in self._fits.get(each, {}).values()), default=0) for each in figures])

    def find(self, fact: Fact) -> int | None:
        """The candidate that a fact from an earlier report is, if these sources have it."""
        if (found := self._cells.find(fact, _is)) is not None:
            return found
        asked = np.isclose(self.table.all.value[self._own :], float(fact.value), 1e-12, 0)  # a long table's rows
        return next(
            (at for at in (self._own + np.flatnonzero(asked)).tolist() if _is(self.table.origins[at], fact)), None
        )

    def lack_rows(self, facts: Sequence[Fact | Entry]) -> bool:
        """Whether these are cells of a table that is known to be incomplete, or all that a column with gaps has."""
        numbers = (self.find(it) for it in facts if isinstance(it, Fact))  # those of earlier figures
        entries = [*facts, *(self.table.origins[at] for at in numbers if at is not None)]
        cells = {it: it.series for it in entries if isinstance(it, Entry) and not it.series.prose}
        for source, group, column in {(it.source, it.group, it.column) for it in cells.values()}:
            for table in (t for it in self.indexes if it.name == source for t in it.document.tables[group : group + 1]):
                if table.partial or _filled(table, column) == len(cells) < len(table.rows):
                    return True
        return False

    def _by_formula(self, first: Fact, formula: str) -> int | None:
        key = first.source, first.cell
        found = (*self._cells.aggregates(first.source, formula), *self._asked.get(key, ()))
        # The end of a formula rules out most, and is far quicker to make.
        made = ((at, self.table.origins[at]) for at in reversed(found))
        alike = ((at, it) for at, it in made if formula.endswith(it.extent) and it.cells[0].where == first.cell)
        return next((at for at, it in alike if it.formula == formula), None)

    def behind(self, finding: Finding) -> int | None:
        """The fact or the aggregate that an earlier finding held its figure against."""
        if not finding.evidence:
            return None
        if finding.formula:
            return self._by_formula(finding.evidence[0], finding.formula)
        found = self.find(finding.evidence[0])
        # An error is still one if another edition of the source showed it, and is followed into what is built on it.
        return (
            self._cells.find(finding.evidence[0], _is_like) if found is None and finding.verdict in FAILING else found
        )

    @property
    def by_item(self) -> dict[int, Array]:
        return self._cells.by_item


class _Cells:
    """The sources' own candidates, looked up by value or by item. Every view of the sources shares these lists."""

    def __init__(self, table: Table, indexes: Sequence[FactIndex]) -> None:
        self.table, self._indexes = table, indexes

    def aggregates(self, source: str, formula: str) -> list[int]:
        found, start = [], 0
        for index in self._indexes:
            if index.name == source:
                found += [start + at for at in index.prepared(formulas).get(formula, ())]
            start += len(index.prepared(fact_table))
        return found

    @cached_property
    def _by_value(self) -> tuple[Array, Array]:
        order = np.argsort(self.table.all.value, kind="stable")
        return self.table.all.value[order], order

    def find(self, fact: Fact, is_it: Callable[[object, Fact], bool]) -> int | None:
        values, order = self._by_value
        value = float(fact.value)
        low, high = np.searchsorted(
            values, [value - abs(value) * 1e-12, np.nextafter(value + abs(value) * 1e-12, np.inf)]
        )
        for at in order[low:high].tolist():
            if is_it(self.table.origins[at], fact):
                return int(at)
        return None

    @cached_property
    def by_item(self) -> dict[int, Array]:
        """For each item, the facts that give its level: the main statements' first, and sentences last."""
        facts, sizes = self.table.all, np.concatenate([index.prepared(label_sizes) for index in self._indexes])
        found: dict[int, list[tuple[float, int, int]]] = defaultdict(list)
        plain = (facts.item != 0) & (facts.relation + facts.operation + facts.basis + facts.forecast == 0)
        for at in np.flatnonzero(plain & (facts.narrowed == 0)).tolist():
            found[int(facts.item[at])].append((facts.prose[at] - facts.primary[at], sizes[at], at))
        return {item: np.array([at for *_, at in sorted(listed)]) for item, listed in found.items()}


def _filled(table: SourceTable, column: int) -> int:
    """How many cells of a column hold a number, in a short table of records."""
    rows = table.rows if table.records and len(table.rows) <= _SHORT else ()
    return sum(any(map(str.isdigit, cell.text)) for row in rows for cell in row.cells[column : column + 1] if cell)


def _by_first_cell(table: Table, start: int) -> dict[tuple[str, str | None], list[int]]:
    """The aggregates from `start` on, by the source and the place of their first cell."""
    found = defaultdict(list)
    for at, made in enumerate(table.origins[start:], start):
        if isinstance(made, Aggregate):
            found[made.cells[0].series.source, made.cells[0].where].append(at)
    return dict(found)


def _is(origin: object, fact: Fact) -> bool:
    return isinstance(origin, Entry) and origin.series.label == fact.label and origin.fact() == fact


def _is_like(origin: object, fact: Fact) -> bool:
    return isinstance(origin, Entry) and origin.series.label == fact.label and origin.fact().period == fact.period


def _names(index: FactIndex) -> frozenset[str]:
    given = " ".join(index.settings.names)
    terms = {*index.settings.entity, *label_terms(given)}
    if terms:  # a file is often named for its company, in short
        terms |= set(label_terms(re.split(r"[\W_]", index.name.rpartition("/")[2])[0])) & index.opening_terms
    return frozenset(root(term) for term in terms if is_specific(term) and not is_item(term))


def _combinations(index: FactIndex) -> dict[tuple[FactIndex, ...], Sources]:
    return {}


def sources_of(indexes: tuple[FactIndex, ...]) -> Sources:
    """The same sources mostly come back, so the last few sets are kept, for as long as their first document is."""
    indexes = tuple(dict.fromkeys(indexes))  # equal sources share theirs
    kept = indexes[0].prepared(_combinations)
    if (sources := kept.get(indexes)) is None:
        if len(kept) >= _SETS_KEPT:
            kept.clear()
        sources = kept[indexes] = Sources(indexes)
        if len(indexes) > 1:
            _note_join(sources)
    return sources


def _note_join(sources: Sources) -> None:
    """A set holds its documents, which hold their own sets. As retrieved chunks overlap, that chain must be cut."""
    _joins.append(weakref.ref(sources))
    if len(_joins) > _JOINS_KEPT and (oldest := _joins.popleft()()):
        oldest.indexes[0].prepared(_combinations).pop(tuple(oldest.indexes), None)
