"""The rows that have a value in a column, and those that have none."""

from collections.abc import Iterator

import numpy as np

from boundary_gate.engine.candidates.rows.conditions import Condition
from boundary_gate.engine.candidates.rows.frame import Frame, packed

_FEWEST, _LEAST_SHARE = 3, 0.1  # fewer empty cells are lost readings, and no kind of row
_MOST_COLUMNS = 3


def by_gaps(frame: Frame) -> Iterator[Condition]:
    """An empty price may mean "unsold" and an empty rent "vacant", which no word of the table says."""
    gapped = [each for each in frame.measures if frame.records and each.has_gaps and each.idle is None]
    for measure in gapped if len(gapped) <= _MOST_COLUMNS else ():
        empty = np.isnan(measure.values) & frame.counted
        if empty.sum() >= max(_FEWEST, _LEAST_SHARE * frame.size):
            yield Condition("several", f"rows with {measure.header}", (), packed(~empty), 0.1)
            yield Condition("several", f"rows with no {measure.header}", (), packed(empty), -0.05)
