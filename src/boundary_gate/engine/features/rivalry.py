"""The finalists of each figure, and how each stands to the others once the values are seen."""

from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, Features, same, stack
from boundary_gate.engine.scorer import NONE, Batch, Rows

_LIKELIEST, _HOLDING = 8, 6
_FLOOR = -12.0
KEYS = ("target", "line", "column", "group", "by_wording", "twin")
"""What is known of each candidate beside its features. A twin is the same candidate, taken to be wrong."""


class Candidates(NamedTuple):
    """The candidates of some figures, by kind. The three have the same rows."""

    blind: Batch
    values: Batch
    keys: dict[str, Array]

    def key(self, kind: str, name: str) -> Array:
        return self.keys[kind][:, KEYS.index(name)]

    @property
    def worded(self) -> dict[str, Array]:
        return {kind: self.key(kind, "by_wording") > 0 for kind in self.values}


def _ranks(owner: Array, scores: Array) -> Array:
    """Each row's place among its figure's, from 0 for the highest score."""
    order = np.lexsort((-scores, owner))
    ranks = np.empty(len(owner), np.int64)
    ranks[order] = np.arange(len(owner)) - np.searchsorted(owner[order], owner[order])
    return ranks


def finalists(candidates: Candidates, about: dict[str, Array]) -> tuple[Batch, dict[str, Array]]:
    """The judge's input, and which rows it holds. `about` is the log of how likely a figure is to be about each.

    A candidate at minus infinity is left out.
    """
    kinds, count = list(candidates.values), len(about[NONE])
    none = np.maximum(about[NONE], _FLOOR)
    owner = np.concatenate([np.zeros(0, np.int64), *(candidates.values[kind].owner for kind in kinds)])

    def joined(arrays: list[Array]) -> Array:
        return np.concatenate([np.zeros(0), *arrays])

    likely = joined([about[kind] for kind in kinds])
    listed, likely = likely > -np.inf, likely.clip(_FLOOR, 0.5)
    target, line, column, group, worded, twin = (
        joined([candidates.key(kind, name) for kind in kinds]) for name in KEYS
    )
    holds, significance = (
        joined([candidates.values[kind].column(name) for kind in kinds]) for name in ("holds", "significance_if_equal")
    )
    holds, worded = holds * listed, worded * listed
    is_program = joined([np.full(len(about[kind]), kind == "program") for kind in kinds])
    evidence = likely + 2 * significance  # a match of many digits makes up for loose wording
    rank, holding_rank = _ranks(owner, np.where(worded, likely, -99)), _ranks(owner, np.where(holds, evidence, -99))
    chosen = ((rank < _LIKELIEST) & (worded > 0)) | (
        (holding_rank < _HOLDING) & (holds > 0) & ((likely > _FLOOR) | (is_program == 0))
    )
    chosen |= (twin > 0) & (likely > -5)

    def of_best(ranks: Array, among: Array, values: Array, otherwise: float = 0.0) -> Array:
        found = np.full(count, otherwise)
        best = (ranks == 0) & (among > 0)
        found[owner[best]] = values[best]
        return found

    share = np.exp(likely) * (twin == 0)
    shared: Features = {
        "about_none": none / 4,
        "about_none_share": np.exp(none),
        "best_about": np.exp(of_best(rank, worded, likely, _FLOOR)),
        "best_holds": of_best(rank, worded, holds),
        "holding_about": np.log(np.bincount(owner, share * holds, count) + 1e-5) / 4,
        "holding_share": np.minimum(np.bincount(owner, share * holds, count), 1),
        "holding_evidence": of_best(holding_rank, holds, evidence, _FLOOR) / 4,
        "holding_significance": of_best(holding_rank, holds, significance),
        "holding_is_program": of_best(holding_rank, holds, is_program),
        "holding_facts": np.log1p(np.bincount(owner, holds * (1 - is_program), count)),
        "holding_programs": np.log1p(np.bincount(owner, holds * is_program, count)),
    }
    value = np.unique(
        owner * 1e5 + np.round(np.log(np.abs(np.nan_to_num(target)) + 1e-9).clip(-40, 40) * 1e3), return_inverse=True
    )[1]
    own: Features = {
        "about": likely / 4,
        "about_share": np.minimum(share, 1),
        "about_behind_best": (of_best(rank, worded, likely, _FLOOR)[owner] - likely) / 4,
        "value_share": np.minimum(np.bincount(value, share)[value], 1),
        "found_by_value": (worded == 0) & (twin == 0),
        "taken_as_wrong": twin,
    }
    for name, places in (("line", line), ("column", column), ("group", group)):
        own[f"holding_same_{name}"] = same(of_best(holding_rank, holds, places)[owner], places) * (holds == 0)
        own[f"best_same_{name}"] = same(of_best(rank, worded, places)[owner], places) * (rank > 0)
    figures, added = candidates.blind[NONE], stack(own, owner.shape)
    batch = {NONE: Rows([*figures.names, *shared], np.hstack([figures.matrix, stack(shared, (count,))]), figures.owner)}
    rows, start = {}, 0
    for kind in kinds:
        blind, values = candidates.blind[kind], candidates.values[kind]
        rows[kind] = at = np.flatnonzero(chosen[start : start + len(blind.owner)])
        matrix = np.hstack([blind.matrix[at], values.matrix[at], added[start + at].astype(blind.matrix.dtype)])
        batch[kind] = Rows([*blind.names, *values.names, *own], matrix, blind.owner[at])
        start += len(blind.owner)
    return batch, rows
