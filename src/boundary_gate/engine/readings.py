"""What a figure's verdict would be if it were about one of its candidates."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from boundary_gate.engine.agreement import fits_another_unit
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.candidates.mentions import Measure, Said, Tree, row_of
from boundary_gate.engine.candidates.operators import Operator, signs, step_scale, years_between
from boundary_gate.engine.candidates.programs import Programs
from boundary_gate.engine.outcome import Outcome, computed
from boundary_gate.engine.passes import Passes
from boundary_gate.engine.profile import BOUNDS, Profile
from boundary_gate.engine.reasons import other_bound, scale_slip
from boundary_gate.engine.signs import drops_sign, has_wrong_sign, is_converted
from boundary_gate.engine.terms import Term, combine, compound_growth, constant, growth
from boundary_gate.engine.vetoes import INCOMPLETE_ROWS, VETOES
from boundary_gate.language.parse.units import MONEY, PERCENT, PERCENT_UNIT, is_physical
from boundary_gate.model.records import ACCEPTED, FAILING, Verdict
from boundary_gate.sources.facts.entries import Entry

Value = Callable[[str], float]
"""A candidate's features of value, by name."""
_O = Operator
_SYMBOLS = {_O.DIFFERENCE: "-", _O.SUM: "+", _O.RATIO: "/", _O.PRODUCT: "*"}
_RULES = {_O.DIFFERENCE: "difference", _O.SUM: "sum", _O.MEAN: "average", _O.RATIO: "ratio", _O.GROWTH: "change",
          _O.SHARE_OF_BOTH: "share", _O.COMPOUND_GROWTH: "cagr", _O.COMPLEMENT: "share",
          _O.BASE: "ratio"}  # fmt: skip
_LARGEST_RATIO = 2
_CITED = 12  # cells of an aggregate


def _has_other_sign(value: Value) -> bool:
    """Where both sides state their signs, opposite ones are an error whatever the score."""
    return bool((value("taken_as_wrong") and value("sign_differs")) or value("sign_opposed"))


def _share_behind(entry: Entry) -> Entry | None:
    """The 20% that a source states by the five of "one in five"."""
    return next((part for part in entry.series.parts if part.unit == PERCENT_UNIT and entry.unit is None), None)


