"""`GatedAgent`: autogen-agentchat has no reply hook, so the gate wraps the agent."""

import json
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from contextlib import aclosing
from typing import Any, NoReturn, Unpack

from autogen_agentchat.agents import BaseChatAgent, SocietyOfMindAgent, UserProxyAgent
from autogen_agentchat.base import ChatAgent, Response
from autogen_agentchat.messages import BaseChatMessage, HandoffMessage, TextMessage
from autogen_core import CancellationToken, MessageHandlerContext

from boundary_gate import Gate, GateBlocked, GateError, SettingError
from boundary_gate.adapters._handoff import KEY, MOST_PREMISES, Handoff, Trail
from boundary_gate.adapters._options import Boundary, Options
from boundary_gate.adapters.autogen import _callers, _record
from boundary_gate.adapters.autogen._replies import Event, tool_results
from boundary_gate.adapters.autogen._turn import Turn, caller, innermost

_ORCHESTRATOR = "MagenticOneOrchestrator"


class GatedAgent(BaseChatAgent):
    """Stands in for an agent, under the same name, and gates its replies.

    A message from the user starts a new run. The `sources` function is given that message.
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
        if self._boundary.checked_tools and self._boundary.acts and isinstance(innermost(agent), SocietyOfMindAgent):
            raise SettingError(
                "an inner team runs its calls before the gate sees them: give checked_tools to its agents"
            )
        _callers.install()
        self._trail = Trail()
        self._task: TextMessage | None = None
        self._token: CancellationToken | None = None

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return self._agent.produced_message_types

    async def on_messages(self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken) -> Response:
        items = [item async for item in self.on_messages_stream(messages, cancellation_token)]
        return next(item for item in items if isinstance(item, Response))

    async def on_messages_stream(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> AsyncGenerator[Event | Response, None]:
        outer = caller.get()
        try:
            async with aclosing(self._respond(messages, cancellation_token, outer)) as stream:
                async for item in stream:
                    yield item
        except GateError as error:
            _callers.stop_caller(error)
            if outer and isinstance(error, GateBlocked):
                outer.blocked = error
            raise

    async def _respond(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken, outer: Turn | None
    ) -> AsyncGenerator[Event | Response, None]:
        if self._boundary.acts and outer is None and any(message.source == _ORCHESTRATOR for message in messages):
            raise SettingError(
                "MagenticOneGroupChat writes the final answer itself, where no gate can reach it: "
                "use GatedAgent(SocietyOfMindAgent(name, team, model_client), gate)"
            )
        trail, task = self._follow(messages, cancellation_token)
        if outer:
            trail, task = _within(outer, trail), outer.task or task
        known = len(trail.tool_results)
        task = task or _ledger(messages)
        handoff = Handoff(self._boundary, trail, self.name, task)
        is_user = isinstance(innermost(self._agent), UserProxyAgent)
        turn = Turn(self._agent, handoff, task, cancellation_token)
        stream: Any = self._agent.on_messages_stream(messages, cancellation_token) if is_user else turn.run(messages)
        async with aclosing(stream):
            async for item in stream:
                if not isinstance(item, Response):
                    yield item
                    continue
                trail.premises += [item.chat_message.to_model_text()] * is_user
                self._task, self._token = task, cancellation_token
                reply = self._keep(handoff, item.chat_message, known, outer)
                yield Response(chat_message=reply, inner_messages=item.inner_messages)

    def _keep(self, handoff: Handoff, reply: BaseChatMessage, known: int, outer: Turn | None) -> BaseChatMessage:
        """Add a turn to the run. The reply carries it to the other agents, even to one that was not shown the task."""
        trail, results = handoff.trail, handoff.trusted(handoff.trail.tool_results)
        lookups = handoff.trusted(trail.tool_results[known:])
        self._trail = Trail(
            [*trail.reports, *handoff.reports], results, handoff.run_id, trail.premises[-MOST_PREMISES:]
        )
        if outer:
            outer.handoff.trail.reports += handoff.reports
            outer.handoff.trail.tool_results += lookups
        record = json.dumps(_record.dump(Trail(handoff.reports, lookups, handoff.run_id, trail.premises[-1:])))
        return reply.model_copy(update={"metadata": {**reply.metadata, KEY: record}})

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        self._trail, self._task, self._token = Trail(), None, None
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
        self._trail, self._task, self._token = trail, task and TextMessage.model_validate(task), None

    def dump_component(self) -> NoReturn:
        raise SettingError("a gate cannot be dumped as a component: dump the inner agents, and gate them after loading")

    def _follow(
        self, messages: Sequence[BaseChatMessage], token: CancellationToken
    ) -> tuple[Trail, TextMessage | None]:
        """The conversation, once these messages are added to it, and the task that began its last run."""
        own, task = self._trail, self._task
        trail = Trail(list(own.reports), list(own.tool_results), own.run_id, list(own.premises), _team_id())
        # A filter may hide every task. Each call of a team has a token of its own.
        hidden = task is None and bool(messages) and self._token not in (None, token)
        if hidden and not any(_record.carried_by(message).run_id == own.run_id for message in messages[-1:]):
            trail.reports, trail.run_id = [], None
        for index, message in enumerate(messages):
            carried = _record.carried_by(message)
            if _is_users(message, task, is_first=index == 0 and own.run_id is None):
                trail.premises.append(message.to_model_text())
                # A user's handoff message answers a Swarm that is waiting, and so goes on with its run.
                if not (isinstance(message, HandoffMessage) and task):
                    trail.reports, trail.run_id, task = [], message.id, _as_text(message)
            elif "user" in message.source.lower() and KEY not in message.metadata:  # a proxy with no gate
                trail.premises.append(message.to_model_text())
            if task is None and carried.run_id not in (None, trail.run_id) and (hidden or not trail.run_id):
                trail.reports, trail.run_id = [], carried.run_id
            trail.reports += [report for report in carried.reports if report not in trail.reports]
            trail.tool_results += [*carried.tool_results, *tool_results([message])]
            trail.premises += [text for text in carried.premises if text not in trail.premises]
        return trail, task


def gate_agents(agents: Iterable[ChatAgent], gate: Gate, **options: Unpack[Options]) -> list[ChatAgent]:
    """A `GatedAgent` for each agent, to build a team from."""
    return [GatedAgent(agent, gate, **options) for agent in agents]


def _is_users(message: BaseChatMessage, task: TextMessage | None, *, is_first: bool) -> bool:
    """A task comes from "user", or from whoever opened the conversation if that was no model and no gated agent."""
    if message.source.lower() == "user":
        return True
    by_hand = isinstance(message, TextMessage) and message.models_usage is None and KEY not in message.metadata
    return by_hand and message.source != _ORCHESTRATOR and (message.source == task.source if task else is_first)


def _within(outer: Turn, own: Trail) -> Trail:
    """A sub-agent is part of its caller's run, and its task is not the user's words."""
    around = outer.handoff
    reports = [report for report in own.reports if report["run_id"] == around.run_id and report not in around.earlier()]
    results = [*own.tool_results, *around.trail.tool_results]
    return Trail(
        [*around.earlier(), *reports], results, around.run_id, list(around.trail.premises), around.trail.thread_id
    )


def _ledger(messages: Sequence[BaseChatMessage]) -> TextMessage | None:
    """An orchestrator keeps the task from its agents, but quotes it in its first message."""
    return next((_as_text(message) for message in messages if message.source == _ORCHESTRATOR), None)


def _team_id() -> str | None:
    try:
        return MessageHandlerContext.agent_id().key
    except RuntimeError:  # the agent is run alone
        return None


def _as_text(message: BaseChatMessage) -> TextMessage:
    """One type for every task, so that saved state can hold it."""
    return TextMessage(id=message.id, source=message.source, content=message.to_model_text(), metadata=message.metadata)
