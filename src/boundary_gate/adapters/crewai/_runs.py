"""Keep track of each kickoff. A guardrail is told neither its task nor its run, and crews are copied."""

import weakref
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from crewai import CrewOutput, Task, TaskOutput
from crewai.context import get_current_task_id
from crewai.flow.flow_context import current_flow_id
from crewai.utilities.crew.crew_context import get_crew_context
from crewai.utilities.string_utils import sanitize_tool_name

from boundary_gate import Report, SettingError
from boundary_gate.adapters._handoff import KEY, Handoff, Stored, Trail, restored
from boundary_gate.adapters._tools import ToolResult

V = TypeVar("V")


@dataclass
class Run:
    """One kickoff."""

    inputs: dict[str, Any] = field(default_factory=dict)
    trail: Trail = field(default_factory=Trail)
    steps: dict[str, "Step"] = field(default_factory=dict)
    _failures: dict[int, list[Any]] = field(default_factory=dict)

    def add(self, result: ToolResult, failures: list[Any] | None) -> None:
        """`failures` is the list in which CrewAI will record the call, after its hooks, if it has failed."""
        self.trail.tool_results.append(result)
        self._failures[id(failures)] = [] if failures is None else failures

    def without_failures(self) -> Trail:
        """The trail, without any result that turned out to be a tool's failure."""
        records = [record for failures in list(self._failures.values()) for record in failures if record.message]
        for result in list(self.trail.tool_results):
            if any(sanitize_tool_name(r.tool_name) == result.tool and r.message in result.blocks[0] for r in records):
                self.trail.tool_results.remove(result)
        return self.trail


@dataclass
class Step:
    """One execution of a task."""

    task: Task
    run: Run
    crew: Any = None
    reports: list[Stored] = field(default_factory=list)
    handoff: Handoff | None = None
    sent_back: int = 0
    """How often the guardrail has refused an answer, for the gate or for one of the user's guardrails."""
    calls_sent_back: int = 0
    refused: dict[tuple[str, str], str | Exception] = field(default_factory=dict)
    """The feedback on each call that was kept from running, or the error that must stop the run."""
    save_answer: Callable[[str], None] | None = None
    """Saves the last answer to the crew's memory, as the gate forwards it."""
    last_token: tuple[Any, Any] | None = None
    """The model and the event of the last token that was kept out of the stream."""
    called_back: list[object] = field(default_factory=list)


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


def begin_run(inputs: dict[str, Any], run_id: str) -> None:
    if (kickoff := get_crew_context()) is not None:
        _kickoffs.set(kickoff, Run(inputs, Trail(run_id=run_id, thread_id=current_flow_id.get())))


def begin_step(task: Task, agent: Any) -> None:
    run = _kickoffs.get(get_crew_context())
    if run is None:  # a replay, or a task executed alone
        _outside_kickoff.set(run := Run())
    run.steps[str(task.id)] = Step(task, run, getattr(agent, "crew", None))
    # The user's words reach an agent through these, with the kickoff's inputs filled in.
    words = [task.description, task.expected_output, *(getattr(agent, key, "") for key in ("goal", "backstory"))]
    run.trail.premises += map(str, words)


def current_step() -> Step | None:
    run = _kickoffs.get(get_crew_context()) or _outside_kickoff.get()
    return run.steps.get(get_current_task_id() or "") if run else None


def keep(step: Step, handoff: Handoff, text: str) -> None:
    """Add a forwarded handoff to its task, its run and the crew's memory."""
    step.reports += handoff.reports
    step.run.trail.reports += handoff.reports
    save, step.save_answer = step.save_answer, None
    if save:
        save(text)


def attach(output: TaskOutput, stored: list[Stored]) -> None:
    """Keep the reports among the output's private attributes, which a copy or a pickle keeps too."""
    object.__setattr__(output, "__pydantic_private__", {**(output.__pydantic_private__ or {}), KEY: stored})


def reports(result: CrewOutput | TaskOutput) -> list[Report]:
    """The reports on a kickoff's result or on one task's output, in task order."""
    if not isinstance(result, CrewOutput | TaskOutput):
        raise SettingError(f"reports takes a CrewOutput or a TaskOutput, not {type(result).__name__}")
    outputs = result.tasks_output if isinstance(result, CrewOutput) else [result]
    return restored(report for output in outputs for report in (output.__pydantic_private__ or {}).get(KEY, ()))
