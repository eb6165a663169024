"""Set the probabilities at which the gate speaks, from budgets of mistakes on out-of-fold scores.

A budget holds for the mean over the suites, so that no large suite hides a small one. That for verifying holds for all
wrong figures together, since the suites that spend most of it have too few for a rate of their own.
"""

from collections.abc import Callable, Sequence

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.scorer import Thresholds
from train.cutting import CUT
from train.scoring import Odds

FALSE_ALARMS, FALSE_ALARMS_IN_RUNS = 0.005, 0.006
"""A handoff has some 15 figures, so these already fail about 7% of the correct ones."""
FALSE_ALARMS_IF_ABSENT, SPOILED_IF_ABSENT = 0.025, 0.003
"""Among true figures whose sentence or row is cut from the source, in each of the two suites of those."""
_LACKING = ("absent", CUT)
CERTIFIED, SPOILED, BAD_FIXES = 0.03, 0.001, 0.03
_LEAST_FIGURES = 200  # a smaller suite says little about a rate under 1%
_SWEPT = (0.7, 0.8, 0.85, 0.9, 0.95)
_STEPS = np.arange(100, 200) / 200


def _mean_rate(suite: Array, among: Array, hit: Array) -> float:
    totals, hits = np.bincount(suite, among), np.bincount(suite, among & hit)
    large = totals >= min(_LEAST_FIGURES, totals.max())
    return float(np.mean(hits[large] / np.maximum(totals[large], 1)))


def _lowest(keeps: Callable[[float], bool]) -> float:
    return float(next((step for step in _STEPS if keeps(step)), _STEPS[-1]))


def _suites(names: Sequence[str]) -> Array:
    return np.unique([name.split()[-1] for name in names], return_inverse=True)[1]


def sweep(odds: Sequence[Odds]) -> dict[str, dict[str, float]]:
    """What other values of `refute_at` would give, in percent, as means over the suites."""
    suites, labels, _, wrong, *_ = map(np.array, zip(*odds, strict=True))
    suite = _suites(suites.tolist())
    among = {"caught": labels == "F", "false_alarm": np.isin(labels, ("T", "D"))}
    among |= {name: suites == name for name in _LACKING}
    return {
        str(at): {name: round(100 * _mean_rate(suite, some, wrong >= at), 2) for name, some in among.items()}
        for at in _SWEPT
    }


def fit_thresholds(odds: Sequence[Odds]) -> Thresholds:
    suites, labels, right, wrong, fixable, fixed, of_run = map(np.array, zip(*odds, strict=True))
    suite = _suites(suites.tolist())
    true, false = np.isin(labels, ("T", "D")), np.isin(labels, ("F", "X"))

    def if_absent(hit: Array) -> float:
        return max(_mean_rate(suite, suites == name, hit) for name in _LACKING)

    def refutes_safely(at: float) -> bool:
        alarms = wrong >= at
        return (
            _mean_rate(suite, true, alarms) <= FALSE_ALARMS
            and _mean_rate(suite, true & of_run, alarms) <= FALSE_ALARMS_IN_RUNS
            and if_absent(alarms) <= FALSE_ALARMS_IF_ABSENT
        )

    refute_at = _lowest(refutes_safely)
    verify_at = _lowest(lambda at: bool(np.mean(right[false] >= at) <= CERTIFIED))

    def corrects_safely(at: float) -> bool:
        made = (wrong >= refute_at) & (fixable >= at)
        spares_true = _mean_rate(suite, true, made) <= SPOILED and if_absent(made) <= SPOILED_IF_ABSENT
        return spares_true and _mean_rate(suite, made, ~fixed) <= BAD_FIXES

    return Thresholds(refute_at, verify_at, _lowest(corrects_safely))
