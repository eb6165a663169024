"""Fit the model for each fold, and for all the data, and score each case with a model that never saw its sources."""

import multiprocessing
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from boundary_gate import Report
from boundary_gate.engine.arrays import Array
from boundary_gate.engine.checker import Checker
from boundary_gate.engine.features.rivalry import finalists
from boundary_gate.engine.scorer import NONE, Batch, Model, Network, Thresholds, log_shares
from boundary_gate.evaluation.cases import Case
from boundary_gate.evaluation.metrics import Result, is_right_fix, overlapping, results_of, widened
from train.data import FOLDS, Group, indexes_of, kind_of, may_train_on
from train.examples import Examples, Job, drill_examples, examples_of, joined
from train.fitting import fit

A = TypeVar("A")
B = TypeVar("B")
_DISTRACTED = 0.12  # the share of sources that get an unrelated one beside them
_DRILLS = 900  # sources
_MINIMAL = 3  # how much more the minimal pairs weigh in the second pass
_LARGE = 1500  # figures of a suite
_SMALL = 20_000  # bytes
_SHAPES = {"first": ((48, 24), 3), "ranker": ((96, 48), 5), "judge": ((80, 32), 7)}
"""The widths of each network's hidden layers, and its epochs."""
_work: Callable[[Any], Any]


def _call(item: object) -> object:
    return _work(item)


def on_all_cores(work: Callable[[A], B], items: Iterable[A], chunk: int = 1) -> Iterator[B]:
    """Workers are forked, so they share this process's arrays."""
    global _work
    _work = work
    with multiprocessing.get_context("fork").Pool() as pool:
        yield from pool.imap(_call, items, chunk)


def fold_masks(groups: Sequence[Group]) -> list[Array]:
    """For each fold, the groups that share no source or company with any case in it."""
    held = [set().union(*(group.families for group in groups if group.fold == fold)) for fold in range(FOLDS)]
    return [np.array([group.families.isdisjoint(each) for group in groups]) for each in held]


def extract(groups: Sequence[Group], first: Sequence[Network] | None, cache_dir: Path, seed: int) -> Examples:
    """`first` holds each fold's network for the first pass."""
    usable = [
        group for group in groups if all(map(may_train_on, group.cases)) and group.paths[0].stat().st_size < _SMALL
    ]
    others = [[group.paths[0] for group in usable if group.fold == fold] for fold in range(FOLDS)]

    def work(number: int) -> Examples | None:
        group, draw = groups[number], random.Random(f"{seed} {number}")
        other = draw.choice(others[group.fold]) if others[group.fold] and draw.random() < _DISTRACTED else None
        other = None if other and Group((other,), []).families <= group.families else other
        return examples_of(Job(number, group, other, (first and first[group.fold]) or None, cache_dir, seed))

    numbers = [number for number, group in enumerate(groups) if any(map(may_train_on, group.cases))]
    return joined([each for each in on_all_cores(work, numbers, 8) if each])


def with_drills(examples: Examples, groups: Sequence[Group], first: Sequence[Network], seed: int) -> Examples:
    """Add the plain cases that a verdict must be sure of. The first pass only links figures, and does without."""
    hosts = random.Random(seed).choices(range(len(groups)), k=_DRILLS)

    def work(number: int) -> Examples:
        job = Job(hosts[number], Group((), []), None, first[groups[hosts[number]].fold], Path(), seed)
        return drill_examples(job, number)

    weight = examples.weight * np.where(examples.suite == "minimal", _MINIMAL, 1)
    return joined([replace(examples, weight=weight), *on_all_cores(work, range(_DRILLS), 16)])


def fit_first(examples: Examples, weights: Sequence[Array], seed: int) -> list[Network]:
    batch = examples.candidates.blind
    return list(on_all_cores(lambda weight: fit(batch, examples.targets, weight, *_SHAPES["first"], seed), weights))


class Second(NamedTuple):
    """The second pass's examples, with the rows that the ranker is fitted on set apart."""

    examples: Examples
    worded: Batch
    targets: dict[str, Array]


def prepare(examples: Examples) -> Second:
    """The ranker sees only candidates that were found by wording. Those found by value would give the answer away."""
    candidates = examples.candidates
    kept = candidates.worded | {NONE: np.ones(len(examples), bool)}
    # A twin follows the candidate that it copies, and the ranker cannot tell them apart.
    targets = {
        kind: examples.targets[kind] | np.roll(examples.targets[kind] & (candidates.key(kind, "twin") > 0), -1)
        for kind in candidates.values
    }
    targets[NONE] = examples.targets[NONE]
    return Second(
        examples,
        {kind: rows.take(kept[kind]) for kind, rows in candidates.blind.items()},
        {kind: each[kept[kind]] for kind, each in targets.items()},
    )


def fit_rankers(examples: Examples, weights: Sequence[Array], seed: int) -> list[Network]:
    second = prepare(examples)
    return list(
        on_all_cores(lambda weight: fit(second.worded, second.targets, weight, *_SHAPES["ranker"], seed), weights)
    )


