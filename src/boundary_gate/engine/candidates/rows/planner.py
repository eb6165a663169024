"""The queries that fit a figure's wording best. The weights here only keep the right one on the list."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.bounds import bounds_in, by_threshold, leading_rows, rankings_in, top_rows
from boundary_gate.engine.candidates.rows.conditions import NAMED, Condition, Mention, by_name, mentions
from boundary_gate.engine.candidates.rows.frame import Frame, Group, Measure
from boundary_gate.engine.candidates.rows.measures import across, may_be_added
from boundary_gate.engine.candidates.rows.periods import Timetable
from boundary_gate.engine.wording import importance
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS, TIME
from boundary_gate.sources.facts.calendar import Timing

_BEAM, _MOST_CONDITIONS = 10, 4
_COST, _COST_IF_WHOLE = 0.18, 0.1  # of each condition, and more of it beside a word such as "overall"
_CUED = 0.3
_COUNTED = 0.45
_RATES = (PERCENT, POINTS, MULTIPLE)


class Selection(NamedTuple):
    """Some rows of a frame."""

    conditions: tuple[Condition, ...]
    rows: Array
    size: int
    score: float


class Operation(NamedTuple):
    """What is done with some rows."""

    name: str
    """One of `OPERATIONS`, or "cell" for the value of a single row."""
    measure: Measure | None = None
    weight: Measure | None = None
    distinct: Group | None = None


class Plan(NamedTuple):
    frame: Frame
    selection: Selection
    operation: Operation
    score: float


class Planner:
    """Plans the queries of some figures over one frame."""

    def __init__(self, frame: Frame, askings: Sequence[Asking]) -> None:
        self.frame = frame
        self._timetable = Timetable(frame, frame.dates, askings) if frame.dates else None
        self._groups = [group for group in frame.groups if len(group.values) > 1]
        self._named = {id(each): [mentions(each, group) for group in self._groups] for each in askings}
        self._unnamed = [self._unnamed_values(at, group) for at, group in enumerate(self._groups)]
        self._uses = Counter(word for measure in frame.measures for word in measure.words)

    def _unnamed_values(self, at: int, group: Group) -> list[int]:
        found: Iterator[Mention] = (each for named in self._named.values() for each in named[at])
        named = {each.values[0] for each in found if len(each.values) == 1 and each.nearness > NAMED}
        return [value for value in range(min(len(group.values), 20)) if value not in named and group.values[value]]

    def plans(self, asking: Asking) -> Iterator[Plan]:
        frame, measures = self.frame, self._measures(asking)
        topic = 0.3 * asking.nearness(word for word in frame.title if importance(word) >= 1)
        operations = [*self._counts(asking)]
        operations += [(each, score + gain) for it, score in measures for each, gain in self._operations(asking, it)]
        for selection in self._selections(asking, [measure for measure, _ in measures]):
            is_settled = not frame.partial or any(each.settles for each in selection.conditions)
            if selection.size == 1:
                cells = [(Operation("sum" if it.parts else "cell", it), score + 0.12) for it, score in measures]
                # A row that is picked by its own name or date is counted only as a share of them all.
                is_named = any(it.settles or it.is_time for it in selection.conditions)
                is_counted = not frame.partial and (not is_named or asking.figure.dimension == PERCENT)
                found = cells + [pair for pair in operations if pair[0] == Operation("count") and is_counted]
            elif is_settled:
                found = [pair for pair in operations if self._is_meant(asking, selection, pair[0])]
            else:
                continue
            yield from (Plan(frame, selection, each, selection.score + score + topic) for each, score in found)

    def _is_meant(self, asking: Asking, selection: Selection, operation: Operation) -> bool:
        """A report's rows are often of different kinds or levels, so they are added only where the wording says so."""
        measure = operation.measure
        picks = any(each.selection != "named" or each.is_time for each in selection.conditions)
        if measure and any(each.text == f"{measure.header} over 0" for each in selection.conditions):
            return operation.name in ("mean", "median", "minimum")  # rows of 0 add nothing to a sum
        if operation.name == "sum" and measure and not measure.adds_up:  # only shares of one whole add up
            return picks and not any(each.is_time for each in selection.conditions)
        if self.frame.records or picks:
            return True
        if operation.name == "sum":
            is_stated = self.frame.size < len(self.frame.counted)
            return not is_stated and (asking.cues["total"] > 0 or asking.figure.dimension == PERCENT)
        return asking.cues[operation.name] >= _CUED

    def _selections(self, asking: Asking, measures: Sequence[Measure]) -> list[Selection]:
        frame, rankings = self.frame, list(rankings_in(asking))
        columns = [
            list(by_name(asking, *each))
            for each in zip(self._groups, self._named[id(asking)], self._unnamed, strict=True)
        ]
        columns.append(self._timetable.conditions(asking) if self._timetable else [])
        columns.append(list(by_threshold(asking, frame, list(bounds_in(asking)))))
        columns.append([leading for each in rankings if (leading := leading_rows(each, frame))])
        everything = Selection((), frame.counted, frame.size, 0.0)
        beam = [everything]
        cost = _COST + _COST_IF_WHOLE * asking.cues["whole"]
        columns = [[each._replace(gain=each.gain - cost) for each in options] for options in columns if options]
        for options in columns:
            beam = _best([*beam, *(found for one in beam for it in options if (found := self._narrowed(one, it)))])
        for ranking in rankings if not frame.partial else ():
            groups = [it for it in self._groups if not it.is_unique and asking.nearness(it.header_words) > NAMED]
            ranked = (
                (one, top_rows(ranking, measure, one.rows, group))
                for one in beam[:2]
                for measure in measures[:2]
                for group in groups[:2] or (None,)
                if not any(each.selection == "top" for each in one.conditions)
            )
            beam = _best([*beam, *(found for one, top in ranked if top and (found := self._narrowed(one, top)))])
        # The other words of a sentence may belong to other figures, so the plainest readings stay as well.
        alone = (self._narrowed(everything, it) for options in columns for it in options if it.gain > 0)
        return _best([*beam, *_best(list(filter(None, alone)))[:3], everything], 2 * _BEAM)

    def _narrowed(self, selection: Selection, condition: Condition) -> Selection | None:
        is_double_negative = condition.selection == "rest" and any(
            it.selection == "rest" for it in selection.conditions
        )
        if len(selection.conditions) >= _MOST_CONDITIONS or is_double_negative:
            return None
        rows = selection.rows & condition.rows
        size = int(np.count_nonzero(rows))
        if not size or (size == self.frame.size and not (condition.settles and self.frame.partial)):
            return None
        return Selection((*selection.conditions, condition), rows, size, selection.score + condition.gain)

    def _measures(self, asking: Asking) -> list[tuple[Measure, float]]:
        """Each column, and each sum across columns that the figure may mean, with how well it fits. Best first."""
        frame = self.frame
        named = {each: self._naming(asking, each.words) for each in frame.measures}
        found = [(each, score + self._suiting(asking, each)) for each, score in named.items()]
        for family in frame.families:
            own = sorted(asking.nearness(set(part.words) - set(family.words)) for part in family.parts)
            shared = max(asking.nearness(family.words), 0.5 * asking.cues["total"])
            if shared > NAMED or self._suiting(asking, family) > 0.2:
                found.append((family, 0.8 * shared + self._suiting(asking, family) - 0.1 - (own[-1] - own[0])))
        listed = [each for each, score in named.items() if score > 0.35 and (each.adds_up or not frame.records)]
        cue = max(asking.cues["together"], asking.cues["total"])
        if (
            cue
            and 1 < len(listed) < 6
            and may_be_added(listed)
            and all(it.parts != tuple(listed) for it in frame.families)
        ):
            score = min(named[each] for each in listed) + self._suiting(asking, listed[0])
            found.append((across(listed), score + 0.3 * cue - 0.3))
        return sorted(found, key=lambda pair: -pair[1])

    def _naming(self, asking: Asking, words: Sequence[str]) -> float:
        """A word that other columns have too says less."""
        weights = [min(importance(word), 1.0) / self._uses[word] ** 0.5 for word in words]
        near = [asking.near.get(code(word), 0.0) * weight for word, weight in zip(words, weights, strict=True)]
        return 0.7 * max(near, default=0.0) + 0.3 * sum(near) / (sum(weights) or 1.0)

    def _suiting(self, asking: Asking, measure: Measure) -> float:
        """How well its unit and its period suit the figure's."""
        figure, kind = asking.figure, measure.samples[0].kind
        score = 0.2 * (len(self.frame.measures) == 1)
        if kind.unit and figure.dimension == kind.unit.dimension:
            score += 0.3 if figure.dimension in (MONEY, PERCENT) else 0.45
        elif figure.dimension == MONEY and not kind.unit:
            score += 0.15 * bool(kind.currency) - 0.15 * measure.is_count
        elif figure.dimension not in _RATES and (kind.unit or (figure.dimension and measure.is_count)):
            score -= 0.6 if kind.unit and figure.dimension else 0.15
        if measure.when and not self.frame.when:
            timings = [self.frame.calendar.compare(when, measure.when) for when in (figure.when, *figure.periods)]
            score += 0.3 if max(timings) >= Timing.ALSO else -0.3 if max(timings) == Timing.OTHER else 0
        return score

    def _operations(self, asking: Asking, measure: Measure) -> Iterator[tuple[Operation, float]]:
        cues, frame = asking.cues, self.frame
        other = max(cues[name] for name in ("mean", "median", "maximum", "minimum"))
        is_share = measure.samples[0].profile.dimension == code(PERCENT) and (
            not frame.records or np.nansum(measure.values[frame.counted]) < 101
        )
        if measure.adds_up or is_share:
            yield Operation("sum", measure), 0.2 * cues["total"] - 0.2 * other
        mean = (0.7 * cues["mean"] - 0.45 if measure.adds_up else 0.2 * cues["mean"] - 0.1) - 0.4 * cues["median"]
        weights = measure.weights
        if cues["weighted"]:
            weights = [it for it in frame.measures if it is not measure and it.adds_up and it.when == measure.when]
            weights = sorted(weights, key=lambda it: (-self._naming(asking, it.words), it not in measure.weights))[:3]
        for at, weight in enumerate(weights):
            yield Operation("mean", measure, weight), mean + 0.5 * cues["weighted"] - 0.15 * at - 0.05
        # Averages are not averaged where their counts are there to weight them.
        if not (measure.is_average and measure.weights) and (cues["mean"] or not measure.is_count):
            yield Operation("mean", measure), mean
        for name in ("median", "maximum", "minimum"):
            if cues[name] >= _CUED and not measure.parts:
                yield Operation(name, measure), 0.6 * cues[name] - 0.36

    def _counts(self, asking: Asking) -> Iterator[tuple[Operation, float]]:
        figure, quantity = asking.figure, asking.figure.quantity
        if not self.frame.records:
            return
        is_whole = quantity.step >= 1 and figure.dimension in (None, TIME)
        # Rows that hold counts are sums already, and are seldom counted themselves.
        score = (
            _COUNTED if is_whole and not figure.dimension else 0.25 if is_whole or figure.dimension == PERCENT else -0.3
        )
        yield Operation("count"), score - 0.15 * any(each.is_count for each in self.frame.measures)
        for group in self._groups if is_whole else ():
            nearness = asking.nearness(group.header_words)
            if not group.is_unique and (nearness > 0.5 or asking.cues["distinct"] >= _CUED):
                yield Operation("count", distinct=group), 0.6 * nearness + 0.5 * asking.cues["distinct"] - 0.1


def _best(selections: Sequence[Selection], most: int = _BEAM) -> list[Selection]:
    """The best few, each set of rows once."""
    found: dict[bytes, Selection] = {}
    for each in sorted(selections, key=lambda each: -each.score):
        if len(found) < most:
            found.setdefault(np.packbits(each.rows).tobytes(), each)
    return list(found.values())
