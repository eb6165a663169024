"""What no score may outweigh: the reasons for which a candidate cannot be what a figure is about."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from boundary_gate.engine.arrays import Array, Features
from boundary_gate.engine.outcome import Outcome
from boundary_gate.engine.profile import Profile
from boundary_gate.engine.query import Query
from boundary_gate.language.claims.basis import is_recast
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.spans import is_over_years
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import GAP
from boundary_gate.language.parse.units import MONEY, MULTIPLE
from boundary_gate.language.parse.vocabulary import ITEMS, words
from boundary_gate.model.records import Verdict

OTHER_BASIS, OTHER_SCOPE, EITHER_PERIOD = "other-basis", "other-scope", "either-period"
OTHER_COMPARISON, NOT_YET_ACTUAL, NOT_ABSENT = "other-comparison", "forecast-as-actual", "not-absent"
OTHER_ENTITY = "other-entity"
_BEYOND_TABLES = frozenset(("~assumed", "~outside", "~altered", "~forecast"))
DIGITS_ONLY, INCOMPLETE_ROWS, OTHER_EXTREME = "digits-only", "incomplete-rows", "other-extreme"
_EXTREMES = [frozenset(load("comparisons")[name].split()) for name in ("minimum", "maximum")]
_UNWORDED = 1e-4  # how likely the wording alone makes a candidate
_FAR_NEARER = 0.3  # by which another source's name stands nearer a figure than its own source's
_ACTUAL = words("actual")
VETOES = {
    "other-dimension": "The two measure different things, such as money and time.",
    "other-period": "The figure states its period, and the cell has another that the sentence does not name.",
    OTHER_ENTITY: "The figure is about another company or subject than the source is.",
    "unknown-period": "The figure is dated, and the cell's table has lost its header.",
    OTHER_BASIS: "The figure is adjusted, assumed, forecast, a benchmark or openly defined, and the cells are not.",
    OTHER_COMPARISON: "One is a change over a year, and the other from the period before.",
    NOT_YET_ACTUAL: "The figure is given as reported, and the source only expects it.",
    OTHER_SCOPE: "The figure is for a named part or for several years and the cell is not, or only one is a change.",
    OTHER_EXTREME: "One is a maximum, and the other a minimum.",
    DIGITS_ONLY: "A source has the figure's digits, but for something that its wording does not name.",
    INCOMPLETE_ROWS: "The figure is a total, and some of the source's rows are known to be missing.",
    NOT_ABSENT: "The figure names just the item and period of a cell, so the sources cannot be lacking it.",
    EITHER_PERIOD: "The figure is undated, and is right for one of the two periods that were last stated.",
}
OTHER_DIMENSION, OTHER_PERIOD = 1, 2
"""Numbers in `VETOES`, from 1. Those from `OTHER_BASIS` on need a reading, and are applied to that."""


def veto(query: Query, facts: Profile, features: Features, worth: Array, owners: Array) -> Array:
    """For each candidate, the number of its veto in `VETOES`, from 1; or 0."""
    other_period = (features["period_other_stated"] > 0) & ~features["period_named"] & (features["year_near"] == 0)
    other_period &= (
        (facts.prose == 0) & (facts.year != 0) & (query.profile.year != 0) & (query.profile.year != facts.year)
    )
    other_entity = ~owners[query.rows, facts.document.astype(np.int64)] & (facts.place != 0)
    unknown_period = (facts.headless * query.profile.dated) > 0
    return np.select([np.isnan(worth), other_period, other_entity, unknown_period], list(range(1, 5)), 0)


def _has_other_scope(figure: Figure, feature: Callable[[str], float]) -> bool:
    """Only where the figure is named outright, as in "Rail's assets were", so that its reading is sure."""
    if not figure.direct or figure.tabular or figure.relation or figure.direction:
        return False
    if feature("fact_in_prose"):
        return bool(feature("only_fact_is_change") and figure.dimension == MONEY and figure.label <= ITEMS.keys())
    return bool(figure.owner and feature("lacks_name") and feature("rivals_have_name"))


def _is_other_extreme(figure: Figure, header: str) -> bool:
    said, heads = {word for token in figure.tokens for word in token.text.split()}, header.lower().rstrip(".")
    return any(heads in own and said & other and not said & own for own, other in (_EXTREMES, _EXTREMES[::-1]))


def _veto_on_fact(figure: Figure, outcome: Outcome, feature: Callable[[str], float]) -> str | None:
    if outcome.entry and _is_other_extreme(figure, outcome.entry.series.header):
        return OTHER_EXTREME
    if outcome.accepted and feature("other_source_nearer") > _FAR_NEARER:
        return OTHER_ENTITY
    if feature("compared_alike") < 0:
        return OTHER_COMPARISON
    if feature("fact_is_forecast") * feature("forecast_differs") and any(t.text in _ACTUAL for t in figure.tokens[:60]):
        return NOT_YET_ACTUAL
    return OTHER_SCOPE if outcome.accepted and _has_other_scope(figure, feature) else None


def _is_of_one_year(outcome: Outcome, feature: Callable[[str], float]) -> bool:
    """Whether it rests on a plain cell or a measure of a single year."""
    if not outcome.entry:
        return outcome.rule == "measure"
    is_plain = not (
        feature("fact_has_relation") or feature("fact_is_mention") or "~average" in outcome.entry.series.cues
    )
    return outcome.failing and is_plain and bool(outcome.entry.when and outcome.entry.when.year)


def _vetoed(outcome: Outcome, name: str) -> Outcome:
    return replace(outcome, verdict=Verdict.UNVERIFIED, rule=name, holds=False, reason=VETOES[name])


def within_reach(figure: Figure, outcome: Outcome, feature: Callable[[str], float]) -> Outcome:
    """The outcome of a reading, unless the figure has a scope or a basis that its candidate cannot speak for."""
    of_source = (outcome.entry or feature("fact_rows")) and not feature("fact_is_mention")
    if outcome.accepted and of_source and feature("about_share") < _UNWORDED:
        return _vetoed(outcome, DIGITS_ONLY)
    is_gap = GAP in figure.cues and feature("operands_same_series") and feature("first_is_later")
    # A rise of 250% is not 2.5 times.
    if is_gap or (figure.dimension == MULTIPLE and feature("only_fact_is_change") and not feature("dimension_same")):
        return _vetoed(outcome, OTHER_SCOPE)
    if outcome.settled and outcome.entry and (name := _veto_on_fact(figure, outcome, feature)):
        return _vetoed(outcome, name)
    if not outcome.settled or feature("fact_in_prose") or outcome.origin:
        return outcome
    series = outcome.entry.series if outcome.entry else None
    if is_over_years(figure) and _is_of_one_year(outcome, feature):
        return _vetoed(outcome, OTHER_SCOPE)
    recast = (feature("lacks_basis") or feature("both_lack_basis")) and is_recast(figure)
    # Accounts give what was. Another table may well hold forecasts or benchmarks without saying so.
    of_accounts = not ITEMS.keys().isdisjoint(figure.label | figure.subject)
    hoped_for = of_accounts and figure.cues & _BEYOND_TABLES - (series.cues if series else frozenset())
    is_open = outcome.rule == "measure" and any(ITEMS[term].open for term in figure.label if term in ITEMS)
    if recast or (outcome.failing and (hoped_for or is_open)):
        return replace(outcome, verdict=Verdict.UNVERIFIED, rule=OTHER_BASIS, holds=False)
    return outcome


def may_be_of_either_period(figure: Figure, outcome: Outcome, figures: Sequence[Figure]) -> bool:
    """Whether an undated figure is its row's value in another period, which the sentence before also states."""
    right, other = outcome.entry, outcome.mistaken
    if not (right and right.when and other and other.when and other.series is right.series):
        return False
    before = figures[: figures.index(figure)]
    if figure.dating == Dating.STATED or figure.versus or figure.trend or not before or figure in before[-1].sentence:
        return False
    years = {
        each.when.year for each in before[-1].sentence if each.when and each.dating == Dating.STATED and not each.versus
    }
    return right.when.year != other.when.year and {right.when.year, other.when.year} <= years
