"""Advise which nodes of a graph to gate."""

from collections.abc import Iterator, Sequence
from typing import Any, Unpack

from langgraph.graph import END, START, StateGraph
from langgraph.prebuilt import ToolNode

from boundary_gate import SettingError
from boundary_gate.adapters.langgraph._nodes import gate_node, review_node
from boundary_gate.advisor import Advice, Stage
from boundary_gate.advisor.frameworks import SHARED_HISTORY, AdviceOptions, advise_on
from boundary_gate.advisor.graph import reachable, successors

_DECLARE = "Give add_conditional_edges a path_map, and a node that returns Command(goto=...) its destinations."


def advise_placement(
    graph: Any, stages: Sequence[str | Stage] | None = None, **options: Unpack[AdviceOptions]
) -> Advice:
    """Choose the nodes of a compiled graph, or of a `StateGraph`, to gate. It runs none of them.

    `stages` gives settings for any of the nodes. A subgraph is one agent, and tool, gate and review nodes are none.
    """
    builder = getattr(graph, "builder", graph)
    if not isinstance(builder, StateGraph):
        raise SettingError(f"advise_placement takes a StateGraph, compiled or not, not {type(graph).__name__}")
    # The drawn graph would show a route that names no destination as leading to the end.
    edges = set(_edges(builder))
    reached = reachable([START], successors(edges))
    for name, node in builder.nodes.items():
        if name not in reached and not getattr(node, "is_error_handler", False):
            raise SettingError(f"No declared edge leads to the node {name!r}. {_DECLARE}")
    plumbing = {name for name, node in builder.nodes.items() if _is_plumbing(node.runnable)}
    # The agents that start a run come first, since a loop begins at the first that is named.
    first = reachable([START], successors(edge for edge in edges if edge[0] in {START, *plumbing}))
    order = sorted(builder.nodes, key=lambda name: name not in first)
    return advise_on(
        [(source, target) for source in order for target in order if (source, target) in edges],
        stages,
        options,
        plumbing=plumbing,
        exits=[source for source, target in edges if target == END],
        note=SHARED_HISTORY,
    )


def _edges(builder: Any) -> Iterator[tuple[str, str]]:
    yield from builder.edges
    yield from ((source, target) for sources, target in builder.waiting_edges for source in sources)
    yield from ((name, target) for name, node in builder.nodes.items() for target in node.ends or ())
    for source, branches in builder.branches.items():
        for branch in branches.values():
            if branch.ends is None:
                raise SettingError(f"The route after {source!r} does not say where it may lead. {_DECLARE}")
            yield from ((source, target) for target in branch.ends.values())


def _is_plumbing(runnable: Any) -> bool:
    module = getattr(getattr(runnable, "func", None), "__module__", None)
    return isinstance(runnable, ToolNode) or module in (gate_node.__module__, review_node.__module__)
