"""Which of a figure's candidates its label bears out.

A label gives a figure's right value, not the fact behind it. So every candidate with that value counts, and training
raises their joint probability.
"""

import ast
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.agreement import Digits
from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.mentions import Said
from boundary_gate.engine.features.rivalry import Candidates
from boundary_gate.engine.passes import Passes
from boundary_gate.engine.profile import Profile
from boundary_gate.engine.scorer import Rows
from boundary_gate.evaluation.cases import Stage
from boundary_gate.evaluation.metrics import amount_of, overlapping, widened
from boundary_gate.language.claims.figure import Figure

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: operator.pow, ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_TELLING = 2.3  # the significance of about three digits
_FUNCTIONS: dict[str, Callable[..., float]] = {"abs": abs, "min": min, "max": max}


class Truth(NamedTuple):
    """A figure's label, in the figure's own digits."""

    label: str
    size: float | None = None
    """Its right magnitude, if it is wrong and that is known."""
    step: float = 0.0
    exact: float | None = None
    """What its formula gives, at some power of ten."""
    computed: bool = False
    inputs: tuple[float, ...] = ()
    """The magnitudes of its formula's numbers."""
    steps: tuple[float, ...] = ()
    """Those of the results along the way."""


def _evaluate(node: ast.expr) -> float:
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_evaluate(node.left), _evaluate(node.right))
    if isinstance(node, ast.UnaryOp):
        return _OPERATORS[type(node.op)](_evaluate(node.operand))
    if isinstance(node, ast.Call):
        return _FUNCTIONS[ast.unparse(node.func)](*map(_evaluate, node.args))
    return float(ast.literal_eval(node))


def _with_formula(truth: Truth, formula: str) -> Truth:
    whole = ast.parse(formula, mode="eval").body
    inputs, steps = (
        tuple(size for node in ast.walk(whole) if isinstance(node, kind) and (size := abs(_evaluate(node))))
        for kind in (ast.Constant, ast.BinOp)
    )
    return truth._replace(exact=abs(_evaluate(whole)), inputs=inputs, steps=steps)


def truths(stage: Stage, figures: Sequence[Figure]) -> dict[Figure, Truth]:
    found, spans = {}, [(figure.start, figure.end) for figure in figures]
    for label in stage.claims:
        if (at := overlapping(label, spans)) is None:
            continue
        computed = label.label in "DX" or bool(label.formula) or "computed" in label.kind or label.kind == "planted D"
        truth = Truth(label.label, computed=computed)
        truth = _with_formula(truth, label.formula) if label.formula else truth
        if label.correct:
            written, right = map(amount_of, widened(stage.text, label, *spans[at]))
            if not (written and right):
                continue
            worth = written.step / figures[at].quantity.step
            truth = truth._replace(size=right.size / worth, step=right.step / worth)
        found[figures[at]] = truth
    return found


def _borne_out(truth: Truth, digits: Digits, values: Rows, right: Array, slack: Array, labels: Array) -> Array:
    """`right`: each candidate's value from the right inputs. `labels`: whether an input is wrong, or is unfounded."""
    holds, (wrong, unfounded) = values.column("holds") > 0, labels
    unsettled: Array = values.column("unsettled") > 0
    if truth.label in "TD":
        true: Array = holds & (~wrong | digits.holds(right, slack + digits.last_digit))
        return true if true.any() else unsettled
    if truth.label in "UA":  # one whose fact was cut may be borne out elsewhere, but a short one matches by luck
        elsewhere = (truth.label == "A") & (values.column("significance") > _TELLING)
        return np.asarray(holds & (unfounded | elsewhere) | unsettled)
    holds = holds & (values.column("sign_opposed") == 0)
    if truth.size is None:
        explained: Array = holds & wrong | (~holds & (values.column("sign_differs") > 0))
        return explained if explained.any() or truth.label == "X" else ~holds
    allowance = max(
        truth.step / 2, (digits.allowance > digits.step / 1.9) * digits.allowance / (digits.size or 1) * truth.size
    )
    fits: Array = np.abs(np.abs(right) - truth.size) <= (allowance + slack) * (1 + 1e-6)
    return np.asarray(fits & (~holds | wrong))


