"""What a figure's own wording says about the kind of figure that it is."""

from collections.abc import Sequence

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.definitions import definitions
from boundary_gate.engine.profile import OPERATIONS, RELATIONS
from boundary_gate.engine.wording import position
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS, TIME, is_physical
from boundary_gate.language.parse.vocabulary import ITEMS, RESTRICTING, is_item, is_specific

_HINTS = {word: [kind for kind, listed in load("operators").items() if word in listed.split()]
          for listed in load("operators").values() for word in listed.split()}  # fmt: skip
_CUES = ("forecast", "assumed", "outside", "altered", "share", "ratio", "sum", "yearly")
_HINTED_BY = {"sum": "total"}


def _hints(figure: Figure) -> dict[str, float]:
    """For each list of operator words, how near the nearest one stands."""
    found = dict.fromkeys(load("operators"), 0.0)
    at, own = position(figure), set(map(id, figure.phrase))
    nearness = [(word, 0.8) for word in figure.name.lower().replace("_", " ").split()]
    nearness += [(word, 0.8) for token in figure.phrase[:20] for word in token.text.split()]
    for offset, token in enumerate(figure.tokens[max(0, at - 16) : at + 8] if at >= 0 else (), max(0, at - 16) - at):
        nearness += [
            (word, (1.0 if id(token) in own else 0.6) / (1 + 0.1 * abs(offset))) for word in token.text.split()
        ]
    for word, weight in nearness:
        for kind in _HINTS.get(word, ()):
            found[kind] = max(found[kind], weight)
    return found


def _describe(figure: Figure) -> dict[str, float]:
    quantity, when = figure.quantity, figure.when
    items = list(filter(is_item, figure.label))
    return {
        **{f"is_{kind}": figure.dimension == kind for kind in (MONEY, PERCENT, POINTS, MULTIPLE, TIME)},
        "is_physical": is_physical(figure.dimension),
        **{f"states_{relation}": figure.relation == relation for relation in RELATIONS[1:]},
        **{f"cue_{cue}": f"~{cue}" in figure.cues for cue in _CUES},
        **{f"hint_{kind}": weight for kind, weight in _hints(figure).items()},
        "has_direction": bool(figure.direction),
        "has_sign": bool(quantity.sign),
        "is_hedged": quantity.qualifier == "about",
        "is_bound": quantity.qualifier in ("over", "under"),
        "is_in_range": quantity.other_end is not None or quantity.ranged,
        "is_spelled": quantity.spelled,
        "is_ordinal": quantity.form == "ordinal",
        "is_score": quantity.form == "score",
        "is_spread": quantity.form == "spread",
        "has_trend": bool(figure.trend),
        "has_scale": bool(quantity.scale),
        "has_noun": bool(figure.noun),
        "period_stated": figure.dating == Dating.STATED,
        "period_assumed": figure.dating == Dating.ASSUMED,
        "period_is_short": bool(when and (when.quarter or (when.months or 12) < 12)),
        "two_periods": len(figure.periods) == 2,
        "many_periods": len(figure.periods) > 2 or any(each.years for each in figure.periods),
        "is_comparison": figure.versus,
        "is_direct": figure.direct,
        "is_trailing": figure.trailing,
        "is_tabular": figure.tabular,
        "is_operand": figure.operand_of is not None,
        "is_descriptor": figure.describes,
        "is_result": figure.working is not None,
        "label_size": min(sum(map(is_specific, figure.label)), 8) / 4,
        "names_item": bool(items),
        "names_items": len(items) > 1,
        "names_measure": bool(definitions(figure.label)),
        "names_open_measure": any(ITEMS[item].open for item in items),
        "names_everyday_item": any(ITEMS[item].means or ITEMS[item].everyday for item in items),
        "names_basis": bool(figure.label & RESTRICTING),
        "has_scope": bool(figure.scope or figure.heading),
        "figures_in_sentence": np.log(len(figure.sentence) or 1),
    }


def figure_features(figures: Sequence[Figure]) -> tuple[list[str], Array, Array]:
    """The names, a row of features for each figure, and a row that says which `OPERATIONS` its words hint at."""
    described = [_describe(figure) for figure in figures]
    hints = [[each.get(f"hint_{_HINTED_BY.get(name or '', name)}", 0) for name in OPERATIONS] for each in described]
    return list(described[0]), np.array([list(each.values()) for each in described], np.float32), np.array(hints)
