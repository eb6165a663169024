"""Keep the gate's own record of a thread in its checkpointer, under a namespace of its own, as a subgraph does."""

import asyncio
from contextlib import suppress
from typing import Any

from langgraph.checkpoint.base import Checkpoint, empty_checkpoint

from boundary_gate.adapters._handoff import KEY


class ThreadRecord:
    """The record of one thread. Any process that serves the thread finds it, and it is deleted with the thread."""

    def __init__(self, loop: Any, thread: str) -> None:
        """`loop` is the outermost graph's."""
        self._saver = loop.checkpointer
        self._events = getattr(loop.submit.__self__, "loop", None)
        self._config = {"configurable": {"thread_id": thread, "checkpoint_ns": KEY}}
        found = self._call("get_tuple", self._config)
        self._last: Checkpoint = found.checkpoint if found else empty_checkpoint()

    @property
    def values(self) -> dict[str, Any]:
        return self._last["channel_values"]

    def put(self, checkpoint: Checkpoint) -> None:
        """Save it, unless it holds nothing new. A value that has not changed keeps its version, and its storage."""
        last, values = self._last, checkpoint["channel_values"]
        changed = [key for key, value in values.items() if value != last["channel_values"].get(key, [])]
        if changed:
            versions = last["channel_versions"]
            new = {key: self._saver.get_next_version(versions.get(key), None) for key in changed}
            checkpoint["channel_versions"] = {**versions, **new}
            self._call("put", self._config, checkpoint, {"source": "update", "step": -1, "parents": {}}, new)
            self._last = checkpoint

    def _call(self, method: str, *arguments: Any) -> Any:
        """An async graph's checkpointer may work only on that graph's event loop."""
        here = None
        with suppress(RuntimeError):
            here = asyncio.get_running_loop()
        if self._events in (None, here):
            return getattr(self._saver, method)(*arguments)
        return asyncio.run_coroutine_threadsafe(getattr(self._saver, f"a{method}")(*arguments), self._events).result()


def checkpoint_of(values: dict[str, Any]) -> Checkpoint:
    """A checkpoint of these values, whose id is later than any before."""
    return {**empty_checkpoint(), "channel_values": values}
