"""Tell one run from the next. A thread's state outlives its runs, and LangGraph gives them no ids."""

import functools
import uuid
from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import ensure_config
from langgraph.constants import START
from langgraph.runtime import get_runtime

from boundary_gate.adapters.langgraph._state import node_name


def pinned(name: str, value: str) -> str:
    """The value that the first gate of this invocation of the graph gave under this name."""
    control = get_runtime().control if node_name() else None
    return value if control is None else _notes(control).setdefault(name, value)


def run_id(last: str | None) -> str:
    """The id of the current run, where `last` is that of the state's last report."""
    configurable = ensure_config()["configurable"]
    thread, begun = configurable.get("thread_id"), _last_input(configurable)
    if thread is not None and begun is not None and (last is None or last.startswith(f"{thread}/")):
        return f"{thread}/{begun}"
    return last or pinned("run_id", uuid.uuid4().hex)


def _last_input(configurable: Mapping[str, Any]) -> str | None:
    """The version of a checkpointed graph's last input, which a resume leaves as it is. A subgraph cannot tell."""
    schedule = getattr(configurable.get("__pregel_call"), "keywords", {}).get("schedule_task")
    loop: Any = getattr(schedule, "__self__", None)
    if getattr(loop, "checkpointer", None) is None or getattr(loop, "is_nested", True):
        return None
    version = loop.checkpoint["versions_seen"].get(START, {}).get(START)
    return None if version is None else str(version).partition(".")[0].lstrip("0")


@functools.lru_cache(maxsize=16384)
def _notes(control: object) -> dict[str, str]:
    """An invocation shares one control with its subgraphs. It takes no weak reference, hence a bounded cache."""
    return {}
