"""The exact best placement on the recorded outcomes of a chain, which is a maximum coverage problem."""

from functools import reduce
from itertools import combinations
from math import comb
from operator import or_

import numpy as np

from boundary_gate.advisor.goal import SLACK, Flags, Floats, Goal
from boundary_gate.model.errors import GateError

_MOST_TO_LIST = 40_000
# Handoffs whose order one solve settles. Their weights double, and must stay well inside the solver's precision.
_TIE_BLOCK = 15
_OPTIMAL, _INFEASIBLE = 0, 2


def best_on_outcomes(caught: Flags, goal: Goal) -> Flags | None:
    """The best placement, or `None` if the target is out of reach. `caught` is by error and handoff."""
    handoffs, sizes = len(goal.costs), goal.sizes()
    if sum(comb(handoffs, size) for size in sizes) > _MOST_TO_LIST:
        return _by_solver(caught, goal)
    return _by_listing(caught, goal, [gates for size in sizes for gates in combinations(range(handoffs), size)])


def _by_listing(caught: Flags, goal: Goal, choices: list[tuple[int, ...]]) -> Flags | None:
    # The errors that a gate catches, as the bits of one integer.
    catches = [int.from_bytes(np.packbits(column).tobytes()) for column in caught.T]
    stopped = np.array([reduce(or_, (catches[gate] for gate in gates), 0).bit_count() for gates in choices])
    placements = np.zeros((len(choices), len(catches)), dtype=bool)
    for placement, gates in zip(placements, choices, strict=True):
        placement.put(gates, True)
    return goal.choose(placements, (len(caught) - stopped) / len(caught))


def _by_solver(caught: Flags, goal: Goal) -> Flags | None:
    """Settle the measures of `Goal.choose` one after another, each as an integer program."""
    program = _Program(caught)
    handoffs = len(goal.costs)
    cost, count = program.on_gates(goal.costs), program.on_gates(np.ones(handoffs))
    program.limit(count, goal.budget)
    program.limit(cost, min(goal.max_cost, goal.costs.sum()))
    if goal.target is not None:
        program.limit(program.survivors, np.floor(goal.target * SLACK * len(caught)))
    measures = [program.survivors, cost] if goal.target is None else [cost, program.survivors]
    if goal.costs.min() == 0 or np.ptp(goal.costs):  # Otherwise the cost has settled the count.
        measures.append(count)
    for start in range(0, handoffs, _TIE_BLOCK):
        place = np.arange(handoffs) - start
        measures.append(
            program.on_gates(np.where((place >= 0) & (place < _TIE_BLOCK), -(2.0 ** (_TIE_BLOCK - place)), 0))
        )
    for measure in measures:
        if (solution := program.minimise(measure)) is None:
            return None
        program.limit(measure, float(measure @ solution))
    assert solution is not None
    return solution[:handoffs] > 0


class _Program:
    """One variable for each gate, then one for each pattern of catches that is 1 if those errors survive."""

    def __init__(self, caught: Flags) -> None:
        self._patterns, counts = np.unique(caught, axis=0, return_counts=True)
        self.survivors: Floats = np.concatenate([np.zeros(caught.shape[1]), counts])
        self._rows: list[Floats] = []
        self._limits: list[float] = []

    def on_gates(self, weights: Floats) -> Floats:
        return np.concatenate([weights, np.zeros(len(self._patterns))])

    def limit(self, measure: Floats, most: float) -> None:
        self._rows.append(measure)
        self._limits.append(max(most * SLACK, most / SLACK))

    def minimise(self, measure: Floats) -> Floats | None:
        # Slow to import, and most pipelines are short enough to do without it.
        from scipy import optimize, sparse

        handoffs = self._patterns.shape[1]
        covered = sparse.hstack([sparse.csr_matrix(self._patterns, dtype=float), sparse.identity(len(self._patterns))])
        while True:
            rows, limits = np.array(self._rows), np.array(self._limits)
            # The solver's tolerances are absolute, so the unit of cost must not show through.
            scales = _scale(rows)
            result = optimize.milp(
                measure * _scale(measure),
                integrality=self.on_gates(np.ones(handoffs)),
                bounds=(0, 1),
                constraints=[(covered, 1, np.inf), (rows * scales[:, None], -np.inf, limits * scales)],
                options={"mip_rel_gap": 0},
            )
            if result.status == _INFEASIBLE:
                return None
            if result.status != _OPTIMAL:
                raise GateError(f"The search for the best placement failed: {result.message}")
            placement = result.x[:handoffs] > 0.5
            solution = np.concatenate([placement, ~self._patterns[:, placement].any(axis=1)]).astype(float)
            if (rows @ solution <= limits).all():
                return solution
            # Past a limit by less than the solver's tolerance: rule this one placement out.
            self.limit(self.on_gates(np.where(placement, 1.0, -1.0)), placement.sum() - 1)


def _scale(measures: Floats) -> Floats:
    """The factor that brings a measure's greatest weight to a thousand."""
    greatest = np.abs(measures).max(axis=-1)
    return 1000 / np.where(greatest > 0, greatest, 1)
