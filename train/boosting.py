"""Fit the trees that correct the judge's totals."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from boundary_gate.engine.arrays import Array, softmax
from boundary_gate.engine.features.summary import DIFFERS, HOLDS, NEITHER, UNLISTED, sides
from boundary_gate.engine.forest import Forest
from boundary_gate.engine.scorer import NONE, Batch

_CLASSES, _ROUNDS = 4, 140
_SETTINGS = {
    "objective": "multiclass", "num_class": _CLASSES, "learning_rate": 0.08, "num_leaves": 32, "max_depth": 9,
    "feature_fraction": 0.12, "min_data_in_leaf": 8, "min_sum_hessian_in_leaf": 2, "lambda_l2": 10, "max_bin": 31,
    "num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1,
}  # fmt: skip
_SURE, _ONE_IN = 0.995, 5  # of the figures that the judge is rightly sure of, one in so many stands for them all


class Summaries(NamedTuple):
    """The calibrator's examples: a row for each figure."""

    matrix: Array
    start: Array
    """The judge's logit of each class."""
    truth: Array


def classes_of(batch: Batch, targets: dict[str, Array], labels: Array) -> Array:
    borne_out = np.zeros((len(labels), _CLASSES), bool)
    for kind in batch.keys() - {NONE}:
        borne_out[batch[kind].owner[targets[kind]], sides(batch[kind])[targets[kind]]] = True
    return np.select([borne_out[:, HOLDS], borne_out[:, DIFFERS], labels == "F"], [HOLDS, DIFFERS, UNLISTED], NEITHER)


def fit_forest(examples: Summaries, weight: Array, seed: int) -> Forest:
    numbers = np.arange(len(weight))
    sure = softmax(examples.start)[numbers, examples.truth] > _SURE
    weight = weight * np.where(sure, _ONE_IN * (numbers % _ONE_IN == 0), 1)
    matrix, start, truth = (each[weight > 0] for each in examples)
    settings = _SETTINGS | {"seed": seed}
    data = lightgbm.Dataset(matrix.astype(np.float32), truth, weight=weight[weight > 0], init_score=start)
    trees = [tree["tree_structure"] for tree in lightgbm.train(settings, data, _ROUNDS).dump_model()["tree_info"]]
    nodes = [node for tree in trees for node in _nodes(tree)]
    number = {id(node): at for at, node in enumerate(nodes)}
    return Forest(
        np.array([number[id(tree)] for tree in trees], np.int32).reshape(-1, _CLASSES),
        np.array([node.get("split_feature", 0) for node in nodes], np.int16),
        np.array([node.get("threshold", 0) for node in nodes], np.float32),
        np.array([[number[id(node.get(side, node))] for side in _SIDES] for node in nodes], np.int32),
        np.array([node.get("leaf_value", node.get("internal_value")) for node in nodes], np.float32),
    )


_SIDES = ("left_child", "right_child")


def _nodes(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    yield from (each for side in _SIDES if side in node for each in _nodes(node[side]))
