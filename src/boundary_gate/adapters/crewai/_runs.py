"""Keep track of each kickoff. A guardrail is told neither its task nor its run, and crews are copied."""

import weakref
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from crewai import CrewOutput, Task, TaskOutput
from crewai.context import get_current_task_id
from crewai.utilities.crew.crew_context import get_crew_context

from boundary_gate import Report, SettingError
from boundary_gate.adapters._handoff import Handoff, Stored, Trail, restored

V = TypeVar("V")


@dataclass
class Run:
    """One kickoff."""

    inputs: dict[str, Any] = field(default_factory=dict)
    trail: Trail = field(default_factory=Trail)
    steps: dict[str, "Step"] = field(default_factory=dict)


@dataclass
class Step:
    """One execution of a task."""

    task: Task
    run: Run
    reports: list[Stored] = field(default_factory=list)
    handoff: Handoff | None = None
    sent_back: int = 0
    """How often the guardrail has refused an answer, for the gate or for one of the user's guardrails."""


class _Attached(Generic[V]):
    """Values that last as long as the objects they belong to, which have no field for them and no hash."""

    def __init__(self) -> None:
        self._values: dict[int, V] = {}

    def get(self, owner: object) -> V | None:
        return self._values.get(id(owner))

    def set(self, owner: object, value: V) -> None:
        self._values[id(owner)] = value
        weakref.finalize(owner, self._values.pop, id(owner), None)


# CrewAI makes a new crew context for each kickoff, and carries it into that kickoff's threads.
_kickoffs: _Attached[Run] = _Attached()
_outside_kickoff: ContextVar[Run | None] = ContextVar("outside_kickoff", default=None)
_reports: _Attached[list[Stored]] = _Attached()


def begin_run(inputs: dict[str, Any], run_id: str) -> None:
    if (kickoff := get_crew_context()) is not None:
        _kickoffs.set(kickoff, Run(inputs, Trail(run_id=run_id)))


def begin_step(task: Task) -> None:
    run = _kickoffs.get(get_crew_context())
    if run is None:  # a replay, or a task executed alone
        _outside_kickoff.set(run := Run())
    run.steps[str(task.id)] = Step(task, run)


def current_step() -> Step | None:
    run = _kickoffs.get(get_crew_context()) or _outside_kickoff.get()
    return run.steps.get(get_current_task_id() or "") if run else None


def keep(step: Step, handoff: Handoff) -> None:
    """Add a forwarded handoff to its task and its run."""
    step.reports += handoff.reports
    step.run.trail.reports += handoff.reports


def attach(output: TaskOutput, stored: list[Stored]) -> None:
    _reports.set(output, stored)


def reports(result: CrewOutput | TaskOutput) -> list[Report]:
    """The reports on a kickoff's result or on one task's output, in task order."""
    if not isinstance(result, CrewOutput | TaskOutput):
        raise SettingError(f"reports takes a CrewOutput or a TaskOutput, not {type(result).__name__}")
    outputs = result.tasks_output if isinstance(result, CrewOutput) else [result]
    return restored(report for output in outputs for report in _reports.get(output) or ())
