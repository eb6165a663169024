"""Nodes that follow an agent: the gate itself, a human's review, and what to route on."""

from collections.abc import Callable
from typing import Any, Literal, Unpack

from langchain_core.messages import BaseMessage
from langgraph.errors import GraphBubbleUp
from langgraph.types import interrupt

from boundary_gate import Gate, GateBlocked, Report, SettingError
from boundary_gate.adapters._handoff import Boundary, Handoff, Options, Stored, restored, with_text
from boundary_gate.adapters.langgraph._keys import Keys, structured_update
from boundary_gate.adapters.langgraph._messages import (
    as_messages,
    gate_messages,
    holds_messages,
    is_gated,
    run_start,
    stored_in,
)
from boundary_gate.adapters.langgraph._state import current, node_name, overwriting

Node = Callable[..., dict[str, Any]]


def gate_node(gate: Gate, key: str = "messages", *, reports_key: str | None = None, **options: Unpack[Options]) -> Node:
    """A node that gates what is under `key`: text, structured data, or the messages that no gate has seen.

    `reports_key` names a list in the state that collects the reports. Without messages, taint needs it.
    The `sources` function is given the state.
    """
    boundary = Boundary(gate, options, signals=(GraphBubbleUp,))
    boundary.refuse_retry("gate_node", "gated(node, gate)")
    keys = Keys(key, reports_key)

    # LangGraph runs a sync node in a worker thread under `ainvoke`, so this one serves both ways.
    def boundary_gate(state: Any) -> dict[str, Any]:
        keys.require()
        value, history = current(state, key), keys.history(state)
        if value is None:
            raise SettingError(f"there is nothing under {key!r} to gate: does the node before write to another key?")
        if not holds_messages(key, value):
            handoff = Handoff(boundary, keys.trail(state, history, run_start(history)), node_name(), state)
            output = handoff.enforce(value)
            return ({} if output is value else {key: overwriting(key, output)}) | keys.reporting(state, handoff.reports)

        # The last message is the handoff whatever its role, and even if another gate has seen it.
        start = run_start(history[:-1])
        due = [i for i in range(start, len(history)) if not is_gated(history[i]) or i == len(history) - 1]
        handoff = Handoff(boundary, keys.trail(state, history, start), node_name(), state)
        new = dict(zip(due, gate_messages(handoff, [history[i] for i in due], history), strict=True))
        messages = [new.get(index, message) for index, message in enumerate(history)]
        update = {key: messages[0] if isinstance(value, BaseMessage) else keys.replacing(history, messages)}
        return update | structured_update(handoff, state) | keys.reporting(state, handoff.reports)

    return boundary_gate


def review_node(key: str = "messages", *, reports_key: str | None = None) -> Node:
    """A node that follows a gate, and pauses the graph with `interrupt()` if the last handoff failed.

    Resume with `True` to go on, `False` to raise `GateBlocked`, or the text to forward instead.
    It is a node of its own because a resumed node runs again, and the gate must decide only once.
    """
    keys = Keys(key, reports_key)

    def review(state: Any) -> dict[str, Any]:
        keys.require()
        failed = [report for report in _last_handoff(keys, state) if report["status"] == "failed"]
        if not failed:
            return {}
        request = {"reports": failed, "feedback": "\n".join(report.feedback for report in restored(failed))}
        answer = interrupt(request)
        while not isinstance(answer, bool | str):  # raising would not do: LangGraph replays the same answer
            answer = interrupt({**request, "error": "Resume with True, False or the text to forward."})
        if answer is False:
            raise GateBlocked(restored(failed)[0])
        return {} if answer is True else {key: _rewritten(keys, state, failed, answer)}

    return review


def reports(state: Any, key: str = "messages", *, reports_key: str | None = None) -> list[Report]:
    """The reports in a graph's state or result, oldest first. Of a thread, they are the last run's."""
    return restored(Keys(key, reports_key).stored(state))


def status(
    state: Any, key: str = "messages", *, reports_key: str | None = None
) -> Literal["passed", "failed", "unchecked"]:
    """The status of the last handoff as its author wrote it, to route on. With no report it is "unchecked"."""
    found = {report["status"] for report in _last_handoff(Keys(key, reports_key), state)}
    return "failed" if "failed" in found else "passed" if found == {"passed"} else "unchecked"


def _last_handoff(keys: Keys, state: Any) -> list[Stored]:
    stored = keys.stored(state)
    return [report for report in stored if report.get("handoff_id") == stored[-1].get("handoff_id")]


def _rewritten(keys: Keys, state: Any, failed: list[Stored], text: str) -> Any:
    """The update that puts a reviewer's text in place of the last message that failed, or of the key's value."""
    value = current(state, keys.key)
    if not holds_messages(keys.key, value):
        return overwriting(keys.key, text)
    old = as_messages(value)
    last = next((each for each in reversed(old) if failed[-1] in stored_in([each])), old[-1])
    edited = last.model_copy(update={"content": with_text(last.content, text)})
    return keys.replacing(old, [edited if message is last else message for message in old])
