"""The rows that a figure's wording may pick by their numbers: those past a threshold, and the top few."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.rows.asking import Asking, Bound, Ranking
from boundary_gate.engine.candidates.rows.conditions import GUESSED, NAMED, Condition
from boundary_gate.engine.candidates.rows.frame import Frame, Group, Measure, packed
from boundary_gate.engine.candidates.rows.lexicon import COLUMNS, LATENESS, MARKS, time_unit
from boundary_gate.engine.wording import label_words, number_word, token_words
from boundary_gate.language.parse.units import MONEY, TIME, Unit, unit_named
from boundary_gate.sources.readers.fields import words

_MOST_TESTED = 2  # columns for one threshold
_TOP_MARK = 10
_MARKED = 0.6  # the least nearness of a mark, which seldom does anything but pick rows
_SIGNS = dict.fromkeys(MARKS["exceeds"], 1) | dict.fromkeys(MARKS["trails"], -1)


def by_threshold(asking: Asking, frame: Frame) -> Iterator[Condition]:
    for bound in asking.bounds:
        measures = [*frame.measures, *(it for it in frame.derived if _is_bounded(asking, bound, it))]
        if bound.low == frame.size and bound.high is None and frame.dates:  # "over 25 days" is all of 25 daily rows
            continue
        fitting = [(score, each) for each in measures if (score := _suits(asking, bound, each)) > 0]
        found = (
            (score, condition)
            for score, measure in sorted(fitting, key=lambda pair: -pair[0])
            if (condition := _past(bound, measure)).rows.bit_count() not in (0, len(frame.counted))
        )
        for _, (score, condition) in zip(range(_MOST_TESTED), found, strict=False):
            yield condition._replace(gain=bound.nearness * min(1.0, 0.5 + score / 2) - NAMED)
    yield from _by_flag(asking, frame)
    yield from _by_comparison(asking, frame)
    yield from _by_value(asking, frame)
    if frame.records:
        yield from _by_mark(asking, frame)
        yield from _by_sign(asking, frame)


def _is_bounded(asking: Asking, bound: Bound, derived: Measure) -> bool:
    """Whether a threshold may be on a column that is not printed, as in "orders over $500"."""
    if derived.sign == "-":
        return asking.nearness(derived.cues) > 2 * NAMED
    return bool(bound.unit and bound.unit.dimension == (MONEY if derived.sign == "×" else TIME))


def _by_value(asking: Asking, frame: Frame) -> Iterator[Condition]:
    """The rows with just one number in a column, as in "3-bed homes", "a single night" and "at k=8"."""
    sizes = [(at, size, at + 2) for at, (size, _) in asking.numbers.items() if asking.text(at + 1) == "-"]
    sizes += [(at, 1.0, at + 1) for at, (token, _) in enumerate(asking.tokens) if token.text in MARKS["single"]]
    sizes += [(at, size, at - 2) for at, (size, _) in asking.numbers.items() if asking.text(at - 1) == "="]
    for at, size, noun in sizes if frame.records else ():
        said = label_words(asking.text(noun))
        for measure in (each for each in frame.measures if each.is_whole and not set(said).isdisjoint(each.words)):
            text, gain = f"{measure.header} of {number_word(size)}", asking.tokens[at].nearness - NAMED
            rows = packed(measure.values == size)
            yield Condition("threshold", text, (number_word(size), *said), rows, gain, fixed=measure)


def _by_mark(asking: Asking, frame: Frame) -> Iterator[Condition]:
    """The rows with one or two marks on a short scale, as in "5 stars" and "rated it 4 or 5"."""
    for at, (size, unit) in asking.numbers.items():
        around = {asking.text(at + step) for step in (-2, -1, 1)} | set(asking.text(at).split())
        if unit or size > _TOP_MARK or not size.is_integer() or MARKS["marking"].isdisjoint(around):
            continue
        other = asking.numbers.get(at + 2) if asking.text(at + 1) == "or" else None
        if asking.text(at + 1) == "or" and not other:  # "9 or above" is a threshold
            continue
        marks = [size, other[0]] if other else [size]
        nearness = max(it.nearness for it in asking.tokens[at : at + 2 * len(marks) - 1])
        for measure in (it for it in frame.measures if it.is_whole and COLUMNS["marks"].intersection(words(it.header))):
            said = tuple(map(number_word, marks))
            gain = max(nearness, _MARKED) * (0.9 + 0.2 * asking.nearness(measure.words)) - NAMED
            text, rows = f"{measure.header} of {' or '.join(said)}", packed(np.isin(measure.values, marks))
            yield Condition("threshold", text, (*said, *measure.words), rows, gain, fixed=None if other else measure)


def _by_sign(asking: Asking, frame: Frame) -> Iterator[Condition]:
    """The money in or out of a ledger, and the rows that were late or on time."""
    for measure in (*frame.measures, *frame.derived):
        is_delay = measure.cues == LATENESS.cues
        if not (is_delay or (measure.has_both_signs and not measure.sign)):
            continue
        for at, (token, nearness) in enumerate(asking.tokens):
            pair = f"{asking.text(at - 1)}-{token.text}", token.text.replace(" ", "-")
            flow = token.text if asking.text(at - 1) in MARKS["flowing"] else ""
            is_over = token.text in MARKS["late"] if is_delay else token.text in MARKS["inflows"] or flow == "in"
            is_under = (
                MARKS["timely"].intersection(pair) if is_delay else token.text in MARKS["outflows"] or flow == "out"
            )
            if is_over or is_under:
                rows = measure.values > 0 if is_over else measure.values <= 0 if is_delay else measure.values < 0
                text = f"{measure.header} {'over' if is_over else 'at most' if is_delay else 'under'} 0"
                yield Condition("threshold", text, token_words(token), packed(rows), nearness - NAMED)


def _by_flag(asking: Asking, frame: Frame) -> Iterator[Condition]:
    """The rows that are not 0 in a column where many are. A count of them seldom uses the header's word."""
    figure, flags = asking.figure, [each for each in frame.measures if each.is_flag]
    may_count = not figure.dimension and figure.quantity.step == 1 and figure.quantity.size < frame.size
    for measure in flags:
        own = tuple(word for word in measure.words if not unit_named(word) and word not in label_words("days"))
        nearness = asking.nearness(own)
        if nearness > NAMED and (denied := asking.denies(own)):
            yield Condition("threshold", f"{measure.header} of 0", own, packed(measure.values == 0), denied - NAMED)
        if nearness > NAMED or (may_count and len(flags) <= _MOST_TESTED):
            gain = nearness - 0.45 if nearness > NAMED else GUESSED
            yield Condition(
                "threshold", f"{measure.header} over 0", own, packed(measure.values > 0), gain, flag=measure
            )


