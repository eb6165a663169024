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
from boundary_gate.facts.entries import Series
from boundary_gate.match.comparison import Comparison, Rival
from boundary_gate.match.lookup import Lookup, Option
from boundary_gate.match.scope import is_another_thing
from boundary_gate.match.values import distance, is_scale_slip, significant_digits
from boundary_gate.match.wording import Fit, Query
from boundary_gate.parse.tokens import label_terms
from boundary_gate.parse.units import MONEY, MULTIPLE, PERCENT, POINTS
from boundary_gate.parse.vocabulary import RESTRICTING, SOFT, is_item, is_specific, other_item, root

_SOFT = frozenset(map(root, SOFT))
_SPANS = frozenset(map(root, label_terms("monthly, daily, weekly, hourly, annual")))
_NEAR = 0.5  # the weight from which a word is the figure's own
_DOUBTED = 1.3  # how many times better a fact must fit to cast doubt on one that has the figure's value
_OUTSCORED = 1.7  # and to overrule it
_CLEAR = 1.3  # and how many times better than the next, to be the correction
_TELLING = 0.2  # the least score that shows a claim to be about a fact
_FARTHEST = 0.94  # values further apart than this, as a share of the larger, are about different things


class Reading(NamedTuple):
    """What the words make of a figure: a fact that confirms it, or one that refutes it."""

    comparison: Comparison
    rival: Rival
    clear: bool = True


def _options(figure: Figure, index: FactIndex, lookup: Lookup) -> tuple[list[Option], float]:
    """An option for each fact, with the score in `scoped`; and the share of the claim's words that the source has."""
    window = window_of(figure)
    for variant in lookup.variants(Query.of(figure), index)[1:]:
        raise_to(window, variant.label - figure.label, 0.7)
    rarity = index.word_rarity
    worth = {
        word: weight * rarity[word] * (0.5 if word in _SOFT else 1)
        for word, weight in sorted(window.items())
        if word in rarity
    }
    own = [word for word, weight in window.items() if weight > _NEAR and word not in _SOFT]
    if not any(word in rarity for word in own):
        own = [word for word, weight in window.items() if weight > _NEAR]
    asked = sum(worth.get(word, 0) for word in own) or 1
    options = []
    for series, words in index.windows:
        score = sum(weight * words.get(word, 0) for word, weight in worth.items())
        if other_item(figure.label, series.name):
            score *= 0.25
        score *= 0.75 ** len((figure.label ^ series.name) & RESTRICTING)
        spans = _SPANS & window.keys(), {word for word in _SPANS if words.get(word, 0) > _NEAR}
        score *= 0.4 if all(spans) and not spans[0] & spans[1] else 1  # a month against a year
        score *= _names_row(figure, window, series, words)
        shared = sum(worth.get(word, 0) * min(1, words.get(word, 0) / 0.6) for word in own) / asked
        options.append(Option(series, Fit(0, round(shared, 6), round(10 * score, 6)), index))
    named = [root(term) in rarity or term[0] == "@" for term in figure.label if term not in SOFT]
    return options, sum(named) / len(named) if named else 1


def _names_row(figure: Figure, window: Window, series: Series, words: Window) -> bool:
    """Whether a figure may be about a row at all: York's sales say nothing of Leeds's.

    Its words must touch on the row's label or on a neighbouring cell, unless it is distinctive and names no one else.
    """
    telling = [root(term) for term in series.row if is_specific(term)]
    if not telling or "total" in series.row or any(word in window for word in telling):
        return True
    if any(word[0].isdigit() and word in window for word in words):
        return True
    return significant_digits(figure.quantity) > 3 and not any(token.capital and token.term for token in figure.phrase)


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
    mine, theirs = figure.dimension, entry.unit.dimension if entry.unit else None
    if {mine, theirs} == {PERCENT, POINTS}:
        return figure.relation == series.relation
    if not series.prose:
        return (
            theirs == mine
            or (theirs is None and mine in (MONEY, PERCENT, POINTS, MULTIPLE))
            or (mine is None and theirs == MONEY and not figure.noun)
        )
    if mine is None and theirs == MONEY and not figure.noun:
        return figure.tabular or bool(figure.quantity.scale) or any(map(is_item, figure.label))
    if mine is None:
        same_noun = (
            root(figure.noun) in map(root, (series.noun, *series.name)) if figure.noun else series.noun in figure.label
        )
        return theirs is None and (same_noun or (not (figure.noun or series.noun) and rival.candidate.fit.named > 0.9))
    elided = theirs is None and not series.noun and (entry.scale != 1 or series.rate_like)
    return theirs == mine or (elided and mine in (MONEY, PERCENT))


def pointed_to(figure: Figure, lookup: Lookup) -> list[Option]:
    """The series of the short sources that share most with a figure's words, for use as operands."""
    indexes = (index for index in lookup.sources_for(Query.of(figure)) if index.is_short)
    options = [
        option for index in indexes for option in _options(figure, index, lookup)[0] if option.fit.rank >= _TELLING / 2
    ]
    return sorted(options, key=lambda option: -option.fit.rank)[:10]


