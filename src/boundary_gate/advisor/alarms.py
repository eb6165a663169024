"""The share of correct runs that a placement stops with a false alarm."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.forms import rated_forms
from boundary_gate.advisor.goal import Flags
from boundary_gate.advisor.intervals import proportion
from boundary_gate.advisor.pipeline import Pipeline, Turn
from boundary_gate.advisor.rows import Estimate


class Alarms:
    """Counts on a calibration's correct runs."""

    def __init__(self, pipeline: Pipeline, calibration: Calibration, *, own: bool) -> None:
        """Unless the calibration is this pipeline's `own`, its stages stand for the forms."""
        self._pipeline, self.own = pipeline, own
        self._flagged = Counter(frozenset(run.flagged_by) for run in calibration.correct_runs)
        self.runs = len(calibration.correct_runs)
        forms = {} if own else rated_forms(pipeline, map(Turn, pipeline.starts))
        self._stage_of = {turn: calibration.stages[form] for turn, form in forms.items()}

    def stopped(self, placement: Flags) -> Estimate:
        """The share of correct runs in which some gate flags a figure."""
        texts = {step.source for step in self._pipeline.steps if placement[step.place]}
        if not texts:
            return Estimate(0.0, (0.0, 0.0))
        if self.own:
            return self._in_one_run({turn.agent for turn in texts})
        # A recorded run has one text of each form. Each further text of a form is as if from another run.
        counts = Counter(self._stage_of[turn] for turn in texts)
        passing = np.ones(3)
        for taken in range(max(counts.values())):
            value, interval = self._in_one_run([stage for stage, count in counts.items() if count > taken])
            passing *= 1 - np.array([value, *(interval or ())])
        value, low, high = map(float, 1 - passing)
        return Estimate(value, (low, high))

    def _in_one_run(self, stages: Collection[str]) -> Estimate:
        stopped = sum(count for flagged, count in self._flagged.items() if not flagged.isdisjoint(stages))
        return proportion(stopped / self.runs, self.runs)
