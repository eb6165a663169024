"""Columns that a table does not print, but that follow row by row: sums, products, differences and durations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import combinations, islice
from typing import Any

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.rows.frame import Frame, Group, Measure, Sample
from boundary_gate.engine.candidates.rows.lexicon import (
    COLUMNS,
    DIFFERENCES,
    DURATION,
    LATENESS,
    PRODUCT,
    Name,
    time_unit,
)
from boundary_gate.engine.profile import Kind, Profile, of_unit
from boundary_gate.language.parse.units import MONEY, unit_named
from boundary_gate.sources.readers.fields import words
from boundary_gate.sources.readers.values import has_digit

_MOST_OF_A_KIND = 3
_MOST_SUMS = 200
_DAY = 24 * 60 * 60
_CLOCK = re.compile(r"(\d\d?)(:\d\d(?::\d\d)?)")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d")


def may_be_added(measures: Sequence[Measure]) -> bool:
    """Whether columns hold like amounts, of which none is a total or another version of the rest."""
    said = [set(words(each.header)) for each in measures]
    differing = set.union(*said) - set.intersection(*said)
    return len(measures) > 1 and _are_alike(measures) and COLUMNS["versions"].isdisjoint(differing)


def _are_alike(measures: Sequence[Measure]) -> bool:
    kinds = {(each.when, each.samples[0].kind.unit, each.samples[0].kind.currency) for each in measures}
    return len(kinds) == 1 and all(len(each.samples) == 1 for each in measures)


def families(frame: Frame) -> list[Measure]:
    """The sums of columns whose headers differ in one word, as "print_loans" and "digital_loans" do."""
    found: dict[tuple[object, ...], list[Measure]] = defaultdict(list)
    for measure in frame.measures:
        said, kind = words(measure.header), measure.samples[0].kind
        for at in range(len(said)) if measure.adds_up else ():
            found[said[:at], said[at + 1 :], measure.when, kind.unit, kind.currency].append(measure)
    return [across(frame, tuple(members)) for members in found.values() if may_be_added(members)]


def across(frame: Frame, parts: tuple[Measure, ...]) -> Measure:
    """Some columns added up. The frame keeps the sum, so that two figures that ask for it have the same column."""
    if found := frame.sums.get(parts):
        return found
    first = parts[0]
    shared = tuple(word for word in first.words if all(word in part.words for part in parts))
    values = np.sum([part.values for part in parts], axis=0)
    found = _made("+", parts, values, Name(shared, ()), first, item=first.samples[0].profile.item * bool(shared))
    return frame.sums.setdefault(parts, found) if len(frame.sums) < _MOST_SUMS else found


def _made(sign: str, parts: tuple[Measure, ...], values: Array, name: Name, like: Measure, **fields: Any) -> Measure:
    """It has the units of the column that it is `like`."""
    header = f" {sign} ".join(part.header for part in parts)
    fields |= {"header": code(header.lower()), "column": -code(header)}
    samples = [Sample(profile._replace(**fields), kind) for profile, kind in like.samples]
    return Measure(
        header, name.words, values, like.units, samples, like.ids, like.when, parts=parts, sign=sign, cues=name.cues
    )


def _has(measure: Measure, listed: frozenset[str]) -> bool:
    return not listed.isdisjoint(words(measure.header))


def _is_money(measure: Measure) -> bool:
    unit = measure.samples[0].kind.unit
    return bool(unit and unit.dimension == MONEY)


def priced(measures: Sequence[Measure]) -> list[tuple[Measure, Measure]]:
    """Each quantity, with a column that gives the price of one of it."""
    found = []
    for price in measures:
        kind = price.samples[0].kind
        is_each = _has(price, COLUMNS["each"]) and (_has(price, COLUMNS["costs"]) or _is_money(price))
        is_price = is_each or _has(price, COLUMNS["prices"])
        is_rate = _has(price, COLUMNS["rates"]) and not kind.fraction
        if not (is_price or is_rate) or (kind.unit and not _is_money(price)) or _has(price, COLUMNS["sums"]):
            continue
        others = [it for it in measures if it is not price and it.adds_up and it.when == price.when]
        others = [it for it in others if len(it.samples) == 1 and not _is_money(it) and not _has(it, COLUMNS["costs"])]
        if is_price or _is_money(price):
            # The price of a house is not that of one of its rooms.
            named = [it for it in others if _has(it, COLUMNS["quantities"])]
            others = named or (others[:1] if is_each else [])
        else:  # a bare rate may as well be one of defects
            others = [it for it in others if time_unit(it.header)]
        found += [(quantity, price) for quantity in others[:2]]
    return found[:_MOST_OF_A_KIND]


def products(frame: Frame, pairs: Sequence[tuple[Measure, Measure]]) -> Iterator[Measure]:
    for quantity, price in pairs:
        plain = {"item": 0, "per_share": 0, "rate_like": 0, "relation": 0}
        found = _made("×", (quantity, price), quantity.values * price.values, PRODUCT, price, **plain)
        found.samples = [it._replace(kind=it.kind._replace(fraction=False)) for it in found.samples]
        if not _is_printed(found, frame):
            yield found


def differences(frame: Frame) -> Iterator[Measure]:
    """Such as actual less budget. Each is there only for a figure with a word such as "overrun"."""
    for first, second, name in DIFFERENCES:
        pairs = (
            (one, other)
            for one in frame.measures
            if (_has(one, first) if first else not _has(one, second))
            for other in frame.measures
            if (_has(other, second) and not _has(other, first) if second else not _has(other, first))
            if one.pools and one.adds_up == other.adds_up and _are_alike((one, other))
            if (first and second) or one.typical / 2 < other.typical < one.typical * 2
        )
        for one, other in islice(pairs, 2):
            found = _made("-", (one, other), one.values - other.values, name, one, item=0, signed=0)
            found.adds_up = one.adds_up
            if not _is_printed(found, frame):
                yield found


def _is_printed(found: Measure, frame: Frame) -> bool:
    """Whether the table has a column for it, give or take a discount or a tax, and whatever its sign."""
    own, tolerance = np.abs(found.values[:50]), 0.3 if found.sign == "×" else 0.01
    others = (np.abs(it.values[:50]) for it in frame.measures if it not in found.parts)
    return any(np.mean(np.abs(values - own) <= tolerance * own) > 0.7 for values in others)


def durations(frame: Frame, columns: Sequence[Group]) -> Iterator[Measure]:
    """The time from one column of dates or times to another."""
    timed = [(it, seconds) for it in columns if (seconds := _seconds(it)) is not None][:_MOST_OF_A_KIND]
    for (start, begun), (end, ended) in combinations(timed, 2):
        spans, is_clock = ended - begun, [0 <= np.nanmin(it) <= np.nanmax(it) < _DAY for it in (begun, ended)]
        known = spans[~np.isnan(spans)]
        if is_clock[0] != is_clock[1] or len(known) < 2 or not np.ptp(known):
            continue
        is_due = [not COLUMNS["deadlines"].isdisjoint(words(it.header)) for it in (start, end)]
        is_planned = is_due[1] and known.min() >= 0  # as from an order to its due date
        is_overnight = is_clock[0] and np.median(known) <= -_DAY / 2  # the shorter way round the clock
        if not is_due[0] and ((is_due[1] and not is_planned) or (known.max() <= 0 and not is_overnight)):
            start, end, spans = end, start, -spans
        elif is_clock[0]:  # a shift may pass midnight, and an arrival may be early
            spans = np.where(spans < -_DAY / 4, spans + _DAY, spans)
        called = DURATION if COLUMNS["deadlines"].isdisjoint(words(start.header)) else LATENESS
        typical = np.nanmedian(np.abs(spans))
        is_days = typical >= 3 * _DAY or not np.any(known % _DAY)
        name, size = ("days", _DAY) if is_days else ("hours", 3600) if typical >= 2 * 3600 else ("minutes", 60)
        header, unit = f"{name} from {start.header} to {end.header}", unit_named(name)
        profile = Profile(group=frame.number + 1, records=1, header=code(header), column=-code(header), **of_unit(unit))
        said = tuple(dict.fromkeys((*called.words, *end.header_words, *Name.of(name).words)))
        yield Measure(
            header, said, spans / size, np.zeros(len(spans), np.int32), [Sample(profile, Kind(unit))],
            np.full(len(spans), -1), idle=np.isnan(spans), sign="to", cues=called.cues,
        )  # fmt: skip


def _seconds(column: Group) -> Array | None:
    """Each row's ISO date or time of day, if the column has little else."""
    found = np.full(len(column.values), np.nan)
    for at, label in enumerate(column.values):
        if (clock := _CLOCK.fullmatch(label)) or _STAMP.match(label):
            stamp = f"1970-01-01T{clock[1]:0>2}{clock[2]}" if clock else label.replace("Z", "+00:00")
            try:
                time = datetime.fromisoformat(stamp)
            except ValueError:
                return None
            found[at] = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
        elif has_digit(label) or (at > 2 and np.isnan(found).all()):
            return None  # a total would silently lack the row of a time in another form
    return found[column.codes] if np.isnan(found).sum() <= min(2, len(found) - 2) else None