class Readings:
    """The readings of one figure, given the verdicts on those settled before it."""

    def __init__(self, passes: Passes, row: int) -> None:
        self.passes, self.row, self.table = passes, row, passes.sources.table
        self.figure, self.digits = passes.query.figures[row], passes.query.each_digits[row]
        self._sign_rule = "wrong-direction" if self.figure.direction else "wrong-sign"
        self._terms: dict[tuple[int, bool], Term] = {}

    @cached_property
    def _operands(self) -> Profile:
        return Profile(*self.passes.programs[self.row].operands.data)

    def of_slot(self, slot: int, value: Value) -> Outcome:
        """The reading as a fact, an aggregate, a figure of the run or a measure."""
        origin, profile = self.passes.behind(self.row, slot)
        worth = float(self.passes.worth[self.row, slot])
        if isinstance(origin, Said):
            return self._retold(origin, profile, worth, value)
        if isinstance(origin, Measure):
            return self._judged(
                lambda source: self._tree(origin.tree, source).times(origin.multiplier / worth), "measure", value
            )
        made = self.table.origins[origin]
        if isinstance(made, Aggregate):
            rule = {"mean": "average"}.get(made.operation, made.operation)
            return self._judged(lambda _: self._of_source(origin).times(1 / worth), rule, value)
        if self.figure.dimension == PERCENT and (share := _share_behind(made)):
            return self._as_share(share)
        return self._stated(made, profile, worth, value)

    def of_program(self, number: int, value: Value) -> Outcome:
        programs = self.passes.programs[self.row]
        operator, a, b = _O(programs.operator[number]), int(programs.a[number]), int(programs.b[number])
        rule = "measure" if programs.defined[number] else _RULES.get(operator, "product")
        if rule == "difference" and self.figure.relation == "change":
            rule = "change"
        elif rule == "ratio" and self.figure.dimension == PERCENT:
            rule = "share"
        multiplier = float(programs.multiplier[number])
        outcome = self._judged(
            lambda source: self._step(programs, operator, a, b, source).times(multiplier), rule, value
        )
        if (
            rule == "sum"
            and "total" in self.figure.label
            and outcome.term
            and self.passes.sources.lack_rows(outcome.term.facts)
        ):
            return replace(outcome, verdict=Verdict.UNVERIFIED, rule=INCOMPLETE_ROWS, reason=VETOES[INCOMPLETE_ROWS])
        return outcome

    def _signed(self, target: float, value: Value, *, matters: bool) -> float:
        """The figure keeps its own sign, unless it states one that the right value surely lacks."""
        sign = self.figure.sign or 1
        if _has_other_sign(value):
            return -sign * abs(target)
        return target if matters and value("sign_written") and not value("holds") else sign * abs(target)

    def _stated(self, entry: Entry, profile: Profile, worth: float, value: Value) -> Outcome:
        figure, target = self.figure, profile.value / worth
        signed = self._signed(
            target, value, matters=bool(profile.signed and profile.sign) and not is_converted(figure, entry)
        )
        other_sign = _has_other_sign(value)
        if value("holds") and self.digits.equals(target) and has_wrong_sign(figure, entry):
            other_sign, signed = True, target
        found = partial(Outcome, entry=entry, target=signed, slack=profile.slack / worth, stated=target)
        if value("holds") and not other_sign:
            # Stored data is rarely in thousands, so a match that needs it to be proves little.
            if profile.records and entry.scale is None and value("rescaled") and figure.quantity.scale:
                return found(Verdict.UNVERIFIED, "unknown-scale")
            if figure.dimension == PERCENT and figure.sign < 0 < target and not (figure.relation or profile.relation):
                return found(Verdict.UNVERIFIED, "unclear")  # a negative rate, where the source's is positive
            is_plus = figure.quantity.sign > 0 > target and not is_converted(figure, entry)
            if (is_plus and figure.dimension != MONEY) or drops_sign(figure, entry):
                return found(Verdict.UNVERIFIED, "unclear")  # only money is printed as a negative to show a cost
            return found(Verdict.VERIFIED, "stated")
        if value("unsettled"):
            return found(Verdict.UNVERIFIED, "rounded-in-source")
        is_bare = not (entry.unit or entry.currency or entry.series.noun or other_sign) and (entry.scale or 1) == 1
        if is_bare and figure.dimension == PERCENT and self._is_in_hundredths(entry):
            return found(Verdict.UNVERIFIED, "unclear")
        if value("scale_slip") and scale_slip(figure, target):
            if entry.ambiguous:
                return found(Verdict.UNVERIFIED, "ambiguous-decimal")
            if entry.unit is None is entry.scale and (
                is_physical(figure.dimension) or (profile.records and figure.unit and figure.dimension != PERCENT)
            ):
                return found(Verdict.UNVERIFIED, "unknown-scale")  # it may be in cents, or in metres
        if is_bare and fits_another_unit(figure, self.digits, entry.value):
            return found(Verdict.UNVERIFIED, "unclear")
        slips = (
            ("wrong-currency", value("other_currency")),
            ("wrong-unit", value("unit_slip")),
            (self._sign_rule, other_sign),
        )
        rule = next((rule for rule, applies in slips if applies), "wrong-value")
        reason = (
            other_bound(entry.fact(), entry.qualifier) if self.digits.bound * BOUNDS.get(entry.qualifier, 0) < 0 else ""
        )
        return found(Verdict.REFUTED, rule, reason=reason)

    def _is_in_hundredths(self, entry: Entry) -> bool:
        """A bare 1.12 may be a ratio of 112%, or a percentage already."""
        has_same_sign = (entry.value < 0) == (self.figure.sign < 0)
        is_ratio = entry.step < 0.1 and abs(entry.value) < _LARGEST_RATIO
        return is_ratio and has_same_sign and bool(self.digits.equals(100 * entry.value))

    def _as_share(self, share: Entry) -> Outcome:
        found = Outcome(Verdict.REFUTED, "wrong-value", share, target=share.value, slack=0.5, stated=share.value)
        if self.digits.holds(share.value, 0.5):
            return replace(found, verdict=Verdict.VERIFIED, rule="stated")
        is_near = self.digits.equals(share.value, share.amount.slack)
        return replace(found, verdict=Verdict.UNVERIFIED, rule="rounded-in-source") if is_near else found

    def _retold(self, said: Said, profile: Profile, worth: float, value: Value) -> Outcome:
        assert said.known
        known, finding = said.known, said.known.finding
        first = finding.restates or known.mention
        if said.fact is not None and isinstance(entry := self.table.origins[said.fact], Entry) and not finding.formula:
            right = self.digits.holds(profile.source_value / worth)
            repeats = abs(abs(profile.value / worth) - self.digits.size) < abs(
                abs(profile.source_value / worth) - self.digits.size
            )
            if known.verdict in ACCEPTED or (known.verdict in FAILING and right and not repeats):
                outcome = self._stated(entry, profile._replace(value=profile.source_value), worth, value)
                return replace(
                    outcome,
                    restates=first if outcome.accepted and said.agrees else None,
                    confidence=known.term.confidence,
                )
        if finding.rule in ("wrong-direction", "wrong-sign"):  # its size is right, so repeating that shows nothing
            return Outcome(Verdict.UNVERIFIED, "restated", term=known.term, holds=True, restates=first)
        term = replace(
            self._of_run(said, False), formula=finding.formula or known.term.formula, operands=finding.operands
        ).times(1 / worth)
        outcome = self._judged(lambda _: term, finding.rule if known.verdict in ACCEPTED else "restated", value)
        if outcome.verdict == Verdict.TAINTED:
            shown = term if finding.formula else replace(term, formula="")
            return replace(outcome, verdict=known.verdict, term=shown, restates=first)
        if outcome.accepted and not finding.formula:
            reason = f"It repeats {first.text}. {finding.reason.removeprefix(f'It repeats {first.text}. ')}"
            return replace(
                outcome,
                verdict=Verdict.VERIFIED,
                rule="stated",
                term=replace(term, formula=""),
                restates=first,
                reason=reason,
            )
        return replace(
            outcome,
            restates=first if outcome.holds else None,
            rule=outcome.rule if outcome.accepted or outcome.holds else "wrong-value",
        )

    def _judged(self, build: Callable[[bool], Term], rule: str, value: Value) -> Outcome:
        """`build` makes the term in the figure's digits: from the run's figures, or the sources' in their place."""
        term, digits, holds = build(False), self.digits, bool(value("holds")) and not _has_other_sign(value)
        unsettled = bool(value("unsettled"))
        if holds and (term.wrong or not term.grounded):
            right = build(True)
            if right.right is not None and right.grounded and self._is_nearer(right.right, term.used):
                term = replace(right, used=right.right, wrong=())
            elif term.wrong:
                holds = bool(digits.holds(term.used, term.slack + digits.last_digit))
                unsettled = not holds  # it follows from the right inputs, if they are rounded
        matters = rule == "change" and value("sign_agrees") < 0
        target = None if term.right is None else self._signed(term.right, value, matters=matters)
        rule = self._sign_rule if _has_other_sign(value) else rule
        outcome = computed(term, rule, holds=holds, target=target if term.grounded else None)
        if not holds and (unsettled or not term.grounded or not term.facts):
            return replace(outcome, verdict=Verdict.UNVERIFIED)
        return outcome

    def _is_nearer(self, right: float, written: float) -> bool:
        """Whether the figure is that of the right inputs: as it stands, or at least more than of those written."""
        digits = self.digits
        gap = abs(abs(right) - digits.size)
        as_near = gap <= max(digits.step / 2 * (1 + 1e-9), abs(abs(written) - digits.size))
        return bool(digits.holds(right, digits.last_digit) and (as_near or digits.bound))

    def _of_source(self, number: int) -> Term:
        made, value = self.table.origins[number], float(self.table.all.value[number])
        if isinstance(made, Aggregate):
            return Term(value, value, formula=made.formula, facts=tuple(made.cells[:_CITED]))
        return Term(value, value, formula=made.text, operands=(made,), facts=(made,))

    def _of_run(self, said: Said, from_source: bool) -> Term:
        assert said.known
        known, profile = said.known, row_of(said, self.passes.sources)[0]
        claim, expected = known.finding.claim, known.finding.expected
        if from_source and said.fact is not None and not said.agrees and known.verdict not in ACCEPTED:
            return replace(self._of_source(said.fact), used=profile.source_value, right=profile.source_value)
        right = profile.value * abs(float(expected / claim.value)) if expected is not None and claim.value else None
        if known.verdict in FAILING:
            return replace(known.term, used=profile.value, right=right, slack=profile.slack)
        return replace(known.term, used=right or profile.value, right=right or profile.value, slack=profile.slack)

    def _tree(self, tree: Tree, from_source: bool) -> Term:
        if isinstance(tree, tuple):
            return combine(tree[0], self._tree(tree[1], from_source), self._tree(tree[2], from_source))
        if isinstance(tree, float):
            return constant(tree)
        term = self._of_run(tree, from_source) if isinstance(tree, Said) else self._of_source(tree)
        signed = self.table.all.signed[tree.fact or 0 if isinstance(tree, Said) else tree]
        return term.negated() if term.used < 0 and not signed else term

    def _operand(self, programs: Programs, at: int, from_source: bool) -> Term:
        """A figure's likely programs share most of their operands."""
        if (key := (at, from_source)) not in self._terms:
            self._terms[key] = self._new_operand(programs, at, from_source)
        return self._terms[key]

    def _new_operand(self, programs: Programs, at: int, from_source: bool) -> Term:
        operands = programs.operands
        if (step := int(operands.step[at])) >= 0:
            a, b = operands.parts[at]
            scale = float(step_scale(step, self._operands, a, b))
            return self._step(programs, _O(step), a, b, from_source).times(scale)
        origin = self.passes.origin_of(self.row, int(self.passes.operand_slots[self.row][at]))
        if isinstance(origin, Measure):
            return self._tree(origin.tree, from_source).times(origin.multiplier)
        return self._of_run(origin, from_source) if isinstance(origin, Said) else self._of_source(origin)

    def _step(self, programs: Programs, operator: Operator, a: int, b: int, from_source: bool) -> Term:
        facts = self._operands
        terms = (self._operand(programs, at, from_source) for at in (a, b))
        x, y = (
            term.negated() if sign < 0 else term
            for term, sign in zip(terms, signs(facts, np.array(a), np.array(b)), strict=True)
        )
        match operator:
            case _O.MEAN:
                return combine("/", combine("+", x, y), constant(2))
            case _O.GROWTH:
                return growth(x, y)
            case _O.SHARE_OF_BOTH:
                return combine("/", x, combine("+", x, y))
            case _O.COMPOUND_GROWTH:
                return compound_growth(x, y, int(years_between(facts, a, b)))
            case _O.COMPLEMENT:
                return combine("-", constant(100), x)
            case _O.REDUCTION:
                return combine("-", constant(1), x)
            case _O.RECIPROCAL:
                return combine("/", constant(100), x)
            case _O.RAISED | _O.LOWERED:
                rate = (y.negated() if y.used < 0 else y).times(0.01)
                return combine("*", x, combine("+" if operator == _O.RAISED else "-", constant(1), rate))
            case _O.BASE:
                return combine("/", x, y).times(100)
            case _O.YEARLY | _O.MONTHLY:
                return combine("*" if operator == _O.YEARLY else "/", x, constant(12))
        return combine(_SYMBOLS[operator], x, y)
