"""The best placement on a pipeline of any shape: by listing every one, or past that by local search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np

from boundary_gate.advisor.goal import Flags, Floats, Goal
from boundary_gate.advisor.pipeline import Place

Survivals = Callable[[Flags], Floats]

ALWAYS_EXACT = 20  # places
_MOST_TO_LIST = 50_000  # placements, where there are more places than that
_BATCH = 1 << 13
_TINY = 1e-12


def can_list(goal: Goal) -> bool:
    """Whether every placement within the limits is tried, so that the best is certain."""
    places = len(goal.costs)
    return places <= ALWAYS_EXACT or sum(comb(places, size) for size in goal.sizes()) <= _MOST_TO_LIST


def best_on_graph(survivals: Survivals, places: Sequence[Place], goal: Goal) -> Flags | None:
    """The best placement found, or `None` if none meets the target."""

    def best(placements: Flags, goal: Goal = goal) -> Flags | None:
        # By column, since the models read one place at a time.
        allowed = np.asfortranarray(placements[goal.allows(placements)])
        return goal.choose(allowed, survivals(allowed)) if len(allowed) else None

    def improved(placement: Flags | None, goal: Goal = goal) -> Flags | None:
        seen = set()
        while placement is not None and placement.tobytes() not in seen:
            seen.add(placement.tobytes())
            placement = best(_neighbours(placement, moves), goal)
        return placement

    if can_list(goal):
        found = list(map(best, _every_placement(goal)))
    else:
        moves, lowest = _moves(places), replace(goal, target=None)
        trails = [_adding(survivals, moves, goal), _removing(survivals, goal.costs)]
        found = [improved(best(trail)) for trail in trails]
        if all(each is None for each in found):  # the least survival within the limits may still meet the target
            found = [improved(improved(best(trail, lowest), lowest)) for trail in trails]
    winners = [each for each in found if each is not None]
    return best(np.array(winners)) if winners else None


def _every_placement(goal: Goal) -> Iterator[Flags]:
    places = len(goal.costs)
    if places <= ALWAYS_EXACT:
        for start in range(0, 1 << places, _BATCH):
            yield (np.arange(start, min(start + _BATCH, 1 << places))[:, None] & (1 << np.arange(places))) > 0
        return
    choices = [gates for size in goal.sizes() for gates in combinations(range(places), size)]
    for start in range(0, len(choices), _BATCH):
        batch = np.zeros((len(choices[start : start + _BATCH]), places), dtype=bool)
        for placement, gates in zip(batch, choices[start:], strict=False):
            placement.put(gates, True)
        yield batch


def _moves(places: Sequence[Place]) -> Flags:
    """Each gate, and all those out of or into one agent, since a gate on one of several paths gains nothing."""
    agents = dict.fromkeys(name for place in places for name in (place.author, *place.readers))
    out_of = [[place.author == name for place in places] for name in agents]
    into = [[name in place.readers for place in places] for name in agents]
    moves: Flags = np.unique(np.vstack([np.eye(len(places), dtype=bool), out_of, into]), axis=0)
    return moves


def _neighbours(placement: Flags, moves: Flags) -> Flags:
    """The placement with one move undone, one made, or both."""
    fewer = np.unique(np.vstack([placement, placement & ~moves]), axis=0)
    return np.vstack([fewer, (fewer[:, None] | moves[(moves & ~placement).any(axis=1)]).reshape(-1, len(placement))])


def _adding(survivals: Survivals, moves: Flags, goal: Goal) -> Flags:
    """From no gate on, the move that gains most for its cost, while the limits allow one."""
    trail = [np.zeros(len(goal.costs), dtype=bool)]
    while True:
        options = trail[-1] | moves[(moves & ~trail[-1]).any(axis=1)]
        if not len(options := options[goal.allows(options)]):
            return np.array(trail)
        gains = survivals(trail[-1][None]) - survivals(options)
        trail.append(options[(gains / ((options & ~trail[-1]) @ goal.costs + _TINY)).argmax()])


def _removing(survivals: Survivals, costs: Floats) -> Flags:
    """From every gate down to none, without the one that is missed least for its cost."""
    trail = [np.ones(len(costs), dtype=bool)]
    while trail[-1].any():
        options = (trail[-1] & ~np.eye(len(costs), dtype=bool))[trail[-1]]
        losses = survivals(options) - survivals(trail[-1][None])
        trail.append(options[(losses / (costs[trail[-1]] + _TINY)).argmin()])
    return np.array(trail)
