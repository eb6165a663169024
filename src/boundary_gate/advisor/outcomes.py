"""The calibrated model: survival is counted on the recorded errors, so no catch counts twice."""

from collections import Counter

import numpy as np

from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.goal import Flags, Floats
from boundary_gate.advisor.intervals import proportion
from boundary_gate.advisor.paths import gets_through
from boundary_gate.advisor.pipeline import Pipeline
from boundary_gate.advisor.rows import Estimate


class Outcomes:
    """A calibration, on the pipeline whose runs it records."""

    def __init__(self, pipeline: Pipeline, calibration: Calibration) -> None:
        self._pipeline, self.errors = pipeline, calibration.errors
        self._patterns = Counter((error.entered, frozenset(error.caught_by)) for error in self.errors)
        places = range(len(pipeline.places))
        met = {name: {step.place for step in pipeline.steps_from(turns[0])} for name, turns in pipeline.turns.items()}
        self._met = np.array([[place in met[error.entered] for place in places] for error in self.errors])
        self.caught: Flags = np.array(
            [[place.author in error.caught_by for place in pipeline.places] for error in self.errors]
        )
        """By error and place."""
        self.share_at_end = float(
            np.mean([pipeline.turns[error.entered][0] in pipeline.final_turns for error in self.errors])
        )
        """The share of errors that entered after the last handoff."""

    def survivals(self, placements: Flags) -> Floats:
        """The share of errors that has a path past each placement on which no gate caught it."""
        turns, survivors = self._pipeline.turns, np.zeros(len(placements))
        for (entered, caught_by), count in self._patterns.items():
            texts = {turn for name in caught_by for turn in turns[name]}
            survivors += count * gets_through(self._pipeline, turns[entered][0], texts, placements)
        return survivors / len(self.errors)

    def estimates(self, placements: Flags) -> list[Estimate]:
        """The same, with intervals."""
        return [
            proportion(share, len(self.errors)) if placement.any() else Estimate(1.0, (1.0, 1.0))
            for share, placement in zip(self.survivals(placements), placements, strict=True)
        ]

    def escape(self, place: int) -> Estimate | None:
        """The share of the errors at a place that its gate missed; `None` if none gets there."""
        missed = ~self.caught[self._met[:, place], place]
        return proportion(missed.mean(), len(missed)) if len(missed) else None

    def end_check(self) -> Estimate | None:
        """The share of errors that a check of the final output missed, if the runs show that there was one."""
        missed = np.array([set(error.caught_by).isdisjoint(self._pipeline.final) for error in self.errors])
        return None if missed.all() else proportion(missed.mean(), len(missed))

    def multiplied(self, placement: Flags) -> float:
        """The survival that the gates of a chain would give if each missed errors independently of the others."""
        survival = np.ones(len(self.errors))
        for place in np.flatnonzero(placement):
            if escape := self.escape(int(place)):
                survival[self._met[:, place]] *= escape.value
        return float(survival.mean())
