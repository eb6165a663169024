"""Every ordered pair of a figure's operands: which operators suit it, and how likely the figure is to mean it."""

from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, Features, code, stack
from boundary_gate.engine.candidates.definitions import Input, definitions
from boundary_gate.engine.candidates.operands import OF_OPERANDS, Operands
from boundary_gate.engine.candidates.operators import ADDITIVE, BY_RATE, FIRST_STEPS, FLAGS, UNARY, Operator
from boundary_gate.engine.profile import IS_MONEY, IS_PERCENT, IS_POINTS, OPERATIONS, Profile
from boundary_gate.engine.scorer import Rows, Tower, squashed
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.units import TIME

_O = Operator
_SYMBOLS = {"-": _O.DIFFERENCE, "+": _O.SUM, "/": _O.RATIO}
_SHARED = ("series", "name", "header", "line", "column", "group", "order", "dimension", "item", "noun", "word_before")
_TOLD_NEAR = 0.1  # fewer than ten figures apart
_AT_ONCE = 1024  # programs; the hidden layers of more do not fit in the processor's cache
_OWN = (*FLAGS.values(), "is_defined", "orders_apart")
_ONE_HOT = np.eye(len(Operator), len(_OWN), dtype=np.float32)
_STEP_FLAGS = {each.value: FLAGS[each] for each in FIRST_STEPS}
_SAME, _codes = [f"operands_same_{name}" for name in _SHARED], attrgetter(*_SHARED)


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
        **{name: step == each for each, name in _STEP_FLAGS.items()},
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
    is_printed_with = (a.group == b.group) & (a.place * b.place > 0) & (a.operation + b.operation == 0)
    turns = (told_a[0] - told_b[0]) * ((told_a[0] > 0) & (told_b[0] > 0))
    ours, theirs = np.array([*_codes(a), *told_a[1:]]), np.array([*_codes(b), *told_b[1:]])
    ours[ours == 0] = np.nan  # an empty code equals nothing
    *shared, together, in_column = ours == theirs
    return {
        **dict(zip(_SAME, shared, strict=True)),
        "operands_same_document": a.document == b.document,
        "operands_same_length": a.months == b.months,
        "operands_adjoin": (np.abs(a.place - b.place) == 1) & (a.place * b.place > 0),
        "operands_told_together": together,
        "operands_told_in_column": in_column,
        "operands_told_near": (turns != 0) / np.maximum(np.abs(turns), 1),
        "first_told_later": np.sign(turns),
        "first_stands_later": np.sign(a.place - b.place) * (is_printed_with & (months == 0)),
        "first_is_later": dated * np.sign(months),
        "a_year_apart": np.abs(months - 12) < 1,
        "years_apart": dated * np.minimum(np.abs(months) / 24, 2),
        "first_is_larger": np.abs(a.value) > np.abs(b.value),
        "sizes_apart": np.minimum(np.abs(np.log10(np.abs(a.value / b.value))), 4) / 2,
        "has_negative": (a.value < 0) | (b.value < 0),
        "both_of_run": a.mention * b.mention,
    }


