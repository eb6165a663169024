"""Which rule has the last word on a figure.

Five rules can speak: a source states the figure; shown arithmetic gives it; a named relation gives it; it repeats an
earlier figure; or figures that its sentence points to explain it. This module only ranks what they say.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence, Set
from dataclasses import replace

from boundary_gate.engine.derive import named, nearby, operands, restated, search
from boundary_gate.engine.derive.ledger import Known, Ledger
from boundary_gate.engine.derive.relations import Relations
from boundary_gate.engine.derive.resolve import Resolver
from boundary_gate.engine.derive.shown import Calculation
from boundary_gate.engine.match.comparison import Comparison
from boundary_gate.engine.match.lookup import Lookup
from boundary_gate.engine.match.stated import check_stated
from boundary_gate.engine.match.values import significant_digits
from boundary_gate.engine.outcome import SILENT, Outcome, unverified
from boundary_gate.language.claims.figure import Dating, Figure, Working
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.units import PERCENT
from boundary_gate.language.parse.vocabulary import ITEMS

NEIGHBOURS = 12  # figures on each side that may already account for a fact


class Rules:
    """The rules, for the figures of one text."""

    def __init__(
        self,
        figures: Sequence[Figure],
        lookup: Lookup,
        ledger: Ledger,
        mentioned: Set[When],
        flat: float | None,
        report_id: str,
    ) -> None:
        self.figures, self.lookup, self.ledger, self.mentioned = figures, lookup, ledger, mentioned
        self.flat, self.id = flat, report_id
        self.resolver = Resolver(lookup, ledger)
        self.known: dict[Figure, Known] = {}
        """The figures that are settled. A result's operands must be before it is."""

    def decide(self, figure: Figure) -> Outcome:
        if figure.describes:
            return unverified("descriptor", "It only helps to name another figure.")
        repeat = restated.check_repeat(figure, self.ledger, self.flat, self.id)
        if figure.operand_of and not figure.label:
            outcome = self._operand(figure, figure.operand_of, repeat)
        elif figure.working:
            outcome = self._result(figure, figure.working)
        else:
            outcome = self._worded(figure, repeat)
        if outcome.accepted and any(self.ledger.doubts(float(operand.value)) for operand in outcome.operands):
            return unverified(
                "doubted-input", f"It follows from {outcome.formula}, but an input may be another item's."
            )
        if outcome and outcome.verdict == repeat.verdict and not outcome.restates:
            outcome = replace(outcome, restates=repeat.restates, origin=outcome.origin or repeat.origin)
        return outcome or _unsettled(figure)

    def _around(self, figure: Figure) -> Sequence[Figure]:
        at = bisect_left(self.figures, figure.start, key=lambda other: other.start)
        return self.figures[max(0, at - NEIGHBOURS) : at + NEIGHBOURS]

    def _stated(self, figure: Figure) -> Outcome:
        return check_stated(Comparison(figure, self.mentioned, self._around(figure), self.flat), self.lookup) or SILENT

    def _named(self, figure: Figure) -> Outcome:
        readings = list(Relations(figure, self.resolver).terms()) if figure.label else []
        return named.judge(figure, readings, self.flat, self.id)

    def _explained(self, figure: Figure) -> Outcome:
        if named.is_not_computed(figure) or not figure.quantity.number:
            return SILENT
        from_facts = nearby.explain(figure, self._around(figure), self.ledger, self.lookup, self.flat, self.id)
        return from_facts or search.explain(figure, self.ledger, self.flat, self.id)

    def _worded(self, figure: Figure, repeat: Outcome) -> Outcome:
        """A figure with words of its own and no working."""
        stated = self._stated(figure)
        unclear, stated = (stated, SILENT) if stated.unclear else (SILENT, stated)
        if stated.accepted and stated.firm and not (repeat.failing and _is_only_near(figure, stated)):
            return stated
        if repeat.failing and (repeat.firm or not stated.contradicts):
            return self._repeated_error(figure, repeat, stated)
        may_be_luck = stated.accepted and figure.relation == "change" and significant_digits(figure.quantity) < 3
        computed = self._named(figure) if not stated.accepted or may_be_luck or self.ledger.every_failing() else SILENT
        if may_be_luck and computed.contradicts:
            return _unsettled(figure)
        if stated.accepted:
            return computed if computed.tainted and computed.firm else stated
        # A source's own figure for an amount outranks any definition of it.
        overruled = stated.contradicts and computed.rule == "measure" and figure.dimension != PERCENT
        if computed.tainted or computed.rule == "wrong-direction" or (computed.accepted and not overruled):
            return computed
        if figure.relation == "average" and len(figure.periods) < 2 and (stated.refuted or unclear):
            computed = SILENT  # "trips averaged 40 minutes" gives a source's own average, not one over its rows
        if repeat.accepted and _repeat_stands(repeat, stated, computed):
            return repeat
        if stated and not stated.refuted:
            explained = self._explained(figure) if stated.rule == "rounded-in-source" else SILENT
            return explained if explained.accepted else stated
        against = stated if stated.refuted or not computed.contradicts else computed
        explained = SILENT if _is_final(figure, against) else self._explained(figure)
        if explained and _explanation_stands(figure, explained, against, unclear):
            return explained
        if (
            explained
            and against.rule == "wrong-value"
            and not against.firm
            and against.evidence[0] in explained.evidence
        ):
            return _unsettled(figure)  # it may be the fact misstated, or a sum or a gap that the fact is part of
        if stated.refuted and computed.refuted and (figure.relation or not stated.firm):
            return computed
        return stated or computed or (repeat if repeat.failing else unclear or repeat)

    def _repeated_error(self, figure: Figure, repeat: Outcome, stated: Outcome) -> Outcome:
        """A figure with the value of an earlier error is that error, unless it is surely another that is right."""
        if not repeat.firm:
            computed = self._named(figure)
            return computed if computed.accepted and computed.firm else repeat
        is_amount = figure.relation is None and figure.dimension != PERCENT
        if is_amount and stated.contradicts and stated.target is not None and _may_improve(repeat, stated.target):
            return replace(repeat, target=stated.target, slack=stated.slack)
        return repeat

    def _result(self, figure: Figure, working: Working) -> Outcome:
        """Shown arithmetic decides, unless a source states the item itself."""
        shown = Calculation(working, self.known).check(figure, self.flat, self.id)
        outcome = self._beside_working(figure, shown)
        return replace(outcome, fits=False) if outcome.failing and shown and not shown.failing else outcome

    def _beside_working(self, figure: Figure, shown: Outcome) -> Outcome:
        stated = self._stated(figure) if figure.label else SILENT
        if stated.accepted and stated.firm and not (shown.accepted or shown.tainted):
            return stated
        if stated.contradicts and figure.relation is None:
            if shown.tainted:
                keeps_own = stated.target is None or _is_finer(figure, shown.target, stated.target)
                return shown if keeps_own else replace(shown, target=stated.target)
            # A source may define a ratio in its own way, so only an amount overrules sound working.
            is_ratio = figure.dimension == PERCENT or any(
                ITEMS[t].unit in ("x", "day") for t in figure.label if t in ITEMS
            )
            plainly_the_item = figure.dating == Dating.STATED and not is_ratio and stated.rule != "wrong-item"
            if (plainly_the_item and not _is_quotient(figure, shown)) or not (shown.accepted or shown.failing):
                return stated
        if shown.accepted or (shown.failing and shown.target is not None):
            return shown
        computed = self._named(figure)
        if shown.failing:
            return replace(shown, target=computed.target) if computed.firm or computed.tainted else shown
        return computed if computed and (computed.firm or not computed.refuted) else shown

    def _operand(self, figure: Figure, working: Working, repeat: Outcome) -> Outcome:
        """A bare number in a formula: a figure given earlier, or else what its place in the formula makes it."""
        if repeat.failing and (in_place := self._end_of_change(figure, working)).accepted:
            return in_place  # wrong where it was first given, but right for the period that it stands for here
        if repeat.accepted or repeat.failing:
            return repeat
        calculation = Calculation(working, self.known)
        if part := calculation.part_behind(figure):
            return calculation.check_step(part, figure, self.flat, self.id)
        readings = []
        for as_named in operands.named_as(figure, working):
            stated = self._stated(as_named)
            readings.append(stated if stated.accepted else self._named(as_named) or stated)
        if found := next((outcome for outcome in readings if outcome.accepted or outcome.tainted), None):
            return found
        refuted = readings[0] if readings and all(outcome.contradicts for outcome in readings) else SILENT
        text_names_it = working.template is not None or bool(working.about.subject)
        if refuted and not repeat and (text_names_it or refuted.rule in ("wrong-period", "wrong-scale")):
            return refuted
        if found := operands.found_in_table(figure, working, self.lookup, self.flat) or repeat:
            return found
        in_place = self._end_of_change(figure, working)
        return in_place if in_place.contradicts or in_place.accepted else self._explained(figure) or refuted

    def _end_of_change(self, figure: Figure, working: Working) -> Outcome:
        dated = operands.as_end_of_change(figure, working)
        return self._stated(dated) if dated else SILENT


