"""Everything known from one document."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

from boundary_gate.language.claims.abbreviations import find_abbreviations
from boundary_gate.language.parse.tokens import rough_terms
from boundary_gate.model.document import Document
from boundary_gate.model.records import Fact
from boundary_gate.sources.facts.calendar import Calendar, read_calendar
from boundary_gate.sources.facts.entries import Entry, Series
from boundary_gate.sources.facts.prose import Prose
from boundary_gate.sources.facts.settings import Settings
from boundary_gate.sources.facts.tables import Tables

T = TypeVar("T")
_PASSAGES_SAMPLED = 300


class FactIndex:
    """The facts of one document. What it works out on demand depends on the document alone, so threads can share it."""

    def __init__(self, document: Document, settings: Settings) -> None:
        self.document, self.settings = document, settings
        self.name, self.warnings = document.name, document.warnings
        self.tables = Tables(document, settings)
        self.prose = Prose(document, settings)
        self._prepared: dict[object, Any] = {}

    def __reduce__(self) -> tuple[type["FactIndex"], tuple[Document, Settings]]:
        return FactIndex, (self.document, self.settings)

    def prepared(self, prepare: Callable[["FactIndex"], T]) -> T:
        """What a function makes of this document, made once."""
        if prepare not in self._prepared:
            self._prepared.setdefault(prepare, prepare(self))
        made: T = self._prepared[prepare]
        return made

    def provide(self, made: Mapping[Callable[["FactIndex"], Any], Any]) -> None:
        """Take what some functions make of this document, as from a cache."""
        self._prepared.update(made.items())

    @cached_property
    def calendar(self) -> Calendar:
        dated = [passage.text for passage in self.document.passages if "20" in passage.text or "19" in passage.text]
        sample = " ".join((self.document.opening, *dated[:_PASSAGES_SAMPLED]))
        calendar = read_calendar(sample, (table.periods for table in self.tables))
        return calendar if calendar.latest else calendar._replace(latest=self.settings.period)

    @cached_property
    def abbreviations(self) -> tuple[tuple[frozenset[str], frozenset[str]], ...]:
        """Each name that it abbreviates, with the abbreviation."""
        pairs = dict.fromkeys(pair for passage in self.document.passages for pair in find_abbreviations(passage.text))
        return tuple((long - self.settings.entity or long, short) for long, short in pairs)

    @cached_property
    def opening_terms(self) -> set[str]:
        return rough_terms(self.document.opening)

    def parts(self) -> Iterator[int]:
        """A number for each row, but those of long tables, and for each passage."""
        yield from self.tables.kept_rows()
        yield from range(self.tables.row_count, self.tables.row_count + len(self.document.passages))

    def entries(self, part: int) -> list[Entry]:
        """The figures of one row or passage. Nothing else is parsed for them but the headers of the row's table."""
        passage = part - self.tables.row_count
        found = self.tables.row(part) if passage < 0 else self.prose.read(passage)
        return [entry for series in found for entry in (*series.entries, *series.parts)]

    def series(self) -> Iterator[Series]:
        yield from (series for number in range(self.tables.row_count) for series in self.tables.row(number))
        yield from (series for at in range(len(self.document.passages)) for series in self.prose.read(at))

    def facts(self) -> Iterator[Fact]:
        """Every fact: the tables' first, then the passages'."""
        return (entry.fact() for series in self.series() for entry in series.entries)
