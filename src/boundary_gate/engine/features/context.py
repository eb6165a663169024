"""What the figures that check out say about the others: the second pass."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from boundary_gate.engine.arrays import Array, Features, same
from boundary_gate.engine.candidates.mentions import Said
from boundary_gate.engine.profile import Profile
from boundary_gate.engine.wording import Place, importance

_SHARED = ("place", "line", "column", "group", "order", "name", "header", "document")
"""What a candidate may share with the fact of another figure: "place" is being that very fact."""
_PAIRS = {
    "previous": ("place", "line", "column", "group", "order", "header", "document"),
    "next": ("place", "line", "column", "group", "order", "header"),
    "sentence": _SHARED,
    "parallel": _SHARED,
    "nearby": ("place", "line", "column", "group", "order", "document"),
    "like_worded": ("place", "line", "column", "group", "order", "name", "header"),
    "like_dated": ("column", "order"),
    "run": ("place", "line", "column", "group", "name"),
}


def _likeness(run: Sequence[Said], count: int) -> Array:
    """The cosine between the nearest words of each of the last `count` figures and those of every figure."""
    numbers: dict[str, int] = {}
    label, near = Place.LABEL.value, Place.NEAR.value
    entries = [
        (row, numbers.setdefault(word, len(numbers)), max(weights[label], weights[near] ** 2) * importance(word))
        for row, said in enumerate(run)
        for word, weights in said.wording.items()
        if weights[near] > 0.44
    ]
    vectors = np.zeros((len(run), len(numbers) + 1), np.float32)
    if entries:
        rows, at, weights = zip(*entries, strict=True)
        vectors[rows, at] = weights
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 0.5)
    likeness: Array = vectors[-count:] @ vectors.T
    return likeness


def relations(run: Sequence[Said], count: int) -> dict[str, Array]:
    """How each of the last `count` figures, which are those being scored, stands to every figure of the run."""
    places = np.array([_place(said, at >= len(run) - count) for at, said in enumerate(run)], np.float64).T
    current, sentence, parallel, period = places
    apart = np.arange(len(run)) - np.arange(len(run) - count, len(run))[:, None]
    other = apart != 0
    in_sentence = same(sentence[-count:, None], sentence) & other
    return {
        "previous": (apart == -1) * current,
        "next": (apart == 1) * current,
        "sentence": in_sentence,
        "parallel": same(parallel[-count:, None], parallel) & ~in_sentence & other,
        "nearby": other * current / (1 + np.abs(apart) / 3),
        "like_worded": _likeness(run, count) ** 3 * other,
        "like_dated": same(period[-count:, None], period) & other,
        "run": other,
    }


def _place(said: Said, current: bool) -> tuple[float, ...]:
    figure, profile = said.figure, said.profile
    period = hash((said.when.order, said.when.months or 0, figure.versus)) % 2**40 + 1 if said.when else 0
    if not current:
        return 0, 0, 0, period
    if cell := figure.cell:
        return 1, -1 - 1000 * cell[0] - cell[1], hash((cell[0], cell[2], profile.ordinal)) % 2**40 + 1, period
    parallel = hash((figure.block, profile.dimension, profile.ordinal, profile.peers, 0)) % 2**40 + 1
    return 1, (figure.sentence or [figure])[0].start + 1, parallel, period


def _of_equals(codes: Array, anchors: Array, weights: Array) -> Array:
    """For each figure and candidate, the sums of the figure's `weights` for the anchors with the candidate's code."""
    known = np.array([*sorted(set(anchors.tolist())), np.inf])  # the last stands for any other code
    at = known.searchsorted(codes)
    at[known[at] != codes] = len(known) - 1
    sums = same(known[:, None], anchors).astype(np.float32) @ weights
    found: Array = sums.reshape(-1, sums.shape[-1]).take(at + len(known) * np.arange(len(at))[:, None], 0)
    return found


def context_features(
    related: dict[str, Array], anchors: Profile, sureness: Array, states: dict[str, Array], facts: Profile
) -> Features:
    """`anchors` are the facts that the run's figures state, and `sureness` how likely each is to do so.

    `states` says how likely each figure being scored is to be unfound, to misstate a fact, and to retell a figure.
    """
    used = np.flatnonzero(sureness > 0.05)
    weights = np.stack([related[name][:, used] * sureness[used] for name in _PAIRS], axis=-1).astype(np.float32)
    totals = weights.sum(1, keepdims=True)
    features: Features = {f"{name}_checked": np.log1p(totals[..., at]) for at, name in enumerate(_PAIRS)}
    # Where the figures around are not found either, the source more likely lacks the whole passage.
    for name, (state, chances) in product(("sentence", "nearby"), states.items()):
        around = related[name][:, -len(chances) :]
        features[f"{name}_{state}"] = np.log1p(around @ chances)[:, None]
        features[f"{name}_{state}_share"] = (around @ chances / np.maximum(around.sum(1), 1))[:, None]
    for shared in _SHARED:
        shift = shared == "document"  # the first document is 0, which `same` takes for none
        sums = _of_equals(getattr(facts, shared) + shift, getattr(anchors, shared)[used] + shift, weights)
        # One figure that is about the same fact or row says much; a column is a matter of how many are.
        sums = np.minimum(sums, 1) if shared in ("place", "line", "name") else sums / np.maximum(totals, 1)
        for at, (name, fields) in enumerate(_PAIRS.items()):
            if shared in fields:
                features[f"{name}_same_{shared}"] = sums[..., at]
    for name, side in (("previous", 1), ("next", -1)):
        weight = weights[..., list(_PAIRS).index(name)]
        steps = side * (facts.place - (weight > 0) @ anchors.place[used][:, None])
        sure = weight.sum(1, keepdims=True) * (facts.place > 0)
        features[f"adjoins_{name}"] = (steps == 1) * sure
        features[f"in_order_with_{name}"] = np.sign(steps) / (1 + np.abs(steps) / 4) * sure
    return features
