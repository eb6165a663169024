"""The rows of a table as typed columns: groups, dates and measures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.rows.lexicon import COLUMNS, country_words, spelt_out
from boundary_gate.engine.profile import Kind, Profile
from boundary_gate.engine.wording import label_words
from boundary_gate.language.parse.periods import When
from boundary_gate.model.document import Row
from boundary_gate.sources.facts.calendar import Calendar
from boundary_gate.sources.readers.fields import words


@dataclass(eq=False)
class Group:
    """A column that says what each row is about."""

    header: str
    values: Sequence[str]
    codes: Array
    """For each row, the number of its value."""

    @cached_property
    def header_words(self) -> tuple[str, ...]:
        return (*label_words(self.header), *spelt_out(self.header))

    @cached_property
    def is_unique(self) -> bool:
        return len(self.values) == len(self.codes)

    @cached_property
    def divides_quantities(self) -> bool:
        """Its values are currencies, units or metrics, so rows that differ in it cannot be taken together."""
        return len(self.values) > 1 and not COLUMNS["kinds"].isdisjoint(words(self.header)[-1:])

    def words_of(self, value: int) -> tuple[str, ...]:
        label = self.values[value]
        return (*label_words(label), *country_words(label, self.header))

    @cached_property
    def postings(self) -> dict[int, list[int]]:
        """For each word's code, the values that have it."""
        found: dict[int, list[int]] = defaultdict(list)
        for value in range(len(self.values)):
            for word in dict.fromkeys(self.words_of(value)):
                found[code(word)].append(value)
        return dict(found)

    def having(self, values: Sequence[int]) -> Array:
        """Which rows have one of these values."""
        chosen = np.zeros(len(self.values), bool)
        chosen[list(values)] = True
        rows: Array = chosen[self.codes]
        return rows


class Sample(NamedTuple):
    """A cell that stands for all those of its column that have its unit."""

    profile: Profile
    kind: Kind


@dataclass(eq=False)
class Measure:
    """A column of numbers, or the sum of several."""

    header: str
    words: tuple[str, ...]
    values: Array
    """NaN where a row has none."""
    units: Array
    """For each row, the number of its sample."""
    samples: list[Sample]
    ids: Array
    """For each row, its cell's number among the document's candidates, or -1."""
    when: When | None = None
    """The period in its header."""
    adds_up: bool = True
    is_average: bool = False
    is_count: bool = False
    idle: Array | None = None
    """The rows that have no value because none applies, as a cancelled sailing has no passengers."""
    weights: list["Measure"] = field(default_factory=list)
    """The counts that its mean may be weighted by, the likeliest first."""
    parts: tuple["Measure", ...] = ()

    @cached_property
    def is_whole(self) -> bool:
        return bool(np.all(np.isnan(self.values) | (self.values == np.round(self.values))))

    @cached_property
    def is_flag(self) -> bool:
        """Many rows have 0, so that the others are "the late ones" or "the reopened ones"."""
        return bool(0.15 < np.mean(self.values == 0) < 1 and not np.any(self.values < 0))


class Dates(NamedTuple):
    """The first and the last day of each row's period, as ordinals. Both are 0 for a row with none."""

    first: Array
    last: Array
    years: tuple[int, ...]
    """Latest first. Empty if the rows give no year."""
    longest: int
    """The days of the longest period."""


@dataclass(eq=False)
class Frame:
    """One table, or several that are parts of one list."""

    number: int
    """Its first table's, in its document."""
    source: str
    rows: Sequence[Row]
    groups: list[Group]
    measures: list[Measure]
    dates: Dates | None
    counted: Array
    """Which rows are no totals of others."""
    title: tuple[str, ...]
    calendar: Calendar
    records: bool
    partial: bool
    when: When | None = None
    """The period that stands over all its rows."""
    families: list[Measure] = field(default_factory=list)
    """Sums across like columns."""

    @cached_property
    def size(self) -> int:
        return int(self.counted.sum())

    @cached_property
    def vocabulary(self) -> frozenset[int]:
        """The codes of the words that name its columns and its rows."""
        headers = (word for each in self.measures for word in each.words)
        return frozenset(map(code, headers)).union(*(group.postings for group in self.groups))
