"""Keep a conversation's trusted results and the user's words, which summarising takes out of its messages."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from boundary_gate.adapters._handoff import MOST_PREMISES
from boundary_gate.adapters._tools import ToolResult, latest
from boundary_gate.adapters.langgraph._checkpoints import ThreadRecord, checkpoint_of
from boundary_gate.adapters.langgraph._runs import Level, Position, invocation, loops, position, precedes, thread_id


@dataclass
class _Memory:
    """Each item, with where it was first met."""

    results: dict[ToolResult, set[Position]] = field(default_factory=dict)
    premises: dict[str, set[Position]] = field(default_factory=dict)
    record: ThreadRecord | None = None


_lock = threading.Lock()


def recall() -> tuple[list[ToolResult], list[str]]:
    """The results and premises that gates have met before this node, but not in a parallel branch."""
    here = position()
    with _lock:
        memory = _memory()
        results = [result for result, places in memory.results.items() if _reach(places, here)]
        return results, [text for text, places in memory.premises.items() if _reach(places, here)]


def remember(results: Iterable[ToolResult], premises: Iterable[str] = ()) -> None:
    here = position()
    with _lock:
        memory = _memory()
        _add(memory.results, results, here)
        _add(memory.premises, premises, here)
        memory.results = {result: memory.results[result] for result in latest(memory.results)}
        memory.premises = dict(list(memory.premises.items())[-MOST_PREMISES:])


def load() -> None:
    """Add what the thread's earlier invocations have met, once."""
    running, thread = loops(), thread_id()
    with _lock:
        memory = _memory()
    if memory.record or not running or running[0].checkpointer is None or thread is None:
        return
    record, last = ThreadRecord(running[0], thread), _last_step(running[0])
    results, premises = (
        [(item, _at(step)) for step, item in record.values.get(key, ()) if step <= last]
        for key in ("results", "premises")
    )
    with _lock:
        if memory.record is None:
            memory.record = record
            memory.results = {ToolResult.load(item): places for item, places in results} | memory.results
            memory.premises = dict(premises) | memory.premises


def save() -> None:
    """Leave it for the thread's next invocation, which may be in another process."""
    with _lock:
        memory = _memory()
        if memory.record is None:
            return
        checkpoint = checkpoint_of(
            {
                "results": [[_first_step(places), result.dump()] for result, places in memory.results.items()],
                "premises": [[_first_step(places), text] for text, places in memory.premises.items()],
            }
        )
    memory.record.put(checkpoint)


def _last_step(loop: Any) -> int:
    """The last step whose items count. A thread that is taken back to a checkpoint must not know what came after."""
    begun = loop.stop - loop.config["recursion_limit"] - 1
    return begun - 1 if loop.config["configurable"].get("checkpoint_id") else begun


def _at(step: int) -> set[Position]:
    return {(Level((), step, ""),)}


def _first_step(places: set[Position]) -> int:
    return min(place[0].step for place in places)


def _reach(places: set[Position], here: Position) -> bool:
    return any(precedes(place, here) for place in places)


def _add(known: dict[Any, set[Position]], items: Iterable[Any], here: Position) -> None:
    for item in items:
        places = known.pop(item, set())
        known[item] = places if _reach(places, here) else places | {here}


def _memory() -> _Memory:
    current = invocation()
    current.memory = current.memory or _Memory()
    return current.memory