def _by_comparison(asking: Asking, frame: Frame) -> Iterator[Condition]:
    """The rows where one column is past another, as in "sold above list" and "under budget"."""
    for at, (token, nearness) in enumerate(asking.tokens if frame.records else ()):
        if not (sign := _SIGNS.get(token.text)):
            continue
        after = takewhile(lambda it: it.kind == "word", (it.token for it in asking.tokens[at + 1 : at + 4]))
        said = {word for each in after for word in token_words(each)}
        # A header may cut the word short, as "bud" does.
        said |= {
            own for it in frame.measures for own in it.words if len(own) > 2 and any(w.startswith(own) for w in said)
        }
        mark = max(frame.measures, key=lambda it: len(said.intersection(it.words)), default=None)
        if mark is None or said.isdisjoint(mark.words):
            continue
        alike = [it for it in frame.measures if it is not mark and _is_comparable(it, mark)]
        for measure in sorted(alike, key=lambda it: -asking.nearness(set(it.words) - said))[:_MOST_TESTED]:
            if rows := packed(sign * (measure.values - mark.values) > 0):
                text = f"{measure.header} {'over' if sign > 0 else 'under'} {mark.header}"
                yield Condition("threshold", text, (*token_words(token), *mark.words), rows, nearness - NAMED)


def _is_comparable(one: Measure, other: Measure) -> bool:
    """Of one unit and size, and not always on the same side, as a low and a high estimate are."""
    if one.samples[0].kind.unit != other.samples[0].kind.unit or not one.typical / 2 < other.typical < one.typical * 2:
        return False
    return bool(np.any(one.values >= other.values) and np.any(one.values <= other.values))


