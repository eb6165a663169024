"""What the gate adds to the engine's verdicts: ignored spans, past results, `unsupported` and the user's overruling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from boundary_gate.engine.checker import Checker, skipped_in
from boundary_gate.engine.explain import explanations
from boundary_gate.gate import settings, wording
from boundary_gate.gate.bookkeeping import is_bookkeeping
from boundary_gate.gate.ignore import Ignore
from boundary_gate.gate.premises import Premises
from boundary_gate.gate.settings import Overrule
from boundary_gate.language.claims import read_figures
from boundary_gate.model.explanation import Explanation
from boundary_gate.model.records import ACCEPTED, FAILING, UNSUPPORTED, Finding, Verdict
from boundary_gate.reporting import code
from boundary_gate.reporting.report import Report
from boundary_gate.sources.source import Source

# Each one costs a check of the whole text.
_MOST_SUPERSEDED = 10


@dataclass(kw_only=True)
class Reviewer:
    """The engine, with the gate's own rules applied to each finding before later figures build on it."""

    sources: Sequence[Source]
    superseded: Sequence[Source]
    premises: str
    ignore: Ignore
    overrule: Overrule | None
    options: dict[str, Any]
    """The engine's own settings."""
    _rulings: dict[Finding, Verdict | None] = field(default_factory=dict)
    """A text may be checked more than once, and the user's judge may be slow."""

    def check(self, text: str, *, name: str | None, earlier: Sequence[Report]) -> tuple[Finding, ...]:
        """A finding for each figure that is not ignored."""
        ignored = self.ignore.spans(text)
        in_code = cache(lambda: code.spans(text))
        unasserted = cache(lambda: {figure.start for figure in read_figures(text)[0] if figure.mood != "asserted"})
        past = cache(lambda: self._confirmed_in_the_past(text, name))

        def review(finding: Finding) -> Finding:
            claim = finding.claim
            if self.superseded and finding.verdict not in ACCEPTED and wording.is_past(text, claim):
                finding = past().get(claim.start, finding)
            if self._is_unsupported(text, finding) and not (
                claim.start in unasserted() or code.overlaps(in_code(), claim)
            ):
                reason = "It is stated as fact, but the sources of this run hold no amounts at all."
                finding = Finding(claim=claim, verdict=Verdict.UNVERIFIED, rule=UNSUPPORTED, reason=reason)
            return self._overruled(finding)

        return self._engine(self.sources, review).check(text, name=name, earlier=earlier, ignored=ignored)

    def explain(self, report: Report, earlier: Sequence[Report]) -> tuple[Explanation, ...]:
        """How each finding of a report was reached."""
        engine = self._engine(self.sources)
        context = engine.context(report.name, earlier, skipped_in(report.text, self.ignore.spans(report.text)))
        return explanations(engine, report.text, context, report.findings)

    def _engine(self, sources: Sequence[Source], review: Callable[[Finding], Finding] | None = None) -> Checker:
        return Checker([index for source in sources for index in source._indexes], review=review, **self.options)

    def _confirmed_in_the_past(self, text: str, name: str | None) -> dict[int, Finding]:
        """By their offset, the figures that a superseded source confirms. Each is read alone, since they disagree."""
        return {
            finding.claim.start: finding.model_copy(
                update={"rule": "superseded", "reason": f"A newer result has replaced this one. {finding.reason}"}
            )
            for source in self.superseded[-_MOST_SUPERSEDED:]
            for finding in self._engine([source]).check(text, name=name, earlier=())
            if finding.verdict in ACCEPTED
        }

    def _is_unsupported(self, text: str, finding: Finding) -> bool:
        claim = finding.claim
        if finding.verdict is not Verdict.UNVERIFIED or self._has_facts:
            return False
        return wording.is_amount(text, claim) and wording.is_asserted(text, claim) and not self._given.give(claim)

    @cached_property
    def _given(self) -> Premises:
        return Premises(self.premises)

    @cached_property
    def _has_facts(self) -> bool:
        facts = (fact for source in self.sources for index in source._indexes for fact in index.facts())
        return not all(map(is_bookkeeping, facts))

    def _overruled(self, finding: Finding) -> Finding:
        if self.overrule is None:
            return finding
        key = finding.model_copy(update={"confidence": None})  # which shifts a little once a neighbour is corrected
        if key not in self._rulings:
            self._rulings[key] = settings.verdict(self.overrule(finding))
        return _with_verdict(finding, self._rulings[key])


def _with_verdict(finding: Finding, verdict: Verdict | None) -> Finding:
    """The finding, without whatever of its correction and taint the new verdict contradicts."""
    if verdict is None or (verdict is finding.verdict and finding.rule != UNSUPPORTED):
        return finding
    changes: dict[str, Any] = {
        "verdict": verdict,
        "overruled": finding.verdict,
        "rule": "overruled",
        "reason": f"Overruled from {finding.verdict}. The gate had found: {finding.reason}",
        "confidence": None,
    }
    if not (verdict in FAILING and finding.verdict in FAILING):
        expected = finding.claim.value if verdict in ACCEPTED else None
        changes |= {"correction": None, "fits_wording": True, "expected": expected, "origin": None}
    if verdict in FAILING and finding.verdict in ACCEPTED:
        # The next agent reads the reason and the citations, and these would tell it that the figure is right.
        changes |= {"reason": f"Overruled from {finding.verdict}.", "evidence": ()}
    return finding.model_copy(update=changes)
