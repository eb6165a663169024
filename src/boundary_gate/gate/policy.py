"""Decide what happens to a handoff once it is checked."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from boundary_gate.gate import structured
from boundary_gate.model.errors import GateError
from boundary_gate.model.printable import quoted
from boundary_gate.model.records import FAILING, Verdict
from boundary_gate.model.versions import RELEASE
from boundary_gate.reporting import notes
from boundary_gate.reporting.report import Report

T = TypeVar("T")
Policy = Literal["log", "annotate", "correct", "retry", "block"]
Notes = bool | Literal["beside"]
"""Whether a note can travel with a value. With "beside", the caller has a place for one that the value cannot hold."""

# One correction can bring another error to light. The cap ends a pair of corrections that undo each other.
_MAX_ROUNDS = 4


class Action(StrEnum):
    """What the gate did with a handoff."""

    PASS = "pass"
    LOG = "log"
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
    note: str = ""
    """With `notes="beside"`, the note that the caller must put beside an `output` that cannot hold it."""
    run_id: str | None = None
    attempt: int = 0
    thread_id: str | None = None
    """The framework's name for the conversation."""
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    version: str = RELEASE
    duration_ms: float = field(default=0.0, compare=False)
    """The time that it took to reach the decision."""

    @property
    def feedback(self) -> str:
        """What to tell the author; empty if the handoff did not fail."""
        return self.report.feedback


class GateBlocked(GateError, RuntimeError):
    """A handoff failed and was not forwarded."""

    def __init__(self, report: Report) -> None:
        whose = f" from {quoted(report.name)}" if report.name else ""
        lines = [*map(notes.finding_line, report.failures), *report._other_failures]
        super().__init__("\n- ".join([f"The handoff{whose} was blocked:", *dict.fromkeys(lines)]))
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.report,), self.__dict__


class Outcome(NamedTuple):
    """An action, the value to forward, and any note that goes beside it."""

    action: Action
    output: Any
    note: str = ""


def decide(
    value: Any, report: Report, check: Callable[[Any], Report], *, policy: Policy, can_retry: bool, can_note: Notes
) -> Outcome:
    """What to do with a checked value. `check` checks a corrected one."""
    if report.passed:
        return Outcome(Action.PASS, value)
    if policy == "log":
        return Outcome(Action.LOG, value)
    if policy in ("retry", "block"):
        return Outcome(Action.RETRY if policy == "retry" and can_retry else Action.BLOCK, value)

    output, last = value, report
    for _ in range(_MAX_ROUNDS if policy == "correct" else 0):
        if (corrected := last.corrected) == last.text:
            break
        output = structured.restore(output, corrected)
        last = check(output)
    action = Action.ANNOTATE if last.text == report.text else Action.CORRECT
    doubts = list(map(notes.doubt_line, _untraced(report, last)))
    if can_note and structured.is_prose(value):
        return Outcome(action, structured.restore(value, notes.with_note(last.annotated, doubts)))
    if last.passed and not doubts:
        return Outcome(action, output)
    if can_note == "beside" and not last.forged:
        return Outcome(action, output, notes.with_note("", [*last._note_lines, *doubts]).lstrip())
    return Outcome(Action.BLOCK, value)


def _untraced(before: Report, after: Report) -> list[str]:
    """Failing figures that are still there, and are merely unverified now that their wrong input is gone."""

    def unverified(report: Report) -> Counter[str]:
        return Counter(finding.claim.text for finding in report.findings if finding.verdict is Verdict.UNVERIFIED)

    new = unverified(after) - unverified(before)
    return [
        finding.claim.text for finding in before.findings if finding.verdict in FAILING and finding.claim.text in new
    ]
