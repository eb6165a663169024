"""What makes one placement better than another. A placement is one flag for each handoff."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# Sums and products taken in another order differ in their last bits, and must still tie.
SLACK = 1 + 1e-12


def ranks(values: Floats) -> NDArray[np.int32]:
    """Number the values from the least up, giving one number to those that differ only by rounding."""
    order = np.argsort(values)
    rising = values[order]
    result = np.zeros(len(values), dtype=np.int32)
    result[order[1:]] = np.cumsum(rising[1:] > rising[:-1] * SLACK)
    return result


@dataclass(frozen=True)
class Goal:
    """Within the limits: the least survival, or the least cost that meets `target`."""

    costs: Floats
    budget: int
    max_cost: float
    target: float | None = None

    def allows(self, placements: Flags) -> Flags:
        """Whether each placement keeps to the limits."""
        within: Flags = (placements.sum(axis=-1) <= self.budget) & (placements @ self.costs <= self.max_cost * SLACK)
        return within

    def sizes(self) -> range:
        """The numbers of gates that a placement within the limits may have."""
        affordable = int((np.sort(self.costs).cumsum() <= self.max_cost * SLACK).sum())
        return range(min(self.budget, affordable) + 1)

    def choose(self, placements: Flags, survival: Floats) -> Flags | None:
        """The best of these placements, or `None` if none will do. Ties go to fewer gates, then to earlier ones."""
        keep = self.allows(placements)
        if self.target is not None:
            keep &= survival <= self.target * SLACK
        if not keep.any():
            return None
        cost = placements @ self.costs
        for measure in (survival, cost) if self.target is None else (cost, survival):
            keep &= measure <= measure[keep].min() * SLACK
        tied = placements[keep]
        best: Flags = tied[np.lexsort((*~tied.T[::-1], tied.sum(axis=1)))[0]]
        return best
