"""Score each case with a model that never saw its sources."""

import random
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boundary_gate import Report
from boundary_gate.engine.checker import Checker
from boundary_gate.engine.scorer import Model, Network, Thresholds
from boundary_gate.evaluation.cases import Case
from boundary_gate.evaluation.metrics import Result, is_right_fix, overlapping, results_of, widened
from train.boosting import fit_forest
from train.cutting import cut_sources
from train.data import Group, indexes_of, kind_of, may_train_on
from train.examples import Examples
from train.fitting import fit
from train.pipeline import SHAPES, judged_rows, prepare, summaries
from train.workers import on_all_cores

_LARGE = 1500  # figures of a suite
_WITH_ABSENT = ("ragtruth", "cochrane", "trials", "fetaqa", "tables", "hitab", "summaries")
_TURNS = 4  # in which the large suites are left out


class Odds(NamedTuple):
    """A labelled figure's probabilities, before any threshold."""

    suite: str
    label: str
    right: float
    wrong: float
    fixable: float
    fixed: bool
    """Whether the correction that it would get is right."""
    is_of_run: bool = False


def check_case(checker: Checker, case: Case) -> tuple[list[Result], list[Odds]]:
    reports: list[Report] = []
    results, odds, is_of_run = list[Result](), list[Odds](), len(case.stages) > 1
    for number, stage in enumerate(case.stages):
        judged = checker.judge(stage.text, checker.context(None, reports))
        reports.append(Report(text=stage.text, findings=tuple(each.finding for each in judged)))
        results += results_of(case, number, reports[-1].findings)
        spans = [(each.figure.start, each.figure.end) for each in judged]
        for label in stage.claims:
            if (at := overlapping(label, spans)) is None:
                odds.append(Odds(case.suite, label.label, 0, 0, 0, False, is_of_run=is_of_run))
                continue
            figure, ruling = judged[at].figure, judged[at].ruling
            fix = ruling.if_wrong and ruling.if_wrong.correction(figure, stage.text)[0]
            fixed = bool(fix and label.correct and is_right_fix(fix, *widened(stage.text, label, *spans[at])))
            counts = bool(fix) and (bool(label.correct) or label.label not in "FX")
            chances = ruling.right, ruling.wrong, ruling.fixable * counts
            odds.append(Odds(case.suite, label.label, *chances, fixed, is_of_run))
    return results, odds


def check(
    groups: Sequence[Group], model_for: Callable[[Group], Model], cache_dir: Path
) -> tuple[list[Result], list[Odds]]:
    def work(number: int) -> list[tuple[list[Result], list[Odds]]]:
        group = groups[number]
        checker = Checker(indexes_of(group.paths, cache_dir), model=model_for(group))
        return [check_case(checker, case) for case in group.cases]

    return _gathered(work, groups)


def check_cut(
    groups: Sequence[Group], model_for: Callable[[Group], Model], seed: int
) -> tuple[list[Result], list[Odds]]:
    """Check correct short texts against their sources with a figure's sentence or row cut: a larger `absent`."""

    def work(number: int) -> list[tuple[list[Result], list[Odds]]]:
        group, draw = groups[number], random.Random(f"{seed} cut {number}")
        return [
            check_case(Checker(indexes, model=model_for(group)), lacking)
            for case in group.cases
            if len(case.stages) == 1 and case.suite in _WITH_ABSENT and may_train_on(case)
            for indexes, lacking in islice(cut_sources(case, group.paths, draw), 1)
        ]

    return _gathered(work, groups)


def _gathered(
    work: Callable[[int], list[tuple[list[Result], list[Odds]]]], groups: Sequence[Group]
) -> tuple[list[Result], list[Odds]]:
    numbers = [at for at, group in enumerate(groups) if group.cases]
    found = [each for part in on_all_cores(work, numbers, 8) for each in part]
    return [result for results, _ in found for result in results], [each for _, odds in found for each in odds]


def left_out(
    groups: Sequence[Group],
    examples: Examples,
    first: Sequence[Network],
    thresholds: Thresholds,
    cache_dir: Path,
    seed: int,
) -> list[Result]:
    """Score each large suite with a second pass that was fitted without it and its sources, a few suites at a time."""
    kinds = np.array([kind_of(suite) for suite in examples.suite.tolist()])
    scored = {kind_of(case.suite) for group in groups for case in group.cases}
    large = [kind for kind in sorted(scored) if (kinds == kind).sum() >= _LARGE]

    def work(unseen: list[str]) -> list[Result]:
        # Each stage is fitted on its own third of the other sources, as the stages before it see them.
        others = ~np.isin(examples.group, examples.group[np.isin(kinds, unseen)])
        some = examples.only(others & (examples.group % 3 == 0))
        ranker = fit(*prepare(some), some.weight, SHAPES["ranker"], seed)
        some = examples.only(others & (examples.group % 3 > 0))
        rows, for_judge = judged_rows(some, [ranker], 0 * some.group), some.group % 3 == 1
        judge = fit(*rows, some.weight * for_judge, SHAPES["judge"], seed)
        forest = fit_forest(summaries(rows, some.label, [judge], 0 * some.group), some.weight * ~for_judge, seed)
        results = []
        for group in groups:
            renamed = (case.model_copy(update={"suite": kind_of(case.suite)}) for case in group.cases)
            if cases := [case for case in renamed if case.suite in unseen]:
                model = Model({"first": first[group.fold], "ranker": ranker, "judge": judge}, forest, thresholds)
                checker = Checker(indexes_of(group.paths, cache_dir), model=model)
                results += [result for case in cases for result in check_case(checker, case)[0]]
        return results

    turns = [large[at::_TURNS] for at in range(_TURNS)]
    return [result for results in on_all_cores(work, turns) for result in results]
