"""Arithmetic that a figure may be the result of: one step over facts and the run's figures, or two.

Programs are found both by wording and by value. Two small networks keep the right one on the list.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise, starmap

import numpy as np

from boundary_gate.engine.agreement import Digits, orders_apart
from boundary_gate.engine.arrays import Array, code, same, top
from boundary_gate.engine.candidates.operands import Operands
from boundary_gate.engine.candidates.operators import (
    ADDITIVE,
    BY_RATE,
    FIRST_STEPS,
    SCALINGS,
    Operator,
    compute,
    compute_each,
    signs,
    step_scale,
)
from boundary_gate.engine.candidates.pairs import Pairs, Tried
from boundary_gate.engine.profile import IS_MONEY, IS_PERCENT, Profile
from boundary_gate.engine.scorer import Network
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS, TEMPERATURES

STEP, PROGRAM = "step", "program"
"""The towers that choose first steps, and programs."""
_O = Operator
_KEEPS_UNIT = np.isin(list(_O), (*ADDITIVE, *SCALINGS))
_OPERATORS = {
    PERCENT: (*ADDITIVE, _O.RATIO, _O.GROWTH, _O.SHARE_OF_BOTH, _O.COMPOUND_GROWTH, _O.COMPLEMENT, _O.REDUCTION),
    POINTS: (_O.DIFFERENCE,),
    MULTIPLE: (_O.RATIO,),
    None: (*ADDITIVE, _O.RATIO, _O.PRODUCT, _O.YEARLY, _O.MONTHLY, _O.RECIPROCAL, *BY_RATE),
}
_STEPS, _BY_WORDING, _BY_VALUE = 14, 30, 8
_BASE_REACH = 6  # tokens
_CODES = [Profile._fields.index(name) for name in ("series", "name", "line", "header")]


@dataclass
class Programs:
    """The programs of one figure, unless they are `joined`."""

    operands: Operands
    operator: Array
    a: Array
    b: Array
    multiplier: Array
    """Turns the result into the figure's digits."""
    by_value: Array
    score: Array
    """The log of each one's share among all that were tried."""
    defined: Array
    """The lexicon defines what the figure names by this operator over these items."""

    @classmethod
    def joined(cls, listed: Sequence["Programs"]) -> "Programs":
        """Those of several figures, one after another."""
        starts = accumulate((len(each.operands.step) for each in listed), initial=0)
        operands, rows = [], []
        for each, start in zip(listed, starts, strict=False):
            operands.append(each.operands._replace(parts=each.operands.parts + start))
            a, b = each.a + start, each.b + start
            rows.append((each.operator, a, b, each.multiplier, each.by_value, each.score, each.defined))
        data, *others = zip(*operands, strict=True)
        every = Operands(np.concatenate(data, axis=1), *map(np.concatenate, others))
        return cls(every, *map(np.concatenate, zip(*rows, strict=True)))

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


def steps_of(pairs: Pairs) -> Tried:
    """Every change, sum, ratio and product that may be a first step."""
    return _listed({operator: pairs.suiting(operator) for operator in FIRST_STEPS})[0]


def _listed(suited: dict[Operator, Array]) -> tuple[Tried, list[slice]]:
    """The pairs of one operator after another, and where those of each are."""
    flats = [each.ravel().nonzero()[0] for each in suited.values()]
    flat, sizes, count = np.concatenate(flats), list(map(len, flats)), len(next(iter(suited.values())))
    operator, a = np.fromiter(suited, np.int64).repeat(sizes), flat // count
    spans = list(starmap(slice, pairwise(accumulate(sizes, initial=0))))
    return Tried(operator, a, flat - a * count, np.zeros(len(a))), spans


