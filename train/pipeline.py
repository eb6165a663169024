"""Fit the model for each fold, and for all the data."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from boundary_gate.engine.arrays import Array, softmax
from boundary_gate.engine.candidates.programs import PROGRAM, STEP
from boundary_gate.engine.features.rivalry import finalists
from boundary_gate.engine.features.summary import HOLDS, start_of, summary
from boundary_gate.engine.forest import Forest
from boundary_gate.engine.scorer import NONE, Batch, Network, candidate_names, log_shares
from boundary_gate.engine.sources import Sources
from train.boosting import Summaries, classes_of, fit_forest
from train.cutting import CUT, SMALL
from train.data import FOLDS, Group, indexes_of, may_train_on
from train.drills.plain import DRILLS
from train.examples import Examples, Job, drill_examples, examples_of, joined
from train.fitting import Shape, fit
from train.proposing import Choice, Computed, batch_of, computed_figures, has_formulas, program_choice, step_choice
from train.workers import on_all_cores

_DISTRACTED = 0.12  # the share of sources that get an unrelated one beside them
MINIMAL = "minimal"
# Plain statements about accounts, and short passages that lack a true figure.
_COMMONER = {"filing drills": 3, MINIMAL: 4, CUT: 2.4, "absent": 6}
_MAY_PASS, _BUILT_ON, _ALONE = 0.2, 2.0, 0.7
SHAPES = {
    "first": Shape((64, 24), 7),
    STEP: Shape((24,), 12, 16),
    PROGRAM: Shape((48, 16), 8, 32),
    "ranker": Shape((144, 56), 6),
    "judge": Shape((96, 32), 7),
}


def fold_masks(groups: Sequence[Group]) -> list[Array]:
    """For each fold, the groups that share no source or company with any case in it."""
    held = [set().union(*(group.families for group in groups if group.fold == fold)) for fold in range(FOLDS)]
    return [np.array([group.families.isdisjoint(each) for group in groups]) for each in held]


def extract(groups: Sequence[Group], first: Sequence[Network] | None, cache_dir: Path, seed: int) -> Examples:
    """`first` holds each fold's network for the first pass."""
    usable = [
        group for group in groups if all(map(may_train_on, group.cases)) and group.paths[0].stat().st_size < SMALL
    ]
    others = [[group.paths[0] for group in usable if group.fold == fold] for fold in range(FOLDS)]

    def work(number: int) -> Examples | None:
        group, draw = groups[number], random.Random(f"{seed} {number}")
        other = draw.choice(others[group.fold]) if others[group.fold] and draw.random() < _DISTRACTED else None
        other = None if other and Group((other,), [], []).families <= group.families else other
        return examples_of(Job(number, group, other, (first and first[group.fold]) or None, cache_dir, seed))

    numbers = [number for number, group in enumerate(groups) if group.lessons]
    return joined([each for each in on_all_cores(work, numbers, 8) if each])


def with_drills(examples: Examples, groups: Sequence[Group], first: Sequence[Network], seed: int) -> Examples:
    """Add the plain cases that a verdict must be sure of. The first pass only links figures, and does without."""
    hosts = random.Random(seed).choices(range(len(groups)), k=DRILLS)

    def work(number: int) -> Examples | None:
        job = Job(hosts[number], Group((), [], []), None, first[groups[hosts[number]].fold], Path(), seed)
        return drill_examples(job, number)

    return joined([examples, *filter(None, on_all_cores(work, range(len(hosts)), 16))])


def fit_first(examples: Examples, weights: Sequence[Array], seed: int) -> list[Network]:
    batch = examples.candidates.blind
    return list(on_all_cores(lambda weight: fit(batch, examples.targets, weight, SHAPES["first"], seed), weights))


def with_proposers(
    first: Sequence[Network], groups: Sequence[Group], masks: Sequence[Array], cache_dir: Path, seed: int
) -> list[Network]:
    """Add to each first pass the towers that choose steps and programs."""

    def work(number: int) -> list[tuple[int, Computed]]:
        group = groups[number]
        sources, cases = Sources(indexes_of(group.paths, cache_dir)), filter(has_formulas, group.lessons)
        with np.errstate(all="ignore"):
            found = (computed_figures(case, sources, first[group.fold]) for case in cases if len(sources.table))
            return [(number, each) for of_case in found for each in of_case]

    numbers = [number for number, group in enumerate(groups) if any(map(has_formulas, group.lessons))]
    figures = [each for found in on_all_cores(work, numbers, 4) for each in found]

    def fitted(networks: Sequence[Network], kind: str) -> list[Network]:
        def choose(at: int) -> Choice | None:
            (number, each), draw = figures[at], np.random.default_rng([seed, at])
            with np.errstate(all="ignore"):
                if kind == STEP:
                    return step_choice(each, draw)
                return program_choice(each, draw, networks[groups[number].fold])

        choices = list(on_all_cores(choose, range(len(figures)), 64))
        rows = batch_of([each for each in choices if each], kind)
        of_group = [number for (number, _), each in zip(figures, choices, strict=True) if each]
        towers = on_all_cores(lambda mask: fit(*rows, 1.0 * mask[of_group], SHAPES[kind], seed)[kind], masks)
        return [network | {kind: tower} for network, tower in zip(networks, towers, strict=True)]

    return fitted(fitted(first, STEP), PROGRAM)


