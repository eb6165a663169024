"""Stop an agent whose tool ran into a gate. AutoGen would turn the gate's error into the tool's, and go on."""

import functools
from collections.abc import AsyncGenerator
from contextlib import aclosing
from contextvars import ContextVar
from typing import Any

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import ToolCallExecutionEvent

from boundary_gate import GateError

_errors: ContextVar[list[GateError] | None] = ContextVar("errors", default=None)
"""Where the agent around the running one collects what must stop it."""


def stop_caller(error: GateError) -> None:
    """Have the agent whose tool is running, if there is one, raise this error once its calls have ended."""
    if (errors := _errors.get()) is not None:
        errors.append(error)


def install() -> None:
    """The caller may have no gate, and AutoGen has no hook on it, so the method itself is wrapped, once."""
    respond: Any = AssistantAgent.on_messages_stream
    if getattr(respond, "stops_for_gate", False):
        return

    @functools.wraps(respond)
    async def respond_until_stopped(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, None]:
        errors: list[GateError] = []
        async with aclosing(respond(*args, **kwargs)) as stream:
            while (item := await _next(stream, errors)) is not None:
                # Any sooner, its history would be left with a call that has no result.
                if errors and isinstance(item, ToolCallExecutionEvent | Response):
                    stop_caller(errors[0])
                    raise errors[0]
                yield item

    vars(respond_until_stopped)["stops_for_gate"] = True
    AssistantAgent.on_messages_stream = respond_until_stopped  # type: ignore[method-assign,unused-ignore]


async def _next(stream: AsyncGenerator[Any, None], errors: list[GateError]) -> Any:
    token = _errors.set(errors)
    try:
        return await anext(stream, None)
    finally:
        _errors.reset(token)
