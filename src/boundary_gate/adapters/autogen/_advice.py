"""Advise which agents of a `GraphFlow` to gate."""

from collections.abc import Sequence
from typing import Any, Unpack

from autogen_agentchat.teams import DiGraph, GraphFlow

from boundary_gate import SettingError
from boundary_gate.advisor import Advice, Stage
from boundary_gate.advisor.frameworks import SHARED_HISTORY, AdviceOptions, advise_on


def advise_placement(
    flow: Any, stages: Sequence[str | Stage] | None = None, **options: Unpack[AdviceOptions]
) -> Advice:
    """Choose the agents of a `GraphFlow`, or of its `DiGraph`, to gate. It runs none of them.

    `stages` gives settings for any of the agents.
    """
    # The public way to a flow's graph is dump_component, which fails unless every agent and model is a component.
    graph = getattr(flow, "_graph", None) if isinstance(flow, GraphFlow) else flow
    if not isinstance(graph, DiGraph):
        raise SettingError(
            f"advise_placement takes a GraphFlow or the DiGraph that it was built from, and found no graph in this "
            f"{type(flow).__name__}. For another team, give its handoffs to Gate.advise_placement(edges=...)."
        )
    # A loop begins at the first agent that is named.
    starts = graph.get_start_nodes()
    order = sorted(graph.nodes, key=lambda name: name not in starts)
    edges = [(name, edge.target) for name in order for edge in graph.nodes[name].edges]
    return advise_on(edges, stages, options, note=SHARED_HISTORY)
