"""Tell one run from the next, and one branch from another. LangGraph gives neither an id, so this reads its loops."""

import threading
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from langchain_core.messages import BaseMessage
from langchain_core.runnables import ensure_config
from langgraph.channels import LastValueAfterFinish, NamedBarrierValue, NamedBarrierValueAfterFinish
from langgraph.constants import START
from pydantic import BaseModel

from boundary_gate import GateError
from boundary_gate.adapters._content import text_of
from boundary_gate.adapters._handoff import Stored
from boundary_gate.adapters.langgraph._state import node_name

_LOOP_FIELDS = (
    "config",
    "input",
    "step",
    "stop",
    "stream",
    "submit",
    "nodes",
    "tasks",
    "put_writes",
    "checkpoint_pending_writes",
    "channels",
    "checkpoint",
    "checkpoint_metadata",
    "checkpoint_ns",
    "checkpointer",
    "is_nested",
)
_INPUT_DEPTH = 6


class Level(NamedTuple):
    """One task of one graph."""

    graph: tuple[str, ...]
    step: int
    task: str


Position: TypeAlias = tuple[Level, ...]
"""Where a node runs, from the outermost graph in. It is empty outside a graph."""


@dataclass
class Invocation:
    """What the gates of one call of the outermost graph tell each other."""

    inputs: frozenset[str] = frozenset()
    """Each text that the caller passed in."""
    pins: dict[object, str] = field(default_factory=dict)
    reports: list[tuple[Position, Stored]] = field(default_factory=list)
    reviewed: set[str] = field(default_factory=set)
    memory: Any = None


_invocations: WeakKeyDictionary[Any, Invocation] = WeakKeyDictionary()
_lock = threading.Lock()


def loops() -> list[Any]:
    """The loop of each running graph, outermost first."""
    return [loop for loop, _ in _tasks()]


def position() -> Position:
    return tuple(Level(loop.checkpoint_ns, loop.step, task) for loop, task in _tasks())


def precedes(earlier: Position, later: Position) -> bool:
    """Whether one task ran before another or around it, and not in a parallel branch."""
    for first, second in zip(earlier, later, strict=False):
        if first != second:
            return first.graph == second.graph and first.step < second.step
    return True


def invocation() -> Invocation:
    if not (running := loops()):
        return Invocation()
    with _lock:
        if running[0] not in _invocations:
            _invocations[running[0]] = Invocation(frozenset(_texts(running[0].input, _INPUT_DEPTH)))
        return _invocations[running[0]]


def pinned(name: str, value: str) -> str:
    """The value that the first gate of this graph, in this invocation, gave under this name."""
    return invocation().pins.setdefault((name, tuple(level.graph for level in position())), value)


def shared_run_id(own: str) -> str:
    """The id of the run of the outermost gated graph, so that a sub-agent's decisions are logged with its caller's."""
    pins, graphs = invocation().pins, tuple(level.graph for level in position())
    pins["caller", graphs] = own
    return next(filter(None, (pins.get(("caller", graphs[:depth])) for depth in range(len(graphs)))), own)


def thread_id() -> str | None:
    thread = ensure_config()["configurable"].get("thread_id")
    return None if thread is None else str(thread)


def node_path() -> str:
    """The names of the running node and of those around it, as in "researcher|model"."""
    parts = ensure_config()["metadata"].get("langgraph_checkpoint_ns", "").split("|")
    return "|".join(part.partition(":")[0] for part in parts if ":" in part)


def run_id(last: str | None) -> str:
    """The id of the current run, where `last` is that of the state's last report."""
    thread, begun = thread_id(), _last_input()
    if thread is not None and begun is not None and (last is None or last.startswith(f"{thread}/")):
        return f"{thread}/{begun}"
    return last or invocation().pins.setdefault("run_id", uuid.uuid4().hex)


def join_is_waiting() -> bool:
    """Whether one branch has reached a join, and waits for another."""
    joins = (NamedBarrierValue, NamedBarrierValueAfterFinish)
    channels = [channel for loop in loops() for channel in loop.channels.values() if not channel.is_available()]
    return any(
        bool(channel.seen) if isinstance(channel, joins) else channel.value is None  # a deferred node's trigger
        for channel in channels
        if isinstance(channel, (*joins, LastValueAfterFinish))
    )


def successor_running() -> str | None:
    """A node that the running one has a static edge to, and that another edge has started in the same step."""
    for loop in loops()[-1:]:
        own = node_name()
        writers = loop.nodes[own].writers if own in loop.nodes else ()
        targets = {getattr(write, "channel", None) for writer in writers for write in getattr(writer, "writes", ())}
        for task in list(loop.tasks.values()):
            if task.name != own and targets.intersection(task.triggers):
                return task.name
    return None


def _last_input() -> str | None:
    """The version of the outermost graph's last input, which a resume leaves as it is."""
    running = loops()
    if not running or running[0].checkpointer is None:
        return None
    version = running[0].checkpoint["versions_seen"].get(START, {}).get(START)
    return None if version is None else str(version).partition(".")[0].lstrip("0")


def _tasks() -> list[tuple[Any, str]]:
    tasks: list[tuple[Any, str]] = []
    configurable, nested = ensure_config()["configurable"], node_name() is not None
    while nested:
        schedule = getattr(configurable.get("__pregel_call"), "keywords", {}).get("schedule_task")
        loop: Any = getattr(schedule, "__self__", None)
        if "__pregel_task_id" not in configurable or not all(hasattr(loop, name) for name in _LOOP_FIELDS):
            raise GateError("This version of LangGraph does not show the gate its runs, so it cannot keep them apart.")
        tasks.insert(0, (loop, configurable["__pregel_task_id"]))
        configurable, nested = loop.config["configurable"], loop.is_nested
    return tasks


def _texts(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str | BaseMessage):
        yield value if isinstance(value, str) else str(value.text)
    elif depth and isinstance(value, list | tuple):
        yield text_of(list(value))
        yield from (text for item in value for text in _texts(item, depth - 1))
    elif depth and isinstance(value, Mapping | BaseModel):
        yield from _texts(list(dict(value).values()), depth)
    elif depth and is_dataclass(value):  # such as a `Command` that resumes
        yield from _texts([getattr(value, name) for name in value.__dataclass_fields__], depth)
