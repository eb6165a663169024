"""The veto on "no candidate": the sources surely hold a figure that names just the item and period of a cell."""

from collections.abc import Sequence

from boundary_gate.engine.scores import Reading, Scores
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.vocabulary import is_specific, root

_ALIKE = ("item_same", "period_same")
_UNLIKE = ("fact_in_prose", "lacks_basis", "fact_has_relation")


def cannot_be_absent(figure: Figure, readings: Sequence[Reading], scores: Scores) -> bool:
    """Judged by its likeliest reading. Both may also name their company."""
    if not readings or not (entry := readings[0].outcome.entry) or figure.tabular:
        return False
    if not figure.when or figure.when.month or figure.relation or figure.cues or figure.scope:
        return False
    if not all(scores.feature(readings[0], name) for name in _ALIKE):
        return False
    names = frozenset().union(*scores.passes.sources.names)
    labels = (figure.label, entry.series.name)
    plain = all(sum(is_specific(term) and root(term) not in names for term in label) == 1 for label in labels)
    return plain and not any(scores.feature(readings[0], name) for name in _UNLIKE)
