"""Decide what happens to a handoff once it is checked."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, Literal, TypeVar

from boundary_gate.gate import structured
from boundary_gate.model.errors import GateError
from boundary_gate.model.printable import quoted
from boundary_gate.model.records import FAILING, Verdict
from boundary_gate.reporting import edits, notes
from boundary_gate.reporting.report import Report

T = TypeVar("T")
Policy = Literal["annotate", "correct", "retry", "block"]

# One correction can bring another error to light. The cap ends a pair of corrections that undo each other.
_MAX_ROUNDS = 4


class Action(StrEnum):
    """What the gate did with a handoff."""

    PASS = "pass"
    ANNOTATE = "annotate"
    CORRECT = "correct"
    RETRY = "retry"
    BLOCK = "block"


@dataclass(frozen=True, kw_only=True)
class Decision(Generic[T]):
    """The outcome of applying a policy to one handoff."""

    action: Action
    output: T
    """What to forward. After "retry" or "block" it is the rejected value, which must not be forwarded."""
    report: Report
    """The check of the handoff as its author wrote it."""
    run_id: str | None = None
    attempt: int = 0

    @property
    def feedback(self) -> str:
        """What to tell the author; empty if the handoff did not fail."""
        return self.report.feedback


class GateBlocked(GateError, RuntimeError):
    """A handoff failed and was not forwarded."""

    def __init__(self, report: Report) -> None:
        whose = f" from {quoted(report.name)}" if report.name else ""
        lines = [*map(notes.finding_line, report.failures), *map(notes.warning_line, report._failing_warnings)]
        super().__init__("\n- ".join([f"The handoff{whose} was blocked:", *dict.fromkeys(lines)]))
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.report,), self.__dict__


def decide(
    value: T, report: Report, check: Callable[[T], Report], *, policy: Policy, can_retry: bool, can_note: bool
) -> tuple[Action, T]:
    """The action for a checked value, and the value to forward. `check` checks a corrected value."""
    if report.passed:
        return Action.PASS, value
    if policy in ("retry", "block"):
        return Action.RETRY if policy == "retry" and can_retry else Action.BLOCK, value
    can_note = can_note and isinstance(value, str) and not edits.is_json(value)
    if policy == "annotate" and can_note:
        return Action.ANNOTATE, structured.restore(value, report.annotated)

    output, last = value, report
    for _ in range(_MAX_ROUNDS):
        if (corrected := last.corrected) == last.text:
            break
        output = structured.restore(output, corrected)
        last = check(output)
    untraced = _untraced(report, last)
    if not can_note:
        return (Action.CORRECT, output) if last.passed and not untraced else (Action.BLOCK, value)
    noted = notes.with_note(last.annotated, map(notes.doubt_line, untraced))
    return Action.ANNOTATE if last is report else Action.CORRECT, structured.restore(value, noted)


def _untraced(before: Report, after: Report) -> list[str]:
    """Failing figures that are still there, and are merely unverified now that their wrong input is gone."""

    def unverified(report: Report) -> Counter[str]:
        return Counter(finding.claim.text for finding in report.findings if finding.verdict is Verdict.UNVERIFIED)

    new = unverified(after) - unverified(before)
    return [
        finding.claim.text for finding in before.findings if finding.verdict in FAILING and finding.claim.text in new
    ]
