"""`register_gate`: the reply hook for the classic `ConversableAgent` API. It imports no framework."""

import asyncio
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from typing import Any, Unpack

from boundary_gate import Gate, SettingError
from boundary_gate.adapters._handoff import (
    NOT_RUN,
    Boundary,
    Handoff,
    Options,
    Rejected,
    Stored,
    ToolResult,
    Trail,
    block_text,
    text_of,
    with_text,
)

Message = dict[str, Any]

_gated_off_loop: ContextVar[object] = ContextVar("gated_off_loop", default=None)


class _Gated(str):
    """A message's text, with its reports. Messages have no metadata, and this way a chat's history is its run."""

    reports: Sequence[Stored] = ()


def register_gate(agent: Any, gate: Gate, **options: Unpack[Options]) -> None:
    """Gate every message that a `ConversableAgent`, or each in a list of them, sends.

    A run is one chat history. The `sources` function is given its first message.
    """
    boundary = Boundary(gate, options)
    agents = list(agent) if isinstance(agent, Iterable) else [agent]
    for each in agents:
        if not hasattr(each, "register_hook"):
            raise SettingError(
                f"register_gate needs the classic ConversableAgent API, and {type(each).__name__} has no "
                "register_hook: wrap an autogen-agentchat agent in GatedAgent"
            )
        if hasattr(each, "groupchat"):
            raise SettingError("a group's manager only relays messages: register the gate on the group's agents")
    for each in agents:
        _register(each, boundary)


def stored_in_history(history: Iterable[Message]) -> list[Stored]:
    contents = [message.get("content") for message in history]
    blocks = [block for content in contents for block in (content if isinstance(content, list) else [content])]
    return [report for block in blocks for report in getattr(block_text(block), "reports", ())]


def _register(agent: Any, boundary: Boundary) -> None:
    send_async = agent.a_send

    def before_send(sender: Any, message: Any, recipient: Any, silent: bool) -> Any:
        if message is _gated_off_loop.get():
            _gated_off_loop.set(None)
            return message
        turn = _Turn(boundary, sender, recipient, message)
        while True:
            try:
                return turn.gate(message)
            except Rejected as rejected:
                message = sender.generate_reply(messages=turn.send_back(message, rejected), sender=recipient)

    # The hook must be sync, so an async chat is gated just ahead of it, where the event loop can go on.
    async def a_send(message: Any, recipient: Any, *args: Any, **kwargs: Any) -> Any:
        turn = _Turn(boundary, agent, recipient, message)
        while True:
            try:
                message = await asyncio.to_thread(turn.gate, message)
                break
            except Rejected as rejected:
                message = await agent.a_generate_reply(messages=turn.send_back(message, rejected), sender=recipient)
        _gated_off_loop.set(message)
        return await send_async(message, recipient, *args, **kwargs)

    agent.register_hook("process_message_before_send", before_send)
    agent.a_send = a_send


class _Turn:
    """One message on its way out, with its retries."""

    def __init__(self, boundary: Boundary, sender: Any, recipient: Any, message: Any) -> None:
        self.prompt: list[Message] = list(sender.chat_messages.get(recipient, ()))
        trail = Trail(stored_in_history(self.prompt), _tool_results(self.prompt))
        self.handoff = Handoff(boundary, trail, sender.name, self.prompt[0] if self.prompt else _as_dict(message))
        self.rejected: Rejected | None = None

    def gate(self, message: Any) -> Any:
        draft = _as_dict(message)
        if self.rejected and not (text_of(draft.get("content")).strip() or _calls(draft)):
            raise self.handoff.give_up(self.rejected)  # the author has no model, or has used up its replies
        if draft.get("role") in ("tool", "function"):
            return message
        content = self.handoff.enforce_content(draft.get("content"))
        if draft.get("tool_calls"):
            draft["tool_calls"] = [{**call, "function": self._call(call["function"])} for call in draft["tool_calls"]]
        if draft.get("function_call"):
            draft["function_call"] = self._call(draft["function_call"])
        if not self.handoff.reports:
            return message
        text = _Gated(text_of(content))
        text.reports = self.handoff.reports
        return text if isinstance(message, str) else {**draft, "content": with_text(content, text)}

    def send_back(self, message: Any, rejected: Rejected) -> list[Message]:
        """The author's prompt for its next try. It is not added to any history."""
        self.handoff.retry()
        self.rejected = rejected
        draft = {**_as_dict(message), "role": "assistant"}
        unrun = [{"role": "tool", "tool_call_id": c["id"], "content": NOT_RUN} for c in draft.get("tool_calls") or ()]
        self.prompt = [*self.prompt, draft, *unrun, {"role": "user", "content": rejected.feedback}]
        return self.prompt

    def _call(self, function: Message) -> Message:
        return {
            **function,
            "arguments": self.handoff.enforce_arguments(function["name"], function.get("arguments", "")),
        }


def _as_dict(message: Any) -> Message:
    return {"content": message} if message is None or isinstance(message, str) else dict(message)


def _calls(message: Message) -> list[Message]:
    return message.get("tool_calls") or ([message["function_call"]] if message.get("function_call") else [])


def _tool_results(history: Sequence[Message]) -> list[ToolResult]:
    tools: dict[str, str] = {}
    results = []
    for message in history:
        tools |= {call.get("id"): call["function"]["name"] for call in message.get("tool_calls") or ()}
        if message.get("role") == "function":
            results.append(ToolResult(message.get("name", ""), text_of(message.get("content"))))
        for response in message.get("tool_responses") or ():
            results.append(ToolResult(tools.get(response.get("tool_call_id"), ""), text_of(response.get("content"))))
    # The text is all that marks a failed call, and an error may quote the agent's own arguments.
    return [result for result in results if not result.text.startswith("Error: ")]
