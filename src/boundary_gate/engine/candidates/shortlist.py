"""The few facts of the sources that are worth scoring for each figure, found by wording and by value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.agreement import nearest_reading
from boundary_gate.engine.arrays import Array, ranges, same, top
from boundary_gate.engine.profile import IS_PERCENT, OPERATIONS
from boundary_gate.engine.query import Query
from boundary_gate.engine.table import Table
from boundary_gate.engine.wording import Place
from boundary_gate.sources.facts.calendar import Timing

_LOOKED_AT = 400
_FACTS, _AGGREGATES, _BY_VALUE, _OPERANDS = 24, 10, 6, 18
# Retrieval only has to keep the right candidate in the list. The scorer does the ranking.
_TIMING = np.zeros(len(Timing))
_TIMING[[Timing.OTHER, Timing.INSIDE, Timing.PART, Timing.ALSO, Timing.SAME]] = (-0.3, -0.15, -0.05, 0.25, 0.3)


class Shortlist(NamedTuple):
    """A row for each figure, and a column for each place on its list."""

    ids: Array
    score: Array
    """How well the words match."""
    by_wording: Array
    by_value: Array
    """Listed only because the values agree."""
    operand: Array
    """It may be an input of the figure."""


def _word_scores(query: Query, table: Table) -> Array:
    """For each figure and fact: the share of the figure's words that the fact has, and of its that the figure has."""
    words, owners, presence, shares = table.postings
    rows, codes, at = query.keys[:-1] >> 32, query.keys[:-1] & 0xFFFFFFFF, query.columns[:-1]
    weights = np.maximum(query.weights[..., Place.NEAR], 0.8 * query.weights[..., Place.IMPLIED])
    asked = weights**2 * query.importance
    asked /= np.maximum(asked.sum(1, keepdims=True), 1.0) ** 0.5
    hits, key = ranges(np.searchsorted(words, codes), np.searchsorted(words, codes, "right"))
    mine, theirs = ((each[rows, at] * query.strengths[:-1])[key] for each in (asked, weights**0.5))
    size = len(table.starts) - 1
    scores = np.bincount(
        rows[key] * size + owners[hits], 1.5 * mine * presence[hits] + 0.8 * theirs * shares[hits], query.size * size
    )
    return scores.reshape(query.size, size)[:, table.all.wording.astype(np.int64)]


def shortlist(query: Query, table: Table, cited: Sequence[int], hidden: Array | None, cues: Array) -> Shortlist:
    """`cited`: the facts that earlier figures were about. `cues`: whether each figure hints at each operation."""
    every = table.all
    words = _word_scores(query, table) + 0.1 * every.primary
    words[:, list(cited)] += 0.3
    if hidden is not None:
        words[:, hidden] = -np.inf
    timings = query.timings(table)
    own = _TIMING[timings[0]][:, every.period.astype(np.int64)]
    ids = top(words + own, _LOOKED_AT)
    facts, words, own = table.at(ids), words[query.rows, ids], own[query.rows, ids]
    period = facts.period.astype(np.int64)
    worth, _ = nearest_reading(
        query.digits.size, facts.value, query.worths(table)[query.rows, facts.kind.astype(np.int64)]
    )
    agrees = query.digits.equals(facts.value / worth) & np.isfinite(words)

    figure, plain = query.profile, facts.operation == 0
    unlike = (figure.dimension == IS_PERCENT) & (facts.dimension == 0) & (facts.rate_like == 0)
    hinted = cues[query.rows, facts.operation.astype(np.int64)]
    unlikely = np.where(facts.operation > OPERATIONS.index("sum"), 0.5 * hinted - 0.4, 0.1 * hinted)
    stated = words + own + unlikely - 0.4 * unlike + 0.3 * same(figure.dimension, facts.dimension)
    stated += 0.2 * (same(figure.word_after, facts.word_after) * 1 + same(figure.word_before, facts.word_before))
    stated += _beside_neighbours(facts.group, facts.column, np.where(agrees, stated, -np.inf), query)
    stated[np.isnan(worth)] -= 1.5  # listed last, to show what a veto turned down
    by_wording = _chosen(np.where(plain, stated, -np.inf), _FACTS) | _chosen(
        np.where(plain, -np.inf, stated), _AGGREGATES
    )
    by_value = _chosen(np.where(agrees & ~by_wording, stated, -np.inf), _BY_VALUE)

    in_time = np.maximum(own, _TIMING[np.maximum(timings[1], timings[2])][query.rows, period] * 0.9)
    inputs = words + in_time + unlikely - 0.3 * (facts.relation == 1) - 0.2 * facts.prose - 0.1 * ~plain
    best = inputs.argmax(1)[:, None]
    inputs += (facts.group == facts.group[query.rows, best]) * (0.2 + 0.4 * facts.total)
    operand = _chosen(np.where(facts.value != 0, inputs, -np.inf), _OPERANDS)

    listed = by_wording | by_value | operand
    order = top(np.where(listed, np.where(by_wording, stated, inputs - 100), -np.inf), max(1, listed.sum(1).max()))
    return Shortlist(*(each[query.rows, order] for each in (ids, np.maximum(words, 0), by_wording, by_value, operand)))


def _chosen(scores: Array, count: int) -> Array:
    chosen = np.zeros(scores.shape, bool)
    np.put_along_axis(chosen, top(scores, count), True, axis=1)
    return chosen & np.isfinite(scores)


def _beside_neighbours(group: Array, column: Array, agreeing: Array, query: Query) -> Array:
    """A little for standing in the table, passage or column that has the value of a figure next to this one."""
    best = agreeing.argmax(1)[:, None]
    found = np.isfinite(agreeing[query.rows, best]) & (query.digits.size > 20 * query.digits.allowance)
    bonus = np.zeros(group.shape)
    for places in (group, column):
        theirs = np.pad(places[query.rows, best] * found, ((2, 2), (0, 0)))
        bonus += 0.2 * np.any([same(theirs[at : at + query.size], places) for at in (0, 1, 3, 4)], axis=0)
    return bonus
