"""What can be done with a column of numbers: added up, averaged by some weight, or combined with its neighbours."""

from collections.abc import Sequence

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.rows.derived import differences, families, priced, products
from boundary_gate.engine.candidates.rows.frame import Frame, Group, Measure
from boundary_gate.engine.candidates.rows.lexicon import COLUMNS
from boundary_gate.engine.profile import IS_PERCENT, IS_POINTS, RELATIONS
from boundary_gate.sources.readers.fields import words

_MOST_WEIGHTS = 2
_MOST_STATES = 12  # values of a column that may say why a cell is empty
_FEWEST_SERIAL, _SAMPLED = 6, 5000
_LONG_STEP = 10  # ids seldom skip so many, where a sorted column of counts does


def names_rows(measure: Measure) -> bool:
    """Whether its numbers are ids or ranks: by its header, or since they count up from row to row, or in rounds."""
    if not measure.is_whole or measure.samples[0].kind.unit:
        return False
    said = words(measure.header)
    if not COLUMNS["ids"].isdisjoint(said[-1:]) and "per" not in said:
        return True
    values, counts = np.unique(measure.values[:_SAMPLED], return_counts=True)
    if len(values) > 2 and np.all(np.diff(values) == 1) and counts.min() == counts.max() > 1:
        return bool(counts.sum() >= 2 * _FEWEST_SERIAL)  # as the week does, in a row for each team and week
    steps = np.diff(measure.values[:200])
    if len(steps) < _FEWEST_SERIAL or not np.all(steps > 0):
        return False
    return bool(np.median(steps) <= 3 < measure.values[-1] and np.mean(steps > _LONG_STEP) < 0.25)


def classify(frame: Frame) -> None:
    for measure in frame.measures:
        profile, kind = measure.samples[0]
        said = {*words(measure.header), *measure.header.lower().replace("_", " ").split()}
        is_extreme = not COLUMNS["extremes"].isdisjoint(words(measure.header)[:1]) or "max" in said
        is_level = is_extreme or not COLUMNS["levels"].isdisjoint(said)
        is_rate = profile.dimension in (IS_PERCENT, IS_POINTS) or (kind.fraction and np.nanmax(measure.values) <= 1)
        measure.is_average = not COLUMNS["averages"].isdisjoint(said) or profile.relation == RELATIONS.index("average")
        is_per_share = profile.per_share and (kind.unit or not measure.is_whole)  # a headcount is marked so, too
        measure.pools = COLUMNS["unpooled"].isdisjoint(said)
        measure.adds_up = measure.pools and not (is_level or is_rate or measure.is_average or is_per_share)
        measure.is_count = measure.adds_up and measure.is_whole and not (kind.unit or kind.currency)
        measure.is_count &= not np.any(measure.values < 0)
        measure.is_of_date = _is_of_date(measure.values, frame)
        measure.idle = _idle(measure.values, frame.groups)
    if all(each.is_of_date for each in frame.measures):  # then the rows may just be alike
        for measure in frame.measures:
            measure.is_of_date = False
    pairs = priced(frame.measures) if frame.records else []
    for _, price in pairs:
        price.adds_up = price.is_count = False
    counts = [each for each in frame.measures if each.is_count and not each.is_flag]
    for measure in frame.measures if frame.records else ():
        if not measure.adds_up:
            measure.weights = _weights(measure, counts, frame.measures)
    for quantity, price in pairs[::-1]:
        price.weights = [quantity, *(each for each in price.weights if each is not quantity)][:_MOST_WEIGHTS]
    if frame.records:
        frame.families, frame.derived = families(frame), [*products(frame, pairs), *differences(frame)]


def _is_of_date(values: Array, frame: Frame) -> bool:
    if not (frame.records and frame.dates) or frame.add_row:
        return False
    days, first, day = np.unique(frame.dates.first, return_index=True, return_inverse=True)
    return 2 * len(days) <= len(values) and np.array_equal(values[first][day], values) and len(np.unique(values)) > 3


def _idle(values: Array, groups: Sequence[Group]) -> Array | None:
    """The empty cells, if they are just those of the rows in one state, such as "cancelled"."""
    empty: Array = np.isnan(values)
    if empty.sum() < 3:
        return None
    states = (group for group in groups if len(group.values) <= _MOST_STATES)
    is_state = (
        np.array_equal(group.codes == group.codes[empty.argmax()], empty)
        for group in states
        if not COLUMNS["states"].isdisjoint(words(group.header))
    )
    return empty if any(is_state) else None


def _weights(measure: Measure, counts: Sequence[Measure], columns: list[Measure]) -> list[Measure]:
    """Of the same period. First those that share a word with it, then those named as counts, then the nearest."""

    def rank(count: Measure) -> tuple[bool, bool, int]:
        apart = columns.index(measure) - columns.index(count)
        is_named = not COLUMNS["counts"].isdisjoint(words(count.header))
        return set(count.words).isdisjoint(measure.words), not is_named, apart if apart > 0 else len(columns) - apart

    return sorted((count for count in counts if count.when == measure.when), key=rank)[:_MOST_WEIGHTS]
