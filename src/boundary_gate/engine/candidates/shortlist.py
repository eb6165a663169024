"""The few facts of the sources that are worth scoring for each figure, found by wording and by value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.agreement import nearest_reading, orders_apart
from boundary_gate.engine.arrays import Array, Features, chosen, ranges, same, top
from boundary_gate.engine.candidates.neighbours import same_digits, votes
from boundary_gate.engine.profile import IS_PERCENT, OPERATIONS
from boundary_gate.engine.query import Query
from boundary_gate.engine.sources import Sources
from boundary_gate.engine.table import Table
from boundary_gate.engine.wording import Place
from boundary_gate.sources.facts.calendar import Timing

_LOOKED_AT = 400
_FACTS, _AGGREGATES, _BY_VALUE, _OPERANDS = 24, 10, 6, 22
# Retrieval only has to keep the right candidate in the list. The scorer does the ranking.
_BESIDE = 0.3
_SEEN = (
    "value", "kind", "period", "operation", "dimension", "rate_like", "word_after", "word_before", "relation", "prose",
    "group", "total",
)  # fmt: skip
_TIMING = np.zeros(len(Timing), np.float32)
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
    features: Features
    """What the search found out about each, for the scorer."""


def _word_scores(query: Query, table: Table) -> Array:
    """For each figure and fact: the share of the figure's words that the fact has, and of its that the figure has."""
    if table.parts:
        return np.hstack([_word_scores(query, part) for part in table.parts])
    words, owners, presence, shares = table.postings
    keys, at, strengths = (each[query.matching.strengths > 0] for each in (query.keys, *query.matching))
    rows, codes = keys >> 32, keys & 0xFFFFFFFF
    weights = np.maximum(query.weights[..., Place.NEAR], 0.8 * query.weights[..., Place.IMPLIED])
    asked = weights**2 * query.importance
    asked /= np.maximum(asked.sum(1, keepdims=True), 1.0) ** 0.5
    hits, key = ranges(np.searchsorted(words, codes), np.searchsorted(words, codes, "right"))
    mine, theirs = ((each[rows, at] * strengths)[key] for each in (asked, weights**0.5))
    size = len(table.starts) - 1
    scores = np.bincount(
        rows[key] * size + owners[hits], 1.5 * mine * presence[hits] + 0.8 * theirs * shares[hits], query.size * size
    )
    of_facts: Array = scores.astype(np.float32).reshape(query.size, size).take(table.index.wording, axis=1)
    return of_facts


def _looked_at(scores: Array, agree: Array) -> tuple[Array, Array, Array]:
    """The best-worded facts, then the best of the others that have the figure's digits, and which are which."""
    ids = top(scores, _LOOKED_AT)
    rows, worded = np.arange(len(ids))[:, None], np.ones(ids.shape, bool)
    if scores.shape[1] <= _LOOKED_AT:
        return ids, worded, worded
    unseen = agree & np.isfinite(scores)
    unseen[rows, ids] = False
    more, found = np.zeros((len(ids), _BY_VALUE), np.intp), np.zeros((len(ids), _BY_VALUE), bool)
    for row, others in enumerate(map(np.flatnonzero, unseen)):
        best = others[top(scores[row, others], _BY_VALUE)]
        more[row, : len(best)], found[row, : len(best)] = best, True
    return np.hstack([ids, more]), np.hstack([worded, found & False]), np.hstack([worded, found])


def shortlist(query: Query, sources: Sources, cited: Sequence[int], hidden: Array | None, cues: Array) -> Shortlist:
    """`cited`: the facts that earlier figures were about. `cues`: whether each figure hints at each operation."""
    table, asked = sources.table, sources.fit(query.figures)
    every = table.all
    words = _word_scores(query, table)
    words += 1.5 * asked + (0.1 * every.primary).astype(np.float32)
    words[:, list(cited)] += 0.3
    if hidden is not None:
        words[:, hidden] = -np.inf
    timings = query.timings(table)
    own = _TIMING[timings[0]].take(table.index.period, axis=1)
    scores, agree = words + own, same_digits(query, table)
    pointed = votes(query, table, agree, scores)
    places = {name: each.at(getattr(every, name)) for name, each in pointed.items()}
    for name, at in places.items():
        beside = np.flatnonzero(at >= 0)
        scores[:, beside] += (_BESIDE * np.minimum(pointed[name].strength, 1)).astype(np.float32)[:, at[beside]]
    ids, worded, found = _looked_at(scores, agree)
    worded = worded & ~np.isin(ids, sources.unasked) if len(sources.unasked) else worded
    words, own, scores = (np.where(found, each[query.rows, ids], -np.inf) for each in (words, own, scores))
    facts = table.at(ids, _SEEN)
    worth, _ = nearest_reading(
        query.digits.size, facts.value, query.worths(table)[query.rows, facts.kind.astype(np.int64)]
    )
    agrees = query.digits.equals(facts.value / worth) & np.isfinite(words)

    figure, plain = query.profile, facts.operation == 0
    unlike = (figure.dimension == IS_PERCENT) & (facts.dimension == 0) & (facts.rate_like == 0)
    hinted = cues[query.rows, facts.operation.astype(np.int64)]
    unlikely = np.where(facts.operation > OPERATIONS.index("sum"), 0.5 * hinted - 0.4, 0.1 * hinted)
    stated = scores + unlikely - 0.4 * unlike + 0.3 * same(figure.dimension, facts.dimension)
    stated += 0.2 * (same(figure.word_after, facts.word_after) * 1 + same(figure.word_before, facts.word_before))
    # One of another dimension is listed last, to show what a veto turned down.
    stated -= np.where(np.isnan(worth), 1.5, 0.8 * orders_apart(query.digits, facts.value / worth))
    by_wording = chosen(np.where(worded & plain, stated, -np.inf), _FACTS)
    by_wording |= chosen(np.where(worded & ~plain, stated, -np.inf), _AGGREGATES)
    by_value = chosen(np.where(agrees & ~by_wording, stated, -np.inf), _BY_VALUE)

    period = facts.period.astype(np.int64)
    in_time = np.maximum(own, _TIMING[np.maximum(timings[1], timings[2])][query.rows, period] * 0.9)
    inputs = words + in_time + unlikely - 0.3 * (facts.relation == 1) - 0.2 * facts.prose - 0.1 * ~plain
    best = inputs.argmax(1)[:, None]
    inputs += (facts.group == facts.group[query.rows, best]) * (0.2 + 0.4 * facts.total)
    operand = chosen(np.where(worded & (facts.value != 0), inputs, -np.inf), _OPERANDS)

    listed = by_wording | by_value | operand
    order = top(np.where(listed, np.where(by_wording, stated, inputs - 100), -np.inf), max(1, listed.sum(1).max()))
    ids, words, by_wording, by_value, operand = (
        each[query.rows, order] for each in (ids, np.maximum(words, 0), by_wording, by_value, operand)
    )
    features = {f"neighbours_in_{name}": pointed[name].strength[query.rows, at[ids]] for name, at in places.items()}
    fit = asked[query.rows, ids]
    features |= {"query_fit": fit, "query_asked": fit > 0, "query_best_fit": asked.max(1, keepdims=True)}
    features["query_best_score"] = sources.best_plans(query.figures)[:, None].clip(-2, 6) / 2
    features["query_share"] = fit / np.maximum(asked.sum(1, keepdims=True), 1)
    return Shortlist(ids, words, by_wording, by_value, operand, features)
