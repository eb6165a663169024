"""Keep a conversation's trusted results and the user's words, which summarising takes out of its messages."""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from boundary_gate.adapters._handoff import MOST_PREMISES
from boundary_gate.adapters._tools import ToolResult, latest
from boundary_gate.adapters.langgraph._runs import Position, invocation, loops, position, precedes, thread_id

# For each checkpointer. The thread that was used longest ago goes first.
_MOST_THREADS = 1_000
_MOST_CHARACTERS = 50_000_000


@dataclass
class _Memory:
    """Each item, with where it was first met."""

    results: dict[ToolResult, set[Position]] = field(default_factory=dict)
    premises: dict[str, set[Position]] = field(default_factory=dict)
    size: int = 0


_threads: WeakKeyDictionary[Any, OrderedDict[str, _Memory]] = WeakKeyDictionary()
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
        memory.size = sum(result.size for result in memory.results) + sum(map(len, memory.premises))


def _reach(places: set[Position], here: Position) -> bool:
    return any(precedes(place, here) for place in places)


def _add(known: dict[Any, set[Position]], items: Iterable[Any], here: Position) -> None:
    for item in items:
        places = known.pop(item, set())
        known[item] = places if _reach(places, here) else places | {here}


def _memory() -> _Memory:
    """A thread's memory, or with no checkpointer the invocation's."""
    current = invocation()
    if current.memory is None:
        running, thread = loops(), thread_id()
        lasting = running and running[0].checkpointer is not None and thread is not None
        current.memory = _of_thread(running[0], str(thread)) if lasting else _Memory()
    return current.memory


def _of_thread(loop: Any, thread: str) -> _Memory:
    threads = _threads.setdefault(loop.checkpointer, OrderedDict())
    memory = threads.pop(thread, None) or _Memory()
    total = sum(each.size for each in threads.values())
    while len(threads) >= _MOST_THREADS or total > _MOST_CHARACTERS:
        total -= threads.popitem(last=False)[1].size
    # A thread that was deleted, or taken back to an earlier checkpoint, must not know what came after.
    both: list[dict[Any, set[Position]]] = [memory.results, memory.premises]
    for known in both:
        for item, places in list(known.items()):
            places -= {place for place in places if place[0].step >= loop.step}
            if not places:
                del known[item]
    threads[thread] = memory
    return memory
