"""The Markov model of a pipeline with one path, as the arrays that its search needs."""

from collections.abc import Sequence

import numpy as np

from boundary_gate.advisor.forms import FORMS, RATE_OF_FORM, first_form, next_form
from boundary_gate.advisor.goal import Flags, Floats
from boundary_gate.advisor.pipeline import Pipeline, Turn


class Chain:
    """Survival as a product of escape rates. Handoff `i` follows stage `i`."""

    def __init__(self, pipeline: Pipeline, rates: Sequence[float]) -> None:
        stages, entries, one_hot = list(pipeline.stages.values()), pipeline.entries(), np.eye(len(FORMS))
        self.shares: Floats = np.array([entries.get(Turn(stage.name), 0.0) for stage in stages])
        """The share of all errors that enters at each stage."""
        self.births: Floats = one_hot[[first_form(stage) for stage in stages]]
        """The form in which each stage's own errors leave it."""
        self.transitions = [one_hot[[next_form(form, stage) for form in FORMS]] for stage in stages]
        self.rates: Floats = np.array(rates, dtype=float)[RATE_OF_FORM]
        self.forms: Floats = np.zeros((len(stages), len(stages), len(FORMS)))
        """`forms[i, j]` is the form, after stage `i`, of an error from stage `j`; zeros if it has yet to enter."""
        for index, transition in enumerate(self.transitions):
            self.forms[index, :index] = self.forms[index - 1, :index] @ transition
            self.forms[index, index] = self.births[index]
        self.log_escapes: Floats = self.forms[:-1] @ np.log(self.rates)
        """By handoff, and by the stage at which the error entered."""

    def survivals(self, placements: Flags) -> Floats:
        """The share of errors that gets past each placement."""
        survival: Floats = np.exp(placements @ self.log_escapes) @ self.shares
        return survival
