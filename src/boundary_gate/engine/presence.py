"""The veto on "no candidate": the sources surely hold a figure that names just the item and period of a cell."""

from collections.abc import Sequence

from boundary_gate.engine.scores import Reading, Scores
from boundary_gate.language.claims.figure import Figure

_WHOLE = 0.7
_UNLIKE = ("fact_in_prose", "lacks_basis", "fact_has_relation")


def cannot_be_absent(figure: Figure, readings: Sequence[Reading], scores: Scores) -> bool:
    """Judged by its likeliest reading. The figure may also name its company."""
    if not readings or not readings[0].outcome.entry or figure.tabular:
        return False
    if not figure.when or figure.when.month or figure.relation or figure.cues or figure.scope:
        return False
    best = readings[0]
    return bool(scores.feature(best, "item_and_period_same")) and not any(scores.feature(best, it) for it in _UNLIKE)


def is_surely_meant(figure: Figure, best: Reading, scores: Scores) -> bool:
    """Enough to correct by. Outside a main statement, another name for an item may be a part of it, or its total."""
    has_whole_label = scores.feature(best, "precision_label_in_near") > _WHOLE
    is_part = "total" in figure.label and not scores.feature(best, "fact_is_total")
    return bool(scores.feature(best, "fact_in_main_statement")) or (has_whole_label and not is_part)
