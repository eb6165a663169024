"""Keep an author's ungated words out of the graph's streams, and watch the tools that it runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast
from uuid import UUID

from langchain_core.callbacks import AsyncCallbackHandler, BaseCallbackHandler, BaseCallbackManager
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers._streaming import _StreamingCallbackHandler
from langgraph.errors import GraphBubbleUp
from langgraph.pregel.protocol import StreamProtocol

from boundary_gate.adapters._content import texts_of
from boundary_gate.adapters._handoff import Handoff
from boundary_gate.adapters._tools import ToolResult, canonical, is_delegation
from boundary_gate.adapters.langgraph._runs import loops


class Stopped(GraphBubbleUp):
    """Carries the reason why a call may not run past the tool's error handlers, and past their logs."""

    def __init__(self, call: str, cause: Exception) -> None:
        super().__init__()
        self.call, self.cause = call, cause


class ToolWatcher(BaseCallbackHandler):
    """Checks each call inside a wrapped node before it runs, and keeps each trusted result."""

    raise_error = True

    def __init__(self, handoff: Handoff) -> None:
        self.checked: set[str] = set()
        """The ids of the calls that have been checked."""
        self._handoff = handoff
        self._running: dict[UUID, tuple[str, str]] = {}
        self._lock = threading.Lock()

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **details: Any) -> None:
        tool, inputs = serialized["name"], details.get("inputs")
        arguments = {"input": input_str} if inputs is None else inputs
        self._running[run_id] = tool, canonical(arguments)
        try:
            with self._lock:
                self._handoff.check_call(tool, arguments)
                if is_delegation(tool):
                    self._handoff.check_task(arguments, note_reaches=False)
        except GraphBubbleUp:
            raise
        except Exception as error:
            raise Stopped(f"{tool}({canonical(arguments)})", error) from None
        self.checked.add(details.get("tool_call_id") or "")

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        tool, arguments = self._running.pop(run_id, ("", ""))
        if isinstance(output, ToolMessage) and output.status != "error" and self._handoff.trusts(tool):
            self._handoff.trail.tool_results.append(ToolResult(tool, texts_of(output.content), arguments))


class _CustomEvents(AsyncCallbackHandler):
    """Passes on the events that the user's own code dispatches, and no others."""

    def __init__(self, handler: Any) -> None:
        self._handler = handler

    async def on_custom_event(self, name: str, data: Any, **details: Any) -> None:
        await self._handler.on_custom_event(name, data, **details)


@contextmanager
def holding(hold: bool, watcher: ToolWatcher | None = None) -> Iterator[RunnableConfig]:
    """Run an author under a config that streams nothing of its own if `hold`. Tracers still see all of it."""
    config = ensure_config()
    given = config.get("callbacks")
    callbacks = given.copy() if isinstance(given, BaseCallbackManager) else BaseCallbackManager([], list(given or ()))
    if hold:
        # A tag would not do: a model's own tags replace it, and `astream_events` does not heed it.
        for handler in [each for each in callbacks.inheritable_handlers if isinstance(each, _StreamingCallbackHandler)]:
            callbacks.remove_handler(handler)
            if isinstance(handler, AsyncCallbackHandler):
                callbacks.add_handler(_CustomEvents(handler))
        config["configurable"] = {key: _only_custom(value) for key, value in config["configurable"].items()}
    if watcher:
        callbacks.add_handler(watcher)
    config["callbacks"] = callbacks if isinstance(given, BaseCallbackManager) else callbacks.inheritable_handlers
    token = var_child_runnable_config.set(config)
    try:
        yield config
    finally:
        var_child_runnable_config.reset(token)


def watched_stream() -> str | None:
    """The stream in which the running graph shows its nodes' output, if it has one."""
    handlers = getattr(ensure_config().get("callbacks"), "inheritable_handlers", ())
    if any(isinstance(each, _StreamingCallbackHandler) and isinstance(each, AsyncCallbackHandler) for each in handlers):
        return "astream_events"
    for loop in loops()[-1:]:
        # `invoke` runs on a stream of "values", alone or with "updates", and cannot be told from one.
        modes = loop.stream.modes - {"custom", "values"} - ({"updates"} if "values" in loop.stream.modes else set())
        outer = (each for each in loop.config["configurable"].values() if isinstance(each, StreamProtocol))
        modes = modes.union(*(each.modes - {"custom"} for each in outer))
        if modes:
            return f'stream_mode="{min(modes)}"'
    return None


def _only_custom(value: Any) -> Any:
    """With `subgraphs=True`, a subgraph writes its nodes' output to its parent's stream."""
    return StreamProtocol(cast(Any, value), value.modes & {"custom"}) if isinstance(value, StreamProtocol) else value