def _unit(measure: Measure) -> Unit | None:
    return measure.samples[0].kind.unit or time_unit(measure.header)


def _suits(asking: Asking, bound: Bound, measure: Measure) -> float:
    unit = _unit(measure) or measure.samples[0].kind.currency
    if bound.unit and unit:
        return (bound.unit.dimension == unit.dimension) * (0.7 + asking.nearness(measure.words))
    return asking.nearness(measure.words) + 0.1 * (not measure.is_count or not bound.unit)


def _past(bound: Bound, measure: Measure) -> Condition:
    unit = _unit(measure)
    worth = bound.unit.size / unit.size if bound.unit and unit else 1.0
    rows = ~np.isnan(measure.values)
    if bound.low is not None:
        rows &= measure.values >= bound.low * worth if bound.inclusive else measure.values > bound.low * worth
    if bound.high is not None:
        rows &= measure.values <= bound.high * worth if bound.inclusive else measure.values < bound.high * worth
    ends = [end for end in (bound.low, bound.high) if end is not None]
    lead = ("at least" if bound.inclusive else "over") if bound.high is None else "from"
    lead = ("at most" if bound.inclusive else "under") if bound.low is None else lead
    text = f"{measure.header} {lead} {' to '.join(number_word(end * worth) for end in ends)}"
    return Condition("threshold", text, tuple(map(number_word, ends)), packed(rows), 0.0)


def _ranked(ranking: Ranking, by: str, rows: Array, *, settles: bool = False) -> Condition:
    text = f"the {ranking.end} {ranking.size}{f' by {by}' if by else ''}"
    said = (*label_words(ranking.end), number_word(ranking.size))
    return Condition("top", text, said, packed(rows), ranking.nearness - NAMED + 0.1, settles=settles)


def leading_rows(ranking: Ranking, frame: Frame) -> Condition | None:
    """The first rows, where they are what is asked for: all of the top five are in a result sorted and cut at ten."""
    if ranking.size > frame.size:
        return None
    rows = frame.counted & (np.cumsum(frame.counted) <= ranking.size)
    if ranking.end == "first":
        return _ranked(ranking, "", rows, settles=True)
    sign = 1 if ranking.end == "top" else -1
    columns = [(each.header, each.values[frame.counted]) for each in frame.measures]
    # A list may be sorted by a sum that it does not show, such as a table's size with its indexes.
    order = next((header for header, values in columns if np.all(sign * np.diff(values) <= 0)), None)
    is_whole_list = frame.partial and ranking.size == frame.size and ranking.end == "top"
    return _ranked(ranking, order or "", rows, settles=True) if order is not None or is_whole_list else None


def rows_in_hand(asking: Asking, frame: Frame) -> Iterator[Condition]:
    """All the rows of a partial result, for a figure that says that it is about those alone."""
    if not frame.partial:
        return
    these = (at for at, (size, _) in asking.numbers.items() if size == frame.size)
    said = (asking.tokens[at].nearness for at in these if asking.text(at - 1) in MARKS["pointing"])
    if nearness := max([asking.cues["sample"], *said]):
        yield _ranked(Ranking("first", frame.size, nearness), "", frame.counted, settles=True)


def top_rows(ranking: Ranking, measure: Measure, among: Array, group: Group | None) -> Condition | None:
    """The rows with the most of a measure, or those of the groups that have the most in all."""
    at = np.flatnonzero(among)
    values = measure.values[at] * (-1 if ranking.end == "top" else 1)
    present, owner = np.unique(group.codes[at], return_inverse=True) if group else (at, np.arange(len(at)))
    if ranking.end == "first" or len(present) <= ranking.size or np.isnan(values).any():
        return None
    best = np.argsort(np.bincount(owner, values), kind="stable")[: ranking.size]
    rows = np.zeros(len(among), bool)
    rows[at[np.isin(owner, best)]] = True
    return _ranked(ranking, f"{measure.header} for each {group.header}" if group else measure.header, rows)


def with_rest(top: Condition | None, asking: Asking) -> Iterator[Condition]:
    """The top few, and for a figure with a word such as "remaining" the others too."""
    if top:
        yield top
        if cue := asking.cues["others"]:
            yield Condition("rest", f"all but {top.text}", asking.other_words, ~top.rows, cue - NAMED + 0.1)
