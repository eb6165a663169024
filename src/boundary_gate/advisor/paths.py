"""Whether an error reaches a final agent by any path, and how likely that is."""

from collections.abc import Callable, Container, Sequence
from typing import TypeAlias

import numpy as np

from boundary_gate.advisor.goal import Flags, Floats
from boundary_gate.advisor.pipeline import Pipeline, Step, Turn

Chance: TypeAlias = float | Floats
_Level = list[tuple[int, int]]
_GONE, _SURVIVED = 0, 1


def gets_through(pipeline: Pipeline, entry: Turn, caught_in: Container[Turn], placements: Flags) -> Flags:
    """For each placement, whether an error survives that a gate would catch in just these texts."""
    holds = {entry: np.ones(len(placements), dtype=bool)}
    for step in pipeline.steps:
        if step.source in holds:
            passed = holds[step.source] & ~placements[:, step.place] if step.source in caught_in else holds[step.source]
            for target in step.targets:
                holds[target] = holds[target] | passed if target in holds else passed
    survives: Flags = np.any([holds[turn] for turn in pipeline.final_turns if turn in holds], axis=0)
    return survives


class Paths:
    """The chance that an error from one turn survives, when gates miss it independently.

    Paths share gates, so their chances cannot simply be combined. A binary decision diagram takes the steps in order,
    with a node for each set of texts that may then hold the error.
    """

    def __init__(self, pipeline: Pipeline, entry: Turn, most_nodes: float) -> None:
        self._entry, self._final = entry, pipeline.final_turns
        self.steps = pipeline.steps_from(entry)
        self._levels = _diagram(self.steps, entry, self._final, most_nodes)

    @property
    def exact(self) -> bool:
        """False if the diagram would have been too large, so that `survival` gives an upper bound."""
        return self._levels is not None

    def survival(self, passes: Callable[[Step], Chance]) -> Chance:
        """`passes` gives the chance of getting past a step, or an array of such chances."""
        if self._entry in self._final:
            return 1.0
        if self._levels is None:
            return self._bound(passes)
        values: list[Chance] = [0.0, 1.0]
        for step, level in zip(reversed(self.steps), reversed(self._levels), strict=True):
            missed = passes(step)
            caught = 1 - missed
            values[2:] = [values[a] if a == b else caught * values[a] + missed * values[b] for a, b in level]
        return values[2]

    def _bound(self, passes: Callable[[Step], Chance]) -> Chance:
        """As if paths shared no gate, which by Harris's inequality can only overstate survival."""
        free: dict[Turn, Chance] = {self._entry: 0.0}
        for step in self.steps:
            stopped = 1 - (1 - free[step.source]) * passes(step)
            for target in step.targets:
                free[target] = free.get(target, 1.0) * stopped
        nowhere: Chance = 1.0
        for turn in sorted(self._final):
            nowhere = nowhere * free.get(turn, 1.0)
        return 1 - nowhere


def _diagram(steps: Sequence[Step], entry: Turn, final: frozenset[Turn], most_nodes: float) -> list[_Level] | None:
    """For each step and node, the next node if the error is caught there, and if it is not."""
    last_use = {step.source: step for step in steps}
    nodes = {frozenset([entry]): 2}
    levels: list[_Level] = []

    def number(holders: frozenset[Turn]) -> int:
        if holders & final:
            return _SURVIVED
        return nodes.setdefault(holders, len(nodes) + 2) if holders else _GONE

    for step in steps:
        before, nodes, level = nodes, {}, []
        for holders in before:
            rest = holders - {step.source} if last_use[step.source] is step else holders
            level.append((number(rest), number(rest | step.targets if step.source in holders else rest)))
        levels.append(level)
        if (most_nodes := most_nodes - len(level)) < 0:
            return None
    return levels
