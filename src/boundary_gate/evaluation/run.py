"""Check every case of a folder, on all cores."""

import multiprocessing
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from boundary_gate.evaluation.cases import Case
from boundary_gate.evaluation.metrics import Result, results_of
from boundary_gate.gate import readings
from boundary_gate.gate.core import Gate
from boundary_gate.model.errors import GateError
from boundary_gate.reporting.report import Report

SWEEP = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_CASES_A_PROCESS = 20  # fewer are checked sooner than a process starts


@dataclass
class Evaluation:
    """What became of some cases."""

    cases: int = 0
    results: list[Result] = field(default_factory=list)
    lenient: list[Result] = field(default_factory=list)
    """The results at the lowest `refute_at` of the sweep, from which those at the others follow."""
    problems: list[str] = field(default_factory=list)


def _results(gate: Gate, case: Case) -> Iterator[Result]:
    reports: list[Report] = []
    for number, stage in enumerate(case.stages):
        reports.append(gate.check(stage.text, previous=tuple(reports)))
        yield from results_of(case, number, reports[-1].findings)


def _evaluate(folder: Path, options: Mapping[str, Any], cases: Sequence[Case]) -> Evaluation:
    """Cases with the same sources, which are read once."""
    found = Evaluation()
    try:
        sources = [readings.from_file(folder / "sources" / name) for name in cases[0].sources]
    except GateError as error:
        return Evaluation(problems=[f"{case.suite} case {case.id}: {error}" for case in cases])
    gates = Gate(sources, **options), Gate(sources, **{**options, "refute_at": SWEEP[0]})
    for case in cases:
        try:
            results, lenient = (list(_results(gate, case)) for gate in gates)
        except GateError as error:
            found.problems.append(f"{case.suite} case {case.id}: {error}")
            continue
        found.cases += 1
        found.results += results
        found.lenient += lenient
    return found


def evaluate(
    folder: Path, cases: Sequence[Case], options: Mapping[str, Any], jobs: int | None, advance: Callable[[int], object]
) -> Evaluation:
    """`options` are the gate's. `advance` is called with the number of cases as they are done."""
    Gate(**options)  # a bad option is one error, and not one for each case
    groups: dict[tuple[str, ...], list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.sources].append(case)
    work, whole = partial(_evaluate, folder, options), Evaluation()
    jobs = min(jobs or min(os.cpu_count() or 1, len(cases) // _CASES_A_PROCESS), len(groups))
    with ProcessPoolExecutor(max(jobs, 1), multiprocessing.get_context("spawn")) as pool:
        parts = pool.map(work, groups.values()) if jobs > 1 else map(work, groups.values())
        for group, part in zip(groups.values(), parts, strict=True):
            whole.cases += part.cases
            whole.results += part.results
            whole.lenient += part.lenient
            whole.problems += part.problems
            advance(len(group))
    return whole
