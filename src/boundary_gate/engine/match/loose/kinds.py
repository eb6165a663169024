"""Clues from what sort of figure each is: its unit, what it counts, its relation to its item, and its period."""

from boundary_gate.engine.match.comparison import Rival
from boundary_gate.engine.match.loose.words import Clues
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.window import NEAR, Window
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import MONEY, PERCENT
from boundary_gate.language.parse.vocabulary import RESTRICTING, other_item, root
from boundary_gate.sources.facts.calendar import Timing

_SPANS = frozenset(map(root, label_terms("monthly, daily, weekly, hourly, annual")))


def is_same_sort(figure: Figure, rival: Rival) -> bool:
    """Whether both are money, or percentages, or times, or plain numbers, and so on."""
    unit = rival.candidate.entry.unit or rival.candidate.entry.currency
    return figure.dimension == (unit.dimension if unit else None)


def kind_clues(figure: Figure, window: Window, rival: Rival) -> Clues:
    entry, series = rival.candidate.entry, rival.series
    theirs = rival.candidate.source.wording.facts[series].window
    spans = [{word for word in _SPANS if side.get(word, 0) > NEAR} for side in (window, theirs)]
    changes = figure.relation == "change", series.relation == "change"
    return {
        **_unit_clues(figure, rival),
        **_period_clues(figure, rival),
        "other-item": other_item(figure.label, series.name),
        "other-restriction": bool((figure.label ^ series.name) & RESTRICTING),
        "other-span": all(spans) and not spans[0] & spans[1],
        "both-changes": all(changes),
        "change-for-level": changes == (True, False),
        "level-for-change": changes == (False, True),
        "whole-for-part": "total" in figure.label - series.name or (figure.relation == "sum" != series.relation),
        "hoped-for-fact": "~forecast" in series.cues - figure.cues,
        "both-compared": figure.versus and entry.versus,
        "one-compared": series.prose and figure.versus != entry.versus,
        "same-hedge": figure.quantity.qualifier == entry.qualifier != "exact",
    }


def _unit_clues(figure: Figure, rival: Rival) -> Clues:
    entry, series = rival.candidate.entry, rival.series
    mine, theirs = figure.unit, entry.unit or entry.currency
    if mine and theirs:
        return {
            "same-measure": mine.symbol == theirs.symbol and mine.dimension not in (MONEY, PERCENT),
            "other-unit": mine.symbol != theirs.symbol and mine.dimension != MONEY,
        }
    if mine:
        return {"unit-for-count" if series.noun else "unit-for-bare": 1}
    if theirs:
        return {"bare-for-unit": 1}
    same = bool(figure.noun) and root(figure.noun) in map(root, (series.noun, *series.name))
    return {"other-noun": bool(figure.noun and series.noun) and not same}


def _period_clues(figure: Figure, rival: Rival) -> Clues:
    entry, timing = rival.candidate.entry, rival.timing
    dates = [other.when.order for other in rival.series.entries[:24] if other.when]
    is_older = bool(entry.when and dates) and entry.when is not None and entry.when.order < max(dates)
    said = "stated" if figure.dating == Dating.STATED else "assumed"
    where = "prose" if rival.series.prose else "cell"
    return {
        "stated-period-same": said == "stated" and timing >= Timing.ALSO,
        f"{said}-period-other-{where}": timing == Timing.OTHER,
        f"{said}-period-part": timing in (Timing.INSIDE, Timing.PART) and entry.dated,
        "older-and-undated": is_older and figure.dating < Dating.STATED and not figure.versus,
        "older-and-compared": is_older and figure.versus,
    }
