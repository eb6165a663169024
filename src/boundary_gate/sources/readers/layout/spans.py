"""Which columns a header text stands over, when only its position is known."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from boundary_gate.sources.readers.layout.words import (
    WORDS,
    has_month,
    has_period,
    has_quarter,
    has_year,
    is_change,
    is_measure,
    is_period,
    is_scale,
)

_MOST_LEVELS = 6
_SHARES = tuple(WORDS["dependents"])

Columns = Sequence[tuple[str, ...]]


class Span(NamedTuple):
    """A header text and the run of columns, `first` to `last` inclusive, that it heads."""

    first: int
    last: int
    text: str


def by_repeats(spans: Sequence[Span], below: Columns) -> list[Span] | None:
    """Headers that repeat below ("2022 2021 2022 2021") give one group to each text, if the count fits."""
    starts = _group_starts(below)
    if len(starts) < 2 or len(starts) != len(spans):
        return None
    if len({span.text for span in spans}) == 1 and not has_period(spans[0].text) and not is_scale(spans[0].text):
        return None  # The same word in each group is the top line of one column's name.
    groups = list(pairwise([*starts, len(below)]))
    if not all(span.first < stop and span.last >= start for span, (start, stop) in zip(spans, groups, strict=True)):
        return None
    return [_within(span, start, stop - 1, below) for span, (start, stop) in zip(spans, groups, strict=True)]


def _within(span: Span, first: int, last: int, below: Columns) -> Span:
    """The group, less a column at either end that is not one of those that repeat."""
    while first < span.first and below.count(below[first]) == 1 and not _is_dated(below[first]):
        first += 1
    while last > span.last and below.count(below[last]) == 1 and not _is_dated(below[last]):
        if is_change(" ".join(below[last])) and not has_year(span.text):
            break
        last -= 1
    return Span(first, last, span.text)


def _group_starts(below: Columns) -> list[int]:
    starts = [0]
    seen: set[tuple[str, ...]] = set()
    for index, texts in enumerate(below):
        if texts and texts in seen and (texts != below[index - 1] or len(below) == 2):
            starts.append(index)
            seen.clear()
        seen.add(texts)
    return starts


def _is_dated(texts: tuple[str, ...]) -> bool:
    return any(has_year(text) for text in texts)


def by_meaning(spans: Sequence[Span], below: Columns, *, fixed: Sequence[bool] = ()) -> list[Span]:
    """Widen each text over the free columns beside it that it can be speaking of."""
    starts = set(_group_starts(below))
    grown = list(spans)
    # Texts at the left of their spans fill to the right. Any others share out the columns between them.
    from_left = bool(spans) and spans[0].first == 0
    for index, span in enumerate(spans):
        if fixed and fixed[index]:
            continue
        floor = grown[index - 1].last + 1 if index else 0
        ceiling = spans[index + 1].first - 1 if index + 1 < len(spans) else len(below) - 1
        crosses = len(spans) == 1 and (has_period(span.text) or is_scale(span.text))
        first, last = span.first, span.last
        while first > floor and (crosses or first not in starts) and _reaches(span, below, first - 1, crosses):
            first -= 1
        if not from_left and index + 1 < len(spans) and _reaches(spans[index + 1], below, ceiling):
            cuts = [start for start in range(last + 1, ceiling + 2) if start in starts]
            ceiling = cuts[0] - 1 if cuts else min(ceiling, last + span.first - first)
        while (
            last < ceiling
            and (crosses or from_left or last + 1 not in starts)
            and _reaches(span, below, last + 1, crosses)
        ):
            last += 1
        grown[index] = Span(first, last, span.text)
    return grown


def _reaches(span: Span, below: Columns, column: int, alone: bool = False) -> bool:
    own, other = below[span.first], below[column]
    if is_scale(span.text) or (own and other and is_scale(span.text[span.text.find("(") :])):
        return True
    if has_year(span.text) and not is_change(span.text):
        return not _is_dated(other) and (bool(other) or not own or is_period(span.text))
    if is_change(span.text):
        alike = _is_dated(own) == _is_dated(other) and is_period(" ".join(own)) == is_period(" ".join(other))
        return alike and bool(own) == bool(other)
    if has_period(span.text):
        # A column that names its own quarter or day is not one of the bare years that this text completes.
        says_more = bool(other) and (has_quarter(other[0]) or (has_month(other[0]) and has_month(span.text)))
        if says_more and own and own[0].isdigit():
            return False
        return _is_dated(other) or (bool(other) and (not _is_dated(own) or (alone and is_change(" ".join(other)))))
    if not (_is_dated(own) and _is_dated(other)) or is_change(" ".join(own)) != is_change(" ".join(other)):
        return False
    return has_year(own[0]) or own[0] == other[0] or len(own) == len(other) == 2


def stack_on(spans: Sequence[Span], below: Columns) -> list[tuple[str, ...]]:
    """The columns' headers with one more level on top."""
    columns = list(below)
    for first, last, text in spans:
        for index in range(first, last + 1):
            if columns[index][:1] != (text,):
                columns[index] = (text, *columns[index])
    return columns


def date_shares(columns: Columns) -> list[tuple[str, ...]]:
    """In "2022 | % of total | 2021 | % of total", each share is of the year before it."""
    dated = list(columns)
    for index, (before, texts) in enumerate(pairwise(columns), 1):
        is_share = bool(texts) and texts[-1].lower().startswith(_SHARES) and not is_change(" ".join(texts))
        if is_share and not _is_dated(texts) and before and is_period(before[-1]) and has_year(before[-1]):
            dated[index] = (*texts[:-1], before[-1], texts[-1])
    return dated


def inherit(old: Columns, new: Columns) -> list[tuple[str, ...]]:
    """Headers in mid-table replace the levels of their own kind, and the other levels still apply."""
    if len(old) != len(new):
        return list(new)
    if len(set(new)) == 1 and len(set(old)) > 1:
        shared = set(old[0]).intersection(*old)
        return [
            (*fresh, *_lower_levels(texts, fresh, shared)[-_MOST_LEVELS:])
            for texts, fresh in zip(old, new, strict=True)
        ]
    return [(*_upper_levels(texts, fresh)[-_MOST_LEVELS:], *fresh) for texts, fresh in zip(old, new, strict=True)]


def _lower_levels(texts: tuple[str, ...], fresh: tuple[str, ...], shared: set[str]) -> list[str]:
    """What is left of a column's header under a new text that spans the whole table."""
    joined = " ".join(fresh)
    if has_year(joined):
        return [text for text in texts if not has_year(text) and not (is_period(text) and text in shared)]
    if is_scale(joined) or is_measure(joined):
        stale = {text for text in shared if is_measure(text) and (is_measure(joined) or text.startswith(("%", "per")))}
        return [text for text in texts if not is_scale(text) and text not in stale]
    return [text for text in texts if is_scale(text) or has_period(text) != has_period(joined) or text not in shared]


def _upper_levels(texts: tuple[str, ...], fresh: tuple[str, ...]) -> list[str]:
    if not fresh:
        return list(texts)
    levels = [text for text in texts if not is_scale(text)]
    upper = levels[: max(0, len(levels) - len(fresh))]
    if len(levels) == 1 and is_period(levels[0]) and not any(map(has_period, fresh)):
        return levels if all(map(is_scale, fresh)) else []
    if _is_dated(fresh):
        upper = [text for text in upper if not has_year(text)]
    return [text for text in upper if text not in fresh]
