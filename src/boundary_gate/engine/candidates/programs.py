"""Arithmetic that a figure may be the result of: one step over facts and the run's figures, or two.

Programs are found both by wording and by value. The weights here only keep the right one on the list.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.agreement import Digits, orders_apart
from boundary_gate.engine.arrays import Array, code, same, top
from boundary_gate.engine.candidates.definitions import Input, definitions
from boundary_gate.engine.candidates.operators import (
    SCALINGS,
    UNARY,
    Operator,
    compute,
    compute_each,
    signs,
    step_scale,
    years_between,
)
from boundary_gate.engine.profile import IS_MONEY, IS_PERCENT, IS_POINTS, Profile
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS

_O = Operator
_ADDITIVE = (_O.DIFFERENCE, _O.SUM, _O.MEAN)
_KEEPS_UNIT = np.isin(list(_O), (*_ADDITIVE, *SCALINGS))
# How many programs of each operator are listed for their wording.
_QUOTAS = {
    PERCENT: {
        _O.GROWTH: 10,
        _O.RATIO: 16,
        _O.DIFFERENCE: 5,
        _O.SUM: 3,
        _O.MEAN: 2,
        _O.SHARE_OF_BOTH: 3,
        _O.COMPOUND_GROWTH: 3,
        _O.COMPLEMENT: 2,
        _O.REDUCTION: 2,
    },
    POINTS: {_O.DIFFERENCE: 16},
    MULTIPLE: {_O.RATIO: 20},
    None: {
        _O.DIFFERENCE: 14,
        _O.SUM: 7,
        _O.MEAN: 4,
        _O.RATIO: 9,
        _O.PRODUCT: 6,
        _O.YEARLY: 1,
        _O.MONTHLY: 1,
        _O.RECIPROCAL: 1,
    },
}
_FIRST_STEPS = {_O.DIFFERENCE: 6, _O.SUM: 3, _O.RATIO: 5}
_TRIED, _BY_VALUE = 400, 10  # pairs for each operator, and programs that are kept for their value
_FIELD = {name: at for at, name in enumerate(Profile._fields)}
_SYMBOLS = {"-": _O.DIFFERENCE, "+": _O.SUM, "/": _O.RATIO}


class Operands(NamedTuple):
    """What one figure may be computed from. The last axis of `data`, and the first of the others, is the operand."""

    data: Array
    near: Array
    """How near each of the figure's words stands to it, times how much that word matters to the figure."""
    quality: Array
    now: Array
    """It is of the figure's period."""
    base: Array
    """It is of the period that the figure is compared with."""
    features: Array
    parts: Array
    """The two operands that it is a step over; its own number twice if it is none."""
    step: Array
    """The operator of that step, or -1."""


@dataclass
class Programs:
    """The programs of one figure."""

    operands: Operands
    operator: Array
    a: Array
    b: Array
    multiplier: Array
    """Turns the result into the figure's digits."""
    by_value: Array
    score: Array
    rank: Array
    defined: Array
    """The lexicon defines what the figure names by this operator over these items."""

    def as_written(self) -> tuple[Array, Array, Array]:
        """The results from the inputs as written, how far rounding moves them, and the results from the sources'."""
        facts = Profile(*self.operands.data)
        rounded = facts.slack * np.maximum(facts.mention, self.operands.step >= 0)
        written, moved = compute_each(self.operator, facts, self.a, self.b, facts.value, rounded)
        as_stated = (facts.value == facts.source_value).all()
        stated = (
            written if as_stated else compute_each(self.operator, facts, self.a, self.b, facts.source_value, rounded)[0]
        )
        return written * self.multiplier, moved * self.multiplier, stated * self.multiplier

    def results(self, values: Array, slack: Array | None = None) -> tuple[Array, Array]:
        """What the figure's digits would be if the plain operands had these values, and how far rounding moves that."""
        facts, (first, second) = Profile(*self.operands.data), self.operands.parts.T
        steps = np.flatnonzero(self.operands.step >= 0)
        values, slack = values.copy(), np.zeros(len(values)) if slack is None else slack.copy()
        step, first, second = self.operands.step[steps], first[steps], second[steps]
        scale = step_scale(step, facts, first, second)
        values[steps], slack[steps] = (scale * each for each in compute_each(step, facts, first, second, values, slack))
        result, moved = compute_each(self.operator, facts, self.a, self.b, values, slack)
        return result * self.multiplier, moved * self.multiplier


