"""Attach a gate to tasks."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, Unpack, cast

from crewai import Task, TaskOutput

from boundary_gate import Gate, SettingError
from boundary_gate.adapters._options import Options
from boundary_gate.adapters.crewai._gates import TaskGate, gate_among
from boundary_gate.adapters.crewai._hooks import install

T = TypeVar("T", bound=Task | Callable[..., Any])


def gated(gate: Gate, **options: Unpack[Options]) -> Callable[[T], T]:
    """Gate a `Task`, or the one that a function returns. In a `@CrewBase` class, put it below `@task`.

    A run is one kickoff. The `sources` function is given its inputs.
    """
    task_gate = TaskGate(gate, options)

    def decorate(target: T) -> T:
        if isinstance(target, Task):
            return cast(T, _attach(target, task_gate))
        if getattr(target, "is_task", False):
            raise SettingError("put @gated(gate) below @task: above it, CrewAI would leave the task out of the crew")
        if not callable(target):
            raise SettingError(f"gated takes a Task or a function that returns one, not {type(target).__name__}")

        @functools.wraps(target)
        def make(*args: Any, **kwargs: Any) -> Task:
            return _attach(target(*args, **kwargs), task_gate)

        @functools.wraps(target)
        async def make_async(*args: Any, **kwargs: Any) -> Task:
            return _attach(await target(*args, **kwargs), task_gate)

        return cast(T, make_async if inspect.iscoroutinefunction(target) else make)

    return decorate


def gate_tasks(tasks: Iterable[Task], gate: Gate, **options: Unpack[Options]) -> list[Task]:
    """Gate each task in place, and return them to build a crew from."""
    task_gate = TaskGate(gate, options)
    return [_attach(task, task_gate) for task in tasks]


def task_callback(gate: Gate, **options: Unpack[Options]) -> Callable[[TaskOutput], None]:
    """A gate for `Task(callback=)` or `Crew(task_callback=)`. It cannot retry."""
    task_gate = TaskGate(gate, options)
    task_gate.boundary.refuse_retry("task_callback", "gated(gate) or gate_tasks")
    install()
    return task_gate.callback


def _attach(task: Any, task_gate: TaskGate) -> Task:
    if not isinstance(task, Task):
        raise SettingError(f"only a Task can be gated, not {type(task).__name__}")
    several: Any = task.guardrails or []
    own: list[Any] = list(several) if isinstance(several, list | tuple) else [several]
    if gate_among(*own):
        raise SettingError(f"the task {task.name or task.description[:40]!r} already has a gate, and takes only one")
    install()
    # CrewAI discards `guardrail` once `guardrails` is set.
    own = [*filter(None, [task.guardrail]), *own, task_gate.guardrail]
    task.guardrails = own
    gate = task_gate.boundary.gate
    if gate.on_fail == "retry":
        task.guardrail_max_retries = max(task.guardrail_max_retries, gate.max_retries)
    # The list that CrewAI runs is made by this validator, which an assignment does not call.
    cast(Any, task).ensure_guardrails_is_list_of_callables()
    return task