def prepare(examples: Examples) -> tuple[Batch, dict[str, Array]]:
    """The ranker sees only candidates that were found by wording. Those found by value would give the answer away."""
    candidates = examples.candidates
    kept = candidates.worded | {NONE: np.ones(len(examples), bool)}
    # A twin follows the candidate that it copies, and the ranker cannot tell them apart.
    targets = {
        kind: examples.targets[kind] | np.roll(examples.targets[kind] & (candidates.key(kind, "twin") > 0), -1)
        for kind in candidates.values
    }
    targets[NONE] = examples.targets[NONE]
    batch = {kind: rows.take(kept[kind]) for kind, rows in candidates.blind.items()}
    return batch, {kind: each[kept[kind]] for kind, each in targets.items()}


def fit_rankers(examples: Examples, weights: Sequence[Array], seed: int) -> list[Network]:
    """A planted copy has its original's wording, and teaches a ranker nothing more."""
    rows, new = prepare(examples), examples.suite != "planted"
    return list(on_all_cores(lambda weight: fit(*rows, weight * new, SHAPES["ranker"], seed), weights))


def _out_of_fold(networks: Sequence[Network], batch: Batch, fold: Array) -> dict[str, Array]:
    """The logits of each figure's rows, by the network of its fold."""
    logits = {kind: np.zeros(len(rows.owner), np.float32) for kind, rows in batch.items()}
    figures = batch[NONE].matrix.astype(np.float32)
    for kind, rows in batch.items():
        for number, network in enumerate(networks):
            at = np.flatnonzero(fold[rows.owner] == number)
            for some in np.array_split(at, len(at) // 100_000 + 1):
                logits[kind][some] = network[kind].logits(
                    figures, rows.matrix[some].astype(np.float32), rows.owner[some]
                )
    return logits


Judged = tuple[Batch, dict[str, Array]]
"""The judge's examples, and which of them are borne out."""


def judged_rows(examples: Examples, rankers: Sequence[Network], fold: Array) -> Judged:
    """Each figure is ranked by a ranker that never saw it, so that the judge learns how far to trust one."""
    blind = examples.candidates.blind
    about = log_shares(_out_of_fold(rankers, blind, fold), blind, examples.candidates.worded)
    batch, rows_kept = finalists(examples.candidates, about)
    return batch, {kind: examples.targets[kind][at] for kind, at in rows_kept.items()} | {NONE: examples.targets[NONE]}


def fit_judges(rows: Judged, weights: Sequence[Array], seed: int) -> list[Network]:
    return list(on_all_cores(lambda weight: fit(*rows, weight, SHAPES["judge"], seed), weights))


def summaries(rows: Judged, labels: Array, judges: Sequence[Network], fold: Array) -> Summaries:
    """Likewise each figure is judged by a judge that never saw it."""
    batch, targets = rows
    shares = {kind: np.exp(each) for kind, each in log_shares(_out_of_fold(judges, batch, fold), batch).items()}
    summed, totals = summary(batch, shares, candidate_names(judges[0]))
    return Summaries(summed.matrix, start_of(totals), classes_of(batch, targets, labels))


def as_seen(examples: Examples, rankers: Sequence[Network], judges: Sequence[Network]) -> list[Summaries]:
    """The examples as each model's own networks score them."""
    fold = np.zeros(len(examples), int)
    return [
        summaries(judged_rows(examples, [ranker], fold), examples.label, [judge], fold)
        for ranker, judge in zip(rankers, judges, strict=True)
    ]


def mix(examples: Examples, summed: Summaries, groups: Sequence[Group]) -> Array:
    """The trees say how sure to be, so they are fitted on a mix that is nearer to use than the corpus's.

    A wrong figure that passes in a run is built on, and so counts for more than one in a text that stands alone.
    """
    of_runs = np.array([any(len(case.stages) > 1 for case in group.lessons) for group in groups])[examples.group]
    may_pass = np.isin(examples.label, ("F", "X")) & (softmax(summed.start)[:, HOLDS] > _MAY_PASS)
    commoner = np.array([_COMMONER.get(suite, 1) for suite in examples.suite.tolist()])
    return np.where(may_pass, np.where(of_runs, _BUILT_ON, _ALONE) * commoner, commoner)


def fit_forests(
    examples: Summaries, suites: Array, seen: Sequence[Summaries], weights: Sequence[Array], seed: int
) -> list[Forest]:
    """A network has met the plainest wording in training, so its trees also learn from how it scores minimal pairs."""

    def work(at: int) -> Forest:
        both, weight = Summaries(*map(np.concatenate, zip(examples, seen[at], strict=True))), weights[at]
        return fit_forest(both, np.concatenate([weight, weight[suites == MINIMAL]]), seed)

    return list(on_all_cores(work, range(len(weights))))