def _is_finer(figure: Figure, worked: float | None, stated: float) -> bool:
    """Whether the working's right value beats the source's: that may be a rounded rate, or another thing altogether."""
    return worked is not None and (figure.dimension == PERCENT or not math.isclose(worked, stated, rel_tol=0.05))


def _is_quotient(figure: Figure, shown: Outcome) -> bool:
    """Whether it is a small bare result of a division, whose last words name the divisor rather than itself."""
    quantity = figure.quantity
    return (
        "/" in (shown.formula or "")
        and not (figure.unit or quantity.scale)
        and quantity.step < 1
        and quantity.size < 30
    )


def _is_only_near(figure: Figure, stated: Outcome) -> bool:
    """Whether a hedge or a round number lets the fact pass, though it does not round to the figure."""
    quantity = figure.quantity
    is_bound = quantity.qualifier in ("over", "under")
    gap = abs(quantity.size - abs(stated.target or 0))
    return stated.target is not None and not is_bound and gap > quantity.step / 2 + stated.slack


def _may_improve(repeat: Outcome, stated: float) -> bool:
    """A first mention is the more fully worded, so a repeat's own words may only sharpen the value found for it."""
    return repeat.target is None or bool(repeat.formula) or math.isclose(repeat.target, stated, rel_tol=0.05)


