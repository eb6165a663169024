"""Gate LangChain messages. Each one carries its own reports, so the history is the record of the run."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    RemoveMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
    message_chunk_to_message,
)

from boundary_gate.adapters._handoff import KEY, NOT_RUN, Handoff, Stored, ToolResult, Trail, text_of
from boundary_gate.adapters.langgraph._runs import pinned
from boundary_gate.adapters.langgraph._state import merges_messages

_STRUCTURED_ECHO = "Returning structured response: "


def holds_messages(key: str, value: object) -> bool:
    """Whether a key's value is messages, and not text or data."""
    return merges_messages(key) or any(isinstance(item, BaseMessage) for item in _listed(value))


def as_messages(value: object) -> list[BaseMessage]:
    """Messages, from any of the forms that `add_messages` takes."""
    return [message_chunk_to_message(message) for message in convert_to_messages(_listed(value))]


def stored_in(messages: Sequence[BaseMessage]) -> list[Stored]:
    return [report for message in messages for report in message.response_metadata.get(KEY, ())]


def is_gated(message: BaseMessage) -> bool:
    return KEY in message.response_metadata


def run_start(messages: Sequence[BaseMessage]) -> int:
    """Where the current run's own messages begin: after the user's last. An agent's human message has a name."""
    humans = [index for index, each in enumerate(messages) if isinstance(each, HumanMessage) and not is_gated(each)]
    start = max((index + 1 for index in humans if not messages[index].name or index == humans[0]), default=0)
    if start and (last := messages[start - 1].id):
        # A human message that a node has added since this invocation's first gate is not the user's.
        first = pinned("user_message", last)
        return next((index + 1 for index in humans if messages[index].id == first), start)
    return start


def trail_of(messages: Sequence[BaseMessage], start: int) -> Trail:
    """The run whose messages begin at `start`. It takes its id from the user's message."""
    run = messages[start:]
    return Trail(stored_in(run), tool_results(run), messages[start - 1].id if start else None)


def tool_results(messages: Sequence[BaseMessage]) -> list[ToolResult]:
    tools = _tools(messages)
    return [
        ToolResult(tools.get(message.tool_call_id) or message.name or "", text_of(message.content))
        for message in messages
        if isinstance(message, ToolMessage) and message.status != "error"
    ]


def gate_messages(
    handoff: Handoff, messages: Sequence[BaseMessage], before: Sequence[BaseMessage] = ()
) -> list[BaseMessage]:
    """The messages to forward, one for each given. `before` is the history, which names the tools that were called."""
    tools = _tools([*before, *messages])
    corrected: dict[str | None, Any] = {}
    output = []
    for message in messages:
        done = len(handoff.reports)
        if isinstance(message, ToolMessage):
            trusted = handoff.trusts(tools.get(message.tool_call_id) or message.name)
            if message.text.startswith(_STRUCTURED_ECHO):
                if arguments := corrected.get(message.tool_call_id):
                    message = message.model_copy(update={"content": _STRUCTURED_ECHO + _json(arguments)})
            # A tool's result is not the agent's claim, unless it is the answer or was made from a wrong figure.
            elif not trusted and (message is messages[-1] or message.tool_call_id in corrected):
                message = _gate_content(handoff, message)
        elif not isinstance(message, RemoveMessage | SystemMessage):
            message = _gate_content(handoff, message)
            if isinstance(message, AIMessage):
                message = _gate_calls(handoff, message, corrected)
        if len(handoff.reports) > done or isinstance(message, AIMessage):
            metadata = {**message.response_metadata, KEY: [*stored_in([message]), *handoff.reports[done:]]}
            message = message.model_copy(update={"response_metadata": metadata})
        output.append(message)
    return output


def sent_back(draft: Sequence[BaseMessage], feedback: str) -> list[BaseMessage]:
    """What to add to the author's input for its next try."""
    answered = {message.tool_call_id for message in draft if isinstance(message, ToolMessage)}
    added: list[BaseMessage] = []
    for message in draft:
        if not isinstance(message, RemoveMessage):
            added += [
                message,
                *(ToolMessage(NOT_RUN, tool_call_id=id) for id in _tools([message]) if id not in answered),
            ]
    return [*added, HumanMessage(feedback)]


def lookups(handoff: Handoff, draft: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The calls to trusted tools in a rejected draft, with their results. Later gates need them as sources."""
    results = {message.tool_call_id: message for message in draft if isinstance(message, ToolMessage)}
    kept: list[BaseMessage] = []
    for message in draft:
        calls = [c for c in getattr(message, "tool_calls", ()) if handoff.trusts(c["name"]) and c["id"] in results]
        if calls:
            kept += [AIMessage("", tool_calls=calls, name=message.name), *(results[call["id"]] for call in calls)]
    return kept


def _gate_content(handoff: Handoff, message: BaseMessage) -> BaseMessage:
    content = handoff.enforce_content(message.content, author=message.name)
    return message if content is message.content else _edited(message, content=content)


def _gate_calls(handoff: Handoff, message: AIMessage, corrected: dict[str | None, Any]) -> BaseMessage:
    calls: list[Any] = [
        {**call, "args": handoff.enforce_arguments(call["name"], call["args"], message.name)}
        for call in message.tool_calls
    ]
    if calls == message.tool_calls:
        return message
    corrected.update({new["id"]: new["args"] for new, old in zip(calls, message.tool_calls, strict=True) if new != old})
    content: Any = message.content
    if isinstance(content, list):
        content = [_with_arguments(block, corrected) for block in content]
    return _edited(message, content=content, tool_calls=calls)


def _with_arguments(block: Any, corrected: dict[str | None, Any]) -> Any:
    """Some providers repeat a tool call as a block of the content."""
    call = (block.get("call_id") or block.get("id")) if isinstance(block, dict) else None
    if call is None or call not in corrected:
        return block
    forms = {key: block[key] for key in ("input", "args", "arguments", "partial_json") if key in block}
    return block | {
        key: _json(corrected[call]) if isinstance(old, str) else corrected[call] for key, old in forms.items()
    }


def _edited(message: BaseMessage, **changes: Any) -> BaseMessage:
    """A copy with the same id, and without the provider's raw copies of what was changed."""
    stale = ("parsed", "tool_calls", "function_call") if "tool_calls" in changes else ("parsed",)
    extra = {key: value for key, value in message.additional_kwargs.items() if key not in stale}
    return message.model_copy(update={**changes, "additional_kwargs": extra})


def _tools(messages: Sequence[BaseMessage]) -> dict[str, str]:
    """The tool that each call names, by the call's id."""
    return {call["id"]: call["name"] for message in messages for call in getattr(message, "tool_calls", ())}


def _listed(value: Any) -> list[Any]:
    if isinstance(value, tuple) and all(isinstance(item, BaseMessage) for item in value):
        return list(value)
    return [] if value is None else value if isinstance(value, list) else [value]


def _json(value: object) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)
