"""A handoff inside a graph: what it knows of the run, and which earlier handoffs it takes the place of."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from langchain_core.messages import BaseMessage
from langgraph.errors import GraphBubbleUp

from boundary_gate import GateBlocked
from boundary_gate.adapters._handoff import Handoff, Stored, Trail
from boundary_gate.adapters._options import Boundary
from boundary_gate.adapters.langgraph import _memory, _runs
from boundary_gate.adapters.langgraph._history import RESULTS, input_messages, tool_results

_logger = logging.getLogger("boundary_gate")


class Halt(GateBlocked, GraphBubbleUp):
    """A block inside an agent, where retry middleware and tool nodes turn any other exception into a message."""


@contextmanager
def halting(always: bool = False) -> Iterator[None]:
    """Make sure that a block in a subgraph, which may be some agent's tool, stops the outermost graph."""
    try:
        yield
    except GateBlocked as blocked:
        if isinstance(blocked, Halt) or not (always or len(_runs.loops()) > 1):
            raise
        raise Halt(blocked.report) from None


class GraphHandoff(Handoff):
    """One turn of a node. It shares reports and results with the gates of its callers and sub-agents.

    Making one may wait for the checkpointer, so an async node does it in a worker thread.
    """

    def __init__(self, boundary: Boundary, trail: Trail, author: str | None, subject: object) -> None:
        self.boundary = boundary
        self._on_record(_memory.load)
        results, premises = _memory.recall()
        given = tool_results(input_messages())
        trail.tool_results = [*results, *given, *trail.tool_results]
        trail.premises = list(dict.fromkeys([*premises, *trail.premises]))
        super().__init__(boundary, trail, author, subject)
        self.run_id = _runs.shared_run_id(self.run_id)
        if trail.reports:  # a run keeps the id that it began with
            self.run_id = trail.reports[-1].get("run_id") or self.run_id
        self.labels |= {"node": _runs.node_path(), "follows": _followed(trail.reports)}
        self._position, self._invocation = _runs.position(), _runs.invocation()
        self._attached = 0
        # A sub-agent's task is a premise for it alone: its caller wrote it.
        users = [text for text in trail.premises if len(self._position) == 1 or text in self._invocation.inputs]
        _memory.remember(self.trusted(trail.tool_results), users)
        self._on_record(_memory.save)

    def earlier(self) -> list[Stored]:
        """With the reports of sub-agents, whose messages never reach this graph."""
        inner = [
            report
            for place, report in list(self._invocation.reports)
            if len(place) > len(self._position) and _runs.precedes(place, self._position)
        ]
        return [*self.trail.reports, *(report for report in inner if report not in self.trail.reports), *self.reports]

    def retry(self) -> None:
        super().retry()
        self._attached = 0

    def unattached(self) -> list[Stored]:
        """The reports that no message carries yet."""
        new, self._attached = self.reports[self._attached :], len(self.reports)
        return new

    def to_carry(self, messages: Sequence[BaseMessage]) -> dict[str, object]:
        """The metadata that keeps the trusted results that these messages have lost, each call's in order."""
        results, held = self.trusted(self.trail.tool_results), set(tool_results(messages))
        lost = {result.call for result in results if result not in held}
        return {RESULTS: [result.dump() for result in results if result.call in lost]} if lost else {}

    def forwarded(self) -> None:
        """Tell the invocation's other gates of the draft that goes on."""
        self._invocation.reports += [(self._position, report) for report in self.reports]
        _memory.remember(self.trusted(self.trail.tool_results))
        self._on_record(_memory.save)

    def _on_record(self, action: Callable[[], None]) -> None:
        """Read or write the thread's record. A gate with sources of its own and no trusted tool has no use for it."""
        boundary = self.boundary
        if boundary.trusted_tools or not boundary.gate.sources:
            try:
                action()
            except Exception:
                if boundary.acts and boundary.on_error == "raise":
                    raise
                _logger.exception("the checkpointer failed, so results that the history has lost may be forgotten")


def standing(stored: Sequence[Stored]) -> list[Stored]:
    """The reports on the last handoff of each branch: those that no later one follows."""
    found: list[Stored] = []
    for report in stored:
        follows = report.get("follows", {each.get("handoff_id") for each in found} - {report.get("handoff_id")})
        found = [*(each for each in found if each.get("handoff_id") not in follows), report]
    return found


def _followed(stored: Sequence[Stored]) -> list[str]:
    """The handoffs that a new one comes after. It only goes on with a turn that is waiting for a tool."""
    if not stored or stored[-1].get("calling"):
        return []
    # While a join waits, the state also holds what the other branches said.
    node = _runs.node_path() if _runs.join_is_waiting() else None
    return list(
        dict.fromkeys(each.get("handoff_id", "") for each in standing(stored) if node in (None, each.get("node")))
    )
