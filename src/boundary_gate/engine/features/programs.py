"""How well a program fits a figure's wording, and how its operands stand to each other."""

from typing import NamedTuple

import numpy as np

from boundary_gate.engine.agreement import Digits, orders_apart
from boundary_gate.engine.arrays import Array, Features, same
from boundary_gate.engine.candidates.operands import OF_OPERANDS
from boundary_gate.engine.candidates.operators import FLAGS, SCALINGS, Operator
from boundary_gate.engine.candidates.pairs import of_operand, of_pair
from boundary_gate.engine.candidates.programs import Programs
from boundary_gate.engine.features.values import value_features
from boundary_gate.engine.profile import Profile
from boundary_gate.engine.query import Query

_ECHOES = dict.fromkeys(("column", "line", "name"), ("parallel", "nearby"))
_ECHOES |= {"value": ("sentence", "run"), "operands": ("sentence", "nearby")}


class ProgramRows(NamedTuple):
    """The programs of all the figures, one after another."""

    owner: Array
    """The figure of each."""
    features: Features
    values: Features
    target: Array


def program_rows(query: Query, programs: dict[int, Programs], related: dict[str, Array]) -> ProgramRows:
    listed = list(programs.values())
    sizes = [len(each.a) for each in listed]
    owner = np.repeat(list(programs), sizes)
    every = Programs.joined(listed)
    operands, operator, first, second, score = every.operands, every.operator, every.a, every.b, every.score
    a, b = (Profile(*operands.data.take(side, 1)) for side in (first, second))
    near_a, near_b = operands.near[first], operands.near[second]
    best, covered = np.repeat([each.score[0] for each in listed], sizes), np.maximum(near_a, near_b).sum(1)
    lacks_basis = operands.features[:, OF_OPERANDS.index("lacks_basis")]
    features: Features = {
        **{name: operator == each for each, name in FLAGS.items()},
        **of_pair(a, b, operands.told[first].T, operands.told[second].T),
        "both_lack_basis": np.minimum(lacks_basis[first], lacks_basis[second]),
        "is_defined": every.defined,
        "words_covered": covered,
        "words_only_first": np.maximum(near_a - near_b, 0).sum(1),
        "words_only_second": np.maximum(near_b - near_a, 0).sum(1),
        "words_left_over": np.repeat([each.operands.near.max(0).sum() for each in listed], sizes) - covered,
        "proposed": np.maximum(score, -12) / 4,
        "proposed_behind_best": np.minimum(best - score, 8) / 4,
    }
    for side, label, facts in ((first, "first", a), (second, "second", b)):
        own = dict(zip(OF_OPERANDS, operands.features[side].T, strict=True))
        own |= of_operand(facts, operands.step[side], query.profile.dimension[owner, 0])
        features |= {f"{label}_{name}": values for name, values in own.items()}
    digits = Digits(*(each[owner, 0] for each in query.digits))
    values, target = _values(query, every, owner, digits, a, b, features["first_is_later"] > 0)
    features["orders_apart"] = orders_apart(digits, target)
    features |= _echoes(owner, operator, a, b, values, related)
    return ProgramRows(owner, features, values, target)


def _values(
    query: Query, programs: Programs, owner: Array, digits: Digits, a: Profile, b: Profile, later: Array
) -> tuple[Features, Array]:
    (written, slack, stated), operator, multiplier = programs.as_written(), programs.operator, programs.multiplier
    slack = np.minimum(slack, 0.02 * digits.size) + digits.last_digit
    from_source = digits.equals(stated, digits.last_digit)
    nearer: Array = np.abs(np.abs(written) - digits.size) < np.abs(np.abs(stated) - digits.size)
    target = np.where(nearer, np.asarray(written), np.asarray(stated))
    equal = from_source | digits.equals(written, slack)
    holds = equal | digits.bounds(stated)
    sign = query.profile.sign[owner, 0]
    directed = (operator == Operator.GROWTH) | ((operator == Operator.DIFFERENCE) & later)
    directed &= (
        (a.value > 0) | (b.value > 0) | (a.signed + b.signed == 0)
    )  # a loss that "rose" may have gone either way
    loss = np.isin(operator, (Operator.RATIO, *SCALINGS)) & (target < 0) & (sign >= 0)
    worded = np.array([figure.direction for figure in query.figures])[owner] != 0
    over_time = later & (same(a.series, b.series) | same(a.name, b.name)) & (a.value * b.value > 0)
    opposed = (directed & worded & over_time & (sign * target < 0)) | (
        loss & (sign > 0) & (query.profile.relation[owner, 0] != 1)
    )
    return value_features(digits, target, np.where(from_source, digits.last_digit, slack), holds) | {
        "unsettled": ~holds & (np.abs(digits.size - np.abs(target)) <= digits.margin),
        "sign_differs": equal & ((directed & (sign * target < 0)) | loss),
        "sign_opposed": equal & opposed,
        "only_in_range": holds & ~equal & (digits.bound == 0),
        "sign_written": query.profile.signed[owner, 0] * (sign != 0),
        "sign_agrees": directed * np.sign(sign * target),
        "needs_rounded_inputs": equal & ~from_source,
        "input_misstated": (np.abs(a.value - a.source_value) > 2 * a.slack)
        | (np.abs(b.value - b.source_value) > 2 * b.slack),
        "equals_an_operand": np.minimum(
            *(np.abs(np.abs(x.value) / np.abs(query.profile.value[owner, 0] + 1e-30) - 1) for x in (a, b))
        )
        < 0.01,
        "rescaled": np.abs(np.log10(multiplier * 2 * query.profile.slack[owner, 0] / digits.step)) > 2.5,
    }, stated


def _echoes(
    owner: Array, operator: Array, a: Profile, b: Profile, values: Features, related: dict[str, Array]
) -> Features:
    """Whether the figures around come out of the same operator over the same columns, rows or very values.

    The first two speak for a program, and the last against it: it is another figure's. Another operator over the
    same two values speaks for it, as "12%" does for the amount in "down 1,630 t (12%)".
    """
    found = np.flatnonzero(values["significance_if_equal"] > 0)
    strength = np.minimum(values["significance_if_equal"][found] / 3, 1) ** 2
    count = len(related["run"])
    sides = {name: (getattr(a, name), getattr(b, name), operator) for name in ("column", "line", "name", "value")}
    sides["operands"] = np.maximum(a.value, b.value), np.minimum(a.value, b.value), 0 * operator
    features = {}
    for name, (first, second, how) in sides.items():
        shapes, shape = np.unique((first * 1009 + second) * len(Operator) + how, return_inverse=True)
        heard = np.zeros((count, len(shapes)))
        np.maximum.at(heard, (owner[found], shape[found]), strength)
        for relation in _ECHOES[name]:
            weights = related[relation][:, -count:][owner] * heard.T[shape]
            features[f"{relation}_echoes_{name}"] = weights.max(1) * (first != 0) * (second != 0)
    return features
