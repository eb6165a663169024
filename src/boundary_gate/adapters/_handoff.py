"""What every adapter does at a handoff: gather the run's sources, apply the policy and count retries."""

import logging
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias, TypeVar

from boundary_gate import Action, Decision, GateBlocked, Report, Source, extract_claims
from boundary_gate.adapters import _tools
from boundary_gate.adapters._content import joined, text_of, with_text
from boundary_gate.adapters._options import Boundary
from boundary_gate.adapters._tools import ToolResult
from boundary_gate.gate import kept
from boundary_gate.gate.core import unchecked
from boundary_gate.gate.policy import Notes

T = TypeVar("T")
Stored: TypeAlias = dict[str, Any]
"""A report as JSON, with the `run_id` and `handoff_id` that it belongs to."""

KEY = "boundary_gate"
"""The name under which adapters keep their records in a framework's metadata."""
NOT_RUN = "This call was not run."
"""The answer to a rejected draft's tool call. Providers refuse a history in which a call has none."""
MOST_PREMISES = 200

_logger = logging.getLogger("boundary_gate")


@dataclass
class Trail:
    """The reports of one run so far, and the tool results and user's messages of its whole conversation."""

    reports: list[Stored] = field(default_factory=list)
    tool_results: list[ToolResult] = field(default_factory=list)
    run_id: str | None = None
    premises: list[str] = field(default_factory=list)
    thread_id: str | None = None


class Rejected(Exception):
    """The policy sends a draft back to its author."""

    def __init__(self, report: Report, value: object) -> None:
        self.report = report
        self.value = value
        self.feedback = report.feedback


