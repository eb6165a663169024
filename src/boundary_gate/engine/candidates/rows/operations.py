"""The columns that a figure's wording may mean, and what it may ask to be done with them."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from boundary_gate.engine.arrays import code
from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.conditions import NAMED
from boundary_gate.engine.candidates.rows.derived import across, may_be_added
from boundary_gate.engine.candidates.rows.frame import Frame, Group, Measure
from boundary_gate.engine.candidates.rows.lexicon import COLUMNS, EACH, MARKS, time_unit
from boundary_gate.engine.profile import IS_PERCENT
from boundary_gate.engine.wording import importance, label_words
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS, TIME, unit_named
from boundary_gate.sources.facts.calendar import Timing
from boundary_gate.sources.readers.fields import words

CUED = 0.3
RATES = (PERCENT, POINTS, MULTIPLE)
_COUNTED, _SPANNED = 0.45, 0.7
_APART = 0.25  # the cost of adding columns up when no word asks for that
_OTHER_FORM = 0.3  # the cost of a column of fractions for a bare count, or the other way round
_SAME_UNIT = 0.1
_SMALL = 10  # the mean of such numbers is written with decimals
_SUMMED_TIME = 0.35  # durations are averaged more often than added up
_PLANNED = 0.15  # the cost of a budget or a target that the figure does not name
_ASKED = 0.45  # how near a word must stand to ask for a column that is not printed
_MOST_TOTALLED = 400  # values of a column that rows are totalled by
_UNNAMED = 0.3  # the gain of a column such as "amount", which has no word to be named by
_INITIALS = 0.8  # how much of a match the initials of some words are
_DAY = unit_named("days")


class Operation(NamedTuple):
    """What is done with some rows."""

    name: str
    """One of `OPERATIONS`, or "cell" for the value of a single row."""
    measure: Measure | None = None
    weight: Measure | None = None
    distinct: Group | None = None
    """For a count, the column whose values are counted. Else the rows are first totalled by that column."""


class Columns:
    """Scores the columns of one frame, and the operations on them."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self._groups = [group for group in frame.groups if len(group.values) > 1 and not group.is_yes_or_no]
        uses = Counter(word for measure in frame.measures for word in measure.words)
        # A word that other columns have too says less.
        self._weights = {
            measure: [(code(word), min(importance(word), 1.0) / uses[word] ** 0.5) for word in measure.words]
            for measure in frame.measures
        }
        self._short = {
            it: [(word, _INITIALS / uses[word] ** 0.5) for word in it.words if 2 < len(word) < 5 and word.isalpha()]
            for it in frame.measures
        }
        self._sizes = {measure: sum(weight for _, weight in said) for measure, said in self._weights.items()}
        self._suited: dict[object, dict[Measure, float]] = {}
        self._plans = {it for it in frame.measures if not COLUMNS["plans"].isdisjoint(words(it.header))}
        self._plans = self._plans if frame.records and len(self._plans) < len(frame.measures) else set()
        # A word that a printed column has means that column.
        self._cues = {it: [code(word) for word in it.cues if word not in uses] for it in frame.derived}
        self._timings: dict[object, Timing] = {}

    def measures(self, asking: Asking) -> list[tuple[Measure, float]]:
        """Each column, and each sum across columns that the figure may mean, with how well it fits. Best first."""
        frame = self.frame
        named = {each: self._naming(asking, each) for each in frame.measures}
        figure, quantity = asking.figure, asking.figure.quantity
        form = figure.unit, figure.dimension, figure.factor == quantity.step == 1, figure.when, figure.periods
        if (suited := self._suited.get(form)) is None:
            suited = self._suited[form] = {each: self._suiting(asking, each) for each in frame.measures}
        found = [(each, score + suited[each]) for each, score in named.items()]
        if self._plans:
            found = [(it, score - _PLANNED * (it in self._plans and named[it] < NAMED)) for it, score in found]
        found += self._derived(asking)
        for family in frame.families:
            own = sorted(asking.nearness(set(part.words) - set(family.words)) for part in family.parts)
            shared = max(asking.nearness(family.words), 0.5 * asking.cues["total"])
            if shared > NAMED or self._suiting(asking, family) > 0.2:
                # A part that is named, or a word that no header has, mostly means one column.
                cost = 0.1 + own[-1] - own[0] + _APART * (1 - max(asking.cues["together"], asking.cues["total"]))
                found.append((family, 0.8 * shared + self._suiting(asking, family) - cost))
        listed = [each for each, score in named.items() if score > 0.35 and (each.adds_up or not frame.records)]
        cue = max(asking.cues["together"], asking.cues["total"])
        if (
            cue
            and 1 < len(listed) < 6
            and may_be_added(listed)
            and all(it.parts != tuple(listed) for it in frame.families)
        ):
            score = min(named[each] for each in listed) + self._suiting(asking, listed[0])
            found.append((across(frame, tuple(listed)), score + 0.3 * cue - 0.3))
        return sorted(found, key=lambda pair: -pair[1])

    def _derived(self, asking: Asking) -> Iterator[tuple[Measure, float]]:
        """A sum of money may be a product, and a length of time a duration, with no word to say so."""
        dimension = asking.figure.dimension
        for measure, cues in self._cues.items():
            nearness = max([0.0, *filter(None, map(asking.near.get, cues))])
            if measure.sign == "to":
                nearness = max(nearness, asking.nearness(measure.words))
            elif measure.sign == "-":
                nearness = max(nearness, _margin(asking, measure))
            is_of_kind = dimension == {"×": MONEY, "to": TIME}.get(measure.sign, "")
            is_bare = not dimension and (asking.at < 0 or asking.figure.quantity.step < 1)  # "5 runs" is a count
            may_be = measure.sign == "-" or dimension == PERCENT or is_bare
            if is_of_kind or (nearness > _ASKED and may_be):
                gain = 0.7 * nearness + 0.2 * (is_of_kind and measure.sign == "×")
                yield measure, gain + self._suiting(asking, measure) - 0.2 * (len(self.frame.measures) == 1)

    def totalled_by(self, asking: Asking) -> list[tuple[Group, float]]:
        """The columns that "the best day" or "per customer" may total the rows by, each with its gain."""
        cues = asking.cues
        if not self.frame.records or max(cues["mean"], cues["median"], cues["maximum"], cues["minimum"]) < CUED:
            return []
        found = [
            (
                group,
                max(
                    (near for token, near in asking.tokens if token.text.rpartition(" ")[2] in EACH[group.header]),
                    default=0.0,
                ),
            )
            for group in self.frame.calendar_groups
            if not any(code(group.header) in it.postings for it in self._groups)  # "by day" may be a shift
        ]
        groups = [it for it in self._groups if not it.is_unique and len(it.values) <= _MOST_TOTALLED and not it.names]
        if max(cues["maximum"], cues["minimum"]) > cues["mean"]:  # "the worst line, L2" has a query of its own
            groups = [group for group in groups if not _has_named_value(asking, group)]
        found += [(group, asking.nearness(group.header_words)) for group in groups]
        if named := [(group, 0.5 * nearness - 0.2) for group, nearness in found if nearness > CUED]:
            return named
        is_each = any(token.text in MARKS["each"] and nearness > _ASKED for token, nearness in asking.tokens)
        return [(group, -0.25) for group in groups[: 2 * is_each]]

    def _naming(self, asking: Asking, measure: Measure) -> float:
        weights, said = self._weights[measure], asking.near
        near = [said[word] * weight for word, weight in weights if word in said]
        for short, weight in self._short[measure]:
            if code(short) not in said and (run := asking.spells(short)):
                near.append(weight * max(it.nearness for it in run))
        return 0.7 * max(near) + 0.3 * sum(near) / self._sizes[measure] if near else 0.0

    def _suiting(self, asking: Asking, measure: Measure) -> float:
        """How well its unit and its period suit the figure's."""
        figure, kind = asking.figure, measure.samples[0].kind
        score = 0.2 if len(self.frame.measures) == 1 else _UNNAMED * _is_main(measure.header)
        if kind.unit and figure.dimension == kind.unit.dimension:
            score += 0.3 if figure.dimension in (MONEY, PERCENT) else 0.45
            score += _SAME_UNIT * (figure.dimension == TIME and figure.unit == kind.unit)
        elif figure.unit and not kind.unit and figure.unit == time_unit(measure.header):
            score += 0.45 + _SAME_UNIT
        elif figure.dimension == MONEY and not kind.unit:
            score += 0.15 * bool(kind.currency) - 0.15 * measure.is_count
        elif figure.dimension not in RATES and (kind.unit or (figure.dimension and measure.is_count)):
            score -= 0.6 if kind.unit and figure.dimension else 0.15
        if not figure.dimension and figure.factor == 1 and figure.quantity.step == 1 and not measure.is_whole:
            score -= _OTHER_FORM
        if measure.when and not self.frame.when:
            if (timing := self._timings.get(key := (figure.when, figure.periods, measure.when))) is None:
                compare = self.frame.calendar.compare
                timing = self._timings[key] = max(compare(it, measure.when) for it in (figure.when, *figure.periods))
            score += 0.3 if timing >= Timing.ALSO else -0.3 if timing == Timing.OTHER else 0
        return score

    def operations(
        self, asking: Asking, measure: Measure, by: list[tuple[Group, float]]
    ) -> Iterator[tuple[Operation, float]]:
        cues, frame = asking.cues, self.frame
        if not measure.pools:
            return
        other = max(cues[name] for name in ("mean", "median", "maximum", "minimum", "weighted"))
        if measure.adds_up or _holds_shares(measure, frame):
            is_fraction = asking.figure.quantity.step * asking.figure.factor < 1 and not asking.figure.dimension
            cost = 0.2 * other + _OTHER_FORM * (is_fraction and measure.is_whole)
            cost += _SUMMED_TIME * (measure.sign == "to") * (1 - cues["total"])
            yield Operation("sum", measure), 0.2 * cues["total"] - cost
        is_level = not measure.adds_up or measure.sign == "to"
        mean = (0.2 * cues["mean"] - 0.1 if is_level else 0.7 * cues["mean"] - 0.45) - 0.4 * cues["median"]
        if cues["mean"] < CUED and not asking.figure.dimension and asking.figure.quantity.step >= 1:
            mean -= _OTHER_FORM * (frame.records and measure.typical < _SMALL)
        weights = measure.weights
        if cues["weighted"]:
            weights = [it for it in frame.measures if it is not measure and it.adds_up and it.when == measure.when]
            weights = sorted(weights, key=lambda it: (-self._naming(asking, it), it not in measure.weights))[:3]
        for at, weight in enumerate(weights):
            yield Operation("mean", measure, weight), mean + 0.5 * cues["weighted"] - 0.15 * at - 0.05
        # Averages are not averaged where their counts are there to weight them.
        if not (measure.is_average and measure.weights) and (cues["mean"] or (frame.records and is_level)):
            yield Operation("mean", measure), mean
        for name in ("median", "maximum", "minimum"):
            if cues[name] >= CUED and measure.sign != "+":
                yield Operation(name, measure), 0.6 * cues[name] - 0.36
        if cues["maximum"] > max(CUED, cues["minimum"]) and measure.has_both_signs and not measure.sign:
            yield Operation("minimum", measure), 0.6 * cues["maximum"] - 0.45  # "the largest expense"
        if by and measure.adds_up and not measure.is_of_date and (measure.sign != "to" or cues["total"]):
            yield from _of_totals(asking, measure, by)

    def counts(self, asking: Asking, by: list[tuple[Group, float]]) -> Iterator[tuple[Operation, float]]:
        figure, quantity = asking.figure, asking.figure.quantity
        if not self.frame.records:
            return
        is_days = figure.unit and _DAY and figure.dimension == TIME and figure.unit.size >= _DAY.size
        is_whole = quantity.step >= 1 and bool(is_days or not figure.dimension)
        # Rows that hold counts are sums already, and are seldom counted themselves.
        score = (
            _COUNTED if is_whole and not figure.dimension else 0.25 if is_whole or figure.dimension == PERCENT else -0.3
        )
        cost = 0.15 * any(each.is_count for each in self.frame.measures)
        yield Operation("count"), score - cost
        if by and not figure.dimension:
            yield from ((each, gain + _COUNTED - 0.1 - cost) for each, gain in _of_totals(asking, None, by))
        at = asking.at
        if is_whole and asking.text(at - 1) in MARKS["spanning"] and (periods := self.frame.periods):
            said = label_words(" ".join(map(asking.text, range(at, at + 1 + 2 * (not is_days)))))
            yield from [(Operation("count", distinct=periods), _SPANNED)] * (periods.header_words[0] in said)
        for group in self._groups if is_whole else ():
            nearness = asking.nearness(group.header_words)
            if not group.is_unique and (nearness > 0.5 or asking.cues["distinct"] >= CUED):
                yield Operation("count", distinct=group), 0.6 * nearness + 0.5 * asking.cues["distinct"] - 0.1


