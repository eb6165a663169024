"""The rule for short sources, whose figures a writer words freely.

A figure has three kinds of reading: it states some fact, it misstates some fact, or it is about none. Each reading
is scored by named clues, whose weights are in lexicon/clues.toml, and the scores are shared out as probabilities.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from boundary_gate.engine.match.comparison import Comparison, Rival
from boundary_gate.engine.match.lookup import Lookup, Option
from boundary_gate.engine.match.loose.kinds import is_same_sort, kind_clues
from boundary_gate.engine.match.loose.neighbours import anchors, is_misdated, neighbour_clues
from boundary_gate.engine.match.loose.slips import match_clues, slip_clues, unstated_clues
from boundary_gate.engine.match.loose.words import Clues, SharedWords
from boundary_gate.engine.match.scope import is_another_thing
from boundary_gate.engine.match.values import significant_digits
from boundary_gate.engine.match.wording import EXACT, Fit, Query
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.lexicon import load
from boundary_gate.sources.facts import FactIndex

_WEIGHTS: dict[str, dict[str, float]] = load("clues")
_NAMED = 0.3  # a row that is named this plainly is the one meant
_MOST_FACTS = 30  # that are weighed, besides those that have the figure's value
# With no value to go by, these say more about a fact that is misstated than about one that is stated.
_TWICE = ("own-word-near-fact", "same-sort", "one-of-many", "cell", "label-exact")


class Reading(NamedTuple):
    """One thing that a figure may be, and the clues for it under each section of the weights."""

    rival: Rival | None
    clues: dict[str, Clues]

    def score(self) -> float:
        return sum(
            weights.get(name, 0) * amount
            for section, clues in self.clues.items()
            for weights in (_WEIGHTS[section],)
            for name, amount in clues.items()
            if amount
        )


class Odds(NamedTuple):
    """What the readings come to."""

    comparison: Comparison
    match: Rival | None
    """The likeliest of the facts that have the figure's value."""
    right: float
    """The probability that the figure states a fact."""
    meant: Rival | None
    """The likeliest of those that do not."""
    wrong: float
    """The probability that it misstates one."""
    clear: float
    """The probability that it should have had the value of `meant`."""


def _options(shared: SharedWords) -> list[Option]:
    facts = shared.index.wording.facts.items()
    return [Option(series, Fit(0, 0, round(10 * shared.overlap(fact), 6)), shared.index) for series, fact in facts]


def readings(blank: Comparison, indexes: Sequence[FactIndex], lookup: Lookup) -> tuple[Comparison, list[Reading]]:
    """The reading that no fact is meant, and one for each fact that may be."""
    figure = blank.figure
    shared = {index: SharedWords(figure, index, lookup, blank.others) for index in indexes}
    near = {index: anchors(figure, blank.others, index) for index in indexes}
    comparison = blank.over([option for words in shared.values() for option in _options(words)], loosely=True)
    query = Query.of(figure)
    labelled = {option.series: option.fit for option in (*lookup.tables(query), *lookup.prose(query))}
    best = max((fit.words for fit in labelled.values()), default=0)
    agreeing = [rival for rival in comparison.rivals if rival.agrees][:_MOST_FACTS]
    alike = [rival for rival in comparison.rivals if is_same_sort(figure, rival)]
    top = max((rival.rank for rival in alike), default=0) or 1
    found = [Reading(None, {"unstated": unstated_clues(figure, min(shared.values(), key=lambda s: s.strange))})]
    rivals = [*agreeing, *[rival for rival in comparison.rivals if not rival.agrees][:_MOST_FACTS]]
    for rival in rivals:
        entry, index, fit = rival.candidate.entry, rival.candidate.source, labelled.get(rival.series, Fit(0, 0))
        about = {
            **shared[index].clues(rival.series),
            **neighbour_clues(entry, near[index]),
            **kind_clues(figure, shared[index].window, rival),
            "same-sort": (same_sort := is_same_sort(figure, rival)),
            "one-of-few": same_sort and 1 / len(alike),
            "one-of-many": math.log(len(alike) + 1) / 3,
            "near-best": min(1, rival.rank / top),
            "best-of-sort": same_sort and rival.rank >= top,
            "prose-label-fit" if rival.series.prose else "label-fit": fit.words,
            "label-asked": fit.asked,
            "label-exact": fit.words >= EXACT,
            "label-beaten": (best - fit.words) * (not rival.series.prose),
        }
        target = comparison.target(rival)[0]
        if rival.agrees:
            found.append(Reading(rival, {"about": about, "right": match_clues(figure, rival, target)}))
        else:
            slip = slip_clues(figure, rival, target, rivals) | {name: about.get(name, 0) for name in _TWICE}
            found.append(Reading(rival, {"about": about, "wrong": slip}))
    return comparison, found


def _is_barred(figure: Figure, rival: Rival, about: Clues) -> bool:
    """Whether a fact is plainly about something else. It keeps its share of the odds, but gives no verdict."""
    candidate = rival.candidate
    if is_misdated(figure, candidate.entry, candidate.source) or is_another_thing(figure, candidate):
        return True
    unplaced = about.get("row-unnamed") and not any(name.startswith("row-quoted") for name in about)
    if unplaced and (about["other-row-named"] > _NAMED or significant_digits(figure.quantity) < 4):
        return True
    return bool(about["other-span"] or (about["other-item"] and about["figure-covered"] < 0.5))


def weigh(blank: Comparison, indexes: Sequence[FactIndex], lookup: Lookup) -> Odds:
    """How likely the figure is to state a fact of these sources, and to misstate one."""
    comparison, found = readings(blank, indexes, lookup)
    scores = [reading.score() for reading in found]
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    total = sum(odds)
    allowed = (
        (share / total, rival)
        for share, (rival, clues) in zip(odds, found, strict=True)
        if rival and not _is_barred(blank.figure, rival, clues["about"])
    )
    ranked = sorted(allowed, key=lambda pair: -pair[0])
    right, wrong = ([(p, rival) for p, rival in ranked if rival.agrees == agrees] for agrees in (True, False))
    by_value: dict[float, float] = defaultdict(float)
    for p, rival in wrong:
        by_value[abs(comparison.target(rival)[0])] += p
    meant = max((rival for _, rival in wrong), key=lambda r: by_value[abs(comparison.target(r)[0])], default=None)
    return Odds(
        comparison,
        right[0][1] if right else None,
        sum(p for p, _ in right),
        meant,
        sum(by_value.values()),
        max(by_value.values(), default=0),
    )
