"""Check many recorded runs, in this process, on several cores or on any executor."""

import copy
import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from functools import cache
from typing import Any, Protocol, TypeAlias

from boundary_gate.batch.runs import Problem, Run, read_runs
from boundary_gate.batch.spread import AgentSummary, HandoffResult, RunResult, Summary, TracedError, by_agent, trace
from boundary_gate.gate import kept, settings
from boundary_gate.gate.core import Gate
from boundary_gate.gate.settings import FilePath
from boundary_gate.model.errors import GateError, SettingError, SourceError
from boundary_gate.model.printable import one_line
from boundary_gate.reporting.report import Report

__all__ = ["AgentSummary", "HandoffResult", "Problem", "RunResult", "Summary", "TracedError", "audit_runs"]

_Outcome: TypeAlias = RunResult | Problem
_MOST_RUNS_A_TASK = 50
_TASKS_A_CORE = 4
_worker_gate: Gate  # set in each process of our own pool


class _Scattered(Protocol):
    """A gate that the workers already hold, such as the future that Dask's `scatter` returns."""

    def result(self) -> Any: ...


def audit_runs(
    gate: Gate | _Scattered,
    runs: FilePath | Iterable[Mapping[str, Any]],
    *,
    workers: int = 1,
    executor: Executor | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> Summary:
    """Check each run's handoffs in order, and sum up where errors start and how far they travel.

    Args:
        gate: The gate. With `executor`, it may be a future that the executor turns into the gate on each worker.
        runs: A JSON Lines file of runs, an audit log, or dicts of either form.
        workers: How many processes to start. Each receives the sources once.
        executor: Where to run instead. It is left open.
        on_progress: Called with the number of runs done and the total.
    """
    if settings.count("workers", workers, least=1) > 1 and executor:
        raise SettingError("give workers or an executor, not both")
    local = gate.result() if executor and hasattr(gate, "result") else gate
    if not isinstance(local, Gate):
        raise settings.invalid("gate", "a Gate, or with an executor a future of one", local)
    todo, problems = read_runs(runs)
    if not local.sources and not any(handoff.sources for run in todo for handoff in run.handoffs):
        raise SourceError("There is no source to check against: give one, or a log written with log_sources=True.")
    warnings = tuple(dict.fromkeys(warning for source in local.sources for warning in source.warnings))
    if gate is local:
        gate = copy.copy(local)
        gate._on_decision = None  # never called here, and it may not pickle

    results = []
    done = 0
    for outcomes in _outcomes(gate, todo, workers, executor):
        results += [outcome for outcome in outcomes if isinstance(outcome, RunResult)]
        problems += [outcome for outcome in outcomes if isinstance(outcome, Problem)]
        done += len(outcomes)
        if on_progress:
            on_progress(done, len(todo))
    results.sort(key=lambda result: result.line)
    problems.sort(key=lambda problem: problem.line)
    return Summary(agents=by_agent(results), runs=tuple(results), problems=tuple(problems), warnings=warnings)


def _outcomes(gate: Any, runs: Sequence[Run], workers: int, executor: Executor | None) -> Iterator[list[_Outcome]]:
    if executor:
        yield from _gather(lambda chunk: executor.submit(_check_runs, gate, chunk), runs, os.cpu_count() or 1)
    elif workers == 1 or len(runs) < 2:
        yield from (_check_runs(gate, [run]) for run in runs)
    else:
        # Forking is unsafe once a thread runs, and a progress bar is one.
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(min(workers, len(runs)), context, _receive, (gate,)) as pool:
            yield from _gather(lambda chunk: pool.submit(_check_received, chunk), runs, workers)


def _gather(submit: Callable[[Sequence[Run]], Any], runs: Sequence[Run], cores: int) -> Iterator[list[_Outcome]]:
    size = max(1, min(_MOST_RUNS_A_TASK, len(runs) // (cores * _TASKS_A_CORE)))
    chunks = (runs[start : start + size] for start in range(0, len(runs), size))
    tasks = {submit(chunk): chunk for chunk in chunks}
    try:
        for task in as_completed(tasks):
            error = task.exception()  # a worker was lost; what the others found still stands
            yield [_problem(run, error) for run in tasks[task]] if error else task.result()
    finally:
        for task in tasks:
            task.cancel()


def _receive(gate: Gate) -> None:
    global _worker_gate
    _worker_gate = gate


def _check_received(runs: Sequence[Run]) -> list[_Outcome]:
    return _check_runs(_worker_gate, runs)


def _check_runs(gate: Gate, runs: Sequence[Run]) -> list[_Outcome]:
    return [_check_run(gate, run) for run in runs]


def _check_run(gate: Gate, run: Run) -> _Outcome:
    reports: list[Report] = []
    try:
        read = cache(kept.restored)
        for name, value, sources, premises, _ in run.handoffs:
            current, superseded = ([read(each) for each in sources if each.superseded is old] for old in (False, True))
            reports.append(gate._checker(name, tuple(reports), gate._grounds(current, superseded, premises))(value))
        return trace(run, reports)
    except Exception as error:  # whatever one record sets off, the rest go on
        return _problem(run, error)


def _problem(run: Run, error: BaseException) -> Problem:
    message = str(error) if isinstance(error, GateError) else f"could not be checked: {type(error).__name__}: {error}"
    return Problem(line=run.line, message=one_line(message))