def first_targets(passes: Passes, rows: Rows, truth: dict[Figure, Truth]) -> Array:
    """For each fact of the first pass: whether its figure's label bears it out."""
    right = (passes.facts.facts.value / passes.facts.worth)[passes.stated]
    found = np.zeros(len(right), bool)
    for row, figure in enumerate(passes.query.figures):
        if figure in truth and len(at := np.flatnonzero(rows.owner == row)):
            values, none = rows.take(at), np.zeros((2, len(at)), bool)
            values.column("holds")[:] *= truth[figure].label in "TDA" or values.column("sign_differs") == 0
            found[at] = _borne_out(truth[figure], passes.query.each_digits[row], values, right[at], 0 * right[at], none)
            found[at] &= _is_exact(truth[figure], right[at], 0 * right[at]) | (values.column("significance") > _TELLING)
    return found


def _is_exact(truth: Truth, right: Array, slack: Array) -> Array:
    if not truth.exact:
        return np.ones(len(right), bool)
    powers = np.log10(np.abs(right) / truth.exact)
    exact: Array = np.abs(powers - np.round(powers)) < (2e-4 + slack / np.abs(right)) / 2.3
    return exact


def _inputs(passes: Passes, row: int, slots: Array, truth: dict[Figure, Truth]) -> Array:
    """For some of a figure's slots: the right value, its rounding, and whether it is wrong or unfounded as written."""
    facts = Profile(*passes.data[:, row, slots])
    found = np.array([facts.source_value, 0 * facts.value, facts.value != facts.source_value, 0 * facts.value])
    for at, slot in enumerate(slots.tolist()):
        if slot >= passes.width and isinstance(said := passes.run.origins[slot - passes.width], Said):
            known, size = truth.get(said.figure, Truth("T")), said.figure.quantity.size
            right = facts.value[at] * (1 if known.size is None else known.size / (size or 1))
            found[:, at] = right, facts.slack[at], known.label in "FX", known.label in "UA"
            if said.fact is not None and abs(right - facts.source_value[at]) <= facts.slack[at]:
                found[:2, at] = facts.source_value[at], 0
    return found


def targets(passes: Passes, candidates: Candidates, truth: dict[Figure, Truth]) -> dict[str, Array]:
    """For each candidate of the second pass: whether its figure's label bears it out."""
    found = {kind: np.zeros(len(rows.owner), bool) for kind, rows in candidates.values.items()}
    for row, figure in enumerate(passes.query.figures):
        if figure not in truth:
            continue
        known, digits = truth[figure], passes.query.each_digits[row]
        at = np.flatnonzero(candidates.values["fact"].owner == row)
        slots = passes.slots[passes.origin["fact"][at]]
        right, slack, *labels = _inputs(passes, row, slots, truth)
        right, slack, values = (
            right / passes.worth[row, slots],
            slack / passes.worth[row, slots],
            candidates.values["fact"].take(at),
        )
        stated = _borne_out(known, digits, values, right, np.minimum(slack, digits.step), np.array(labels) > 0)
        chosen = {
            "fact": (at, stated, _is_exact(known, right, slack + digits.step / 2 * (values.column("identical") > 0)))
        }
        if row in passes.programs and (known.computed or not stated.any()):
            chosen["program"] = _programs(passes, candidates, row, known, truth)
        any_exact = any((borne & exact).any() for _, borne, exact in chosen.values())
        for kind, (at, borne, exact) in chosen.items():
            found[kind][at] = borne & (exact | (not any_exact and digits.size > 150 * digits.allowance))
    return found


def _programs(
    passes: Passes, candidates: Candidates, row: int, known: Truth, truth: dict[Figure, Truth]
) -> tuple[Array, Array, Array]:
    programs, digits = passes.programs[row], passes.query.each_digits[row]
    at = np.flatnonzero(candidates.values["program"].owner == row)
    numbers, values = passes.program_numbers[passes.origin["program"][at]], candidates.values["program"].take(at)
    inputs = _inputs(passes, row, passes.operand_slots[row], truth)
    right, slack = programs.results(*np.pad(inputs[:2], ((0, 0), (0, len(programs.operands.step) - inputs.shape[1]))))
    right, slack = right[numbers], np.minimum(slack[numbers], 0.02 * np.abs(right[numbers]))
    parts = np.hstack([programs.operands.parts[programs.a], programs.operands.parts[programs.b]])[numbers]
    borne = _borne_out(known, digits, values, right, slack, np.asarray(inputs[2:, parts].any(-1)))
    # A figure that is not known to be computed matches a program by luck, unless it has many digits.
    return (
        at,
        borne & (known.computed or known.label in "UA" or digits.size > 1000 * digits.allowance),
        _is_exact(known, right, slack),
    )