@lru_cache(maxsize=1024)
def _is_main(header: str) -> bool:
    said = {word for word in words(header) if not (unit_named(word) or unit_named(word.upper()))}
    return bool(said) and said <= COLUMNS["main"]


def _has_named_value(asking: Asking, group: Group) -> bool:
    said = (word for word in asking.near.keys() & group.postings.keys() if len(group.postings[word]) == 1)
    ids = (nearness for key, nearness in asking.ids.items() if key in group.ids) if group.ids else ()
    return max([0.0, *map(asking.near.__getitem__, said), *ids]) > _ASKED


def _margin(asking: Asking, difference: Measure) -> float:
    """How plainly a figure is the amount by which one column passes another: "$40 over budget", "over it by $40"."""
    if asking.at < 0:
        return 0.0
    places = range(max(0, asking.at - 6), asking.at) if asking.text(asking.at - 1) == "by" else (asking.at + 1,)
    marks = zip((MARKS["trails"], MARKS["exceeds"]), difference.parts, strict=True)
    after = ((part, asking.tokens[at + 1 : at + 3]) for said, part in marks for at in places if asking.text(at) in said)
    return max((near for part, tokens in after for it, near in tokens if it.term.startswith(part.words)), default=0.0)


def _holds_shares(measure: Measure, frame: Frame) -> bool:
    if measure.samples[0].profile.dimension != IS_PERCENT or not COLUMNS["unshared"].isdisjoint(words(measure.header)):
        return False
    return not frame.records or measure.typical * frame.size < 101


def _of_totals(
    asking: Asking, measure: Measure | None, by: list[tuple[Group, float]]
) -> Iterator[tuple[Operation, float]]:
    for name in ("mean", "median", "maximum", "minimum"):
        for group, gain in by if (cue := asking.cues[name]) >= CUED else ():
            yield Operation(name, measure, distinct=group), 0.6 * cue - 0.36 + gain