class _Pairs:
    """Every ordered pair of operands: which operators suit it, and how well it fits the figure's wording."""

    def __init__(self, figure: Figure, profile: Profile, operands: Operands) -> None:
        self.profile, self.operands = profile, operands
        self.facts = facts = Profile(*operands.data)
        a, b = Profile(*operands.data[:, :, None]), facts
        self.a, self.b = a, b
        mass = operands.near.sum(1)
        weight = np.maximum(operands.near.max(0), 1e-6)
        cover = mass[:, None] + mass - (operands.near / weight) @ operands.near.T
        self.fit = 3 * cover + operands.quality[:, None] + operands.quality
        first, second = operands.parts.T
        self.apart = (first[:, None] != first) & (first[:, None] != second) & (second[:, None] != first)
        self.apart &= (second[:, None] != second) & ~(same(a.place, b.place) & (a.place > 0))
        # One figure often stands in several places, and a + b - a is no way to come by b.
        sizes = np.abs(facts.value)
        repeats = (sizes[:, None] == sizes) & (sizes > 50 * facts.slack)
        repeats = repeats[first] | repeats[second]
        self.apart &= ~(repeats[:, first] | repeats[:, second])
        self.comparable = (sizes[:, None] < 3000 * sizes) & (3000 * sizes[:, None] > sizes)
        rate = (facts.dimension == IS_PERCENT) | (facts.dimension == IS_POINTS)
        bare = facts.dimension == 0
        loose = bare[:, None] & (~rate | (a.rate_like > 0))
        self.rate = rate | (bare & (facts.rate_like > 0))
        self.alike = ((a.dimension == b.dimension) & (a.unit_size == b.unit_size)) | loose | loose.T
        dated = (a.order != 0) & (b.order != 0)
        self.later = dated & (a.order > b.order)
        same_time = a.order == b.order
        series = same(a.series, b.series) | same(a.name, b.name) * (a.header == b.header)
        now, base = operands.now, operands.base
        beside = 0.4 * same(a.group, b.group) + 0.4 * (same(a.column, b.column) | same(a.line, b.line))
        self.over_time = self.later * (series * (1.5 + 0.5 * (a.months == b.months)) + 0.8 * now[:, None] + 0.8 * base)
        self.at_once = same_time * (0.5 + 0.4 * now[:, None] + 0.4 * now + beside) + ~dated * ~same_time * 0.5
        self.larger_first = np.where(dated & ~same_time, self.later, np.abs(a.value) > np.abs(b.value))
        self.defined: dict[Operator, Array] = {}
        for _, formula in definitions(figure.label) or definitions(figure.subject):
            if isinstance(formula, tuple) and isinstance(formula[1], Input) and isinstance(formula[2], Input):
                both = (a.item == code(formula[1].item)) & (b.item == code(formula[2].item)) & same_time
                if (operator := _SYMBOLS.get(formula[0])) is not None:
                    self.defined[operator] = both | self.defined.get(operator, False)
        changes = figure.relation in ("change", "cagr") or len(figure.periods) > 1
        self.either = np.maximum(self.over_time * (1.3 if changes else 0.8), self.at_once)

    def scores(self, operator: Operator) -> Array:
        """How well each pair fits under an operator; minus infinity where the operator does not suit it."""
        a, b, rate, either = self.a, self.b, self.rate, self.either
        if operator in UNARY:
            is_ratio = (b.dimension == 0) & (b.value > 0) & (b.value < 3) & (b.slack < 0.01)
            suited = {_O.COMPLEMENT: rate, _O.REDUCTION: is_ratio, _O.RECIPROCAL: rate & (self.profile.dimension == 0)}
            valid = np.diag(suited.get(operator, ~rate))
            return np.where(valid & (self.operands.step < 0), self.fit + self.at_once, -np.inf)
        if operator in _ADDITIVE:
            ordered = self.larger_first | (operator == _O.DIFFERENCE and self.defined.get(operator, False))
            valid, fit = self.alike & ordered & self.comparable, either
            if operator == _O.SUM:  # a total may already hold the other operand, if both are of one column
                valid &= ~((a.operation + b.operation > 0) & same(a.column, b.column) & same(a.header, b.header))
        elif operator == _O.RATIO:
            # A percentage is a share of the like; a price for each unit is not.
            valid = (rate[:, None] == rate) & (self.alike | (self.profile.dimension != IS_PERCENT))
            fit = np.maximum(self.at_once + 0.5 * b.total, 0.6 * self.over_time)
            fit = fit - 0.7 * (np.abs(a.value) > np.abs(b.value)) * (self.profile.dimension == IS_PERCENT)
        elif operator == _O.PRODUCT:
            valid = np.triu(~((a.dimension == IS_MONEY) & (b.dimension == IS_MONEY)) & ~(rate[:, None] & rate))
            fit = self.at_once
        elif operator == _O.SHARE_OF_BOTH:
            valid, fit = self.alike & (a.value > 0) & (b.value > 0) & (b.total == 0), self.at_once
        elif operator == _O.COMPOUND_GROWTH:
            valid, fit = self.alike & self.later & (a.order - b.order > 18), self.over_time
        else:
            valid, fit = self.alike & self.comparable, either - 0.5 * rate
        if operator in self.defined:
            fit = fit + 2.5 * self.defined[operator]
        return np.where(valid & self.apart, self.fit + fit, -np.inf)


