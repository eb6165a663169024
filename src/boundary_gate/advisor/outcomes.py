"""The calibrated model: survival is counted on the recorded errors, so no catch counts twice."""

import numpy as np
from scipy.special import betaincinv

from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.goal import Flags
from boundary_gate.advisor.rows import Estimate


def _proportion(count: int, total: int) -> Estimate:
    """With its Clopper-Pearson interval, which keeps its coverage however few the errors."""
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return Estimate(count / total, (float(low), float(high)))


class Outcomes:
    """A calibration as arrays. Handoff `i` follows stage `i`."""

    def __init__(self, calibration: Calibration) -> None:
        stages, errors = calibration.stages, calibration.errors
        self._entered = np.array([stages.index(error.entered) for error in errors])
        self._flagged = np.array([[stage in error.caught_by for stage in stages] for error in errors])
        self.caught: Flags = self._flagged[:, :-1]
        """By error and handoff."""
        self.share_at_end = float(np.mean(self._entered == len(stages) - 1))
        """The share of errors that entered after the last handoff."""

    def survival(self, placement: Flags) -> Estimate:
        """The share of errors that no gate of the placement caught."""
        if not placement.any():
            return Estimate(1.0, (1.0, 1.0))
        return _proportion(int((~self.caught[:, placement].any(axis=1)).sum()), len(self.caught))

    def escape(self, handoff: int) -> Estimate | None:
        """The share of the errors at a handoff that its gate missed; `None` if none has entered yet."""
        flagged = self._flagged[self._entered <= handoff, handoff]
        return _proportion(int((~flagged).sum()), len(flagged)) if len(flagged) else None

    def end_check(self) -> Estimate | None:
        """The share of errors that a check of the final output missed, if the runs show that there was one."""
        return self.escape(self.caught.shape[1]) if self._flagged[:, -1].any() else None

    def multiplied(self, placement: Flags) -> float:
        """The survival that the gates would give if each missed errors independently of the others."""
        survival = np.ones(len(self.caught))
        for handoff in np.flatnonzero(placement):
            if escape := self.escape(int(handoff)):
                survival[self._entered <= handoff] *= escape.value
        return float(survival.mean())
