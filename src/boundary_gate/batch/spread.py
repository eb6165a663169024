"""Sum up checked runs: which agent introduces errors, and how far they travel."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pydantic import model_validator

from boundary_gate.batch.runs import Problem, Run
from boundary_gate.model.records import FAILING, Record, Verdict
from boundary_gate.model.versions import refuse_newer
from boundary_gate.reporting.report import Report, Status, overall

SUMMARY_VERSION = 1


class TracedError(Record):
    """A wrong figure at the place where it first appears."""

    agent: str
    text: str
    reason: str
    reach: int
    """How many handoffs later it last shows, repeated or in a computed figure; 0 if it went no further."""
    figures: int
    """How many other figures repeat it or were computed from it."""


class HandoffResult(Record):
    """The counts for one handoff."""

    agent: str
    status: Status
    figures: int
    unverified: int
    inherited: int
    """Wrong figures whose original error is in an earlier handoff."""


class RunResult(Record):
    """What was found in one run."""

    line: int
    run_id: str | None
    status: Status
    handoffs: tuple[HandoffResult, ...]
    errors: tuple[TracedError, ...]


class AgentSummary(Record):
    """One agent's counts over all the runs."""

    agent: str
    handoffs: int
    figures: int
    unverified: int
    introduced: int
    inherited: int
    travelled: int
    """How many of the errors that it introduced reached a later handoff."""
    mean_reach: float | None
    max_reach: int | None


class Summary(Record):
    """The result of auditing recorded runs."""

    schema_version: int = SUMMARY_VERSION
    agents: tuple[AgentSummary, ...]
    runs: tuple[RunResult, ...]
    problems: tuple[Problem, ...]
    warnings: tuple[str, ...]

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer(cls, data: Any) -> Any:
        refuse_newer(data, "schema_version", SUMMARY_VERSION)
        return data


def trace(run: Run, reports: Sequence[Report]) -> RunResult:
    """Follow each original error through the reports of a run."""
    agents = [report.name or f"handoff {number}" for number, report in enumerate(reports, 1)]
    originals = []
    reached: dict[tuple[str, int], list[int]] = {}
    inherited: Counter[int] = Counter()
    for step, report in enumerate(reports):
        own = report.id
        for finding in report.findings:
            if finding.verdict not in FAILING:
                continue
            origin = finding.origin
            if origin and (steps := reached.get((origin.report_id, origin.start))):
                steps.append(step)
                inherited[step] += steps[0] < step
            else:
                steps = [step]
                originals.append((finding, steps))
            reached.setdefault((own, finding.claim.start), steps)
    errors = tuple(
        TracedError(
            agent=agents[steps[0]],
            text=finding.claim.text,
            reason=finding.reason,
            reach=steps[-1] - steps[0],
            figures=len(steps) - 1,
        )
        for finding, steps in originals
    )
    handoffs = tuple(
        HandoffResult(
            agent=agents[step],
            status=report.status,
            figures=len(report.findings),
            unverified=report.counts[Verdict.UNVERIFIED],
            inherited=inherited[step],
        )
        for step, report in enumerate(reports)
    )
    status = overall(report.status for report in reports)
    return RunResult(line=run.line, run_id=run.run_id, status=status, handoffs=handoffs, errors=errors)


def by_agent(runs: Sequence[RunResult]) -> tuple[AgentSummary, ...]:
    """Each agent's totals, in order of first appearance."""
    handoffs: defaultdict[str, list[HandoffResult]] = defaultdict(list)
    reaches: defaultdict[str, list[int]] = defaultdict(list)
    for run in runs:
        for handoff in run.handoffs:
            handoffs[handoff.agent].append(handoff)
        for error in run.errors:
            reaches[error.agent].append(error.reach)
    return tuple(
        AgentSummary(
            agent=agent,
            handoffs=len(own),
            figures=sum(handoff.figures for handoff in own),
            unverified=sum(handoff.unverified for handoff in own),
            introduced=len(reaches[agent]),
            inherited=sum(handoff.inherited for handoff in own),
            travelled=sum(reach > 0 for reach in reaches[agent]),
            mean_reach=fmean(reaches[agent]) if reaches[agent] else None,
            max_reach=max(reaches[agent], default=None),
        )
        for agent, own in handoffs.items()
    )
