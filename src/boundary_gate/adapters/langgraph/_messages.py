"""Gate the messages of one draft, with its structured response and the payload of any `Send`."""

import dataclasses
import json
import uuid
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, RemoveMessage, SystemMessage, ToolMessage
from langgraph.types import Command, Send
from pydantic_core import to_jsonable_python

from boundary_gate import GateBlocked
from boundary_gate.adapters import _tools
from boundary_gate.adapters._content import joined, text_of, with_note, with_text
from boundary_gate.adapters._handoff import KEY, NOT_RUN, Handoff
from boundary_gate.adapters.langgraph._history import (
    PRIVATE,
    RETRIES,
    as_messages,
    calls_in,
    is_users,
    marked,
    stored_in,
    tool_results,
)
from boundary_gate.adapters.langgraph._state import fields, read, replaced
from boundary_gate.adapters.langgraph._turn import GraphHandoff

STRUCTURED = "structured_response"


class Draft:
    """What an author wrote in one try."""

    def __init__(
        self,
        handoff: GraphHandoff,
        history: Sequence[BaseMessage],
        checked: Collection[str] = (),
        *,
        sees_sends: bool = False,
    ) -> None:
        """`checked` has the ids of calls that were checked as they ran. `sees_sends` is for a gate around the tools."""
        self.handoff, self.history = handoff, history
        self.written: list[BaseMessage] = []
        """Its own messages, as they were."""
        self.changed: dict[str, str] = {}
        """What each text that the gate changed has become."""
        self._checked, self._sees_sends = checked, sees_sends
        self._forwarded: dict[object, list[BaseMessage]] = {}

    def among(self, messages: Sequence[BaseMessage], structured: Any = None) -> tuple[list[BaseMessage], Any]:
        """Gate the new ones of these messages. A subgraph, or a node with no reducer, also returns its input."""
        self.handoff.trail.tool_results += tool_results(messages, self.history)
        known = {_identity(message): message for message in self.history}
        shared = [message for message in messages if PRIVATE not in message.response_metadata]
        new = [each for each in shared if known.get(_identity(each)) != each and _identity(each) not in self._forwarded]
        gated, structured = self.gate(new, structured)
        self._forwarded.update(zip(map(_identity, new), gated, strict=True))
        return [each for message in shared for each in self._forwarded.get(_identity(message), [message])], structured

    def gate(self, messages: Sequence[BaseMessage], structured: Any = None) -> tuple[list[list[BaseMessage]], Any]:
        """For each message, what to forward: itself, and then any note that it cannot hold."""
        handoff = self.handoff
        self.written += messages
        answered = {message.tool_call_id for message in messages if isinstance(message, ToolMessage)}
        spoken = [message for message in messages if isinstance(message, AIMessage)]
        handoff.labels["calling"] = bool(calls_in(spoken[-1:]).keys() - answered if spoken else answered)
        answer = _Answer(handoff, structured, spoken[-1] if spoken else None)
        calls = calls_in([*self.history, *messages])
        # A tool's result is not the agent's claim, unless nothing follows it: then it is the answer.
        results_from = max((at + 1 for at, each in enumerate(messages) if not isinstance(each, ToolMessage)), default=0)
        output = []
        for at, message in enumerate(messages):
            note = ""
            if isinstance(message, ToolMessage):
                tool = calls.get(message.tool_call_id, {}).get("name") or message.name
                if message.tool_call_id == answer.call:
                    message = answer.echoed(message)
                elif at >= results_from and not handoff.trusts(tool) and message.status != "error":
                    message = self._with_content(message, handoff.enforce_result(message.content, author=message.name))
            elif not isinstance(message, RemoveMessage | SystemMessage) and not is_users(message):
                message, note = self._gate_spoken(message, answer, answered)
            output.append([self._with_reports(message), *self._beside(note, message)])
        self._carry(output)
        return output, answer.output

    def alone(self, forwarded: Sequence[BaseMessage]) -> BaseMessage:
        """The message for a key that holds just one, and so has no place for a note beside it."""
        if len(forwarded) > 1:
            raise GateBlocked(self.handoff.failed[-1])
        return forwarded[0]

    def copies(self, values: Mapping[str, Any]) -> dict[str, str]:
        """The gated text for each key that repeats a text that was changed."""
        return {
            key: self.changed[text] for key, text in values.items() if isinstance(text, str) and text in self.changed
        }

    def command(self, command: Command[Any], state: Any) -> Command[Any]:
        """The command, with the gate on what it sends to other nodes."""
        several = isinstance(command.goto, list | tuple)
        targets: Any = command.goto if several else [command.goto]
        if not any(isinstance(each, Send) for each in targets):
            return command
        gated = [self._send(each, state) if isinstance(each, Send) else each for each in targets]
        return dataclasses.replace(command, goto=gated if several else gated[0])

    def _send(self, send: Send, state: Any) -> Send:
        """Its messages and sentences are a handoff. Its numbers, like a tool's arguments, are instructions."""
        payload = send.arg
        if isinstance(payload, str):
            gated = self.handoff.enforce(payload)
        else:
            changes: dict[str, Any] = {}
            for key, value in fields(payload).items():
                if key == "messages" and value:
                    changes[key] = self.among(as_messages(value))[0]
                elif _tools.is_prose(value) and value != read(state, key):
                    changes[key] = self.changed.get(value) or self.handoff.enforce(value)
            gated = replaced(payload, changes) if changes else payload
        return Send(send.node, gated, timeout=send.timeout)

    def _gate_spoken(self, message: BaseMessage, answer: "_Answer", answered: set[str]) -> tuple[BaseMessage, str]:
        handoff, text = self.handoff, text_of(message.content)
        is_answer = message is answer.message
        if is_answer and answer.in_text:
            output, note = text if answer.output is answer.value else _json(answer.output), ""
        else:
            output, note = handoff.enforce_beside(text, author=message.name)
        for call in calls_in([message]).values():
            note = joined(note, self._check(call, message.name, call["id"] in answered))
        if is_answer:
            message = answer.called(message)
            note = note if answer.call else joined(note, answer.note)
        if calls_in([message]):  # nothing may come between a call and its result
            output, note = joined(output, note), ""
        return self._with_content(
            message, message.content if output == text else with_text(message.content, output)
        ), note

    def _check(self, call: Any, author: str | None, answered: bool) -> str:
        """The note on a call, which is never rewritten."""
        tool, unseen = call["name"], call["id"] not in self._checked
        if unseen:
            self.handoff.check_call(tool, call["args"], author=author)
        if _tools.is_transfer(tool) or (unseen and _tools.is_delegation(tool)):
            # A call that has yet to run may pass its text on alone, without this message.
            reaches = answered or (self._sees_sends and _tools.is_transfer(tool))
            return self.handoff.check_task(call["args"], note_reaches=reaches, author=author)
        return ""

    def _with_content(self, message: BaseMessage, content: Any) -> BaseMessage:
        if content is message.content:
            return message
        if text := text_of(message.content):
            self.changed[text] = text_of(content)
        return _edited(message, content=content)

    def _with_reports(self, message: BaseMessage) -> BaseMessage:
        if isinstance(message, RemoveMessage | SystemMessage) or is_users(message):
            return message
        new = self.handoff.unattached()
        if not new and not isinstance(message, AIMessage):
            return message
        owed = self.handoff.retries_owed if calls_in([message]) else 0
        return marked(message, {KEY: [*stored_in([message]), *new], **({RETRIES: owed} if owed else {})})

    def _beside(self, note: str, message: BaseMessage) -> list[BaseMessage]:
        return [AIMessage(note, name=message.name, id=str(uuid.uuid4()), response_metadata={KEY: []})] if note else []

    def _carry(self, output: list[list[BaseMessage]]) -> None:
        last = next((each for each in reversed(output) if isinstance(each[0], AIMessage)), None)
        if last and (carried := self.handoff.to_carry([*self.history, *self.written])):
            last[0] = marked(last[0], carried)


