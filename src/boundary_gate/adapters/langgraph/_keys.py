"""The keys of a graph's state that a gate reads and writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage

from boundary_gate import SettingError
from boundary_gate.adapters._handoff import Stored, Trail
from boundary_gate.adapters.langgraph._history import as_messages, holds_messages, stored_in, trail_of
from boundary_gate.adapters.langgraph._runs import run_id
from boundary_gate.adapters.langgraph._state import appending, current, merges_messages, overwriting, require_key


@dataclass(frozen=True)
class Keys:
    """Where the handoff is, and where its reports go if messages do not carry them."""

    key: str
    reports_key: str | None

    def require(self) -> None:
        require_key("key", self.key)
        if self.reports_key:
            require_key("reports_key", self.reports_key)

    def history(self, state: Any) -> list[BaseMessage]:
        """The messages under the key. Beside a key that holds text, those under "messages" can hold tool results."""
        for key in (self.key, "messages"):
            if holds_messages(key, value := current(state, key)):
                return as_messages(value)
        return []

    def trail(self, state: Any, history: Sequence[BaseMessage], start: int) -> Trail:
        """The run so far, whose messages begin at `start`."""
        trail = trail_of(history, start)
        listed = list(current(state, self.reports_key) or ()) if self.reports_key else []
        if not (trail.run_id and holds_messages(self.key, current(state, self.key))):
            trail.run_id = run_id(listed[-1].get("run_id") if listed else None)
        listed = [report for report in listed if report.get("run_id", trail.run_id) == trail.run_id]
        trail.reports = [report for report in trail.reports if report not in listed] + listed
        return trail

    def stored(self, state: Any) -> list[Stored]:
        """The reports of the last run that has any."""
        value = current(state, self.key)
        if self.reports_key:
            stored = list(current(state, self.reports_key) or ())
        elif holds_messages(self.key, value) or value == []:
            stored = stored_in(as_messages(value))
        else:
            raise SettingError(f"{self.key!r} holds no messages to carry reports: pass the gate's reports_key")
        return [report for report in stored if report.get("run_id") == stored[-1].get("run_id")]

    def replacing(self, old: Sequence[BaseMessage], new: list[BaseMessage]) -> Any:
        """The update that turns the key's messages from `old` into `new`."""
        if merges_messages(self.key) and all(message.id for message in old):
            unchanged = set(map(id, old))
            return [message for message in new if id(message) not in unchanged]
        return overwriting(self.key, new)

    def reporting(self, state: Any, new: list[Stored]) -> dict[str, Any]:
        """The update that keeps a handoff's reports."""
        return {self.reports_key: appending(self.reports_key, state, new)} if self.reports_key else {}
