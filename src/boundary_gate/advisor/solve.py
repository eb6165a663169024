"""From checked settings to advice. Importing this module loads numpy and scipy."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from boundary_gate.advisor.advice import Advice, Rates
from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.chain import PUBLISHED_RATES, PUBLISHED_SAMPLE, Chain
from boundary_gate.advisor.chain_search import best_on_chain
from boundary_gate.advisor.goal import Flags, Goal
from boundary_gate.advisor.inputs import Options
from boundary_gate.advisor.notes import chain_notes, outcome_notes, result_notes
from boundary_gate.advisor.outcomes import Outcomes
from boundary_gate.advisor.outcomes_search import best_on_outcomes
from boundary_gate.advisor.rows import EndCheck, Estimate, Handoff
from boundary_gate.advisor.stage import Stage
from boundary_gate.advisor.wording import counted
from boundary_gate.model.errors import SettingError

Model = Chain | Outcomes


def solve(stages: Sequence[Stage], options: Options, calibration: Calibration | None) -> Advice:
    """Find the best placement, and set out the figures behind it."""
    costs = np.array([stage.cost for stage in stages[:-1]])
    goal = Goal(
        costs,
        budget=len(costs) if options.budget is None else min(options.budget, len(costs)),
        max_cost=np.inf if options.max_cost is None else options.max_cost,
        target=options.target,
    )
    names = [stage.name for stage in stages]
    if calibration:
        outcomes = Outcomes(calibration)
        placement = _place(outcomes, partial(best_on_outcomes, outcomes.caught), goal)
        notes = outcome_notes(outcomes, placement)
        return _advice(outcomes, names, goal, placement, "calibrated", notes, outcomes.end_check())
    published = options.escape_rates is None
    chain = Chain(stages, options.escape_rates or PUBLISHED_RATES, PUBLISHED_SAMPLE if published else None)
    placement = _place(chain, partial(best_on_chain, chain), goal)
    notes = chain_notes(chain, names, published)
    return _advice(chain, names, goal, placement, "published" if published else "given", notes, None)


def _place(model: Model, search: Callable[[Goal], Flags | None], goal: Goal) -> Flags:
    if (placement := search(goal)) is not None:
        return placement
    everywhere = model.survival(np.ones(len(goal.costs), dtype=bool)).value
    message = f"A target survival of {goal.target:g} is out of reach: a gate at every handoff leaves {everywhere:.6g}"
    nearest = search(replace(goal, target=None))
    if nearest is not None and not np.isclose(least := model.survival(nearest).value, everywhere, atol=0):
        limits = [counted(goal.budget, "gate")] if goal.budget < len(goal.costs) else []
        limits += [f"a cost of {goal.max_cost:g}"] if goal.max_cost < np.inf else []
        message += f", but the best within {' and '.join(limits)} leaves {least:.6g}"
    raise SettingError(f"{message}.")


def _advice(
    model: Model,
    names: Sequence[str],
    goal: Goal,
    placement: Flags,
    rates: Rates,
    notes: Iterable[str],
    measured_end: Estimate | None,
) -> Advice:
    handoffs = tuple(_handoffs(model, names, goal, placement))
    survival = model.survival(placement)
    end = measured_end or model.escape(len(placement) - 1)
    end_check = EndCheck(survival=end.value, interval=end.interval, assumed=not measured_end) if end else None
    return Advice(
        boundaries=[handoff.boundary for handoff in handoffs if handoff.gated],
        survival=survival.value,
        interval=survival.interval,
        cost=float(placement @ goal.costs),
        rates=rates,
        handoffs=handoffs,
        end_check=end_check,
        notes=(*notes, *result_notes(survival, goal.target, end_check)),
    )


def _handoffs(model: Model, names: Sequence[str], goal: Goal, placement: Flags) -> Iterator[Handoff]:
    places = np.arange(len(placement))
    advised, so_far = model.survival(placement).value, 1.0
    for index, boundary in enumerate(pairwise(names)):
        gated = bool(placement[index])
        after = model.survival(placement & (places <= index) if gated else placement | (places == index))
        escape = model.escape(index)
        yield Handoff(
            boundary=boundary,
            gated=gated,
            cost=goal.costs[index],
            escape=escape.value if escape else None,
            gain=max((so_far if gated else advised) - after.value, 0),
            survival=after.value,
            interval=after.interval,
        )
        if gated:
            so_far = after.value
