"""The Markov model: an error changes form at each stage, and escapes a gate at the rate of its form."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv

from boundary_gate.advisor.goal import Flags, Floats
from boundary_gate.advisor.rows import Estimate
from boundary_gate.advisor.stage import Role, Stage

# Singh and Pawar, arXiv 2608.14588: for a raw fact, a derived figure and narrative, and the errors they injected.
PUBLISHED_RATES = (0.246, 0.483, 0.893)
PUBLISHED_SAMPLE = 346

RAW, DERIVED, NARRATIVE, INVISIBLE = FORMS = range(4)
_FORM_OF: dict[Role, int] = {"extract": RAW, "compute": DERIVED, "narrate": NARRATIVE, "review": INVISIBLE}
# The paper has no gate after the invisible form, so it takes the rate of narrative.
_RATE_OF_FORM = [0, 1, 2, 2]
_DRAWS = 2000


def _transition(stage: Stage) -> Floats:
    """From the form in which an error reaches the stage to the form in which it leaves. No error moves back."""
    leaves = [max(form, _FORM_OF[stage.does]) if stage.does else min(form + 1, INVISIBLE) for form in FORMS]
    return np.eye(len(FORMS))[leaves]


def _draw_rates(rates: Floats, sample: int) -> Floats:
    """Rates that could lie behind those measured on `sample` errors: each one's Jeffreys quantiles, shuffled."""
    levels = (np.arange(_DRAWS)[:, None] + 0.5) / _DRAWS
    quantiles = betaincinv(rates * sample + 0.5, (1 - rates) * sample + 0.5, levels)
    return np.random.default_rng(0).permuted(quantiles, axis=0)


class Chain:
    """Survival as a product of escape rates. Handoff `i` follows stage `i`."""

    def __init__(self, stages: Sequence[Stage], rates: Sequence[float], sample: int | None) -> None:
        """`sample` is the number of errors on which the rates were measured; without it there are no intervals."""
        entering = np.array([stage.error_rate or 0.0 for stage in stages])
        if not entering.any():
            entering[0] = 1
        self.shares: Floats = entering / entering.sum()
        """The share of all errors that enters at each stage."""
        self.births: Floats = np.eye(len(FORMS))[[_FORM_OF[stage.does or "extract"] for stage in stages]]
        """The form in which each stage's own errors leave it."""
        self.transitions = [_transition(stage) for stage in stages]
        self.rates: Floats = np.array(rates, dtype=float)[_RATE_OF_FORM]
        self.forms: Floats = np.zeros((len(stages), len(stages), len(FORMS)))
        """`forms[i, j]` is the form, after stage `i`, of an error from stage `j`; zeros if it has yet to enter."""
        for index, transition in enumerate(self.transitions):
            self.forms[index, :index] = self.forms[index - 1, :index] @ transition
            self.forms[index, index] = self.births[index]
        self.log_escapes: Floats = self.forms[:-1] @ np.log(self.rates)
        """By handoff, and by the stage at which the error entered."""
        self._draws = _draw_rates(np.array(rates), sample)[:, _RATE_OF_FORM] if sample else None

    def survivals(self, placements: Flags) -> Floats:
        """The share of errors that gets past each placement."""
        survival: Floats = np.exp(placements @ self.log_escapes) @ self.shares
        return survival

    def survival(self, placement: Flags) -> Estimate:
        """The share of errors that gets past one placement."""
        if not placement.any():
            return Estimate(1.0, None if self._draws is None else (1.0, 1.0))
        gates_met = self.forms[:-1][placement].sum(axis=0)
        value = np.prod(self.rates**gates_met, axis=1) @ self.shares
        if self._draws is None:
            return Estimate(float(value), None)
        return _with_interval(value, np.exp(np.log(self._draws) @ gates_met.T) @ self.shares)

    def escape(self, handoff: int) -> Estimate | None:
        """The share of the errors at a handoff that a lone gate there misses; `None` if none has entered yet."""
        mix = self.shares @ self.forms[handoff]
        if not mix.any():
            return None
        mix /= mix.sum()
        if self._draws is None:
            return Estimate(float(self.rates @ mix), None)
        return _with_interval(self.rates @ mix, self._draws @ mix)


def _with_interval(value: float | np.floating, draws: Floats) -> Estimate:
    low, high = np.quantile(draws, [0.025, 0.975])
    return Estimate(float(value), (float(low), float(high)))