class _Answer:
    """A structured response. An agent also gives it as JSON text, or as a call to its schema that is no real tool."""

    def __init__(self, handoff: Handoff, value: Any, message: AIMessage | None) -> None:
        self.handoff, self.value, self.message = handoff, value, message if value is not None else None
        self.output, self.note = handoff.enforce_beside(value) if message else (handoff.enforce(value), "")
        data = _data(value)
        self.in_text = message is not None and _tools.parsed(text_of(message.content)) == data
        calls = calls_in([self.message] if self.message else []).values()
        self.call = next((call["id"] for call in calls if is_answer_call(call, value)), None)

    def called(self, message: BaseMessage) -> BaseMessage:
        """The message, with the corrected answer in its call and in any block that repeats the call."""
        if self.call is None or self.output is self.value:
            return message
        data = _data(self.output)
        calls = [{**call, "args": data} if call["id"] == self.call else call for call in calls_in([message]).values()]
        content: Any = message.content
        if isinstance(content, list):
            content = [self._in_block(block, data) for block in content]
        return _edited(message, content=content, tool_calls=calls)

    def echoed(self, message: ToolMessage) -> BaseMessage:
        """The stock reply to that call, which quotes the answer."""
        stale = self.output is not self.value and self.handoff.repeats_failure(str(message.text))
        content = with_note(_json(self.output) if stale else message.content, self.note)
        return message if content is message.content else message.model_copy(update={"content": content})

    def _in_block(self, block: Any, data: Any) -> Any:
        if not isinstance(block, dict) or (block.get("call_id") or block.get("id")) != self.call:
            return block
        forms = {key: block[key] for key in ("input", "args", "arguments", "partial_json") if key in block}
        return block | {key: _json(data) if isinstance(old, str) else data for key, old in forms.items()}


