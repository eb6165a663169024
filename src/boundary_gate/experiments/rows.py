"""The rows of an experiment's results."""

from boundary_gate.experiments.records import Injection
from boundary_gate.experiments.stats import Mean, Rate
from boundary_gate.experiments.storage import Frozen
from boundary_gate.experiments.tracing import Form


class Detection(Frozen):
    """One detector at one stage."""

    detector: str
    stage: str
    detected: Rate
    """Of the planted errors, those that it flagged here, as stated or in a figure computed from them."""
    by_kind: dict[str, Rate]
    false_alarms: Rate
    """Of the figures at this stage of the runs with nothing planted, those that it flagged."""
    unreadable: int
    """The replies that were not in the form asked for. They count neither way."""


class Trajectory(Frozen):
    """One error, stage by stage, in the run where detectors only watch."""

    task: str
    error: Injection
    forms: tuple[Form, ...]
    detected: dict[str, tuple[bool | None, ...]]


class Survival(Frozen):
    """One way of gating."""

    arm: str
    surviving: Rate
    """Of the planted errors, those that the final text still states. This is the paper's measure."""
    surviving_or_derived: Rate
    """Those, and the errors that live on only in a figure computed from them."""
    unflagged: Rate
    """The errors that survive, and that no gate flagged on the way."""
    by_kind: dict[str, Rate]
    error_free: Rate
    """Of the runs, those that delivered a final text with no surviving error."""
    blocked: Rate
    """Of the runs, those that delivered nothing."""
    false_alarms: Rate
    """Of the runs with nothing planted, those in which a gate of this arm flags a figure."""
    retries: int = 0
    """How often, over all the runs, a gate sent a text back to its author."""


class Consistency(Frozen):
    """How well the final texts of one arm agree with themselves, as the judge scores them from 1 to 5."""

    arm: str
    score: Mean
    """Over the texts that were delivered."""
    change: Mean | None
    """Its score less that with no gate, over the tasks that have both; `None` for that arm itself."""
    unreadable: int
    """The replies that held no score."""
