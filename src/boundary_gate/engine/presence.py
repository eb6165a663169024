"""The veto on "no candidate": when the sources surely hold what a figure is about."""

from collections.abc import Sequence

from boundary_gate.engine.outcome import Outcome
from boundary_gate.engine.passes import Passes
from boundary_gate.engine.scores import Reading, Scores
from boundary_gate.engine.wording import position
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.vocabulary import is_specific, root

_ALIKE = ("item_same", "period_same")
_UNLIKE = ("fact_in_prose", "lacks_basis", "fact_has_relation")


def cannot_be_absent(figure: Figure, readings: Sequence[Reading], scores: Scores) -> bool:
    best = next((each for each in readings if each.outcome.entry and each.outcome.failing), None)
    if best is None or figure.tabular:
        return False
    return _names_the_row(figure, best, scores) or _is_said_rightly(figure, best.outcome, scores.passes)


def _names_the_row(figure: Figure, reading: Reading, scores: Scores) -> bool:
    """Whether it and a table's cell name the same known item and period, and nothing else but their company."""
    assert reading.outcome.entry
    if not figure.when or figure.when.month or figure.relation or figure.cues or figure.scope:
        return False
    names = frozenset().union(*scores.passes.sources.names)
    labels = (figure.label, reading.outcome.entry.series.name)
    plain = all(sum(is_specific(term) and root(term) not in names for term in label) == 1 for label in labels)
    alike = all(scores.feature(reading, name) for name in _ALIKE)
    return plain and alike and not any(scores.feature(reading, name) for name in _UNLIKE)


def _frame(figure: Figure) -> tuple[object, ...]:
    """Its sentence and its place, without its own digits."""
    own = position(figure)
    words = [token.text for at, token in enumerate(figure.tokens) if at != own]
    return words, own, figure.label, figure.scope, figure.heading, figure.when


def _is_said_rightly(figure: Figure, outcome: Outcome, passes: Passes) -> bool:
    """Whether the run gives the fact's value in this very sentence. Then the sentence is not about something absent."""
    if not figure.name:
        return False
    origins, frame = passes.sources.table.origins, _frame(figure)
    return any(
        said.agrees and said.fact is not None and origins[said.fact] is outcome.entry and _frame(said.figure) == frame
        for said in (*passes.earlier, *passes.said)
    )
