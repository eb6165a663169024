"""Gate each kind of autogen-agentchat reply, and tell what else of a turn may be kept."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from autogen_agentchat.messages import (
    BaseAgentEvent,
    BaseChatMessage,
    HandoffMessage,
    ThoughtEvent,
    ToolCallExecutionEvent,
    ToolCallRequestEvent,
    ToolCallSummaryMessage,
)
from autogen_core.models import AssistantMessage, FunctionExecutionResultMessage, LLMMessage

from boundary_gate import SettingError
from boundary_gate.adapters._handoff import KEY, NOT_RUN, Handoff
from boundary_gate.adapters._tools import ToolResult, canonical

Event: TypeAlias = BaseAgentEvent | BaseChatMessage
_WITHHELD = "This result repeats a figure that did not pass the gate, and was withheld."


def tool_results(messages: Iterable[Event]) -> list[ToolResult]:
    """The results in some events and messages, failures aside."""
    arguments: dict[str, str] = {}
    found = []
    for message in messages:
        for calls, results in _tool_use(message):
            arguments |= {call.id: canonical(call.arguments) for call in calls}
            found += [ToolResult(r.name, (r.content,), arguments.get(r.call_id)) for r in results if not r.is_error]
    return found


def _tool_use(message: Event) -> list[tuple[Any, Any]]:
    """Calls, and results."""
    if isinstance(message, ToolCallRequestEvent):
        return [(message.content, ())]
    if isinstance(message, ToolCallExecutionEvent):
        return [((), message.content)]
    if isinstance(message, ToolCallSummaryMessage):
        return [(message.tool_calls, message.results)]
    context = message.context if isinstance(message, HandoffMessage) else ()
    return [
        (each.content, ()) if isinstance(each, AssistantMessage) else ((), each.content)
        for each in context
        if isinstance(each, AssistantMessage | FunctionExecutionResultMessage) and not isinstance(each.content, str)
    ]


def gate_draft(handoff: Handoff, reply: Any, events: Sequence[Event]) -> tuple[BaseChatMessage, list[Event]]:
    """The reply to forward, and the events that may reach the caller, and through it a selector's prompt."""
    # What a model says beside a tool call comes as a thought. Any other thought is its reasoning.
    spoken = [
        event
        for event, following in pairwise(events)
        if isinstance(event, ThoughtEvent)
        and isinstance(following, ToolCallRequestEvent)
        and event.source == reply.source
    ]
    said = {text: handoff.enforce(text) for text in dict.fromkeys(event.content for event in spoken)}
    gated = _gate_reply(handoff, reply, said)
    shown: list[Event] = []
    for event in events if handoff.boundary.acts else ():
        if isinstance(event, ThoughtEvent) and event.content in said:
            # A handoff message carries these words itself, as the gate left them.
            if said[event.content] == event.content or not isinstance(reply, HandoffMessage):
                shown.append(event.model_copy(update={"content": said[event.content]}))
        elif not isinstance(event, ThoughtEvent | BaseChatMessage):
            shown += _screened(handoff, event)
        elif KEY in event.metadata or not handoff.would_fail(event.to_text()):
            shown.append(event)
    return gated, shown


def tool_events(handoff: Handoff, events: Iterable[Event]) -> list[Event]:
    """What may be shown of a rejected draft: that its tools ran."""
    kinds = (ToolCallRequestEvent, ToolCallExecutionEvent)
    return [each for event in events if isinstance(event, kinds) for each in _screened(handoff, event)]


def _screened(handoff: Handoff, event: Event) -> list[Event]:
    """An event, without any figure that the reply has lost. That a tool ran is always shown, since it can end a run."""
    if handoff.boundary.gate.on_fail == "annotate" or not handoff.repeats_failure(event.to_text()):
        return [event]
    if not isinstance(event, ToolCallExecutionEvent):
        return []
    results = [
        result.model_copy(update={"content": _WITHHELD}) if _is_stale(handoff, result) else result
        for result in event.content
    ]
    return [event.model_copy(update={"content": results})]


def _is_stale(handoff: Handoff, result: Any) -> bool:
    return not handoff.trusts(result.name) and handoff.repeats_failure(result.content)


def _gate_reply(handoff: Handoff, reply: Any, said: dict[str, str]) -> BaseChatMessage:
    if not hasattr(reply, "content"):
        if not handoff.boundary.acts:
            handoff.enforce(reply.to_model_text())
            return reply
        raise SettingError(f"cannot gate a {type(reply).__name__}: it has no content field")
    changes: dict[str, Any] = {}
    if isinstance(reply, HandoffMessage):
        changes["context"] = [_gate_context(handoff, message, said) for message in reply.context]
    if isinstance(reply, ToolCallSummaryMessage):
        if reply.results and all(handoff.trusts(result.name) and not result.is_error for result in reply.results):
            return reply
        content = handoff.enforce_result(reply.content)
        if not content.startswith(reply.content):
            changes["results"] = [
                result.model_copy(update={"content": content}) if _is_stale(handoff, result) else result
                for result in reply.results
            ]
    elif isinstance(reply.content, list) and any(isinstance(part, str) for part in reply.content):
        content = handoff.enforce_content(reply.content)
    else:
        content = handoff.enforce(reply.content)
    gated: BaseChatMessage = reply.model_copy(update={**changes, "content": content})
    return gated


def remembered(handoff: Handoff, turn: Sequence[LLMMessage], reply: BaseChatMessage) -> list[LLMMessage]:
    """What an agent should recall of a turn that failed: its input, its sound tool calls and the gated reply."""
    own = [i for i, each in enumerate(turn) if isinstance(each, AssistantMessage) and each.source == reply.source]
    kept = list(turn[: own[0] if own else len(turn)])
    for index in own:
        call, answer = turn[index], turn[min(index + 1, len(turn) - 1)]
        if isinstance(answer, FunctionExecutionResultMessage) and not any(
            result.content == NOT_RUN or _is_stale(handoff, result) for result in answer.content
        ):
            kept += [call.model_copy(update={"thought": None}), answer]
    return [*kept, AssistantMessage(content=_said(reply), source=reply.source)]


def _said(reply: BaseChatMessage) -> str:
    if isinstance(reply, HandoffMessage):
        own = [message for message in reply.context if isinstance(message, AssistantMessage)]
        words = [each.content if isinstance(each.content, str) else each.thought for each in own]
        return "\n".join(filter(None, [*words, reply.content]))
    content = reply.to_model_message().content
    return content if isinstance(content, str) else reply.to_model_text()


def _gate_context(handoff: Handoff, message: Any, said: dict[str, str]) -> Any:
    """In a Swarm the model's words, other calls and their results travel beside a handoff's own stock text."""
    if isinstance(message, FunctionExecutionResultMessage):
        results = [
            each
            if handoff.trusts(each.name) or each.is_error
            else each.model_copy(update={"content": handoff.enforce_result(each.content)})
            for each in message.content
        ]
        return message.model_copy(update={"content": results})
    if not isinstance(message, AssistantMessage):
        return message.model_copy(update={"content": handoff.enforce_content(message.content)})
    words = {key: text for key in ("thought", "content") if isinstance(text := getattr(message, key), str)}
    return message.model_copy(update={key: said.get(text) or handoff.enforce(text) for key, text in words.items()})
