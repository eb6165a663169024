"""The rows of a table as typed columns: groups, dates and measures."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.rows.lexicon import (
    ALL_BUT,
    COLUMNS,
    NO,
    PACKS,
    PROFITS,
    STATISTICS,
    SUBTOTALS,
    YES,
    country_words,
    long_form,
    spelt_out,
)
from boundary_gate.engine.profile import Kind, Profile
from boundary_gate.engine.wording import Place, Wording, add, cell_wording, importance, label_words
from boundary_gate.language.parse.headers import read_header
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.units import unit_named
from boundary_gate.model.document import Row
from boundary_gate.sources.facts.calendar import Calendar
from boundary_gate.sources.facts.long import Names
from boundary_gate.sources.readers.fields import words

_ID_PART = re.compile(r"\d+|[^\W\d_]+|[^\w -]")
_NUMBERED = re.compile(r"(?![\d,]+(?:\.\d+)?$).*\d")
_MOST_SHORT = 12
_SERIAL = re.compile(r"(\D{0,12})(\d{1,3})")
_PERIOD_NAMES = ((1, "day"), (7, "week"), (31, "month"), (92, "quarter"), (366, "year"))


def id_key(label: str) -> tuple[str, ...]:
    """The same for "GLP-1", "GLP 1" and "glp1"."""
    return tuple(_ID_PART.findall(label.lower()))


def _is_unit(label: str) -> bool:
    return bool(read_header(label).unit or unit_named(label) or "/" in label or label.lower() in PACKS)


def packed(rows: Array) -> int:
    """Some rows as the bits of a number, which are far quicker to intersect, count and compare than an array."""
    return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")


@dataclass(eq=False)
class Group:
    """A column that says what each row is about."""

    header: str
    values: Sequence[str]
    codes: Array
    """For each row, the number of its value."""
    names: Names | None = None
    """Where its values are too many to match word by word."""
    is_dates: bool = False
    _rows: dict[int, int] = field(default_factory=dict)

    @cached_property
    def header_words(self) -> tuple[str, ...]:
        return (*label_words(self.header), *spelt_out(self.header))

    @cached_property
    def is_unique(self) -> bool:
        return len(self.values) == len(self.codes)

    @cached_property
    def divides_quantities(self) -> bool:
        """Its values are currencies, units or metrics, so rows that differ in it cannot be taken together."""
        said = words(self.header)
        if self.names or len(self.values) < 2 or COLUMNS["kinds"].isdisjoint(said[-1:]):
            return False
        # A unit may as well be a ward, a flat or a part of a business.
        return not said[-1].startswith("unit") or any(map(_is_unit, self.values[:20]))

    @cached_property
    def mixes_statistics(self) -> bool:
        """Its rows are such as a baseline, a change and a count, or a balance and its movements."""
        found = [STATISTICS.intersection(words(value)) for value in (() if self.names else self.values)]
        return len({each for each in found if each}) > 1 and 2 * sum(map(bool, found)) >= len(found)

    @cached_property
    def is_yes_or_no(self) -> bool:
        own = self.header.lower()
        return len(self.values) < 12 and {value.lower() for value in self.values} <= YES | NO | {"", own, f"not {own}"}

    @cached_property
    def items(self) -> Array | None:
        """Each row's item, in a statement of income. "Sales" beside "R&D" alone may be two departments."""
        found = [min((it for it in self.words_of(at) if it[0] == "@"), default="") for at in self._few]
        return None if PROFITS.isdisjoint(found) else np.array([code(it) if it else 0 for it in found])[self.codes]

    @cached_property
    def opposites(self) -> dict[str, list[int]]:
        """The words that mean all but some values, as "open" does beside "closed" and "unpaid" beside "paid"."""
        said = [words(self.values[at]) for at in self._few]
        listed = {f"un{it[0]}": frozenset(it) for it in said if len(it) == 1 and it[0].endswith(("ed", "id"))} | ALL_BUT
        found = {word: [at for at, it in enumerate(said) if not but.isdisjoint(it)] for word, but in listed.items()}
        return {word: values for word, values in found.items() if values and not any(word in it for it in said)}

    @property
    def _few(self) -> range:
        return range(0 if self.names else len(self.values))

    def count_in(self, rows: int) -> int:
        """How many of its values these rows have."""
        return sum(bool(rows & self.rows_of(at)) for at in self._few)

    @cached_property
    def ids(self) -> dict[tuple[str, ...], int]:
        """The values such as "MW-4" and "6.4.0", whose digits running text does not keep as words."""
        values = () if self.names else enumerate(self.values)
        found = {id_key(label): at for at, label in values if len(label) < 24 and _NUMBERED.match(label)}
        if found and self.numbering:  # "bay 3" is "B3" under "bay"
            names = [name for word in words(self.header)[:1] for name in (word, long_form(word))]
            return {(name, str(number)): at for at, number in enumerate(self.numbering[0]) for name in names} | found
        return found

    @cached_property
    def short_forms(self) -> list[tuple[int, str]]:
        """The values that may be initials, in lower case. Two letters are some two words' by chance."""
        values = enumerate(self.values if len(self.values) <= _MOST_SHORT else ())
        return [(at, label.lower()) for at, label in values if 2 < len(label) < 6 and label.isalpha()]

    @cached_property
    def numbering(self) -> tuple[list[int], frozenset[str]] | None:
        """Where its values are such as "W36" and "W37": the number of each, and the words for what they number."""
        found = [] if self.names else list(filter(None, map(_SERIAL.fullmatch, self.values)))
        if not 2 < len(found) == len(self.values) or len({each[1] for each in found}) > 1:
            return None
        return [int(each[2]) for each in found], frozenset((*self.header_words, *label_words(found[0][1])))

    def rows_of(self, value: int) -> int:
        if (rows := self._rows.get(value)) is None:
            rows = packed(self.codes == value)
            if not self.names:
                self._rows[value] = rows
        return rows

    def words_of(self, value: int) -> tuple[str, ...]:
        label = self.values[value]
        return (*label_words(label), *country_words(label, self.header))

    @cached_property
    def postings(self) -> dict[int, list[int]]:
        """For each word's code, the values that have it."""
        found: dict[int, list[int]] = defaultdict(list)
        for value in self._few:
            for word in dict.fromkeys(self.words_of(value)):
                found[code(word)].append(value)
        return dict(found)

    @cached_property
    def weights(self) -> list[dict[int, tuple[str, float]]]:
        """For each value, by their codes: its words, and how much each says that this value is meant."""
        return [
            {code(it): (it, importance(it) / len(self.postings[code(it)]) ** 0.5) for it in self.words_of(value)}
            for value in range(len(self.values))
        ]

    def called(self, labels: Set[str]) -> list[int]:
        """The values that are one of these labels, which are in lower case."""
        values = (at for label in labels for at in self.names.find(label)) if self.names else range(len(self.values))
        return [at for at in values if self.values[at].lower().strip(" :*") in labels]

    def having(self, values: Sequence[int]) -> Array:
        """Which rows have one of these values."""
        if len(values) < 2:
            return np.asarray(self.codes == (values[0] if values else -1))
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
    """A column of numbers, printed or worked out row by row."""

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
    pools: bool = True
    """Its rows may be taken together at all, as confidence limits and notes may not."""
    is_average: bool = False
    is_count: bool = False
    is_of_date: bool = False
    """The rows of each date all repeat one value, as depots do the day's snowfall."""
    idle: Array | None = None
    """The rows that have no value because none applies, as a cancelled sailing has no passengers."""
    weights: list["Measure"] = field(default_factory=list)
    """The counts that its mean may be weighted by, the likeliest first."""
    parts: tuple["Measure", ...] = ()
    sign: str = ""
    """How it is worked out, if no table prints it: "+", "-" or "×" of its `parts`, or "to" for a duration."""
    cues: tuple[str, ...] = ()
    """The words that ask for it then."""
    column: int = -1
    """Its place in a long table."""

    @cached_property
    def is_whole(self) -> bool:
        return bool(np.all(np.isnan(self.values) | (self.values == np.round(self.values))))

    @cached_property
    def typical(self) -> float:
        """The mean size of its numbers."""
        sizes = np.abs(self.values[~np.isnan(self.values)])
        return float(sizes.mean()) if len(sizes) else 0.0

    @cached_property
    def largest(self) -> float:
        return float(np.nan_to_num(np.abs(self.values)).max(initial=0))

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    @cached_property
    def has_both_signs(self) -> bool:
        return bool(np.any(self.values < 0) and np.any(self.values > 0))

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
    whole: tuple[int, int]
    """The first and the last day of all."""
    header: str = ""
    """Its column's, in a table with several columns of dates."""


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
    derived: list[Measure] = field(default_factory=list)
    """Products, differences and durations."""
    sums: dict[tuple[Measure, ...], Measure] = field(default_factory=dict)
    """All the sums across columns that have been made."""
    datings: list[Dates] = field(default_factory=list)
    """Each column of dates, if it has several."""
    wholes: int = 0
    """A bit for each row that is the whole of which others are segments, whether or not those add up to it."""
    parts: Sequence[Any] = ()
    """The tables of records that it is made of, for joining it to further pages."""
    pieces: Sequence[int] = ()
    """For joined frames: the rows of each one that has queries of its own."""
    name: str = ""
    """What tells it from its document's other frames with the same columns, such as its query's filter."""
    minutes: Array | None = None
    """Each row's time of day, from midnight."""
    naming: list[int] = field(default_factory=list)
    """The cells that only number their rows, among the document's candidates."""
    add_row: Callable[[Any, int], dict[int, int]] | None = None
    """For a long table: adds a row to a `TableBuilder`, and gives the number there of the cell in each column."""

    @cached_property
    def size(self) -> int:
        return int(self.counted.sum())

    @cached_property
    def all_rows(self) -> int:
        return packed(self.counted)

    def unpacked(self, rows: int) -> Array:
        data = np.frombuffer(rows.to_bytes(len(self.counted) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(data, count=len(self.counted), bitorder="little").view(bool)

    @cached_property
    def has_total(self) -> bool:
        """It prints a total, and not only subtotals."""
        labels = (" ".join(self.rows[at].labels).replace("-", "") for at in np.flatnonzero(~self.counted).tolist())
        return any(SUBTOTALS.isdisjoint(words(label)) for label in labels)

    @cached_property
    def periods(self) -> Group | None:
        """Its dates as a column, where several rows share one, so that the days or the months can be counted."""
        if not self.dates or self.add_row or not self.dates.first[self.counted].all():
            return None
        days, codes = np.unique(self.dates.first, return_inverse=True)
        length = 7 if self.dates.longest == 1 and np.all(np.diff(days) % 7 == 0) else self.dates.longest
        name = next((name for most, name in _PERIOD_NAMES if 0.9 * most <= length <= most), None)
        return Group(name, list(map(str, days)), codes) if name and len(days) < len(codes) else None

    @cached_property
    def calendar_groups(self) -> list[Group]:
        """The periods that its rows may be totalled by: its own, and the hours or the months that they fall in."""
        found = [self.periods] if self.periods else []
        if self.minutes is not None and not np.isnan(self.minutes).any():
            hours, codes = np.unique(
                self.minutes // 60 + 24 * (self.dates.first if self.dates else 0), return_inverse=True
            )
            found += [Group("hour", list(map(str, hours)), codes)] * (1 < len(hours) < len(codes))
        if self.dates and self.dates.longest == 1 and not self.add_row and self.dates.first[self.counted].all():
            days = np.datetime64("0000-12-31") + self.dates.first.astype("timedelta64[D]")
            months, codes = np.unique(days.astype("datetime64[M]"), return_inverse=True)
            found += [Group("month", list(map(str, months)), codes)] * (1 < len(months) < len(codes))
        return found

    @cached_property
    def kinds(self) -> list[Array]:
        """Rows that differ in one of these cannot be taken together."""
        found = [group.codes for group in self.groups if group.divides_quantities or group.mixes_statistics]
        if self.dates and self.dates.longest > 80 and all(len(group.values) < 2 for group in self.groups):
            found.append((self.dates.last - self.dates.first + 15) // 91)  # a series may have years and their quarters
        return [*found, self.unpacked(self.wholes).view(np.int8)] if self.wholes else found

    @cached_property
    def context(self) -> Wording:
        """The words that all its results have."""
        wording = cell_wording((), (), (), self.title)
        add(wording, (word for group in self.groups for word in group.header_words), Place.CONTEXT, near=0.45)
        return wording

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of a long table's labels, which its few candidates do not have."""
        worded = (group for group in self.groups if self.add_row and not group.names)
        return frozenset(word for group in worded for at in range(len(group.values)) for word in group.words_of(at))

    @cached_property
    def vocabulary(self) -> frozenset[int]:
        """The codes of the words that name its columns and its rows."""
        headers = (word for each in self.measures for word in each.words)
        return frozenset(map(code, headers)).union(*(group.postings for group in self.groups))