def _with_first_steps(figure: Figure, profile: Profile, operands: Operands) -> Operands:
    """Add the likeliest changes, sums and ratios as operands of a second step."""
    pairs, count = _Pairs(figure, profile, operands), len(operands.quality)
    found = [
        (operator, scores, top(scores, quota))
        for operator, quota in _FIRST_STEPS.items()
        for scores in [pairs.scores(operator).ravel()]
    ]
    step, chosen = (
        np.array([(op, at) for op, scores, best in found for at in best if scores[at] > -np.inf], np.int64)
        .reshape(-1, 2)
        .T
    )
    a, b = np.divmod(chosen, count)
    facts, data = pairs.facts, operands.data[:, a].copy()
    new, scale = Profile(*data), step_scale(step, facts, a, b)
    new.value[:], new.slack[:] = (
        scale * each for each in compute_each(step, facts, a, b, facts.value, facts.slack * facts.mention)
    )
    new.source_value[:] = scale * compute_each(step, facts, a, b, facts.source_value, facts.slack)[0]
    for name in ("series", "name", "line", "header"):
        field = getattr(facts, name)
        data[_FIELD[name]] = (field[a] * 31 + field[b] + 1e6 * (step + 1)) * (field[a] != 0)
    divides, money = step == _O.RATIO, facts.dimension[a] == IS_MONEY
    new.dimension[:] = np.where(divides, np.where(scale == 100, IS_PERCENT, money * IS_MONEY), new.dimension)
    new.scale_known[:] = np.where(scale == 100, 1, facts.scale_known[a] * facts.scale_known[b])
    new.signed[:], new.place[:], new.item[:], new.total[:] = 1, 0, 0, step == _O.SUM
    new.rate_like[divides] = 0
    keep = np.isfinite(new.value) & (new.value != 0)
    added = Operands(
        data.T, np.maximum(operands.near[a], operands.near[b]), (operands.quality[a] + operands.quality[b]) / 2 - 0.9,
        operands.now[a], operands.base[a], np.maximum(operands.features[a], operands.features[b]),
        np.column_stack([a, b]), step,
    )  # fmt: skip
    both = [
        np.concatenate([old, more[keep]])
        for old, more in zip(operands._replace(data=operands.data.T), added, strict=True)
    ]
    return Operands(both[0].T, *both[1:])


def _suited(figure: Figure, profile: Profile, pairs: _Pairs) -> Iterator[tuple[Operator, int, Array]]:
    """The operators whose result the figure could be, each with its quota and its pairs' scores."""
    dimension = pairs.facts.dimension
    is_rate = figure.dimension in (PERCENT, POINTS)
    like = (
        pairs.rate | ((dimension == 0) & (np.abs(pairs.facts.value) <= 100))
        if is_rate
        else (dimension == 0) | (dimension == profile.dimension)
    )
    like = like if figure.dimension else np.ones(len(dimension), bool)
    for operator, quota in _QUOTAS.get(figure.dimension, _QUOTAS[None]).items():
        scores = pairs.scores(operator)
        if operator in (*_ADDITIVE, *SCALINGS):
            scores = np.where(like[:, None] & like, scores - is_rate * ~pairs.rate, -np.inf)
        if operator != _O.COMPOUND_GROWTH or figure.relation in ("cagr", "change", "average"):
            yield operator, quota, scores.ravel()


