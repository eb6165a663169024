"""A label that is printed once for several rows, to the left of their own labels."""

from collections.abc import Sequence

from boundary_gate.sources.readers.layout.lines import Line
from boundary_gate.sources.readers.layout.regions import Region
from boundary_gate.sources.readers.layout.words import Kind, is_total

_ALIGNED = 1.0


def take_spanning_labels(lines: Sequence[Line], region: Region) -> dict[int, str]:
    """The spanning label of each row, by its line. The labels are taken off the lines."""
    rows = sorted(region.rows)
    edge = max(lines[row].chunks[0].x0 for row in rows)
    if len(rows) < 4 or not all(_has_label_at(lines[row], edge) for row in rows):
        return {}
    outer = [
        at for at in range(region.body, region.stop) if lines[at].chunks and lines[at].chunks[0].x0 < edge - _ALIGNED
    ]
    is_clear = all(lines[at].chunks[0].x1 < edge and lines[at].chunks[0].kind <= Kind.DATE for at in outer)
    if not 1 < len(outer) < len(rows) or not is_clear or any(is_total(lines[at].chunks[0].text) for at in outer):
        return {}
    # Twice each label's place among the rows, as it may stand between two.
    places = [2 * sum(row < at for row in rows) - (at not in region.rows) for at in outer]
    if any(at not in region.rows and lines[at].gap_below(lines[at - 1]) > 0 for at in outer):
        return {}  # On a line of its own, it is a section's title.
    starts = [place // 2 for place in places] if places[0] == 0 else _centred(places, len(rows))
    if not starts:
        return {}
    labels = [lines[at].chunks.pop(0).text for at in outer]
    stops = [*starts[1:], len(rows)]
    return {row: label for label, start, stop in zip(labels, starts, stops, strict=True) for row in rows[start:stop]}


def _has_label_at(line: Line, edge: float) -> bool:
    return any(abs(chunk.x0 - edge) <= _ALIGNED and chunk.kind == Kind.TEXT for chunk in line.chunks[:2])


def _centred(places: list[int], count: int) -> list[int]:
    """The first row of each label, if the labels are in the middle of groups that take all the rows."""
    starts = [0]
    for place in places:
        if place < 2 * starts[-1]:
            return []
        starts.append(place - starts[-1] + 1)
    return starts[:-1] if starts[-1] == count else []