class Handoff:
    """One author's turn, over all its drafts. A draft may have several parts, such as text and tool arguments."""

    def __init__(self, boundary: Boundary, trail: Trail, author: str | None, subject: object) -> None:
        """`subject` is what the `sources` and `metadata` functions are given."""
        self.boundary = boundary
        self.trail = trail
        self.name = boundary.name or author
        self.attempt = 0
        self.reports: list[Stored] = []
        """On the parts of the current draft."""
        self.failed: list[Report] = []
        """On the parts that the policy acted on, in any draft."""
        self.run_id = trail.run_id or (trail.reports[-1].get("run_id") if trail.reports else None) or uuid.uuid4().hex
        self.labels: dict[str, Any] = {"handoff_id": uuid.uuid4().hex}
        """What is stored with each report."""
        self._given = cache(lambda: boundary.sources_for(subject))
        self._metadata = cache(lambda: boundary.metadata_for(subject))

    def trusts(self, tool: str | None) -> bool:
        return tool in self.boundary.trusted_tools

    def trusted(self, results: Iterable[ToolResult]) -> list[ToolResult]:
        """The results that are sources, within the bound."""
        return _tools.latest(result for result in results if self.trusts(result.tool) and not result.failed)

    def enforce(self, value: T, *, author: str | None = None, rewrite: bool = True) -> T:
        """What to forward for one part. Raises `Rejected` or `GateBlocked` if the draft may not go on."""
        return self._decide(value, author, True, rewrite)[0]

    def enforce_beside(self, value: T, *, author: str | None = None, rewrite: bool = True) -> tuple[T, str]:
        """As `enforce`, with the note to put beside a structured value."""
        return self._decide(value, author, "beside", rewrite)

    def enforce_content(self, content: Any, *, author: str | None = None, rewrite: bool = True) -> Any:
        """For a message's content, whose text blocks are checked as one."""
        text = text_of(content)
        output = self.enforce(text, author=author, rewrite=rewrite)
        return content if output == text else with_text(content, output)

    def enforce_result(self, content: Any, *, author: str | None = None, rewrite: bool = True) -> Any:
        """For a tool's result. Only a model reads it, so a note can follow even JSON."""
        text = text_of(content)
        output = joined(*self.enforce_beside(text, author=author, rewrite=rewrite))
        return content if output == text else with_text(content, output)

    def check_call(self, tool: str, arguments: Any, *, author: str | None = None) -> None:
        """Stop a failing call to one of `checked_tools`. Other tools' arguments are instructions, and claim nothing."""
        if tool in self.boundary.checked_tools and extract_claims(_tools.canonical(arguments)):
            self._decide(_tools.parsed(arguments), author, False, False)

    def check_task(self, arguments: Any, *, note_reaches: bool, author: str | None = None) -> str:
        """Check the text of a call that hands work to an agent, and give the note to send beside it."""
        text = joined(*_tools.prose_in(_tools.parsed(arguments)))
        if not extract_claims(text):
            return ""
        output = joined(*self._decide(text, author, "beside" if note_reaches else False, False))
        if not output.startswith(text):  # a forged note, which cannot be taken out of a call
            raise GateBlocked(self.failed[-1])
        return output[len(text) :].lstrip()

    def would_fail(self, text: str) -> bool:
        """For words that are no handoff, and are only to be withheld if they are wrong. Nothing is recorded."""
        grounds = self._grounds()
        grounds.pop("metadata", None)
        try:
            return not self.boundary.gate.check(text, previous=self.earlier(), **grounds).passed
        except Exception:
            if self.boundary.on_error == "raise":
                raise
            return False

    def retry(self) -> None:
        """Start on the next draft. A rejected one is never forwarded, so it taints nothing."""
        self.attempt += 1
        self.reports = []

    @property
    def retries_owed(self) -> int:
        """The retries that count against the author's next turn, if it has met the feedback with no figure yet."""
        return 0 if any(report["findings"] for report in self.reports) else self.attempt

    def give_up(self, rejected: Rejected) -> GateBlocked:
        """The error for a draft whose author cannot try again, recorded as any other block is."""
        self.attempt = self.boundary.gate.max_retries
        try:
            self.enforce(rejected.value)
        except GateBlocked as blocked:
            return blocked
        return GateBlocked(rejected.report)

    def repeats_failure(self, text: str) -> bool:
        """Whether the text has the digits of a figure that the policy acted on in this turn."""
        failing = " ".join(finding.claim.text for report in self.failed for finding in report.failures)
        return not numerals(failing).isdisjoint(numerals(text))

    def earlier(self) -> list[Stored]:
        """The reports that a figure of this draft may repeat or be computed from."""
        return [*self.trail.reports, *self.reports]

    def _decide(self, value: T, author: str | None, notes: Notes, rewrite: bool) -> tuple[T, str]:
        if value is None or (isinstance(value, str) and not value.strip()):
            return value, ""
        name = author if author and not self.boundary.name else self.name
        try:
            decision: Decision[T] = self.boundary.gate.enforce(
                value,
                name=name,
                previous=self.earlier(),
                run_id=self.run_id,
                thread_id=self.trail.thread_id,
                attempt=self.attempt,
                notes=notes,
                rewrite=rewrite,
                **self._grounds(),
            )
        except self.boundary.never_faults:
            raise
        except Exception as error:
            if self.boundary.on_error == "raise":
                raise
            _logger.exception('handoff %r of run %r goes on unchecked, as on_error="pass"', name, self.run_id)
            self._keep(unchecked(name, value, error))
            return value, ""
        if decision.action not in (Action.PASS, Action.LOG):
            self.failed.append(decision.report)
        if decision.action is Action.RETRY:
            raise Rejected(decision.report, value)
        self._keep(decision.report)
        return decision.output, decision.note

    def _keep(self, report: Report) -> None:
        self.reports.append({**report.model_dump(mode="json"), "run_id": self.run_id, **self.labels})

    def _grounds(self) -> dict[str, Any]:
        """The arguments of `enforce` that the user's functions and tools supply."""
        grounds: dict[str, Any] = {"premises": self.trail.premises[-MOST_PREMISES:]}
        try:
            grounds["metadata"] = self._metadata()
            current, grounds["superseded"] = _tools.as_sources(self.trusted(self.trail.tool_results))
            # A run may have no source yet, if its tool was skipped or has failed. That is no fault.
            grounds["sources"] = [*self._given(), *current] or ([] if self.boundary.gate.sources else [_no_results()])
        except self.boundary.never_faults:
            raise
        except Exception as error:
            grounds["sources"] = _raising(error)
        return grounds


def restored(stored: Iterable[Mapping[str, Any]]) -> list[Report]:
    """The reports that were stored as JSON."""
    return [Report.model_validate(each) for each in stored]


def _raising(error: Exception) -> Iterator[Source]:
    """Sources that fail as the gate reads them, so that it traces the fault, and under "log" records it."""
    yield from ()
    raise error


@cache
def _no_results() -> Source:
    return kept.from_text("", name="no results")


def numerals(text: str) -> set[str]:
    """The numbers in a text, as digits."""
    return {numeral.replace(",", "") for numeral in re.findall(r"\d+(?:[.,]\d+)*", text)}
