"""Every ordered pair of a figure's operands: which operators suit it, and how likely the figure is to mean it."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, Features, code, same, stack
from boundary_gate.engine.candidates.definitions import Input, definitions
from boundary_gate.engine.candidates.operands import OF_OPERANDS, Operands
from boundary_gate.engine.candidates.operators import ADDITIVE, BY_RATE, FIRST_STEPS, UNARY, Operator
from boundary_gate.engine.profile import IS_MONEY, IS_PERCENT, IS_POINTS, OPERATIONS, Profile
from boundary_gate.engine.scorer import Rows, Tower, squashed
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.units import TIME

_O = Operator
_SYMBOLS = {"-": _O.DIFFERENCE, "+": _O.SUM, "/": _O.RATIO}
_SHARED = ("series", "name", "header", "line", "column", "group", "order", "dimension", "item", "noun", "word_before")
_TOLD_NEAR = 0.1  # fewer than ten figures apart
_OWN = (*(f"is_{each.name.lower()}" for each in Operator), "is_defined", "orders_apart")


class Tried(NamedTuple):
    """Operators over pairs."""

    operator: Array
    a: Array
    b: Array
    apart: Array
    """How far each result is from being of the figure's size."""

    def take(self, chosen: Array) -> "Tried":
        return Tried(*(each[chosen] for each in self))


def of_operand(facts: Profile, step: Array, dimension: Array | float) -> Features:
    """What kind of thing each operand is. `dimension` is the figure's."""
    return {
        **{f"is_{each.name.lower()}": step == each for each in FIRST_STEPS},
        "is_money": facts.dimension == IS_MONEY,
        "is_time": facts.dimension == code(TIME),
        "is_bare": facts.dimension == 0,
        "is_rate": (facts.dimension == IS_PERCENT) | (facts.rate_like > 0),
        "is_sum_of_rows": facts.operation == OPERATIONS.index("sum"),
        "is_whole": facts.value == np.rint(facts.value),
        "is_inexact": (facts.bound != 0) | (facts.range_end != 0),
        "digits": np.log10(1 + np.abs(facts.value) / (facts.slack + 1e-4 * np.abs(facts.value))) / 4,
        "coverage": facts.coverage,
        "dimension_same": facts.dimension == dimension,
    }


def of_pair(a: Profile, b: Profile, told_a: Array, told_b: Array) -> Features:
    """How two operands stand to each other, in the sources and in the run."""
    months, dated = a.order - b.order, (a.order != 0) & (b.order != 0) & ((a.year == 0) == (b.year == 0))
    turns = (told_a[0] - told_b[0]) * (told_a[0] * told_b[0] > 0)
    return {
        **{f"operands_same_{name}": same(getattr(a, name), getattr(b, name)) for name in _SHARED},
        "operands_same_document": a.document == b.document,
        "operands_same_length": a.months == b.months,
        "operands_adjoin": (np.abs(a.place - b.place) == 1) & (a.place * b.place > 0),
        "operands_told_together": same(told_a[1], told_b[1]),
        "operands_told_in_column": same(told_a[2], told_b[2]),
        "operands_told_near": (turns != 0) / np.maximum(np.abs(turns), 1),
        "first_told_later": np.sign(turns),
        "first_is_later": dated * np.sign(months),
        "a_year_apart": np.abs(months - 12) < 1,
        "years_apart": dated * np.minimum(np.abs(months) / 24, 2),
        "first_is_larger": np.abs(a.value) > np.abs(b.value),
        "sizes_apart": np.abs(np.log10(np.abs(a.value / b.value))).clip(0, 4) / 2,
        "has_negative": (a.value < 0) | (b.value < 0),
        "both_of_run": a.mention * b.mention,
    }


