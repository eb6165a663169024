"""One row for each figure: the judge's totals, and the best case for its value and against it."""

from functools import lru_cache

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.scorer import NONE, Batch, Rows

HOLDS, DIFFERS, UNLISTED, NEITHER = range(4)
"""A figure has the value of the candidate that it is about, or another; or it is wrong although no candidate has its
right value; or nothing settles it."""
_TOTALS = ("judged_to_hold", "judged_to_differ")
_ABSENT = -9.0  # stands for the features of a case that there is not
_UNLISTED = 0.05  # a start for the trees: this share of the figures that nothing settles are wrong


def sides(rows: Rows) -> Array:
    """What each candidate would make of its figure."""
    return np.where(rows.column("holds") > 0, HOLDS, np.where(rows.column("unsettled") > 0, NEITHER, DIFFERS))


@lru_cache(maxsize=8)
def _of_cases(kind: str, features: tuple[str, ...]) -> list[str]:
    return [f"{case}_{kind}_{name}" for case in ("agreeing", "differing") for name in (*features, "judged")]


def summary(batch: Batch, shares: dict[str, Array], names: dict[str, list[str]]) -> tuple[Rows, Array]:
    """The rows, and the judge's probability of each class. `names` are the features of each kind of candidate."""
    figures = batch[NONE]
    count, dtype = len(figures.owner), figures.matrix.dtype
    totals = np.zeros((count, 4))
    totals[:, NEITHER] = shares[NONE]
    blocks, named = [figures.matrix], list(figures.names)
    for kind, features in sorted(names.items()):
        cases = np.full((count, 2, len(features) + 1), _ABSENT, dtype)
        if kind in batch and len((rows := batch[kind]).owner):
            side = sides(rows)
            np.add.at(totals, (rows.owner, side), shares[kind])
            order = np.lexsort((-shares[kind], side, rows.owner))
            best = order[(np.diff((4 * rows.owner + side)[order], prepend=-1) > 0) & (side[order] <= DIFFERS)]
            cases[rows.owner[best], side[best], :-1] = rows.matrix[best]
            cases[rows.owner[best], side[best], -1] = np.log(shares[kind][best] + 1e-9) / 4
        blocks.append(cases.reshape(count, -1))
        named += _of_cases(kind, tuple(features))
    totals[:, UNLISTED] = _UNLISTED * totals[:, NEITHER]
    totals[:, NEITHER] -= totals[:, UNLISTED]
    odds = np.log((totals[:, :2] + 1e-6) / (1 - totals[:, :2] + 1e-6)) / 4
    return Rows([*named, *_TOTALS], np.hstack([*blocks, odds.astype(dtype)]), figures.owner), totals


def start_of(totals: Array) -> Array:
    """The logits that the trees add to."""
    return np.log(totals + 1e-4)
