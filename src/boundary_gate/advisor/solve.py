"""From checked settings to advice. Importing this module loads numpy and scipy."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from boundary_gate.advisor import notes
from boundary_gate.advisor.advice import Advice, Rates
from boundary_gate.advisor.alarms import Alarms
from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.chain import Chain
from boundary_gate.advisor.chain_search import best_on_chain
from boundary_gate.advisor.goal import SLACK, Flags, Goal
from boundary_gate.advisor.graph_search import best_on_graph, can_list
from boundary_gate.advisor.inputs import Options
from boundary_gate.advisor.markov import PUBLISHED_RATES, PUBLISHED_SAMPLE, Markov
from boundary_gate.advisor.measured import Measured, shipped
from boundary_gate.advisor.outcomes import Outcomes
from boundary_gate.advisor.outcomes_search import best_on_outcomes
from boundary_gate.advisor.pipeline import Pipeline
from boundary_gate.advisor.rows import EndCheck, Handoff, Measurement
from boundary_gate.advisor.wording import counted
from boundary_gate.model.errors import SettingError

Model = Markov | Measured | Outcomes
Search = Callable[[Goal], Flags | None]


def solve(pipeline: Pipeline, options: Options, calibration: Calibration | None) -> Advice:
    """Find the best placement, and set out the figures behind it."""
    costs = np.array([pipeline.stages[place.author].cost for place in pipeline.places])
    goal = Goal(
        costs,
        budget=len(costs) if options.budget is None else min(options.budget, len(costs)),
        max_cost=np.inf if options.max_cost is None else options.max_cost,
        target=options.target,
    )
    rates, model = _model(pipeline, options, calibration)
    on_chain = _chain_search(pipeline, model)
    certain = bool(on_chain) or can_list(goal)
    placement = _place(model, on_chain or partial(best_on_graph, model.survivals, pipeline.places), goal, certain)

    own = calibration if calibration and calibration.correct_runs else None
    alarms = Alarms(pipeline, own or shipped(), own=own is not None)
    (survival,), stopped = model.estimates(placement[None]), alarms.stopped(placement)
    end_check = _end_check(pipeline, model)
    bounded = isinstance(model, Markov) and not model.exact
    if isinstance(model, Outcomes):
        about = list(notes.on_outcomes(model, pipeline, placement))
    elif isinstance(model, Markov):
        about = [*notes.on_rates(model, rates == "published"), *notes.on_entries(pipeline), notes.on_measured()]
    else:
        about = [notes.on_measured(), *notes.on_entries(pipeline)]
    chosen = [place for place, gated in zip(pipeline.places, placement, strict=True) if gated]
    return Advice(
        boundaries=[(place.author, reader) for place in chosen for reader in place.readers],
        survival=survival.value,
        interval=survival.interval,
        stopped=stopped.value,
        stopped_interval=stopped.interval,
        cost=float(placement @ costs),
        rates=rates,
        exact=certain and not bounded,
        rounds=pipeline.rounds if pipeline.has_loop else None,
        handoffs=tuple(_handoffs(model, alarms, pipeline, placement)),
        end_check=end_check,
        measured=_measurement(pipeline, alarms, placement) if isinstance(model, Markov) else None,
        notes=(
            *notes.on_search(certain, bounded),
            *about,
            notes.on_alarms(alarms),
            *notes.on_shape(pipeline),
            *notes.on_result(survival, goal.target, end_check),
        ),
    )


def _model(pipeline: Pipeline, options: Options, calibration: Calibration | None) -> tuple[Rates, Model]:
    if calibration:
        return "calibrated", Outcomes(pipeline, calibration)
    if options.escape_rates:
        return "given", Markov(pipeline, options.escape_rates, None)
    if options.rates == "measured":
        return "measured", Measured(pipeline, shipped())
    return "published", Markov(pipeline, PUBLISHED_RATES, PUBLISHED_SAMPLE)


def _chain_search(pipeline: Pipeline, model: Model) -> Search | None:
    """A search that is exact on a chain of any length."""
    if pipeline.is_chain and isinstance(model, Markov):
        return partial(best_on_chain, Chain(pipeline, model.rates.tolist()))
    if pipeline.is_chain and isinstance(model, Outcomes):
        return partial(best_on_outcomes, model.caught)
    return None


def _place(model: Model, search: Search, goal: Goal, certain: bool) -> Flags:
    if (placement := search(goal)) is not None:
        return placement
    (everywhere,) = model.survivals(np.ones((1, len(goal.costs)), dtype=bool))
    message = f"A target survival of {goal.target:g} is out of reach: a gate at every handoff leaves {everywhere:.6g}"
    nearest = search(replace(goal, target=None))
    if nearest is not None and not np.isclose(least := model.survivals(nearest[None])[0], everywhere, atol=0):
        limits = [counted(goal.budget, "gate")] if goal.budget < len(goal.costs) else []
        limits += [f"a cost of {goal.max_cost:g}"] if goal.max_cost < np.inf else []
        message += f", but the best{'' if certain else ' found'} within {' and '.join(limits)} leaves {least:.6g}"
    raise SettingError(f"{message}.")


def _end_check(pipeline: Pipeline, model: Model) -> EndCheck | None:
    if isinstance(model, Measured):  # its gates saw the earlier handoffs, which an end check does not
        return None
    recorded = model.end_check() if isinstance(model, Outcomes) else None
    end = recorded or model.escape(pipeline.last_place)
    return EndCheck(survival=end.value, interval=end.interval, assumed=not recorded) if end else None


def _measurement(pipeline: Pipeline, alarms: Alarms, placement: Flags) -> Measurement:
    model = Measured(pipeline, shipped())
    (survival,) = model.estimates(placement[None])
    handoffs = tuple(_handoffs(model, alarms, pipeline, placement))
    return Measurement(survival=survival.value, interval=survival.interval, handoffs=handoffs)


def _handoffs(model: Model, alarms: Alarms, pipeline: Pipeline, placement: Flags) -> Iterator[Handoff]:
    at = np.arange(len(placement))
    rows = np.where(placement[:, None], placement & (at <= at[:, None]), placement | (at == at[:, None]))
    advised, so_far = model.survivals(placement[None])[0], 1.0
    for index, (place, after) in enumerate(zip(pipeline.places, model.estimates(rows), strict=True)):
        gated, escape, stopped = bool(placement[index]), model.escape(index), alarms.stopped(rows[index])
        before = so_far if gated else advised
        yield Handoff(
            boundary=(place.author, place.readers[0]),
            also_to=place.readers[1:],
            gated=gated,
            cost=pipeline.stages[place.author].cost,
            escape=escape.value if escape else None,
            gain=before - after.value if before > after.value * SLACK else 0,
            survival=after.value,
            interval=after.interval,
            stopped=stopped.value,
            stopped_interval=stopped.interval,
        )
        if gated:
            so_far = after.value
