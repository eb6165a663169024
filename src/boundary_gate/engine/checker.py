"""The pure check: one verdict for every figure of a handoff."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Protocol

from boundary_gate.engine.derive.ledger import Known, Ledger, know, know_step
from boundary_gate.engine.derive.order import reversed_by_correction
from boundary_gate.engine.derive.shown import Calculation
from boundary_gate.engine.match.lookup import Lookup
from boundary_gate.engine.match.wording import read_aliases
from boundary_gate.engine.rules import Rules
from boundary_gate.language.claims import read_figures
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.timing import Timeline
from boundary_gate.language.parse.periods import when_of
from boundary_gate.language.parse.tokens import CHANGE_VERBS, rough_terms
from boundary_gate.model.records import ACCEPTED, Finding, Verdict, report_id
from boundary_gate.sources.facts import FactIndex

_SPANS = ("quarter", "half", "month", "season")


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
        review: Callable[[Finding], Finding] | None = None,
    ) -> None:
        """`review` may replace each finding, before any later figure builds on it."""
        self.review = review or (lambda finding: finding)
        self.indexes, self.tolerance, self.aliases = tuple(indexes), tolerance, read_aliases(aliases)

    def check(
        self, text: str, *, name: str | None, earlier: Sequence[Handoff], ignored: Sequence[tuple[int, int]] = ()
    ) -> tuple[Finding, ...]:
        """A finding for each figure, in text order, but for those that overlap an `ignored` span."""
        lookup, ledger, timeline = Lookup(self.indexes, self.aliases), Ledger(), Timeline()
        for handoff in earlier:
            self._recall(handoff, ledger, timeline)
            lookup.spoken |= rough_terms(handoff.text) if len(self.indexes) > 1 else set()
        figures, words = read_figures(text, timeline)
        lookup.spoken |= words
        rules = Rules(figures, lookup, ledger, timeline.mentioned, self.tolerance, report_id(name, text))
        for figure in figures:
            if figure not in rules.known:
                # In "rose 5% to $21 from $20" the amounts come first, since the change is made of them.
                for member in sorted(figure.sentence, key=lambda member: bool(member.relation and not member.working)):
                    _settle(member, rules, text, name, self.review)
        findings = {figure: finding for figure in figures if (finding := rules.known[figure].finding)}
        for figure in list(reversed_by_correction(findings)):
            findings[figure] = findings[figure].model_copy(update={"fits_wording": False})
        return tuple(f for f in findings.values() if not any(a < f.claim.end and f.claim.start < b for a, b in ignored))

    def _recall(self, handoff: Handoff, ledger: Ledger, timeline: Timeline) -> None:
        """An earlier verdict counts as a pass only if the facts behind it are in this check's sources."""
        earlier_id = report_id(handoff.name, handoff.text)
        for finding in handoff.findings:
            borne_out = (any(index.states(fact) for index in self.indexes) for fact in finding.evidence)
            trusted = finding.verdict not in ACCEPTED or (bool(finding.evidence) and all(borne_out))
            ledger.add(know(finding, earlier_id, handoff.name, trusted=trusted))
        settled = (finding.claim.period for finding in handoff.findings if finding.verdict != Verdict.UNVERIFIED)
        timeline.recall([when for when in map(when_of, settled) if when and when.year])


def _settle(figure: Figure, rules: Rules, text: str, name: str | None, review: Callable[[Finding], Finding]) -> None:
    if figure in rules.known:
        return
    for operand in figure.working.operands.values() if figure.working else ():
        _settle(operand, rules, text, name, review)
    if _period_is_borne_out(figure, rules.known):
        figure.dating = Dating.STATED
    rules.known[figure] = know(review(rules.decide(figure).finding(figure, text)), rules.id, name)
    rules.ledger.add(rules.known[figure])
    if (working := figure.operand_of) and figure in working.step_ending:
        # Later lines quote the parts of this one: "(5 + 7) / 2" is followed by "12 / 2".
        for term in Calculation(working, rules.known).parts(working.step_ending[figure]):
            rules.ledger.add(know_step(term))


def _is_new_level(figure: Figure) -> bool:
    """What something "fell to", in a sentence that names no period, is its latest figure."""
    before = [token for token in figure.tokens[:80] if token.start < figure.quantity.lead]
    moved = any(token.text in CHANGE_VERBS for token in before[-4:]) and before[-1].text == "to"
    return moved and not any(token.when or token.text in _SPANS for token in figure.tokens[:80])


def _period_is_borne_out(figure: Figure, settled: dict[Figure, Known]) -> bool:
    """An assumed period is as good as stated once it has proved right for a figure beside it."""
    when = figure.when
    if figure.dating != Dating.ASSUMED or when is None or figure.versus or figure.periods or figure.operand_of:
        return False
    if _is_new_level(figure):
        return True
    beside = figure.sentence[:12]
    if figure.direct and figure is beside[0] and figure.relation is None:  # a line of a list goes by those above it
        beside = [*beside, *(other for other in islice(reversed(settled), 3) if other.block == figure.block)]
    siblings = (settled.get(other) for other in beside if other.when == when and other.label != figure.label)
    return any(
        known and known.verdict == Verdict.VERIFIED and known.when and known.when.year == when.year
        for known in siblings
    )
