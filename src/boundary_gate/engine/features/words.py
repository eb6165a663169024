"""How far a figure's words and a candidate's are the same. None of this sees either one's value."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, Features, code, ranges
from boundary_gate.engine.query import Query
from boundary_gate.engine.table import IMPORTANCE, RARITY, SHARES, Table
from boundary_gate.engine.vocabulary import RELATED
from boundary_gate.engine.wording import Place
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.vocabulary import root, stem

_P = Place
_AS_PART = 0.9
_NEGATIONS = [code(root(stem(word))) for word in load("operators")["negation"].split()]
# The share of the figure's words in the first place that the candidate has in the second.
_RECALL = (
    (_P.LABEL, _P.LABEL), (_P.LABEL, _P.COLUMN), (_P.LABEL, _P.NEAR), (_P.LABEL, _P.SENTENCE), (_P.LABEL, _P.CONTEXT),
    (_P.NEAR, _P.NEAR), (_P.NEAR, _P.LABEL), (_P.NEAR, _P.COLUMN), (_P.LEFT, _P.LEFT), (_P.RIGHT, _P.RIGHT),
    (_P.LEFT, _P.RIGHT), (_P.RIGHT, _P.LEFT), (_P.LEFT, _P.LABEL), (_P.RIGHT, _P.LABEL), (_P.LEFT, _P.COLUMN),
    (_P.RIGHT, _P.COLUMN), (_P.SENTENCE, _P.SENTENCE), (_P.SENTENCE, _P.NEAR), (_P.SENTENCE, _P.CONTEXT),
    (_P.CONTEXT, _P.NEAR), (_P.CONTEXT, _P.CONTEXT), (_P.NAME, _P.NEAR), (_P.NAME, _P.NAME), (_P.NUMBER, _P.NUMBER),
    (_P.NUMBER, _P.LABEL), (_P.IMPLIED, _P.LABEL),
)  # fmt: skip
# The share of the candidate's words in the second place that the figure has in the first.
_PRECISION = (
    (_P.LABEL, _P.LABEL), (_P.NEAR, _P.LABEL), (_P.SENTENCE, _P.LABEL), (_P.CONTEXT, _P.LABEL), (_P.LEFT, _P.LABEL),
    (_P.RIGHT, _P.LABEL), (_P.IMPLIED, _P.LABEL), (_P.LABEL, _P.COLUMN), (_P.NEAR, _P.COLUMN), (_P.SENTENCE, _P.COLUMN),
    (_P.CONTEXT, _P.COLUMN), (_P.LEFT, _P.COLUMN), (_P.RIGHT, _P.COLUMN), (_P.NEAR, _P.SENTENCE),
    (_P.SENTENCE, _P.SENTENCE), (_P.CONTEXT, _P.SENTENCE), (_P.NEAR, _P.CONTEXT), (_P.NEAR, _P.NEAR),
)  # fmt: skip
_NAMES = [
    *(f"recall_{mine.name}_in_{theirs.name}".lower() for mine, theirs in _RECALL),
    *(f"precision_{theirs.name}_in_{mine.name}".lower() for mine, theirs in _PRECISION),
]
_MINE = [*(mine for mine, _ in _RECALL), *(len(Place) + mine for mine, _ in _PRECISION)]
_THEIRS = [*(theirs for _, theirs in _RECALL), *(len(Place) + SHARES.index(theirs) for _, theirs in _PRECISION)]


class Overlap(NamedTuple):
    features: Features
    near: Array
    """For each figure, candidate and word of the figure: how near the word stands to the candidate."""
    named: Array
    """Likewise: whether it is in the candidate's own label or column."""


