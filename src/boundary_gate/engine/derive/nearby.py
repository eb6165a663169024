"""Explain a figure by the facts of a short source that its words point to, and by those that stand beside them.

This can only confirm or taint. A calculation that gives the figure counts only if it was well more likely than a match
by luck.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import product, takewhile

from boundary_gate.engine.derive.guesses import DIFFERENCE, GROWTH, Guess, Pointing, guesses, may_be_in
from boundary_gate.engine.derive.ledger import Ledger
from boundary_gate.engine.derive.resolve import leaf
from boundary_gate.engine.derive.terms import Term
from boundary_gate.engine.derive.verdicts import conclude
from boundary_gate.engine.match.lookup import Candidate, Lookup
from boundary_gate.engine.match.loose.neighbours import anchors, is_misdated, stating
from boundary_gate.engine.match.loose.words import SharedWords
from boundary_gate.engine.match.values import allowance
from boundary_gate.engine.match.wording import Fit, Query
from boundary_gate.engine.outcome import SILENT, Outcome
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.units import currencies_differ
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.calendar import Timing
from boundary_gate.sources.facts.entries import Entry

_ODDS = 3  # how many times likelier than luck a calculation must be, unless it gives the figure with no rounding
_QUOTED_BESIDE, _QUOTED_BEFORE = 0.7, 0.2  # how a fact is pointed to by standing in the sentence, or in the run
_FAINT = 0.5  # an overlap of words below this is not made up to 1
_MOST_VARIED = 6  # operands that are also tried with a handoff's wrong value


def explain(
    figure: Figure, others: Sequence[Figure], ledger: Ledger, lookup: Lookup, flat: float | None, report_id: str
) -> Outcome:
    """The likeliest calculation that gives the figure. `others` are the figures near it."""
    if figure.quantity.qualifier in ("over", "under"):
        return SILENT
    for index in (index for index in lookup.sources_for(Query.of(figure)) if index.is_short):
        if figure.relation is None and _is_copied(figure, index):
            return SILENT
        pointing = _pointing(figure, others, index, lookup, ledger)
        for guess, terms, digits in _giving(figure, guesses(figure, pointing), index, ledger, flat):
            with suppress(ArithmeticError, ValueError):
                return _conclude(figure, guess.way.full(*terms), guess.way.rule, digits, report_id)
    return SILENT


def _is_copied(figure: Figure, index: FactIndex) -> bool:
    """A figure with a fact's very value is more likely that fact misplaced than a result."""
    size = figure.quantity.size * figure.factor
    return any(may_be_in(figure, entry) and abs(entry.value) == size for entry in stating(figure, index))


def _pointing(figure: Figure, others: Sequence[Figure], index: FactIndex, lookup: Lookup, ledger: Ledger) -> Pointing:
    shared = SharedWords(figure, index, lookup)
    overlaps = {series: shared.overlap(fact) for series, fact in index.wording.facts.items()}
    best = max([_FAINT, *overlaps.values()])
    quoted = {
        abs(float(fact.value)) for known in ledger.recent() if known.finding for fact in known.finding.evidence[:1]
    }
    pointing = {
        entry: overlap / best + _QUOTED_BEFORE * (abs(entry.value) in quoted)
        for series, overlap in overlaps.items()
        for entry in series.entries
        if 0 < abs(entry.number) < math.inf
    }
    for anchor in anchors(figure, others, index):
        pointing[anchor.entry] = max(pointing[anchor.entry], _QUOTED_BESIDE * anchor.weight * anchor.beside)
    if figure.relation == "change":
        return pointing
    return {entry: score - is_misdated(figure, entry, index) for entry, score in pointing.items()}


def _giving(
    figure: Figure, found: list[Guess], index: FactIndex, ledger: Ledger, flat: float | None
) -> Iterator[tuple[Guess, list[Term], float]]:
    """The guesses that give the figure, each with its operands and its result in the figure's digits."""

    @cache
    def versions(entry: Entry) -> list[Term]:
        term = leaf(Candidate(entry, Fit(0, 0), index, Timing.UNKNOWN), sure=False).magnitude()
        return [term, *(wrong for wrong in ledger.misstatements(term) if wrong.used)][:2]

    size, margin = figure.quantity.size, allowance(figure.quantity, flat)
    luck = 2 * margin / size / math.log(100)
    for guess in takewhile(lambda guess: guess.likelihood >= luck, found):
        worth, reach = _worth(figure, guess.operands[0]), margin if guess.likelihood >= _ODDS * luck else size * 1e-9
        rest = [versions(entry)[0] for entry in guess.operands[_MOST_VARIED:]]
        for varied in product(*map(versions, guess.operands[:_MOST_VARIED])):
            values = [term.used for term in (*varied, *rest)]
            result = guess.way.quick(*values) * worth
            is_an_operand = any(abs(value * worth - abs(result)) <= margin for value in values)
            if abs(abs(result) - size) <= reach and not is_an_operand and _goes_the_right_way(figure, guess, result):
                yield guess, [*varied, *rest], abs(result)


def _worth(figure: Figure, first: Entry) -> float:
    """What turns a result in the first operand's unit into the figure's digits."""
    mine, theirs = figure.unit, first.unit
    if currencies_differ(mine, theirs):
        return math.nan
    return (theirs.size / mine.size if mine and theirs and mine.dimension == theirs.dimension else 1) / figure.factor


def _goes_the_right_way(figure: Figure, guess: Guess, result: float) -> bool:
    """A rise is not explained by a fall, nor by a change that runs back in time."""
    first, second = guess.operands[0].when, guess.operands[-1].when
    if guess.way not in (GROWTH, DIFFERENCE) or not figure.sign:
        return True
    backwards = bool(first and second and first.order < second.order)
    if guess.way is GROWTH:
        return not backwards and (result < 0) == (figure.sign < 0)
    return not (first and second) or first.order == second.order or backwards == (figure.sign < 0)


def _conclude(figure: Figure, term: Term, rule: str, digits: float, report_id: str) -> Outcome:
    said = digits * (figure.sign or 1)
    target = None if term.right is None else term.right * said / term.used
    harmless = target is not None and abs(target - said) <= figure.quantity.step / 2
    term = replace(term, wrong=()) if harmless else term
    return conclude(figure, term, rule, holds=True, target=target, report_id=report_id)
