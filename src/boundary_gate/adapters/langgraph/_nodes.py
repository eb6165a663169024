"""Nodes that follow an agent: the gate itself, a human's review, and what to route on."""

from collections.abc import Callable
from typing import Any, Literal, Unpack

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.types import GraphOutput, interrupt

from boundary_gate import Gate, GateBlocked, Report, SettingError
from boundary_gate.adapters._content import with_text
from boundary_gate.adapters._handoff import Stored, restored
from boundary_gate.adapters._options import Boundary, Options
from boundary_gate.adapters.langgraph import _afterwards, _runs
from boundary_gate.adapters.langgraph._history import (
    as_messages,
    calls_in,
    holds_messages,
    is_gated,
    is_users,
    run_start,
    stored_in,
)
from boundary_gate.adapters.langgraph._keys import Keys
from boundary_gate.adapters.langgraph._messages import STRUCTURED, Draft
from boundary_gate.adapters.langgraph._state import current, fields, node_name, overwriting, read
from boundary_gate.adapters.langgraph._turn import GraphHandoff, halting, standing
from boundary_gate.gate import structured
from boundary_gate.reporting.notes import HEADER

Node = Callable[..., dict[str, Any]]


def gate_node(gate: Gate, key: str = "messages", *, reports_key: str | None = None, **options: Unpack[Options]) -> Node:
    """A node that gates what is under `key`: text, structured data, or the messages that no gate has seen.

    `reports_key` names a list in the state that collects the reports. Without messages, taint needs it.
    The `sources` function is given the state. It cannot hold back its author's stream, and refuses a streamed graph.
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
        with halting():
            if holds_messages(key, value):
                return _gate_messages(boundary, keys, state, history)
            if boundary.acts and not (isinstance(value, str) and value in _runs.invocation().inputs):
                _afterwards.refuse_readers()
            handoff = GraphHandoff(boundary, keys.trail(state, history, run_start(history)), node_name(), state)
            output = handoff.enforce(value)
        handoff.forwarded()
        return ({} if output is value else {key: overwriting(key, output)}) | keys.reporting(state, handoff.reports)

    return boundary_gate


def _gate_messages(boundary: Boundary, keys: Keys, state: Any, history: list[BaseMessage]) -> dict[str, Any]:
    if boundary.gate.on_fail == "block":
        _afterwards.refuse_lasting_block(keys.key)
    _afterwards.repeat_block()
    if not history or _is_users_turn(history):
        return {}
    # The last message is the handoff even if another gate has seen it, but not if it is that gate's note.
    last = len(history) - (2 if is_gated(history[-1]) and history[-1].text.startswith(HEADER) else 1)
    start = run_start(history[:-1])
    due = [index for index in range(start, len(history)) if not is_gated(history[index]) or index == last]
    messages = [history[index] for index in due]
    if boundary.acts:
        _refuse_calls_that_ran(boundary, messages)
        if any(not is_gated(each) and each.text not in _runs.invocation().inputs for each in messages):
            _afterwards.refuse_readers()
    handoff = GraphHandoff(boundary, keys.trail(state, history, start), node_name(), state)
    draft, answer = Draft(handoff, history), read(state, STRUCTURED)
    # The state keeps the structured response of an earlier turn.
    is_new = answer is not None and structured.write(answer).text not in (each["text"] for each in stored_in(history))
    try:
        gated, output = draft.gate(messages, answer if is_new else None)
    except GateBlocked as blocked:
        _afterwards.withhold(keys, history, due, handoff, blocked.report)
        raise
    handoff.forwarded()
    new = dict(zip(due, gated, strict=True))
    forwarded = [each for index, message in enumerate(history) for each in new.get(index, [message])]
    if isinstance(current(state, keys.key), BaseMessage):
        update = {keys.key: draft.alone(forwarded)}
    else:
        update = {keys.key: keys.replacing(history, forwarded)}
    update |= {key: overwriting(key, text) for key, text in draft.copies(fields(state)).items()}
    if is_new and output is not answer:
        update[STRUCTURED] = output
    return update | keys.reporting(state, handoff.reports)


def _is_users_turn(history: list[BaseMessage]) -> bool:
    """Whether the last message is the user's own. It may have come by `update_state`."""
    updated = any(loop.checkpoint_metadata.get("source") == "update" for loop in _runs.loops())
    return is_users(history[-1], history) or (
        updated and isinstance(history[-1], HumanMessage) and not history[-1].name
    )


