"""The Markov model: an error changes form at each stage, and escapes a gate at the rate of its form."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import betaincinv

from boundary_gate.advisor.forms import rated_forms
from boundary_gate.advisor.goal import Flags, Floats
from boundary_gate.advisor.graph_search import ALWAYS_EXACT
from boundary_gate.advisor.paths import Chance, Paths
from boundary_gate.advisor.pipeline import Pipeline, Turn
from boundary_gate.advisor.rows import Estimate

# Singh and Pawar, arXiv 2608.14588: for a raw fact, a derived figure and narrative, and the errors they injected.
PUBLISHED_RATES = (0.246, 0.483, 0.893)
PUBLISHED_SAMPLE = 346

_DRAWS = 2000
_MOST_NODES = 5000


class Markov:
    """Survival when gates miss errors independently."""

    def __init__(self, pipeline: Pipeline, rates: Sequence[float], sample: int | None) -> None:
        """`sample` is the number of errors on which the rates were measured; without it there are no intervals."""
        self.rates: Floats = np.array(rates, dtype=float)
        self._draws = _draw_rates(self.rates, sample) if sample else None
        self._shares = pipeline.entries()
        self._forms = {entry: rated_forms(pipeline, [entry]) for entry in self._shares}
        most = np.inf if len(pipeline.places) <= ALWAYS_EXACT else _MOST_NODES
        self._paths = {entry: Paths(pipeline, entry, most) for entry in self._shares}
        self.exact = all(paths.exact for paths in self._paths.values())
        """False if survival is an upper bound."""

    def survivals(self, placements: Flags) -> Floats:
        """The share of errors that gets past each placement."""
        passes = [np.where(placements.T, rate, 1.0) for rate in self.rates]
        return np.zeros(len(placements)) + self._survival(lambda place, form: passes[form][place])

    def estimates(self, placements: Flags) -> list[Estimate]:
        """The same, with intervals."""
        values = np.where(placements.any(axis=1), self.survivals(placements), 1.0)
        return [self._estimate(value, placement) for value, placement in zip(values, placements, strict=True)]

    def escape(self, place: int) -> Estimate | None:
        """The share of the errors at a place that a lone gate misses at first sight; `None` if none gets there."""
        mix = np.zeros(len(self.rates))
        for entry, paths in self._paths.items():
            if step := next((step for step in paths.steps if step.place == place), None):
                mix[self._forms[entry][step.source]] += self._shares[entry]
        if not mix.any():
            return None
        mix /= mix.sum()
        return Estimate(float(self.rates @ mix), None if self._draws is None else _interval(mix @ self._draws))

    def _estimate(self, value: float, placement: Flags) -> Estimate:
        if (draws := self._draws) is None:
            return Estimate(float(value), None)
        drawn = self._survival(lambda place, form: draws[form] if placement[place] else 1.0)
        return Estimate(float(value), _interval(drawn if placement.any() else 1.0))

    def _survival(self, passes: Callable[[int, int], Chance]) -> Chance:
        """`passes` gives the chance of getting past a place in a form."""

        def of(entry: Turn) -> Chance:
            return self._paths[entry].survival(lambda step: passes(step.place, self._forms[entry][step.source]))

        return np.minimum(sum(share * of(entry) for entry, share in self._shares.items()), 1.0)


def _draw_rates(rates: Floats, sample: int) -> Floats:
    """By form, rates that could lie behind those measured on `sample` errors: Jeffreys quantiles, shuffled."""
    levels = (np.arange(_DRAWS)[:, None] + 0.5) / _DRAWS
    quantiles = betaincinv(rates * sample + 0.5, (1 - rates) * sample + 0.5, levels)
    return np.random.default_rng(0).permuted(quantiles, axis=0).T


def _interval(draws: Chance) -> tuple[float, float]:
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(low), float(high)
