"""Hold figures against the candidates of one table: their features, their vetoes and their values."""

from dataclasses import dataclass

import numpy as np

from boundary_gate.engine.agreement import nearest_reading, orders_apart
from boundary_gate.engine.arrays import Array, Features, same
from boundary_gate.engine.features.facts import among_siblings, behind_best, best_of, fact_features, standing
from boundary_gate.engine.features.values import value_features
from boundary_gate.engine.features.words import Overlap, contrast, overlap
from boundary_gate.engine.owners import Owners
from boundary_gate.engine.profile import OPERATIONS, Profile
from boundary_gate.engine.query import Query
from boundary_gate.engine.table import Table
from boundary_gate.engine.vetoes import veto
from boundary_gate.language.parse.units import TEMPERATURES, currencies_differ

_ROUNDED = np.array([name in ("mean", "median", "measure") for name in OPERATIONS])  # a writer may be a last digit out
_SHARPNESS = 2.5  # how much more a rival counts for each point of its words' score


@dataclass
class Matches:
    """Each array has a row for each figure, and a column for each of its candidates."""

    table: Table
    ids: Array
    facts: Profile
    overlap: Overlap
    features: Features
    """Blind to whether the values agree."""
    values: Features
    worth: Array
    """What a 1 in the figure is worth in the candidate's unit."""
    veto: Array
    rivals: Array
    """How much each counts as a rival."""


def match(
    query: Query,
    table: Table,
    ids: Array,
    owners: Owners,
    *,
    scores: Array | None = None,
    against: Matches | None = None,
) -> Matches:
    """The rivals of a candidate are those with `scores`, or else those of the matches that it is held `against`."""
    facts = table.at(ids)
    features = fact_features(query, table, facts)
    dates = (features["period_same"][..., None] & query.is_date[:, None]) | same(
        facts.year[..., None], query.codes[:, None]
    )
    found = overlap(query, table, facts.wording, dates * (0.5 + 0.5 * facts.dated[..., None]).astype(np.float32))
    features |= found.features
    kinds = facts.kind.astype(np.int64)
    worth, reading = nearest_reading(query.digits.size, facts.value, query.worths(table)[query.rows, kinds])
    features |= _form(query, facts, worth)
    vetoed = veto(query, facts, features, worth, owners.allowed)
    rivals = np.zeros(ids.shape, np.float32)
    if scores is not None:
        scores = np.where(vetoed == 0, scores, -np.inf)
        rivals[:] = np.exp(_SHARPNESS * (scores - scores.max(1, keepdims=True, initial=0)))
        rivals /= rivals.sum(1, keepdims=True) + 1e-9
    matches = Matches(table, ids, facts, found, features, {}, worth, vetoed, rivals)
    against = against or matches
    features |= contrast(query, found, against.overlap, against.rivals)
    features |= standing(facts, against.facts, against.rivals)
    features |= behind_best(features, best_of(against.features, against.rivals > 0))
    features |= among_siblings(features, facts, against.features, against.facts, against.rivals)
    for name, each in (("other_source_nearer", owners.nearness), ("other_source_has_words", owners.words)):
        behind = each.max(1, keepdims=True) - each
        features[name] = behind[query.rows, facts.document.astype(np.int64)] * (facts.place != 0)
    units = [figure.unit for figure in query.figures]
    differ = {
        unit: [currencies_differ(unit, kind.unit or kind.currency) for kind in table.kinds] for unit in set(units)
    }
    currencies = [differ[unit] for unit in units]
    matches.values = _values(query, facts, worth, reading, np.array(currencies, bool)[query.rows, kinds])
    return matches


def _form(query: Query, facts: Profile, worth: Array) -> Features:
    """Whether the two are the same sort of number, which a wrong figure and its fact are too."""
    slack, step = facts.slack / worth, query.digits.step
    # The same digits in another unit are a slip, like those at another scale, and no sign of another thing.
    figure = query.profile
    is_slip = same(figure.number, facts.number) & same(figure.dimension, facts.dimension)
    return {
        "orders_apart": orders_apart(query.digits, facts.value / worth) * ~is_slip,
        "precision_same": np.abs(np.log10(2 * slack / step + 1e-12)) < 0.1,
        "source_is_coarser": slack > 0.6 * step,
    }


def _values(query: Query, facts: Profile, worth: Array, reading: Array, other_currency: Array) -> Features:
    figure, digits = query.profile, query.digits
    target, slack = facts.value / worth, facts.slack / worth
    computed = _ROUNDED[facts.operation.astype(np.int64)] * digits.last_digit + facts.mention * np.minimum(
        slack, digits.step / 2
    )
    equal = digits.equals(target, computed) | digits.equals(facts.source_value / worth, computed)
    equal &= (
        figure.bound * (digits.size - np.abs(target)) * (1 - facts.mention) <= 0.01 * digits.size
    )  # "over 5" is not 4.8
    # A cap must be the source's own, and a bound or a range in prose is retold rather than kept to.
    retold = (
        figure.cap * facts.cap + np.abs(figure.bound * facts.bound) + np.abs(figure.range_end * facts.range_end)
    ) > 0
    # "Below 75 mm" is true of 75 µm, and is more likely a slip of the unit.
    other_unit = same(figure.number, facts.number) & (figure.unit_size != facts.unit_size)
    by_slip = digits.bounds(target) & other_unit & same(figure.dimension, facts.dimension)
    holds = (equal | (digits.bounds(target) & ~retold & ~by_slip)) & ~other_currency & (figure.bound * facts.bound >= 0)
    beyond = facts.bound * (digits.size - np.abs(target))
    finer = (slack > digits.step / 2) & digits.equals(target, slack) & (slack < 0.12 * digits.size)
    finer |= (beyond > 0) & (beyond < 0.1 * digits.size) & (figure.bound == 0)
    finer |= (np.abs(digits.size - np.abs(target)) <= digits.margin) & (figure.bound == 0)
    finer |= (figure.bound * facts.bound > 0) & digits.bounds(target) & (facts.prose == 0)  # "under 10" for "<5"
    # One temperature may have another sign on the other scale.
    is_converted = (figure.dimension != facts.dimension) & (facts.dimension != 0) & (figure.relation != 1)
    is_converted &= np.array([[each.dimension in TEMPERATURES] for each in query.figures])
    signs = equal & ~is_converted
    return value_features(digits, target, computed, holds) | {
        "unsettled": ~holds & ~equal & (finer | (by_slip & ~retold)),
        "keeps_bound": digits.bounds(target),
        "only_in_range": holds & ~equal & (figure.bound == 0),
        "sign_differs": signs & (facts.value != 0) & (np.where(figure.sign == 0, 1, figure.sign) * facts.sign < 0),
        "sign_opposed": signs
        & (figure.sign * facts.sign < 0)
        & (figure.signed * facts.signed > 0)
        & ((facts.sign < 0) | (facts.relation == 1) | (facts.item != 0) | (figure.relation != 1)),
        "sign_written": figure.signed * (figure.sign != 0),
        "sign_matters": facts.signed,
        "other_currency": other_currency * equal,
        "unit_slip": ~holds & other_unit,
        "rescaled": reading > 0,
        "scale_unknown": facts.scale_known == 0,
    }
