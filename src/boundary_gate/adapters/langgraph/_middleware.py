"""Gate each model call of an agent made by LangChain's `create_agent`, and what its tools hand on."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Unpack

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
)
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import BaseMessage, ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from boundary_gate import Gate
from boundary_gate.adapters._handoff import Rejected
from boundary_gate.adapters._options import Boundary, Options
from boundary_gate.adapters._tools import ToolResult, latest
from boundary_gate.adapters.langgraph import _memory
from boundary_gate.adapters.langgraph._history import RESULTS, retries_used, run_start, tool_results, trail_of
from boundary_gate.adapters.langgraph._messages import Draft, sent_back
from boundary_gate.adapters.langgraph._state import current
from boundary_gate.adapters.langgraph._streams import holding
from boundary_gate.adapters.langgraph._turn import GraphHandoff, halting


def _add_results(old: list[Any], new: list[Any]) -> list[Any]:
    return [result.dump() for result in latest(map(ToolResult.load, [*old, *new]))]


class _State(AgentState[Any]):
    """The checkpoint keeps trusted results apart from the messages, which may be summarised."""

    boundary_gate_results: Annotated[list[Any], PrivateStateAttr, _add_results]


class GateMiddleware(AgentMiddleware):
    """Gates an agent's text, structured response and checked calls, before any tool runs or any state is written.

    Put it first in `middleware=[...]`, so that it sees what the others make of an answer.
    The `sources` function is given the agent's state.
    """

    state_schema = _State

    def __init__(self, gate: Gate, **options: Unpack[Options]) -> None:
        super().__init__()
        self._boundary = Boundary(gate, options, signals=(GraphBubbleUp,))
        self._id = uuid.uuid4().hex[:8]

    @property
    def name(self) -> str:
        """`create_agent` refuses two middlewares of one name."""
        return f"{type(self).__name__}-{self._id}"

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> Any:
        handoff = self._handoff(request.state, request.system_message)
        while True:
            with holding(self._boundary.acts):
                response = handler(request)
            try:
                return _gate(handoff, request, response)
            except Rejected as rejected:
                request = _again(handoff, request, response, rejected)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> Any:
        handoff = await asyncio.to_thread(self._handoff, request.state, request.system_message)
        while True:
            with holding(self._boundary.acts):
                response = await handler(request)
            try:
                return await asyncio.to_thread(_gate, handoff, request, response)
            except Rejected as rejected:
                request = _again(handoff, request, response, rejected)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        with holding(self._boundary.acts and self._is_answer(request)):
            result = handler(request)
        return self._after_tool(request, result)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        with holding(self._boundary.acts and self._is_answer(request)):
            result = await handler(request)
        return await asyncio.to_thread(self._after_tool, request, result)

    def _is_answer(self, request: ToolCallRequest) -> bool:
        """Whether a tool's result ends the agent's turn, with no model call after it."""
        direct = request.tool is not None and request.tool.return_direct
        return direct and request.tool_call["name"] not in self._boundary.trusted_tools

    def _after_tool(self, request: ToolCallRequest, result: Any) -> Any:
        history = request.state["messages"]
        if isinstance(result, ToolMessage) and not self._is_answer(request):
            results = tool_results([result], history)
            _memory.remember(each for each in results if each.tool in self._boundary.trusted_tools)
            return result
        draft = Draft(self._handoff(request.state), history)
        with halting(always=True):
            try:
                if isinstance(result, ToolMessage):
                    result = draft.among([result])[0][0]
                elif isinstance(result, list):
                    result = [
                        draft.command(each, request.state) if isinstance(each, Command) else each for each in result
                    ]
                else:
                    result = draft.command(result, request.state)
            except Rejected as rejected:  # the tool has run, and no model is left to send it back to
                raise draft.handoff.give_up(rejected) from None
        draft.handoff.forwarded()
        return result

    def _handoff(self, state: Any, system: BaseMessage | None = None) -> GraphHandoff:
        history = state["messages"]
        start = run_start(history)
        trail = trail_of(history, start)
        trail.tool_results[:0] = map(ToolResult.load, current(state, RESULTS) or ())
        trail.premises += [str(system.text)] if system else []
        handoff = GraphHandoff(self._boundary, trail, "agent", state)
        handoff.attempt = retries_used(history[start:])
        return handoff


def _gate(handoff: GraphHandoff, request: ModelRequest[Any], response: ModelResponse[Any]) -> Any:
    draft = Draft(handoff, request.state["messages"], sees_sends=True)
    with halting(always=True):
        gated, structured = draft.gate(response.result, response.structured_response)
    handoff.forwarded()
    output = ModelResponse([message for each in gated for message in each], structured)
    results = [result.dump() for result in handoff.trusted(handoff.trail.tool_results)]
    if not results or results == current(request.state, RESULTS):
        return output
    return ExtendedModelResponse(output, Command(update={RESULTS: results}))


def _again(
    handoff: GraphHandoff, request: ModelRequest[Any], response: ModelResponse[Any], rejected: Rejected
) -> ModelRequest[Any]:
    handoff.retry()
    messages: list[Any] = [*request.messages, *sent_back(response.result, rejected.feedback)]
    return request.override(messages=messages)
