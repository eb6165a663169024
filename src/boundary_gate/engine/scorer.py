"""The trained scorer: small networks that share out a figure's probability among its candidates and "none"."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.forest import Forest

MODEL_FILE = Path(__file__).with_name("model.npz")
NONE = "none"


class Rows(NamedTuple):
    """Candidates of one kind, in the order of their figures."""

    names: list[str]
    matrix: Array
    owner: Array
    """The figure of each row."""

    def column(self, name: str) -> Array:
        return self.matrix[:, self.names.index(name)]

    def take(self, chosen: Array) -> "Rows":
        return Rows(self.names, self.matrix[chosen], self.owner[chosen])


Batch = dict[str, Rows]
"""By kind of candidate. `NONE` has a row for each figure, whose features all its candidates share."""


def squashed(features: Array) -> Array:
    """Signed square roots. Between no overlap and a little there is more than between much and a little more."""
    roots: Array = np.copysign(np.sqrt(np.abs(features)), features)
    return roots


@dataclass
class Tower:
    """A perceptron over one kind of candidate. Its first layer takes the figure's features and then the candidate's."""

    names: list[str]
    layers: list[tuple[Array, Array]]
    typical: Array
    """A usual value of each feature."""

    def logits(self, figures: Array, rows: Array, owner: Array) -> Array:
        weights, bias = self.layers[0]
        shared = figures.shape[1]
        hidden = (squashed(figures) @ weights[:shared] + bias)[owner]
        if len(weights) > shared:
            hidden += squashed(rows) @ weights[shared:]
        return self.after_first(hidden)

    def after_first(self, hidden: Array) -> Array:
        """The logits, given what the first layer puts out."""
        for weights, bias in self.layers[1:]:
            hidden = hidden.clip(0, np.inf) @ weights + bias  # quicker than `np.maximum`
        logits: Array = hidden[:, 0]
        return logits


Network = dict[str, Tower]


def candidate_names(network: Network) -> dict[str, list[str]]:
    """The features of each kind of candidate, without the figure's own."""
    return {kind: tower.names[len(network[NONE].names) :] for kind, tower in network.items() if kind != NONE}


def logits_of(network: Network, batch: Batch) -> dict[str, Array]:
    figures = batch[NONE].matrix.astype(np.float32, copy=False)
    return {kind: network[kind].logits(figures, rows.matrix, rows.owner) for kind, rows in batch.items()}


def log_shares(logits: dict[str, Array], batch: Batch, counted: dict[str, Array] | None = None) -> dict[str, Array]:
    """The log of each row's share of its figure's probability. The shares of the `counted` rows add up to 1."""
    rows = {kind: counted[kind] if counted and kind in counted else slice(None) for kind in logits}
    every = np.concatenate([logits[kind][rows[kind]] for kind in logits]).astype(np.float64)
    owner = np.concatenate([batch[kind].owner[rows[kind]] for kind in logits])
    highest = logits[NONE].astype(np.float64)
    np.maximum.at(highest, owner, every)
    total = highest + np.log(np.bincount(owner, np.exp(every - highest[owner])))
    return {kind: logits[kind] - total[batch[kind].owner] for kind in logits}


class Thresholds(NamedTuple):
    """The probabilities at which the gate speaks, each fitted to a budget of mistakes."""

    refute_at: float
    verify_at: float
    correct_at: float


@dataclass
class Model:
    networks: dict[str, Network]
    """By stage: "first" links facts and lists programs, "ranker" weighs the wording, and "judge" the value."""
    calibrator: Forest
    """It corrects the judge's totals for each figure."""
    thresholds: Thresholds

    def save(self, path: Path) -> None:
        names = {
            name: {kind: tower.names for kind, tower in network.items()} for name, network in self.networks.items()
        }
        arrays = {
            f"{name} {kind} {at} {part}": values.astype(np.float16 if part == "weights" else np.float32)
            for name, network in self.networks.items()
            for kind, tower in network.items()
            for at, layer in enumerate(tower.layers)
            for part, values in zip(("weights", "bias"), layer, strict=True)
        }
        arrays |= {
            f"typical {name} {kind}": tower.typical
            for name, each in self.networks.items()
            for kind, tower in each.items()
        }
        arrays |= {f"calibrator {name}": values for name, values in self.calibrator._asdict().items()}
        about = json.dumps({"features": names, "thresholds": self.thresholds._asdict()})
        np.savez_compressed(path, about=np.frombuffer(about.encode(), np.uint8), **arrays)  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: Path) -> "Model":
        with np.load(path, allow_pickle=False) as stored:
            about = json.loads(stored["about"].tobytes())

            def layers(tower: str) -> list[tuple[Array, Array]]:
                depth = sum(key.startswith(tower) for key in stored) // 2
                return [
                    (stored[f"{tower}{at} weights"].astype(np.float32), stored[f"{tower}{at} bias"])
                    for at in range(depth)
                ]

            networks = {
                name: {
                    kind: Tower(names, layers(f"{name} {kind} "), stored[f"typical {name} {kind}"])
                    for kind, names in towers.items()
                }
                for name, towers in about["features"].items()
            }
            calibrator = Forest(*(stored[f"calibrator {name}"] for name in Forest._fields))
        return cls(networks, calibrator, Thresholds(**about["thresholds"]))


@cache
def shipped_model() -> Model:
    return Model.load(MODEL_FILE)