def _multipliers(figure: Figure, operator: Array, facts: Profile, a: Array, b: Array, result: Array) -> Array:
    """What turns results into the figure's digits. A scale that someone left unsaid is whichever is nearest."""
    unknown, divides = (facts.scale_known[a] == 0) | (facts.scale_known[b] == 0), operator == _O.RATIO
    multiplier, keeps_unit = np.full(len(a), 1 / figure.factor), _KEEPS_UNIT[operator]
    if figure.dimension in (PERCENT, POINTS):
        fractions = (facts.dimension[a] == 0) & (np.abs(facts.value[a]) <= 1) & (np.abs(facts.value[b]) <= 1)
        multiplier[np.where(keeps_unit, fractions & (operator != _O.COMPLEMENT), True)] *= 100
    if figure.dimension in (PERCENT, POINTS, MULTIPLE):
        free = unknown & divides & ~same(facts.group[a], facts.group[b])
    else:
        in_unit = figure.unit and np.where(
            facts.dimension[a] == code(figure.unit.dimension), facts.unit_size[a] / figure.unit.size, 1
        )
        multiplies = operator == _O.PRODUCT
        multiplier *= np.where(multiplies, step_scale(_O.PRODUCT, facts, a, b), 1 if in_unit is None else in_unit)
        # Only money and counts are printed in thousands, and a product of two large amounts is in no unit at all.
        unsaid = (~divides | figure.tabular) & (np.abs(result) >= 1e4) & (not figure.quantity.scale)
        large = np.minimum(np.abs(facts.value[a]), np.abs(facts.value[b])) > 1e4
        free = (unknown | unsaid) & ~(multiplies & large) & (figure.dimension in (None, MONEY))
    if free.any():
        thousands = np.rint(np.log10(figure.quantity.size / (np.abs(result) * multiplier)) / 3)
        multiplier *= 1000.0 ** np.where(free & (np.abs(thousands) < 4), thousands, 0)
    return multiplier


class _Tried(NamedTuple):
    """The best-fitting pairs under each operator, and their results."""

    operator: Array
    quota: Array
    pair: Array
    fit: Array
    written: Array
    stated: Array


def _tried(figure: Figure, profile: Profile, pairs: _Pairs) -> _Tried:
    facts, count = pairs.facts, len(pairs.fit)
    sign_a, sign_b = signs(facts, np.arange(count)[:, None], np.arange(count))
    values = np.array([facts.value, facts.source_value])
    x, y = (sign_a * values[..., None]).reshape(2, -1), (sign_b * values[:, None]).reshape(2, -1)
    found = []
    for operator, quota, scores in _suited(figure, profile, pairs):
        flat = np.flatnonzero(scores > -np.inf)
        if len(flat) > _TRIED:
            flat = flat[scores[flat] >= np.partition(scores[flat], -_TRIED)[-_TRIED]]
        years = years_between(facts, *np.divmod(flat, count)) if operator == _O.COMPOUND_GROWTH else flat
        found.append((operator, quota, flat, scores[flat], compute(operator, x[:, flat], y[:, flat], years)))
    operators, quotas, flats, fits, results = zip(*found, strict=True)
    sizes = list(map(len, flats))
    each_operator, each_quota = (np.repeat(each, sizes) for each in (operators, quotas))
    return _Tried(
        each_operator, each_quota, np.concatenate(flats), np.concatenate(fits), *np.concatenate(results, axis=1)
    )


def find_programs(figure: Figure, profile: Profile, digits: Digits, operands: Operands) -> Programs:
    operands = _with_first_steps(figure, profile, operands)
    pairs = _Pairs(figure, profile, operands)
    facts, (operator, quota, pair, fit, written, stated) = pairs.facts, _tried(figure, profile, pairs)
    a, b = np.divmod(pair, len(operands.quality))
    multiplier = _multipliers(figure, operator, facts, a, b, written)
    # Only a rounded figure of the run moves a result. What a source prints is what the writer computed with.
    coarse = facts.slack * np.maximum(facts.mention, operands.step >= 0) / np.abs(facts.value)
    slack = digits.last_digit + np.minimum(coarse[a] + coarse[b], 0.01) * digits.size
    agrees = digits.equals(written * multiplier, slack) | digits.equals(stated * multiplier, digits.last_digit)
    # A result that is one of its operands again was not computed.
    for side in (a, b):
        agrees &= (np.abs(written / facts.value[side] - 1) > 0.003) | (operator == _O.MEAN)
    fit = np.where(np.isfinite(written + stated), fit - 2 * orders_apart(digits, stated * multiplier), -999)
    order = np.argsort(1e4 * operator - fit, kind="stable")
    rank = np.empty(len(order))
    rank[order] = np.arange(len(order)) - np.searchsorted(operator[order], operator[order])
    by_wording = (rank < quota) & (fit > -999)
    by_value = np.flatnonzero(agrees & ~by_wording & (fit > -999))
    kept = np.concatenate([order[by_wording[order]], by_value[top(fit[by_value], _BY_VALUE)]])
    defined = np.zeros(len(kept), bool)
    for each, listed in pairs.defined.items():
        defined |= (operator[kept] == each) & listed.ravel()[pair[kept]]
    return Programs(
        operands, operator[kept], a[kept], b[kept], multiplier[kept], ~by_wording[kept], fit[kept], rank[kept], defined
    )
