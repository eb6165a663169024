"""The exact best placement on the Markov chain.

The search sweeps the handoffs in order and keeps every partial placement that could still turn out best. It drops
one only if another is at least as good whatever follows, or if a lower bound shows that it cannot match a known one.
"""

from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from boundary_gate.advisor.chain import Chain
from boundary_gate.advisor.forms import DERIVED, NARRATIVE, RAW
from boundary_gate.advisor.goal import SLACK, Flags, Floats, Goal, ranks

_TINY = np.finfo(float).tiny
_BOUND_MARGIN = 1e-9
_RELAXATION_STEPS = 40
_ROUGH_WIDTH = 40
_BLOCK = 256


def best_on_chain(chain: Chain, goal: Goal) -> Flags | None:
    """The best placement, or `None` if the target is out of reach."""
    if goal.target is None:
        rough = _sweep(chain, goal, ceiling=1.0, width=_ROUGH_WIDTH)
        ceiling = float(chain.survivals(rough).min())
    else:
        ceiling = goal.target
        known = _greedy(chain, goal.costs, goal.target)
        if goal.allows(known):
            goal = replace(goal, max_cost=float(known @ goal.costs))
    placements = _sweep(chain, goal, ceiling)
    return goal.choose(placements, chain.survivals(placements))


def _greedy(chain: Chain, costs: Floats, target: float) -> Flags:
    """A fairly cheap placement that meets the target if any does."""
    singles = np.eye(len(costs), dtype=bool)
    placement = np.zeros(len(costs), dtype=bool)
    while (survival := chain.survivals(placement)) > target * SLACK and not placement.all():
        gains = survival - np.maximum(chain.survivals(placement | singles), target)
        placement[np.where(placement, -np.inf, gains / (costs + _TINY)).argmax()] = True
    return placement


def _sweep(chain: Chain, goal: Goal, ceiling: float, width: int | None = None) -> Flags:
    """Placements among which is the best with survival up to `ceiling`. A `width` trades that promise for speed."""
    handoffs = len(goal.costs)
    counted = goal.budget < handoffs
    bounds = _bounds(chain, goal)
    placements = np.zeros((1, handoffs), dtype=bool)
    masses = chain.shares[0] * chain.births[:1]
    for handoff in range(handoffs):
        # Gated before ungated keeps the placements in the order in which ties are settled.
        placements, masses = placements.repeat(2, axis=0), masses.repeat(2, axis=0)
        placements[::2, handoff] = True
        masses[::2] *= chain.rates
        stage = handoff + 1
        masses = masses @ chain.transitions[stage] + chain.shares[stage] * chain.births[stage]

        floors = np.max([bound.floor(stage, placements, masses) for bound in bounds], axis=0)
        kept = np.flatnonzero(goal.allows(placements) & (floors <= np.log(max(ceiling, _TINY)) + _BOUND_MARGIN))
        if not len(kept):
            return placements[kept]
        cost, count = placements[kept] @ goal.costs, placements[kept].sum(axis=1)
        kept = kept[_undominated(_burdens(chain, masses[kept]), cost, count, counted)]
        kept = np.sort(kept[np.argsort(floors[kept])[:width]])
        placements, masses = placements[kept], masses[kept]
    return placements


def _burdens(chain: Chain, masses: Floats) -> list[Floats]:
    """Measures of the errors still alive, the total first. Less of each means less survival whatever gates follow."""
    raw, derived, late = masses[:, RAW], masses[:, DERIVED], masses[:, NARRATIVE:].sum(axis=1)
    if (np.diff(chain.rates) >= 0).all():
        return [raw + derived + late, derived + late, late]
    return [raw + derived + late, raw, derived, late]


def _undominated(burdens: list[Floats], cost: Floats, count: Floats, counted: bool) -> Flags:
    """Which partial placements no other beats, or ties and precedes, on every measure."""
    total, *measures = (ranks(values) for values in (*burdens, cost))
    order = np.lexsort((count, measures[-1], total))
    columns = np.array([*measures, count] if counted else measures, dtype=np.int32)[:, order]
    alive = np.ones(len(order), dtype=bool)
    for start in range(0, len(order), _BLOCK):
        block = np.arange(start, min(start + _BLOCK, len(order)))
        rivals = np.flatnonzero(alive[: block[-1] + 1])
        beaten = rivals < block[:, None]
        for column in columns:
            beaten &= column[rivals] <= column[block, None]
        alive[block] = ~beaten.any(axis=1)
    result: Flags = alive[np.argsort(order)]
    return result


class _Bound:
    """A floor under the log survival of every completion of a partial placement.

    For any weights p over the entry stages, Jensen's inequality gives log Σ s ≥ Σ p log(s / p). The right side is
    linear in the gates, so a fractional knapsack finds its least value. Any p is valid, and the shares of the
    survivors under the best fractional placement make the floor tight.
    """

    def __init__(self, chain: Chain, prices: Floats) -> None:
        """`prices` gives the part of the whole allowance that each gate uses."""
        self.chain, self.prices = chain, prices
        fractions = np.zeros(len(prices))
        for step in range(_RELAXATION_STEPS):
            survivors = chain.shares * np.exp(fractions @ chain.log_escapes) + _TINY * (chain.shares > 0)
            self.weights = survivors / survivors.sum()
            self.slopes = chain.log_escapes @ self.weights
            self.order = np.argsort(self.slopes / prices)
            spent_before = np.cumsum(prices[self.order]) - prices[self.order]
            taken = np.clip((1 - spent_before) / prices[self.order], 0, 1)
            fractions[self.order] += (taken - fractions[self.order]) * 2 / (step + 2)

    def floor(self, stage: int, placements: Flags, masses: Floats) -> Floats:
        """`masses` holds the errors alive after `stage`, by form; the gates from there on are still open."""
        by_form = self.weights @ self.chain.forms[stage]
        later = self.weights[stage + 1 :]
        alive = xlogy(by_form, masses).sum(axis=1) - xlogy(by_form, by_form).sum()
        to_come = (xlogy(later, self.chain.shares[stage + 1 :]) - xlogy(later, later)).sum()
        ahead = self.order[self.order >= stage]
        gain = np.interp(
            1 - placements @ self.prices,
            np.cumsum([0, *self.prices[ahead]]),
            np.cumsum([0, *self.slopes[ahead]]),
        )
        floor: Floats = alive + to_come + gain
        return floor


def _bounds(chain: Chain, goal: Goal) -> list[_Bound]:
    """One bound for each blend of the two limits, since a placement within both is within any blend of them."""
    by_count = np.full(len(goal.costs), 1 / max(goal.budget, 1))
    if not 0 < goal.max_cost < goal.costs.sum():
        return [_Bound(chain, by_count)]
    by_cost = goal.costs / (goal.max_cost * SLACK)
    # No blend is all cost, so that even a free gate has a price to divide by.
    blends = (1e-9, 0.25, 0.5, 0.75, 1.0) if goal.budget < len(goal.costs) else (1e-9,)
    return [_Bound(chain, blend * by_count + (1 - blend) * by_cost) for blend in blends]
