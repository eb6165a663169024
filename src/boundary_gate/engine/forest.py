"""Boosted trees, as arrays."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array


class Forest(NamedTuple):
    """The nodes of all the trees. A leaf is its own child."""

    roots: Array
    """A row for each round of boosting, and a tree for each class."""
    feature: Array
    threshold: Array
    children: Array
    """Where a value up to the threshold goes, and where a larger one does."""
    value: Array

    def _paths(self, matrix: Array) -> Iterator[Array]:
        """For each row and tree, the node that it has reached, level by level."""
        nodes = np.tile(self.roots.ravel(), (len(matrix), 1))
        # The trees were fitted on features of this precision.
        flat, starts = matrix.astype(np.float16).astype(np.float32).ravel(), np.arange(len(matrix)) * matrix.shape[1]
        children, starts = self.children.ravel(), starts[:, None]
        while True:
            yield nodes
            larger = flat.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            before, nodes = nodes, children.take(2 * nodes + larger)
            if (before == nodes).all():
                return

    def logits(self, matrix: Array) -> Array:
        """For each row and class."""
        *_, leaves = self._paths(matrix)
        logits: Array = self.value.take(leaves).reshape(len(matrix), *self.roots.shape).sum(1)
        return logits

    def effects(self, row: Array) -> Array:
        """For each feature and class: what the splits on it add to one row's logit."""
        nodes = np.concatenate(list(self._paths(row[None])))
        found = np.zeros((len(row), self.roots.shape[1]))
        classes = np.arange(nodes.shape[1]) % self.roots.shape[1]
        np.add.at(found, (self.feature[nodes[:-1]], classes), np.diff(self.value[nodes], axis=0))
        return found
