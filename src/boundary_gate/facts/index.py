"""Everything known from one document, arranged for looking up by word."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cached_property, lru_cache

from boundary_gate.claims.figure import Terms
from boundary_gate.claims.window import Window, label_words, raise_to
from boundary_gate.document import Document
from boundary_gate.facts.abbreviations import find_abbreviations
from boundary_gate.facts.calendar import read_calendar
from boundary_gate.facts.entries import Series
from boundary_gate.facts.prose import Prose
from boundary_gate.facts.settings import Settings, usual_scale
from boundary_gate.facts.tables import TableFacts
from boundary_gate.model import Fact
from boundary_gate.parse.tokens import label_terms, rough_terms
from boundary_gate.parse.vocabulary import is_specific

_FEW_PASSAGES = 30  # a lone table among so few is what they are about
_NOT_DIGITS = re.compile(r"\D+")


def digits_of(text: str) -> str:
    """A number's digits alone, which are the same at any scale."""
    return _NOT_DIGITS.sub("", text).strip("0")


def _table_window(series: Series) -> Window:
    window: Window = {}
    for terms, weight in ((label_words(series.label) | series.name, 1.0), (series.section, 0.7), (series.title, 0.4)):
        raise_to(window, terms, weight)
    return window


class FactIndex:
    """The facts of one document."""

    def __init__(self, document: Document, settings: Settings) -> None:
        self.document, self.settings = document, settings
        self.name, self.warnings = document.name, document.warnings
        self._tables = [TableFacts(table, self.name, group, settings) for group, table in enumerate(document.tables)]
        if len(self._tables) == 1 and len(document.passages) < _FEW_PASSAGES:
            self._tables[0].take_topic(set().union(*(rough_terms(passage.text) for passage in document.passages)))
        self._by_table = [list(table.series()) for table in self._tables]
        self.series = [series for table in self._by_table for series in table]
        self.prose = Prose(document.passages, self.name, len(self._tables), settings)
        sample = " ".join((document.opening, *(passage.text for passage in self.prose.passages[:300])))
        self.calendar = read_calendar(sample, (table.periods for table in self._tables))
        if settings.period and not self.calendar.latest:
            self.calendar = self.calendar._replace(latest=settings.period)
        self.compare_periods = lru_cache(maxsize=4096)(self.calendar.compare)
        self.usual_scale = usual_scale(document)
        self.postings: dict[str, list[Series]] = defaultdict(list)
        for series in self.series:
            for term in series.name | series.section:
                self.postings[term].append(series)
            if not any(map(is_specific, series.name)):
                for term in series.title - series.section - series.name:
                    self.postings[term].append(series)
        self.postings = dict(self.postings)

    def __reduce__(self) -> tuple[type["FactIndex"], tuple[Document, Settings]]:
        return FactIndex, (self.document, self.settings)

    @property
    def is_short(self) -> bool:
        """Whether it holds so few figures that a loose match of words still points to one."""
        return self.prose.short and len(self.series) < 400

    @cached_property
    def vocabulary(self) -> list[str]:
        """The plain words of its labels and passages."""
        titles = {term for table in self._tables for term in table.title}
        return sorted(term for term in {*self.postings, *self.prose.postings, *titles} if term.isalnum())

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset((*self.vocabulary, *self.postings, *self.prose.postings, *self.settings.entity)).union(
            *(t.title for t in self._tables)
        )

    @cached_property
    def abbreviations(self) -> tuple[tuple[Terms, Terms], ...]:
        """The short names that it defines, as in "North America (NA)"."""
        return tuple(
            dict.fromkeys(pair for passage in self.document.passages for pair in find_abbreviations(passage.text))
        )

    @cached_property
    def windows(self) -> list[tuple[Series, Window]]:
        """Each series of a short document, with the words around it."""
        prose = (series for at in range(len(self.prose.passages)) for series in self.prose.read(at))
        return [
            (series, series.window() if series.window else _table_window(series)) for series in (*self.series, *prose)
        ]

    @cached_property
    def word_rarity(self) -> dict[str, float]:
        """From 1 for a word that stands by one figure, down towards 0 for one that stands by all."""
        counts: dict[str, float] = defaultdict(float)
        for _, window in self.windows:
            for word, weight in window.items():
                counts[word] += weight
        size = len(self.windows) + 2
        return {word: math.log(1 + size / max(1, count)) / math.log(1 + size) for word, count in counts.items()}

    def table(self, group: int) -> list[Series]:
        return self._by_table[group]

    def knows(self, term: str) -> bool:
        return term in self._known

    def is_named(self, terms: Set[str]) -> bool:
        """Whether these words name the company that it is about."""
        entity = self.settings.entity
        by_file_name = not terms.isdisjoint(label_terms(self.name.rpartition("/")[2])[:1]) and len(self.series) > 400
        return bool(entity) and (2 * len(entity & terms) >= len(entity) or by_file_name)

    def may_own(self, owner: str) -> bool:
        """Whether a name in the possessive may be its company, or a part of it."""
        opening = self.document.opening.lower()
        return (
            self.knows(owner)
            or owner in opening
            or owner in self.name.lower()
            or any(t.startswith(owner) for t in self.settings.entity)
        )

    @cached_property
    def _by_digits(self) -> dict[str, list[Series]]:
        found: dict[str, list[Series]] = defaultdict(list)
        for series in self.series:
            for cell in series.quote().split(" | "):
                found[digits_of(cell)].append(series)
        return dict(found)

    def holding(self, digits: str) -> list[Series]:
        """The series of the rows that have a cell with these digits."""
        return self._by_digits.get(digits, [])

    def states(self, fact: Fact) -> bool:
        """Whether a fact from an earlier report is one of this document's."""
        if fact.source != self.name:
            return False
        found = [*self._by_label.get(fact.label, ()), *self.prose.at_place(fact.page, fact.cell, fact.quote)]
        value = float(fact.value)
        same = (
            entry for series in found for entry in series.entries if math.isclose(entry.value, value, rel_tol=1e-12)
        )
        return any(
            entry.series.label == fact.label and (entry.when and entry.when.public()) == fact.period for entry in same
        )

    @cached_property
    def _by_label(self) -> dict[str, list[Series]]:
        found: dict[str, list[Series]] = defaultdict(list)
        for series in self.series:
            found[series.label].append(series)
        return dict(found)

    def facts(self) -> Iterator[Fact]:
        """Every fact: the tables' first, then the passages'."""
        prose = (series for at in range(len(self.prose.passages)) for series in self.prose.read(at))
        for series in (*self.series, *prose):
            for entry in series.entries:
                yield entry.fact()
