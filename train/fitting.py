"""Fit a network, so that the candidates that each label bears out get most of their figure's probability."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, ranges
from boundary_gate.engine.scorer import NONE, Batch, Network, Rows, Tower, log_shares, squashed

_RATE, _DECAY, _DROPOUT = 4e-3, 0.7, 0.3
_LEAST_SPREAD = 0.25  # a rare flag is not blown up into a large input
_SMOOTHING = 0.002  # a few labels are wrong, and should not be fitted at any cost
_SQUASHED = squashed(np.nan_to_num(np.arange(1 << 16, dtype=np.uint16).view(np.float16)).astype(np.float32))


def _inputs(features: Array) -> Array:
    """Features are kept at half precision, so each has one of few values, and a table is quicker than arithmetic."""
    inputs: Array = _SQUASHED.take(features.astype(np.float16, copy=False).view(np.uint16))
    return inputs


class _Learner:
    """One tower, with what Adam keeps for it. Inputs are centred and scaled."""

    def __init__(self, figures: Array, rows: Array | None, widths: tuple[int, ...], draw: np.random.Generator) -> None:
        samples = [_inputs(each[:: len(each) // 50_000 + 1]) for each in (figures, rows) if each is not None]
        self.centre = np.concatenate([each.mean(0) for each in samples])
        self.spread = np.maximum(np.concatenate([each.std(0) for each in samples]), _LEAST_SPREAD)
        self.shared, self.draw = figures.shape[1], draw
        sizes = (len(self.centre), *widths, 1)
        self.values = [
            each.astype(np.float32)
            for inputs, outputs in pairwise(sizes)
            for each in (draw.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs))
        ]
        self.moments = [np.zeros((2, *each.shape), np.float32) for each in self.values]

    def layers(self) -> list[tuple[Array, Array]]:
        """With the centring and scaling folded into the first layer."""
        first = self.values[0] / self.spread[:, None]
        return [(first, self.values[1] - self.centre @ first), *zip(self.values[2::2], self.values[3::2], strict=True)]

    def forward(self, figures: Array, rows: Array, owner: Array) -> Array:
        layers = self.layers()
        weights, bias = layers[0]
        hidden = (figures @ weights[: self.shared] + bias)[owner]
        if len(weights) > self.shared:
            hidden += rows @ weights[self.shared :]
        self.kept = [figures, rows, owner]
        for weights, bias in layers[1:]:
            self.kept.append(np.maximum(hidden, 0, out=hidden))
            if len(self.kept) == 4 and _DROPOUT:  # a figure's candidates lose the same units, so they stay comparable
                hidden *= (
                    (self.draw.random((len(figures), len(weights)), np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
                )[owner]
            hidden = hidden @ weights + bias
        logits: Array = hidden[:, 0]
        return logits

    def backward(self, slope: Array, rate: float, step: int) -> None:
        figures, rows, owner, *hidden = self.kept
        # Most candidates are already ruled out, and teach nothing.
        live = np.flatnonzero(np.abs(slope) > 1e-6)
        slope, gradients = slope[live, None].astype(np.float32), list[Array]()
        for inputs, weights in zip((each[live] for each in hidden[::-1]), self.values[-2:0:-2], strict=True):
            gradients[:0] = [inputs.T @ slope, slope.sum(0)]
            slope = (slope @ weights.T) * (inputs > 0)
        slope /= np.float32(1 - _DROPOUT)
        first = figures[owner[live]].T @ slope
        if len(self.centre) > self.shared:
            first = np.vstack([first, rows[live].T @ slope])
        bias = slope.sum(0)
        gradients[:0] = [(first - np.outer(self.centre, bias)) / self.spread[:, None], bias]
        for value, gradient, (mean, square) in zip(self.values, gradients, self.moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            value *= 1 - rate * _DECAY * (value.ndim > 1)
            value -= rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * mean / (np.sqrt(square) + 1e-7)


class Shape(NamedTuple):
    widths: tuple[int, ...]
    """Of the hidden layers."""
    epochs: int
    figures_a_step: int = 128


def fit(batch: Batch, targets: dict[str, Array], weight: Array, shape: Shape, seed: int) -> Network:
    """Figures with no weight are left out. One with no candidate borne out is about none."""
    draw, count, (widths, epochs, figures_a_step) = np.random.default_rng(seed), len(weight), shape
    found = sum(np.bincount(batch[kind].owner, targets[kind], count) for kind in batch)
    targets = targets | {NONE: targets[NONE] | (found == 0)}
    starts = {kind: np.searchsorted(rows.owner, np.arange(count + 1)) for kind, rows in batch.items()}
    figures = batch[NONE].matrix
    learners = {
        kind: _Learner(
            figures[weight > 0], None if kind == NONE else rows.matrix[_sample(rows.owner, weight)], widths, draw
        )
        for kind, rows in batch.items()
    }
    chosen = np.flatnonzero(weight)
    order = np.concatenate([draw.permutation(chosen) for _ in range(epochs)])
    steps = np.array_split(order, len(order) // figures_a_step + 1)
    for step, some in enumerate(steps, 1):
        shared, small, borne = _inputs(figures[some]), dict[str, Rows](), dict[str, Array]()
        for kind, rows in batch.items():
            at, owner = ranges(starts[kind][some], starts[kind][some + 1])
            small[kind], borne[kind] = Rows([], _inputs(rows.matrix[at]), owner), targets[kind][at]
        logits = {kind: learners[kind].forward(shared, rows.matrix, rows.owner) for kind, rows in small.items()}
        shares = {kind: np.exp(each) for kind, each in log_shares(logits, small).items()}
        parts = [np.bincount(small[kind].owner, shares[kind] * borne[kind], len(some)) for kind in small]
        right = np.sum(parts, axis=0) + 1e-30
        pull = weight[some] / len(some) * right / (right + _SMOOTHING * min(1.0, 4 * step / len(steps)))
        rate = _RATE * min(step / 50, 1.0, 1.3 * (1 - step / len(steps)) + 0.01)
        for kind, rows in small.items():
            learners[kind].backward(shares[kind] * (1 - borne[kind] / right[rows.owner]) * pull[rows.owner], rate, step)
    names = batch[NONE].names
    return {
        kind: Tower(
            names if kind == NONE else [*names, *batch[kind].names],
            learner.layers(),
            learner.centre * abs(learner.centre),
        )
        for kind, learner in learners.items()
    }


def _sample(owner: Array, weight: Array) -> Array:
    rows = np.flatnonzero(weight[owner])
    return rows[:: len(rows) // 50_000 + 1]
