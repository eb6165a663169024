"""What makes a figure of the run the one that a later figure retells."""

from collections.abc import Sequence

import numpy as np

from boundary_gate.engine.arrays import Array, Features, same
from boundary_gate.engine.candidates.mentions import Said


def mention_features(run: Sequence[Said], related: dict[str, Array], repeats: Array, told: Array) -> Features:
    """Each has a row for each figure being scored, and a column for each figure of the run.

    `repeats` says how surely the one has the other's value, and `told` is what `where_told` gives for the run.
    """
    count = len(repeats)
    apart = np.abs(np.arange(len(run)) - np.arange(len(run) - count, len(run))[:, None])
    of_earlier = repeats * (np.arange(len(run)) < len(run) - count)
    return {
        "mention_in_sentence": related["sentence"],
        "mention_in_handoff": related["nearby"] > 0,
        "mention_nearness": 1 / (1 + apart / 4),
        "mention_likeness": related["like_worded"] ** (1 / 3),
        "mention_has_fact": np.tile([said.fact is not None for said in run], (count, 1)),
        "mention_parallel": related["parallel"],
        "mention_same_period": related["like_dated"],
        "mention_disagrees": np.tile([said.fact is not None and not said.agrees for said in run], (count, 1)),
        "mention_retold_elsewhere": np.minimum(of_earlier.sum(0) - of_earlier, 1),
        **_beside_retold(related, of_earlier, told),
    }


def _beside_retold(related: dict[str, Array], repeats: Array, told: Array) -> Features:
    """A writer retells figures in clusters, so those beside one that a neighbour retells are likely to be next."""
    turn, row, column = told.T
    apart = turn - turn[:, None]
    in_row, in_column = (same(each[:, None], each) & (apart != 0) for each in (row, column))
    close = (apart != 0) / (1 + np.abs(apart) / 2)
    sentence, nearby, previous, following = (
        related[name][:, -len(repeats) :] @ repeats for name in ("sentence", "nearby", "previous", "next")
    )
    beside = {
        "mention_in_retold_sentence": sentence @ in_row,
        "mention_in_retold_column": sentence @ in_column,
        "mention_near_retold_in_sentence": sentence @ close,
        "mention_near_retold_nearby": nearby @ close / 2,
        "mention_next_in_turn": previous @ (apart == 1) + following @ (apart == -1),
    }
    return {name: np.log1p(each) for name, each in beside.items()}
