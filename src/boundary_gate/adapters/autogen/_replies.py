"""Gate each kind of autogen-agentchat reply, and tell what else of a turn may be kept."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from autogen_agentchat.messages import (
    BaseAgentEvent,
    BaseChatMessage,
    HandoffMessage,
    ThoughtEvent,
    ToolCallExecutionEvent,
    ToolCallSummaryMessage,
)
from autogen_core.models import AssistantMessage, FunctionExecutionResultMessage, LLMMessage

from boundary_gate import SettingError
from boundary_gate.adapters._handoff import Handoff, ToolResult

Event: TypeAlias = BaseAgentEvent | BaseChatMessage


def tool_results(messages: Iterable[Event]) -> list[ToolResult]:
    results = []
    for message in messages:
        if isinstance(message, ToolCallExecutionEvent):
            results += message.content
        elif isinstance(message, ToolCallSummaryMessage):
            results += message.results
        elif isinstance(message, HandoffMessage):
            results += [r for m in message.context if isinstance(m, FunctionExecutionResultMessage) for r in m.content]
    return [ToolResult(result.name, result.content) for result in results if not result.is_error]


def gate_reply(handoff: Handoff, reply: Any) -> BaseChatMessage:
    """The reply to forward."""
    if not hasattr(reply, "content"):
        raise SettingError(f"cannot gate a {type(reply).__name__}: it has no content field")
    changes: dict[str, Any] = {}
    if isinstance(reply, HandoffMessage):
        changes["context"] = [_gate_context(handoff, message) for message in reply.context]
    if isinstance(reply, ToolCallSummaryMessage):
        if reply.results and all(handoff.trusts(result.name) and not result.is_error for result in reply.results):
            return reply
        content = handoff.enforce(reply.content)
        changes["results"] = [
            result.model_copy(update={"content": content}) if repeats_failure(handoff, result.content) else result
            for result in reply.results
        ]
    elif isinstance(reply.content, list) and any(isinstance(part, str) for part in reply.content):
        content = handoff.enforce_content(reply.content)
    else:
        content = handoff.enforce(reply.content)
    gated: BaseChatMessage = reply.model_copy(update={**changes, "content": content})
    return gated


def may_show(handoff: Handoff, event: Event) -> bool:
    """Whether an event of the turn may reach the caller, and through it a selector's prompt."""
    if not handoff.failed:
        return True
    return not isinstance(event, ThoughtEvent | BaseChatMessage) and not repeats_failure(handoff, event.to_text())


def remembered(handoff: Handoff, turn: Sequence[LLMMessage], reply: BaseChatMessage) -> list[LLMMessage]:
    """What an agent should recall of a turn that failed: its input, its sound tool calls and the gated reply."""
    own = [i for i, each in enumerate(turn) if isinstance(each, AssistantMessage) and each.source == reply.source]
    kept = list(turn[: own[0] if own else len(turn)])
    for index in own:
        call, answer = turn[index], turn[min(index + 1, len(turn) - 1)]
        if isinstance(answer, FunctionExecutionResultMessage) and (
            all(handoff.trusts(result.name) for result in answer.content)
            or not repeats_failure(handoff, f"{call.content} {answer.content}")
        ):
            kept += [call.model_copy(update={"thought": None}), answer]
    return [*kept, AssistantMessage(content=_said(reply), source=reply.source)]


def repeats_failure(handoff: Handoff, text: str) -> bool:
    """Whether the text has the digits of a figure that failed in this turn."""
    failing = " ".join(finding.claim.text for report in handoff.failed for finding in report.failures)
    return not _numerals(failing).isdisjoint(_numerals(text))


def _numerals(text: str) -> set[str]:
    return {numeral.replace(",", "") for numeral in re.findall(r"\d+(?:[.,]\d+)*", text)}


def _said(reply: BaseChatMessage) -> str:
    if isinstance(reply, HandoffMessage):
        own = [message for message in reply.context if isinstance(message, AssistantMessage)]
        words = [each.content if isinstance(each.content, str) else each.thought for each in own]
        return "\n".join(filter(None, [*words, reply.content]))
    content = reply.to_model_message().content
    return content if isinstance(content, str) else reply.to_model_text()


def _gate_context(handoff: Handoff, message: Any) -> Any:
    """In a Swarm the model's words, other calls and their results travel beside a handoff's own stock text."""
    if isinstance(message, FunctionExecutionResultMessage):
        results = [
            each if handoff.trusts(each.name) else each.model_copy(update={"content": handoff.enforce(each.content)})
            for each in message.content
        ]
        return message.model_copy(update={"content": results})
    if not isinstance(message, AssistantMessage):
        return message.model_copy(update={"content": handoff.enforce_content(message.content)})
    thought = handoff.enforce(message.thought)
    if isinstance(message.content, str):
        return message.model_copy(update={"thought": thought, "content": handoff.enforce(message.content)})
    calls = [
        type(call)(id=call.id, name=call.name, arguments=handoff.enforce_arguments(call.name, call.arguments))
        for call in message.content
    ]
    return message.model_copy(update={"thought": thought, "content": calls})