class Pairs:
    """The first axis of each array is the first operand, and the second the second."""

    def __init__(self, figure: Figure, profile: Profile, operands: Operands) -> None:
        self.profile, self.operands = profile, operands
        self.facts = facts = Profile(*operands.data)
        self.a, self.b = a, b = Profile(*operands.data[:, :, None]), Profile(*operands.data[:, None])
        # One figure often stands in several places, and a + b - a is no way to come by b.
        sizes = np.abs(facts.value)
        repeats = (sizes[:, None] == sizes) & (sizes > 50 * facts.slack)
        repeats.flat[:: len(sizes) + 1] = True
        if operands.step[-1] >= 0:
            first, second = operands.parts.T
            repeats = repeats.take(first, 0) | repeats.take(second, 0)
            repeats = repeats.take(first, 1) | repeats.take(second, 1)
        self._apart = ~(repeats | ((a.place == b.place) & (a.place > 0)))
        self._comparable = (sizes[:, None] < 3000 * sizes) & (3000 * sizes[:, None] > sizes)
        rate = (facts.dimension == IS_PERCENT) | (facts.dimension == IS_POINTS)
        bare = facts.dimension == 0
        loose = bare[:, None] & (~rate | (a.rate_like > 0))
        self.rate = rate | (bare & (facts.rate_like > 0))
        self._alike = ((a.dimension == b.dimension) & (a.unit_size == b.unit_size)) | loose | loose.T
        self._alike |= rate[:, None] & rate
        self._surely_rate = rate
        self._related = of_pair(a, b, operands.told.T[:, :, None], operands.told.T[:, None])
        later = self._related["first_is_later"]
        self._in_order = np.where(later, later > 0, self._related["first_is_larger"])
        self._addable = self._alike & self._comparable
        self.defined = np.zeros((len(Operator), *self._apart.shape), bool)
        """The lexicon defines what the figure names by this operator over these items."""
        for _, formula in definitions(figure.label) or definitions(figure.subject):
            if isinstance(formula, tuple) and isinstance(formula[1], Input) and isinstance(formula[2], Input):
                both = (a.item == code(formula[1].item)) & (b.item == code(formula[2].item)) & (a.order == b.order)
                if (operator := _SYMBOLS.get(formula[0])) is not None:
                    self.defined[operator] |= both

    def suiting(self, operator: Operator) -> Array:
        """The pairs that an operator makes sense of."""
        a, b, rate, sure, related = self.a, self.b, self.rate, self._surely_rate, self._related
        if operator in UNARY:
            return np.diag(self._suiting_alone(operator))
        if operator in ADDITIVE:
            valid = self._addable & (self._in_order | self.defined[operator])
            if operator == _O.SUM:  # a total may already hold the other operand, if both are of one column
                of_rows = related["operands_same_column"] & related["operands_same_header"]
                of_rows &= (a.operation > 0) | (b.operation > 0)
                valid &= ~(of_rows & ((a.total > 0) | (b.total > 0) | related["operands_same_name"]))
        elif operator == _O.RATIO:  # a percentage is a share of the like; a price for each unit is not
            valid = ((rate[:, None] == rate) | ~(sure[:, None] | sure)) & (
                self._alike | (self.profile.dimension != IS_PERCENT)
            )
        elif operator == _O.PRODUCT:
            money, at = self.facts.dimension == IS_MONEY, np.arange(len(sure))
            valid = (at[:, None] <= at) & ~((money[:, None] & money) | (sure[:, None] & sure))
        elif operator in BY_RATE:  # the two stand together, or every amount would go with every percentage
            together = related["operands_told_together"] | related["operands_same_line"]
            together |= related["operands_told_near"] > _TOLD_NEAR
            valid = together & ~rate[:, None] & (b.dimension == IS_PERCENT) & (self.operands.step < 0)
        elif operator == _O.SHARE_OF_BOTH:
            valid = self._alike & (a.value > 0) & (b.value > 0)
        elif operator == _O.COMPOUND_GROWTH:
            valid = self._alike & (related["first_is_later"] > 0) & (a.order - b.order > 18)
        else:
            valid = self._addable
        return np.asarray(valid & self._apart)

    def _suiting_alone(self, operator: Operator) -> Array:
        facts = self.facts
        if operator == _O.REDUCTION:
            return np.asarray((facts.dimension == 0) & (facts.value > 0) & (facts.value < 3) & (facts.slack < 0.01))
        if operator == _O.RECIPROCAL:
            return np.asarray(self.rate & (self.profile.dimension == 0))
        return np.asarray(self.rate if operator == _O.COMPLEMENT else ~self._surely_rate)

    def _features(self) -> tuple[list[str], Array, Features]:
        """The names and the values of each operand's features, and each pair's features."""
        operands = self.operands
        mass = operands.near.sum(1)
        each = of_operand(self.facts, operands.step, self.profile.dimension)
        each |= {"words": mass, "words_behind_best": mass.max() - mass, "quality": operands.quality}
        unary = np.concatenate([operands.features, stack(each, mass.shape)], axis=1)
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
        pair = tried.a * count + tried.b
        used, which = _numbered(pair, count**2)
        binary = np.array([*both.values()], np.float32).reshape(len(both), -1).take(used, 1)
        graded = [at for at, values in enumerate(both.values()) if values.dtype != bool]
        binary[graded], unary, a = squashed(binary[graded]), squashed(unary), used // count
        of_pairs = binary.T @ of_both
        of_pairs += (unary @ first + (squashed(figure) @ of_figure + bias)).take(a, 0)
        of_pairs += (unary @ second).take(used - a * count, 0)
        own, logits = _ONE_HOT.take(tried.operator, 0), np.empty(len(pair), np.float32)
        own[:, -2], own[:, -1] = self.defined.take(tried.operator * count**2 + pair), np.sqrt(tried.apart)
        for start in range(0, len(pair), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            hidden = of_pairs.take(which[part], 0)
            hidden += own[part] @ of_own
            logits[part] = tower.after_first(hidden)
        return logits


def _numbered(pairs: Array, limit: int) -> tuple[Array, Array]:
    """What `np.unique` gives with its inverse, but without sorting."""
    is_used, numbers = np.zeros(limit, bool), np.empty(limit, np.intp)
    is_used[pairs] = True
    used = is_used.nonzero()[0]
    numbers[used] = np.arange(len(used))
    return used, numbers.take(pairs)
