"""The rows that have a value or a segment, and those that have none."""

from collections.abc import Iterator

import numpy as np

from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.conditions import NAMED, Condition
from boundary_gate.engine.candidates.rows.frame import Frame, Measure, packed

_FEWEST, _LEAST_SHARE = 3, 0.1  # fewer empty cells are lost readings, and no kind of row
_MOST_COLUMNS = 3
_WHOLE = 0.35


def by_gaps(frame: Frame) -> Iterator[Condition]:
    """An empty price may mean "unsold" and an empty rent "vacant", which no word of the table says."""
    for measure in _gapped(frame):
        if _is_often_empty(frame, measure):
            yield from _with_and_without(measure, 0.1, -0.05)


def by_lost_readings(asking: Asking, frame: Frame) -> Iterator[Condition]:
    """A few empty cells pick rows only for a figure whose sentence speaks of them."""
    if cue := asking.cues["missing"]:
        for measure in _gapped(frame):
            if not _is_often_empty(frame, measure):
                yield from _with_and_without(measure, cue - NAMED, cue - NAMED)


def by_wholeness(asking: Asking, frame: Frame) -> Iterator[Condition]:
    """A figure that names no segment is about the row that has none."""
    if frame.wholes:
        gain = _WHOLE + 0.5 * max(asking.cues["whole"], asking.cues["total"])
        yield Condition("named", "the whole", ("total",), frame.wholes, gain)
        yield Condition("several", "the segments", (), ~frame.wholes, 0.0)


def _gapped(frame: Frame) -> list[Measure]:
    gapped = [each for each in frame.measures if frame.records and each.has_gaps and each.idle is None]
    return gapped if len(gapped) <= _MOST_COLUMNS else []


def _is_often_empty(frame: Frame, measure: Measure) -> bool:
    return bool(np.isnan(measure.values[frame.counted]).sum() >= max(_FEWEST, _LEAST_SHARE * frame.size))


def _with_and_without(measure: Measure, filled: float, unfilled: float) -> Iterator[Condition]:
    empty = np.isnan(measure.values)
    yield Condition("several", f"rows with {measure.header}", (), packed(~empty), filled, filled=measure)
    yield Condition("several", f"rows with no {measure.header}", (), packed(empty), unfilled)
