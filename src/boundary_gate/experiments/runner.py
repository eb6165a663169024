"""Run the experiments over many tasks, and record them."""

import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, cast, get_args

from boundary_gate import Gate, GateError, SettingError, Source, SourceError
from boundary_gate.experiments import storage
from boundary_gate.experiments.analysis import RECORDING, analyse
from boundary_gate.experiments.client import Model, RefusedError
from boundary_gate.experiments.records import GATE, NEAREST, NEAREST_WITH_KEY, Kind, Recording, Trial
from boundary_gate.experiments.relay import Pipeline
from boundary_gate.experiments.results import Results
from boundary_gate.experiments.storage import FilePath, Journal
from boundary_gate.experiments.tasks import Task
from boundary_gate.experiments.trial import Plan, TaskRuns, UnfitTask

JOURNAL = "calls.jsonl"
_SOURCES_KEPT = 8

_Outcome = tuple[tuple[str, ...], Trial] | str
"""A task's stages and record, or why it was left out."""


def run_experiment(
    pipeline: Pipeline,
    tasks: Iterable[Task],
    folder: FilePath,
    *,
    gate: Gate | None = None,
    judge: Model | None = None,
    sceptics: Sequence[Model] = (),
    experiments: Sequence[int] | None = None,
    kinds: Sequence[str] = ("shift",),
    seed: int = 42,
    workers: int = 1,
    on_progress: Callable[[int, int], object] | None = None,
) -> Results:
    """Plant errors after a pipeline's first agent, and measure what becomes of them.

    Args:
        pipeline: A `PaperPipeline`, or a function of a `Task` and a `Handoff`.
        tasks: What to run it on.
        folder: Where calls and runs are recorded. A call that is recorded there is not made again.
        gate: The gate to measure; each task adds its sources. By default `Gate(on_fail="correct")`.
        judge: A model with no sources, which reads every stage in experiment 1 and scores final texts in 3.
        sceptics: The models that read the first stage in experiment 2.
        experiments: Some of 1, 2 and 3. By default 1 and 3, and 2 if there are sceptics.
        kinds: The errors to plant: "shift", which is the paper's, "period", "row" and "scale".
        seed: Fixes the errors, together with each task's id and text.
        workers: How many tasks run at once, in threads.
        on_progress: Called with the number of tasks done and the number in all.
    """
    tasks, gate = list(tasks), gate or Gate(on_fail="correct")
    _check_tasks(tasks, gate)
    if not callable(pipeline):
        raise SettingError(f"pipeline must be a function of a task and a handoff, not {type(pipeline).__name__}.")
    if not isinstance(seed, int) or not isinstance(workers, int) or workers < 1:
        raise SettingError(f"seed must be a whole number and workers 1 or more, not {seed!r} and {workers!r}.")
    chosen = _choose(
        "experiments", ((1, 2, 3) if sceptics else (1, 3)) if experiments is None else experiments, (1, 2, 3)
    )
    if (2 in chosen) != bool(sceptics):
        raise SettingError("Experiment 2 needs sceptics, and sceptics are for experiment 2: give both or neither.")
    if judge and chosen == (2,):
        raise SettingError("A judge is for experiments 1 and 3, and neither was chosen.")
    if 3 in chosen and gate.on_fail == "log":
        raise SettingError('Experiment 3 needs a gate that acts: use "correct", "annotate", "retry" or "block".')
    plan = Plan(
        pipeline=pipeline,
        gate=gate,
        judges=_labelled("judge", [judge] if judge else []),
        sceptics=_labelled("sceptic", sceptics),
        experiments=chosen,
        kinds=cast(Sequence[Kind], _choose("kinds", kinds, get_args(Kind))),
        seed=seed,
        journal=Journal(Path(folder, JOURNAL)),
    )
    worker, report = _Worker(plan), on_progress or (lambda *_: None)
    outcomes: dict[str, _Outcome] = {}
    report(0, len(tasks))
    with closing(worker.run_all(tasks, workers)) as finished:
        for task, outcome in zip(tasks, finished, strict=True):
            outcomes[task.id] = outcome
            report(len(outcomes), len(tasks))
    storage.save(Path(folder, RECORDING), _recording(plan, outcomes, sorted(worker.warnings)))
    return analyse(folder)


