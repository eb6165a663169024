"""Clues from the values: whether a match could be luck, and whether a mismatch looks like a writer's slip."""

import math
from collections import Counter
from collections.abc import Sequence

from boundary_gate.engine.match.comparison import Rival
from boundary_gate.engine.match.loose.words import Clues, SharedWords
from boundary_gate.engine.match.values import distance, equals, is_scale_slip, is_unit_slip, significant_digits
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.claims.window import NEAR
from boundary_gate.language.parse.units import MULTIPLE, POINTS
from boundary_gate.language.parse.vocabulary import root, stem, words

_COMPUTING = frozenset(root(stem(word)) for word in words("computing"))
_FARTHEST = 4  # powers of e; beyond it, further apart says no more


def _digits(figure: Figure) -> Clues:
    digits = significant_digits(figure.quantity)
    return {"one-digit": digits < 2, "three-digits": digits > 2}


def match_clues(figure: Figure, rival: Rival, target: float) -> Clues:
    """For a fact that has the figure's value."""
    quantity = figure.quantity
    exact = distance(quantity, target) < 1e-9
    in_prose = figure.unit is not None and not figure.tabular
    return {
        "match": 1,
        **_digits(figure),
        "rounded": not exact and quantity.qualifier == "exact",
        "bound-kept": not equals(quantity, target, 0, None),
        "scale-unsaid": (rival.candidate.entry.scale or 1) > 1 and figure.factor == 1 and exact and in_prose,
        "rescaled": abs(rival.candidate.entry.number) != quantity.size,
    }


def slip_clues(figure: Figure, rival: Rival, target: float, rivals: Sequence[Rival]) -> Clues:
    """For a fact that has another value, among its `rivals`."""
    agreeing = [other for other in rivals if other.agrees]
    quantity, entry = figure.quantity, rival.candidate.entry
    other_unit = is_unit_slip(figure, entry)
    rescaled = other_unit or is_scale_slip(quantity, target)
    apart = 0 if rescaled else abs(math.log(max(abs(target), 1e-9) / (quantity.size or 1e-9)))
    mine, theirs = (sorted(f"{value:.12g}".replace(".", "").strip("0")) for value in (quantity.size, abs(target)))
    exact = [r for r in agreeing if abs(r.candidate.entry.number) == quantity.size] or agreeing
    return {
        "slip": 1,
        "apart": min(apart, _FARTHEST) * (not agreeing),
        "apart-and-copied": min(apart, _FARTHEST) * bool(agreeing),
        "far-apart": apart > 2,
        "scale-slip": rescaled and not agreeing,
        "unit-slip": other_unit,
        "one-digit-off": len(mine) == len(theirs) > 1 and len(Counter(mine) - Counter(theirs)) == 1 and apart < 0.5,
        "digits-swapped": mine == theirs and not rescaled,
        "other-precision": not agreeing and not rescaled and quantity.step != entry.step,
        "makes-it-with-another": not agreeing and _makes_it(figure, rival, target, rivals),
        "copied-from-beside": any(_are_side_by_side(rival, other) for other in exact),
        "copied-from-same-block": any(other.series.group == rival.series.group for other in exact),
        "copied-in-same-unit": any(other.candidate.entry.unit == entry.unit for other in exact),
    }


def _makes_it(figure: Figure, rival: Rival, target: float, rivals: Sequence[Rival]) -> bool:
    """Whether the figure is the fact plus or minus another from the same place."""
    entry = rival.candidate.entry
    others = (r.candidate.entry for r in rivals if r.series.group == rival.series.group and r is not rival)
    sizes = (abs(other.value / entry.value * target) for other in others if other.unit == entry.unit and entry.value)
    return any(abs(abs(abs(target) - figure.quantity.size) - size) < figure.quantity.step / 100 for size in sizes)


def _are_side_by_side(a: Rival, b: Rival) -> bool:
    mine, theirs = a.series, b.series
    if mine.figure and theirs.figure:
        return mine.figure.sentence is theirs.figure.sentence
    return mine.group == theirs.group and (mine.line == theirs.line or mine.column == theirs.column)


def unstated_clues(figure: Figure, shared: SharedWords) -> Clues:
    """For the reading that no fact is meant: the figure is computed, or from elsewhere."""
    near = {word for word, weight in shared.window.items() if weight > NEAR}
    return {
        "change": figure.relation in ("change", "cagr"),
        "share": figure.relation in ("share", "ratio") or figure.dimension == MULTIPLE,
        "average": figure.relation == "average",
        "points": figure.dimension == POINTS,
        "computing-word": not _COMPUTING.isdisjoint(near) or any(t.text in _COMPUTING for t in figure.phrase),
        "what-if": bool(figure.cues & {"~assumed", "~altered"}),
        "benchmark": "~outside" in figure.cues,
        "forecast": "~forecast" in figure.cues,
        "hedged": figure.quantity.qualifier == "about",
        "strange-share": shared.strange / (shared.strange + len(shared.own) or 1),
        "listed": figure.tabular,
        "given-outright": figure.direct,
    }
