"""Advise which tasks of a crew to gate."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Unpack

from crewai import Crew, Process, Task

from boundary_gate import SettingError
from boundary_gate.advisor import Advice, Stage
from boundary_gate.advisor.frameworks import AdviceOptions, advise_on

_DELEGATION = "Only the tasks' outputs count as handoffs, and not what coworkers answer within a task."


def advise_placement(
    crew: Any, stages: Sequence[str | Stage] | None = None, **options: Unpack[AdviceOptions]
) -> Advice:
    """Choose the tasks of a crew to gate. It runs none of them.

    A task goes by its name, or else by its agent's role, and `stages` gives settings for any of them.
    """
    if not isinstance(crew, Crew):
        raise SettingError(f"advise_placement takes a Crew, not {type(crew).__name__}")
    names = _names(crew.tasks)
    edges = [(names[author], names[reader]) for author, reader in sorted(_handoffs(crew.tasks))]
    delegates = crew.process == Process.hierarchical or any(agent.allow_delegation for agent in crew.agents)
    return advise_on(edges, stages, options, note=_DELEGATION if delegates else None)


def _names(tasks: Sequence[Task]) -> list[str]:
    """One that several tasks share gets each task's number."""
    names = [task.name or (task.agent.role.strip() if task.agent else "") or "task" for task in tasks]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} #{at}" for at, name in enumerate(names, 1)]


def _handoffs(tasks: Sequence[Task]) -> Iterator[tuple[int, int]]:
    """Whose output each task is given. With no `context`, that is all those before it, or none if it is async."""
    for at, task in enumerate(tasks):
        earlier = range(at)
        if isinstance(task.context, list):
            yield from ((other, at) for other in earlier if any(tasks[other] is each for each in task.context))
        elif task.context and not task.async_execution:
            yield from ((other, at) for other in earlier)