def is_answer_call(call: Any, structured: Any) -> bool:
    """Whether a call is the one from which a structured response was parsed."""
    return bool(call["name"] == type(structured).__name__ or call["args"] == _data(structured))


def sent_back(draft: Sequence[BaseMessage], feedback: str) -> list[BaseMessage]:
    """What to add to the author's input for its next try. It is marked, since a subgraph may keep and return it."""
    answered = {message.tool_call_id for message in draft if isinstance(message, ToolMessage)}
    added: list[BaseMessage] = []
    for message in draft:
        if not isinstance(message, RemoveMessage):
            unrun = [id for id in calls_in([message]) if id not in answered]
            added += [message, *(ToolMessage(NOT_RUN, tool_call_id=id, status="error") for id in unrun)]
    return [marked(message, {PRIVATE: True}) for message in (*added, HumanMessage(feedback))]


def lookups(handoff: Handoff, draft: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The calls to trusted tools in a rejected draft, with their results, which the next agent may need."""
    results = {message.tool_call_id: message for message in draft if isinstance(message, ToolMessage)}
    kept: list[BaseMessage] = []
    for message in draft:
        calls = [c for c in calls_in([message]).values() if handoff.trusts(c["name"]) and c["id"] in results]
        if calls:
            kept += [AIMessage("", tool_calls=calls, name=message.name), *(results[call["id"]] for call in calls)]
    return kept


def _edited(message: BaseMessage, **changes: Any) -> BaseMessage:
    """A copy with the same id, and without the provider's raw copies of what was changed."""
    stale = ("parsed", "tool_calls", "function_call") if "tool_calls" in changes else ("parsed",)
    extra = {key: value for key, value in message.additional_kwargs.items() if key not in stale}
    return message.model_copy(update={**changes, "additional_kwargs": extra})


def _identity(message: BaseMessage) -> object:
    return message.id or id(message)


def _data(value: object) -> Any:
    return to_jsonable_python(value, by_alias=True, fallback=str)


def _json(value: object) -> str:
    return json.dumps(_data(value), ensure_ascii=False)
