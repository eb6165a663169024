"""Clues from the figures around one: a writer who quotes a fact goes on to quote what stands beside it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundary_gate.engine.match.loose.words import Clues
from boundary_gate.engine.match.values import equals, targets
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.calendar import Timing
from boundary_gate.sources.facts.entries import Entry

_REACH = 8  # figures on each side
_FADE = 0.8  # for each figure that stands between


class Anchor(NamedTuple):
    """A fact that a neighbouring figure seems to state."""

    entry: Entry
    weight: float
    beside: bool
    """The neighbour is in the figure's own sentence."""
    earlier: bool


def is_misdated(figure: Figure, entry: Entry, index: FactIndex) -> bool:
    """Whether both state a period, and not the same one."""
    apart = Timing.OTHER if entry.series.prose else Timing.INSIDE
    return figure.dating == Dating.STATED and entry.dated and index.compare_periods(figure.when, entry.when) <= apart


def stating(figure: Figure, index: FactIndex) -> list[Entry]:
    """The facts of a short source that have a figure's value."""
    return [
        entry
        for entry in index.wording.with_digits(figure.quantity.size, figure.quantity.step)
        if any(equals(figure.quantity, target, 0, None) for target, _ in targets(figure, entry.amount))
    ]


def anchors(figure: Figure, others: Sequence[Figure], index: FactIndex) -> list[Anchor]:
    before = [other for other in others if other.start < figure.start][::-1][:_REACH]
    after = [other for other in others if other.start > figure.start][:_REACH]
    found = []
    for side in (before, after):
        for between, other in enumerate(side):
            beside = other.sentence is figure.sentence
            if other.quantity.number != figure.quantity.number:
                entries = [entry for entry in stating(other, index) if not is_misdated(other, entry, index)]
                found += [Anchor(e, _FADE**between / len(entries), beside, side is before) for e in entries]
    return found


def neighbour_clues(entry: Entry, found: Sequence[Anchor]) -> Clues:
    clues: Clues = {}
    for anchor in found:
        for name in _links(entry, anchor):
            name = f"{name}-{'beside' if anchor.beside else 'nearby'}"
            clues[name] = max(clues.get(name, 0), anchor.weight)
    return clues


def _links(entry: Entry, anchor: Anchor) -> Iterator[str]:
    mine, theirs = entry.series, anchor.entry.series
    if entry is anchor.entry:
        yield "stated"
    elif mine.group != theirs.group:
        if mine.prose and theirs.prose and mine.group - theirs.group == (1 if anchor.earlier else -1):
            yield "next-passage"
    elif mine.figure and theirs.figure:
        yield "passage-quoted"
        if (
            mine.figure.sentence is theirs.figure.sentence
            and (theirs.figure.start < mine.figure.start) == anchor.earlier
        ):
            yield "order-kept"
    else:
        if mine.line == theirs.line:
            yield "row-quoted" if anchor.earlier else "row-quoted-next"
        if mine.column == theirs.column:
            yield "column-quoted"