def _repeat_stands(repeat: Outcome, stated: Outcome, computed: Outcome) -> bool:
    """Whether a figure with the value of an earlier right one is that figure, rather than its value misplaced."""
    if stated.contradicts and (repeat.formula is None or repeat.rule == "shown-step"):
        return False
    return repeat.firm or not computed.contradicts


def _is_final(figure: Figure, against: Outcome) -> bool:
    """Whether a refutation is too sure for any loose explanation to be tried."""
    return against.contradicts and (against.rule != "wrong-value" or figure.dating == Dating.STATED)


def _explanation_stands(figure: Figure, explained: Outcome, against: Outcome, unclear: Outcome) -> bool:
    """Whether a loose explanation may set aside what a source, or a named relation, says against the figure."""
    if unclear:
        return unclear.rule == "doubted" and significant_digits(figure.quantity) > 2
    return (
        not against.refuted or explained.tainted or significant_digits(figure.quantity) >= (3 if figure.relation else 4)
    )


def _unsettled(figure: Figure) -> Outcome:
    if figure.cues & {"~assumed", "~forecast", "~outside"}:
        return unverified(
            "beyond-sources", "It is an assumption, a forecast or a benchmark that the sources do not state."
        )
    return unverified("not-found", "No source clearly states this figure or the figures behind it.")