class _Worker:
    """Runs tasks, and keeps the last few sources read, since tasks often share a filing."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._read = lru_cache(_SOURCES_KEPT)(Source.from_file)
        self._reading = threading.Lock()
        self.warnings: set[str] = set()

    def run_all(self, tasks: Sequence[Task], workers: int) -> Generator[_Outcome, None, None]:
        if workers == 1:  # in the caller's own thread, where an interrupt ends a call at once
            yield from map(self._run, tasks)
            return
        with ThreadPoolExecutor(workers) as pool:
            try:
                yield from pool.map(self._run, tasks)
            finally:
                self._plan.journal.close()

    def _run(self, task: Task) -> _Outcome:
        try:
            with self._reading:
                own = [source if isinstance(source, Source) else self._read(Path(source)) for source in task.sources]
            sources = list(dict.fromkeys([*self._plan.gate.sources, *own]))
            self.warnings.update(warning for source in sources for warning in source.warnings)
            return TaskRuns(self._plan, replace(task, sources=sources), sources).run()
        except (SourceError, RefusedError, UnfitTask) as error:
            return str(error)


def _recording(plan: Plan, outcomes: dict[str, _Outcome], warnings: Sequence[str]) -> Recording:
    paths = Counter(outcome[0] for outcome in outcomes.values() if not isinstance(outcome, str))
    if not paths:
        task, cause = next(iter(outcomes.items()))
        raise GateError(f"No task could be measured. The first, {task!r}, was left out: {cause}")
    ((stages, _),) = paths.most_common(1)
    trials, skipped = [], {}
    for task, outcome in outcomes.items():
        if isinstance(outcome, str):
            skipped[task] = outcome
        elif outcome[0] != stages:
            skipped[task] = f"Its stages were {list(outcome[0])}, where most tasks had {list(stages)}."
        else:
            trials.append(outcome[1])
    return Recording(
        pipeline=plan.name,
        seed=plan.seed,
        policy=plan.gate.on_fail,
        experiments=tuple(plan.experiments),
        stages=stages,
        detectors=(GATE, NEAREST, NEAREST_WITH_KEY, *plan.judges) if 1 in plan.experiments else (),
        sceptics=tuple(plan.sceptics),
        trials=tuple(trials),
        skipped=skipped,
        warnings=tuple(warnings),
    )


def _check_tasks(tasks: Sequence[Task], gate: Gate) -> None:
    if not isinstance(gate, Gate):
        raise SettingError(f"gate must be a Gate, not {type(gate).__name__}.")
    if not tasks or not all(isinstance(task, Task) for task in tasks):
        raise SettingError("tasks must be one Task or more. To read them from a path, use load_tasks.")
    ((name, count),) = Counter(task.id for task in tasks).most_common(1)
    if count > 1:
        raise SettingError(f"{count} tasks have the id {name!r}. Each needs its own.")
    for task in tasks:
        if not task.sources and not gate.sources:
            raise SettingError(f"The task {task.id!r} has no sources, and the gate has none of its own.")


def _choose(what: str, chosen: Sequence[Any], known: Sequence[Any]) -> tuple[Any, ...]:
    """In a fixed order, so that the order given does not change the errors drawn."""
    if not isinstance(chosen, list | tuple) or not chosen or any(each not in known for each in chosen):
        raise SettingError(f"{what} must be a list of some of {', '.join(map(repr, known))}, not {chosen!r}.")
    return tuple(each for each in known if each in chosen)


def _labelled(role: str, models: Sequence[Model]) -> dict[str, Model]:
    if not isinstance(models, list | tuple) or not all(isinstance(model, Model) for model in models):
        raise SettingError("judge must be a Model, and sceptics a list of them.")
    labelled = {f"{role} {model.name}": model for model in models}
    if len(labelled) < len(models):
        raise SettingError(f"Two {role}s have the same name, so their results could not be told apart.")
    return labelled
