"""What a person must know before acting on the advice."""

from collections.abc import Iterator, Sequence

from boundary_gate.advisor.chain import PUBLISHED_SAMPLE, Chain
from boundary_gate.advisor.goal import SLACK, Flags
from boundary_gate.advisor.outcomes import Outcomes
from boundary_gate.advisor.rows import EndCheck, Estimate
from boundary_gate.advisor.wording import counted, percent, plain

_FEW_ERRORS = 30


def chain_notes(chain: Chain, names: Sequence[str], published: bool) -> Iterator[str]:
    """The rates that were multiplied, and where errors were taken to enter."""
    rates = "{:g} for a raw fact, {:g} for a derived figure and {:g} from narrative on".format(*chain.rates)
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
    shares = {plain(name): share for name, share in zip(names, chain.shares, strict=True) if share}
    entries = [f"{name} ({percent(share)})" if len(shares) > 1 else f"{name} only" for name, share in shares.items()]
    yield f"Errors are taken to enter at {', '.join(entries)}."
    if chain.shares[-1]:
        yield _too_late(float(chain.shares[-1]))


def outcome_notes(outcomes: Outcomes, placement: Flags) -> Iterator[str]:
    """How many errors were recorded, and what they cannot show."""
    errors = len(outcomes.caught)
    yield (
        f"Calibrated rates, from {counted(errors, 'known error')}. Survival is counted on their joint outcomes, so an "
        "error that several gates caught counts once. The gates were chosen on the same errors, which flatters them."
    )
    if errors < _FEW_ERRORS:
        yield "With so few errors the intervals are wide, and more runs may change the advice."
    multiplied, joint = outcomes.multiplied(placement), outcomes.survival(placement).value
    if placement.sum() > 1 and percent(multiplied) != percent(joint) and multiplied < joint:
        yield f"Multiplied rates are optimistic here: they give {percent(multiplied)}, but {percent(joint)} survived."
    if outcomes.caught.any(axis=0).sum() > 1 and outcomes.caught.sum(axis=1).max() == 1:
        yield (
            "No error was caught at two gates. If the gates removed the errors that they caught, later gates never "
            "saw them and are underrated here: record runs in which the gates only watch."
        )
    if outcomes.share_at_end:
        yield _too_late(outcomes.share_at_end)


def result_notes(survival: Estimate, target: float | None, end_check: EndCheck | None) -> Iterator[str]:
    """What in the result itself is less sure than it looks."""
    if target is not None and survival.interval and survival.interval[1] > target * SLACK:
        yield f"The estimate meets the target of {percent(target)}, but the top of its interval does not."
    if end_check and end_check.assumed:
        yield "The end check is an assumption, not a measurement: it takes the last boundary's escape rate."


def _too_late(share: float) -> str:
    return f"{percent(share)} of errors enter at the last stage, where only a check of the final output can catch them."
