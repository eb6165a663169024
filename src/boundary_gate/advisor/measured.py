"""This gate's shipped calibration, carried over to any pipeline. Its three stages stand for the three forms."""

from collections import Counter
from functools import cache

import numpy as np

from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.forms import rated_forms
from boundary_gate.advisor.goal import Flags, Floats
from boundary_gate.advisor.intervals import proportion
from boundary_gate.advisor.paths import gets_through
from boundary_gate.advisor.pipeline import Pipeline
from boundary_gate.advisor.rows import Estimate


@cache
def shipped() -> Calibration:
    return Calibration.shipped()


class Measured:
    """An error fares as the recorded ones that entered in its form did, so gates at one form catch the same errors."""

    def __init__(self, pipeline: Pipeline, calibration: Calibration) -> None:
        self._pipeline, self._shares = pipeline, pipeline.entries()
        self._forms = {entry: rated_forms(pipeline, [entry]) for entry in self._shares}
        form_of = calibration.stages.index
        by_form = [Counter[frozenset[int]]() for _ in calibration.stages]
        for error in calibration.errors:
            by_form[form_of(error.entered)][frozenset(map(form_of, error.caught_by))] += 1
        self._catches = {entry: by_form[forms[entry]] for entry, forms in self._forms.items()}
        """For each entry, how many recorded errors were caught in each set of forms."""
        self.sample = min(catches.total() for catches in self._catches.values())
        """The fewest recorded errors behind any entry, on which the intervals rest."""

    def survivals(self, placements: Flags) -> Floats:
        """The share of errors that gets past each placement."""
        survival = np.zeros(len(placements))
        for entry, catches in self._catches.items():
            survivors = np.zeros(len(placements))
            for forms, count in catches.items():
                texts = {turn for turn, form in self._forms[entry].items() if form in forms}
                survivors += count * gets_through(self._pipeline, entry, texts, placements)
            survival += self._shares[entry] * survivors / catches.total()
        return survival

    def estimates(self, placements: Flags) -> list[Estimate]:
        """The same, with intervals."""
        return [
            proportion(share, self.sample) if placement.any() else Estimate(1.0, (1.0, 1.0))
            for share, placement in zip(self.survivals(placements), placements, strict=True)
        ]

    def escape(self, place: int) -> Estimate | None:
        """The share of the errors at a place that its gate misses at first sight; `None` if none gets there."""
        steps = [step for step in self._pipeline.steps if step.place == place]
        missed = present = 0.0
        for entry, catches in self._catches.items():
            if met := [self._forms[entry][step.source] for step in steps if step.source in self._forms[entry]]:
                escaped = sum(count for forms, count in catches.items() if met[0] not in forms)
                missed += self._shares[entry] * escaped / catches.total()
                present += self._shares[entry]
        return proportion(missed / present, self.sample) if present else None