def overlap(query: Query, table: Table, wording: Array, dates: Array) -> Overlap:
    """`wording` has a row for each figure, and in it the wording of each of its candidates.

    `dates` says how far each candidate's period answers each word of its figure.
    """
    shape, flat = wording.shape, wording.ravel().astype(np.int64)
    entries, pair = ranges(table.starts[flat], table.starts[flat + 1])
    keys = query.find(pair // shape[1], table.words[entries])
    at, strength = (each[keys] for each in query.matching)
    every = (entries, pair, keys, query.weights[pair // shape[1], at, _P.NEAR] * strength)
    hit = np.flatnonzero(strength)
    pair, at = pair[hit], at[hit]
    row, theirs = pair // shape[1], table.weights[entries[hit]].astype(np.float32) * strength[hit, None]
    asked = query.weights * query.importance[..., None]
    mine = np.concatenate([asked / np.maximum(asked.sum(1, keepdims=True), 0.7), query.weights], axis=2)[row, at]
    rare = asked[row, at][:, [_P.NEAR, _P.SENTENCE, _P.NUMBER]] * theirs[:, [_P.NEAR, _P.NEAR, _P.NUMBER]]
    products = np.column_stack([mine[:, _MINE] * theirs[:, _THEIRS], rare * theirs[:, RARITY, None]])
    sums = np.zeros((len(flat), products.shape[1]), np.float32)
    firsts = np.flatnonzero(np.diff(pair, prepend=-1))
    sums[pair[firsts]] = np.add.reduceat(products, firsts) if len(firsts) else 0
    sums[:, : len(_NAMES)] = np.minimum(sums[:, : len(_NAMES)], 1.0)
    sums[:, len(_NAMES) :] = np.log1p(sums[:, len(_NAMES) :])
    features = dict(
        zip((*_NAMES, "rare_near", "rare_sentence", "shared_numbers"), sums.T.reshape(-1, *shape), strict=True)
    )

    near, named = np.zeros((2, len(flat), query.weights.shape[1]), np.float32)
    order = np.argsort(strength[hit], kind="stable")  # the best match of a word is written last
    near[pair[order], at[order]] = theirs[order, _P.NEAR]
    named[pair[order], at[order]] = np.maximum(theirs[order, _P.LABEL], theirs[order, _P.COLUMN])
    features |= {name: each.reshape(shape) for name, each in _own_words(query, table, near, *every).items()}
    # "Capital" and "expenditure" are not lacking in a row that names the same item by other words.
    whole = (query.whole + query.rows * near.shape[1] * shape[1])[:, None] + near.shape[1] * np.arange(shape[1])[
        :, None
    ]
    near, named = (np.maximum(each.reshape(whole.shape), _AS_PART * each.ravel()[whole]) for each in (near, named))
    return Overlap(features, np.maximum(near, dates), named)


def _own_words(
    query: Query, table: Table, near: Array, entries: Array, pair: Array, keys: Array, matched: Array
) -> Features:
    """What a candidate says that its figure does not. `matched` is how near the figure each of its words stands."""
    weights, codes = table.weights[entries].astype(np.float32), table.words[entries]
    as_part = query.parts.strengths[keys] * (near[pair, query.parts.columns[keys]] > RELATED)
    unsaid = np.maximum(1 - np.maximum(matched, as_part) / 0.5, 0)
    in_name = np.maximum(weights[:, _P.LABEL], weights[:, _P.COLUMN])
    at, lead = (each[keys] for each in query.opposed)
    starts = np.flatnonzero(np.diff(pair, prepend=-1))
    largest = {
        "contrary_word": lead * np.maximum(weights[:, _P.NEAR] - near[pair, at] / RELATED, 0),
        "unsaid_in_label": unsaid * weights[:, len(Place) + SHARES.index(_P.LABEL)],
        "unsaid_in_column": unsaid * weights[:, len(Place) + SHARES.index(_P.COLUMN)],
        "unsaid_in_section": unsaid * weights[:, len(Place) + SHARES.index(_P.SENTENCE)],
        "unsaid_qualifier": weights[:, _P.QUALIFIER] * (matched == 0),
        "qualifier_near": weights[:, _P.QUALIFIER] * matched,
        "fact_is_negated": in_name * reduce(np.logical_or, (codes == each for each in _NEGATIONS)),
    }
    rare = weights[:, RARITY] * weights[:, IMPORTANCE]
    summed = {
        "unsaid_label_words": unsaid * weights[:, _P.LABEL] * rare,
        "unsaid_column_words": unsaid * weights[:, _P.COLUMN] * rare,
        "unsaid_nearest_words": unsaid * weights[:, _P.NEAR] ** 3 * rare,
        "said_name_words": np.minimum(matched / 0.5, 1) * in_name * rare,
    }
    found = np.zeros((len(largest) + len(summed), len(near)), np.float32)
    if len(starts):
        found[: len(largest), pair[starts]] = np.maximum.reduceat(np.array([*largest.values()]), starts, axis=1)
        found[len(largest) :, pair[starts]] = np.log1p(np.add.reduceat(np.array([*summed.values()]), starts, axis=1))
    return dict(zip((*largest, *summed), found, strict=True))


def contrast(query: Query, found: Overlap, rivals: Overlap, weight: Array) -> Features:
    """What tells a candidate from its rivals, each of which counts by its `weight`, and what it leaves unexplained."""
    common = (weight[:, None, :] @ rivals.near)[:, 0]
    strong = np.minimum(weight / np.maximum(weight.max(1, keepdims=True), 1e-9) * 8, 1.0)[..., None]
    held, held_in_name = (rivals.near * strong).max(1), (rivals.named * strong).max(1)
    near, label, name = (query.weights[..., place] * query.importance for place in (_P.NEAR, _P.LABEL, _P.NAME))
    items = (label > 0) * query.is_item
    telling = np.stack([near * (1 - common), near**3 * (1 - common), label * (1 - common), items], axis=-1)
    has, names = found.near @ telling, found.named @ telling
    lacks = np.maximum(held[:, None] - found.near, 0) @ np.stack([near, near**3, label, name], axis=-1)
    absent = np.maximum(0.45 - found.near, 0) / 0.45
    kinds = [near**2, label, name, label * (held == 0), name * (held == 0)]
    unexplained = absent @ np.stack([*kinds, *(each * ~query.known for each in kinds[:3])], axis=-1)
    return {
        "telling_near": np.log1p(has[..., 0]),
        "telling_nearest": np.log1p(has[..., 1]),
        "telling_label": np.log1p(has[..., 2]),
        "telling_in_name": np.log1p(names[..., 1]),
        "item_near": has[..., 3] / np.maximum(items.sum(1, keepdims=True), 1),
        "item_in_name": names[..., 3] / np.maximum(items.sum(1, keepdims=True), 1),
        "rivals_have_near": np.log1p(lacks[..., 0]),
        "rivals_have_nearest": np.log1p(lacks[..., 1]),
        "rivals_have_label": np.log1p(lacks[..., 2]),
        "rivals_have_name": np.log1p(lacks[..., 3]),
        "rivals_are_named": ((held_in_name * near)[:, None] * np.maximum(0.75 - found.near, 0)).max(-1),
        "lacks_near": np.log1p(unexplained[..., 0]),
        "lacks_label": np.log1p(unexplained[..., 1]),
        "lacks_name": np.log1p(unexplained[..., 2]),
        "all_lack_label": np.log1p(unexplained[..., 3]),
        "all_lack_name": np.log1p(unexplained[..., 4]),
        "sources_lack_near": np.log1p(unexplained[..., 5]),
        "sources_lack_label": np.log1p(unexplained[..., 6]),
        "sources_lack_name": np.log1p(unexplained[..., 7]),
        "lacks_basis": ((found.near == 0) * ((label > 0) * query.is_basis)[:, None]).max(-1),
        "lacks_nearest": (absent * near[:, None]).max(-1),
        "word_side": (found.named @ (query.weights[..., _P.RIGHT] - query.weights[..., _P.LEFT])[..., None])[
            ..., 0
        ].clip(-1, 1),
    }
