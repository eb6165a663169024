"""Small helpers for the arrays that a handoff is scored in."""

import zlib
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Features: TypeAlias = dict[str, Any]
"""Arrays of one shape, or that broadcast to it, by name."""


@lru_cache(maxsize=1 << 17)
def code(text: str) -> int:
    """A number that stands for a string in an array, the same in every process. 0 is the empty string."""
    return zlib.crc32(text.encode(errors="replace"))


def same(a: Array, b: Array) -> Array:
    """Where two codes are equal and not empty."""
    equal: Array = (a == b) & (a != 0)
    return equal


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every position in these ranges, and the number of the range that each is from."""
    lengths = ends - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner], owner


def top(scores: Array, count: int) -> Array:
    """The positions of the highest scores along the last axis, best first. Ties go to the earlier one."""
    if scores.shape[-1] <= 8 * count:
        return np.argsort(-scores, axis=-1, kind="stable")[..., :count]
    if scores.ndim > 1:
        return np.array([top(row, count) for row in scores])
    # Selecting values is far quicker than selecting positions.
    best = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return best[np.argsort(-scores[best], kind="stable")[:count]]


def softmax(logits: Array) -> Array:
    """Along the last axis."""
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    shares: Array = weights / weights.sum(-1, keepdims=True)
    return shares


def chosen(scores: Array, count: int) -> Array:
    """For each row: which are its highest finite scores."""
    found = np.zeros(scores.shape, bool)
    found[np.arange(len(scores))[:, None], np.argsort(-scores, axis=1, kind="stable")[:, :count]] = True
    return found & np.isfinite(scores)


def widened(matrix: Array, before: int, after: int) -> Array:
    """With columns of zeros on each side."""
    wide = np.zeros((len(matrix), before + matrix.shape[1] + after), np.float32)
    wide[:, before : before + matrix.shape[1]] = matrix
    return wide


def stack(features: Features, shape: tuple[int, ...]) -> Array:
    """The features as one array, with a last axis in the order of their names."""
    matrix = np.empty((len(features), *shape), np.float32)
    fill(matrix, features)
    return matrix.transpose(*range(1, matrix.ndim), 0)


def fill(matrix: Array, features: Features) -> None:
    """Write the features along the first axis of an array."""
    for at, values in enumerate(features.values()):
        matrix[at] = values
