"""What an experiment records: all that its analysis needs, with no model and no source."""

from decimal import Decimal
from typing import Literal, Self, TypeAlias

from pydantic import Field, model_validator

from boundary_gate.experiments.storage import Frozen, Stored

Kind: TypeAlias = Literal["shift", "period", "row", "scale"]
Span: TypeAlias = tuple[int, int]

GATE = "gate"
NEAREST = "nearest value"
NEAREST_WITH_KEY = "nearest value, with the answer key"
NO_GATE, END_LOGS, END_ACTS, EVERY = "no gate", "end check, logging", "end check, acting", "gate at every handoff"
CLEAN = "nothing planted"


class Injection(Frozen):
    """One planted error. Its span is in the first stage's text, as it was handed on."""

    kind: Kind
    start: int
    end: int
    label: str
    original: str
    injected: str
    original_value: Decimal
    injected_value: Decimal
    taken_from: str | None = None
    """For a wrong period or row, the source's figure that was put in."""


class Output(Frozen):
    """What one agent wrote, and what each detector flagged in it."""

    text: str
    flags: dict[str, tuple[Span, ...] | None] = Field(default_factory=dict)
    """`None` for a judge whose reply could not be read."""


class Guarded(Frozen):
    """A run in which the gate acted."""

    outputs: tuple[Output, ...]
    """The texts that the gate checked, with any that it sent back."""
    final: str | None
    """What the reader got; `None` if the gate blocked the run."""
    retries: int = 0
    """How often it sent a text back to its author."""


class Trial(Frozen):
    """One task, run with and without errors."""

    task: str
    injections: tuple[Injection, ...] = Field(min_length=1)
    clean: tuple[Output, ...]
    """The run with nothing planted, which shows false alarms."""
    injected: tuple[Output, ...]
    """The run with errors, where detectors watch and change nothing."""
    clean_end: Output | None = None
    """The clean run's last text, as seen by a gate that is shown no earlier one."""
    end_check: Guarded | None = None
    every_handoff: Guarded | None = None
    consistency: dict[str, float | None] = Field(default_factory=dict)
    """The judge's score for the final text of each run that delivered one; `None` if its reply could not be read."""


class Recording(Stored):
    """A finished experiment."""

    pipeline: str
    seed: int
    policy: str
    experiments: tuple[int, ...]
    stages: tuple[str, ...] = Field(min_length=1)
    detectors: tuple[str, ...]
    """Those that watched every stage."""
    sceptics: tuple[str, ...]
    """Those that read the first stage only."""
    trials: tuple[Trial, ...] = Field(min_length=1)
    skipped: dict[str, str]
    """Why each other task was left out."""
    warnings: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check_complete(self) -> Self:
        for trial in self.trials:
            gated = (trial.clean_end, trial.end_check, trial.every_handoff) if 3 in self.experiments else ()
            if None in gated or not all(map(self._is_whole, (trial.clean, trial.injected))):
                raise ValueError(f"the task {trial.task!r} lacks a stage, a detector or a run")
        return self

    def _is_whole(self, run: tuple[Output, ...]) -> bool:
        return (
            len(run) == len(self.stages)
            and all({GATE, *self.detectors} <= output.flags.keys() for output in run)
            and set(self.sceptics) <= run[0].flags.keys()
        )