def _refuse_calls_that_ran(boundary: Boundary, messages: list[BaseMessage]) -> None:
    answered = {message.tool_call_id for message in messages if isinstance(message, ToolMessage)}
    for call in calls_in(messages).values():
        if call["name"] in boundary.checked_tools and call["id"] in answered:
            raise SettingError(
                f"{call['name']} is one of checked_tools, but it ran before gate_node could check it: "
                "put the gate before the tool node, or use GateMiddleware or gated(agent, gate)"
            )


def review_node(key: str = "messages", *, reports_key: str | None = None) -> Node:
    """A node that follows a gate, and pauses the graph with `interrupt()` for each last handoff that failed.

    Resume with `True` to go on, `False` to raise `GateBlocked`, or the text to forward instead.
    It is a node of its own because a resumed node runs again, and the gate must decide only once.
    """
    keys = Keys(key, reports_key)

    def review(state: Any) -> dict[str, Any]:
        keys.require()
        failed: dict[str, list[Stored]] = {}
        for report in _last_handoffs(keys, state):
            if report["status"] == "failed" and report.get("handoff_id") not in _runs.invocation().reviewed:
                failed.setdefault(report.get("handoff_id", ""), []).append(report)
        texts = [(each, answer) for each in failed.values() if (answer := _ask(each)) is not None]
        _runs.invocation().reviewed.update(failed)
        return {key: _rewritten(keys, state, texts)} if texts else {}

    return review


def _ask(failed: list[Stored]) -> str | None:
    """The reviewer's text for a handoff, or `None` to let it go on."""
    request = {"reports": failed, "feedback": "\n".join(report.feedback for report in restored(failed))}
    answer = interrupt(request)
    while not isinstance(answer, bool | str):  # raising would not do: LangGraph replays the same answer
        answer = interrupt({**request, "error": "Resume with True, False or the text to forward."})
    if answer is False:
        with halting():
            raise GateBlocked(restored(failed)[0])
    return None if answer is True else answer


def reports(state: Any, key: str = "messages", *, reports_key: str | None = None) -> list[Report]:
    """The reports in a graph's state or result, oldest first. Of a thread, they are the last run's."""
    return restored(Keys(key, reports_key).stored(_values(state)))


def status(
    state: Any, key: str = "messages", *, reports_key: str | None = None
) -> Literal["passed", "failed", "unchecked"]:
    """The worst status of each branch's last handoff, as its author wrote it. With no report it is "unchecked"."""
    found = {report["status"] for report in _last_handoffs(Keys(key, reports_key), _values(state))}
    return "failed" if "failed" in found else "passed" if found == {"passed"} else "unchecked"


def _values(state: Any) -> Any:
    return state.value if isinstance(state, GraphOutput) else state


def _last_handoffs(keys: Keys, state: Any) -> list[Stored]:
    last = standing(keys.stored(state))
    # An edge that leaves a gated node before the join routes on that branch alone.
    own = [report for report in last if f"{report.get('node')}|".startswith(f"{_runs.node_path()}|")]
    return own if own and _runs.join_is_waiting() else last


def _rewritten(keys: Keys, state: Any, texts: list[tuple[list[Stored], str]]) -> Any:
    """The update that puts a reviewer's text in place of each handoff's last message that failed, or of the value."""
    value = current(state, keys.key)
    if not holds_messages(keys.key, value):
        return overwriting(keys.key, texts[-1][1])
    old = as_messages(value)
    new = list(old)
    for failed, text in texts:
        at = next((index for index in reversed(range(len(old))) if failed[-1] in stored_in([old[index]])), -1)
        new[at] = old[at].model_copy(update={"content": with_text(old[at].content, text)})
    return keys.replacing(old, new)
