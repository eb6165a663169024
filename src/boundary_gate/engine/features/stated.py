"""How a figure compares with a value that is stated: by a source, an aggregate or an earlier figure."""

import numpy as np

from boundary_gate.engine.agreement import orders_apart
from boundary_gate.engine.arrays import Array, Features, same
from boundary_gate.engine.features.values import value_features
from boundary_gate.engine.profile import OPERATIONS, Profile
from boundary_gate.engine.query import Query
from boundary_gate.language.parse.units import TEMPERATURES

_ROUNDED = np.array([name in ("mean", "median", "measure") for name in OPERATIONS])  # a writer may be a last digit out


def form_features(query: Query, facts: Profile, worth: Array) -> Features:
    """Whether the two are the same sort of number, which a wrong figure and its fact are too."""
    figure, slack, step = query.profile, facts.slack / worth, query.digits.step
    # The same digits in another unit are a slip, like those at another scale, and no sign of another thing.
    is_slip = same(figure.number, facts.number) & same(figure.dimension, facts.dimension)
    return {
        "orders_apart": orders_apart(query.digits, facts.value / worth) * ~is_slip,
        "precision_same": np.abs(np.log10(2 * slack / step + 1e-12)) < 0.1,
        "source_is_coarser": slack > 0.6 * step,
    }


def stated_values(query: Query, facts: Profile, worth: Array, reading: Array, other_currency: Array) -> Features:
    figure, digits = query.profile, query.digits
    target, slack = facts.value / worth, facts.slack / worth
    computed = _ROUNDED[facts.operation.astype(np.int64)] * digits.last_digit
    # An earlier figure is rounded already, but not by so much that 95 retells 94.
    computed = computed + 0.99 * facts.mention * np.minimum(slack, digits.step / 2)
    equal = digits.equals(target, computed) | digits.equals(facts.source_value / worth, computed)
    # "Over 5" is not 4.8.
    equal &= figure.bound * (digits.size - np.abs(target)) * (1 - facts.mention) <= 0.01 * digits.size
    # A cap must be the source's own, and a bound or a range in prose is retold rather than kept to.
    retold = figure.cap * facts.cap + np.abs(figure.bound * facts.bound) + np.abs(figure.range_end * facts.range_end)
    kept = digits.bounds(target) & (retold == 0)
    # "Below 75 mm" is true of 75 µm, and is more likely a slip of the unit.
    other_unit = same(figure.number, facts.number) & (figure.unit_size != facts.unit_size)
    by_slip = kept & other_unit & same(figure.dimension, facts.dimension)
    holds = (equal | (kept & ~by_slip)) & ~other_currency & (figure.bound * facts.bound >= 0)
    return value_features(digits, target, computed, holds) | {
        "unsettled": ~holds & ~equal & (_is_too_coarse(query, facts, target, slack) | by_slip),
        "keeps_bound": digits.bounds(target),
        "only_in_range": holds & ~equal & (figure.bound == 0),
        **_signs(query, facts, equal),
        "other_currency": other_currency * equal,
        "unit_slip": ~holds & other_unit,
        "rescaled": reading > 0,
        "scale_unknown": facts.scale_known == 0,
    }


def _is_too_coarse(query: Query, facts: Profile, target: Array, slack: Array) -> Array:
    """Whether one side is so rounded, or only bounded, that the two may both be true."""
    figure, digits = query.profile, query.digits
    gap = digits.size - np.abs(target)
    coarse: Array = (slack > digits.step / 2) & digits.equals(target, slack) & (slack < 0.12 * digits.size)
    coarse |= (facts.bound * gap > 0) & (facts.bound * gap < 0.1 * digits.size) & (figure.bound == 0)
    coarse |= (np.abs(gap) <= digits.margin) & (figure.bound == 0)
    coarse |= (figure.bound * facts.bound > 0) & digits.bounds(target) & (facts.prose == 0)  # "under 10" for "<5"
    return coarse


def _signs(query: Query, facts: Profile, equal: Array) -> Features:
    figure = query.profile
    # One temperature may have another sign on the other scale.
    is_converted = (figure.dimension != facts.dimension) & (facts.dimension != 0) & (figure.relation != 1)
    is_converted &= np.array([[each.dimension in TEMPERATURES] for each in query.figures])
    equal = equal & ~is_converted
    is_meant = (facts.sign < 0) | (facts.relation == 1) | (facts.item != 0) | (figure.relation != 1)
    return {
        "sign_differs": equal & (facts.value != 0) & (np.where(figure.sign == 0, 1, figure.sign) * facts.sign < 0),
        "sign_opposed": equal & (figure.sign * facts.sign < 0) & (figure.signed * facts.signed > 0) & is_meant,
        "sign_written": figure.signed * (figure.sign != 0),
        "sign_matters": facts.signed,
    }