def judged_rows(examples: Examples, rankers: Sequence[Network], fold: Array) -> tuple[Batch, dict[str, Array]]:
    """The judge's examples. Each is ranked by a ranker that never saw it, so the judge learns how far to trust one."""
    blind = examples.candidates.blind
    logits = {kind: np.zeros(len(rows.owner), np.float32) for kind, rows in blind.items()}
    figures = blind[NONE].matrix.astype(np.float32)
    for kind, rows in blind.items():
        for number, ranker in enumerate(rankers):
            at = np.flatnonzero(fold[rows.owner] == number)
            for some in np.array_split(at, len(at) // 100_000 + 1):
                logits[kind][some] = ranker[kind].logits(
                    figures, rows.matrix[some].astype(np.float32), rows.owner[some]
                )
    batch, rows_kept = finalists(examples.candidates, log_shares(logits, blind, examples.candidates.worded))
    return batch, {kind: examples.targets[kind][at] for kind, at in rows_kept.items()} | {NONE: examples.targets[NONE]}


def judges_emphasis(examples: Examples) -> Array:
    """Most minimal pairs that must stay unverified are settled by a veto, and would teach the judge to doubt."""
    minimal = np.where(np.isin(examples.label, ("U", "A")), 0.1, 2.0)
    return np.select([examples.suite == "minimal", examples.suite == "statements"], [minimal, 2.0], 1.0)


def fit_judges(rows: tuple[Batch, dict[str, Array]], weights: Sequence[Array], seed: int) -> list[Network]:
    return list(on_all_cores(lambda weight: fit(*rows, weight, *_SHAPES["judge"], seed), weights))


class Odds(NamedTuple):
    """A labelled figure's probabilities, before any threshold."""

    suite: str
    label: str
    right: float
    wrong: float
    fixable: float
    fixed: bool
    """Whether the correction that it would get is right."""


def check_case(checker: Checker, case: Case) -> tuple[list[Result], list[Odds]]:
    reports: list[Report] = []
    results, odds = list[Result](), list[Odds]()
    for number, stage in enumerate(case.stages):
        judged = checker.judge(stage.text, checker.context(None, reports))
        reports.append(Report(text=stage.text, findings=tuple(each.finding for each in judged)))
        results += results_of(case, number, reports[-1].findings)
        spans = [(each.figure.start, each.figure.end) for each in judged]
        for label in stage.claims:
            if (at := overlapping(label, spans)) is None:
                odds.append(Odds(case.suite, label.label, 0, 0, 0, False))
                continue
            figure, ruling = judged[at].figure, judged[at].ruling
            fix = ruling.if_wrong and ruling.if_wrong.correction(figure, stage.text)[0]
            fixed = bool(fix and label.correct and is_right_fix(fix, *widened(stage.text, label, *spans[at])))
            counts = bool(fix) and (bool(label.correct) or label.label not in "FX")
            odds.append(Odds(case.suite, label.label, ruling.right, ruling.wrong, ruling.fixable * counts, fixed))
    return results, odds


def check(
    groups: Sequence[Group], model_for: Callable[[Group], Model], cache_dir: Path
) -> tuple[list[Result], list[Odds]]:
    def work(number: int) -> list[tuple[list[Result], list[Odds]]]:
        group = groups[number]
        checker = Checker(indexes_of(group.paths, cache_dir), model=model_for(group))
        return [check_case(checker, case) for case in group.cases]

    found = [
        each for part in on_all_cores(work, [at for at, group in enumerate(groups) if group.cases], 8) for each in part
    ]
    return [result for results, _ in found for result in results], [each for _, odds in found for each in odds]


def left_out(
    groups: Sequence[Group],
    examples: Examples,
    first: Sequence[Network],
    thresholds: Thresholds,
    cache_dir: Path,
    seed: int,
) -> list[Result]:
    """Score each large suite with a ranker and a judge that were fitted without it, and without its sources."""
    kinds = np.array([kind_of(suite) for suite in examples.suite.tolist()])
    scored = {kind_of(case.suite) for group in groups for case in group.cases}
    large = [kind for kind in sorted(scored) if (kinds == kind).sum() >= _LARGE]
    second = prepare(examples)

    def work(kind: str) -> list[Result]:
        weight = examples.weight * ~np.isin(examples.group, examples.group[kinds == kind])
        # The judge is fitted on half of the sources, as the ranker of the other half sees them.
        halves = weight * (examples.group % 2 == 0), weight * (examples.group % 2 == 1)
        ranker = fit(second.worded, second.targets, halves[0], *_SHAPES["ranker"], seed)
        judge = fit(*judged_rows(examples, [ranker], 0 * examples.group), halves[1], *_SHAPES["judge"], seed)
        results = []
        for group in groups:
            if cases := [
                case.model_copy(update={"suite": kind}) for case in group.cases if kind_of(case.suite) == kind
            ]:
                model = Model({"first": first[group.fold], "ranker": ranker, "judge": judge}, thresholds)
                checker = Checker(indexes_of(group.paths, cache_dir), model=model)
                results += [result for case in cases for result in check_case(checker, case)[0]]
        return results

    return [result for results in on_all_cores(work, large) for result in results]
