"""The advisor's entry point."""

import os
from collections.abc import Iterable, Mapping, Sequence

from boundary_gate.advisor.advice import Advice
from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.inputs import Options, check_pipeline
from boundary_gate.advisor.stage import Stage
from boundary_gate.model.errors import SettingError

_PAPER_STAGES = ("researcher", "analyst", "writer", "reviewer")


def advise_placement(
    stages: Sequence[str | Stage] | None = None,
    *,
    budget: int | None = None,
    max_cost: float | None = None,
    target: float | None = None,
    calibration: Calibration | str | os.PathLike[str] | None = None,
    escape_rates: Sequence[float] | None = None,
) -> Advice:
    """Choose the handoffs to gate.

    The advice is the placement that lets the fewest errors through, with at most `budget` gates that cost at most
    `max_cost` together. With `target`, it is the cheapest within those limits that lets at most that share through.

    `stages` are the agents in order: by default the calibration's, or else the paper's four. The rates are the
    published ones, unless there is a `calibration` (or the path of a saved one) or there are three `escape_rates`,
    for a raw fact, a derived figure and narrative.

    Raises `SettingError` for a bad value or a target that is out of reach.
    """
    options = Options(budget=budget, max_cost=max_cost, target=target, escape_rates=escape_rates)
    if isinstance(calibration, str | os.PathLike):
        calibration = Calibration.load(calibration)
    elif not isinstance(calibration, Calibration | None):
        raise SettingError(f"calibration must be a Calibration or a path, not {calibration!r:.60}.")
    if stages is None:
        stages = calibration.stages if calibration else _PAPER_STAGES
    pipeline = _pipeline(stages)
    if calibration:
        _check_fit(calibration, pipeline, options)

    from boundary_gate.advisor.solve import solve  # Loads numpy and scipy.

    return solve(pipeline, options, calibration)


def _pipeline(stages: Iterable[str | Stage]) -> list[Stage]:
    if not isinstance(stages, Iterable) or isinstance(stages, str | set | frozenset | Mapping):
        raise SettingError(f"stages must be a list of names or Stages in pipeline order, not {stages!r:.60}.")
    pipeline = [stage if isinstance(stage, Stage) else Stage(stage) for stage in stages]
    check_pipeline([stage.name for stage in pipeline])
    if {stage.error_rate for stage in pipeline} - {None} == {0}:
        raise SettingError(
            "No stage introduces errors: once one stage has an error_rate, those without it introduce none. "
            "Give some stage an error_rate above 0."
        )
    return pipeline


def _check_fit(calibration: Calibration, pipeline: Sequence[Stage], options: Options) -> None:
    """Refuse what a calibration would otherwise silently override."""
    if options.escape_rates:
        raise SettingError("Give a calibration or escape_rates, not both.")
    names = [stage.name for stage in pipeline]
    if names != list(calibration.stages):
        raise SettingError(
            f"The calibration is for the stages {list(calibration.stages)}, not {names}. Its outcomes hold for that "
            "pipeline only; to carry rates over to another, give escape_rates."
        )
    for stage in pipeline:
        if stage.does or stage.error_rate is not None:
            raise SettingError(
                f"Stage {stage.name!r} sets does or error_rate, but a calibration has measured where errors enter and "
                "which gates catch them. Give only its cost."
            )
