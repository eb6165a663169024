"""Read a run from LangChain messages. Each one carries its own reports, so the history is the record of the run."""

from collections.abc import Iterable, Sequence
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
    message_chunk_to_message,
)

from boundary_gate.adapters._content import texts_of
from boundary_gate.adapters._handoff import KEY, Stored, Trail
from boundary_gate.adapters._tools import ToolResult, canonical
from boundary_gate.adapters.langgraph._runs import invocation, loops, pinned, thread_id
from boundary_gate.adapters.langgraph._state import merges_messages

# Beside `KEY`, in a message's `response_metadata`.
RESULTS = f"{KEY}_results"
"""Trusted results that no message of the history holds."""
RETRIES = f"{KEY}_retries"
"""The retries that an author has used, on a tool call that it made in place of a new answer."""
PRIVATE = f"{KEY}_private"
"""Marks a rejected draft or its feedback, which only the author may see."""


def holds_messages(key: str, value: object) -> bool:
    """Whether a key's value is messages, and not text or data."""
    return merges_messages(key) or any(isinstance(item, BaseMessage) for item in _listed(value))


def as_messages(value: object) -> list[BaseMessage]:
    """Messages, from any of the forms that `add_messages` takes."""
    return [message_chunk_to_message(message) for message in convert_to_messages(_listed(value))]


def marked(message: BaseMessage, marks: dict[str, Any]) -> BaseMessage:
    """A copy with more in its metadata, which no model is shown."""
    return message.model_copy(update={"response_metadata": {**message.response_metadata, **marks}})


def stored_in(messages: Sequence[BaseMessage]) -> list[Stored]:
    return [report for message in messages for report in message.response_metadata.get(KEY, ())]


def is_gated(message: BaseMessage) -> bool:
    return KEY in message.response_metadata


def is_users(message: BaseMessage, history: Sequence[BaseMessage] = ()) -> bool:
    """Whether the graph's caller wrote it: it came in with this invocation, or a run of the history began with it."""
    if not _is_human(message):
        return False
    return message.text in invocation().inputs or any(each.get("run_id") == message.id for each in stored_in(history))


def run_start(messages: Sequence[BaseMessage]) -> int:
    """Where the current run's own messages begin: after the user's last. An agent's human message has a name."""
    humans = [index for index, each in enumerate(messages) if _is_human(each)]
    names = {None, *(messages[index].name for index in humans[:1])}
    users = (
        index for index in reversed(humans) if messages[index].name in names or is_users(messages[index], messages)
    )
    start = next(users, -1) + 1
    if start and (last := messages[start - 1].id):
        # A human message that a node has added since this invocation's first gate is not the user's.
        first = pinned("user_message", last)
        return next((index + 1 for index in humans if messages[index].id == first), start)
    return start


def trail_of(messages: Sequence[BaseMessage], start: int) -> Trail:
    """The run whose messages begin at `start`. It takes its id from the user's message."""
    return Trail(
        reports=stored_in(messages[start:]),
        tool_results=tool_results(messages),
        run_id=messages[start - 1].id if start else None,
        premises=[str(each.text) for each in messages if _is_human(each) or isinstance(each, SystemMessage)],
        thread_id=thread_id(),
    )


def input_messages() -> list[BaseMessage]:
    """The messages that the running graph was given, some of which may have been summarised away since."""
    given = next((loop.input for loop in loops()[-1:]), None)
    messages = given.get("messages") if isinstance(given, dict) else None
    return [message for message in _listed(messages) if isinstance(message, BaseMessage)]


def tool_results(messages: Iterable[BaseMessage], before: Iterable[BaseMessage] = ()) -> list[ToolResult]:
    """The results in these messages, failures aside. `before` is the history, which may hold their calls."""
    calls = calls_in(before)
    results: list[ToolResult] = []
    for message in messages:
        calls |= calls_in([message])  # in step, since some providers use a call's id again
        results += map(ToolResult.load, message.response_metadata.get(RESULTS, ()))
        if isinstance(message, ToolMessage) and message.status != "error":
            call = calls.get(message.tool_call_id)
            tool, arguments = (call["name"], canonical(call["args"])) if call else (message.name or "", None)
            results.append(ToolResult(tool, texts_of(message.content), arguments))
    return results


def calls_in(messages: Iterable[BaseMessage]) -> dict[str, Any]:
    """Each tool call, by its id."""
    return {call["id"]: call for message in messages for call in getattr(message, "tool_calls", ())}


def retries_used(run: Sequence[BaseMessage]) -> int:
    """The retries of a turn that is still going on, since its author is waiting for a tool."""
    last = next((message for message in reversed(run) if not isinstance(message, ToolMessage)), None)
    return last.response_metadata.get(RETRIES, 0) if isinstance(last, AIMessage) and last.tool_calls else 0


def _is_human(message: BaseMessage) -> bool:
    """A gate marks an agent's human message, and LangChain marks a summary."""
    generated = is_gated(message) or PRIVATE in message.response_metadata or "lc_source" in message.additional_kwargs
    return isinstance(message, HumanMessage) and not generated


def _listed(value: Any) -> list[Any]:
    if isinstance(value, tuple) and all(isinstance(item, BaseMessage) for item in value):
        return list(value)
    return [] if value is None else value if isinstance(value, list) else [value]
