"""Everything known from one document, arranged for looking up by word."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Set
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.model.document import Document
from boundary_gate.model.records import Fact
from boundary_gate.sources.facts.entries import Series
from boundary_gate.sources.facts.outline import Outline, make_outline
from boundary_gate.sources.facts.prose import Prose
from boundary_gate.sources.facts.settings import Settings
from boundary_gate.sources.facts.tables import Tables
from boundary_gate.sources.facts.windows import Wording

T = TypeVar("T")
_NOT_DIGITS = re.compile(r"\D+")
_REMEMBERED = 2000


def digits_of(text: str) -> str:
    """A number's digits alone, which are the same at any scale."""
    return _NOT_DIGITS.sub("", text).strip("0")


class FactIndex:
    """The facts of one document. What it works out on demand depends on the document alone, so threads can share it."""

    def __init__(self, document: Document, settings: Settings, outline: Outline | None = None) -> None:
        self.document, self.settings = document, settings
        self.name, self.warnings = document.name, document.warnings
        self.tables = Tables(document, settings)
        self.outline = outline = outline or make_outline(document, self.tables, settings)
        self.prose = Prose(document, outline, settings)
        self.calendar, self.usual_scale = outline.calendar, outline.usual_scale
        self.compare_periods = lru_cache(maxsize=4096)(self.calendar.compare)
        self.is_short = outline.few_passages and outline.few_series
        """Whether it holds so few figures that a loose match of words still points to one."""
        self.abbreviations = tuple(
            (frozenset(long) - settings.entity or frozenset(long), frozenset(short))
            for long, short in outline.abbreviations
        )
        self._known = frozenset((*outline.rows, *outline.passages, *outline.title_terms, *settings.entity))
        self._answers: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple[type["FactIndex"], tuple[Document, Settings, Outline]]:
        return FactIndex, (self.document, self.settings, self.outline)

    def remember(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """The answer to a question about this document that many checks ask."""
        answer: T | None = self._answers.get(key)
        if answer is None:
            if len(self._answers) > _REMEMBERED:
                self._answers.clear()
            answer = self._answers[key] = work_out()
        return answer

    def series_with(self, term: str) -> list[Series]:
        """The series of the rows that have a term."""
        return [series for number in self.outline.rows.get(term, ()) for series in self.tables.row(number)]

    def knows(self, term: str) -> bool:
        return term in self._known

    def abbreviates(self, term: str) -> bool:
        """Whether a word is part of a name that it has an abbreviation for."""
        return any(term in long for long, _ in self.abbreviations)

    @cached_property
    def vocabulary(self) -> list[str]:
        """The plain words of its labels and passages."""
        return sorted(term for term in self._known if term.isalnum())

    def _all_series(self) -> Iterator[Series]:
        yield from (series for number in range(self.tables.row_count) for series in self.tables.row(number))
        yield from (series for at in self.outline.with_figures for series in self.prose.read(at))

    @cached_property
    def wording(self) -> Wording:
        """For a short document: the words around each of its figures."""
        tables = [list(self.tables.of_group(group)) for group in range(len(self.document.tables))]
        return Wording(tables, [series for at in self.outline.with_figures for series in self.prose.read(at)])

    def is_named(self, terms: Set[str]) -> bool:
        """Whether these words name the company that it is about, in full or as a long document's file name does."""
        entity = self.settings.entity
        by_file_name = not self.is_short and not terms.isdisjoint(label_terms(self.name.rpartition("/")[2])[:1])
        return bool(entity) and (2 * len(entity & terms) >= len(entity) or by_file_name)

    def may_own(self, owner: str) -> bool:
        """Whether a name in the possessive may be its company, or a part of it."""
        in_name = owner in self.name.lower() or any(term.startswith(owner) for term in self.settings.entity)
        return self.knows(owner) or in_name or owner in self.document.opening.lower()

    @cached_property
    def _by_digits(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = defaultdict(list)
        for number, row in enumerate(row for table in self.document.tables for row in table.rows):
            for digits in {digits_of(cell.text) for cell in row.cells if cell}:
                found[digits].append(number)
        return dict(found)

    def holding(self, digits: str) -> list[Series]:
        """The series of the rows that have a cell with these digits."""
        return [series for number in self._by_digits.get(digits, ()) for series in self.tables.row(number)]

    def states(self, fact: Fact) -> bool:
        """Whether a fact from an earlier report is one of this document's."""
        return fact.source == self.name and self.remember(fact, lambda: self._states(fact))

    def _states(self, fact: Fact) -> bool:
        cells = fact.quote.split(" | ")
        in_tables = (series for cell in cells[::-1] if (digits := digits_of(cell)) for series in self.holding(digits))
        found = (
            series for group in (in_tables, self.prose.at_place(fact)) for series in group if series.label == fact.label
        )
        return any(
            entry.fact() == fact
            for series in found
            for entry in series.entries
            if math.isclose(entry.value, fact.value)
        )

    def facts(self) -> Iterator[Fact]:
        """Every fact: the tables' first, then the passages'."""
        return (entry.fact() for series in self._all_series() for entry in series.entries)