def read_loosely(figure: Figure, indexes: Sequence[FactIndex], lookup: Lookup, blank: Comparison) -> Reading | None:
    """The fact that the figure is about, if the words single one out."""
    found = [_options(figure, index, lookup) for index in indexes]
    comparison = blank.over([option for options, _ in found for option in options], loosely=True)
    ranked = sorted(comparison.rivals, key=lambda rival: -_score(figure, rival))
    match = next((r for r in ranked if r.agrees and comparison.may_be_meant(r) and _may_state(figure, r)), None)
    others = [r for r in ranked if r.rank and not r.agrees and _could_be_right(comparison, r)]
    mine, theirs = (_score(figure, rival) if rival else 0.0 for rival in (match, others[0] if others else None))
    # Cells of one table differ by exactly the words that matter, so a small lead there is enough.
    side_by_side = match and others and not match.series.prose and match.series.group == others[0].series.group
    if match and theirs <= (1.12 if side_by_side else _DOUBTED) * mine + 0.03:
        return Reading(comparison, match)
    if (
        not others
        or theirs < _TELLING
        or (match and theirs <= (_DOUBTED if side_by_side else _OUTSCORED) * mine + 0.05)
    ):
        return None
    top, known = others[0], max(known for _, known in found)
    runner_up = next((_score(figure, r) for r in others if r.candidate.entry.value != top.candidate.entry.value), 0.0)
    if is_scale_slip(figure.quantity, comparison.target(top)[0]):
        return Reading(comparison, top)
    elsewhere = [rival for rival in ranked if rival.agrees and _same_sort(figure, rival)]
    if not _refutes(comparison, top, known, elsewhere) or (
        not (elsewhere or top.series.prose) and theirs < 1.15 * runner_up
    ):
        return None  # where the words fit several cells, it may be their total
    return Reading(comparison, top, theirs >= _CLEAR * runner_up and known >= 0.5)


def _refutes(comparison: Comparison, top: Rival, known: float, elsewhere: list[Rival]) -> bool:
    """Whether the best-fitting fact is surely the one meant. `elsewhere` are the facts that have the figure's value."""
    figure, series, shared = comparison.figure, top.series, top.candidate.fit.named
    if (
        not top.same_kind
        and not (figure.dimension == PERCENT and series.prose)
        and not (figure.noun and figure.noun == series.noun)
    ):
        return False
    if elsewhere:
        # The value is in the source, so this may only be a paraphrase that went unrecognised.
        if any(not r.series.prose and r.series.group != series.group for r in elsewhere) and top.rank < 1.2:
            return False
        in_one_breath = series.prose and any(
            r.series.prose and r.series.quote() == series.quote() and not r.candidate.entry.versus for r in elsewhere
        )
        return shared >= 0.6 and known >= 0.5 and not (in_one_breath and _own_words_differ(figure, series))
    return shared >= 0.5 and known >= 0.3 and distance(figure.quantity, comparison.target(top)[0]) <= 0.75


def _own_words_differ(figure: Figure, series: Series) -> bool:
    return figure.dimension not in (MONEY, PERCENT) or not {
        root(term) for term in figure.label if is_specific(term)
    } <= set(map(root, series.name))


def _could_be_right(comparison: Comparison, rival: Rival) -> bool:
    """Whether a fact that disagrees could be the value that the figure should have had."""
    figure = comparison.figure
    if rival.timing < (Timing.PART if rival.candidate.entry.dated else Timing.UNKNOWN) or not _same_sort(figure, rival):
        return False
    target = comparison.target(rival)[0]
    plausible = distance(figure.quantity, target) <= _FARTHEST or is_scale_slip(figure.quantity, target)
    return plausible and not comparison.is_taken(rival)


def _may_state(figure: Figure, rival: Rival) -> bool:
    """Whether a fact with the figure's value could be what it states, rather than a coincidence."""
    entry = rival.candidate.entry
    distinctive = significant_digits(figure.quantity) > 2
    if figure.quantity.qualifier in ("over", "under") and entry.qualifier == "exact":
        return rival.candidate.fit.named >= 0.5
    if is_another_thing(figure, rival.candidate):
        return False
    if "~outside" in figure.cues or (figure.dating == Dating.STATED and rival.timing < Timing.PART):
        return (rival.candidate.fit.named >= 0.5 and distinctive) or "~outside" in rival.series.cues
    if other_item(figure.label, rival.series.name) and rival.candidate.fit.named < 0.5:
        return False
    spans = [_SPANS.intersection(map(root, terms)) for terms in (figure.label, rival.series.name)]
    if all(spans) and not spans[0] & spans[1]:
        return False
    like = _same_sort(figure, rival) and bool(figure.unit or figure.noun)
    return rival.rank >= (0.02 if distinctive else 0.07 if like else 0.2)
