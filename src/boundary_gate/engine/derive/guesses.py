"""The calculations that a writer may have made from a short source, each with how likely it is.

No value is looked at here. A calculation is likely if the wording points to its operands, and they stand together.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from boundary_gate.engine.derive.terms import Term, combine, constant, growth, share, total
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS
from boundary_gate.sources.facts.entries import Entry

Pointing = Mapping[Entry, float]
"""How directly the wording points to each fact, from 0 to about 1."""

_SHARPNESS = 3.5
_MOST_POINTED_TO, _MOST_MATES = 8, 16
_SENTENCE, _PASSAGE, _ROW, _COLUMN = 0.7, 0.4, 0.7, 0.6  # what it adds to stand in the same one
_AS_WELL = 0.25  # rows that the wording fits within this of the best may be added up with it
_MONTHLY, _YEARLY = frozenset(label_terms("monthly, month")), frozenset(label_terms("annual, year"))


class Way(NamedTuple):
    """A way to make a figure of some facts."""

    rule: str
    relations: tuple[str | None, ...]
    """The wordings that may mean it."""
    quick: Callable[..., float]
    """On plain numbers, since most are tried only to be dropped."""
    full: Callable[..., Term]


class Guess(NamedTuple):
    likelihood: float
    way: Way
    operands: tuple[Entry, ...]


def _part(x: Term, rate: Term) -> Term:
    return replace(combine("*", x, combine("/", rate, constant(100))), formula=f"{x.formula} × {rate.formula}")


_ANY = (None, "change", "average", "sum", "share", "ratio")
GROWTH = Way("change", (None, "change"), lambda x, y: 100 * (x - y) / y, growth)
DIFFERENCE = Way("difference", (None, "change"), lambda x, y: x - y, partial(combine, "-"))
_SHARE = Way("share", (None, "share", "ratio", "average"), lambda x, y: 100 * x / y, share)
_SUM = Way("sum", (None, "sum", "share"), lambda *parts: sum(parts), lambda *parts: total(list(parts)))
_RATIO = Way("ratio", _ANY, lambda x, y: x / y, partial(combine, "/"))
_PRODUCT = Way("product", _ANY, lambda x, y: x * y, partial(combine, "*"))
_PART = Way("share", _ANY, lambda x, y: x * y / 100, _part)
_RAISED = Way("change", (None, "change"), lambda x, y: x + x * y / 100, lambda x, y: combine("+", x, _part(x, y)))
_LOWERED = Way("change", (None,), lambda x, y: x - x * y / 100, lambda x, y: combine("-", x, _part(x, y)))
_A_YEAR = Way("annualised", _ANY, lambda x: 12 * x, lambda x: combine("*", x, constant(12)))
_A_MONTH = Way("monthly", _ANY, lambda x: x / 12, lambda x: combine("/", x, constant(12)))


def _dimension(entry: Entry) -> str | None:
    unit = entry.unit or entry.currency
    return unit.dimension if unit else None


def may_be_in(figure: Figure, entry: Entry) -> bool:
    """Whether a fact is in the figure's unit. Stored data, and a handoff's own cells, often do not say."""
    theirs = _dimension(entry)
    unsaid = entry.series.records if theirs is None else theirs == MONEY and figure.tabular and not figure.unit
    return theirs == figure.dimension or unsaid


def _rates_of(figure: Figure, a: Entry, b: Entry) -> list[Way]:
    """What two like facts, in this order, can make that is a percentage, points or a multiple."""
    larger, rates = abs(a.value) > abs(b.value), [_dimension(entry) == PERCENT for entry in (a, b)]
    if figure.dimension == MULTIPLE:
        return [_RATIO] if larger else []
    if figure.dimension == POINTS:
        return [DIFFERENCE] if larger and (all(rates) or not (a.unit or b.unit)) else []
    if larger:
        return [DIFFERENCE, _SUM, GROWTH] if all(rates) else [GROWTH]
    return [GROWTH] if any(rates) else [GROWTH, _SHARE]


def _ways(figure: Figure, a: Entry, b: Entry) -> list[Way]:
    """What two facts, in this order, can make that is of the figure's kind."""
    alike = (a.unit == b.unit or not (a.unit and b.unit)) and (a.scale is None) == (b.scale is None)
    if figure.dimension in (PERCENT, POINTS, MULTIPLE):
        return _rates_of(figure, a, b) if alike else []
    if _dimension(a) == PERCENT or not may_be_in(figure, a):
        return []
    if _dimension(b) == PERCENT:
        return [_PART, _RAISED, _LOWERED]
    other_measure = a.unit != b.unit or (not a.unit and a.series.header != b.series.header)
    adds_up = alike and abs(a.value) > abs(b.value) and may_be_in(figure, b)
    return [_PRODUCT, _RATIO] * other_measure + [DIFFERENCE, _SUM] * adds_up


def _link(a: Entry, b: Entry) -> float:
    """How closely two facts stand together."""
    one, other = a.series, b.series
    if one.group != other.group:
        return 0
    if one.figure and other.figure:
        return _SENTENCE if one.figure.sentence is other.figure.sentence else _PASSAGE
    return _ROW if one.line == other.line else _COLUMN if one.column == other.column else 0


def _runs(cell: Entry, pointing: Pointing) -> Iterator[tuple[Entry, ...]]:
    """The figures that may be added up with one: its column, the rows of it that fit as well, and its row."""
    mine = cell.series
    block = [
        e for e in pointing if (e.series.group, e.unit) == (mine.group, cell.unit) and "total" not in e.series.name
    ]
    column = [e for e in block if e.series.column == mine.column and (mine.records or e.when == cell.when)]
    yield tuple(column)
    yield tuple(e for e in column if pointing[e] >= pointing[cell] - _AS_WELL)
    yield tuple(e for e in block if e.series.line == mine.line)


def _scored(figure: Figure, pointing: Pointing) -> Iterator[tuple[float, Way, tuple[Entry, ...]]]:
    top = heapq.nlargest(_MOST_POINTED_TO, (e for e in pointing if pointing[e] > 0), key=pointing.__getitem__)
    pairs: dict[tuple[Entry, Entry], float] = {}
    for a in top:
        mates = {b: pointing[b] + _link(a, b) for b in pointing if a.value != b.value}
        for b in heapq.nlargest(_MOST_MATES, mates, key=mates.__getitem__):
            pairs[a, b] = pairs[b, a] = pointing[a] + mates[b]
    yield from ((score, way, pair) for pair, score in pairs.items() for way in _ways(figure, *pair))
    if figure.dimension in (PERCENT, POINTS, MULTIPLE):
        return
    amounts = {entry: 2 * pointing[entry] + _COLUMN for entry in reversed(top) if may_be_in(figure, entry)}
    runs = {run: score for entry, score in amounts.items() for run in _runs(entry, pointing) if len(run) > 2}
    yield from ((score, _SUM, run) for run, score in runs.items())
    for way, span in ((_A_YEAR, _YEARLY), (_A_MONTH, _MONTHLY)):
        if not span.isdisjoint(figure.label):
            yield from ((score, way, (e,)) for e, score in amounts.items() if span.isdisjoint(e.series.name))


def guesses(figure: Figure, pointing: Pointing) -> list[Guess]:
    """The likeliest first. Their likelihoods come to 1."""
    scored = [each for each in _scored(figure, pointing) if figure.relation in each[1].relations]
    whole = sum(math.exp(_SHARPNESS * score) for score, _, _ in scored)
    found = (Guess(math.exp(_SHARPNESS * score) / whole, way, operands) for score, way, operands in scored)
    return sorted(found, key=lambda guess: -guess.likelihood)
