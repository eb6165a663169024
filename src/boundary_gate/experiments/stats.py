"""Rates with bootstrap intervals, and paired comparisons."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundary_gate.experiments.storage import Frozen

_RESAMPLES = 10_000
_BATCH = 500

Outcomes = Sequence[Sequence[bool | None]]
"""For each task, a yes or no for each error or figure in it; `None` where it was not measured."""


class Rate(Frozen):
    """How many, of how many."""

    count: int
    total: int
    value: float | None
    """From 0 to 1; `None` if nothing was measured."""
    interval: tuple[float, float] | None
    """95%; `None` with fewer than two tasks."""


class Mean(Frozen):
    """The mean of one value for each task."""

    total: int
    value: float | None
    """`None` if nothing was measured."""
    interval: tuple[float, float] | None
    """95%; `None` with fewer than two tasks."""


class Comparison(Frozen):
    """Two conditions on the same errors."""

    experiment: int
    first: str
    second: str
    pairs: int
    first_only: int
    second_only: int
    p_value: float
    """McNemar's exact test, two-sided."""
    cohens_h: float
    """Negative if the first rate is the lower."""


def rate(outcomes: Outcomes) -> Rate:
    """The share of yeses. The interval resamples whole tasks, since the errors in one text tend to share a fate."""
    measured = [[each for each in task if each is not None] for task in outcomes]
    counts = np.array([(sum(task), len(task)) for task in measured if task], dtype=int).reshape(-1, 2)
    count, total = map(int, counts.sum(axis=0))
    return Rate(count=count, total=total, value=count / total if total else None, interval=_bootstrap(counts))


def mean(values: Sequence[float]) -> Mean:
    """With the same kind of interval as a rate."""
    interval = _bootstrap(np.array([(value, 1) for value in values]))
    return Mean(total=len(values), value=sum(values) / len(values) if values else None, interval=interval)


def _bootstrap(tasks: NDArray[Any]) -> tuple[float, float] | None:
    """Each task has a sum and a count."""
    if len(tasks) < 2:
        return None
    dice = np.random.RandomState(0)  # unlike the newer generators, it gives the same draws in every NumPy release
    draws = (dice.randint(len(tasks), size=(_BATCH, len(tasks))) for _ in range(_RESAMPLES // _BATCH))
    sums = np.concatenate([tasks[draw].sum(axis=1) for draw in draws])
    low, high = np.quantile(sums[:, 0] / sums[:, 1], (0.025, 0.975))
    return float(low), float(high)


def compare(experiment: int, first: tuple[str, Outcomes], second: tuple[str, Outcomes]) -> list[Comparison]:
    """One comparison, over the errors measured both ways; none if there are no such errors."""
    tasks = zip(first[1], second[1], strict=True)
    pairs = [(a, b) for task in tasks for a, b in zip(*task, strict=True) if a is not None and b is not None]
    if not pairs:
        return []
    both, first_only, second_only = (pairs.count(pair) for pair in ((True, True), (True, False), (False, True)))
    return [
        Comparison(
            experiment=experiment,
            first=first[0],
            second=second[0],
            pairs=len(pairs),
            first_only=first_only,
            second_only=second_only,
            p_value=mcnemar(first_only, second_only),
            cohens_h=cohens_h((both + first_only) / len(pairs), (both + second_only) / len(pairs)),
        )
    ]


def mcnemar(first_only: int, second_only: int) -> float:
    """The exact two-sided p-value, from the pairs that disagree."""
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(first_only, second_only), first_only + second_only, 0.5)))


def cohens_h(first: float, second: float) -> float:
    """The size of the difference between two shares."""
    return 2 * math.asin(math.sqrt(first)) - 2 * math.asin(math.sqrt(second))
