"""The rows that a figure's wording may pick by their number or their hour: "weeks 1-3", "from 10:00 to 16:00"."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.conditions import NAMED, Condition
from boundary_gate.engine.candidates.rows.frame import Frame, Group, packed
from boundary_gate.engine.candidates.rows.lexicon import MARKS
from boundary_gate.engine.wording import label_words, number_word

_THROUGH = "|".join(map(re.escape, sorted(MARKS["through"])))
_RANGE = re.compile(rf"(?i)\b([a-z]+) ?(\d{{1,3}}) ?(?:{_THROUGH}|(and)) ?(?:\1 ?)?(\d{{1,3}})(?![.,]?\d|%)")
_CLOCK = re.compile(r"(?i)(?<![\d:.])(?:([012]?\d)(?::([0-5]\d)|(?= ?[ap]m\b))(?: ?([ap])m\b)?|\bnoon\b)")
_JOINS = re.compile(rf"(?i) ?(?:{_THROUGH}) ?")
_LISTS = re.compile(r",? (?:and )?")
_BESIDE = 0.6  # a single time that stands further off is mostly another figure's
_BARE = 0.2  # the cost of "the last three", which does not say three what


def by_number(asking: Asking, group: Group) -> Iterator[Condition]:
    """For a column that numbers its rows, as weeks, sprints and rounds do."""
    if (numbering := group.numbering) is None:
        return
    numbers, names = numbering
    for found, nearness in asking.on_line(_RANGE):
        low, high = int(found[2]), int(found[4])
        if low < high and (not found[3] or high == low + 1) and not names.isdisjoint(label_words(found[1])):
            yield _between(group, low, high, nearness + 0.1)
    for at, (size, _) in asking.numbers.items():
        lead = asking.text(at - 1)
        if (lead in MARKS["first"] or lead in MARKS["last"]) and size.is_integer() and 1 < size < len(numbers):
            is_named = not names.isdisjoint(label_words(f"{asking.text(at)} {asking.text(at + 1)}"))
            if is_named or not (asking.term(at + 1) or " " in asking.text(at)):
                ends = sorted(numbers)[: int(size)] if lead in MARKS["first"] else sorted(numbers)[-int(size) :]
                yield _between(group, ends[0], ends[-1], asking.tokens[at].nearness + 0.1 - _BARE * (not is_named))


def _between(group: Group, low: int, high: int, nearness: float) -> Condition:
    assert group.numbering
    rows = group.having([at for at, number in enumerate(group.numbering[0]) if low <= number <= high])
    said = (*group.header_words, number_word(low), number_word(high))
    return Condition("range", f"{group.header} {low} to {high}".strip(), said, packed(rows), nearness - NAMED)


def by_clock(asking: Asking, frame: Frame) -> Iterator[Condition]:
    if frame.minutes is None:
        return
    minutes = frame.minutes
    found = [each for each in _times(asking.on_line(_CLOCK)) if len(each[0]) > 1 or each[2] >= _BESIDE]
    if cue := asking.cues["window"]:
        earlier = _times([(clock, cue) for clock in _CLOCK.finditer(asking.earlier)])
        found = [each for each in earlier if len(each[0]) > 1][-1:] + found
    for times, is_range, nearness in found:
        text = (" to " if is_range else " or ").join(f"{time // 60:02}:{time % 60:02}" for time in times)
        said, gain = tuple(number_word(time // 60) for time in times), nearness - NAMED
        rows = (minutes >= times[0]) & (minutes <= times[-1]) if is_range else np.isin(minutes, times)
        yield Condition("range" if is_range else "several" if times[1:] else "named", text, said, packed(rows), gain)
        if is_range:  # the bucket that starts at its end may be left out
            open_ended = packed(rows & (minutes < times[-1]))
            yield Condition("range", text.replace(" to ", " to before "), said, open_ended, gain - 0.05)
        if len(times) == 1 and (lead := _lead(asking, times[0])):
            later = minutes >= times[0]  # a bucket is named by its start
            yield Condition("range", f"{lead} {text}", said, packed(~later if lead == "before" else later), gain + 0.2)
        if cue := asking.cues["others"]:
            yield Condition("rest", f"all but {text}", asking.other_words, packed(~rows), min(gain, cue - NAMED))


def _lead(asking: Asking, time: int) -> str:
    """Whether the rows are those "before" this time of day, or "from" it on."""
    for clock, nearness in sorted(asking.on_line(_CLOCK), key=lambda pair: -pair[1]):
        if _times([(clock, nearness)])[0][0] == [time]:
            word = clock.string[: clock.start()].rstrip().rpartition(" ")[2].lower()
            return "before" if word in MARKS["before"] else "from" if word in MARKS["after"] | MARKS["since"] else ""
    return ""


def _times(clocks: Sequence[tuple[re.Match[str], float]]) -> list[tuple[list[int], bool, float]]:
    """Each list or range of times among these, in minutes from midnight, and how near it stands."""
    found: list[tuple[list[int], bool, float]] = []
    last = None
    for clock, nearness in clocks:
        hour = int(clock[1] or 12)
        time = 60 * (hour % 12 + 12 * (clock[3] in "pP") if clock[3] else hour) + int(clock[2] or 0)
        gap = clock.string[last.end() : clock.start()] if last and last.string is clock.string else "."
        is_between = bool(last and clock.string[: last.start()].lower().endswith("between "))
        if _JOINS.fullmatch(gap) or _LISTS.fullmatch(gap):
            times, _, before = found.pop()
            found.append(([*times, time], is_between or not _LISTS.fullmatch(gap), max(before, nearness)))
        else:
            found.append(([time], False, nearness))
        last = clock
    return found
