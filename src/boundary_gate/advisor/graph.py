"""Walks over a directed graph."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def successors(edges: Iterable[tuple[N, N]]) -> defaultdict[N, list[N]]:
    """Where each node's edges lead."""
    onward = defaultdict(list)
    for source, target in edges:
        onward[source].append(target)
    return onward


def reachable(starts: Iterable[N], onward: defaultdict[N, list[N]]) -> set[N]:
    """These nodes, and all that a path from one of them leads to."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = set(onward[waiting.pop()]) - found
        found |= new
        waiting += new
    return found


def back_edges(starts: Iterable[N], onward: defaultdict[N, list[N]]) -> set[tuple[N, N]]:
    """The edges that close a loop, in a depth-first walk from each start."""
    back: set[tuple[N, N]] = set()
    done: set[N] = set()
    for start in starts:
        path = {start: iter(onward[start])}
        while path:
            node = next(reversed(path))
            for target in path[node]:
                if target in path:
                    back.add((node, target))
                elif target not in done:
                    path[target] = iter(onward[target])
                    break
            else:
                done.add(path.popitem()[0])
    return back


def in_order(nodes: Sequence[N], edges: Sequence[tuple[N, N]]) -> list[N]:
    """The nodes of a graph with no loop, each after all that lead to it, and otherwise as given."""
    place = {node: at for at, node in enumerate(nodes)}
    onward, inputs = successors(edges), Counter(target for _, target in edges)
    ready, order = [place[node] for node in nodes if not inputs[node]], []
    while ready:
        order.append(nodes[heapq.heappop(ready)])
        for target in onward[order[-1]]:
            inputs[target] -= 1
            if not inputs[target]:
                heapq.heappush(ready, place[target])
    return order
