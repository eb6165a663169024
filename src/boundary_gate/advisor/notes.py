"""What a person must know before acting on the advice."""

from collections.abc import Iterator

from boundary_gate.advisor.alarms import Alarms
from boundary_gate.advisor.goal import SLACK, Flags
from boundary_gate.advisor.graph_search import ALWAYS_EXACT
from boundary_gate.advisor.markov import PUBLISHED_SAMPLE, Markov
from boundary_gate.advisor.measured import shipped
from boundary_gate.advisor.outcomes import Outcomes
from boundary_gate.advisor.pipeline import Pipeline
from boundary_gate.advisor.rows import EndCheck, Estimate
from boundary_gate.advisor.wording import counted, percent, plain

_FEW_ERRORS = 30


def on_search(certain: bool, bounded: bool) -> Iterator[str]:
    """What is not exact."""
    if not certain:
        yield (
            f"This advice is not exact: with more than {ALWAYS_EXACT} handoffs it comes from a local search, and a "
            "better placement may exist."
        )
    if bounded:
        yield "Survival is not exact: the paths are too many to follow together, so it is an upper bound."


def on_rates(model: Markov, published: bool) -> Iterator[str]:
    """The rates that were multiplied."""
    rates = "{:g} for a raw fact, {:g} for a derived figure and {:g} from narrative on".format(*model.rates)
    if published:
        yield (
            f"Published escape rates (Singh and Pawar): {rates}. They are for another gate and for finance, so "
            "calibrate on your own runs. The interval covers only the sampling error of their "
            f"{PUBLISHED_SAMPLE} errors."
        )
    else:
        yield f"Given escape rates: {rates}. They come with no sample size, so there is no interval."
    yield (
        "Multiplied rates are optimistic, because gates tend to miss the same errors: the paper's three gates caught "
        "76.9%, not the 89.4% that its rates predict."
    )


def on_measured() -> str:
    """Where the shipped calibration comes from."""
    return (
        f"This gate was measured out of fold on {counted(len(shipped().errors), 'error')} planted in replayed, "
        "model-written runs. Survival is counted on their joint outcomes. Each gate had the reports on the earlier "
        'handoffs, so to get these rates, check the other handoffs with on_fail="log".'
    )


def on_entries(pipeline: Pipeline) -> Iterator[str]:
    """Where errors were taken to enter."""
    by_turn = pipeline.entries()
    shares = {name: sum(by_turn.get(turn, 0) for turn in turns) for name, turns in pipeline.turns.items()}
    shares = {plain(name): share for name, share in shares.items() if share}
    entries = [f"{name} ({percent(share)})" if len(shares) > 1 else f"{name} only" for name, share in shares.items()]
    yield f"Errors are taken to enter at {', '.join(entries)}."
    if late := sum(share for turn, share in by_turn.items() if turn in pipeline.final_turns):
        yield _too_late(late)


def on_outcomes(outcomes: Outcomes, pipeline: Pipeline, placement: Flags) -> Iterator[str]:
    """How many errors were recorded, and what they cannot show."""
    errors = len(outcomes.errors)
    yield (
        f"Calibrated rates, from {counted(errors, 'known error')}. Survival is counted on their joint outcomes, so an "
        "error that several gates caught counts once. The gates were chosen on the same errors, which flatters them."
    )
    if errors < _FEW_ERRORS:
        yield "With so few errors the intervals are wide, and more runs may change the advice."
    if pipeline.is_chain:
        multiplied, (joint,) = outcomes.multiplied(placement), outcomes.survivals(placement[None])
        if placement.sum() > 1 and percent(multiplied) != percent(joint) and multiplied < joint:
            yield (
                f"Multiplied rates are optimistic here: they give {percent(multiplied)}, but {percent(joint)} survived."
            )
        if outcomes.caught.any(axis=0).sum() > 1 and outcomes.caught.sum(axis=1).max() == 1:
            yield (
                "No error was caught at two gates. If the gates removed the errors that they caught, later gates never "
                "saw them and are underrated here: record runs in which the gates only watch."
            )
    if outcomes.share_at_end:
        yield _too_late(outcomes.share_at_end)


def on_alarms(alarms: Alarms) -> str:
    """Whose correct runs were counted."""
    runs = counted(alarms.runs, "correct run")
    whose = f"your {runs}" if alarms.own else f"the {runs} of this gate's shipped calibration"
    return f"Stopped is the share of correct runs in which a gate raises a false alarm, from {whose}."


def on_shape(pipeline: Pipeline) -> Iterator[str]:
    """How branches and loops were read."""
    if not pipeline.is_chain:
        yield f"An error survives if it reaches {' or '.join(map(plain, pipeline.final))} by any path."
    if pipeline.has_loop:
        yield f"Each loop is unrolled to {counted(pipeline.rounds, 'round')}, and only its last round leaves it."


def on_result(survival: Estimate, target: float | None, end_check: EndCheck | None) -> Iterator[str]:
    """What in the result itself is less sure than it looks."""
    if target is not None and survival.interval and survival.interval[1] > target * SLACK:
        yield f"The estimate meets the target of {percent(target)}, but the top of its interval does not."
    if end_check and end_check.assumed:
        yield "The end check is an assumption, not a measurement: it takes the last boundary's escape rate."


def _too_late(share: float) -> str:
    return f"{percent(share)} of errors enter at the last stage, where only a check of the final output can catch them."
