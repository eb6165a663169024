"""Arithmetic that a figure may be the result of: one step over facts and the run's figures, or two.

Programs are found both by wording and by value. Two small networks keep the right one on the list.
"""

from dataclasses import dataclass
from itertools import islice, pairwise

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
    years_between,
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
_FIELD = {name: at for at, name in enumerate(Profile._fields)}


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
    """The log of each one's share among all that were tried."""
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


def steps_of(pairs: Pairs) -> Tried:
    """Every change, sum, ratio and product that may be a first step."""
    at, a, b = np.nonzero([pairs.suiting(operator) for operator in FIRST_STEPS])
    return Tried(np.array(FIRST_STEPS)[at], a, b, np.zeros(len(a)))


def _with_steps(pairs: Pairs, steps: Tried) -> Operands:
    """The operands, and after them the results of some steps."""
    operands, (step, a, b, _) = pairs.operands, steps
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
    # A product is in the unit of its price, or of the amount that a percentage is taken of.
    of_second = (step == _O.PRODUCT) & ((facts.dimension[b] == IS_MONEY) | (facts.dimension[a] == IS_PERCENT))
    new.dimension[of_second], new.unit_size[of_second] = facts.dimension[b[of_second]], facts.unit_size[b[of_second]]
    new.scale_known[:] = np.where(scale == 100, 1, facts.scale_known[a] * facts.scale_known[b])
    new.signed[:], new.place[:], new.item[:], new.total[:] = 1, 0, 0, step == _O.SUM
    new.rate_like[divides | (step == _O.PRODUCT)] = 0
    keep = np.isfinite(new.value) & (new.value != 0)
    added = Operands(
        data.T, np.maximum(operands.near[a], operands.near[b]), (operands.quality[a] + operands.quality[b]) / 2,
        np.maximum(operands.features[a], operands.features[b]), operands.told[a] * [0, 1, 1],
        np.column_stack([a, b]), step,
    )  # fmt: skip
    both = [
        np.concatenate([old, more[keep]])
        for old, more in zip(operands._replace(data=operands.data.T), added, strict=True)
    ]
    return Operands(both[0].T, *both[1:])


def _suited(figure: Figure, pairs: Pairs) -> dict[Operator, Array]:
    """The operators whose result the figure could be, each with its pairs."""
    dimension = pairs.facts.dimension
    if figure.dimension in (PERCENT, POINTS):
        like = pairs.rate | ((dimension == 0) & (np.abs(pairs.facts.value) <= 100))
    else:
        like = (dimension == 0) | (dimension == pairs.profile.dimension) | (figure.dimension is None)
    first, both = like[:, None], like[:, None] & like
    fitting = {operator: both for operator in _O if _KEEPS_UNIT[operator]} | dict.fromkeys(BY_RATE, first)
    if figure.dimension == MONEY or figure.dimension in TEMPERATURES:  # nothing else is made into either
        fitting |= {_O.RATIO: first, _O.PRODUCT: first | like}
    if figure.dimension:
        fitting[_O.PRODUCT] = fitting.get(_O.PRODUCT, True) & ~(both & (dimension[:, None] * dimension != 0))
    return {
        operator: pairs.suiting(operator) & fitting.get(operator, True)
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
        multiplier[divides & (np.abs(result) < 1) & (figure.dimension is None)] *= _base(figure)
        # Only money and counts are printed in thousands, and a product of two large amounts is in no unit at all.
        unsaid = (~divides | figure.tabular) & (np.abs(result) >= 1e4) & (not figure.quantity.scale)
        large = np.minimum(np.abs(facts.value[a]), np.abs(facts.value[b])) > 1e4
        free = (unknown | unsaid) & ~(multiplies & large) & (figure.dimension in (None, MONEY))
    if free.any():
        thousands = np.rint(np.log10(figure.quantity.size / (np.abs(result) * multiplier)) / 3)
        multiplier *= 1000.0 ** np.where(free & (np.abs(thousands) < 4), thousands, 0)
    return multiplier


def programs_of(figure: Figure, digits: Digits, pairs: Pairs) -> tuple[Tried, Array, Array]:
    """Every program whose result is of the figure's kind and near its size, its multiplier, and whether it agrees."""
    facts, count = pairs.facts, len(pairs.rate)
    sign_a, sign_b = signs(facts, np.arange(count)[:, None], np.arange(count))
    values = np.array([facts.value, facts.source_value])
    x, y = (sign_a * values[..., None]).reshape(2, -1), (sign_b * values[:, None]).reshape(2, -1)
    flats = {operator: np.flatnonzero(suited) for operator, suited in _suited(figure, pairs).items()}
    results = []
    for each, flat in flats.items():
        years = years_between(facts, *np.divmod(flat, count)) if each == _O.COMPOUND_GROWTH else flat
        results.append(compute(each, x.take(flat, 1), y.take(flat, 1), years))
    operator = np.repeat(list(flats), [len(flat) for flat in flats.values()])
    (a, b), (written, stated) = np.divmod(np.concatenate(list(flats.values())), count), np.hstack(results)
    multiplier = _multipliers(figure, operator, facts, a, b, written)
    # Only a rounded figure of the run moves a result. What a source prints is what the writer computed with.
    coarse = facts.slack * np.maximum(facts.mention, pairs.operands.step >= 0) / np.abs(facts.value)
    slack = digits.last_digit + np.minimum(coarse[a] + coarse[b], 0.01) * digits.size
    agrees = digits.equals(written * multiplier, slack) | digits.equals(stated * multiplier, digits.last_digit)
    # A result that is one of its operands again was not computed.
    for side in (a, b):
        agrees &= (np.abs(written / facts.value[side] - 1) > 0.003) | (operator == _O.MEAN)
    apart = orders_apart(digits, stated * multiplier)
    kept = np.isfinite(written + stated) & (agrees | (apart < 1))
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