def _with_steps(pairs: Pairs, steps: Tried) -> Operands:
    """The operands, and after them the results of some steps."""
    operands, (step, a, b, _) = pairs.operands, steps
    facts, data = pairs.facts, operands.data.take(a, 1)
    new, scale = Profile(*data), step_scale(step, facts, a, b)
    value, slack = compute_each(step, facts, a, b, facts.value, facts.slack * facts.mention)
    new.value[:], new.slack[:] = scale * value, scale * slack
    if (facts.value != facts.source_value).any():
        value = compute_each(step, facts, a, b, facts.source_value, facts.slack)[0]
    new.source_value[:] = scale * value
    codes = operands.data[_CODES]
    data[_CODES] = (codes[:, a] * 31 + codes[:, b] + 1e6 * (step + 1)) * (codes[:, a] != 0)
    divides, multiplies, money = step == _O.RATIO.value, step == _O.PRODUCT.value, facts.dimension[a] == IS_MONEY
    new.dimension[:] = np.where(divides, np.where(scale == 100, IS_PERCENT, money * IS_MONEY), new.dimension)
    # A product is in the unit of its price, or of the amount that a percentage is taken of.
    of_second = multiplies & ((facts.dimension[b] == IS_MONEY) | (facts.dimension[a] == IS_PERCENT))
    new.dimension[of_second], new.unit_size[of_second] = facts.dimension[b[of_second]], facts.unit_size[b[of_second]]
    new.scale_known[:] = np.where(scale == 100, 1, facts.scale_known[a] * facts.scale_known[b])
    new.signed[:], new.place[:], new.item[:], new.total[:] = 1, 0, 0, step == _O.SUM.value
    new.rate_like[divides | multiplies] = 0
    keep = np.isfinite(new.value) & (new.value != 0)
    step, a, b = step[keep], a[keep], b[keep]
    added = (
        np.maximum(operands.near[a], operands.near[b]), (operands.quality[a] + operands.quality[b]) / 2,
        np.maximum(operands.features[a], operands.features[b]), operands.told[a] * [0, 1, 1], np.array([a, b]).T, step,
    )  # fmt: skip
    data = np.concatenate([operands.data, data[:, keep]], axis=1)
    return Operands(data, *map(np.concatenate, zip(operands[1:], added, strict=True)))


def _suited(figure: Figure, pairs: Pairs) -> dict[Operator, Array]:
    """The operators whose result the figure could be, each with its pairs."""
    dimension = pairs.facts.dimension
    if figure.dimension in (PERCENT, POINTS):
        like = pairs.rate | ((dimension == 0) & (np.abs(pairs.facts.value) <= 100))
    else:
        like = (dimension == 0) | (dimension == pairs.profile.dimension) | (figure.dimension is None)
    first, both = like[:, None], like[:, None] & like
    fitting = dict.fromkeys((*ADDITIVE, *SCALINGS), both) | dict.fromkeys(BY_RATE, first)
    if figure.dimension == MONEY or figure.dimension in TEMPERATURES:  # nothing else is made into either
        fitting |= {_O.RATIO: first, _O.PRODUCT: first | like}
    if figure.dimension:
        fitting[_O.PRODUCT] = fitting.get(_O.PRODUCT, True) & ~(both & (dimension != 0)[:, None] & (dimension != 0))
    return {
        operator: pairs.suiting(operator) & fitting[operator] if operator in fitting else pairs.suiting(operator)
        for operator in _OPERATORS.get(figure.dimension, _OPERATORS[None])
        if operator != _O.COMPOUND_GROWTH or figure.relation in ("cagr", "change", "average")
    }


def _base(figure: Figure) -> float:
    """The 1,000 of "7 deaths per 1,000"; else 1."""
    after = (token for token in figure.tokens if token.start >= figure.quantity.end)
    bases = (it.quantity for word, it in pairwise(islice(after, _BASE_REACH)) if word.text == "per" and it.quantity)
    return next((base.size * (base.scale or 1) for base in bases if not base.unit), 1.0)


