"""The rule for short sources, whose figures a writer words freely.

A short source holds few figures of any one kind, so shared words need only tell those few apart. Each fact is scored
by the words that it shares with the claim, the rare and the near counting most.
"""

from collections.abc import Sequence
from typing import NamedTuple

from boundary_gate.claims.figure import Dating, Figure
from boundary_gate.claims.window import Window, raise_to, window_of
from boundary_gate.facts import FactIndex
from boundary_gate.facts.calendar import Timing
from boundary_gate.match.comparison import Comparison, Rival
from boundary_gate.match.lookup import Lookup, Option
from boundary_gate.match.values import distance, is_scale_slip, significant_digits
from boundary_gate.match.wording import Fit, Query
from boundary_gate.parse.units import MONEY, PERCENT, POINTS
from boundary_gate.parse.vocabulary import RESTRICTING, SOFT, other_item

_NEAR = 0.5  # the weight from which a word is the figure's own
_OUTSCORED = 1.6  # how many times better a fact must fit to overrule one that has the figure's value
_CLEAR = 1.3  # and how many times better than the next, to be the correction
_TELLING = 0.3  # the least score that shows a claim to be about a fact
_FARTHEST = 0.8  # values further apart than this, as a share of the larger, are about different things


class Reading(NamedTuple):
    """What the words make of a figure: a fact that confirms it, or one that refutes it."""

    comparison: Comparison
    rival: Rival
    clear: bool = True


def _options(figure: Figure, index: FactIndex, lookup: Lookup) -> tuple[list[Option], float]:
    """An option for each fact, with the score in `scoped`; and the share of the claim's own words that the source uses."""
    window: Window = {}
    for word, weight in window_of(figure).items():
        raise_to(window, [word if word in index.word_rarity else lookup.respell(word, index) or word], weight)
    for variant in lookup.variants(Query.of(figure), index)[1:]:
        raise_to(window, variant.label - figure.label, 0.7)
    rarity = index.word_rarity
    worth = {
        word: weight * rarity[word] * (0.4 if word in SOFT else 1)
        for word, weight in sorted(window.items())
        if word in rarity
    }
    own = [word for word, weight in window.items() if weight > _NEAR and word not in SOFT]
    asked = sum(worth.get(word, 0) for word in own) or 1
    options = []
    for series, words in index.windows:
        score = sum(weight * words.get(word, 0) for word, weight in worth.items())
        if other_item(figure.label, series.name):
            score *= 0.25
        score *= 0.75 ** len((figure.label ^ series.name) & RESTRICTING)
        shared = sum(worth.get(word, 0) for word in own if words.get(word, 0) >= _NEAR) / asked
        options.append(Option(series, Fit(0, round(shared, 6), round(10 * score, 6)), index))
    return options, sum(word in rarity for word in own) / (len(own) or 1)


def _score(figure: Figure, rival: Rival) -> float:
    entry = rival.candidate.entry
    undated = figure.when is None or rival.timing == Timing.UNKNOWN
    return (
        rival.rank
        * (0.6 if entry.series.prose and undated and entry.versus != figure.versus else 1)
        * (1.2 if rival.timing == Timing.SAME else 1)
    )


def _same_sort(figure: Figure, rival: Rival) -> bool:
    """Money is only ever a wrong sum of money, and a count a wrong count of the same thing."""
    entry, series = rival.candidate.entry, rival.series
    theirs = entry.unit.dimension if entry.unit else None
    if not series.prose:
        return theirs in (None, figure.dimension) or (figure.dimension is None and theirs == MONEY and not figure.noun)
    if figure.dimension is None:
        return (
            theirs is None
            and (figure.noun == series.noun or figure.noun in series.name or series.noun in figure.label)
            and (bool(figure.noun or series.noun) or rival.candidate.fit.named > 0.9)
        )
    return theirs == figure.dimension or (
        theirs is None
        and not series.noun
        and (entry.scale != 1 or series.rate_like)
        and figure.dimension in (MONEY, PERCENT)
    )


def read_loosely(figure: Figure, indexes: Sequence[FactIndex], lookup: Lookup, compare: Comparison) -> Reading | None:
    """The fact that the figure is about, if the words single one out."""
    found = [_options(figure, index, lookup) for index in indexes]
    comparison = compare.over([option for options, _ in found for option in options], loosely=True)
    known = max(share for _, share in found)
    ranked = sorted(comparison.rivals, key=lambda rival: -_score(figure, rival))
    matches = [r for r in ranked if r.agrees and comparison.may_be_meant(r) and _may_state(figure, r)]
    others = [
        r
        for r in ranked
        if not r.agrees and r.timing >= Timing.PART and _same_sort(figure, r) and not comparison.is_taken(r)
    ]
    match, top = (matches or [None])[0], (others or [None])[0]
    mine, theirs = (_score(figure, rival) if rival else 0.0 for rival in (match, top))
    if match and mine > 0 and theirs <= _outscoring(match, top) * mine + 0.05:
        return Reading(comparison, match)
    if top is None or theirs < _TELLING or (not top.same_kind and figure.dimension != PERCENT):
        return None
    target = comparison.target(top)[0]
    slip = is_scale_slip(figure.quantity, target)
    swapped = any(rival.agrees and _same_sort(figure, rival) for rival in ranked)
    if match and theirs <= 2 * mine + 0.1:
        return None
    if not slip and (
        (distance(figure.quantity, target) > _FARTHEST and not (swapped and theirs > 1))
        or top.candidate.fit.named < 0.5
        or known < 0.4
    ):
        return None
    runner_up = next((r for r in others if r.candidate.entry.value != top.candidate.entry.value), None)
    return Reading(comparison, top, slip or runner_up is None or theirs >= _CLEAR * _score(figure, runner_up))


def _outscoring(match: Rival, top: Rival | None) -> float:
    """Cells of one table differ by exactly the words that matter, so a small lead there is enough."""
    return 1.15 if top and not top.series.prose and top.series.group == match.series.group else _OUTSCORED


def _may_state(figure: Figure, rival: Rival) -> bool:
    """Whether a fact with the figure's value could be what it states, rather than a coincidence."""
    entry = rival.candidate.entry
    distinctive = significant_digits(figure.quantity) > 2
    if figure.quantity.qualifier in ("over", "under") and entry.qualifier == "exact":
        return rival.candidate.fit.named >= 0.5
    if "~outside" in figure.cues or (figure.dating == Dating.STATED and rival.timing < Timing.PART):
        return (rival.candidate.fit.named >= 0.5 and distinctive) or "~outside" in rival.series.cues
    if other_item(figure.label, rival.series.name) and rival.candidate.fit.named < 0.5:
        return False
    like = _same_sort(figure, rival) or (figure.dimension in (PERCENT, POINTS) and entry.unit is not None)
    return rival.rank >= (0.02 if distinctive or (like and (figure.unit or figure.noun)) else 0.2)
