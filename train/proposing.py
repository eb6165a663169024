"""Examples for the networks that choose a figure's programs, from the formulas of labelled figures."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.agreement import Digits
from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.mentions import Said
from boundary_gate.engine.candidates.operands import Operands
from boundary_gate.engine.candidates.operators import compute_each
from boundary_gate.engine.candidates.pairs import Pairs, Tried
from boundary_gate.engine.candidates.programs import programs_of, steps_of, with_likeliest_steps
from boundary_gate.engine.checker import in_parts
from boundary_gate.engine.passes import Passes
from boundary_gate.engine.profile import Profile
from boundary_gate.engine.query import Query
from boundary_gate.engine.scorer import NONE, Batch, Network, Rows
from boundary_gate.engine.sources import Sources
from boundary_gate.evaluation.cases import Case
from boundary_gate.language.claims.figure import Figure
from train import labels
from train.examples import read_run

_WRONG_ONES = 200  # of a figure's thousands of programs, drawn at random
_EXACT, _COARSEST = 1e-5, 0.02


class Computed(NamedTuple):
    """A figure whose formula is known."""

    figure: Figure
    profile: Profile
    digits: Digits
    operands: Operands
    features: Rows
    """The figure's own, as one row."""
    truth: labels.Truth


class Choice(NamedTuple):
    """Some of a figure's steps or programs, and which of them are in its formula."""

    features: Rows
    rows: Rows
    right: Array


def has_formulas(case: Case) -> bool:
    return all(stage.clean for stage in case.stages) and any(it.formula for each in case.stages for it in each.claims)


def computed_figures(case: Case, sources: Sources, first: Network) -> Iterator[Computed]:
    """Each result once, since a retold one is found as a figure of the run. Shown working needs no search."""
    read, sources = read_run(case, sources)
    run, seen = list[Said](), set[float]()
    for stage, figures in zip(case.stages, read, strict=True):
        truths = dict[Figure, labels.Truth]()
        for figure, truth in labels.truths(stage, figures).items():
            if truth.label == "D" and truth.exact and truth.exact not in seen:
                seen.add(truth.exact)
                truths |= {} if figure.working else {figure: truth}
        for part in in_parts(figures):
            query = Query(part, sources.abbreviations, sources.vocabulary, None)
            passes = Passes(query, sources, run)
            passes.link(first)
            passes.may_be_computed = np.array([figure in truths for figure in part])
            if passes.may_be_computed.any():
                passes.stated_candidates()
                for row, operands in passes.operands.items():
                    own = passes.figures.take(np.array([row]))
                    yield Computed(
                        part[row], query.profiles[row], query.each_digits[row], operands, own, truths[part[row]]
                    )
            run += passes.said


def _is_among(values: Array, slack: Array, wanted: Sequence[float]) -> Array:
    """At any power of ten."""
    powers = np.log10(np.abs(values)[:, None] / np.array(wanted))
    allowed = (_EXACT + np.minimum(slack / np.abs(values), _COARSEST)) / np.log(10)
    return np.asarray((np.abs(powers - np.rint(powers)) < allowed[:, None]).any(1))


def _worked_out(truth: labels.Truth, pairs: Pairs, tried: Tried) -> tuple[Array, Array, Array]:
    """The results, how far rounding moves them, and whether both operands are in the formula."""
    facts, operands = pairs.facts, pairs.operands
    slack = facts.slack * ((facts.mention * (facts.place == 0) > 0) | (operands.step >= 0))
    used = _is_among(facts.source_value, slack, (*truth.inputs, *truth.steps))
    used &= used[operands.parts].all(1)
    result, moved = compute_each(tried.operator, facts, tried.a, tried.b, facts.source_value, slack)
    return result, moved, used[tried.a] & used[tried.b]


def _right_programs(each: Computed, pairs: Pairs) -> tuple[Tried, Array]:
    tried, _, agrees = programs_of(each.figure, each.digits, pairs)
    result, _, is_used = _worked_out(each.truth, pairs, tried)
    return tried, agrees & (is_used | _is_among(result, 0 * result, [each.truth.exact or 0]))


def step_choice(each: Computed, draw: np.random.Generator) -> Choice | None:
    """For a figure that no single step gives."""
    pairs = Pairs(each.figure, each.profile, each.operands)
    if _right_programs(each, pairs)[1].any():
        return None
    result, moved, is_used = _worked_out(each.truth, pairs, steps := steps_of(pairs))
    return _choice(each, pairs, steps, is_used & _is_among(result, moved, each.truth.steps), draw)


def program_choice(each: Computed, draw: np.random.Generator, network: Network) -> Choice | None:
    pairs = Pairs(each.figure, each.profile, each.operands)
    pairs = with_likeliest_steps(each.figure, pairs, network, each.features.matrix[0])
    return _choice(each, pairs, *_right_programs(each, pairs), draw)


def _choice(each: Computed, pairs: Pairs, tried: Tried, right: Array, draw: np.random.Generator) -> Choice | None:
    at = np.concatenate([np.flatnonzero(right), draw.permutation(np.flatnonzero(~right))[:_WRONG_ONES]])
    return Choice(each.features, pairs.rows(tried.take(at)), right[at]) if right.any() else None


def batch_of(choices: Sequence[Choice], kind: str) -> tuple[Batch, dict[str, Array]]:
    features, rows, right = zip(*choices, strict=True)
    numbers = np.arange(len(choices))
    batch = {
        NONE: Rows(features[0].names, np.vstack([each.matrix for each in features]), numbers),
        kind: Rows(rows[0].names, np.vstack([each.matrix for each in rows]), numbers.repeat(list(map(len, right)))),
    }
    return batch, {NONE: np.zeros(len(choices), bool), kind: np.concatenate(right)}
