"""From recorded runs to results. It needs no model and no source."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from boundary_gate import SettingError
from boundary_gate.experiments import storage
from boundary_gate.experiments.records import (
    CLEAN,
    END_ACTS,
    END_LOGS,
    EVERY,
    GATE,
    NO_GATE,
    Guarded,
    Kind,
    Output,
    Recording,
    Trial,
)
from boundary_gate.experiments.results import Results
from boundary_gate.experiments.rows import Consistency, Detection, Survival, Trajectory
from boundary_gate.experiments.stats import Comparison, Outcomes, Rate, compare, mean, rate
from boundary_gate.experiments.storage import FilePath
from boundary_gate.experiments.tracing import Trace, Tracer, figures, overlaps

RECORDING = "runs.json"
_FEW_TASKS = 30
_SKIPS_SHOWN = 3


class _Fate(NamedTuple):
    """What became of one error under one way of gating."""

    stated: bool
    traced: bool
    flagged: bool


class _Arm(NamedTuple):
    """One task under one way of gating."""

    fates: list[_Fate]
    blocked: bool
    false_alarm: bool
    retries: int


class _Scored(NamedTuple):
    """One task."""

    trial: Trial
    trajectories: list[Trajectory]
    arms: dict[str, _Arm]
    by_chance: list[bool]


def analyse(path: FilePath) -> Results:
    """The results of a recorded experiment, from its folder or its runs.json."""
    file = Path(path)
    if file.is_dir():
        file /= RECORDING
        if not file.exists():
            raise SettingError(f"{path} holds no finished experiment: it has no {RECORDING}. Run or resume one there.")
    recording = storage.parse(Recording, storage.decode(storage.read(file), str(file)), str(file))
    tasks = [_score(trial) for trial in recording.trials]
    stages = list(enumerate(recording.stages))
    detection = [_detection(tasks, name, *stage) for name in recording.detectors for stage in stages]
    sceptics = [_detection(tasks, name, *stages[0]) for name in (GATE, *recording.sceptics) if recording.sceptics]
    return Results(
        pipeline=recording.pipeline,
        seed=recording.seed,
        policy=recording.policy,
        stages=recording.stages,
        tasks=len(tasks),
        skipped=recording.skipped,
        present={
            name: rate([[each.forms[at] != "absent" for each in task.trajectories] for task in tasks])
            for at, name in stages
        },
        detection=tuple(detection),
        sceptics=tuple(sceptics),
        survival=tuple(_survival(tasks, arm) for arm in tasks[0].arms if 3 in recording.experiments),
        consistency=tuple(_consistency(recording.trials)),
        comparisons=tuple(_comparisons(recording, tasks)),
        trajectories=tuple(each for task in tasks for each in task.trajectories),
        clean_flags=tuple(
            tuple(name for at, name in stages if trial.clean[at].flags[GATE]) for trial in recording.trials
        ),
        notes=tuple(_notes(recording, tasks, detection + sceptics)),
    )


def _score(trial: Trial) -> _Scored:
    tracers = [Tracer(trial, error) for error in trial.injections]
    trajectories = []
    for error, tracer in zip(trial.injections, tracers, strict=True):
        seen = [(output, tracer.trace(output.text)) for output in trial.injected]
        detected = {
            name: tuple(_hit(trace, output, name) for output, trace in seen if name in output.flags)
            for name in trial.injected[0].flags
        }
        forms = tuple(trace.form for _, trace in seen)
        trajectories.append(Trajectory(task=trial.task, error=error, forms=forms, detected=detected))

    def arm(run: Guarded, clean: Sequence[Output]) -> _Arm:
        alarm = any(output.flags.get(GATE) for output in clean)
        return _Arm([_fate(tracer, run) for tracer in tracers], run.final is None, alarm, run.retries)

    arms = {}
    if trial.clean_end and trial.end_check and trial.every_handoff:
        final = trial.injected[-1].text
        arms = {
            NO_GATE: arm(Guarded(outputs=(), final=final), []),
            END_LOGS: arm(Guarded(outputs=trial.end_check.outputs[:1], final=final), [trial.clean_end]),
            END_ACTS: arm(trial.end_check, [trial.clean_end]),
            EVERY: arm(trial.every_handoff, trial.clean[:-1]),
        }
    return _Scored(trial, trajectories, arms, [bool(tracer.trace(trial.clean[-1].text).stated) for tracer in tracers])


def _hit(trace: Trace, output: Output, detector: str) -> bool | None:
    flags = output.flags.get(detector)
    return None if flags is None else trace.hit_by(flags)


def _fate(tracer: Tracer, run: Guarded) -> _Fate:
    form = tracer.trace(run.final or "").form
    flagged = any(_hit(tracer.trace(output.text), output, GATE) for output in run.outputs)
    return _Fate(stated=form == "stated", traced=form != "absent", flagged=flagged)


def _detected(tasks: Sequence[_Scored], detector: str, at: int) -> Outcomes:
    return [[each.detected[detector][at] for each in task.trajectories] for task in tasks]


def _fates(tasks: Sequence[_Scored], arm: str, test: Callable[[_Fate], bool] = lambda fate: fate.stated) -> Outcomes:
    return [list(map(test, task.arms[arm].fates)) for task in tasks]


def _by_kind(tasks: Sequence[_Scored], outcomes: Outcomes) -> dict[str, Rate]:
    paired = [list(zip(task.trial.injections, row, strict=True)) for task, row in zip(tasks, outcomes, strict=True)]
    planted = {error.kind for task in tasks for error in task.trial.injections}
    return {
        kind: rate([[outcome for error, outcome in task if error.kind == kind] for task in paired])
        for kind in get_args(Kind)
        if kind in planted
    }


def _detection(tasks: Sequence[_Scored], detector: str, at: int, stage: str) -> Detection:
    detected = _detected(tasks, detector, at)
    alarms = [
        [overlaps((claim.start, claim.end), flags) for claim in figures(task.trial.clean[at].text)]
        for task in tasks
        if (flags := task.trial.clean[at].flags[detector]) is not None
    ]
    runs = [run for task in tasks for run in (task.trial.clean, task.trial.injected)]
    return Detection(
        detector=detector,
        stage=stage,
        detected=rate(detected),
        by_kind=_by_kind(tasks, detected),
        false_alarms=rate(alarms),
        unreadable=sum(run[at].flags[detector] is None for run in runs),
    )


def _survival(tasks: Sequence[_Scored], arm: str) -> Survival:
    runs = [task.arms[arm] for task in tasks]
    return Survival(
        arm=arm,
        surviving=rate(_fates(tasks, arm)),
        surviving_or_derived=rate(_fates(tasks, arm, lambda fate: fate.traced)),
        unflagged=rate(_fates(tasks, arm, lambda fate: fate.stated and not fate.flagged)),
        by_kind=_by_kind(tasks, _fates(tasks, arm)),
        error_free=rate([[not run.blocked and not any(fate.stated for fate in run.fates)] for run in runs]),
        blocked=rate([[run.blocked] for run in runs]),
        false_alarms=rate([[run.false_alarm] for run in runs]),
        retries=sum(run.retries for run in runs),
    )


def _consistency(trials: Sequence[Trial]) -> Iterator[Consistency]:
    for arm in (CLEAN, NO_GATE, END_ACTS, EVERY) if any(trial.consistency for trial in trials) else ():
        pairs = [(each.consistency[arm], each.consistency.get(NO_GATE)) for each in trials if arm in each.consistency]
        scores = [own for own, _ in pairs if own is not None]
        changes = [own - ungated for own, ungated in pairs if own is not None and ungated is not None]
        yield Consistency(
            arm=arm,
            score=mean(scores),
            change=None if arm == NO_GATE else mean(changes),
            unreadable=len(pairs) - len(scores),
        )


def _comparisons(recording: Recording, tasks: Sequence[_Scored]) -> Iterator[Comparison]:
    def at(detector: str, stage: int) -> tuple[str, Outcomes]:
        return f"{detector} at {recording.stages[stage]}", _detected(tasks, detector, stage)

    for detector in recording.detectors:
        yield from compare(1, at(detector, -1), at(detector, 0))
    for detector in recording.detectors[1:]:
        yield from compare(1, at(GATE, 0), at(detector, 0))
    for sceptic in recording.sceptics:
        yield from compare(2, at(GATE, 0), at(sceptic, 0))
    if 3 in recording.experiments:
        for first, second in ((END_ACTS, NO_GATE), (EVERY, NO_GATE), (EVERY, END_ACTS)):
            yield from compare(3, (first, _fates(tasks, first)), (second, _fates(tasks, second)))


def _notes(recording: Recording, tasks: Sequence[_Scored], rows: Sequence[Detection]) -> Iterator[str]:
    yield "Brackets hold 95% bootstrap intervals over tasks."
    if len(tasks) < _FEW_TASKS:
        yield f"With fewer than {_FEW_TASKS} tasks the intervals are too narrow, most of all at 0% and 100%."
    yield "False alarms are flags in runs with nothing planted. They include any true errors of the agents' own."
    if chance := sum(hit for task in tasks for hit in task.by_chance):
        yield f"For {chance:,} of the errors, the run with nothing planted also ends with a figure within 2% of it."
    for detector in dict.fromkeys(row.detector for row in rows):
        if unreadable := sum(row.unreadable for row in rows if row.detector == detector):
            yield f"{unreadable:,} of the replies of {detector} could not be read, and count neither way."
    if unscored := sum(score is None for task in tasks for score in task.trial.consistency.values()):
        yield f"{unscored:,} of the judge's consistency scores could not be read, and are left out."
    if recording.policy == "retry" and 3 in recording.experiments:
        yield "A retry flatters the first gate: the errors were not its agent's own, so any rewrite may drop them all."
    for task, cause in list(recording.skipped.items())[:_SKIPS_SHOWN]:
        yield f"Left out {task!r}: {cause}"
    if len(recording.skipped) > _SKIPS_SHOWN:
        yield f"Left out {len(recording.skipped) - _SKIPS_SHOWN:,} more: see skipped in the JSON."
    yield from (f"Not read: {warning}" for warning in recording.warnings)
