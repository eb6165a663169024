"""The sets of rows that fit a figure's wording best."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from string import ascii_lowercase
from typing import NamedTuple

from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.bounds import by_threshold, leading_rows, rows_in_hand, top_rows, with_rest
from boundary_gate.engine.candidates.rows.conditions import GUESSED, NAMED, Condition, Naming
from boundary_gate.engine.candidates.rows.frame import Frame, Measure
from boundary_gate.engine.candidates.rows.gaps import by_gaps, by_lost_readings, by_wholeness
from boundary_gate.engine.candidates.rows.numbered import by_clock, by_number
from boundary_gate.engine.candidates.rows.periods import Timetable
from boundary_gate.engine.wording import label_words

_BEAM, _MOST_CONDITIONS = 8, 4
_COST, _COST_IF_WHOLE = 0.18, 0.1  # of each condition, and more of it beside a word such as "overall"
_IN_PHRASE, _UNSAID, _LATER = 0.1, 0.1, 0.25
_BEHIND = 1.0  # a selection that is this far behind the best is dropped


class Selection(NamedTuple):
    """Some rows of a frame."""

    conditions: tuple[Condition, ...]
    rows: int
    """A bit for each row."""
    size: int
    score: float
    settles: bool = False


class Selector:
    """Picks rows of one frame for the figures of one handoff."""

    def __init__(self, frame: Frame, askings: Sequence[Asking]) -> None:
        self.frame = frame
        self._timetable = Timetable(frame, frame.dates, askings) if frame.dates else None
        self._datings = [Timetable(frame, dates, askings) for dates in frame.datings]
        self._namings = [Naming(group, askings) for group in frame.groups if len(group.values) > 1]
        self._gaps = list(by_gaps(frame))
        self._everything = Selection((), frame.all_rows, frame.size, 0.0)

    def selections(self, asking: Asking, measures: Sequence[Measure]) -> list[Selection]:
        """Best first. `measures` are those that the top few may be ranked by, the likeliest first."""
        frame, everything = self.frame, self._everything
        columns = [_with_ranges([*it.conditions(asking)], [*by_number(asking, it.group)]) for it in self._namings]
        if timetable := self._timetable_for(asking):
            columns += [timetable.conditions(asking), timetable.weekdays(asking)]
        columns += [list(by_clock(asking, frame)), list(by_threshold(asking, frame))]
        columns.append([*self._gaps, *by_lost_readings(asking, frame), *by_wholeness(asking, frame)])
        columns.append(
            [*filter(None, (leading_rows(it, frame) for it in asking.rankings)), *rows_in_hand(asking, frame)]
        )
        columns = [[_as_worded(it, asking) for it in options] for options in columns]
        cost, beam = _COST + _COST_IF_WHOLE * asking.cues["whole"], [everything]
        columns = [options for options in columns if options]
        if not columns and not asking.rankings:
            return beam
        for options in columns:
            floor = beam[0].score - _BEHIND + cost
            more = (self._narrowed(one, it, cost) for one in beam for it in options if one.score + it.gain > floor)
            beam = _best([*beam, *more])
        for ranking in asking.rankings if not frame.partial else ():
            groups = [it.group for it in self._namings if not it.group.is_unique]
            groups = [it for it in groups if asking.nearness(it.header_words) > NAMED]
            ranked = (
                (one, top)
                for one in beam[:2]
                for measure in measures[:2]
                for group in groups[:2] or (None,)
                if not any(each.selection == "top" for each in one.conditions)
                for top in with_rest(top_rows(ranking, measure, frame.unpacked(one.rows), group), asking)
            )
            beam = _best([*beam, *(self._narrowed(one, top, 0.0) for one, top in ranked)])
        # The other words of a sentence may belong to other figures, so the plainest readings stay as well.
        alone = (self._narrowed(everything, it, cost) for options in columns for it in options if it.gain > cost)
        return _best([*beam, *_best(alone, 3), everything], 2 * _BEAM)

    def _timetable_for(self, asking: Asking) -> Timetable | None:
        """Among several columns of dates, "closed in March" names one."""
        named = [(asking.nearness(label_words(it.dates.header)), it) for it in self._datings]
        named.sort(key=lambda pair: -pair[0])
        is_plain = named and named[0][0] > max([2 * NAMED, *(nearness for nearness, _ in named[1:])])
        return named[0][1] if is_plain else self._timetable

    def _narrowed(self, selection: Selection, condition: Condition, cost: float) -> Selection | None:
        conditions = selection.conditions
        is_double_negative = condition.selection == "rest" and any(it.selection == "rest" for it in conditions)
        if len(conditions) >= _MOST_CONDITIONS or is_double_negative:
            return None
        rows = selection.rows & condition.rows
        size, settles = rows.bit_count(), condition.settles and self.frame.partial
        if not size or (size == self.frame.size and not settles):
            return None
        score = selection.score + condition.gain - cost
        return Selection((*conditions, condition), rows, size, score, settles or selection.settles)


def _as_worded(condition: Condition, asking: Asking) -> Condition:
    """Words of the figure's own phrase count for more, and those that its clause lacks for less."""
    phrase, sentence = asking.own_words
    if (said := sentence.intersection(condition.words)) and said <= asking.later_words:
        return condition._replace(gain=condition.gain - _LATER)
    if not phrase.isdisjoint(condition.words) and not condition.flag:
        return condition._replace(gain=condition.gain + _IN_PHRASE)
    is_unsaid = condition.words and not condition.is_time and not said
    return condition._replace(gain=condition.gain - _UNSAID) if is_unsaid and condition.gain > GUESSED else condition


def _with_ranges(named: list[Condition], ranges: list[Condition]) -> list[Condition]:
    """In "weeks 3-8", weeks 3 and 8 are not meant by themselves, even if the range has every row and so picks none."""
    for each in ranges:
        ends = set(each.words[-2:])
        named = [
            it._replace(gain=it.gain - each.gain)
            if it.selection != "rest" and any(word.lstrip(ascii_lowercase) in ends for word in it.words)
            else it
            for it in named
        ]
    return [*named, *ranges]


def _best(selections: Iterable[Selection | None], most: int = _BEAM) -> list[Selection]:
    """The best few, each set of rows once, but that "not 0" must not hide a name for them: no sum is asked so."""
    found: dict[tuple[int, bool, bool], Selection] = {}
    for each in sorted(filter(None, selections), key=attrgetter("score"), reverse=True):
        found.setdefault((each.rows, each.settles, any(it.flag for it in each.conditions)), each)
        if len(found) == most:
            break
    return list(found.values())
