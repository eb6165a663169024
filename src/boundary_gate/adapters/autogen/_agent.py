"""`GatedAgent`: autogen-agentchat has no reply hook, so the gate wraps the agent."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from typing import Any, NoReturn, Unpack

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import ChatAgent, Response
from autogen_agentchat.messages import (
    BaseChatMessage,
    HandoffMessage,
    ModelClientStreamingChunkEvent,
    TextMessage,
    UserInputRequestedEvent,
)
from autogen_core import CancellationToken
from autogen_core.model_context import ChatCompletionContextState

from boundary_gate import Gate, GateError, SettingError
from boundary_gate.adapters._handoff import KEY, Boundary, Handoff, Options, Rejected, Trail
from boundary_gate.adapters.autogen import _record
from boundary_gate.adapters.autogen._replies import Event, gate_reply, may_show, remembered, tool_results


class GatedAgent(BaseChatAgent):
    """Stands in for an agent, under the same name, and gates its replies.

    A message from the source "user" starts a new run. The `sources` function is given that message.
    """

    def __init__(self, agent: ChatAgent, gate: Gate, **options: Unpack[Options]) -> None:
        if not isinstance(agent, ChatAgent):
            raise SettingError(
                f"GatedAgent wraps a chat agent, not {type(agent).__name__}: gate a team's agents one by one, "
                "and use register_gate for a ConversableAgent"
            )
        super().__init__(agent.name, agent.description)
        self._agent = agent
        self._boundary = Boundary(gate, options)
        self._trail = Trail()
        self._task: TextMessage | None = None

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return self._agent.produced_message_types

    async def on_messages(self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken) -> Response:
        items = [item async for item in self.on_messages_stream(messages, cancellation_token)]
        return next(item for item in items if isinstance(item, Response))

    async def on_messages_stream(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> AsyncGenerator[Event | Response, None]:
        trail, task = self._follow(messages)
        known = len(trail.tool_results)
        handoff = Handoff(self._boundary, trail, self.name, task)
        memory = await self._memory()
        held: list[Event] = []
        inner: list[Event] = []
        try:
            while True:
                response = None
                async for item in self._agent.on_messages_stream(messages, cancellation_token):
                    if isinstance(item, Response):
                        response = item
                    elif isinstance(item, UserInputRequestedEvent):  # the caller must see it to answer it
                        yield item
                    elif not isinstance(item, ModelClientStreamingChunkEvent):
                        held.append(item)
                if response is None:
                    raise GateError(f"The agent {self.name} gave no response to gate.")
                inner += response.inner_messages or ()
                trail.tool_results += tool_results([*held, *inner, response.chat_message])
                try:
                    reply = await asyncio.to_thread(gate_reply, handoff, response.chat_message)
                    break
                except Rejected as rejected:
                    handoff.retry()
                    messages = [TextMessage(content=rejected.feedback, source=KEY)]
        except BaseException:
            await self._set_memory(memory)  # a team delivers the same messages again if it is resumed
            raise
        if handoff.failed:
            turn = (await self._memory())[len(memory) :]
            await self._set_memory([*memory, *remembered(handoff, turn, reply)])

        lookups = [result for result in trail.tool_results[known:] if handoff.trusts(result.tool)]
        earlier = [result for result in trail.tool_results[:known] if handoff.trusts(result.tool)]
        record = json.dumps(_record.dump(Trail(handoff.reports, lookups, handoff.run_id)))
        self._trail = Trail([*trail.reports, *handoff.reports], earlier + lookups, handoff.run_id)
        self._task = task
        for event in held:
            if may_show(handoff, event):
                yield event
        yield Response(
            chat_message=reply.model_copy(update={"metadata": {**reply.metadata, KEY: record}}),
            inner_messages=[event for event in inner if may_show(handoff, event)],
        )

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        self._trail, self._task = Trail(), None
        await self._agent.on_reset(cancellation_token)

    async def on_pause(self, cancellation_token: CancellationToken) -> None:
        await self._agent.on_pause(cancellation_token)

    async def on_resume(self, cancellation_token: CancellationToken) -> None:
        await self._agent.on_resume(cancellation_token)

    async def close(self) -> None:
        await self._agent.close()

    async def save_state(self) -> Mapping[str, Any]:
        """The inner agent's state, with one more key for the run so far."""
        task = self._task and self._task.model_dump(mode="json")
        return {**await self._agent.save_state(), KEY: {**_record.dump(self._trail), "task": task}}

    async def load_state(self, state: Mapping[str, Any]) -> None:
        trail = _record.load(state[KEY]) if KEY in state else Trail()
        await self._agent.load_state({key: value for key, value in state.items() if key != KEY})
        task = state.get(KEY, {}).get("task")
        self._trail, self._task = trail, task and TextMessage.model_validate(task)

    def dump_component(self) -> NoReturn:
        raise SettingError("a gate cannot be dumped as a component: dump the inner agents, and gate them after loading")

    def _follow(self, messages: Sequence[BaseChatMessage]) -> tuple[Trail, TextMessage | None]:
        """The run, once these messages are added to it, and the task that began it."""
        trail = Trail(list(self._trail.reports), list(self._trail.tool_results), self._trail.run_id)
        task = self._task
        for message in messages:
            # A user's handoff message answers a Swarm that is waiting, and so goes on with its run.
            if message.source == "user" and not (isinstance(message, HandoffMessage) and task):
                trail, task = Trail(run_id=message.id), _as_text(message)
            carried = _record.carried_by(message)
            trail.reports += [report for report in carried.reports if report not in trail.reports]
            trail.tool_results += [*carried.tool_results, *tool_results([message])]
        return trail, task

    async def _memory(self) -> list[Any]:
        context = getattr(self._agent, "model_context", None)
        return [] if context is None else ChatCompletionContextState(**await context.save_state()).messages

    async def _set_memory(self, messages: list[Any]) -> None:
        if (context := getattr(self._agent, "model_context", None)) is not None:
            state = ChatCompletionContextState(messages=messages).model_dump()
            await context.load_state({**await context.save_state(), **state})


def gate_agents(agents: Iterable[ChatAgent], gate: Gate, **options: Unpack[Options]) -> list[ChatAgent]:
    """A `GatedAgent` for each agent, to build a team from."""
    return [GatedAgent(agent, gate, **options) for agent in agents]


def _as_text(message: BaseChatMessage) -> TextMessage:
    """One type for every task, so that saved state can hold it."""
    return TextMessage(id=message.id, source=message.source, content=message.to_model_text(), metadata=message.metadata)
