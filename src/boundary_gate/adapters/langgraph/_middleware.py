"""Gate each model call of an agent made by LangChain's `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langgraph.errors import GraphBubbleUp

from boundary_gate import Gate
from boundary_gate.adapters._handoff import Boundary, Handoff, Options, Rejected
from boundary_gate.adapters.langgraph._keys import structured_update
from boundary_gate.adapters.langgraph._messages import gate_messages, run_start, sent_back, trail_of
from boundary_gate.adapters.langgraph._state import no_streaming


class GateMiddleware(AgentMiddleware):
    """Gates an agent's text, tool arguments and structured response, before any tool runs or any state is written.

    Put it first in `middleware=[...]`, so that it sees what the others make of an answer.
    The `sources` function is given the agent's state.
    """

    def __init__(self, gate: Gate, **options: Unpack[Options]) -> None:
        super().__init__()
        self._boundary = Boundary(gate, options, signals=(GraphBubbleUp,))

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        handoff = self._handoff(request)
        while True:
            with no_streaming():
                response = handler(request)
            try:
                return _gate(handoff, response)
            except Rejected as rejected:
                request = _again(handoff, request, response, rejected)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        handoff = self._handoff(request)
        while True:
            with no_streaming():
                response = await handler(request)
            try:
                return await asyncio.to_thread(_gate, handoff, response)
            except Rejected as rejected:
                request = _again(handoff, request, response, rejected)

    def _handoff(self, request: ModelRequest[Any]) -> Handoff:
        history = request.state["messages"]
        return Handoff(self._boundary, trail_of(history, run_start(history)), "agent", request.state)


def _gate(handoff: Handoff, response: ModelResponse[Any]) -> ModelResponse[Any]:
    messages = gate_messages(handoff, response.result)
    changes = structured_update(handoff, response)
    return ModelResponse(messages, changes.get("structured_response", response.structured_response))


def _again(
    handoff: Handoff, request: ModelRequest[Any], response: ModelResponse[Any], rejected: Rejected
) -> ModelRequest[Any]:
    handoff.retry()
    messages: list[Any] = [*request.messages, *sent_back(response.result, rejected.feedback)]
    return request.override(messages=messages)