class Pairs:
    """The first axis of each array is the first operand, and the second the second."""

    def __init__(self, figure: Figure, profile: Profile, operands: Operands) -> None:
        self.profile, self.operands = profile, operands
        self.facts = facts = Profile(*operands.data)
        self.a, self.b = a, b = Profile(*operands.data[:, :, None]), facts
        first, second = operands.parts.T
        self._apart = (first[:, None] != first) & (first[:, None] != second) & (second[:, None] != first)
        self._apart &= (second[:, None] != second) & ~(same(a.place, b.place) & (a.place > 0))
        # One figure often stands in several places, and a + b - a is no way to come by b.
        sizes = np.abs(facts.value)
        repeats = (sizes[:, None] == sizes) & (sizes > 50 * facts.slack)
        repeats = repeats[first] | repeats[second]
        self._apart &= ~(repeats[:, first] | repeats[:, second])
        self._comparable = (sizes[:, None] < 3000 * sizes) & (3000 * sizes[:, None] > sizes)
        rate = (facts.dimension == IS_PERCENT) | (facts.dimension == IS_POINTS)
        bare = facts.dimension == 0
        loose = bare[:, None] & (~rate | (a.rate_like > 0))
        self.rate = rate | (bare & (facts.rate_like > 0))
        self._alike = ((a.dimension == b.dimension) & (a.unit_size == b.unit_size)) | loose | loose.T
        self._alike |= rate[:, None] & rate
        self._surely_rate = rate
        self._related = of_pair(a, b, operands.told.T[:, :, None], operands.told.T)
        self.defined = np.zeros((len(Operator), *self._apart.shape), bool)
        """The lexicon defines what the figure names by this operator over these items."""
        for _, formula in definitions(figure.label) or definitions(figure.subject):
            if isinstance(formula, tuple) and isinstance(formula[1], Input) and isinstance(formula[2], Input):
                both = (a.item == code(formula[1].item)) & (b.item == code(formula[2].item)) & (a.order == b.order)
                if (operator := _SYMBOLS.get(formula[0])) is not None:
                    self.defined[operator] |= both

    def suiting(self, operator: Operator) -> Array:
        """The pairs that an operator makes sense of."""
        a, b, rate, later = self.a, self.b, self.rate, self._related["first_is_later"]
        sure = self._surely_rate
        if operator in UNARY:
            is_ratio = (b.dimension == 0) & (b.value > 0) & (b.value < 3) & (b.slack < 0.01)
            suited = {_O.COMPLEMENT: rate, _O.REDUCTION: is_ratio, _O.RECIPROCAL: rate & (self.profile.dimension == 0)}
            return np.diag(suited.get(operator, ~sure))
        if operator in ADDITIVE:
            ordered = np.where(later, later > 0, self._related["first_is_larger"]) | self.defined[operator]
            valid = self._alike & ordered & self._comparable
            if operator == _O.SUM:  # a total may already hold the other operand, if both are of one column
                of_rows = same(a.column, b.column) & same(a.header, b.header)
                valid &= ~(of_rows & (a.operation + b.operation > 0) & ((a.total + b.total > 0) | same(a.name, b.name)))
        elif operator == _O.RATIO:  # a percentage is a share of the like; a price for each unit is not
            valid = ((rate[:, None] == rate) | ~(sure[:, None] | sure)) & (
                self._alike | (self.profile.dimension != IS_PERCENT)
            )
        elif operator == _O.PRODUCT:
            valid = np.triu(~((a.dimension == IS_MONEY) & (b.dimension == IS_MONEY)) & ~(sure[:, None] & sure))
        elif operator in BY_RATE:  # the two stand together, or every amount would go with every percentage
            together = self._related["operands_told_together"] | self._related["operands_same_line"]
            together |= self._related["operands_told_near"] > _TOLD_NEAR
            valid = together & ~rate[:, None] & (b.dimension == IS_PERCENT) & (self.operands.step < 0)
        elif operator == _O.SHARE_OF_BOTH:
            valid = self._alike & (a.value > 0) & (b.value > 0)
        elif operator == _O.COMPOUND_GROWTH:
            valid = self._alike & (later > 0) & (a.order - b.order > 18)
        else:
            valid = self._alike & self._comparable
        return np.asarray(valid & self._apart)

    def _features(self) -> tuple[list[str], Array, Features]:
        """The names and the values of each operand's features, and each pair's features."""
        operands = self.operands
        mass = operands.near.sum(1)
        each = of_operand(self.facts, operands.step, self.profile.dimension)
        each |= {"words": mass, "words_behind_best": mass.max() - mass, "quality": operands.quality}
        unary = np.hstack([operands.features, stack(each, mass.shape)])
        unary[~np.isfinite(unary)] = 0
        shared = (operands.near / np.maximum(operands.near.max(0), 1e-6)) @ operands.near.T
        return [*OF_OPERANDS, *each], unary, self._related | {"words_shared": shared}

    def rows(self, tried: Tried) -> Rows:
        """What `logits` works from, spelt out for training."""
        (of_each, unary, both), (operator, a, b, apart) = self._features(), tried
        own = [np.eye(len(Operator))[operator], self.defined[operator, a, b][:, None], apart[:, None]]
        names = [*(f"{side}_{name}" for side in ("first", "second") for name in of_each), *both, *_OWN]
        matrix = np.hstack([unary[a], unary[b], stack(both, self._apart.shape)[a, b], *own], dtype=np.float16)
        return Rows(names, matrix, np.zeros_like(a))

    def logits(self, tower: Tower, figure: Array, tried: Tried) -> Array:
        """The first layer is a sum, so each operand and each pair goes through it once, whatever the operator."""
        _, unary, both = self._features()
        (weights, bias), (count, width) = tower.layers[0], unary.shape
        ends = [0, *accumulate((len(figure), width, width, len(both), len(_OWN)))]
        of_figure, first, second, of_both, of_own = (weights[start:end] for start, end in pairwise(ends))
        binary = np.empty((len(both), count, count), np.float32)
        for row, values in zip(binary, both.values(), strict=True):
            row[...] = values if values.dtype == bool else squashed(values)
        unary = squashed(unary)
        hidden = (binary.reshape(len(both), -1).T @ of_both).reshape(count, count, -1)
        hidden += (unary @ first + (squashed(figure) @ of_figure + bias))[:, None]
        hidden += unary @ second
        hidden = hidden.reshape(count * count, -1).take(tried.a * count + tried.b, 0)
        own = np.zeros((len(hidden), len(_OWN)), np.float32)
        own[np.arange(len(own)), tried.operator] = 1
        own[:, -2], own[:, -1] = self.defined[tried.operator, tried.a, tried.b], np.sqrt(tried.apart)
        hidden += own @ of_own
        return tower.after_first(hidden)