def _multipliers(figure: Figure, operator: Array, facts: Profile, a: Array, b: Array, result: Array) -> Array:
    """What turns results into the figure's digits. A scale that someone left unsaid is whichever is nearest."""
    unscaled, sizes, divides = facts.scale_known == 0, np.abs(facts.value), operator == _O.RATIO.value
    multiplier, unknown = np.full(len(a), 1 / figure.factor), unscaled[a] | unscaled[b]
    if figure.dimension in (PERCENT, POINTS):
        fractions = ((facts.dimension == 0) & (sizes <= 1))[a] & (sizes <= 1)[b] & (operator != _O.COMPLEMENT.value)
        multiplier[fractions | ~_KEEPS_UNIT[operator]] *= 100
    if figure.dimension in (PERCENT, POINTS, MULTIPLE):
        free = unknown & divides & ~same(facts.group[a], facts.group[b])
    else:
        multiplies, in_unit = operator == _O.PRODUCT.value, np.ones(len(sizes))
        if unit := figure.unit:
            in_unit = np.where(facts.dimension == code(unit.dimension), facts.unit_size / unit.size, 1)
        multiplier *= np.where(multiplies, step_scale(_O.PRODUCT.value, facts, a, b), in_unit[a])
        if figure.dimension is None:
            multiplier[divides & (np.abs(result) < 1)] *= _base(figure)
        # Only money and counts are printed in thousands, and a product of two large amounts is in no unit at all.
        unsaid = (~divides | figure.tabular) & (np.abs(result) >= 1e4) & (not figure.quantity.scale)
        large = (sizes > 1e4)[a] & (sizes > 1e4)[b]
        free = (unknown | unsaid) & ~(multiplies & large) & (figure.dimension in (None, MONEY))
    if len(at := free.nonzero()[0]):
        thousands = np.rint(np.log10(figure.quantity.size / (np.abs(result[at]) * multiplier[at])) / 3)
        multiplier[at] *= 1000.0 ** np.where(np.abs(thousands) < 4, thousands, 0)
    return multiplier


def programs_of(figure: Figure, digits: Digits, pairs: Pairs) -> tuple[Tried, Array, Array]:
    """Every program whose result is of the figure's kind and near its size, its multiplier, and whether it agrees."""
    facts, suited = pairs.facts, _suited(figure, pairs)
    (operator, a, b, _), spans = _listed(suited)
    sign_a, sign_b = signs(facts, a, b)

    def results(values: Array) -> Array:
        x, y = sign_a * values[a], sign_b * values[b]
        listed = zip(suited, spans, strict=True)
        return np.concatenate([compute(each, x[at], y[at], facts, a[at], b[at]) for each, at in listed])

    written = results(facts.value)
    stated = written if (facts.value == facts.source_value).all() else results(facts.source_value)
    multiplier = _multipliers(figure, operator, facts, a, b, written)
    # Only a rounded figure of the run moves a result. What a source prints is what the writer computed with.
    coarse = facts.slack * np.maximum(facts.mention, pairs.operands.step >= 0) / np.abs(facts.value)
    slack = digits.last_digit + np.minimum(coarse[a] + coarse[b], 0.01) * digits.size
    target = stated * multiplier
    agrees = digits.equals(written * multiplier, slack) | digits.equals(target, digits.last_digit)
    # A result that is one of its operands again was not computed.
    at = (agrees & (operator != _O.MEAN.value)).nonzero()[0]
    agrees[at] = (np.abs(written[at] / facts.value.take([a[at], b[at]]) - 1) > 0.003).all(0)
    apart = orders_apart(digits, target)
    kept = (np.isfinite(written + stated) & (agrees | (apart < 1))).nonzero()[0]
    return Tried(operator, a, b, apart).take(kept), multiplier[kept], agrees[kept]


def with_likeliest_steps(figure: Figure, pairs: Pairs, network: Network, features: Array) -> Pairs:
    """The pairs again, with the results of the likeliest first steps among their operands."""
    steps = steps_of(pairs)
    steps = steps.take(top(pairs.logits(network[STEP], features, steps), _STEPS))
    return Pairs(figure, pairs.profile, _with_steps(pairs, steps))


def find_programs(figure: Figure, digits: Digits, pairs: Pairs, network: Network, features: Array) -> Programs:
    """`features` are the figure's own."""
    pairs = with_likeliest_steps(figure, pairs, network, features)
    tried, multiplier, agrees = programs_of(figure, digits, pairs)
    logits = pairs.logits(network[PROGRAM], features, tried)
    worded = top(logits, _BY_WORDING)
    agrees[worded] = False
    others = np.flatnonzero(agrees)
    kept = np.concatenate([worded, others[top(logits[others], _BY_VALUE)]])
    highest = logits.max(initial=0)
    score = logits[kept] - highest - np.log(np.exp(logits - highest).sum())
    operator, a, b, _ = tried.take(kept)
    by_value = np.arange(len(kept)) >= len(worded)
    return Programs(pairs.operands, operator, a, b, multiplier[kept], by_value, score, pairs.defined[operator, a, b])
