"""One turn of a wrapped agent: its drafts, its tool calls, and what of them may be shown and remembered."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from contextvars import ContextVar
from typing import Any

from autogen_agentchat.agents import AssistantAgent, MessageFilterAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import (
    BaseChatMessage,
    HandoffMessage,
    ModelClientStreamingChunkEvent,
    TextMessage,
    ToolCallRequestEvent,
    UserInputRequestedEvent,
)
from autogen_agentchat.tools import AgentTool, TeamTool
from autogen_core import CancellationToken
from autogen_core.model_context import ChatCompletionContextState
from autogen_core.models import AssistantMessage, FunctionExecutionResult, FunctionExecutionResultMessage, RequestUsage
from autogen_core.tools import StaticWorkbench

from boundary_gate import GateBlocked, GateError
from boundary_gate.adapters._handoff import KEY, NOT_RUN, Handoff, Rejected
from boundary_gate.adapters._tools import is_delegation
from boundary_gate.adapters.autogen._replies import Event, gate_draft, remembered, tool_events, tool_results

caller: ContextVar["Turn | None"] = ContextVar("caller", default=None)
"""The turn inside which a sub-agent runs, as a tool or as a member of an inner team."""


class Turn:
    """Runs an agent until the gate lets a reply through."""

    def __init__(self, agent: Any, handoff: Handoff, task: TextMessage | None, token: CancellationToken) -> None:
        self.agent, self.handoff, self.task, self._token = agent, handoff, task, token
        self.author = innermost(agent)
        self.blocked: GateBlocked | None = None
        """A sub-agent's block, which an inner team turns into an error of its own."""
        self._events: list[Event] = []
        self._response: Response | None = None
        self._spent: list[Event] = []
        """Every event and reply, forwarded or not, for its use of tokens."""

    async def run(self, messages: Sequence[BaseChatMessage]) -> AsyncGenerator[Event | Response, None]:
        """The events that may be shown, and then the gated response."""
        handoff, memory = self.handoff, await self._memory()
        agent, given = self.agent, messages
        ran: list[Event] = []
        transfer: HandoffMessage | None = None
        try:
            while True:
                try:
                    async for event in self._draft(agent, messages):
                        yield event
                    reply = self._reply(transfer)
                    transfer = reply if isinstance(reply, HandoffMessage) else None
                    reply, shown = await asyncio.to_thread(gate_draft, handoff, reply, self._events)
                    break
                except Rejected as rejected:
                    handoff.retry()
                    ran += self._events[:-1] if self._response is None else self._events
                    # A filter around the author would take the feedback out.
                    agent, messages = self.author, await self._send_back(rejected, given, len(memory))
        except BaseException:
            if handoff.boundary.acts:
                await self._set_memory(memory)  # a team delivers the same messages again if it is resumed
            raise
        if handoff.failed:
            turn = (await self._memory())[len(memory) :]
            await self._set_memory([*memory, *remembered(handoff, turn, reply)])
        if not handoff.boundary.acts:
            yield Response(chat_message=reply, inner_messages=getattr(self._response, "inner_messages", None))
            return
        shown = [*tool_events(handoff, ran), *shown]
        for event in shown:
            yield event
        yield Response(chat_message=self._with_usage(reply, shown), inner_messages=shown)

    async def _draft(self, agent: Any, messages: Sequence[BaseChatMessage]) -> AsyncGenerator[Event, None]:
        """Run the agent once, and yield only what cannot wait for the gate."""
        self._events, self._response = [], None
        results = self.handoff.trail.tool_results
        async with aclosing(agent.on_messages_stream(messages, self._token)) as stream:
            while (item := await self._next(stream)) is not None:
                if isinstance(item, Response):
                    self._response = item
                    self._add([*(item.inner_messages or ())])
                    self._spent.append(item.chat_message)
                    results += tool_results([*self._events, item.chat_message])
                    continue
                # The caller must see a request for input to answer it.
                if isinstance(item, UserInputRequestedEvent) or not self.handoff.boundary.acts:
                    yield item
                if not isinstance(item, UserInputRequestedEvent | ModelClientStreamingChunkEvent):
                    self._add([item])
                if isinstance(item, ToolCallRequestEvent) and item.source == self.author.name:
                    # The agent waits at this event, and runs no call until it is asked for the next.
                    results += tool_results(self._events)
                    await asyncio.to_thread(self._check_calls, item)

    async def _next(self, stream: AsyncGenerator[Any, None]) -> Any:
        token = caller.set(self)
        try:
            item = await anext(stream, None)
        finally:
            caller.reset(token)
        if self.blocked and self.handoff.boundary.acts:
            raise self.blocked
        return item

    def _add(self, events: Sequence[Event]) -> None:
        known = set(map(id, self._events))
        new = [
            each for each in events if id(each) not in known and not isinstance(each, ModelClientStreamingChunkEvent)
        ]
        self._events += new
        self._spent += new

    def _check_calls(self, event: ToolCallRequestEvent) -> None:
        for call in event.content:
            self.handoff.check_call(call.name, call.arguments)
            if is_delegation(call.name) or call.name in _agent_tools(self.author):
                self.handoff.check_task(call.arguments, note_reaches=False)

    def _reply(self, transfer: HandoffMessage | None) -> BaseChatMessage:
        """The draft's reply. An author that meets the feedback with text alone still means its handoff."""
        if self._response is None:
            raise GateError(f"The agent {self.agent.name} gave no response to gate.")
        reply = self._response.chat_message
        if transfer is None or not isinstance(reply, TextMessage):
            return reply
        said: dict[str, Any] = {"context": [AssistantMessage(content=reply.content, source=reply.source)]}
        if self.handoff.repeats_failure(transfer.content):  # it was the author's own words, and no stock text
            said = {"context": [], "content": reply.content}
        return transfer.model_copy(update={**said, "models_usage": reply.models_usage})

    async def _send_back(
        self, rejected: Rejected, given: Sequence[BaseChatMessage], known: int
    ) -> list[BaseChatMessage]:
        """The author's input for its next try."""
        feedback, memory = TextMessage(content=rejected.feedback, source=KEY), await self._memory()
        if len(memory) == known:  # it keeps no history, so it needs its input again
            draft = [self._response.chat_message] if self._response else []
            return [*_as_filtered(self.agent, given), *draft, feedback]
        if self._response is None and isinstance(call := self._events[-1], ToolCallRequestEvent):
            unrun = [
                FunctionExecutionResult(content=NOT_RUN, name=c.name, call_id=c.id, is_error=True) for c in call.content
            ]
            await self._set_memory([*memory, FunctionExecutionResultMessage(content=unrun)])
        return [feedback]

    def _with_usage(self, reply: BaseChatMessage, shown: Sequence[Event]) -> BaseChatMessage:
        """The reply also counts the tokens of whatever was not forwarded."""

        def total(events: Sequence[Event], kind: str) -> int:
            return sum(getattr(event.models_usage, kind, 0) for event in events)

        usage = {kind: total(self._spent, kind) - total(shown, kind) for kind in ("prompt_tokens", "completion_tokens")}
        return reply.model_copy(update={"models_usage": RequestUsage(**usage)}) if any(usage.values()) else reply

    async def _memory(self) -> list[Any]:
        context = getattr(self.author, "model_context", None)
        if context is None or not self.handoff.boundary.acts:
            return []
        return ChatCompletionContextState(**await context.save_state()).messages

    async def _set_memory(self, messages: list[Any]) -> None:
        if (context := getattr(self.author, "model_context", None)) is not None:
            state = ChatCompletionContextState(messages=messages).model_dump()
            await context.load_state({**await context.save_state(), **state})


def innermost(agent: Any) -> Any:
    """The agent inside any message filters."""
    return innermost(agent._wrapped_agent) if isinstance(agent, MessageFilterAgent) else agent


def _as_filtered(agent: Any, messages: Sequence[BaseChatMessage]) -> Sequence[BaseChatMessage]:
    if not isinstance(agent, MessageFilterAgent):
        return messages
    return _as_filtered(agent._wrapped_agent, agent._apply_filter(messages))


def _agent_tools(agent: Any) -> set[str]:
    """The names of an agent's tools that are agents or teams. AutoGen has no public list of them."""
    benches = agent._workbench if isinstance(agent, AssistantAgent) else ()
    tools = [tool for bench in benches if isinstance(bench, StaticWorkbench) for tool in bench._tools]
    return {tool.name for tool in tools if isinstance(tool, AgentTool | TeamTool)}
