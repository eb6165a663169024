"""The pure check: one verdict for every figure of a handoff."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Protocol

from boundary_gate.claims import read_figures
from boundary_gate.claims.expressions import Node
from boundary_gate.claims.figure import Dating, Figure, Working
from boundary_gate.claims.timing import Timeline
from boundary_gate.derive import named, operands, restated, search
from boundary_gate.derive.ledger import Known, Ledger, know
from boundary_gate.derive.relations import Relations
from boundary_gate.derive.resolve import Resolver
from boundary_gate.derive.shown import Calculation
from boundary_gate.facts import FactIndex
from boundary_gate.match.comparison import Comparison
from boundary_gate.match.lookup import Lookup
from boundary_gate.match.stated import check_stated
from boundary_gate.match.values import significant_digits
from boundary_gate.match.wording import read_aliases
from boundary_gate.model import ACCEPTED, FAILING, Finding, Verdict, report_id
from boundary_gate.outcome import Outcome, unverified
from boundary_gate.parse.periods import when_of
from boundary_gate.parse.tokens import rough_terms

_NEIGHBOURS = 12


class Handoff(Protocol):
    """An earlier report."""

    @property
    def name(self) -> str | None: ...
    @property
    def text(self) -> str: ...
    @property
    def findings(self) -> Sequence[Finding]: ...


class Checker:
    """Checks handoffs against a fixed set of sources."""

    def __init__(
        self,
        indexes: Sequence[FactIndex],
        *,
        tolerance: float | None = None,
        aliases: Mapping[str, str | Sequence[str]] | None = None,
    ) -> None:
        self.indexes, self.tolerance, self.aliases = tuple(indexes), tolerance, read_aliases(aliases)

    def check(self, text: str, *, name: str | None, earlier: Sequence[Handoff]) -> tuple[Finding, ...]:
        """A finding for each figure, in text order."""
        return _Check(self, text, name, earlier).findings()


def _is(outcome: Outcome | None, verdicts: frozenset[Verdict] | Verdict) -> bool:
    return outcome is not None and (
        outcome.verdict == verdicts if isinstance(verdicts, Verdict) else outcome.verdict in verdicts
    )


class _Check:
    """The state of one check. The order of the rules is in `_decide`."""

    def __init__(self, checker: Checker, text: str, name: str | None, earlier: Sequence[Handoff]) -> None:
        self.text, self.name, self.id, self.flat = text, name, report_id(name, text), checker.tolerance
        self.lookup = Lookup(checker.indexes, checker.aliases)
        self.ledger, self.timeline = Ledger(), Timeline()
        self.resolver = Resolver(self.lookup, self.ledger)
        self.figures: list[Figure] = []
        self.known: dict[Figure, Known] = {}
        for handoff in earlier:
            self._recall(handoff)

    def _recall(self, handoff: Handoff) -> None:
        """An earlier verdict counts as a pass only if the facts behind it are in this check's sources."""
        earlier_id = report_id(handoff.name, handoff.text)
        for finding in handoff.findings:
            trusted = finding.verdict not in ACCEPTED or (
                bool(finding.evidence)
                and all(any(index.states(fact) for index in self.lookup.indexes) for fact in finding.evidence)
            )
            self.ledger.add(know(finding, earlier_id, handoff.name, trusted=trusted))
        settled = [finding.claim.period for finding in handoff.findings if finding.verdict != Verdict.UNVERIFIED]
        periods = [when for when in map(when_of, settled) if when and when.year]
        self.timeline.recall(periods)
        if len(self.lookup.indexes) > 1:
            self.lookup.spoken |= rough_terms(handoff.text)

    def findings(self) -> tuple[Finding, ...]:
        figures, words = read_figures(self.text, self.timeline)
        self.lookup.spoken |= words
        self.figures = figures
        for figure in figures:
            if figure not in self.known:
                # In "rose 5% to $21 from $20" the amounts come first, since the change is made of them.
                for member in sorted(
                    figure.sentence, key=lambda member: member.relation is not None and not member.working
                ):
                    self._settle(member)
        return tuple(finding for figure in figures if (finding := self.known[figure].finding))

    def _settle(self, figure: Figure) -> Known:
        if figure not in self.known:
            self._borrow_dating(figure)
            finding = self._decide(figure).finding(figure, self.text)
            self.known[figure] = know(finding, self.id, self.name)
            self.ledger.add(self.known[figure])
            if figure.operand_of and figure in figure.operand_of.step_ending:
                self._remember_step(figure.operand_of, figure.operand_of.step_ending[figure])
        return self.known[figure]

    def _borrow_dating(self, figure: Figure) -> None:
        """An assumed period is as good as stated once the sources bear it out for a figure of the same sentence."""
        if (
            figure.dating == Dating.ASSUMED
            and figure.when
            and not (figure.versus or figure.periods or figure.operand_of)
        ):
            settled = (
                self.known.get(other)
                for other in figure.sentence[:_NEIGHBOURS]
                if other.when == figure.when and other.label != figure.label
            )
            if any(
                known and known.verdict == Verdict.VERIFIED and known.when and known.when.year == figure.when.year
                for known in settled
            ):
                figure.dating = Dating.STATED

    def _remember_step(self, working: Working, step: Node) -> None:
        """Later lines quote the parts of this one: "(5 + 7) / 2" is followed by "12 / 2"."""
        for term in Calculation(working, self.known).parts(step):
            verdict = Verdict.TAINTED if term.wrong else Verdict.DERIVED if term.grounded else Verdict.UNVERIFIED
            self.ledger.add(Known(term, verdict, said=term.used))

    def _stated(self, figure: Figure) -> Outcome | None:
        if not (figure.label or figure.context or figure.earlier_words):
            return None
        at = bisect_left(self.figures, figure.start, key=lambda other: other.start)
        others = self.figures[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
        return check_stated(Comparison(figure, self.timeline.mentioned, others, self.flat), self.lookup)

    def _named(self, figure: Figure) -> Outcome | None:
        readings = list(Relations(figure, self.resolver).terms()) if figure.label else []
        return named.judge(figure, readings, self.flat, self.id)

    def _decide(self, figure: Figure) -> Outcome:
        if figure.describes:
            return unverified("descriptor", "It only helps to name another figure.")
        mention = restated.find_mention(figure, self.ledger, self.flat)
        repeat = restated.repeat_outcome(figure, *mention[:2], self.id) if mention else None
        if figure.operand_of and not figure.label:
            outcome = self._operand(figure, figure.operand_of, repeat)
        elif figure.working:
            outcome = self._result(figure, figure.working)
        else:
            outcome = self._worded(figure, repeat, alike=bool(mention and mention[2] > 1))
        if outcome and repeat and outcome.verdict == repeat.verdict and not outcome.restates:
            outcome.restates, outcome.origin = repeat.restates, outcome.origin or repeat.origin
        return outcome or _unsettled(figure)

    def _worded(self, figure: Figure, repeat: Outcome | None, *, alike: bool) -> Outcome | None:
        """The sources first; then named relations; then earlier mentions; then loose explanations; then refutations."""
        stated = self._stated(figure)
        repeats_error = _is(repeat, FAILING)
        if stated and stated.verdict == Verdict.VERIFIED and (stated.firm or not repeats_error):
            computed = None if stated.firm or not self.ledger.every_failing() else self._named(figure)
            return computed if computed and computed.firm and computed.verdict == Verdict.TAINTED else stated
        contradicted = stated is not None and stated.verdict == Verdict.REFUTED and stated.firm
        if repeat and repeats_error and alike:
            if (
                stated
                and contradicted
                and stated.target is not None
                and figure.relation is None
                and figure.dimension != "percent"
            ):
                repeat.target, repeat.slack = stated.target, stated.slack
            return repeat
        computed = self._named(figure)
        if repeat and repeats_error and not contradicted:
            return computed if computed and computed.verdict == Verdict.DERIVED and computed.firm else repeat
        if _is(computed, Verdict.TAINTED) or (
            _is(computed, Verdict.DERIVED)
            and computed
            and (not contradicted or computed.rule != "measure" or figure.dimension == "percent")
        ):
            return computed
        if computed and computed.rule == "wrong-direction":
            return computed
        if (
            repeat
            and repeat.verdict in ACCEPTED
            and (not contradicted or (repeat.verdict == Verdict.DERIVED and repeat.rule != "shown-step"))
        ):
            if not (computed and computed.verdict == Verdict.REFUTED and computed.firm and not alike):
                return repeat
        if stated and stated.verdict == Verdict.UNVERIFIED:
            return stated
        explained = search.explain(figure, self.ledger, self.lookup, self.flat, self.id)
        if (
            explained
            and stated
            and stated.verdict == Verdict.REFUTED
            and not explained.origin
            and significant_digits(figure.quantity) < 3 + (not figure.relation)
        ):
            explained = None
        if explained and not (
            contradicted and stated and (stated.rule != "wrong-value" or figure.dating == Dating.STATED)
        ):
            return explained
        if (
            stated
            and computed
            and stated.verdict == computed.verdict == Verdict.REFUTED
            and (figure.relation or not contradicted)
        ):
            return computed
        return stated or computed or repeat

    def _result(self, figure: Figure, working: Working) -> Outcome | None:
        """Shown arithmetic decides, unless a source states the item itself."""
        for operand in working.operands.values():
            self._settle(operand)
        shown = Calculation(working, self.known).check(figure, self.flat, self.id)
        stated = self._stated(figure) if figure.label else None
        if stated and stated.firm and stated.verdict == Verdict.VERIFIED and not _is(shown, Verdict.DERIVED):
            return stated if not _is(shown, Verdict.TAINTED) else shown
        if stated and stated.firm and stated.verdict == Verdict.REFUTED and figure.relation is None:
            if shown and shown.verdict == Verdict.TAINTED:
                shown.target = stated.target if stated.target is not None else shown.target
            elif (
                figure.dating == Dating.STATED and figure.dimension != "percent" and stated.rule != "wrong-item"
            ) or _is(shown, Verdict.UNVERIFIED):
                return stated
        if shown is None or shown.verdict == Verdict.UNVERIFIED or (shown.verdict in FAILING and shown.target is None):
            computed = self._named(figure)
            if computed and shown and shown.verdict in FAILING:
                shown.target = computed.target if computed.firm or computed.verdict == Verdict.TAINTED else None
            elif computed and (computed.verdict != Verdict.REFUTED or computed.firm):
                return computed
        return shown

    def _operand(self, figure: Figure, working: Working, repeat: Outcome | None) -> Outcome | None:
        """A bare number in a formula: a figure given earlier, or else what its place in the formula makes it."""
        if repeat and repeat.verdict != Verdict.UNVERIFIED:
            return repeat
        calculation = Calculation(working, self.known)
        if part := calculation.part_behind(figure):
            return calculation.check_step(part, figure, self.flat, self.id)
        outcomes = []
        for as_named in operands.named_as(figure):
            outcome = self._stated(as_named)
            outcomes.append(outcome if _is(outcome, ACCEPTED) else self._named(as_named) or outcome)
        found = next((outcome for outcome in outcomes if _is(outcome, ACCEPTED) or _is(outcome, Verdict.TAINTED)), None)
        sure = bool(outcomes) and all(
            outcome and outcome.verdict == Verdict.REFUTED and outcome.firm for outcome in outcomes
        )
        if (
            sure
            and outcomes[0]
            and not repeat
            and (outcomes[0].rule in ("wrong-period", "wrong-scale") or working.template or working.about.subject)
        ):
            return outcomes[0]
        found = found or operands.found_in_table(figure, self.lookup, self.flat) or repeat
        return (
            found
            or search.explain(figure, self.ledger, self.lookup, self.flat, self.id)
            or (outcomes[0] if sure else None)
        )


def _unsettled(figure: Figure) -> Outcome:
    if figure.cues & {"~assumed", "~forecast", "~outside"}:
        return unverified(
            "beyond-sources", "It is an assumption, a forecast or a benchmark that the sources do not state."
        )
    return unverified("not-found", "No source clearly states this figure or the figures behind it.")
