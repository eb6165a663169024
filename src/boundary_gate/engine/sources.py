"""The sources of a check, as one table of candidates."""

import re
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.candidates.facts import fact_table
from boundary_gate.engine.candidates.rows.asked import Results, ask
from boundary_gate.engine.candidates.rows.asking import askings
from boundary_gate.engine.query import Synonyms
from boundary_gate.engine.table import Table, TableBuilder, extended, joined
from boundary_gate.engine.vocabulary import Vocabulary
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.vocabulary import is_item, is_specific, root
from boundary_gate.model.records import Fact, Finding
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.entries import Entry

_SETS_KEPT = 4


class Sources:
    """Shared by threads: what it works out on demand depends on the documents alone."""

    def __init__(self, indexes: Sequence[FactIndex]) -> None:
        self.indexes = indexes
        self._tables = [index.prepared(fact_table) for index in indexes]
        self.table: Table = joined(self._tables)
        self._fits: dict[Figure, dict[int, float]] = {}
        self._cells = _Cells(self.table)
        self._own = len(self.table)
        words = self.table.vocabulary.union(*(frame.words for table in self._tables for frame in table.frames))
        self.abbreviations: Synonyms = tuple(pair for index in indexes for pair in index.abbreviations)
        self.names = [_names(index) for index in indexes]
        """For each document, the words that say whose it is."""
        self.vocabulary = Vocabulary(words, frozenset[str]().union(*self.names))

    def for_figures(self, figures: Sequence[Figure], synonyms: Synonyms = ()) -> "Sources":
        """The sources with the queries that these figures ask for. Those are numbered anew by each call."""
        frames = [(at, frame) for at, table in enumerate(self._tables) for frame in table.frames]
        if not frames or not figures:
            return self
        starts = np.cumsum([0, *map(len, self._tables)]).tolist()
        results = {at: Results(TableBuilder(), self._tables[at].origins, starts[at]) for at, _ in frames}
        fits = ask(list(askings(figures, synonyms, self.vocabulary)), frames, results)
        more = {at: each.builder.build() for at, each in results.items() if each.builder.origins}
        firsts = dict(zip(more, np.cumsum([len(self.table), *map(len, more.values())]).tolist(), strict=False))

        def number(document: int, local: int) -> int:
            own = len(self._tables[document])
            return int(starts[document] + local if local < own else firsts[document] + local - own)

        view = copy(self)
        view._fits = {figure: {number(*it[:2]): it.fit for it in found[::-1]} for figure, found in fits.items()}
        if more:
            view.table = extended(self.table, more)
            vars(view).pop("_by_formula", None)
        return view

    def fit(self, figures: Sequence[Figure]) -> Array:
        """For each figure and candidate: 1 if it is the query or the cell that the wording asks for, down to 0."""
        found = np.zeros((len(figures), len(self.table)), np.float32)
        for row, figure in enumerate(figures):
            fits = self._fits.get(figure, {})
            found[row, list(fits)] = list(fits.values())
        return found

    def find(self, fact: Fact) -> int | None:
        """The candidate that a fact from an earlier report is, if these sources have it."""
        if (found := self._cells.find(fact)) is not None:
            return found
        asked = np.isclose(self.table.all.value[self._own :], float(fact.value), 1e-12, 0)  # a long table's rows
        return next(
            (at for at in (self._own + np.flatnonzero(asked)).tolist() if _is(self.table.origins[at], fact)), None
        )

    @cached_property
    def _by_formula(self) -> dict[tuple[str, str | None, str], int]:
        found = ((at, each) for at, each in enumerate(self.table.origins) if isinstance(each, Aggregate))
        return {(each.cells[0].series.source, each.cells[0].where, each.formula): at for at, each in found}

    def behind(self, finding: Finding) -> int | None:
        """The fact or the aggregate that an earlier finding held its figure against."""
        if not finding.evidence:
            return None
        if finding.formula:
            return self._by_formula.get((finding.evidence[0].source, finding.evidence[0].cell, finding.formula))
        return self.find(finding.evidence[0])

    @property
    def by_item(self) -> dict[int, Array]:
        return self._cells.by_item


class _Cells:
    """The sources' own candidates, looked up by value or by item. Every view of the sources shares these lists."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @cached_property
    def _by_value(self) -> tuple[Array, Array]:
        order = np.argsort(self.table.all.value, kind="stable")
        return self.table.all.value[order], order

    def find(self, fact: Fact) -> int | None:
        values, order = self._by_value
        value = float(fact.value)
        low, high = np.searchsorted(
            values, [value - abs(value) * 1e-12, np.nextafter(value + abs(value) * 1e-12, np.inf)]
        )
        for at in order[low:high].tolist():
            if _is(self.table.origins[at], fact):
                return int(at)
        return None

    @cached_property
    def by_item(self) -> dict[int, Array]:
        """For each item, the cells that give its level: the main statements' first, then the plainest labels."""
        facts = self.table.all
        found: dict[int, list[tuple[float, int, int]]] = defaultdict(list)
        plain = (facts.item != 0) & (facts.prose + facts.relation + facts.operation + facts.basis + facts.forecast == 0)
        for at in np.flatnonzero(plain & (facts.narrowed == 0)).tolist():
            series = self.table.origins[at].series
            found[int(facts.item[at])].append((-facts.primary[at], len(series.name) + len(series.heading), at))
        return {item: np.array([at for *_, at in sorted(listed)]) for item, listed in found.items()}


def _is(origin: object, fact: Fact) -> bool:
    return isinstance(origin, Entry) and origin.series.label == fact.label and origin.fact() == fact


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
    kept = indexes[0].prepared(_combinations)
    if (sources := kept.get(indexes)) is None:
        if len(kept) >= _SETS_KEPT:
            kept.clear()
        sources = kept[indexes] = Sources(indexes)
    return sources
