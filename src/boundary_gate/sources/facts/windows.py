"""The words around each figure of a short source, for matching it loosely."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from boundary_gate.language.claims.figure import NO_TERMS, Terms
from boundary_gate.language.claims.window import NEAR, Window, adjacent_words, label_words, raise_to, window_of
from boundary_gate.language.parse.quantities import find_quantities
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import is_physical
from boundary_gate.language.parse.vocabulary import SOFT, root
from boundary_gate.sources.facts.entries import Entry, Series
from boundary_gate.sources.facts.outline import leading_digits

_HIGHEST, _LOWEST, _DOSE = label_terms("high"), label_terms("low"), label_terms("dose")
_SOFT = frozenset(map(root, SOFT))
_SECTION, _TITLE = 0.7, 0.4


class Surroundings(NamedTuple):
    """The words of one series."""

    window: Window
    adjacent: tuple[str, str] = ("", "")
    row: Terms = NO_TERMS
    """The words that tell its row from the others of its table."""
    column: Terms = NO_TERMS
    telling: Terms = NO_TERMS
    """The words that tell it from the like figures of its sentence."""


class Wording:
    """A short document's series by their words, and its figures by their digits."""

    def __init__(self, tables: Sequence[Sequence[Series]], prose: Sequence[Series]) -> None:
        found = {series: fact for table in tables for series, fact in _in_table(table)}
        found |= dict(_in_prose(prose))
        self.facts = found
        self.rarity = _rarity([fact.window for fact in found.values()])
        """From 1 for a word that stands by one figure, down towards 0 for one that stands by all."""
        self.names: dict[tuple[int, str], set[Terms]] = defaultdict(set)
        """For each table: the names of its rows, and of its columns."""
        for series, fact in found.items():
            self.names[series.group, "row"].add(fact.row)
            self.names[series.group, "column"].add(fact.column)
        entries = [entry for series in found for entry in series.entries if 0 < abs(entry.number) < math.inf]
        self._entries = sorted(entries, key=lambda entry: leading_digits(abs(entry.number)))
        self._leading = [leading_digits(abs(entry.number)) for entry in self._entries]

    def with_digits(self, size: float, step: float) -> list[Entry]:
        """The figures that round to these digits at some power of ten."""
        if not 0 < size < math.inf:
            return []
        low, high = (leading_digits(size) * (1 + side * step / size) for side in (-0.501, 0.501))
        return self._entries[bisect_left(self._leading, low) : bisect_right(self._leading, high)]


def _rarity(windows: Sequence[Window]) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
    for window in windows:
        for word, weight in window.items():
            counts[word] += weight
    size = len(windows) + 2
    return {
        word: math.log(1 + size / max(1, count)) / math.log(1 + size) * (0.5 if word in _SOFT else 1)
        for word, count in counts.items()
    }


def _in_prose(prose: Sequence[Series]) -> Iterator[tuple[Series, Surroundings]]:
    figures = {series.figure: series for series in prose if series.figure}
    windows = {figure: window_of(figure) for figure in figures}
    own = {figure: {word for word in window if window[word] > NEAR} for figure, window in windows.items()}
    for figure, series in figures.items():
        others = (other for other in figure.sentence[:12] if other is not figure and other in own)
        alike = [own[f] for f in others if f.dimension == figure.dimension or not (f.unit and figure.unit)]
        telling = frozenset(word for word in own[figure].difference(*alike) if alike and not word[0].isdigit())
        yield series, Surroundings(windows[figure], adjacent_words(figure), telling=telling)


def _in_table(table: Sequence[Series]) -> Iterator[tuple[Series, Surroundings]]:
    ranks = _extremes(table)
    columns = _telling({s.column: label_words(s.header) | ranks.get(s.column, set()) for s in table})
    rows = _telling({s.line: label_words(s.label.removesuffix(s.header)) | s.row | s.section for s in table})
    for series in table:
        window: Window = {}
        raise_to(window, label_words(series.label) | series.name | ranks.get(series.column, set()), 1)
        raise_to(window, series.section, _SECTION)
        raise_to(window, series.title, _TITLE)
        yield series, Surroundings(window, row=rows[series.line], column=columns[series.column])


def _telling(names: Mapping[int, set[str]]) -> dict[int, Terms]:
    """The roots of each name, without those that all of several names have."""
    roots = {at: frozenset(map(root, name)) for at, name in names.items()}
    common = frozenset.intersection(*roots.values()) if len(roots) > 1 else NO_TERMS
    return {at: name - common for at, name in roots.items()}


def _extremes(table: Sequence[Series]) -> dict[int, set[str]]:
    """Of columns headed "750 mg" and "1.5 g", writers call one the low dose and the other the high."""
    sizes = {}
    for series in table:
        quantity = next((q for q in find_quantities(series.header) if is_physical(q.dimension)), None)
        if quantity and quantity.unit:
            sizes[series.column] = (quantity.unit.dimension, quantity.size * quantity.unit.size)
    if len(set(sizes.values())) < 2 or len({dimension for dimension, _ in sizes.values()}) > 1:
        return {}
    ends = {max(sizes.values()): _HIGHEST, min(sizes.values()): _LOWEST}
    return {column: {*ends.get(size, ()), *(_DOSE if size[0] == "mass" else ())} for column, size in sizes.items()}
