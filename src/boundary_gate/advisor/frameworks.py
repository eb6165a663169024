"""Advice on a pipeline that an adapter has read from its framework."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, TypedDict

from boundary_gate.advisor.advice import Advice
from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.graph import reachable, successors
from boundary_gate.advisor.pipeline import Edge
from boundary_gate.advisor.placement import advise_placement
from boundary_gate.advisor.stage import Stage
from boundary_gate.model.errors import SettingError

SHARED_HISTORY = (
    "Only the graph's edges count as handoffs. If the agents share one history, each also reads texts from further "
    "back, and only a gate on an error's own author keeps it from them."
)


class AdviceOptions(TypedDict, total=False):
    """Those of `advise_placement`, and `skip`: nodes that are no agents, and pass on what they get."""

    budget: int | None
    max_cost: float | None
    target: float | None
    rates: Literal["published", "measured"]
    calibration: Calibration | str | os.PathLike[str] | None
    escape_rates: Sequence[float] | None
    final: Sequence[str]
    rounds: int | None
    per_agent: bool
    skip: Sequence[str]


def advise_on(
    edges: Sequence[Edge],
    stages: Sequence[str | Stage] | None,
    options: AdviceOptions,
    *,
    plumbing: Collection[str] = (),
    exits: Iterable[str] = (),
    note: str | None = None,
) -> Advice:
    """`plumbing` is skipped as well. A run may end after any of `exits`."""
    nodes = list(dict.fromkeys(name for edge in edges for name in edge))
    skip = options.get("skip", ())
    if not isinstance(skip, list | tuple) or not all(name in nodes for name in skip):
        raise SettingError(f"skip must be a list of some of {nodes}, not {skip!r:.60}.")
    skipped = {*plumbing, *skip}
    direct, through = successors(edges), successors(edge for edge in edges if edge[0] in skipped)
    beyond = {name: reachable(direct[name], through) for name in nodes if name not in skipped}
    # An agent that calls a tool and goes on has handed nothing to itself.
    handoffs = [(a, b) for a in beyond for b in beyond if b in beyond[a] and (a != b or a in direct[a])]
    if all(author == reader for author, reader in handoffs):
        raise SettingError("No agent of this pipeline hands anything to another, so there is no handoff to advise on.")

    # A way out before the end is taken for giving up, so only that of a closing loop makes an agent final.
    onward, ways_out = successors(handoffs), set(exits)
    after = {name: reachable([name], onward) for name in beyond}
    final = [
        name
        for name in beyond
        if onward[name]
        and ways_out & {name, *(beyond[name] & skipped)}
        and all(name in after[other] for other in after[name])
    ]
    chosen = {"per_agent": True, **options, "final": options.get("final") or final}
    chosen.pop("skip", None)
    advice = advise_placement(stages, edges=handoffs, **chosen)  # type: ignore[arg-type]
    return advice.model_copy(update={"notes": (*advice.notes, note)}) if note else advice
